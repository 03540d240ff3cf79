//! The WebAssembly module under the npm package. It converts values, and has no rule of its own.
//!
//! Structured values cross as JSON text, and RDF as bytes with a media type. A function that fails
//! throws the JSON text of a `Failure`; anything else that is thrown is a trap.

mod client;
mod export;
mod failure;
mod fetch;
mod handshake;
mod intent;
mod protocol;
mod quads;
mod rdf;
mod task;
mod words;

use wasm_bindgen::prelude::*;

/// Has a panic throw its message, where it would only say `unreachable`.
#[wasm_bindgen(start)]
pub fn start() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
}
