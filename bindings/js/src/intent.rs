//! Intents, and the prebuilt shapes for them.

use serde_json::json;
use symbolon_protocol::{Action, Intent, iri, request_shape, response_shape};
use symbolon_rdf::Reader;
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome, argument};
use crate::rdf::{PEER, as_json, syntax, with_base};

fn intent(json: &str) -> Outcome<Intent> {
    argument("the intent", json)
}

/// An intent's triples.
#[wasm_bindgen(js_name = intentToRdf)]
pub fn intent_to_rdf(json: &str) -> Outcome {
    Ok(as_json(&intent(json)?.to_graph()))
}

/// An intent as JSON-LD.
#[wasm_bindgen(js_name = intentToJsonLd)]
pub fn intent_to_json_ld(json: &str) -> Outcome {
    Ok(intent(json)?.to_json_ld().to_string())
}

/// The intent that a message holds, or `null` unless it has exactly one reading.
#[wasm_bindgen(js_name = readIntent)]
pub fn read_intent(bytes: &[u8], media_type: &str, base: Option<String>) -> Outcome {
    let reader = with_base(Reader::message(&PEER), base.as_deref())?;
    Ok(json!(Intent::from_graph(&reader.graph(bytes, syntax(media_type)?)?).ok()).to_string())
}

/// The triples of the shape for an action.
#[wasm_bindgen(js_name = requestShape)]
pub fn shape_of_request(action: &str, id: Option<String>) -> Outcome {
    let action: Action = action.parse().map_err(Failure::argument)?;
    Ok(as_json(&request_shape([action], id.as_deref().map(iri).transpose()?)))
}

/// The triples of the shape for a reply of a class.
#[wasm_bindgen(js_name = responseShape)]
pub fn shape_of_response(class_iri: &str, id: Option<String>) -> Outcome {
    Ok(as_json(&response_shape(iri(class_iri)?.as_ref(), id.as_deref().map(iri).transpose()?)))
}
