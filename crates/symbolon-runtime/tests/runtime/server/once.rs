//! A message id runs once, and every call is recorded.

use std::time::Duration;

use futures::future::join_all;
use serde_json::json;
use symbolon_protocol::Action;
use symbolon_runtime::ledger::{Ledger, Location};
use symbolon_runtime::path::Rule;
use symbolon_runtime::receipt::SigningKey;
use symbolon_runtime::server::Capacity;
use symbolon_runtime::wire::{DRY_RUN, WORDS};

use super::support::*;

#[tokio::test]
async fn retries_at_once_and_on_a_replica_get_the_first_answer() {
    let agent = Served::start().await;
    let replica = agent.replica(generous()).await;
    let delete = request(Action::Delete, SLOW);
    let peers = [agent.alice(), replica.alice(), agent.alice(), replica.alice()];
    let sends = join_all(peers.iter().map(|peer| peer.send(delete.clone())));
    let (tasks, ()) = tokio::join!(sends, async {
        agent.notes.arrival().await;
        agent.notes.release();
    });
    assert!(tasks.iter().all(|task| task.is("COMPLETED") == &tasks[0]));
    assert_eq!((agent.runs(), agent.outcomes().await), (1, vec!["completed".to_owned()]));
}

#[tokio::test]
async fn an_id_belongs_to_one_caller_and_one_content() {
    let agent = Served::start().await;
    let first = request(Action::List, NOTE);
    let task = agent.alice().send(first.clone()).await;
    let changed = |key: &str, value| {
        let mut message = first.clone();
        message[key] = value;
        message
    };
    let traced = changed("metadata", json!({ "traceparent": "00-1" }));
    assert_eq!(agent.alice().send(traced).await, task);
    for other in [
        changed("parts", request(Action::List, SLOW)["parts"].clone()),
        changed("parts", json!([first["parts"][0], { "raw": "AA==" }])),
        changed("metadata", json!({ DRY_RUN: true })),
    ] {
        agent.alice().send(other).await.is("REJECTED").has_code("conflict");
    }
    assert_eq!(agent.runs(), 1);
    for peer in [agent.bob(), agent.anonymous(), agent.anonymous()] {
        assert_ne!(peer.send(first.clone()).await.is("COMPLETED").id(), task.id());
    }
}

#[tokio::test]
async fn a_caller_s_wording_is_recorded_as_its_claim_and_may_differ_in_a_retry() {
    let agent = Served::start().await;
    let mut delete = request(Action::Delete, NOTE);
    delete["metadata"] = json!({ WORDS: { "text": "bin it", "translator": "a-model" } });
    let task = agent.alice().send(delete.clone()).await;
    let receipt = agent.alice().get(&format!("receipts/{}", task.receipt())).await.into_body();
    assert!(receipt.contains("bin it") && receipt.contains("caller: a-model"), "{receipt}");
    delete["metadata"] = json!({ WORDS: { "text": "remove it" } });
    assert_eq!(agent.alice().send(delete).await, task);
}

#[tokio::test]
async fn a_retry_is_checked_against_today_s_policy() {
    let agent = Served::start().await;
    let read = words_message(&format!("read {NOTE}"));
    let first = agent.alice().send(read.clone()).await;
    let stricter = agent.replica([Rule::callers(["alice"], ["read"]).within([SLOW])]).await;
    let denied = stricter.alice().send(read.clone()).await;
    assert!(denied.has_code("denied").0["artifacts"].is_null());
    assert_eq!((agent.alice().send(read).await, agent.runs()), (first, 1));
    assert_eq!(agent.outcomes().await, ["completed", "denied"]);
}

#[tokio::test]
async fn a_refusal_is_remembered_unless_it_is_a_limit() {
    let agent = Served::start().await;
    let busy = request(Action::Delete, "https://alice.pod/busy");
    agent.alice().send(busy.clone()).await.has_code("limit");
    agent.alice().send(busy).await.is("COMPLETED");

    let strict = agent.replica([Rule::public(["list"])]).await;
    let delete = request(Action::Delete, NOTE);
    let denied = strict.alice().send(delete.clone()).await;
    assert_eq!(&strict.alice().send(delete.clone()).await, denied.has_code("denied"));
    assert_eq!(agent.alice().send(delete).await, denied);
}

