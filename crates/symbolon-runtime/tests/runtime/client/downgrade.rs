//! Offers both ways, and every way that does or does not lead back to words.

use serde_json::{Value, json};
use symbolon_protocol::{Action, Digest, PinnedProtocol, ProtocolBuilder, iri};
use symbolon_runtime::client::{Answer, Ask, ClientError};
use symbolon_runtime::wire::{ErrorCode, KIND};

use super::mock::{Agent, completed, protocol, refusal, task, was_read};
use super::{DELETE, READ, reader};

/// A protocol for reading that no mock lists.
pub fn other_read() -> ProtocolBuilder {
    ProtocolBuilder::for_actions(iri("https://contracts.example/read").unwrap(), [Action::Read])
}

pub fn response(hash: &Digest, accept: Value) -> Value {
    let data = json!({"kind": "upgrade-response", "protocolHash": hash, "accept": accept});
    json!([{"data": data, "metadata": {KIND: data["kind"]}}])
}

pub fn offer(agent: &Agent, protocol: &PinnedProtocol) -> Value {
    let (hash, source) = (protocol.hash(), agent.host(protocol));
    let data = json!({"kind": "upgrade-offer", "protocolHash": hash, "protocolSource": source, "required": true});
    json!([{"text": "Use this."}, {"data": data}])
}

/// Offers a protocol for a read, and gives the outcome and all that the agent heard.
async fn offering(required: bool, answer: Value) -> (Result<Answer, ClientError>, Vec<String>) {
    let agent = reader().await;
    // It says only that unlisted protocols are not taken, and nothing about words.
    agent.script().card["capabilities"]["extensions"][0]["params"]["nlNegotiation"] = false.into();
    let ask = Ask::words(READ).under(other_read().build().unwrap()).require_pin(required);
    let outcome = agent.will([answer, was_read()]).ask(ask).await;
    let sent = agent.script().heard[0].params["message"]["parts"][0]["data"].clone();
    assert_eq!(sent["required"], required);
    assert_eq!(sent["protocolSource"], "https://contracts.example/read");
    (outcome, agent.kinds())
}

#[tokio::test]
async fn every_row_of_the_downgrade_table() {
    let (same, other) = (*other_read().build().unwrap().hash(), Digest::of_bytes("another"));
    for (hash, required, accept, then) in [
        (other, false, false, None),
        (other, false, true, None),
        (other, true, false, None),
        (other, true, true, None),
        (same, true, false, None),
        (same, true, true, Some("intent")),
        (same, false, true, Some("intent")),
        (same, false, false, Some("plain")),
    ] {
        let answer = task("COMPLETED", response(&hash, accept.into()));
        let (outcome, heard) = offering(required, answer).await;
        let expected: Vec<_> = ["upgrade-offer"].into_iter().chain(then).collect();
        assert_eq!(heard, expected, "same hash: {}, {required}, {accept}", hash == same);
        assert_eq!(outcome.ok().map(|it| it.went_in_words()), then.map(|kind| kind == "plain"));
    }
}

#[tokio::test]
async fn a_missing_malformed_or_alarming_answer_never_leads_to_words() {
    let hash = *other_read().build().unwrap().hash();
    let twice = json!([response(&hash, false.into())[0], response(&hash, true.into())[0]]);
    for (answer, code) in [
        (task("COMPLETED", json!([{"text": "No, thanks."}])), ErrorCode::UpstreamFailed),
        (task("REJECTED", response(&hash, "false".into())), ErrorCode::UpstreamFailed),
        (task("REJECTED", twice), ErrorCode::UpstreamFailed),
        (
            refusal("REJECTED", "pin-mismatch", response(&hash, false.into())),
            ErrorCode::PinMismatch,
        ),
    ] {
        let (outcome, heard) = offering(false, answer).await;
        assert_eq!((outcome.unwrap_err().code(), heard), (code, vec!["upgrade-offer".to_owned()]));
    }
}

#[tokio::test]
async fn an_offer_is_required_for_a_change_or_where_the_card_requires_a_pin() {
    let delete =
        ProtocolBuilder::for_actions(iri("https://contracts.example/d").unwrap(), [Action::Delete]);
    for (words, own) in [(DELETE, delete), (READ, other_read())] {
        let (agent, own) =
            (Agent::with(&[(&protocol(Action::Read), true)]).await, own.build().unwrap());
        agent.will([task("REJECTED", response(own.hash(), false.into()))]);
        let error = agent.ask(Ask::words(words).under(own)).await.unwrap_err();
        assert_eq!(error.code(), ErrorCode::UpgradeRequired);
        assert_eq!(agent.kinds(), ["upgrade-offer"]);
    }
}

