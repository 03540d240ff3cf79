//! The upgrade handshake.

use serde_json::json;
use symbolon_protocol::{Handshake, Offer, Response, may_downgrade};
use symbolon_rdf::Reader;
use wasm_bindgen::prelude::*;

use crate::failure::{Outcome, argument};
use crate::rdf::{PEER, as_json, syntax};

fn offer(json: &str) -> Outcome<Offer> {
    argument("the offer", json)
}

fn response(json: &str) -> Outcome<Response> {
    argument("the response", json)
}

/// An offer, checked and without unknown members.
#[wasm_bindgen(js_name = decodeOffer)]
pub fn decode_offer(json: &str) -> Outcome {
    Ok(json!(offer(json)?).to_string())
}

/// The same for a response.
#[wasm_bindgen(js_name = decodeResponse)]
pub fn decode_response(json: &str) -> Outcome {
    Ok(json!(response(json)?).to_string())
}

/// Whether the exchange may go on in words.
#[wasm_bindgen(js_name = mayDowngrade)]
pub fn may_go_on_in_words(offered: &str, answered: &str) -> Outcome<bool> {
    Ok(may_downgrade(&offer(offered)?, &response(answered)?))
}

/// The triples of an offer or a response.
#[wasm_bindgen(js_name = handshakeToRdf)]
pub fn handshake_to_rdf(json: &str) -> Outcome {
    Ok(as_json(&argument::<Handshake>("the message", json)?.to_graph()))
}

/// The offer or response that a message holds, or `null` unless it holds exactly one.
#[wasm_bindgen(js_name = readHandshake)]
pub fn read_handshake(bytes: &[u8], media_type: &str) -> Outcome {
    let graph = Reader::message(&PEER).graph(bytes, syntax(media_type)?)?;
    Ok(json!(Handshake::from_graph(&graph).ok()).to_string())
}
