//! Which part of an admitted request the HTTP binding takes, and what it refuses.

use serde_json::json;
use symbolon_agent::{Attachment, Binding, Call, CallErrorKind, Replies};
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Digest, Limits, Syntax};

use crate::support::{Fixture, Service, fails_with, graph, turtle};

fn call(class: &str, message: &str) -> Call {
    let protocol = graph(&format!(
        ":Protocol a a2a:ProtocolDocument ; a2a:requestShape :Shape .
         :Shape a sh:NodeShape ; sh:targetClass {class} ; sh:property [ sh:path :urgent ; sh:maxCount 1 ] ,
            [ sh:path a2a:action ; sh:node [ sh:property [ sh:path rdf:type ; sh:hasValue :Do ] ] ] ."
    ));
    let protocol = PinnedProtocol::from_graph(protocol, &Limits::peer()).unwrap();
    Call::new(protocol.admit(turtle(message).as_bytes(), Syntax::Turtle, &Limits::peer()).unwrap())
}

fn intent(action: &str) -> Call {
    call("a2a:Intent", &format!(":i a a2a:Intent ; a2a:action _:do . _:do a :Do ; {action} ."))
}

fn attached(mut call: Call, content: &'static str, media_type: &str) -> Call {
    call.attachment = Some(Attachment::new(content, media_type));
    call
}

const DATA: &str = "<urn:t:a> <urn:t:b> <urn:t:c> .";

#[tokio::test]
async fn the_input_is_the_target_the_attachment_or_the_request() {
    let data = || json!([{ "@id": "urn:t:a", "urn:t:b": [{ "@id": "urn:t:c" }] }]);
    let graphs = || Fixture::for_graphs("rdf-graph");
    let quads = "<urn:t:a> <urn:t:b> <urn:t:c> <urn:t:graph> .";
    for (fixture, call, sent, identifier) in [
        (Fixture::new(), intent("schema:object :x"), json!("urn:t:x"), "urn:t:x"),
        (graphs(), attached(intent(""), DATA, "text/turtle"), data(), "attachment"),
        (graphs(), attached(intent(""), DATA, "application/octet-stream"), data(), "attachment"),
        (graphs(), attached(intent(""), quads, "application/n-quads"), data(), "attachment"),
        (
            graphs(),
            call(":Order", ":o a :Order ."),
            json!([{ "@id": "urn:t:o", "@type": ["urn:t:Order"] }]),
            "request",
        ),
    ] {
        let service = Service::answering(json!([]));
        fixture.bind(&service).unwrap().call(&call).await.unwrap();
        assert_eq!(service.received()["q"], sent);
        assert_eq!(call.input().identifier, identifier);
    }
    assert_eq!(attached(intent(""), DATA, "text/turtle").input().digest, Digest::of_bytes(DATA));
}

const JSON_LD: &str = r#"{"@id": "urn:t:a", "urn:t:b": {"@id": "urn:t:c"}}"#;
const RDF_XML: &str = r#"<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:t:">
    <r:Description r:about="urn:t:a"><b r:resource="urn:t:c"/></r:Description></r:RDF>"#;

#[tokio::test]
async fn an_attachment_is_read_as_its_media_type_says_or_else_as_it_looks() {
    for (content, media_type) in [
        (DATA, "Text/Turtle ; charset=utf-8"),
        (DATA, "application/x-turtle"),
        (DATA, "text/n3"),
        (JSON_LD, "application/json"),
        (JSON_LD, "application/activity+json"),
        (RDF_XML, "text/xml"),
        (DATA, "text/plain; charset=utf-8"),
        (JSON_LD, "text/plain"),
        (RDF_XML, "application/octet-stream"),
    ] {
        let service = Service::answering(json!([]));
        let binding = Fixture::for_graphs("rdf-graph").bind(&service).unwrap();
        binding.call(&attached(intent(""), content, media_type)).await.unwrap();
        let sent = json!([{ "@id": "urn:t:a", "urn:t:b": [{ "@id": "urn:t:c" }] }]);
        assert_eq!(service.received()["q"], sent, "{media_type}");
    }
}