#[tokio::test]
async fn an_agent_without_the_extension_gets_words_only_for_a_plain_read() {
    let agent = Agent::plain().await;
    let own_verb = other_read().verb("purge").build().unwrap();
    for ask in [
        Ask::words(DELETE),
        Ask::words(READ).require_pin(true),
        Ask::words("purge https://alice.example/notes.ttl").under(own_verb),
        Ask::rdf("", symbolon_protocol::Syntax::Turtle),
    ] {
        assert_eq!(agent.ask(ask).await.unwrap_err().code(), ErrorCode::UpgradeRequired);
    }
    assert!(agent.kinds().is_empty());

    let parts = json!([{"text": "one"}, {"text": "two"}]);
    let bare = json!({"message": {"messageId": "m", "role": "ROLE_AGENT", "parts": parts}});
    for result in [completed(parts), bare] {
        let answer = agent.will([result]).ask(Ask::words(READ)).await.unwrap();
        assert!(answer.went_in_words() && answer.reply().is_none());
        assert_eq!(answer.attachment().unwrap().bytes(), "one\ntwo");
    }
    assert_eq!(agent.script().heard[0].params["message"]["parts"], json!([{"text": READ}]));
}

#[tokio::test]
async fn an_altered_protocol_is_a_pin_mismatch_and_nothing_is_sent() {
    for altered in [protocol(Action::Delete).to_turtle(), "<html>".to_owned()] {
        let agent = reader().await;
        agent.script().files[0].1 = altered;
        assert_eq!(agent.ask(Ask::words(READ)).await.unwrap_err().code(), ErrorCode::PinMismatch);
        assert!(agent.kinds().is_empty());
    }
}

#[tokio::test]
async fn an_offer_that_answers_words_is_taken_in_the_same_task() {
    let agent = Agent::with(&[]).await;
    let offer = offer(&agent, &protocol(Action::Read));
    agent.will([refusal("INPUT_REQUIRED", "upgrade-required", offer), was_read()]);
    assert!(!agent.ask(Ask::words(READ)).await.unwrap().went_in_words());
    assert_eq!(agent.kinds(), ["plain", "upgrade-response+intent"]);
    assert_eq!(agent.script().heard[1].params["message"]["taskId"], "t/1");
}

#[tokio::test]
async fn a_bare_message_that_demands_a_pin_is_not_taken_for_the_answer() {
    let agent = Agent::with(&[]).await;
    let parts = offer(&agent, &protocol(Action::Read));
    let bare = json!({"message": {"messageId": "m", "role": "ROLE_AGENT", "parts": parts}});
    assert!(!agent.will([bare, was_read()]).ask(Ask::words(READ)).await.unwrap().went_in_words());
    assert_eq!(agent.kinds(), ["plain", "upgrade-response+intent"]);
}

#[tokio::test]
async fn a_newer_version_is_taken_once_unless_the_caller_fixed_the_protocol_or_the_id() {
    let (old, new) = (protocol(Action::Read), other_read().build().unwrap());
    for (ask, sends) in [
        (Ask::words(READ), 2),
        (Ask::words(READ).under(old), 1),
        (Ask::words(READ).message_id("once"), 1),
    ] {
        let agent = reader().await;
        let outdated = refusal("REJECTED", "unknown-protocol", offer(&agent, &new));
        let error = agent.will(vec![outdated; 3]).ask(ask).await.unwrap_err();
        assert_eq!((error.code(), agent.kinds().len()), (ErrorCode::UnknownProtocol, sends));
    }
}

#[tokio::test]
async fn an_agents_offer_must_hold_its_pin_its_origin_and_our_action() {
    let (read, stranger) = (other_read().build().unwrap(), Agent::plain().await);
    for code in [ErrorCode::PinMismatch, ErrorCode::Denied, ErrorCode::NotConforming] {
        let agent = reader().await;
        let mut parts = offer(&agent, &protocol(Action::Delete));
        match code {
            ErrorCode::PinMismatch => parts[1]["data"]["protocolHash"] = json!(read.hash()),
            ErrorCode::Denied => parts = offer(&stranger, &read),
            _ => {}
        }
        agent.will([refusal("REJECTED", "unknown-protocol", parts)]);
        assert_eq!(agent.ask(Ask::words(READ)).await.unwrap_err().code(), code);
        assert_eq!(agent.kinds(), ["intent"]);
    }
    assert!(stranger.script().fetched.is_empty());
}
