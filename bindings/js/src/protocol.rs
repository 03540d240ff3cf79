//! Protocol Documents and their gates.

use serde::{Deserialize, Serialize};
use serde_json::json;
use symbolon_protocol::vocab::a2a;
use symbolon_protocol::{
    Admitted, Digest, GateError, Intent, PinnedProtocol, ProtocolBuilder, iri, matches_pin,
};
use symbolon_rdf::Reader;
use symbolon_rdf::vocab::rdf;
use symbolon_shacl::Report;
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome, argument, without_nulls};
use crate::quads::{self, Term};
use crate::rdf::{PEER, as_json, own_graph, syntax};

/// A pinned protocol.
#[wasm_bindgen]
pub struct Protocol(pub(crate) PinnedProtocol);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Meta {
    id: String,
    name: Option<String>,
    description: Option<String>,
    version: Option<String>,
}

/// What `symbolon check --format json` prints, and what the intent leaves unsaid.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Admission<'a> {
    admitted: bool,
    protocol_hash: &'a Digest,
    #[serde(skip_serializing_if = "Option::is_none")]
    intent: Option<&'a Intent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    json_text: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    extras: Vec<[Term; 3]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unchecked: &'a [String],
}

#[derive(Serialize)]
struct Refusal<'a, T> {
    admitted: bool,
    reason: String,
    results: &'a [T],
}

/// Whether a body has this hash.
#[wasm_bindgen(js_name = matchesPin)]
pub fn has_pin(bytes: &[u8], media_type: &str, pin: &str) -> Outcome<bool> {
    Ok(matches_pin(bytes, syntax(media_type)?, pin, &PEER))
}

#[wasm_bindgen]
impl Protocol {
    /// Loads a document, and with a pin, only if it has that hash.
    pub fn load(bytes: &[u8], media_type: &str, pin: Option<String>) -> Outcome<Self> {
        let syntax = syntax(media_type)?;
        let pin = pin.map(|pin| pin.parse::<Digest>()).transpose().map_err(|cause| {
            Failure::pin_mismatch(format_args!("no protocol has that pin: {cause}"))
        })?;
        Ok(Self(match pin {
            Some(pin) => PinnedProtocol::verify(bytes, syntax, &pin, &PEER)?,
            None => PinnedProtocol::load(bytes, syntax, &PEER)?,
        }))
    }

    /// Builds a document from shapes in N-Quads.
    pub fn build(meta: &str, requests: &[u8], responses: Option<Vec<u8>>) -> Outcome<Self> {
        let Meta { id, name, description, version } = argument("meta", meta)?;
        let responses = responses.as_deref().map(own_graph).transpose()?;
        let builder = ProtocolBuilder::new(iri(&id)?, own_graph(requests)?);
        let builder = responses.into_iter().fold(builder, ProtocolBuilder::response_shapes);
        let builder = name.into_iter().fold(builder, ProtocolBuilder::name);
        let builder = description.into_iter().fold(builder, ProtocolBuilder::description);
        Ok(Self(version.into_iter().fold(builder, ProtocolBuilder::version).build()?))
    }

    /// The document that a graph holds; or else one in which all its shapes apply to an intent.
    #[wasm_bindgen(js_name = forIntents)]
    pub fn for_intents(bytes: &[u8], media_type: &str) -> Outcome<Self> {
        let graph = Reader::protocol(&PEER).graph(bytes, syntax(media_type)?)?;
        if graph.subjects_of(rdf::TYPE, a2a::PROTOCOL_DOCUMENT).next().is_some() {
            return Ok(Self(PinnedProtocol::from_graph(graph, &PEER)?));
        }
        let builder = ProtocolBuilder::new(iri("urn:symbolon:protocol:shapes")?, graph);
        Ok(Self(builder.root_class(a2a::INTENT).build()?))
    }

    /// Its hash, and what it says of itself.
    pub fn about(&self) -> String {
        let protocol = &self.0;
        let meta = without_nulls(json!({
            "id": protocol.id().map(|id| id.as_str()),
            "name": protocol.name(),
            "description": protocol.description(),
            "version": protocol.version(),
        }));
        json!({ "hash": protocol.hash(), "meta": meta }).to_string()
    }

    /// The triples that were hashed.
    pub fn triples(&self) -> String {
        as_json(self.0.graph())
    }

    /// The whole document as Turtle.
    #[wasm_bindgen(js_name = toTurtle)]
    pub fn to_turtle(&self) -> String {
        self.0.to_turtle()
    }

    /// Its metadata and the IRIs of its shapes, as JSON-LD.
    #[wasm_bindgen(js_name = discoveryView)]
    pub fn discovery_view(&self) -> String {
        self.0.discovery_view().to_string()
    }

    /// The verdict on a request in RDF.
    pub fn admit(&self, bytes: &[u8], media_type: &str) -> Outcome {
        self.verdict(self.0.admit(bytes, syntax(media_type)?, &PEER).map(Some))
    }

    /// The verdict on a request in plain JSON.
    #[wasm_bindgen(js_name = admitJson)]
    pub fn admit_json(&self, json: &str) -> Outcome {
        self.verdict(self.0.admit_json(json, &PEER).map(Some))
    }

    /// The verdict on a reply in RDF.
    #[wasm_bindgen(js_name = admitReply)]
    pub fn admit_reply(&self, bytes: &[u8], media_type: &str) -> Outcome {
        self.verdict(self.0.admit_reply(bytes, syntax(media_type)?, &PEER).map(|_| None))
    }

    /// The verdict on a reply in plain JSON.
    #[wasm_bindgen(js_name = admitReplyJson)]
    pub fn admit_reply_json(&self, json: &str) -> Outcome {
        if !self.0.is_from_json_schema() || !self.0.has_response_shapes() {
            return Err(Failure::argument("the protocol has no JSON Schema for its replies"));
        }
        let content = Some(("application/json", json.as_bytes()));
        self.verdict(self.0.check_result(content, &PEER).map(|()| None))
    }

    fn verdict(&self, outcome: Result<Option<Admitted>, GateError>) -> Outcome {
        let request = match outcome {
            Ok(request) => request,
            Err(error) if error.is_limit() => return Err(Failure::limit(error)),
            Err(error @ GateError::Json(_)) => return refusal(&error, error.violations()),
            Err(error) => return refusal(&error, error.report().map_or(&[], Report::results)),
        };
        let json_text = request.as_ref().and_then(Admitted::json);
        // Under a protocol from JSON Schema, the JSON is all that a request says.
        let in_rdf = request.as_ref().filter(|_| json_text.is_none());
        let admission = Admission {
            admitted: true,
            protocol_hash: self.0.hash(),
            intent: in_rdf.and_then(Admitted::intent),
            json_text,
            extras: quads::triples(in_rdf.into_iter().flat_map(Admitted::extras)),
            unchecked: self.0.unchecked(),
        };
        serde_json::to_string(&admission).map_err(Failure::limit)
    }
}

fn refusal(error: &GateError, results: &[impl Serialize]) -> Outcome {
    let refusal = Refusal { admitted: false, reason: error.to_string(), results };
    serde_json::to_string(&refusal).map_err(Failure::limit)
}