#[tokio::test]
async fn private_content_is_never_stored_so_its_read_runs_again() {
    let mut agent = Served::start().await;
    let read = request(Action::Read, "https://alice.pod/private");
    for _ in 0..2 {
        let task = agent.alice().send(read.clone()).await;
        assert_eq!(task.0["artifacts"][0]["parts"][1]["text"], CONTENT);
        agent.alice().task(task.id()).await.is("COMPLETED").says("not kept");
    }
    assert_eq!(agent.runs(), 2);
    agent.stop().await;
    for file in std::fs::read_dir(agent.state.path()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(CONTENT));
    }
}

#[tokio::test]
async fn a_change_that_crashes_or_times_out_has_an_unknown_outcome_for_good() {
    let mut capacity = Capacity::default();
    capacity.call_timeout = Duration::from_millis(50);
    let agent = Served::with(|builder| builder.capacity(capacity)).await;
    for target in ["https://alice.pod/crash", SLOW] {
        let delete = request(Action::Delete, target);
        let task = agent.alice().send(delete.clone()).await;
        assert_eq!(
            &agent.alice().send(delete).await,
            task.is("FAILED").has_code("outcome-unknown")
        );
        agent.alice().send(request(Action::Read, target)).await.has_code("upstream-failed");
    }
    assert_eq!(agent.runs(), 4);
}

#[tokio::test]
async fn a_change_goes_on_when_its_caller_hangs_up() {
    let agent = Served::start().await;
    let (delete, alice) = (request(Action::Delete, SLOW), agent.alice());
    tokio::select! {
        task = alice.send(delete.clone()) => panic!("{task:?}"),
        () = agent.notes.arrival() => {}
    }
    // A whole exchange gives the agent time to notice.
    agent.bob().send(request(Action::Read, NOTE)).await;
    agent.notes.release();
    agent.alice().send(delete).await.is("COMPLETED");
    assert_eq!(agent.runs(), 2);
}

#[tokio::test]
async fn without_a_ledger_nothing_is_changed_and_no_result_is_given() {
    let state = tempfile::tempdir().unwrap();
    let ledger = Ledger::open(&Location::Folder(state.path().into())).await.unwrap();
    let agent = Served::with(|builder| {
        builder
            .ledger(ledger.clone(), SigningKey::generate().unwrap())
            .policy([Rule::public(["delete"])])
    })
    .await;
    let alice = agent.alice();
    let (midway, ()) = tokio::join!(alice.send(request(Action::Delete, SLOW)), async {
        agent.notes.arrival().await;
        ledger.close().await;
        agent.notes.release();
    });
    midway.is("FAILED").has_code("outcome-unknown");

    for peer in [agent.alice(), agent.anonymous()] {
        let task = peer.send(request(Action::Delete, NOTE)).await;
        task.is("FAILED").has_code("upstream-failed").says("ledger");
        task.says("This attempt has no result").says("nothing of any earlier attempt");
        assert!(task.0["metadata"].is_null());
    }
    assert_eq!(agent.runs(), 1);
    let unrecorded = agent.anonymous().send(request(Action::List, NOTE)).await;
    assert!(unrecorded.is("FAILED").0["artifacts"].is_null());
    assert_eq!(alice.get("ready").await.status(), 503);
    assert_eq!(alice.get("health").await.status(), 200);
}

#[tokio::test]
async fn a_message_for_a_task_that_cannot_take_it_leaves_a_receipt() {
    let agent = Served::start().await;
    let ended = agent.alice().send(request(Action::List, NOTE)).await;
    let delete = request(Action::Delete, NOTE);
    let late = json!({ "message": continuing(&ended, delete) });
    assert_eq!(agent.alice().rpc("SendMessage", late.clone()).await["error"]["code"], -32004);
    assert_eq!(agent.bob().rpc("SendMessage", late).await["error"]["code"], -32001);
    assert_eq!(agent.outcomes().await, ["completed", "conflict", "conflict"]);
    assert_eq!(agent.alice().task(ended.id()).await, ended);
}
