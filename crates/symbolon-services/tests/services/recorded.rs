//! Our services beside the recorded answers of ESKA's and of HermiT.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use symbolon_agent::Model;
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{Graph, Limits, Reader, Syntax, canonicalize};
use symbolon_services::Host;

use crate::support::{call, model};

fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/eska").join(path)
}

fn read(path: &str) -> String {
    std::fs::read_to_string(shared(path)).unwrap()
}

fn architecture() -> Model {
    model(&read("expected/agent/architecture.ttl"))
}

/// A report without what engines word or label as they please.
fn essence(report: &Value) -> String {
    let limits = Limits::local();
    let graph = Reader::data(&limits).graph(report.to_string().as_bytes(), Syntax::JsonLd).unwrap();
    let kept = graph.iter().filter(|triple| {
        triple.predicate != sh::RESULT_MESSAGE
            && graph.subjects_of(sh::SOURCE_SHAPE, triple.subject).next().is_none()
    });
    canonicalize(&kept.map(|triple| triple.into_owned()).collect::<Graph>(), &limits).unwrap()
}

fn comparable(mut body: Value) -> Value {
    let members = body.as_object_mut().unwrap();
    for free in ["message", "semanticArtifact", "focusNodes", "warnings"] {
        members.remove(free);
    }
    if let Some(report) = members.get_mut("report") {
        *report = essence(report).into();
    }
    body
}

/// Where the recording shows a fault: the right status, and text that the right reply holds.
fn correction(service: &str, name: &str) -> Option<(u16, &'static str)> {
    Some(match (service, name) {
        ("classification", "array-body") => (400, "request-must-be-json-object"),
        (_, "known-root-class") => (200, r#""classifications":[]"#),
        (_, "put") => (405, "method-not-allowed"),
        (_, "invalid-pizza-in-named-graph") => (200, "MinCountConstraintComponent"),
        (_, "relative-iri" | "malformed-jsonld-reverse" | "malformed-jsonld-language") => {
            (422, "invalid-rdf-input")
        }
        _ => return None,
    })
}

#[tokio::test]
#[ignore = "reads ../shared"]
async fn every_recorded_exchange_is_answered_alike_or_corrected() {
    let model = architecture();
    let classifier = Host::new(&model).ontology(shared("domain/spicy-pizza.ofn")).start().unwrap();
    let validator =
        Host::new(&model).shapes(shared("domain/pizza-instance-shapes.ttl")).start().unwrap();
    let exchanges: Vec<Value> = serde_json::from_str(&read("exchanges.json")).unwrap();
    assert_eq!(exchanges.len(), 36);
    for exchange in exchanges {
        let text = |pointer| exchange.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let (service, name) = (text("/service"), text("/name"));
        let services = if service == "classification" { &classifier } else { &validator };
        let body = exchange["request"]
            .get("body")
            .map_or(text("/request/rawBody").to_owned(), Value::to_string);
        let (status, reply) =
            call(services, text("/request/method"), text("/request/path"), body).await;
        if let Some((right_status, right_text)) = correction(service, name) {
            assert_eq!(status, right_status, "{service} {name}: {reply}");
            assert!(reply.to_string().contains(right_text), "{service} {name}: {reply}");
        } else {
            let recorded = &exchange["response"];
            assert_eq!(status, recorded["status"], "{service} {name}: {reply}");
            assert_eq!(comparable(reply), comparable(recorded["body"].clone()), "{service} {name}");
        }
    }
}

#[tokio::test]
#[ignore = "reads ../shared"]
async fn the_full_pizza_ontology_gives_hermits_answers_in_each_syntax() {
    let superclasses: BTreeMap<String, Vec<String>> =
        serde_json::from_str(&read("expected/pizza-superclasses.json")).unwrap();
    let unsatisfiable: Vec<String> =
        serde_json::from_str(&read("expected/pizza-unsatisfiable.json")).unwrap();
    assert_eq!((superclasses.values().flatten().count(), unsatisfiable.len()), (499, 2));
    for file in ["pizza.ofn", "pizza.owx", "pizza.rdf", "pizza.ttl"] {
        let services =
            Host::new(&architecture()).ontology(shared("domain").join(file)).start().unwrap();
        let classify = |class| call(&services, "POST", "/classify", json!({"class": class}));
        for (class, expected) in &superclasses {
            let (_, reply) = classify(class).await;
            assert_eq!(reply["classifications"], json!(expected), "{file}: {reply}");
            assert_eq!(reply["warnings"].as_array().map(Vec::len), Some(1), "{file}: {reply}");
            assert!(reply["warnings"].to_string().contains("decides completely"), "{file}");
        }
        for class in &unsatisfiable {
            assert_eq!(classify(class).await.1["error"], "unsatisfiable-class", "{file}: {class}");
        }
    }
}
