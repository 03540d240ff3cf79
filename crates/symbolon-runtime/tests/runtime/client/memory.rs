//! What the client keeps between runs.

use std::fs;

use serde_json::json;
use symbolon_protocol::Action;
use symbolon_runtime::client::{Answer, Ask, ClientError, Memory, Remedy};
use symbolon_runtime::wire::ErrorCode;

use super::downgrade::{offer, other_read, response};
use super::mock::{Agent, protocol, refusal, task, was_read};
use super::{READ, reader};

async fn read(agent: &Agent, memory: &Memory) -> Result<Answer, ClientError> {
    agent.script().results = vec![was_read()];
    agent.client().memory(memory.clone()).connect().await?.ask(Ask::words(READ)).await
}

#[tokio::test]
async fn a_kept_protocol_is_not_fetched_again_unless_it_was_altered() {
    let (agent, home) = (reader().await, tempfile::tempdir().unwrap());
    let memory = Memory::in_folder(&home);
    read(&agent, &memory).await.unwrap();
    read(&agent, &memory).await.unwrap();
    assert_eq!(agent.script().fetched.len(), 1);

    let kept =
        home.path().join(format!("v1/protocols/{}.ttl", protocol(Action::Read).hash().to_hex()));
    assert!(kept.exists());
    fs::write(kept, protocol(Action::Delete).to_turtle()).unwrap();
    read(&agent, &memory).await.unwrap();
    read(&agent, &memory).await.unwrap();
    assert_eq!(agent.script().fetched.len(), 2);
}

#[tokio::test]
async fn a_card_that_drops_a_requirement_is_an_error_until_it_is_forgotten() {
    let (read_protocol, home) = (protocol(Action::Read), tempfile::tempdir().unwrap());
    let (agent, memory) = (Agent::with(&[(&read_protocol, true)]).await, Memory::in_folder(&home));
    read(&agent, &memory).await.unwrap();

    agent.list(&[(&read_protocol, false)]);
    let error = read(&agent, &memory).await.unwrap_err();
    assert_eq!((error.code(), error.remedy()), (ErrorCode::UpgradeRequired, Some(Remedy::Forget)));
    agent.list(&[]);
    assert_eq!(read(&agent, &memory).await.unwrap_err().code(), ErrorCode::UpgradeRequired);
    assert_eq!(agent.kinds(), ["intent"]);

    // Another agent is not held to it.
    read(&reader().await, &memory).await.unwrap();

    agent.list(&[(&read_protocol, false)]);
    memory.forget(&agent.url.join(".well-known/agent-card.json").unwrap()).unwrap();
    read(&agent, &memory).await.unwrap();
}

#[tokio::test]
async fn an_agent_that_sheds_the_extension_gets_no_words_for_any_action() {
    let (agent, home) = (Agent::plain().await, tempfile::tempdir().unwrap());
    let memory = Memory::in_folder(&home);
    agent.list(&[(&protocol(Action::Read), false), (&protocol(Action::Delete), true)]);
    read(&agent, &memory).await.unwrap();

    agent.script().card["capabilities"] = json!({});
    assert_eq!(read(&agent, &memory).await.unwrap_err().code(), ErrorCode::UpgradeRequired);
    assert_eq!(agent.kinds(), ["intent"]);
}

#[tokio::test]
async fn a_memory_that_cannot_be_written_does_not_stop_a_pinned_request() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let answer = read(&reader().await, &Memory::in_folder(&file)).await.unwrap();
    assert!(answer.reply().is_some());
}

#[tokio::test]
async fn an_accepted_offer_is_not_made_again_until_the_agent_forgets_it() {
    let (agent, home) = (reader().await, tempfile::tempdir().unwrap());
    let own = other_read().build().unwrap();
    let accepted = task("COMPLETED", response(own.hash(), true.into()));
    let forgotten = refusal("REJECTED", "unknown-protocol", json!([{"text": "Which?"}]));
    agent.will([accepted.clone(), was_read(), was_read(), forgotten, accepted, was_read()]);
    for _ in 0..3 {
        let client = agent.client().memory(Memory::in_folder(&home)).connect().await.unwrap();
        client.ask(Ask::words(READ).under(own.clone())).await.unwrap();
    }
    assert_eq!(
        agent.kinds(),
        ["upgrade-offer", "intent", "intent", "intent", "upgrade-offer", "intent"]
    );
}

#[tokio::test]
async fn an_agent_that_lists_nothing_is_asked_under_its_earlier_offer() {
    let (agent, home) = (Agent::with(&[]).await, tempfile::tempdir().unwrap());
    let offer =
        refusal("INPUT_REQUIRED", "upgrade-required", offer(&agent, &protocol(Action::Read)));
    agent.will([offer, was_read(), was_read(), was_read()]);
    for words in [READ, READ, "list https://alice.example/"] {
        let client = agent.client().memory(Memory::in_folder(&home)).connect().await.unwrap();
        client.ask(Ask::words(words)).await.unwrap();
    }
    assert_eq!(agent.kinds(), ["plain", "upgrade-response+intent", "intent", "plain"]);
}

#[tokio::test]
async fn an_offer_beside_the_answer_to_words_is_used_from_then_on() {
    let (agent, home) = (Agent::with(&[]).await, tempfile::tempdir().unwrap());
    let mut parts = offer(&agent, &protocol(Action::Read));
    parts[1]["data"]["required"] = false.into();
    let memory = Memory::in_folder(&home);
    let client = agent.will([task("COMPLETED", parts)]).client().memory(memory.clone());
    assert!(client.connect().await.unwrap().ask(Ask::words(READ)).await.unwrap().went_in_words());
    assert!(!read(&agent, &memory).await.unwrap().went_in_words());
}

#[tokio::test]
async fn a_demand_for_a_pin_is_remembered_though_its_offer_is_not_taken() {
    for way in ["named", "streamed", "no offer", "no document"] {
        let (agent, home) = (Agent::with(&[]).await, tempfile::tempdir().unwrap());
        let mut parts = offer(&agent, &protocol(Action::Read));
        let mut ask = Ask::words(READ);
        match way {
            "named" => ask = ask.message_id("once"),
            "no offer" => parts = json!([{"text": "Use RDF."}]),
            "no document" => agent.script().files[0].1.clear(),
            _ => {}
        }
        let demand = refusal("INPUT_REQUIRED", "upgrade-required", parts);
        let memory = Memory::in_folder(&home);
        let client = agent.client().memory(memory.clone()).connect().await.unwrap();
        let prepared = client.prepare(ask).await.unwrap();
        if way == "streamed" {
            agent.will([json!([demand])]);
            client.stream(prepared).await.unwrap().next().await.unwrap_err();
        } else {
            agent.will([demand]);
            client.send(prepared).await.unwrap_err();
        }
        assert!(!read(&agent, &memory).await.is_ok_and(|it| it.went_in_words()), "{way}");
    }
}
