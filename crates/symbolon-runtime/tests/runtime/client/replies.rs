//! The reply gate, refusals, and streams.

use serde_json::{Value, json};
use symbolon_protocol::{Action, Digest};
use symbolon_runtime::client::{Ask, BearerToken, Binding};
use symbolon_runtime::wire::{ErrorCode, KIND, PROTOCOL_HASH, RECEIPT};

use super::mock::{Agent, completed, envelope, protocol, refusal, task, was_read};
use super::{READ, reader};

fn naming(content: &[u8]) -> Value {
    envelope("ReadAction", &Digest::of_bytes(content).to_string())
}

#[tokio::test]
async fn an_attachment_that_has_its_digest_arrives_unchanged() {
    let agent = reader().await;
    let binary = json!({"raw": "AP8=", "mediaType": "image/png"});
    for (content, part) in [(&b"\0\xFF"[..], binary), (b"", json!({"text": ""}))] {
        let answer =
            agent.will([completed(json!([naming(content), part]))]).ask(Ask::words(READ)).await;
        assert_eq!(answer.unwrap().attachment().unwrap().bytes(), content);
    }
}

#[tokio::test]
async fn a_reply_that_fails_a_check_says_that_the_action_ran() {
    let agent = reader().await;
    // An agent with Symbolon's additions on its card owes an envelope.
    agent.script().card["capabilities"]["extensions"][0]["params"]["dryRun"] = true.into();
    let turtle =
        |text| json!({"text": text, "mediaType": "text/turtle", "metadata": {KIND: "response"}});
    let failed = naming(b"")["text"].as_str().unwrap().replace("Completed", "Failed");
    let mut mislabelled = envelope("ReadAction", "urn:result");
    mislabelled["metadata"][PROTOCOL_HASH] = json!(protocol(Action::Delete).hash());
    for parts in [
        json!([mislabelled]),
        json!([naming(b"meant"), {"text": "swapped"}]),
        json!([naming(b"meant")]),
        json!([envelope("ReadAction", "urn:result"), {"text": "unnamed"}]),
        json!([envelope("DeleteAction", "urn:result")]),
        json!([turtle("[] a <https://schema.org/ReadAction> .")]),
        json!([turtle(&failed), {"text": ""}]),
        json!([turtle("not Turtle")]),
        json!([{"text": "only words"}]),
    ] {
        let error = agent.will([completed(parts.clone())]).ask(Ask::words(READ)).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::UpstreamFailed, "{parts}");
        assert!(error.to_string().contains("the action ran"), "{error}");
        assert_eq!(error.effect(), symbolon_agent::Effect::Ran);
    }
}

#[tokio::test]
async fn a_refusal_keeps_its_code_and_receipt_and_cannot_drive_a_terminal() {
    let mut refused = refusal("REJECTED", "conflict", json!([{"text": "\u{1b}[2J\nNo."}]));
    refused["task"]["metadata"] = json!({RECEIPT: "urn:receipt"});
    let error = reader().await.will([refused]).ask(Ask::words(READ)).await.unwrap_err();
    assert_eq!((error.code(), error.receipt()), (ErrorCode::Conflict, Some("urn:receipt")));
    assert_eq!(error.to_string(), "the agent refused: \\u001B[2J\\u000ANo.");
}

#[tokio::test]
async fn an_error_page_that_quotes_the_token_does_not_show_it() {
    let agent = reader().await;
    agent.will([json!({"error": {"message": "Bad header: Bearer hunter2"}})]);
    let client = agent.client().credentials(BearerToken::new("hunter2")).connect().await.unwrap();
    let error = client.ask(Ask::words(READ)).await.unwrap_err();
    assert!(error.to_string().ends_with("Bad header: Bearer [token]"), "{error}");
}

#[tokio::test]
async fn an_attachment_may_have_an_artifact_of_its_own_but_a_second_reply_may_not() {
    let agent = reader().await;
    for (second, is_taken) in [(json!({"text": "note"}), true), (naming(b"note"), false)] {
        let mut result = completed(json!([naming(b"note")]));
        let artifacts = result["task"]["artifacts"].as_array_mut().unwrap();
        artifacts.push(json!({"artifactId": "b", "parts": [second]}));
        assert_eq!(agent.will([result]).ask(Ask::words(READ)).await.is_ok(), is_taken);
    }
}

#[tokio::test]
async fn a_dry_run_that_comes_back_completed_is_not_taken_for_one() {
    let agent = reader().await;
    agent.script().card["capabilities"]["extensions"][0]["params"]["dryRun"] = true.into();
    let error = agent.will([was_read()]).ask(Ask::words(READ).dry_run(true)).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::OutcomeUnknown);
}

fn event(result: &str) -> Value {
    let text = format!(
        "[] a <{}> ; <https://schema.org/result> <{result}> ;
            <https://schema.org/actionStatus> <https://schema.org/ActiveActionStatus> .",
        Action::Subscribe.type_iri().as_str()
    );
    let artifact =
        json!({"artifactId": result, "parts": [{"text": text, "mediaType": "text/turtle"}]});
    json!({"artifactUpdate": {"taskId": "t/1", "contextId": "c", "artifact": artifact, "lastChunk": true}})
}

#[tokio::test]
async fn a_stream_gives_each_answer_and_is_cancelled_by_its_task() {
    for binding in [Binding::JsonRpc, Binding::Rest] {
        let agent = Agent::with(&[(&protocol(Action::Subscribe), false)]).await;
        let with_state = |state| task(state, json!([{"text": "."}]));
        let events = json!([with_state("WORKING"), event("urn:1"), event("urn:2")]);
        agent.will([events, with_state("CANCELED")["task"].clone()]);
        let client = agent.client().binding(binding).connect().await.unwrap();
        let prepared =
            client.prepare(Ask::words("subscribe to https://alice.example/")).await.unwrap();
        assert!(prepared.streams());

        let mut answers = client.stream(prepared).await.unwrap();
        for expected in ["urn:1", "urn:2"] {
            assert_eq!(answers.next().await.unwrap().unwrap().values()[0].as_str(), expected);
        }
        let cut = answers.next().await.unwrap_err();
        assert!(cut.to_string().contains("before its task ended"), "{cut}");
        answers.cancel().await.unwrap();
        let cancel = agent.script().heard.remove(1);
        assert!(cancel.params["id"] == "t/1" || cancel.target == "POST /tasks/t%2F1:cancel");
    }
}
