//! When names are fetched, and what goes to an agent that takes only words.

use serde_json::json;
use symbolon_runtime::client::{Ask, BearerToken};

use super::mock::{Agent, completed, was_read};
use super::{READ, reader};

const LIKELY: &str = "read my boarding pass from https://alice.example/notes.ttl";

#[tokio::test]
async fn names_are_fetched_only_for_inexact_words_and_an_agent_need_not_have_them() {
    let agent = reader().await;
    let client = agent.client().credentials(BearerToken::new("t")).connect().await.unwrap();
    agent.will([was_read(), 404.into(), was_read(), was_read()]);
    client.ask(Ask::words(READ)).await.unwrap();
    client.ask(Ask::words(LIKELY)).await.unwrap();
    agent.ask(Ask::words(LIKELY)).await.unwrap();
    let heard: Vec<_> = agent.script().heard.iter().map(|heard| heard.target.clone()).collect();
    assert_eq!(heard, ["POST /", "GET /names", "POST /", "POST /"]);
}

#[tokio::test]
async fn a_likely_read_goes_to_a_plain_agent_in_its_exact_wording() {
    let agent = Agent::plain().await;
    agent.will([completed(json!([{"text": "Here."}]))]).ask(Ask::words(LIKELY)).await.unwrap();
    assert_eq!(agent.script().heard[0].params["message"]["parts"][0]["text"], READ);
}
