//! Lost answers, and asking again.

use std::sync::{Arc, Mutex};

use serde_json::json;
use symbolon_protocol::Action;
use symbolon_runtime::client::{Ask, BearerToken, StepKind};
use symbolon_runtime::wire::ErrorCode;

use super::mock::{Agent, protocol, task};
use super::{DELETE, READ};

async fn keeper() -> Agent {
    Agent::with(&[(&protocol(Action::Read), false), (&protocol(Action::Delete), true)]).await
}

#[tokio::test]
async fn a_retry_sends_the_same_message() {
    let agent = Agent::with(&[(&protocol(Action::Query), false)]).await;
    for _ in 0..2 {
        let ask = Ask::words("query https://alice.example/notes/ a=1 b=2 c=3").message_id("once");
        agent.ask(ask).await.unwrap_err();
    }
    let heard = &agent.script().heard;
    assert_eq!(heard[0].params["message"]["messageId"], "once");
    assert_eq!(heard[0].params, heard[1].params);
}

#[tokio::test]
async fn a_lost_answer_to_a_change_has_an_unknown_outcome() {
    let agent = keeper().await;
    let client = agent.client().credentials(BearerToken::new("secret")).connect().await.unwrap();
    assert_eq!(client.ask(Ask::words(READ)).await.unwrap_err().code(), ErrorCode::UpstreamFailed);
    let error = client.ask(Ask::words(DELETE)).await.unwrap_err();
    assert_eq!(error.code(), ErrorCode::OutcomeUnknown);
    let id = agent.script().heard[1].params["message"]["messageId"].clone();
    assert!(error.to_string().ends_with(id.as_str().unwrap()), "{error}");
}

#[tokio::test]
async fn a_streamed_change_that_breaks_off_has_an_unknown_outcome() {
    let agent = keeper().await;
    let client = agent.client().credentials(BearerToken::new("secret")).connect().await.unwrap();
    let prepared = client.prepare(Ask::words(DELETE).message_id("once")).await.unwrap();
    let mut errors = vec![client.stream(prepared.clone()).await.err().unwrap()];
    let working = task("WORKING", json!([{"text": "."}]));
    let refusal = json!({"jsonrpc": "2.0", "id": 1, "error": {"code": -32004, "message": "No."}});
    for events in [json!([working]), json!([working, refusal])] {
        agent.will([events]);
        errors.push(client.stream(prepared.clone()).await.unwrap().next().await.unwrap_err());
    }
    for error in errors {
        assert_eq!(error.code(), ErrorCode::OutcomeUnknown, "{error}");
        assert!(error.to_string().ends_with("the message id once"), "{error}");
    }
}

#[tokio::test]
async fn an_anonymous_caller_is_told_that_a_retry_is_not_safe() {
    let (agent, steps) = (keeper().await, Arc::new(Mutex::new(Vec::new())));
    let seen = steps.clone();
    let client = agent.client().on_step(move |step| seen.lock().unwrap().push(step.kind));
    let client = client.connect().await.unwrap();
    let error = client.ask(Ask::words(DELETE)).await.unwrap_err();
    assert!(error.to_string().contains("could run it twice"), "{error}");

    for (words, warns) in [(READ, false), (DELETE, true)] {
        client.ask(Ask::words(words).message_id("once")).await.unwrap_err();
        assert_eq!(steps.lock().unwrap().contains(&StepKind::Warning), warns);
    }
}
