//! Getting, listing and cancelling tasks, over both bindings.

use serde_json::json;
use symbolon_protocol::Action;

use super::support::*;

#[tokio::test]
async fn rest_has_every_operation() {
    let agent = Served::start().await;
    let alice = agent.alice();
    let body = |action| json!({ "message": request(action, NOTE) });
    let sent =
        Task(json_of(&alice.post("message:send", &body(Action::Read)).await)["task"].clone());
    assert_eq!(json_of(&alice.get(&format!("tasks/{}", sent.is("COMPLETED").id())).await), sent.0);
    assert_eq!(json_of(&alice.get("tasks").await)["tasks"][0]["id"], sent.id());

    let mut events = alice.stream_at("message:stream", &body(Action::Subscribe)).await;
    let id = events.task().await.id().to_owned();
    let mut watcher = alice.stream_at(&format!("tasks/{id}:subscribe"), &json!({})).await;
    watcher.task().await.is("WORKING");
    Task(json_of(&alice.post(&format!("tasks/{id}:cancel"), &json!({})).await)).is("CANCELED");
    events.end().await.is("CANCELED");
    watcher.end().await.is("CANCELED");
}

#[tokio::test]
async fn another_caller_s_task_looks_like_none() {
    let agent = Served::start().await;
    let paused = agent.alice().say(&format!("delete {NOTE}")).await;
    let live = agent.alice().send(request(Action::Subscribe, NOTE)).await;
    for stranger in [agent.bob(), agent.anonymous()] {
        for task in [&paused, &live] {
            for method in ["GetTask", "CancelTask", "SubscribeToTask"] {
                let answer = stranger.rpc(method, json!({ "id": task.id() })).await;
                assert_eq!(answer["error"]["code"], -32001, "{method}");
            }
        }
        let message = continuing(&paused, request(Action::Delete, NOTE));
        let answer = stranger.rpc("SendMessage", json!({ "message": message })).await;
        assert_eq!(answer["error"]["code"], -32001);
        assert!(!stranger.get("tasks").await.body().contains("TASK_STATE"));
    }
    agent.alice().task(paused.id()).await.is("INPUT_REQUIRED");
    agent.alice().task(live.id()).await.is("WORKING");
}

#[tokio::test]
async fn an_anonymous_task_is_found_by_its_id_alone() {
    let agent = Served::start().await;
    let task = agent.anonymous().send(request(Action::List, NOTE)).await;
    assert_eq!(agent.anonymous().task(task.id()).await, task);
    assert!(!agent.anonymous().get("tasks").await.body().contains(task.id()));
}

#[tokio::test]
async fn a_listing_filters_and_pages() {
    let agent = Served::start().await;
    let alice = agent.alice();
    let mut in_context = request(Action::Read, NOTE);
    in_context["contextId"] = "shopping".into();
    let first = alice.send(in_context).await;
    let second = alice.say(&format!("delete {NOTE}")).await;
    let list = async |params| alice.rpc("ListTasks", params).await["result"].clone();

    let page = list(json!({ "pageSize": 1 })).await;
    assert_eq!((&page["tasks"][0]["id"], &page["totalSize"]), (&json!(second.id()), &json!(2)));
    let page = list(json!({ "pageSize": 1, "pageToken": page["nextPageToken"] })).await;
    assert_eq!((&page["tasks"][0]["id"], &page["nextPageToken"]), (&json!(first.id()), &json!("")));
    assert!(page["tasks"][0]["artifacts"].is_null());

    let page = list(json!({ "contextId": "shopping", "includeArtifacts": true })).await;
    assert_eq!(page["tasks"], json!([first.0]));
    assert_eq!(
        list(json!({ "status": "TASK_STATE_INPUT_REQUIRED" })).await["tasks"],
        json!([second.0])
    );
    assert_eq!(alice.rpc("ListTasks", json!({ "pageToken": "?" })).await["error"]["code"], -32602);
}

#[tokio::test]
async fn a_paused_task_and_a_read_can_be_cancelled_but_a_change_at_work_cannot() {
    let agent = Served::start().await;
    let alice = agent.alice();
    let cancel = async |task: &Task| alice.rpc("CancelTask", json!({ "id": task.id() })).await;

    let paused = alice.say(&format!("delete {NOTE}")).await;
    Task(cancel(&paused).await["result"].clone()).is("CANCELED");
    assert_eq!(cancel(&paused).await["error"]["code"], -32002);
    let late = json!({ "message": continuing(&paused, request(Action::Delete, NOTE)) });
    assert_eq!(alice.rpc("SendMessage", late).await["error"]["code"], -32004);

    let read = alice.send_without_waiting(request(Action::Read, SLOW)).await;
    agent.notes.arrival().await;
    Task(cancel(read.is("WORKING")).await["result"].clone()).is("CANCELED");

    let delete = request(Action::Delete, SLOW);
    let change = alice.send_without_waiting(delete.clone()).await;
    agent.notes.arrival().await;
    assert_eq!(cancel(&change).await["error"]["code"], -32002);
    assert_eq!(alice.send_without_waiting(delete.clone()).await.is("WORKING").id(), change.id());
    agent.notes.release();
    assert_eq!(alice.send(delete).await.is("COMPLETED").id(), change.id());
}

#[tokio::test]
async fn of_two_continuations_at_once_one_runs() {
    let agent = Served::start().await;
    let alice = agent.alice();
    let paused = alice.say(&format!("delete {NOTE}")).await;
    let go_on = || {
        alice.rpc(
            "SendMessage",
            json!({ "message": continuing(&paused, request(Action::Delete, NOTE)) }),
        )
    };
    let (one, other) = tokio::join!(go_on(), go_on());
    assert_ne!(one["error"].is_null(), other["error"].is_null());
    assert_eq!(agent.runs(), 1);
}

#[tokio::test]
async fn a_malformed_message_is_an_error_of_its_parameters() {
    let agent = Served::start().await;
    let with = |key: &str, value| {
        let mut message = request(Action::Read, NOTE);
        message[key] = value;
        json!({ "message": message })
    };
    let long = json!("x".repeat(513));
    for params in [with("parts", json!([])), with("messageId", json!("")), with("contextId", long)]
    {
        assert_eq!(agent.alice().rpc("SendMessage", params).await["error"]["code"], -32602);
    }
    let mut pushed = with("messageId", json!("\0\u{1b}[2J'; --"));
    agent.alice().send_with(pushed.clone()).await.is("COMPLETED");
    pushed["configuration"] = json!({ "taskPushNotificationConfig": { "url": agent.url } });
    assert_eq!(agent.alice().rpc("SendMessage", pushed).await["error"]["code"], -32003);
}
