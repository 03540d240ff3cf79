//! The grammar.

mod corpus;
mod grades;
mod names;
mod pod;
mod properties;
mod protocols;
mod readings;
mod shared;

use serde_json::Value;
use symbolon_protocol::words::{Grammar, Reading};
use symbolon_protocol::{Intent, PinnedProtocol};
use symbolon_rdf::{Limits, Syntax};

pub fn expand(text: &str) -> String {
    text.replace("$D", "https://alice.example/docs/plan.ttl")
        .replace("$E", "https://alice.example/docs/other.ttl")
        .replace("$C", "https://alice.example/docs/")
        .replace("$B", "https://bob.example/profile/card#me")
}

/// A reading on one line: its outcome, or the intent's fields in order.
pub fn summary(reading: &Reading) -> String {
    let intent = match reading {
        Reading::Resolved(resolution) => resolution.intent(),
        Reading::Refused(_) => return "refused".to_owned(),
        Reading::Unknown(_) => return "unknown".to_owned(),
    };
    let mut parts = vec![intent.action().to_string()];
    parts.extend(
        intent.target().into_iter().chain(intent.recipient()).map(|iri| iri.as_str().into()),
    );
    parts.extend(intent.modes().iter().map(ToString::to_string));
    parts.extend(intent.parameters().iter().map(|next| format!("{}={}", next.key, next.value)));
    parts.extend(intent.agent().map(|agent| format!("as {}", agent.as_str())));
    parts.join(" ")
}

#[track_caller]
fn assert_reads(grammar: &Grammar, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let reading = grammar.read(&expand(text));
        assert_eq!(summary(&reading), expand(expected), "{text}: {reading:?}");
    }
}

fn fields(intent: &Intent) -> Value {
    let mut fields = serde_json::to_value(intent).unwrap();
    fields.as_object_mut().unwrap().remove("id");
    fields
}

/// A protocol for one action type. `about` is more Turtle about the document.
pub fn protocol(action: &str, targets: u8, about: &str) -> PinnedProtocol {
    let turtle = format!(
        "@prefix a2a: <https://w3id.org/jeswr/a2a#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
         @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
         @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
         <urn:test:protocol> a a2a:ProtocolDocument ; a2a:requestShape <urn:test:shape> ; {about} .
         <urn:test:shape> a sh:NodeShape ; sh:targetClass a2a:Intent ;
           sh:property [ sh:path a2a:action ; sh:minCount 1 ; sh:maxCount 1 ; sh:node [
             sh:property
               [ sh:path <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> ; sh:hasValue <{action}> ] ,
               [ sh:path <https://schema.org/object> ; sh:nodeKind sh:IRI ;
                 sh:minCount {targets} ; sh:maxCount {targets} ] ] ] ."
    );
    PinnedProtocol::load(turtle.as_bytes(), Syntax::Turtle, &Limits::peer()).unwrap()
}

pub fn classification() -> PinnedProtocol {
    let about = r#"skos:altLabel "classify", "Work Out" ;
        sh:declare [ sh:prefix "pizza" ; sh:namespace "urn:pizza:"^^xsd:anyURI ]"#;
    protocol("urn:test:Classify", 1, about)
}

fn with_revocation() -> Grammar {
    let revocation = protocol("urn:symbolon:vocab:RevokeAction", 1, r#"skos:altLabel "revoke""#);
    Grammar::new().with_protocol(&revocation)
}
