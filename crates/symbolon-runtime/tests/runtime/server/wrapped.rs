//! An agent around an executor that was there before.

use std::num::NonZeroU32;
use std::time::Duration;

use a2a::{
    A2AError, Artifact, Message, Part, Role, StreamResponse, TaskArtifactUpdateEvent, TaskState,
    TaskStatus, TaskStatusUpdateEvent,
};
use a2a_server::{AgentExecutor, ExecutorContext};
use futures::stream::{self, BoxStream, StreamExt};
use serde_json::json;
use symbolon_protocol::Action;
use symbolon_runtime::server::Capacity;

use super::support::*;

type Stream = BoxStream<'static, Result<StreamResponse, A2AError>>;

struct Chat;

fn status(context: &ExecutorContext, state: TaskState) -> StreamResponse {
    let (task_id, context_id) = context.task_info();
    let status = TaskStatus { state, message: None, timestamp: None };
    StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
        task_id,
        context_id,
        status,
        metadata: None,
    })
}

fn chunk(context: &ExecutorContext, text: &str) -> StreamResponse {
    let (task_id, context_id) = context.task_info();
    let artifact: Artifact =
        serde_json::from_value(json!({ "artifactId": "story", "parts": [{ "text": text }] }))
            .unwrap();
    StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent {
        task_id,
        context_id,
        artifact,
        append: Some(true),
        last_chunk: None,
        metadata: None,
    })
}

impl AgentExecutor for Chat {
    fn execute(&self, context: ExecutorContext) -> Stream {
        let words = context.message.as_ref().and_then(Message::text).unwrap();
        let events = match words {
            "tell a story" => vec![status(&context, TaskState::InputRequired)],
            "wait" => {
                return stream::iter([Ok(status(&context, TaskState::Working))])
                    .chain(stream::pending())
                    .boxed();
            }
            "fail" => return stream::iter([Err(A2AError::internal("no such luck"))]).boxed(),
            _ if context.stored_task.is_some() => vec![
                chunk(&context, "Once, "),
                chunk(&context, words),
                status(&context, TaskState::Completed),
            ],
            _ => {
                let name = context.user.as_ref().map_or("stranger", |user| &user.name);
                let text = Part::text(format!("{name} said {words}"));
                vec![StreamResponse::Message(Message::new(Role::Agent, vec![text]))]
            }
        };
        stream::iter(events).map(Ok).boxed()
    }

    fn cancel(&self, context: ExecutorContext) -> Stream {
        stream::iter([Ok(status(&context, TaskState::Canceled))]).boxed()
    }
}

async fn chat() -> Served {
    chat_within(Capacity::default()).await
}

async fn chat_within(capacity: Capacity) -> Served {
    let skill = json!({ "id": "chat", "name": "Chat", "description": "Talks.", "tags": [] });
    let card = json!({
        "name": "Chat", "description": "Talks.", "version": "7", "supportedInterfaces": [],
        "capabilities": {}, "skills": [skill],
    });
    Served::with(|builder| {
        builder.capacity(capacity).wrap(Chat, serde_json::from_value(card).unwrap())
    })
    .await
}

#[tokio::test]
async fn other_messages_pass_through_and_ours_do_not() {
    let agent = chat().await;
    let card = json_of(&agent.anonymous().get(".well-known/agent-card.json").await);
    assert_eq!(
        [&card["version"], &card["skills"][0]["id"], &card["skills"][1]["id"]],
        ["7", "chat", "read"]
    );
    for (peer, name) in [(agent.alice(), "alice"), (agent.anonymous(), "stranger")] {
        let answer =
            peer.rpc("SendMessage", json!({ "message": words_message("how are you?") })).await;
        assert_eq!(
            answer["result"]["message"]["parts"][0]["text"],
            format!("{name} said how are you?")
        );
    }
    agent.alice().say("fail").await.is("FAILED").says("no such luck");
    agent.alice().say(&format!("delete {NOTE}")).await.has_code("upgrade-required");
    agent.anonymous().send(request(Action::Delete, NOTE)).await.has_code("denied");
    agent.alice().send(request(Action::Delete, NOTE)).await.is("COMPLETED");
    assert_eq!((agent.runs(), agent.outcomes().await.len()), (1, 6));
}

#[tokio::test]
async fn the_executor_s_tasks_pause_stream_and_have_an_owner() {
    let agent = chat().await;
    let paused = agent.alice().say("tell a story").await;
    let stranger =
        agent.bob().rpc("GetTask", json!({ "id": paused.is("INPUT_REQUIRED").id() })).await;
    assert_eq!(stranger["error"]["code"], -32001);

    // These words are the story's, although the agent could read them as its own.
    let more = continuing(&paused, words_message(&format!("read {NOTE}")));
    let mut events = agent.alice().stream("SendStreamingMessage", json!({ "message": more })).await;
    assert_eq!(events.task().await.id(), paused.id());
    for _ in 0..2 {
        assert_eq!(events.next().await.unwrap()["artifactUpdate"]["append"], true);
    }
    events.end().await.is("COMPLETED");
    let task = agent.alice().task(paused.id()).await;
    assert_eq!(task.0["artifacts"][0]["parts"].as_array().unwrap().len(), 2);
    assert_eq!((task.0["history"].as_array().unwrap().len(), agent.runs()), (2, 0));
}

#[tokio::test]
async fn a_cancel_reaches_the_executor() {
    let agent = chat().await;
    let task = agent.alice().send_without_waiting(words_message("wait")).await;
    let cancelled = agent.alice().rpc("CancelTask", json!({ "id": task.is("WORKING").id() })).await;
    assert!(Task(cancelled["result"].clone()).is("CANCELED").0["status"]["message"].is_null());
}

#[tokio::test]
async fn an_executor_that_never_ends_runs_out_of_time() {
    let mut capacity = Capacity::default();
    capacity.call_timeout = Duration::from_millis(50);
    let agent = chat_within(capacity).await;
    let wait = words_message("wait");
    let task = agent.alice().send(wait.clone()).await;
    task.is("FAILED").has_code("outcome-unknown").says("50ms");
    assert_eq!(agent.alice().send(wait).await.receipt(), task.receipt());

    let wait = json!({ "message": words_message("wait") });
    let mut events = agent.alice().stream("SendStreamingMessage", wait).await;
    events.task().await.is("WORKING");
    let mut last = None;
    while let Some(event) = events.next().await {
        last = Some(Task(event["statusUpdate"].clone()));
    }
    last.unwrap().is("FAILED").has_code("outcome-unknown");
}

#[tokio::test]
async fn an_executor_s_long_task_leaves_room_for_other_requests() {
    let mut capacity = Capacity::default();
    capacity.concurrent_requests = NonZeroU32::MIN;
    let agent = chat_within(capacity).await;
    agent.alice().send_without_waiting(words_message("wait")).await.is("WORKING");
    agent.bob().send(request(Action::List, NOTE)).await.is("COMPLETED");
}
