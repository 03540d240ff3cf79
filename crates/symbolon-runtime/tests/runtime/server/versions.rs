//! A2A 0.3 beside 1.0, and the details of both that other SDKs rely on.

use serde_json::{Value, json};
use symbolon_protocol::Action;
use symbolon_runtime::wire::EXT;

use super::support::*;

fn old_message(words: &str) -> Value {
    let parts = json!([{"kind": "text", "text": words}]);
    json!({"message": {"kind": "message", "messageId": a2a::new_message_id(), "role": "user", "parts": parts}})
}

#[tokio::test]
async fn a_caller_of_0_3_sends_gets_streams_and_cancels() {
    let agent = Served::start().await;
    let old = agent.alice().without_version().with_header("x-a2a-extensions", EXT);
    let response = old.post("", &rpc("message/send", old_message(&format!("read {NOTE}")))).await;
    assert_eq!(response.headers()["x-a2a-extensions"], EXT);
    let task = &json_of(&response)["result"];
    assert_eq!(
        [&task["kind"], &task["status"]["state"], &task["status"]["message"]["role"]],
        ["task", "completed", "agent"]
    );
    let part = &task["artifacts"][0]["parts"][0];
    assert_eq!([&part["kind"], &part["metadata"]["mimeType"]], ["text", "text/turtle"]);
    assert_eq!(
        &old.rpc("tasks/get", json!({"id": task["id"], "metadata": {}})).await["result"],
        task
    );

    let mut events =
        old.stream("message/stream", old_message(&format!("subscribe to {NOTE}"))).await;
    let task = events.next().await.unwrap();
    assert_eq!(
        old.rpc("tasks/cancel", json!({"id": task["id"]})).await["result"]["status"]["state"],
        "canceled"
    );
    let last = events.next().await.unwrap();
    assert_eq!((&last["kind"], &last["final"]), (&json!("status-update"), &json!(true)));
    assert_eq!(old.rpc("tasks/get", json!({"id": "none"})).await["error"]["code"], -32001);
}

#[tokio::test]
async fn a_request_of_1_0_names_its_version_unless_it_activates_the_extension() {
    let agent = Served::start().await;
    let unnamed = agent.alice().without_version();
    let params = json!({"message": request(Action::List, NOTE)});
    assert_eq!(unnamed.rpc("SendMessage", params.clone()).await["error"]["code"], -32009);
    unnamed.with_header("a2a-extensions", EXT).send_with(params).await.is("COMPLETED");
}

#[tokio::test]
async fn an_integer_may_be_a_whole_double_and_must_be_in_range() {
    let agent = Served::start().await;
    let with_history = |length: f64| json!({"message": request(Action::List, NOTE), "configuration": {"historyLength": length}});
    agent.alice().send_with(with_history(0.0)).await.is("COMPLETED");
    assert_eq!(agent.alice().post("message:send", &with_history(1.0)).await.status(), 200);
    assert_eq!(
        agent.alice().rpc("ListTasks", json!({"pageSize": 1.0})).await["result"]["pageSize"],
        1
    );
    for length in [0.5, -1.0] {
        assert_eq!(
            agent.alice().rpc("SendMessage", with_history(length)).await["error"]["code"],
            -32602
        );
    }
    for query in ["pageSize=150", "pageSize=-1", "historyLength=-5"] {
        assert_eq!(agent.alice().get(&format!("tasks?{query}")).await.status(), 400, "{query}");
    }
}

#[tokio::test]
async fn a_request_of_another_media_type_is_a2a_s_own_error() {
    let agent = Served::start().await;
    let image = message(json!([{"raw": "AA==", "mediaType": "image/png"}]));
    let refused = agent.alice().rpc("SendMessage", json!({"message": image})).await;
    assert_eq!(refused["error"]["code"], -32005, "{refused}");
}

#[tokio::test]
async fn a_subscriber_to_a_paused_task_follows_it_to_its_end() {
    let agent = Served::start().await;
    let paused = agent.alice().say(&format!("delete {NOTE}")).await;
    let mut events = agent.alice().stream("SubscribeToTask", json!({"id": paused.id()})).await;
    events.task().await.is("INPUT_REQUIRED");
    agent.alice().send(continuing(&paused, request(Action::Delete, NOTE))).await.is("COMPLETED");
    let mut rest = Vec::new();
    while let Some(event) = events.next().await {
        rest.push(event);
    }
    assert_eq!(rest.iter().filter(|event| event["artifactUpdate"].is_object()).count(), 1);
    Task(rest.last().unwrap()["statusUpdate"].clone()).is("COMPLETED");
}
