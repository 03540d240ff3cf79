//! Tasks, their owners and their cancellation.

use futures::{StreamExt, TryStreamExt};
use symbolon_runtime::ledger::{Claimed, Entry, LedgerError, TaskHead, TaskQuery, new_task_id};
use symbolon_runtime::receipt::Outcome;
use tokio::time::timeout;

use super::support::*;

on_both_databases!(
    only_its_owner_sees_a_task,
    pages_give_each_task_once,
    a_page_is_bounded_in_bytes,
    the_count_stops_and_filters_reach_past_it,
    another_replica_shows_and_cancels_a_running_task,
    a_dead_runners_tasks_end,
    one_of_two_updates_wins,
    a_resumed_task_ends_with_its_runner,
);

async fn only_its_owner_sees_a_task(place: Place) {
    let ledger = place.open().await;
    let entry = |caller, id, body| {
        Entry::new(receipt(caller, Outcome::Completed), body).task(head(id, "done"))
    };
    ledger.record(entry(ALICE, "hers", "Alice's")).await.unwrap();
    ledger.record(entry(BOB, "hers", "Bob's")).await.unwrap();
    ledger.record(entry(None, "nobody's", "anonymous")).await.unwrap();

    let body = async |caller, id| ledger.task(caller, id).await.unwrap().map(|task| task.body);
    assert_eq!(body(ALICE, "hers").await.as_deref(), Some("Alice's"));
    assert_eq!(body(None, "nobody's").await.as_deref(), Some("anonymous"));
    for (caller, id) in
        [(BOB, "hers"), (None, "hers"), (ALICE, "nobody's"), (ALICE, "' OR 1=1 --\0")]
    {
        assert_eq!(body(caller, id).await, None);
    }
    for caller in ["bob", ""] {
        let page = ledger.tasks(caller, &TaskQuery::default()).await.unwrap();
        assert_eq!((page.tasks.len(), page.total), (0, 0));
    }
}

async fn a_page_is_bounded_in_bytes(place: Place) {
    let ledger = place.open().await;
    for kibibytes in [1, 1, 5000, 1500, 1500, 1500] {
        let entry = done(&"x".repeat(kibibytes << 10)).task(head(&new_task_id(), "done"));
        ledger.record(entry).await.unwrap();
    }
    let (mut query, mut sizes) = (TaskQuery::default(), Vec::new());
    while sizes.is_empty() || query.page_token.is_some() {
        let page = ledger.tasks("alice", &query).await.unwrap();
        sizes.push(page.tasks.len());
        query.page_token = page.next_page_token;
    }
    assert_eq!(sizes, [2, 1, 1, 2]);
}

async fn pages_give_each_task_once(place: Place) {
    let ledger = place.open().await;
    let mut even = Vec::new();
    for number in 0..14 {
        let head =
            TaskHead { id: new_task_id(), context: (number % 2).to_string(), state: "done".into() };
        even.extend((number % 2 == 0).then(|| head.id.clone()));
        ledger.record(done("task").task(head)).await.unwrap();
    }

    let mut query =
        TaskQuery { context: Some("0".into()), page_size: Some(3), ..TaskQuery::default() };
    let mut listed = Vec::new();
    for size in [3, 3, 1] {
        let page = ledger.tasks("alice", &query).await.unwrap();
        assert_eq!((page.tasks.len(), page.total), (size, 7));
        listed.extend(page.tasks);
        query.page_token = page.next_page_token;
    }
    assert_eq!(query.page_token, None);
    assert!(listed.iter().map(|task| &task.head.id).eq(even.iter().rev()));

    query.updated_after = Some(listed[1].updated);
    assert_eq!(ledger.tasks("alice", &query).await.unwrap().total, 2);
    query.state = Some("working".into());
    assert_eq!(ledger.tasks("alice", &query).await.unwrap().total, 0);
    query.page_token = Some("nonsense".into());
    assert!(matches!(ledger.tasks("alice", &query).await, Err(LedgerError::PageToken)));
}

