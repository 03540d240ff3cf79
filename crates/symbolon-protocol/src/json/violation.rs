//! What is wrong with a JSON message, and where.

use std::fmt;

use serde::Serialize;
use serde_json::Value;
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::vocab::xsd;
use symbolon_shacl::{Bound, Constraint, Report};

use crate::GateError;
use crate::vocab::json;

const MOST_CHOICES: usize = 20;
/// A key can be as long as its message.
const POINTER_CHARACTERS: usize = 200;

/// One way in which JSON breaks its contract.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// Where, as a JSON Pointer.
    pub pointer: String,
    /// What is wrong there, such as `must be at most 10`.
    pub message: String,
}

impl Violation {
    pub(crate) fn new(pointer: impl Into<String>, message: impl Into<String>) -> Self {
        Self { pointer: pointer.into(), message: message.into() }
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pointer = if self.pointer.is_empty() { "the JSON" } else { &self.pointer };
        write!(f, "{pointer:.POINTER_CHARACTERS$} {}", self.message)
    }
}

/// The first few violations in a JSON message.
#[derive(Debug)]
pub struct Violations {
    pub(crate) list: Vec<Violation>,
    /// The same in SHACL's terms, if the JSON was lifted.
    pub(crate) report: Option<Report>,
}

impl Violations {
    pub(crate) fn new(list: Vec<Violation>, report: Option<Report>) -> Self {
        Self { list, report }
    }
}

impl From<Violations> for GateError {
    fn from(violations: Violations) -> Self {
        Self::Json(Box::new(violations))
    }
}

impl fmt::Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentences: Vec<_> = self.list.iter().map(Violation::to_string).collect();
        f.write_str(&sentences.join("; "))
    }
}

/// One step of a JSON Pointer.
pub(crate) fn pointer_step(key: &str) -> String {
    format!("/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// What a constraint on one value asks, in JSON's words.
pub(crate) fn demand(constraint: &Constraint) -> Option<String> {
    Some(match constraint {
        Constraint::Range(bound, limit) => {
            let relation = match bound {
                Bound::MinInclusive => "at least",
                Bound::MinExclusive => "more than",
                Bound::MaxInclusive => "at most",
                Bound::MaxExclusive => "less than",
            };
            format!(
                "must be {relation} {}",
                limit.value().strip_suffix(".0").unwrap_or(limit.value())
            )
        }
        Constraint::MinLength(least) => {
            format!("must have at least {}", count(*least, "character"))
        }
        Constraint::MaxLength(most) => format!("must have at most {}", count(*most, "character")),
        Constraint::Pattern(pattern) => format!("must match {}", pattern.as_str()),
        Constraint::HasValue(value) => one_of([written(value.as_ref())]),
        Constraint::In(values) => one_of(values.members().iter().map(|it| written(it.as_ref()))),
        _ => return None,
    })
}

/// `1 item`, or `2 items`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The demand for one of these JSON texts.
pub(super) fn one_of(choices: impl IntoIterator<Item = String>) -> String {
    let choices = Vec::from_iter(choices);
    match &choices[..] {
        [] => "is not allowed".to_owned(),
        [only] => format!("must be {only}"),
        _ if choices.len() <= MOST_CHOICES => format!("must be one of {}", choices.join(", ")),
        _ => {
            let (shown, more) = (choices[..MOST_CHOICES].join(", "), choices.len() - MOST_CHOICES);
            format!("must be one of {shown} and {more} more")
        }
    }
}

fn written(term: TermRef<'_>) -> String {
    match term {
        TermRef::NamedNode(json::NULL) => "null".to_owned(),
        TermRef::NamedNode(iri) => Value::from(iri.as_str()).to_string(),
        TermRef::Literal(it) if it.datatype() == xsd::STRING => Value::from(it.value()).to_string(),
        TermRef::Literal(literal) => literal.value().to_owned(),
        other => other.to_string(),
    }
}
