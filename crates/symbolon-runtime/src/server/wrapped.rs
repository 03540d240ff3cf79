//! Messages that are for the executor which the agent wraps.

use std::sync::Arc;

use a2a::{
    Message, SendMessageRequest, SendMessageResponse, StreamResponse, Task,
    TaskArtifactUpdateEvent, TaskState, TaskStatus,
};
use a2a_server::{AgentExecutor, ExecutorContext, ServiceParams, User};
use futures::StreamExt;
use symbolon_agent::Reply;

use super::Core;
use super::answer::{self, Ending, Found, Work, is_at_work};
use super::exchange::{Exchange, Manner};
use crate::ledger::Claim;
use crate::path::{Caller, Refusal};
use crate::receipt::Outcome;
use crate::wire::{ErrorCode, Request};

impl Core {
    /// The executor, if the message is for it. A paused task stays with whoever began it.
    pub(super) fn executor_for(
        &self,
        message: &Message,
        paused: Option<&Found>,
    ) -> Option<&Arc<dyn AgentExecutor>> {
        self.executor.as_ref().filter(|_| match paused {
            Some(found) => found.work == Work::PassedOn,
            None => {
                !Request::uses_extension(message)
                    && !message.text().is_some_and(|words| self.path.understands(words))
            }
        })
    }

    /// The task is already cancelled; the executor may still have something to let go of.
    pub(super) fn tell_executor_of_cancel(&self, caller: &Caller, task: &Task) {
        if let Some(executor) = &self.executor {
            self.calls.spawn(executor.cancel(context(caller, task)).count());
        }
    }
}

impl Exchange {
    pub fn executor_context(
        &mut self,
        request: SendMessageRequest,
        service_params: ServiceParams,
        paused: Option<Found>,
    ) -> ExecutorContext {
        let stored_task = paused.map(|found| found.task);
        let mut history = Vec::new();
        if let Some(before) = stored_task.clone() {
            history.extend(before.history.into_iter().flatten().chain(before.status.message));
            self.task.artifacts = before.artifacts;
        }
        history.push(request.message.clone());
        self.task.history = Some(history);
        ExecutorContext {
            message: Some(request.message),
            stored_task,
            metadata: request.metadata,
            service_params,
            tenant: request.tenant,
            ..context(&self.caller, &self.task)
        }
    }

    /// Nothing says what the executor does, so it is treated as a change.
    pub async fn pass_on(
        &mut self,
        claim: &mut Claim,
        executor: &Arc<dyn AgentExecutor>,
        request: ExecutorContext,
    ) -> Result<Ending, Refusal> {
        self.work = Work::PassedOn;
        self.mark_change(claim).await?;
        let mut events = executor.execute(request);
        let mut is_cancelling = false;
        loop {
            let event = tokio::select! {
                event = events.next() => event,
                () = self.cancelled(), if !is_cancelling => {
                    is_cancelling = true;
                    events = executor.cancel(context(&self.caller, &self.current_task()));
                    continue;
                }
            };
            let event = match event {
                Some(Ok(StreamResponse::Message(message)))
                    if self.publisher.is_none() && !self.continues =>
                {
                    return Ok(self.passed(SendMessageResponse::Message(message)));
                }
                Some(Ok(event)) => event,
                Some(Err(error)) => return Err(failed(&error.message)),
                None if is_cancelling => return Ok(self.canceled()),
                None => return Err(failed("it ended without finishing its task")),
            };
            if let Some(task) = self.follow(claim, event).await {
                return Ok(self.passed(SendMessageResponse::Task(task)));
            }
        }
    }

    /// Applies an event, and gives the task if that ends it. The end is published once recorded.
    async fn follow(&mut self, claim: &mut Claim, event: StreamResponse) -> Option<Task> {
        if self.publisher.is_none()
            && self.go_live(claim).await.is_ok()
            && self.manner != Manner::Blocking
        {
            self.open_live();
        }
        if let (Some(publisher), StreamResponse::ArtifactUpdate(update)) = (&self.publisher, &event)
        {
            let update = update.clone();
            let add = |task: &mut Task| {
                add_artifact(task, update);
                vec![event]
            };
            publisher.publish(add).await;
            return None;
        }
        let mut task = self.current_task();
        apply(&mut task, event);
        if !is_at_work(&task) {
            return Some(task);
        }
        // The end is recorded in any case; this only lets other replicas show progress.
        let _ = self.save(claim, task.clone()).await;
        match &self.publisher {
            Some(publisher) => publisher.replace(task).await,
            None => self.task = task,
        }
        None
    }

    fn passed(&mut self, answer: SendMessageResponse) -> Ending {
        self.trace.lineage.succeed(&Reply::new(""));
        let outcome = match &answer {
            SendMessageResponse::Task(task) if answer::is_paused(task) => Outcome::InputRequired,
            SendMessageResponse::Task(task) => match task.status.state {
                TaskState::Completed => Outcome::Completed,
                TaskState::Canceled => Outcome::Canceled,
                _ => Outcome::Error {
                    code: ErrorCode::UpstreamFailed.to_string(),
                    message: "The wrapped executor failed or rejected the task.".into(),
                },
            },
            SendMessageResponse::Message(_) => Outcome::Completed,
        };
        Ending::new(answer, outcome)
    }
}

fn context(caller: &Caller, task: &Task) -> ExecutorContext {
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

/// The task keeps its ids and its receipt, whatever the event says.
fn apply(task: &mut Task, event: StreamResponse) {
    match event {
        StreamResponse::Task(new) => {
            task.status = new.status;
            task.artifacts = new.artifacts.or(task.artifacts.take());
            task.history = new.history.or(task.history.take());
            let ours = task.metadata.take().into_iter().flatten();
            task.metadata = Some(new.metadata.into_iter().flatten().chain(ours).collect());
        }
        StreamResponse::Message(message) => {
            task.status =
                TaskStatus { message: Some(message), ..answer::status(TaskState::Completed) };
        }
        StreamResponse::StatusUpdate(update) => task.status = update.status,
        StreamResponse::ArtifactUpdate(update) => add_artifact(task, update),
    }
}

fn add_artifact(task: &mut Task, update: TaskArtifactUpdateEvent) {
    let TaskArtifactUpdateEvent { artifact, append, .. } = update;
    let artifacts = task.artifacts.get_or_insert_default();
    match artifacts.iter_mut().find(|old| old.artifact_id == artifact.artifact_id) {
        Some(old) if append == Some(true) => old.parts.extend(artifact.parts),
        Some(old) => *old = artifact,
        None => artifacts.push(artifact),
    }
}

fn failed(cause: &str) -> Refusal {
    Refusal::new(ErrorCode::UpstreamFailed, format!("The agent's executor failed: {cause}"))
}