async fn the_count_stops_and_filters_reach_past_it(place: Place) {
    let ledger = place.open().await;
    let task = |context: &str, state: &str| {
        done("task").task(TaskHead {
            id: new_task_id(),
            context: context.into(),
            state: state.into(),
        })
    };
    ledger.record(task("old", "TASK_STATE_FAILED")).await.unwrap();
    let later = (0..1001).map(|_| ledger.record(task("new", "TASK_STATE_COMPLETED")));
    futures::stream::iter(later).buffer_unordered(32).try_collect::<()>().await.unwrap();
    for (context, state, total) in [
        (None, None, 1000),
        (None, Some("TASK_STATE_COMPLETED"), 1000),
        (None, Some("TASK_STATE_FAILED"), 1),
        (Some("old"), None, 1),
        (Some("old"), Some("TASK_STATE_COMPLETED"), 0),
    ] {
        let (context, state) = (context.map(Into::into), state.map(Into::into));
        let query = TaskQuery { context, state, ..TaskQuery::default() };
        let page = ledger.tasks("alice", &query).await.unwrap();
        assert_eq!((page.total, page.tasks.len() as u64), (total, total.min(50)));
    }
}

async fn another_replica_shows_and_cancels_a_running_task(place: Place) {
    let (first, second) = (place.open().await, place.open().await);
    let mut claim = fresh(&first, "m").await;
    claim.save_task(&head("t", "working"), "at work").await.unwrap();
    claim.mark_sent(unknown().task(head("t", "failed"))).await.unwrap();

    let task = second.task(ALICE, "t").await.unwrap().unwrap();
    assert_eq!((task.head, task.body.as_str()), (head("t", "working"), "at work"));
    assert!(matches!(retry(&second, "m").await, Claimed::Running(Some(id)) if id == "t"));

    assert!(!second.request_cancel(BOB, "t").await.unwrap());
    assert!(second.request_cancel(ALICE, "t").await.unwrap());
    timeout(PATIENCE, first.cancel_requested("t")).await.unwrap();
    claim.finish(done("stopped").task(head("t", "canceled"))).await.unwrap();

    let task = second.task(ALICE, "t").await.unwrap().unwrap();
    assert_eq!((task.head, task.body.as_str()), (head("t", "canceled"), "stopped"));
    assert!(!second.request_cancel(ALICE, "t").await.unwrap());
}

async fn a_dead_runners_tasks_end(place: Place) {
    let (first, second) = (place.open().await, place.open().await);
    let (mut read, mut change) = (fresh(&first, "r").await, fresh(&first, "c").await);
    read.save_task(&head("read", "working"), "reading").await.unwrap();
    change.save_task(&head("change", "working"), "changing").await.unwrap();
    change.mark_sent(unknown().task(head("change", "failed"))).await.unwrap();
    assert!(!second.task(ALICE, "read").await.unwrap().unwrap().interrupted);

    first.close().await;
    assert!(second.task(ALICE, "read").await.unwrap().unwrap().interrupted);
    let task = second.task(ALICE, "change").await.unwrap().unwrap();
    assert_eq!(
        (task.head.state.as_str(), task.body.as_str(), task.interrupted),
        ("failed", "unknown", false)
    );
}

async fn one_of_two_updates_wins(place: Place) {
    let ledger = place.open().await;
    ledger.record(done("waiting").task(head("t", "paused"))).await.unwrap();
    let cancel = async |caller| {
        ledger.update_task(caller, "paused", &head("t", "canceled"), "stopped").await.unwrap()
    };
    assert_eq!([cancel(BOB).await, cancel(ALICE).await, cancel(ALICE).await], [false, true, false]);
    assert_eq!(ledger.task(ALICE, "t").await.unwrap().unwrap().body, "stopped");
}

async fn a_resumed_task_ends_with_its_runner(place: Place) {
    let (ledger, replica) = (place.open().await, place.open().await);
    ledger.record(done("paused").task(head("t", "paused"))).await.unwrap();
    let (mut winner, mut loser) = (fresh(&ledger, "a").await, fresh(&ledger, "b").await);
    assert!(winner.resume_task("paused", &head("t", "working"), "resumed").await.unwrap());
    assert!(!loser.resume_task("paused", &head("t", "working"), "too late").await.unwrap());
    loser.finish(done("refused")).await.unwrap();
    let task = async || replica.task(ALICE, "t").await.unwrap().unwrap();
    assert_eq!((task().await.body.as_str(), task().await.interrupted), ("resumed", false));

    ledger.close().await;
    assert!(task().await.interrupted);
}
