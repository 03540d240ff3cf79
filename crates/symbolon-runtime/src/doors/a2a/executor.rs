//! Messages that are for the executor which the agent wraps.

use std::sync::Arc;

use a2a::{A2AError, Message, SendMessageRequest, StreamResponse, Task};
use a2a_server::{AgentExecutor, ExecutorContext, ServiceParams, User};
use async_trait::async_trait;
use futures::stream::{self, BoxStream, StreamExt};
use serde_json::{Value, json};

use super::task::{self, state_of};
use crate::engine::{Caller, Delegate, Engine, Kind, Outcome, Progress, Stored};
use crate::wire::Request;

/// Whether the message is for the executor. A paused task stays with whoever began it.
pub(super) fn is_for_executor(engine: &Engine, message: &Message, paused: Option<&Stored>) -> bool {
    match paused {
        Some(paused) => paused.kind == Kind::Delegated,
        None => {
            !Request::uses_extension(message)
                && !message.text().is_some_and(|words| engine.understands(words))
        }
    }
}

/// The executor's work on one message.
pub(super) struct Execution {
    executor: Arc<dyn AgentExecutor>,
    caller: Caller,
    /// What the executor is started with.
    request: Option<ExecutorContext>,
    events: BoxStream<'static, Result<StreamResponse, A2AError>>,
    task: Task,
    /// Whether the caller knows of the task, so that a bare message cannot answer it.
    has_task: bool,
}

impl Execution {
    pub fn new(
        executor: Arc<dyn AgentExecutor>,
        caller: Caller,
        (request, service_params): (SendMessageRequest, ServiceParams),
        current: &Outcome,
        paused: Option<&Outcome>,
    ) -> Self {
        let (mut task, stored_task) = (task::task(current), paused.map(task::task));
        let mut history = Vec::new();
        if let Some(before) = stored_task.clone() {
            history.extend(before.history.into_iter().flatten().chain(before.status.message));
            task.artifacts = before.artifacts;
        }
        history.push(request.message.clone());
        task.history = Some(history);
        let request = Some(ExecutorContext {
            message: Some(request.message),
            stored_task,
            metadata: request.metadata,
            service_params,
            tenant: request.tenant,
            ..context(&caller, &task)
        });
        let (events, has_task) = (stream::empty().boxed(), paused.is_some());
        Self { executor, caller, request, events, task, has_task }
    }

    fn whole(&self) -> Value {
        json!({ "task": self.task })
    }
}

#[async_trait]
impl Delegate for Execution {
    fn start(&mut self) -> Value {
        if let Some(request) = self.request.take() {
            self.events = self.executor.execute(request);
        }
        self.whole()
    }

    async fn next(&mut self) -> Option<Result<Progress, String>> {
        let event = match self.events.next().await? {
            Ok(event) => event,
            Err(error) => return Some(Err(error.message)),
        };
        let had_task = std::mem::replace(&mut self.has_task, true);
        Some(Ok(match event {
            StreamResponse::Message(_) if !had_task => Progress::Answer(json!(event)),
            StreamResponse::ArtifactUpdate(_) => {
                let addition = json!(event);
                task::apply(&mut self.task, event);
                Progress::Addition(addition)
            }
            _ => {
                task::apply(&mut self.task, event);
                Progress::State(state_of(&self.task.status.state), self.whole())
            }
        }))
    }

    fn cancel(&mut self) {
        self.events = self.executor.cancel(context(&self.caller, &self.task));
    }
}

pub(super) fn context(caller: &Caller, task: &Task) -> ExecutorContext {
    ExecutorContext {
        message: None,
        task_id: task.id.clone(),
        stored_task: Some(task.clone()),
        context_id: task.context_id.clone(),
        metadata: None,
        user: caller.name().map(User::authenticated),
        service_params: ServiceParams::new(),
        tenant: None,
    }
}
