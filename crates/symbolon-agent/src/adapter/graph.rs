//! `rdf-graph`: a graph in, a graph out, both as JSON-LD.

use serde_json::Value;
use symbolon_protocol::ReplyData;
use symbolon_rdf::{Graph, Limits, ReadError, Reader, Syntax, write};

use super::{Adapter, Input, InputKind, Interpretation, counted};
use crate::{Attachment, CallError, CallErrorKind, Effect, Reply, vocab};

pub(super) struct RdfGraph;

impl Adapter for RdfGraph {
    fn takes(&self) -> InputKind {
        InputKind::Graph
    }

    fn encode(&self, input: Input<'_>, _: &Limits) -> Result<Value, CallError> {
        Ok(write::expanded_json_ld_value(input.graph()?))
    }

    fn sends_json_ld(&self) -> bool {
        true
    }

    fn decode(&self, result: Value, limits: &Limits) -> Result<Interpretation, CallError> {
        let graph = from_json_ld(&result, limits)?;
        let count = graph.len();
        Ok(Interpretation::new(reply(&graph).with_data(ReplyData::new(graph)))
            .with_field("tripleCount", count)
            .with_field("graph", result))
    }
}

/// Reads strictly: one graph, absolute IRIs, no remote context and no key dropped.
pub(super) fn from_json_ld(result: &Value, limits: &Limits) -> Result<Graph, CallError> {
    if !(result.is_array() || result.is_object()) {
        return Err(CallError::bad_reply("the service's result is not a JSON-LD object or array"));
    }
    let reader = Reader::data(limits).strict();
    reader.graph(result.to_string().as_bytes(), Syntax::JsonLd).map_err(unreadable)
}

pub(super) fn unreadable(error: ReadError) -> CallError {
    let kind = if error.limit().is_some() { CallErrorKind::Limit } else { CallErrorKind::Upstream };
    CallError::new(kind, format!("cannot read the service's result as RDF: {error}"))
        .with_effect(Effect::Ran)
}

/// A reply that carries a graph.
pub(super) fn reply(graph: &Graph) -> Reply {
    Reply::new(format!("The result has {}.", counted(graph.len(), "triple")))
        .with_attachment(attachment(graph))
}

pub(super) fn attachment(graph: &Graph) -> Attachment {
    Attachment::new(write::turtle(graph, &vocab::prefixes()), Syntax::Turtle.media_type())
}
