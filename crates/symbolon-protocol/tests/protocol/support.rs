//! Short ways to write protocols and messages.

use std::path::Path;

use serde_json::Value;
use symbolon_protocol::{
    Admitted, GateError, Graph, Limits, PinnedProtocol, ProtocolError, Syntax,
};
use symbolon_rdf::Reader;

pub const LIMITS: Limits = Limits::peer();

const PREFIXES: &str = "
    PREFIX : <https://shop.example/ns#>
    PREFIX a2a: <https://w3id.org/jeswr/a2a#>
    PREFIX acl: <http://www.w3.org/ns/auth/acl#>
    PREFIX dcterms: <http://purl.org/dc/terms/>
    PREFIX next: <https://jeswr.org/ns/a2a#>
    PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
    PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
    PREFIX schema: <https://schema.org/>
    PREFIX sh: <http://www.w3.org/ns/shacl#>
    PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
";

/// Turtle with the usual prefixes declared.
pub fn turtle(body: &str) -> Vec<u8> {
    [PREFIXES, body].concat().into_bytes()
}

pub fn graph(body: &str) -> Graph {
    Reader::message(&LIMITS).graph(&turtle(body), Syntax::Turtle).unwrap()
}

/// A document whose request shape is `:Request`.
pub fn document(shapes: &str) -> String {
    format!(":protocol a a2a:ProtocolDocument ; a2a:requestShape :Request . {shapes}")
}

pub fn load(document: &str) -> Result<PinnedProtocol, ProtocolError> {
    PinnedProtocol::load(&turtle(document), Syntax::Turtle, &LIMITS)
}

#[track_caller]
pub fn protocol(shapes: &str) -> PinnedProtocol {
    load(&document(shapes)).unwrap_or_else(|error| panic!("{error}\n{shapes}"))
}

/// A protocol for intents, given what its shape says of the action.
#[track_caller]
pub fn intent_protocol(action: &str) -> PinnedProtocol {
    protocol(&format!(
        ":Request sh:targetClass a2a:Intent ; sh:property [ sh:path a2a:action ; {action} ] ."
    ))
}

/// A protocol for orders, given the rest of its shape.
#[track_caller]
pub fn order_protocol(rest: &str) -> PinnedProtocol {
    protocol(&format!(":Request sh:targetClass :Order ; {rest} ."))
}

pub fn admit(protocol: &PinnedProtocol, message: &str) -> Result<Admitted, GateError> {
    protocol.admit(&turtle(message), Syntax::Turtle, &LIMITS)
}

/// Asserts a failure whose message holds the text.
#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T, impl ToString>, text: &str) {
    match result {
        Ok(value) => panic!("expected {text:?}, but got {value:?}"),
        Err(error) => {
            assert!(error.to_string().contains(text), "no {text:?} in: {}", error.to_string())
        }
    }
}

/// A file of the public test data, which lies beside the repository.
pub fn shared(path: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn shared_json(path: &str) -> Value {
    serde_json::from_str(&shared(path)).unwrap()
}

/// The members of a JSON array that must not be empty.
#[track_caller]
pub fn each(cases: &Value) -> &[Value] {
    cases.as_array().filter(|cases| !cases.is_empty()).unwrap()
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}
