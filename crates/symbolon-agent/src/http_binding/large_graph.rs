//! A graph that is too large to be built as JSON values, at a kilobyte or two for each triple.

use std::sync::Arc;

use bytes::Bytes;
use http::Request;
use serde_json::Value;
use serde_json::value::RawValue;
use symbolon_rdf::{Graph, Limit, write};

use super::HttpBinding;
use crate::{CallError, CallErrorKind};

const LARGE_TRIPLES: usize = 10_000;
const LARGE_BYTES: usize = 2 << 20;
/// A triple takes this many times more memory as JSON values than in a graph.
const VALUE_COST: usize = 20;

/// A service's input.
pub(super) enum Payload {
    /// What the adapter made of it.
    Json(Value),
    /// A large graph as expanded JSON-LD.
    Written(Box<RawValue>),
    /// A large graph for a service in this process, which finds it among the request's extensions.
    Shared(Arc<Graph>),
}

impl HttpBinding {
    /// How a graph is sent, unless the adapter is to encode it. `share` gives it an owner.
    pub(super) fn large_graph(
        &self,
        graph: &Graph,
        share: impl FnOnce() -> Arc<Graph>,
    ) -> Result<Option<Payload>, CallError> {
        let (bytes, most_bytes) = (graph.text_bytes(), self.limits.get(Limit::TermBytes));
        if graph.len() <= LARGE_TRIPLES && bytes <= LARGE_BYTES {
            return Ok(None);
        }
        let too_large = |most, what| {
            let cause = format!("the graph is over the limit of {most} {what} for this service");
            CallError::new(CallErrorKind::Limit, cause)
        };
        if !self.adapter.sends_json_ld() || !self.endpoint.sends_input_whole() {
            let most_triples = self.limits.data_triples / VALUE_COST;
            return match (graph.len() > most_triples, bytes > most_bytes / 2) {
                (true, _) => Err(too_large(most_triples, "triples")),
                (_, true) => Err(too_large(most_bytes / 2, "bytes of text")),
                _ => Ok(None),
            };
        }
        if self.transport.is_in_process() {
            return Ok(Some(Payload::Shared(share())));
        }
        let text = write::expanded_json_ld_within(graph, most_bytes);
        let text = text.ok_or_else(|| too_large(most_bytes, "bytes of JSON-LD"))?;
        Ok(Some(Payload::Written(RawValue::from_string(text).map_err(CallError::unsupported)?)))
    }

    pub(super) fn request(&self, payload: &Payload) -> Result<Request<Bytes>, CallError> {
        match payload {
            Payload::Json(json) => self.endpoint.request(json),
            Payload::Written(json) => self.endpoint.request_with_text(json),
            Payload::Shared(graph) => {
                let mut request = self.endpoint.request(&Value::Null)?;
                request.extensions_mut().insert(Arc::clone(graph));
                Ok(request)
            }
        }
    }
}
