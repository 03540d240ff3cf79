//! Bounds on size, nesting and work.

use std::fmt;

use serde::{Deserialize, Serialize};

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

/// The most triples that a graph's 32-bit identifiers are sure to cover.
pub(crate) const MOST_TRIPLES: usize = 1 << 29;

/// Every bound that Symbolon keeps. Work is counted, not timed, so that a verdict is the same on
/// every machine.
///
/// ```
/// use symbolon_rdf::{Limit, Limits};
///
/// let mut limits = Limits::peer();
/// limits.message_triples = 100;
/// assert!(limits.check(Limit::MessageTriples, 101).is_err());
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of a request in words.
    pub text_bytes: usize,
    /// Bytes of a message.
    pub message_bytes: usize,
    /// Triples of a message.
    pub message_triples: usize,
    /// Values in a request that is plain JSON. Each becomes up to four triples.
    pub json_values: usize,
    /// Bytes of a Protocol Document.
    pub protocol_bytes: usize,
    /// Triples of a Protocol Document.
    pub protocol_triples: usize,
    /// Bytes of an attachment, a service's reply or a data file.
    pub data_bytes: usize,
    /// Triples of such data. The other bounds on what reading it builds are in proportion to this.
    pub data_triples: usize,
    /// Depth of JSON-LD, shapes, paths and SPARQL. The stack is sized for the default.
    pub nesting: usize,
    /// Steps that any validation or canonicalization may take. A step is about 20 ns of work.
    pub steps: u64,
    /// Steps for each triple, where that comes to more than `steps`.
    pub steps_per_triple: u64,
}

impl Limits {
    /// For what a stranger sends: about 100 ms of work on any message or protocol.
    pub const fn peer() -> Self {
        Self {
            text_bytes: 16 * KIB,
            message_bytes: MIB,
            message_triples: 10_000,
            json_values: 100_000,
            protocol_bytes: 2 * MIB,
            protocol_triples: 50_000,
            data_bytes: 8 * MIB,
            data_triples: 1_000_000,
            nesting: 64,
            steps: 5_000_000,
            steps_per_triple: 100,
        }
    }

    /// For the user's own files: data of any size, and work in proportion to it.
    pub const fn local() -> Self {
        Self {
            data_bytes: usize::MAX,
            data_triples: MOST_TRIPLES,
            steps: 10_000_000,
            steps_per_triple: 1_000,
            ..Self::peer()
        }
    }

    /// The value of one limit. For steps, it is the allowance of a small graph.
    pub fn get(&self, limit: Limit) -> usize {
        match limit {
            Limit::TextBytes => self.text_bytes,
            Limit::MessageBytes => self.message_bytes,
            Limit::MessageTriples => self.message_triples.min(MOST_TRIPLES),
            Limit::JsonValues => self.json_values,
            Limit::ProtocolBytes => self.protocol_bytes,
            Limit::ProtocolTriples => self.protocol_triples.min(MOST_TRIPLES),
            Limit::DataBytes => self.data_bytes,
            Limit::DataTriples | Limit::DataValues => self.data_triples.min(MOST_TRIPLES),
            Limit::TermBytes => self.data_triples.saturating_mul(48),
            Limit::NodeValues => self.data_triples / 2,
            Limit::TurtleNesting => self.data_triples / 10,
            Limit::Nesting => self.nesting,
            Limit::ReadingSteps | Limit::ValidationSteps | Limit::CanonicalizationSteps => {
                usize::try_from(self.steps).unwrap_or(usize::MAX)
            }
        }
    }

    /// Fails if `amount` is over the limit.
    pub fn check(&self, limit: Limit, amount: usize) -> Result<(), LimitExceeded> {
        let maximum = self.get(limit);
        if amount > maximum { Err(LimitExceeded::new(limit, maximum as u64)) } else { Ok(()) }
    }

    /// The steps allowed for work on this many triples, named `limit` when they run out.
    pub fn budget(&self, limit: Limit, triples: usize) -> Budget {
        Budget::new(limit, self.steps.max(self.steps_per_triple.saturating_mul(triples as u64)))
    }
}

impl Default for Limits {
    /// The stricter choice, [`Limits::peer`].
    fn default() -> Self {
        Self::peer()
    }
}

/// The name of a limit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// [`Limits::text_bytes`].
    TextBytes,
    /// [`Limits::message_bytes`].
    MessageBytes,
    /// [`Limits::message_triples`].
    MessageTriples,
    /// [`Limits::protocol_bytes`].
    ProtocolBytes,
    /// [`Limits::protocol_triples`].
    ProtocolTriples,
    /// [`Limits::data_bytes`].
    DataBytes,
    /// [`Limits::data_triples`], and at most the 2²⁹ that one graph can hold.
    DataTriples,
    /// [`Limits::nesting`].
    Nesting,
    /// [`Limits::steps`], spent on expanding prefixes, entities and contexts.
    ReadingSteps,
    /// [`Limits::steps`], spent on validation.
    ValidationSteps,
    /// [`Limits::steps`], spent on canonicalization.
    CanonicalizationSteps,
    /// [`Limits::json_values`].
    JsonValues,
    /// Values in JSON-LD or in a service's JSON: as many as [`Limits::data_triples`].
    DataValues,
    /// Bytes of a graph's distinct terms: 48 for each of [`Limits::data_triples`].
    TermBytes,
    /// Values in one top-level node or context of JSON-LD: half of [`Limits::data_triples`].
    NodeValues,
    /// Depth of Turtle's brackets: a tenth of [`Limits::data_triples`].
    TurtleNesting,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TextBytes => "bytes of request text",
            Self::MessageBytes => "bytes in a message",
            Self::MessageTriples => "triples in a message",
            Self::JsonValues => "values in JSON",
            Self::ProtocolBytes => "bytes in a protocol document",
            Self::ProtocolTriples => "triples in a protocol document",
            Self::DataBytes => "bytes of data",
            Self::DataTriples => "triples of data",
            Self::DataValues => "values in JSON data",
            Self::TermBytes => "bytes in the terms of a graph",
            Self::NodeValues => "values in one top-level node or context of JSON-LD",
            Self::TurtleNesting => "levels of brackets in Turtle",
            Self::Nesting => "levels of nesting",
            Self::ReadingSteps => "steps of expanding prefixes, entities and contexts",
            Self::ValidationSteps => "validation steps",
            Self::CanonicalizationSteps => "canonicalization steps",
        })
    }
}

/// A limit was reached, so there is no verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the limit of {maximum} {limit} was exceeded")]
#[non_exhaustive]
pub struct LimitExceeded {
    /// Which limit.
    pub limit: Limit,
    /// What it allowed.
    pub maximum: u64,
}

impl LimitExceeded {
    /// Names an overrun.
    pub const fn new(limit: Limit, maximum: u64) -> Self {
        Self { limit, maximum }
    }
}

/// An allowance of steps. Once it has run out, every further charge fails.
#[derive(Debug, Clone)]
pub struct Budget {
    overrun: LimitExceeded,
    spent: u64,
}

impl Budget {
    /// An allowance that is named `limit` when it runs out.
    pub const fn new(limit: Limit, steps: u64) -> Self {
        Self { overrun: LimitExceeded::new(limit, steps), spent: 0 }
    }

    /// Charges for work, best before it is done.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<(), LimitExceeded> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent > self.overrun.maximum { Err(self.overrun) } else { Ok(()) }
    }

    /// The steps charged so far.
    pub const fn spent(&self) -> u64 {
        self.spent
    }
}
