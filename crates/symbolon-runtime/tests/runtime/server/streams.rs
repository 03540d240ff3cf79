//! Replies that stream.

use serde_json::json;
use symbolon_agent::{CallError, CallErrorKind, Reply};
use symbolon_protocol::Action;

use super::support::*;

async fn subscribe(agent: &Served) -> (Task, Events) {
    let params = json!({ "message": request(Action::Subscribe, NOTE) });
    let mut events = agent.alice().stream("SendStreamingMessage", params).await;
    (events.task().await.is("WORKING").clone(), events)
}

async fn summary(events: &mut Events) -> String {
    let event = events.next().await.unwrap();
    event["artifactUpdate"]["artifact"]["description"].as_str().unwrap().to_owned()
}

#[tokio::test]
async fn one_reply_streams_as_task_artifact_and_status() {
    let agent = Served::start().await;
    let params = json!({ "message": request(Action::Delete, SLOW) });
    let mut events = agent.alice().stream("SendStreamingMessage", params).await;
    let task = events.task().await;
    agent.alice().task(task.is("WORKING").id()).await.is("WORKING");
    agent.notes.release();
    assert_eq!(summary(&mut events).await, "Done.");
    assert_eq!(events.end().await.is("COMPLETED").receipt(), task.receipt());

    let again = agent.alice().rpc("SubscribeToTask", json!({ "id": task.id() })).await;
    assert_eq!(again["error"]["code"], -32004);
}

#[tokio::test]
async fn a_refusal_streams_as_its_task_alone() {
    let agent = Served::start().await;
    let params = json!({ "message": words_message("hello") });
    let mut events = agent.alice().stream("SendStreamingMessage", params).await;
    events.task().await.has_code("unresolved");
    assert_eq!(events.next().await, None);
}

#[tokio::test]
async fn a_subscription_relays_every_event_and_holds_only_the_latest() {
    let agent = Served::start().await;
    let (task, mut events) = subscribe(&agent).await;
    for number in 0..40 {
        agent.notes.events.send(Ok(Reply::new(number.to_string()))).unwrap();
    }
    for number in 0..40 {
        assert_eq!(summary(&mut events).await, number.to_string());
    }
    drop(events);
    let kept = agent.alice().task(task.id()).await.is("WORKING").0["artifacts"].clone();
    assert_eq!((kept.as_array().unwrap().len(), &kept[15]["description"]), (16, &json!("39")));
}

#[tokio::test]
async fn another_replica_can_watch_and_cancel_a_subscription() {
    let agent = Served::start().await;
    let replica = agent.replica(generous()).await;
    let message = request(Action::Subscribe, NOTE);
    let task = agent.alice().send(message.clone()).await;
    let mut watcher =
        replica.alice().stream("SendStreamingMessage", json!({ "message": message })).await;
    assert_eq!(watcher.task().await.id(), task.id());
    agent.notes.events.send(Ok(Reply::new("Changed."))).unwrap();
    assert_eq!(summary(&mut watcher).await, "Changed.");

    let cancelled = replica.alice().rpc("CancelTask", json!({ "id": task.id() })).await;
    Task(cancelled["result"].clone()).is("CANCELED");
    watcher.end().await.is("CANCELED");
    assert_eq!((agent.runs(), agent.outcomes().await), (1, vec!["canceled".to_owned()]));
    assert_eq!(agent.notes.events.receiver_count(), 0);
}

#[tokio::test]
async fn an_error_ends_a_subscription_and_private_events_are_not_kept() {
    let agent = Served::start().await;
    let (task, mut events) = subscribe(&agent).await;
    agent.notes.events.send(Ok(Reply::new(CONTENT).private())).unwrap();
    agent
        .notes
        .events
        .send(Err(CallError::new(CallErrorKind::Denied, "Access has ended.")))
        .unwrap();
    assert_eq!(summary(&mut events).await, CONTENT);
    events.end().await.has_code("denied");
    assert!(
        !agent.alice().task(task.id()).await.has_code("denied").0.to_string().contains(CONTENT)
    );
}
