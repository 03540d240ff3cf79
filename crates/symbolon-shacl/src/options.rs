//! The settings of a validation of the user's own files.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::sh;

/// How shapes are read, what is inferred before they run, and which reports pass. The default is
/// SHACL to the letter.
///
/// ```
/// use symbolon_rdf::{Limits, Reader, Syntax};
/// use symbolon_shacl::{Compiler, Options};
///
/// let limits = Limits::local();
/// let read = |turtle: &str| Reader::data(&limits).graph(turtle.as_bytes(), Syntax::Turtle);
/// let shapes = read(
///     "@prefix sh: <http://www.w3.org/ns/shacl#> .
///      [] sh:targetNode 'TMP1' ; sh:pattern '^(?!TMP)' .",
/// )?;
/// let mut options = Options::default();
/// options.lenient = true;
/// let shapes = Compiler::new(&limits).options(options).compile(&shapes)?;
/// assert!(!shapes.validate(&read("")?, &limits)?.passes());
/// # Ok::<_, Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// Reads shapes that pySHACL reads though SHACL forbids them, with a warning for each liberty.
    /// A shape that is still ill-formed is an error only when a node reaches it.
    pub lenient: bool,
    /// Runs the targets, rules, functions and expressions of SHACL Advanced Features. It has no
    /// effect without the feature `sparql`.
    pub advanced: bool,
    /// Repeats the rules of `advanced` until they add nothing, where they would run once.
    pub iterate_rules: bool,
    /// What is inferred from the data and the ontology, before any rule runs.
    pub inference: Inference,
    /// The least severity of a result that keeps a report from [passing](crate::Report::passes).
    pub fail_on: Severity,
    /// Whether a [`Warning`](crate::Warning) keeps a report from passing.
    pub deny_warnings: bool,
}

/// An entailment regime.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Inference {
    /// Nothing is inferred.
    #[default]
    None,
    /// The entailment rules of RDF Schema, without its axiomatic triples.
    Rdfs,
}

/// The severities of SHACL, from least to most severe.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// `sh:Info`.
    #[default]
    Info,
    /// `sh:Warning`.
    Warning,
    /// `sh:Violation`, and any severity that SHACL does not define.
    Violation,
}

impl Severity {
    pub(crate) fn of(iri: NamedNodeRef<'_>) -> Self {
        match iri {
            sh::INFO => Self::Info,
            sh::WARNING => Self::Warning,
            _ => Self::Violation,
        }
    }
}

/// A name that is none of an option's values.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct UnknownValue(&'static str);

impl FromStr for Inference {
    type Err = UnknownValue;

    fn from_str(name: &str) -> Result<Self, UnknownValue> {
        match &*name.to_ascii_lowercase() {
            "none" => Ok(Self::None),
            "rdfs" => Ok(Self::Rdfs),
            _ => Err(UnknownValue("none or rdfs")),
        }
    }
}

impl FromStr for Severity {
    type Err = UnknownValue;

    fn from_str(name: &str) -> Result<Self, UnknownValue> {
        match name.to_ascii_lowercase().trim_start_matches("sh:") {
            "info" => Ok(Self::Info),
            "warning" => Ok(Self::Warning),
            "violation" => Ok(Self::Violation),
            _ => Err(UnknownValue("info, warning or violation")),
        }
    }
}
