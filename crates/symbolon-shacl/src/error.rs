//! Why shapes do not compile, why a validation has no verdict, and what is merely suspect.

use std::fmt;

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

/// A [`ShapesError`], and where it lies.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShapesFault {
    /// What is wrong.
    pub error: ShapesError,
    /// The name of the [`SourceFile`](crate::SourceFile).
    pub file: Option<String>,
    /// The line, counted from 1.
    pub line: Option<usize>,
}

impl fmt::Display for ShapesFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.iter().try_for_each(|file| write!(f, "{file}: "))?;
        self.error.fmt(f)?;
        self.line.iter().try_for_each(|line| write!(f, " (line {line})"))
    }
}

impl std::error::Error for ShapesFault {}

impl From<ShapesError> for ShapesFault {
    fn from(error: ShapesError) -> Self {
        Self { error, file: None, line: None }
    }
}

impl From<LimitExceeded> for ShapesFault {
    fn from(limit: LimitExceeded) -> Self {
        ShapesError::from(limit).into()
    }
}

/// All the faults of a shapes graph, by file and line. It displays one on each line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShapesFaults {
    pub(crate) first: ShapesFault,
    pub(crate) others: Vec<ShapesFault>,
}

impl ShapesFaults {
    /// The faults. There is at least one.
    pub fn iter(&self) -> impl Iterator<Item = &ShapesFault> {
        std::iter::once(&self.first).chain(&self.others)
    }

    /// Whether a limit was reached, so that the shapes may have no fault.
    pub fn is_limit(&self) -> bool {
        matches!(self.first.error, ShapesError::Limit(_))
    }
}

impl fmt::Display for ShapesFaults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first.fmt(f)?;
        self.others.iter().try_for_each(|fault| write!(f, "\n{fault}"))
    }
}

impl std::error::Error for ShapesFaults {}

impl From<ShapesFault> for ShapesFaults {
    fn from(first: ShapesFault) -> Self {
        Self { first, others: Vec::new() }
    }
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
    /// A node reached a fault of the shapes, which a lenient compiler had let pass.
    #[error("{0}, and the data reaches it")]
    IllFormed(Box<ShapesFault>),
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
    /// A lenient compiler read something that SHACL forbids, or gives another meaning.
    #[error("{shape} {cause}")]
    Liberty {
        /// Where.
        shape: String,
        /// What, and how it is read.
        cause: String,
    },
    /// The warning before this one holds for more shapes, which are not named.
    #[error("and {count} more, each of which {cause}")]
    More {
        /// How many.
        count: usize,
        /// The cause that they share.
        cause: String,
    },
    /// A lenient compiler let a fault pass. A node that reaches it is an error.
    #[error("{0}; it is skipped unless a node reaches it")]
    Unreached(Box<ShapesFault>),
    /// The reader of a file left something out, or took a liberty.
    #[error("{0}")]
    Reading(String),
    /// The ontology imports a graph that is not among its files.
    #[error("the ontology's owl:imports {0} was not followed")]
    OntologyImport(NamedNode),
    /// The ontology gives types to individuals that it does not declare.
    #[error(
        "only RDFS, OWL and owl:NamedIndividuals are taken from the ontology, which leaves out \
         types of {example} ({count} such in all)"
    )]
    IndividualsLeftOut {
        /// One of them.
        example: String,
        /// How many there are.
        count: usize,
    },
}
