//! Why the gate stayed shut.

use serde_json::Value;
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{LimitExceeded, ReadError};
use symbolon_shacl::{Constraint, Report, ValidationError, ValidationResult};

use crate::IntentError;
use crate::json::{Violation, Violations};
use crate::vocab::prefixes;

/// Why a message was not admitted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GateError {
    /// It is not one graph with absolute IRIs, or reading it would fetch or drop something.
    #[error("the message cannot be read: {0}")]
    Unreadable(ReadError),
    /// A limit was reached, so there is no verdict.
    #[error("the message cannot be checked: {0}")]
    Limit(#[from] LimitExceeded),
    /// A constraint could not run, so there is no verdict.
    #[error("the message cannot be checked: {0}")]
    Unchecked(String),
    /// The shapes select nothing.
    #[error("the protocol's shapes select nothing: the message has no node {0}")]
    NoRoot(String),
    /// The shapes select more than one node.
    #[error("a message has one root, but the protocol's shapes select both {0} and {1}")]
    SeveralRoots(String, String),
    /// Two nodes of a root class lead to one another, so either could be the root.
    #[error("a message has one root, but {0} and {1} are of a root class and lead to one another")]
    AmbiguousRoot(String, String),
    /// The shapes select a node that is the subject of no triple.
    #[error("the protocol's shapes select {0}, but the message says nothing about it")]
    SilentRoot(String),
    /// A triple does not hang from the root.
    #[error("`{0}` cannot be reached from the message's root")]
    Unreachable(String),
    /// The message would change which shapes apply to it.
    #[error("a message may not hold rdfs:subClassOf, as in `{0}`")]
    Subclass(String),
    /// It breaks the shapes.
    #[error("the message does not conform: {}", .0.summary(prefixes()))]
    NotConforming(Box<Report>),
    /// Its JSON breaks the shapes, or has no single reading.
    #[error("the message does not conform: {0}")]
    Json(Box<Violations>),
    /// It is not JSON text.
    #[error("the message is not JSON: {0}")]
    NotJson(String),
    /// The protocol's messages hold JSON, and these triples are not those of any JSON value.
    #[error("the message does not stand for JSON: {0}")]
    NotLifted(String),
    /// It is an intent, and the shapes are for something else.
    #[error("the root is an a2a:Intent, but the protocol's shapes are for a node {0}")]
    UnwantedIntent(String),
    /// It is an intent without exactly one reading.
    #[error("the intent does not have exactly one reading: {0}")]
    Misreadable(#[from] IntentError),
}

impl GateError {
    /// Whether there is no verdict, because a limit was reached or a constraint could not run.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::Limit(_) | Self::Unchecked(_))
    }

    /// Whether the message could not be read at all.
    pub fn is_unreadable(&self) -> bool {
        matches!(self, Self::Unreadable(_) | Self::NotJson(_))
    }

    /// Whether all that the shapes found is that values are missing, as in a grant with no mode.
    pub fn is_incomplete(&self) -> bool {
        matches!(self, Self::NotConforming(report) if are_omissions(report.results()))
    }

    /// The validation report, if the message broke the shapes.
    pub fn report(&self) -> Option<&Report> {
        match self {
            Self::NotConforming(report) => Some(report),
            Self::Json(violations) => violations.report.as_ref(),
            _ => None,
        }
    }

    /// What is wrong with a message's JSON, by JSON Pointer.
    pub fn violations(&self) -> &[Violation] {
        match self {
            Self::Json(violations) => &violations.list,
            _ => &[],
        }
    }

    /// The violations of JSON, or else the report's results, as a JSON array.
    pub fn results(&self) -> Option<Value> {
        match self {
            Self::Json(violations) => serde_json::to_value(&violations.list).ok(),
            _ => serde_json::to_value(self.report()?).ok()?.get_mut("results").map(Value::take),
        }
    }
}

/// Details nest no deeper than shapes do, which a limit bounds.
fn are_omissions(results: &[ValidationResult]) -> bool {
    let is_omission = |result: &ValidationResult| match result.constraint() {
        Constraint::MinCount(_) => {
            result.path().is_some_and(|path| path.as_predicate() != Some(rdf::TYPE))
        }
        _ => are_omissions(result.details()),
    };
    !results.is_empty() && results.iter().all(is_omission)
}

impl From<ReadError> for GateError {
    fn from(error: ReadError) -> Self {
        error.limit().map_or(Self::Unreadable(error), Self::Limit)
    }
}

impl From<ValidationError> for GateError {
    fn from(error: ValidationError) -> Self {
        match error {
            ValidationError::Limit(limit) => Self::Limit(limit),
            other => Self::Unchecked(other.to_string()),
        }
    }
}
