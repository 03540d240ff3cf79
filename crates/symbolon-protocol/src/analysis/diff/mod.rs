//! Whether a new version of a protocol breaks those who use the old one.

mod comparison;
pub(super) mod json;
mod nested;
mod roots;

use std::fmt;

use serde::{Serialize, Serializer};
use symbolon_rdf::Limits;

use super::PlainShapes;
use super::model::Model;
use crate::PinnedProtocol;
use comparison::Comparison;

/// What a change means for those who use the old protocol. Verdicts sort from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It is proved that nothing breaks.
    Compatible,
    /// There is neither a proof nor a witness.
    Unknown,
    /// There is a message that one gate admits and the other refuses.
    Breaking,
}

/// Which messages a change is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// Every request that the old protocol admits must still be admitted.
    Request,
    /// Every reply that the new protocol admits must satisfy the old one.
    Reply,
}

/// One constraint that differs.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What it means.
    pub verdict: Verdict,
    /// Which messages it is about.
    pub side: Side,
    /// The predicates that lead to it, joined by `/`: from the root, or from a node of the target
    /// that the message names. For protocols from JSON Schema it is a JSON Pointer, with `*` for any
    /// item or undeclared member.
    pub path: String,
    /// What changed.
    pub message: String,
}

/// A message that shows a break: a request that only the old gate admits, or a reply that only the
/// new one does. It serializes as its [text](Self::text).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Witness {
    /// Whether it is a request or a reply.
    pub side: Side,
    /// The message. It is empty for a reply under a protocol from JSON Schema.
    pub turtle: String,
    /// Its JSON, if the protocols are from JSON Schema. It is empty for a reply that holds none.
    pub json: Option<String>,
    /// Why the other gate refuses it.
    pub refusal: String,
}

impl Witness {
    /// Its JSON, or else its Turtle.
    pub fn text(&self) -> &str {
        self.json.as_deref().unwrap_or(&self.turtle)
    }
}

impl Serialize for Witness {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.text())
    }
}

/// The outcome of [`diff`].
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The worst verdict of any change.
    pub verdict: Verdict,
    /// What differs, worst first.
    pub changes: Vec<Change>,
    /// The proof of a break.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
}

/// Says whether every request that `old` admits is admitted by `new`, and every reply that `new`
/// admits by `old`. Replies are not compared if neither has response shapes.
///
/// ```
/// use symbolon_protocol::analysis::{Verdict, diff};
/// use symbolon_protocol::{Action, Limits, ProtocolBuilder, iri};
///
/// let id = iri("urn:example:protocol")?;
/// let one = ProtocolBuilder::for_actions(id.clone(), [Action::Read]).build()?;
/// let two = ProtocolBuilder::for_actions(id, [Action::Read, Action::List]).build()?;
/// assert_eq!(diff(&one, &two, &Limits::local()).verdict, Verdict::Compatible);
///
/// let narrowed = diff(&two, &one, &Limits::local());
/// assert_eq!(narrowed.verdict, Verdict::Breaking);
/// assert!(narrowed.witness.unwrap().turtle.contains("a2a:ListAction"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn diff(old: &PinnedProtocol, new: &PinnedProtocol, limits: &Limits) -> Diff {
    if old != new && json::applies(old, new) {
        return json::compare(old, new, limits);
    }
    let requests = |protocol| Model::new(protocol, PinnedProtocol::request_gate(protocol), limits);
    let replies = |protocol| Model::new(protocol, PinnedProtocol::reply_gate(protocol), limits);
    let mut sides = Vec::new();
    if old != new {
        sides.push(Comparison { side: Side::Request, from: requests(old), to: requests(new) });
        if old.has_response_shapes() || new.has_response_shapes() {
            sides.push(Comparison { side: Side::Reply, from: replies(new), to: replies(old) });
        }
    }
    Diff::of(&sides)
}

/// Says whether all data that conforms to `old` conforms to `new`, by plain SHACL. Changes are on
/// [`Side::Request`]. Like a message, the data is taken to state each node's classes in full.
pub fn diff_shapes(old: &PlainShapes, new: &PlainShapes, limits: &Limits) -> Diff {
    let [from, to] = [old, new].map(|shapes| Model::of_shapes(shapes, limits));
    Diff::of(&[Comparison { side: Side::Request, from, to }])
}

impl Diff {
    fn of(sides: &[Comparison<'_>]) -> Self {
        let mut diff = Self { verdict: Verdict::Compatible, changes: Vec::new(), witness: None };
        sides.iter().for_each(|side| side.record(&mut diff));
        diff.changes.sort_by_key(|change| std::cmp::Reverse(change.verdict));
        diff
    }

    fn add(&mut self, change: Change) {
        self.verdict = self.verdict.max(change.verdict);
        match self.changes.iter_mut().find(|known| known.is_about(&change)) {
            Some(known) => known.verdict = known.verdict.max(change.verdict),
            None => self.changes.push(change),
        }
    }
}

impl Change {
    fn is_about(&self, other: &Self) -> bool {
        (self.side, &self.path, &self.message) == (other.side, &other.path, &other.message)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Compatible => "compatible",
            Self::Unknown => "unknown",
            Self::Breaking => "breaking",
        })
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Request { "request" } else { "reply" })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { verdict, side, path, message } = self;
        write!(f, "{verdict}: {side}{}{path}: {message}", if path.is_empty() { "" } else { " " })
    }
}