#[tokio::test]
async fn an_attachment_is_never_read_against_its_media_type() {
    let service = Service::answering(json!([]));
    let binding = Fixture::for_graphs("rdf-graph").bind(&service).unwrap();
    // A Markdown heading is a comment in Turtle, and would pass for an empty graph.
    for (content, media_type) in [
        ("# Menu", "text/markdown"),
        ("", "image/png"),
        (DATA, "text/csv"),
        (RDF_XML, "image/svg+xml"),
    ] {
        let call = attached(intent(""), content, media_type);
        assert_eq!(fails_with(binding.check(&call), media_type).kind(), CallErrorKind::Unsupported);
        fails_with(binding.call(&call).await, "it takes RDF");
    }
    for (content, media_type) in [(DATA, "application/json"), (JSON_LD, "application/xml")] {
        fails_with(binding.call(&attached(intent(""), content, media_type)).await, "cannot read");
    }
    assert!(service.requests().is_empty());
}

const PARAMETER: &str =
    ". :i a2a:parameter [ a a2a:Parameter ; a2a:paramKey 'expires' ; a2a:paramValue 'Friday' ]";

#[tokio::test]
async fn a_capability_that_takes_the_intent_gets_its_parameters() {
    let service = Service::answering(json!([]));
    let binding =
        Fixture::for_graphs("rdf-graph").edit(":Order", "a2a:Intent").bind(&service).unwrap();
    binding.call(&intent(PARAMETER)).await.unwrap();
    assert!(service.received().to_string().contains("Friday"));
}

#[tokio::test]
async fn what_cannot_be_honoured_is_refused_before_anything_is_sent() {
    let service = Service::answering(json!([]));
    let iris = Fixture::new().bind(&service).unwrap();
    let graphs = Fixture::for_graphs("rdf-graph").bind(&service).unwrap();
    let urgent = ":i a a2a:Intent ; :urgent true ; a2a:action [ a :Do ; schema:object :x ] .";
    for (binding, call, problem) in [
        (&iris, intent(&format!("schema:object :x ; {PARAMETER}")), "the parameter \"expires\""),
        (&iris, intent("schema:object :x ; schema:recipient :bob"), "the recipient"),
        (
            &iris,
            intent("schema:object :x ; a2a:mode <http://www.w3.org/ns/auth/acl#Read>"),
            "the access mode",
        ),
        (&iris, call("a2a:Intent", urgent), "the property <urn:t:urgent>"),
        (&iris, attached(intent("schema:object :x"), DATA, "text/turtle"), "an attachment"),
        (&iris, call(":Order", ":o a :Order ."), "a graph"),
        (&graphs, attached(intent("schema:object :x"), DATA, "text/turtle"), "the target"),
        (&graphs, attached(call(":Order", ":o a :Order ."), DATA, "text/turtle"), "an attachment"),
    ] {
        assert_eq!(fails_with(binding.check(&call), problem).kind(), CallErrorKind::Unsupported);
        fails_with(binding.call(&call).await, problem);
    }
    for (binding, lacking) in [(&iris, "a target"), (&graphs, "an attached RDF graph")] {
        assert_eq!(
            fails_with(binding.check(&intent("")), lacking).kind(),
            CallErrorKind::Incomplete
        );
    }
    fails_with(graphs.call(&attached(intent(""), "not RDF", "text/turtle")).await, "cannot read");
    assert!(service.requests().is_empty());
}

#[tokio::test]
async fn a_dry_run_sends_nothing() {
    let (service, mut call) = (Service::answering(json!([])), intent("schema:object :x"));
    call.dry_run = true;
    let replies = Fixture::new().bind(&service).unwrap().call(&call).await.unwrap();
    assert!(
        matches!(replies, Replies::One(reply) if reply.summary.starts_with("Would send a POST"))
    );
    assert!(service.requests().is_empty());
}

#[tokio::test]
async fn an_attachment_may_have_relative_iris() {
    let service = Service::answering(json!([]));
    let binding = Fixture::for_graphs("rdf-graph").bind(&service).unwrap();
    let call = attached(intent(""), "<#a> <urn:t:b> <urn:t:c> .", "text/turtle");
    let Replies::One(reply) = binding.call(&call).await.unwrap() else { panic!("a stream") };
    assert_eq!(service.received()["q"][0]["@id"], "https://input.invalid/#a");
    assert!(reply.warnings.concat().contains("relative IRIs"), "{:?}", reply.warnings);
}
