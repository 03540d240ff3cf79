//! Agents that others wrote from the extension's text, or for A2A 0.3.

use serde_json::{Value, json};
use symbolon_agent::Effect;
use symbolon_protocol::{Action, Limits, PinnedProtocol, Response, Syntax};
use symbolon_runtime::client::{Ask, Binding};
use symbolon_runtime::wire::{ERROR, EXT, ErrorCode, KIND, PROTOCOL_HASH};

use super::mock::{Agent, completed, envelope, protocol, refusal, task, was_read};
use super::{READ, reader};

const DELETE: &str = "delete https://alice.example/a";

/// Deleting, with a response shape that asks each `ex:Removal` for a count.
fn counted() -> PinnedProtocol {
    let delete = protocol(Action::Delete);
    let turtle = format!(
        "{}
        PREFIX sh: <http://www.w3.org/ns/shacl#>
        <{}> <https://w3id.org/jeswr/a2a#responseShape> <urn:ex:Shape> .
        <urn:ex:Shape> a sh:NodeShape ; sh:targetClass <urn:ex:Removal> ;
            sh:property [ sh:path <urn:ex:count> ; sh:minCount 1 ] .",
        delete.to_turtle(),
        delete.id().unwrap().as_str(),
    );
    PinnedProtocol::load(turtle.as_bytes(), Syntax::Turtle, &Limits::peer()).unwrap()
}

fn reply(turtle: &str) -> Value {
    json!({"text": turtle, "mediaType": "text/turtle", "metadata": {KIND: "intent-response"}})
}

fn bare(parts: Value) -> Value {
    json!({"message": {"messageId": "m", "role": "ROLE_AGENT", "parts": parts}})
}

#[tokio::test]
async fn a_reply_is_any_graph_that_conforms_wherever_it_travels() {
    let agent = Agent::with(&[(&counted(), true)]).await;
    let one = "[] a <urn:ex:Removal> ; <urn:ex:count> 1 .";
    let two = format!("{one} {one}");
    for (graph, result) in [
        (one, bare(json!([reply(one), {"text": "Gone."}]))),
        (one, task("COMPLETED", json!([{"text": "Gone."}, reply(one)]))),
        (&two, completed(json!([{"text": "Gone."}, reply(&two)]))),
    ] {
        let answer = agent.will([result]).ask(Ask::words(DELETE)).await.unwrap();
        assert_eq!(answer.attachment().unwrap().bytes(), graph);
        assert_eq!((answer.summary(), answer.warnings().len()), (Some("Gone."), 0));
    }
    for part in
        [reply("[] a <urn:ex:Removal> ."), reply("[] a <urn:ex:Other> ."), json!({"text": "Gone."})]
    {
        let error = agent.will([bare(json!([part]))]).ask(Ask::words(DELETE)).await.unwrap_err();
        assert_eq!(
            (error.code(), error.effect()),
            (ErrorCode::UpstreamFailed, Effect::Ran),
            "{part}"
        );
    }
}

#[tokio::test]
async fn with_no_response_shapes_no_rdf_need_come_and_any_that_does_is_called_unchecked() {
    let agent = reader().await;
    let answer =
        agent.will([bare(json!([{"text": "Here."}]))]).ask(Ask::words(READ)).await.unwrap();
    assert_eq!(answer.attachment().unwrap().bytes(), "Here.");
    assert!(answer.protocol().is_some() && !answer.went_in_words());
    let answer =
        agent.will([bare(json!([reply("[] a <urn:ex:Any> .")]))]).ask(Ask::words(READ)).await;
    assert!(answer.unwrap().warnings()[0].contains("not checked"));
}

#[tokio::test]
async fn the_text_s_codes_are_read_from_a_task_or_an_error() {
    let agent = reader().await;
    let in_error =
        json!({"error": {"code": -32602, "message": "No.", "data": {ERROR: "hash-mismatch"}}});
    for (result, code) in [
        (refusal("FAILED", "validation-failed", json!([])), ErrorCode::NotConforming),
        (refusal("FAILED", "protocol-required", json!([])), ErrorCode::UpgradeRequired),
        (refusal("REJECTED", "authorization-failed", json!([])), ErrorCode::Denied),
        (in_error, ErrorCode::PinMismatch),
    ] {
        let error = agent.will([result]).ask(Ask::words(READ)).await.unwrap_err();
        assert_eq!((error.code(), error.effect()), (code, Effect::NotRun));
    }
}

