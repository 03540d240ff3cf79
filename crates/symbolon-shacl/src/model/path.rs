//! Property paths.

use std::fmt;

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};

use super::Iri;

/// A SHACL property path. It displays in SPARQL's syntax.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Path {
    /// One predicate.
    Predicate(Iri),
    /// Two or more paths, one after another.
    Sequence(Vec<Path>),
    /// `sh:alternativePath`.
    Alternative(Vec<Path>),
    /// `sh:inversePath`.
    Inverse(Box<Path>),
    /// `sh:zeroOrMorePath`.
    ZeroOrMore(Box<Path>),
    /// `sh:oneOrMorePath`.
    OneOrMore(Box<Path>),
    /// `sh:zeroOrOnePath`.
    ZeroOrOne(Box<Path>),
}

impl Path {
    /// The predicate, if the path is nothing more.
    pub fn as_predicate(&self) -> Option<NamedNodeRef<'_>> {
        match self {
            Self::Predicate(predicate) => Some(predicate.as_ref()),
            _ => None,
        }
    }

    /// A predicate that a result names. It is never followed, so it needs no slot of its own.
    pub(crate) fn reported(predicate: NamedNode) -> Self {
        Self::Predicate(Iri::new(predicate, u32::MAX))
    }

    /// The path in SPARQL's syntax, with each IRI as `name` writes it.
    pub(crate) fn written(&self, name: &dyn Fn(NamedNodeRef<'_>) -> String) -> String {
        let operand = |path: &Self| match path {
            Self::Predicate(predicate) => name(predicate.as_ref()),
            _ => format!("({})", path.written(name)),
        };
        let joined =
            |parts: &[Self], sign| parts.iter().map(operand).collect::<Vec<_>>().join(sign);
        match self {
            Self::Predicate(predicate) => name(predicate.as_ref()),
            Self::Sequence(parts) => joined(parts, "/"),
            Self::Alternative(parts) => joined(parts, "|"),
            Self::Inverse(inner) => format!("^{}", operand(inner)),
            Self::ZeroOrMore(inner) => operand(inner) + "*",
            Self::OneOrMore(inner) => operand(inner) + "+",
            Self::ZeroOrOne(inner) => operand(inner) + "?",
        }
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written(&|iri| iri.to_string()))
    }
}
