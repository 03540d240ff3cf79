//! What was meant by a term that SHACL does not define.

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use symbolon_rdf::vocab::sh;
use symbolon_shacl::UnknownTerm;

use crate::describe;

/// Names from the drafts before SHACL 1.0, which published shapes still use.
const DRAFT_NAMES: [(&str, NamedNodeRef<'_>); 6] = [
    ("allowedValues", sh::IN),
    ("scopeClass", sh::TARGET_CLASS),
    ("scopeNode", sh::TARGET_NODE),
    ("shape", sh::NODE),
    ("valueClass", sh::CLASS),
    ("valueShape", sh::NODE),
];

pub(super) fn successor(iri: &str) -> Option<NamedNodeRef<'static>> {
    let name = iri.strip_prefix(sh::NAMESPACE)?;
    DRAFT_NAMES.iter().find(|(draft, _)| *draft == name).map(|&(_, current)| current)
}

/// The SHACL term that was probably meant.
pub(crate) fn meant_term(term: &UnknownTerm) -> Option<NamedNode> {
    successor(term.iri().as_str()).map(NamedNodeRef::into_owned).or_else(|| term.nearest())
}

/// What is wrong with a term, and how to mend it.
pub(crate) fn explain_term(term: &UnknownTerm) -> (String, String) {
    let cause = match successor(term.iri().as_str()) {
        Some(current) => format!(
            "{} is a name from SHACL's early drafts; did you mean {}?",
            describe::term(term.iri()),
            describe::term(current)
        ),
        None => term.to_string(),
    };
    let remedy = meant_term(term).map(|meant| format!("write {}", describe::term(&meant)));
    (cause, remedy.unwrap_or_else(|| "remove it, or use a namespace of your own".to_owned()))
}
