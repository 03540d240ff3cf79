//! Requests as plain JSON.

mod form;
mod json;
mod lift;
mod scalar;

use serde_json::Value;
use symbolon_rdf::{Graph, LimitExceeded, Limits};

pub use lift::LiftError;

use super::model::Model;
use crate::PinnedProtocol;
use form::Forms;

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
    forms: Forms,
    json: Value,
}

impl RequestSchema {
    /// Derives the schema from the request shapes.
    pub fn of(protocol: &PinnedProtocol, limits: &Limits) -> Result<Self, LimitExceeded> {
        let forms = Forms::of(&Model::new(protocol, protocol.request_gate(), limits), protocol)?;
        let json = json::schema(&forms, protocol);
        Ok(Self { protocol: protocol.clone(), limits: *limits, forms, json })
    }

    /// The schema, in draft 2020-12. Its root is always of type `object`.
    pub fn json_schema(&self) -> &Value {
        &self.json
    }

    /// The request that the JSON stands for, still to be put through the gate. A member that the
    /// schema does not have is refused; one that is `null` counts as absent.
    pub fn lift(&self, request: &Value) -> Result<Graph, LiftError> {
        lift::lift(self, request)
    }
}
