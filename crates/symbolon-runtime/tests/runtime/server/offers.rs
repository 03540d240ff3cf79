//! A caller's own protocol.

use axum::Router;
use serde_json::{Value, json};
use symbolon_protocol::{Action, Limits, PinnedProtocol, Syntax};
use symbolon_runtime::outbound::{Origins, Outbound};
use tokio::net::TcpListener;
use url::Url;

use super::support::*;

/// A protocol for deleting, with these constraints on the target and these further shapes.
fn theirs(on_target: &str, more: &str) -> PinnedProtocol {
    let turtle = format!(
        "@prefix a2a: <https://w3id.org/jeswr/a2a#> . @prefix sh: <http://www.w3.org/ns/shacl#> .
        @prefix schema: <https://schema.org/> .
        @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
        <urn:test:p> a a2a:ProtocolDocument ; a2a:requestShape <urn:test:s> .
        <urn:test:s> a sh:NodeShape ; sh:targetClass a2a:Intent ;
            sh:property [ sh:path a2a:action ; sh:minCount 1 ; sh:node [ sh:property
                [ sh:path rdf:type ; sh:hasValue schema:DeleteAction ] ,
                [ sh:path schema:object ; {on_target} ] ,
                [ sh:path <urn:test:force> ; sh:maxCount 1 ] ] ] . {more}"
    );
    PinnedProtocol::load(turtle.as_bytes(), Syntax::Turtle, &Limits::peer()).unwrap()
}

async fn publish(protocol: &PinnedProtocol) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/p.ttl", listener.local_addr().unwrap()).parse().unwrap();
    let turtle = protocol.to_turtle();
    tokio::spawn(axum::serve(listener, Router::new().fallback(async move || turtle)).into_future());
    url
}

async fn trusting(source: &Url) -> Served {
    Served::with(|builder| {
        builder.offer_sources(Outbound::new().guarded(Origins::none().allow(source)))
    })
    .await
}

fn offer(protocol: &PinnedProtocol, source: &Url) -> Value {
    let hash = protocol.hash();
    json!({ "data": { "kind": "upgrade-offer", "protocolHash": hash, "protocolSource": source, "required": false } })
}

fn delete_under(protocol: &PinnedProtocol, target: &str) -> Value {
    rdf_part(&intent(Action::Delete, target).to_turtle(), protocol)
}

#[tokio::test]
async fn a_narrower_protocol_binds_the_caller_who_offered_it_on_every_replica() {
    let narrow = theirs(r#"sh:minCount 1 ; sh:pattern "/drafts/""#, "");
    let source = publish(&narrow).await;
    let agent = trusting(&source).await;
    let task = agent.alice().send(message(json!([offer(&narrow, &source)]))).await;
    assert_eq!(task.is("COMPLETED").handshake("upgrade-response")["accept"], true);

    let replica = agent.replica(generous()).await;
    let draft = || message(json!([delete_under(&narrow, "https://alice.pod/drafts/a")]));
    replica.alice().send(draft()).await.is("COMPLETED");
    replica.bob().send(draft()).await.has_code("unknown-protocol");
    let note = message(json!([delete_under(&narrow, NOTE)]));
    replica.alice().send(note).await.has_code("not-conforming");
    assert_eq!(agent.runs(), 1);
}

#[tokio::test]
async fn a_wider_protocol_admits_nothing_that_the_agent_s_own_refuses() {
    let wide = theirs("sh:maxCount 1", "");
    let source = publish(&wide).await;
    let agent = trusting(&source).await;
    for action in ["", &format!("; <https://schema.org/object> <{NOTE}> ; <urn:test:force> true")] {
        let turtle = format!(
            "<urn:test:i> a <https://w3id.org/jeswr/a2a#Intent> ;
            <https://w3id.org/jeswr/a2a#action> [ a <https://schema.org/DeleteAction> {action} ] ."
        );
        wide.admit(turtle.as_bytes(), Syntax::Turtle, &Limits::peer()).unwrap();
        let both = message(json!([offer(&wide, &source), rdf_part(&turtle, &wide)]));
        let task = agent.alice().send(both).await;
        assert_eq!(task.has_code("not-conforming").handshake("upgrade-response")["accept"], true);
    }
    assert_eq!(agent.runs(), 0);
}

#[tokio::test]
async fn a_declined_offer_says_why_and_takes_its_request_with_it() {
    let (offered, other) = (theirs("sh:minCount 1", ""), theirs("sh:maxCount 1", ""));
    let unserved = protocol(Action::Query);
    let (right, altered) = (publish(&offered).await, publish(&other).await);
    let foreign = publish(&unserved).await;
    for (protocol, source, trusted, code) in [
        (&offered, &altered, &altered, "pin-mismatch"),
        (&offered, &right, &altered, "denied"),
        (&unserved, &foreign, &foreign, "unknown-protocol"),
    ] {
        let agent = trusting(trusted).await;
        let both = message(json!([offer(protocol, source), { "text": format!("read {NOTE}") }]));
        let task = agent.alice().send(both).await;
        assert_eq!(
            task.is("REJECTED").has_code(code).handshake("upgrade-response")["accept"],
            false
        );
        assert_eq!(agent.runs(), 0);
    }
}

#[tokio::test]
async fn only_a_caller_who_may_use_an_action_can_offer_a_protocol_for_it() {
    let offered = theirs("sh:minCount 1", "");
    let source = publish(&offered).await;
    let agent = trusting(&source).await;
    agent.anonymous().send(message(json!([offer(&offered, &source)]))).await.has_code("denied");
}

#[tokio::test]
async fn an_offer_of_the_agent_s_own_protocol_needs_no_fetch() {
    let agent = Served::start().await;
    let own = offer(&protocol(Action::Delete), &agent.url.join("nowhere").unwrap());
    let task = agent.alice().send(message(json!([own]))).await;
    assert_eq!(task.handshake("upgrade-response")["accept"], true);
}

#[tokio::test]
async fn a_reply_that_fails_its_shape_says_that_the_action_ran() {
    let demanding = theirs(
        "sh:minCount 1",
        "<urn:test:p> a2a:responseShape <urn:test:r> .
        <urn:test:r> a sh:NodeShape ; sh:targetClass schema:DeleteAction ;
            sh:property [ sh:path <urn:test:proof> ; sh:minCount 1 ] .",
    );
    let source = publish(&demanding).await;
    let agent = trusting(&source).await;
    let both = message(json!([offer(&demanding, &source), delete_under(&demanding, NOTE)]));
    let task = agent.alice().send(both.clone()).await;
    task.is("FAILED").has_code("upstream-failed").says("The action ran");
    assert!(task.0["artifacts"].is_null());
    assert_eq!((agent.alice().send(both).await, agent.runs()), (task, 1));
}