#[tokio::test]
async fn an_agent_that_does_not_echo_the_extension_has_agreed_to_nothing() {
    let delete = protocol(Action::Delete);
    let agent = Agent::with(&[(&protocol(Action::Read), false)]).await;
    agent.script().is_baseline = true;
    let accept =
        json!({"data": Response::accept(*delete.hash()), "metadata": {KIND: "upgrade-response"}});
    let offered = Ask::words(DELETE).under(delete.clone()).source(agent.host(&delete));
    let error = agent.will([bare(json!([accept]))]).ask(offered).await.unwrap_err();
    assert_eq!((error.code(), error.effect()), (ErrorCode::UpgradeRequired, Effect::NotRun));
    assert_eq!(agent.kinds(), ["upgrade-offer"]);

    assert!(agent.will([was_read()]).ask(Ask::words(READ)).await.is_ok());
    let error = agent.will([was_read()]).ask(Ask::words(READ).require_pin(true)).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::UpgradeRequired);
    agent.list(&[(&delete, false)]);
    let error =
        agent.will([bare(json!([{"text": "Sure!"}]))]).ask(Ask::words(DELETE)).await.unwrap_err();
    assert_eq!((error.code(), error.effect()), (ErrorCode::OutcomeUnknown, Effect::Unknown));
}

#[tokio::test]
async fn json_ld_travels_as_data_with_its_numbers_in_strings() {
    let agent = reader().await;
    let json_ld = r#"{"@id": "urn:i", "@type": "https://w3id.org/jeswr/a2a#Intent",
        "https://w3id.org/jeswr/a2a#action": {"@type": "https://schema.org/ReadAction",
            "https://schema.org/object": {"@id": "https://alice.example/a"}}}"#;
    agent.will([was_read()]).ask(Ask::rdf(json_ld, Syntax::JsonLd)).await.unwrap();
    let heard = agent.script().heard.remove(0);
    let (message, hash) = (&heard.params["message"], *protocol(Action::Read).hash());
    assert_eq!(
        (&heard.headers["a2a-extensions"], &message["extensions"]),
        (&EXT.parse().unwrap(), &json!([EXT]))
    );
    assert_eq!(message["parts"][0]["data"]["@id"], "urn:i");
    assert_eq!(message["parts"][0]["metadata"], json!({KIND: "intent", PROTOCOL_HASH: hash}));
}

#[tokio::test]
async fn an_artifact_that_is_streamed_in_chunks_is_one_answer() {
    let agent = reader().await;
    let whole = envelope("ReadAction", "urn:result");
    let (start, rest) = whole["text"].as_str().unwrap().split_at(40);
    let mut first = whole.clone();
    first["text"] = start.into();
    let chunk = |part: Value, is_last: bool| {
        let artifact = json!({"artifactId": "a", "parts": [part]});
        json!({"artifactUpdate": {"taskId": "t", "artifact": artifact, "append": is_last, "lastChunk": is_last}})
    };
    let (working, done) = (task("WORKING", json!([])), task("COMPLETED", json!([])));
    agent.will([json!([working, chunk(first, false), chunk(json!({"text": rest}), true), done])]);
    let client = agent.client().connect().await.unwrap();
    let mut answers = client.stream(client.prepare(Ask::words(READ)).await.unwrap()).await.unwrap();
    assert_eq!(answers.next().await.unwrap().unwrap().values()[0].as_str(), "urn:result");
    assert!(answers.next().await.unwrap().is_none());
}

#[tokio::test]
async fn a_tenant_is_part_of_a_rest_path() {
    let agent = reader().await;
    agent.script().card["supportedInterfaces"][1]["tenant"] = "a b".into();
    let client = agent.will([was_read()]).client().binding(Binding::Rest).connect().await.unwrap();
    client.ask(Ask::words(READ)).await.unwrap();
    assert_eq!(agent.script().heard[0].target, "POST /a%20b/message:send");
}

#[tokio::test]
async fn an_agent_with_only_0_3_is_asked_in_0_3() {
    let agent = Agent::plain().await;
    let interface =
        json!({"url": agent.url, "protocolBinding": "JSONRPC", "protocolVersion": "0.3.0"});
    agent.script().card["supportedInterfaces"] = json!([interface]);
    let artifact = json!({"artifactId": "a", "parts": [{"kind": "text", "text": "Here."}]});
    let old = |state| json!({"kind": "task", "id": "t", "contextId": "c", "status": {"state": state}, "artifacts": [artifact]});
    let answer =
        agent.will([old("working"), old("completed")]).ask(Ask::words(READ)).await.unwrap();
    assert_eq!(answer.attachment().unwrap().bytes(), "Here.");
    let sent = agent.script().heard.remove(0).params;
    assert_eq!(
        (&sent["message"]["role"], &sent["configuration"]["blocking"]),
        (&json!("user"), &json!(true))
    );
    assert_eq!(sent["message"]["parts"], json!([{"kind": "text", "text": READ}]));
}

#[tokio::test]
async fn an_intent_goes_in_the_conversation_that_agreed_its_protocol() {
    let (agent, delete) = (reader().await, protocol(Action::Delete));
    let mut accept = bare(json!([{"data": Response::accept(*delete.hash())}]));
    accept["message"]["contextId"] = "agreed".into();
    let ask = Ask::words(DELETE).under(delete.clone()).source(agent.host(&delete));
    agent.will([accept, bare(json!([{"text": "Gone."}]))]).ask(ask).await.unwrap();
    assert_eq!(agent.script().heard[1].params["message"]["contextId"], "agreed");
}
