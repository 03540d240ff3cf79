//! Why shapes do not compile, why a validation has no verdict, and what is merely suspect.

use symbolon_rdf::LimitExceeded;
use symbolon_rdf::oxrdf::NamedNode;
use thiserror::Error;

use crate::UnknownTerm;

/// Why a shapes graph was not compiled. A `shape` is named as people can find it: by its IRI, or
/// by its path and the shape that holds it.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum ShapesError {
    /// A syntax rule of SHACL is broken.
    #[error("{shape} is ill-formed: {cause}")]
    IllFormed {
        /// Where.
        shape: String,
        /// Which rule.
        cause: String,
    },
    /// The shapes ask for a check that cannot run here.
    #[error("{shape} uses {feature}")]
    Unsupported {
        /// Where.
        shape: String,
        /// What, and why it cannot run.
        feature: String,
    },
    /// A strict compiler met a term that SHACL does not define.
    #[error(transparent)]
    UnknownTerm(UnknownTerm),
    /// A shape depends on its own opposite, so no verdict would be right.
    #[error("{shape} refers to itself through {parameter}: recursion through negation is refused")]
    RecursionThroughNegation {
        /// A shape on the cycle.
        shape: String,
        /// Its parameter that negates.
        parameter: &'static str,
    },
    /// The shapes nest too deeply, or cost too much to compile.
    #[error("cannot compile the shapes: {0}")]
    Limit(#[from] LimitExceeded),
}

/// Why a validation has no verdict.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum ValidationError {
    /// The work allowed ran out.
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// A SHACL-SPARQL query could not run, or signalled a failure.
    #[error("{0}")]
    Query(Box<str>),
}

/// Something that does not change the verdict, but may mean that less was checked than intended.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum Warning {
    /// No shape selected a focus node.
    #[error("no shape found a target in the data, so nothing was checked")]
    NoFocusNodes,
    /// The shapes import a graph that is not among them.
    #[error("owl:imports {0} was not followed; shapes there are not applied unless they are given")]
    Import(NamedNode),
    /// A term that SHACL does not define was ignored.
    #[error(transparent)]
    UnknownTerm(UnknownTerm),
    /// Part of a shape has no effect.
    #[error("{shape} {cause}")]
    NoEffect {
        /// Where.
        shape: String,
        /// What, and why.
        cause: String,
    },
}
