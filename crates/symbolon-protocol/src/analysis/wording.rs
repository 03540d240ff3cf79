//! Constraints as text: short for people, and in full for telling whether two are the same.

use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::{NamedNodeRef, Term, TermRef};
use symbolon_shacl::{Constraint, NodeKind, ShapeId, Target};

use super::Bounded;
use super::case::{Opaque, compared_predicate};
use super::model::Model;
use super::plain::stands_in_for;
use crate::gate::Rooting;

/// How many members of a list a sentence names.
const MOST_NAMED: usize = 8;

impl<'s> Model<'s> {
    pub fn name<'a>(&self, term: impl Into<TermRef<'a>>) -> String {
        self.prefixes.display(term)
    }

    /// Predicates from the root, as a SPARQL path.
    pub fn name_path(&self, path: impl IntoIterator<Item = NamedNodeRef<'s>>) -> String {
        path.into_iter().map(|predicate| self.name(predicate)).collect::<Vec<_>>().join("/")
    }

    pub fn name_target(&self, target: &Target) -> String {
        match target {
            Target::SubjectsOf(link) if stands_in_for(link.as_ref()).is_some() => {
                "a target outside SHACL Core".to_owned()
            }
            Target::Class(class) => format!("sh:targetClass {}", self.name(class.term())),
            Target::Node(node) => format!("sh:targetNode {}", self.name(node.term())),
            Target::SubjectsOf(link) => format!("sh:targetSubjectsOf {}", self.name(link.term())),
            Target::ObjectsOf(link) => format!("sh:targetObjectsOf {}", self.name(link.term())),
            _ => "a target".to_owned(),
        }
    }

    /// A target that selects the root, as the document states it.
    pub fn name_root(&self, target: &Target) -> String {
        match (target, &self.gate.rooting) {
            (Target::Class(class), Rooting::ByClass(_)) => {
                format!("the root class {}", self.name(class.term()))
            }
            _ => self.name_target(target),
        }
    }

    /// A constraint much as Turtle writes it, without its nested shapes.
    pub fn name_constraint(&self, constraint: &Constraint) -> String {
        if let Some(parameter) = compared_predicate(constraint).and_then(stands_in_for) {
            return format!("a check by `{parameter}` that cannot be compared");
        }
        let mut arguments = arguments(constraint, |term| self.name(term));
        if arguments.len() > MOST_NAMED {
            arguments.splice(MOST_NAMED.., ["…".to_owned()]);
        }
        let (parameter, arguments) = (parameter(constraint), arguments.join(" "));
        match constraint {
            Constraint::In(_) | Constraint::LanguageIn(_) => format!("{parameter} ({arguments})"),
            _ => format!("{parameter} {arguments}").trim_end().to_owned(),
        }
    }

    pub fn name_opaque(&self, opaque: Opaque<'s>) -> String {
        match opaque {
            Opaque::Constraint(_, constraint) => self.name_constraint(constraint),
            Opaque::Shape(id) => {
                let path = self.gate.shapes[id].path().map(ToString::to_string);
                format!("the shape of the path {}", path.unwrap_or_default())
            }
        }
    }

    /// Equal only for constraints that are written alike, whatever their shapes are called.
    pub fn fingerprint(&self, opaque: Opaque<'s>) -> Bounded<String> {
        match opaque {
            Opaque::Shape(id) => self.shape_text(id, &mut Vec::new()),
            Opaque::Constraint(path, constraint) => {
                Ok(format!("{path:?} {}", self.constraint_text(constraint, &mut Vec::new())?))
            }
        }
    }

    fn shape_text(&self, id: ShapeId, open: &mut Vec<ShapeId>) -> Bounded<String> {
        if let Some(level) = open.iter().position(|&outer| outer == id) {
            return Ok(format!("shape {level}"));
        }
        self.descend(open.len())?;
        let shape = &self.gate.shapes[id];
        open.push(id);
        let parts =
            shape.constraints().iter().map(|constraint| self.constraint_text(constraint, open));
        let mut parts = parts.collect::<Bounded<Vec<_>>>()?;
        open.pop();
        parts.sort();
        let path = shape.path().map(ToString::to_string);
        let text = format!("{} {path:?} {parts:?}", shape.is_deactivated());
        self.budget().spend(text.len() as u64 / 4)?;
        Ok(Digest::of_bytes(text).to_string())
    }

    fn constraint_text(&self, constraint: &Constraint, open: &mut Vec<ShapeId>) -> Bounded<String> {
        let mut arguments = arguments(constraint, |term| term.to_string());
        if matches!(constraint, Constraint::In(_) | Constraint::Closed(_)) {
            arguments.sort();
        }
        for id in constraint.shapes() {
            arguments.push(self.shape_text(id, open)?);
        }
        Ok(format!("{} {arguments:?}", parameter(constraint)))
    }
}

/// `sh:minCount` for `sh:MinCountConstraintComponent`, and so on.
fn parameter(constraint: &Constraint) -> String {
    let component = constraint.component().as_str().rsplit('#').next().unwrap_or_default();
    let mut letters = component.trim_end_matches("ConstraintComponent").chars();
    let first = letters.next().map(|letter| letter.to_ascii_lowercase());
    format!("sh:{}{}", String::from_iter(first), letters.as_str())
}

fn arguments(constraint: &Constraint, name: impl Fn(TermRef<'_>) -> String) -> Vec<String> {
    match constraint {
        Constraint::MinCount(number)
        | Constraint::MaxCount(number)
        | Constraint::MinLength(number)
        | Constraint::MaxLength(number)
        | Constraint::QualifiedMinCount(_, number)
        | Constraint::QualifiedMaxCount(_, number) => vec![number.to_string()],
        Constraint::Class(class) => vec![name(class.term().into())],
        Constraint::Datatype(datatype) => vec![name(datatype.into())],
        Constraint::NodeKind(kind) => vec![kind_name(*kind).to_owned()],
        Constraint::Range(_, limit) => vec![name(limit.into())],
        Constraint::HasValue(value) => vec![name(value.term().into())],
        Constraint::Pattern(pattern) => {
            let flags = Some(pattern.flags()).filter(|flags| !flags.is_empty());
            [pattern.as_str()].into_iter().chain(flags).map(|text| format!("{text:?}")).collect()
        }
        Constraint::LanguageIn(ranges) => ranges.iter().map(|range| format!("{range:?}")).collect(),
        Constraint::In(terms) | Constraint::Closed(terms) => {
            terms.members().iter().map(Term::as_ref).map(name).collect()
        }
        _ => Vec::from_iter(compared_predicate(constraint).map(|other| name(other.into()))),
    }
}

fn kind_name(kind: NodeKind) -> &'static str {
    match kind {
        NodeKind::Iri => "sh:IRI",
        NodeKind::BlankNode => "sh:BlankNode",
        NodeKind::Literal => "sh:Literal",
        NodeKind::BlankNodeOrIri => "sh:BlankNodeOrIRI",
        NodeKind::BlankNodeOrLiteral => "sh:BlankNodeOrLiteral",
        NodeKind::IriOrLiteral => "sh:IRIOrLiteral",
    }
}
