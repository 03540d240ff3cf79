//! What a broken constraint asks of JSON, for those that only hand-written shapes have.

use symbolon_rdf::oxrdf::NamedNode;
use symbolon_shacl::{Constraint, NodeKind};

use super::places::Located;
use super::scalar::{json_type, local_name};
use crate::json::{self, Violation};

pub(super) fn violation(found: &Located<'_>) -> Violation {
    let mut demand = demand(found);
    if !found.result.source_shape().messages().is_empty() {
        demand = format!("{demand}: {}", found.result.message());
    }
    Violation::new(found.pointer.clone(), demand)
}

fn demand(Located { result, other, .. }: &Located<'_>) -> String {
    let compared = |relation: &str, predicate: &NamedNode| {
        format!("must {relation} {}", other.map_or_else(|| name(predicate), str::to_owned))
    };
    let items = |number| json::count(number, "item");
    match result.constraint() {
        Constraint::MinCount(1) => "is required".into(),
        Constraint::MinCount(count) => format!("must have at least {}", items(*count)),
        Constraint::MaxCount(0) | Constraint::Closed(_) => "is not allowed".into(),
        Constraint::MaxCount(count) => format!("must have at most {}", items(*count)),
        Constraint::QualifiedMinCount(_, count) => {
            format!("must have at least {} of the kind that the protocol asks for", items(*count))
        }
        Constraint::QualifiedMaxCount(_, count) => {
            format!("must have at most {} of the kind that the protocol limits", items(*count))
        }
        Constraint::Class(class) => format!("must be of the type {}", name(class.term())),
        Constraint::Datatype(datatype) => {
            let (name, kind) = (name(datatype), json_type(datatype.as_ref()));
            let article = if name.starts_with(['a', 'i', 'u']) { "an" } else { "a" };
            format!("must be {article} {name}, given as a JSON {kind}")
        }
        Constraint::NodeKind(NodeKind::Iri) => "must be an absolute IRI".into(),
        Constraint::NodeKind(NodeKind::Literal | NodeKind::IriOrLiteral) => {
            "must not be an object".into()
        }
        Constraint::NodeKind(_) => "must be an object".into(),
        Constraint::LanguageIn(ranges) => format!("must be text in {}", ranges.join(" or ")),
        Constraint::UniqueLang => "must have only one text in each language".into(),
        Constraint::Equals(other) => compared("equal", other.term()),
        Constraint::Disjoint(other) => compared("differ from", other.term()),
        Constraint::LessThan(other) => compared("be less than", other.term()),
        Constraint::LessThanOrEquals(other) => compared("be at most", other.term()),
        Constraint::Not(_) => "is of a form that the protocol forbids".into(),
        Constraint::Or(_) => "must match at least one of its alternatives".into(),
        Constraint::Xone(_) => "must match exactly one of its alternatives".into(),
        other => json::demand(other).unwrap_or_else(|| "does not have the form asked for".into()),
    }
}

fn name(iri: &NamedNode) -> String {
    local_name(&iri.clone().into())
}
