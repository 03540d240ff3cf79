//! An agent that takes the place of another.

use futures::StreamExt;
use symbolon_agent::Reply;
use symbolon_runtime::engine::{Caller, Rule, State};
use symbolon_runtime::server::Agent;
use symbolon_runtime::wire::{Body, ErrorCode};

use super::support::*;

#[tokio::test]
async fn a_subscription_goes_on_only_while_the_latest_policy_allows_it() {
    let (state, notes) = (tempfile::tempdir().unwrap(), Notes::new());
    let allowing = |callers: &[&str]| {
        let builder = Agent::builder("Notes", "https://notes.example/".parse().unwrap());
        keeping(builder, &notes).policy([Rule::callers(callers.to_vec(), ["subscribe"])])
    };
    let first = allowing(&["alice", "bob"]).state_directory(state.path()).build().await.unwrap();
    let subscribe = async |caller| {
        let words = Body::Words(format!("subscribe to {NOTE}"));
        let mut events = first.stream(Caller::named(caller), "m", words).await.unwrap();
        let opened = events.next().await.unwrap();
        assert_eq!(opened.state, State::Working);
        (opened.task, events)
    };
    let ((task, mut alice), (_, mut bob)) = (subscribe("alice").await, subscribe("bob").await);

    let second = allowing(&["alice", "bob"]).replacing(&first).build().await.unwrap();
    let third = allowing(&["alice"]).replacing(&second).build().await.unwrap();
    notes.events.send(Ok(Reply::new("Changed."))).unwrap();
    assert_eq!(alice.next().await.unwrap().replies().count(), 1);
    let ended = bob.next().await.unwrap();
    assert!(ended.error() == Some(ErrorCode::Denied) && ended.replies().count() == 0);

    let canceled = third.cancel(&Caller::named("alice"), &task).await.unwrap();
    assert_eq!(canceled.state, State::Canceled);
    third.shutdown().await;
}
