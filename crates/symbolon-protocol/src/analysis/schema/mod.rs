//! The messages of a hand-written protocol as plain JSON.

mod form;
mod json;
mod keys;
mod layout;
mod lift;
mod lower;
mod matching;
mod messages;
mod numeral;
mod order;
mod pattern;
mod places;
mod pointer;
mod scalar;
mod typing;
mod value;
mod wording;

use std::sync::OnceLock;

use serde_json::Value;
use symbolon_rdf::{Graph, LimitExceeded, Limits};

pub use layout::JsonLayout;
pub use lift::LiftError;
pub(crate) use lower::{lower_reply, lower_request};
pub(crate) use messages::{admit_json, request_schema, response_schema};
pub(crate) use order::Order;
pub(crate) use typing::add_types;

use super::Bounded;
use crate::PinnedProtocol;
use form::Forms;
use value::Json;

/// A protocol's forms, each worked out when it is first needed.
#[derive(Default)]
pub(crate) struct CachedForms {
    requests: OnceLock<Forms>,
    replies: OnceLock<Forms>,
}

impl PinnedProtocol {
    fn request_forms(&self, limits: &Limits) -> Bounded<&Forms> {
        cached(&self.forms().requests, || Forms::of_requests(self, limits))
    }

    pub(crate) fn reply_forms(&self, limits: &Limits) -> Bounded<&Forms> {
        cached(&self.forms().replies, || Forms::of_replies(self, limits))
    }
}

/// A failure is not kept, since the next caller may have wider limits.
fn cached(cell: &OnceLock<Forms>, make: impl FnOnce() -> Bounded<Forms>) -> Bounded<&Forms> {
    match cell.get() {
        Some(forms) => Ok(forms),
        None => make().map(|forms| cell.get_or_init(|| forms)),
    }
}

/// A JSON Schema for a protocol's requests, with the lifting from such JSON to RDF.
///
/// An intent is flat, as in its own JSON form: `action`, `target`, `recipient`, `modes`,
/// `parameters`. Any other property goes by the local name of its predicate. The schema says what
/// JSON Schema can, and the gate still decides.
///
/// ```
/// use serde_json::json;
/// use symbolon_protocol::analysis::RequestSchema;
/// use symbolon_protocol::{Action, Limits, PinnedProtocol};
///
/// let (protocol, limits) = (PinnedProtocol::for_action(Action::Read)?, Limits::peer());
/// let schema = RequestSchema::of(&protocol, &limits)?;
/// assert_eq!(schema.json_schema()["required"], json!(["target"]));
///
/// let graph = schema.lift(&json!({ "target": "https://alice.pod/notes.ttl" }))?;
/// let request = protocol.admit_graph(graph, &limits)?;
/// assert_eq!(request.intent().unwrap().to_string(), "read <https://alice.pod/notes.ttl>");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct RequestSchema {
    protocol: PinnedProtocol,
    limits: Limits,
    json: Value,
}

impl RequestSchema {
    /// Derives the schema from the request shapes.
    pub fn of(protocol: &PinnedProtocol, limits: &Limits) -> Result<Self, LimitExceeded> {
        let json = request_schema(protocol, limits)?;
        Ok(Self { protocol: protocol.clone(), limits: *limits, json })
    }

    /// The schema, in draft 2020-12. Its root is always of type `object`.
    pub fn json_schema(&self) -> &Value {
        &self.json
    }

    /// The request that the JSON stands for, still to be put through the gate. A member that the
    /// schema does not have is refused, as is a repeat in an array; one that is `null` counts as
    /// absent.
    pub fn lift(&self, request: &Value) -> Result<Graph, LiftError> {
        let request = Json::from_value(request, &self.limits, 0)?;
        lift::lift(&self.protocol, &request, &self.limits, None).map(|(graph, _)| graph)
    }
}
