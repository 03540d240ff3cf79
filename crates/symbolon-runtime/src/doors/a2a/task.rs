//! Outcomes as A2A tasks, and their updates as a task's events.

use std::sync::Arc;

use a2a::{
    A2AError, Artifact, Message, SendMessageResponse, StreamResponse, Task,
    TaskArtifactUpdateEvent, TaskState, TaskStatus, TaskStatusUpdateEvent,
};
use futures::stream::{self, BoxStream, StreamExt};
use serde::Deserialize;

use crate::engine::{EngineError, Outcome, State, Update, Updates};
use crate::wire::{Dialect, ErrorCode, RECEIPT};

const STATES: [(State, TaskState); 8] = [
    (State::Submitted, TaskState::Submitted),
    (State::Working, TaskState::Working),
    (State::InputRequired, TaskState::InputRequired),
    (State::AuthRequired, TaskState::AuthRequired),
    (State::Completed, TaskState::Completed),
    (State::Canceled, TaskState::Canceled),
    (State::Rejected, TaskState::Rejected),
    (State::Failed, TaskState::Failed),
];

pub(super) fn state_of(task_state: &TaskState) -> State {
    STATES.iter().find(|(_, other)| other == task_state).map_or(State::Working, |(state, _)| *state)
}

fn task_state(state: State) -> TaskState {
    STATES.into_iter().find(|(other, _)| *other == state).map(|(_, it)| it).unwrap_or_default()
}

/// How one caller is shown tasks.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub dialect: Dialect,
    pub history_length: Option<usize>,
}

impl View {
    /// A task, or the bare message with which a wrapped executor answered.
    pub fn response(self, outcome: &Outcome) -> SendMessageResponse {
        let message = outcome.delegated.first().and_then(|first| first.get("message"));
        match message.map(Message::deserialize) {
            Some(Ok(message)) => SendMessageResponse::Message(message),
            _ => SendMessageResponse::Task(self.task(outcome)),
        }
    }

    pub fn task(self, outcome: &Outcome) -> Task {
        let mut task = task(outcome);
        if let (Some(history), Some(length)) = (&mut task.history, self.history_length) {
            history.drain(..history.len().saturating_sub(length));
        }
        self.dialect.rewrite_task(&mut task);
        task
    }
}

pub(super) fn task(outcome: &Outcome) -> Task {
    let (id, context_id) = (outcome.task.clone(), outcome.context.clone());
    let message = outcome.status.clone().map(|status| Message {
        message_id: status.id,
        ..status.value.into_message(&id, &context_id)
    });
    let status =
        TaskStatus { state: task_state(outcome.state), message, timestamp: Some(outcome.updated) };
    let artifacts = outcome.replies.iter().map(|reply| Artifact {
        artifact_id: reply.id.clone(),
        ..reply.value.clone().into_artifact()
    });
    let artifacts = (!outcome.replies.is_empty()).then(|| artifacts.collect());
    let mut task = Task { id, context_id, status, artifacts, history: None, metadata: None };
    if !outcome.delegated.is_empty() {
        let own = task.status.clone();
        let events = outcome.delegated.iter().filter_map(|it| StreamResponse::deserialize(it).ok());
        events.for_each(|event| apply(&mut task, event));
        // The engine has the last word, as when it cancels the task or its time runs out.
        if own.message.is_some() || state_of(&task.status.state) != outcome.state {
            task.status = own;
        }
    }
    let mut metadata = task.metadata.unwrap_or_default();
    metadata.remove(RECEIPT);
    metadata.extend(outcome.receipt.clone().map(|id| (RECEIPT.to_owned(), id.into())));
    Task { metadata: (!metadata.is_empty()).then_some(metadata), ..task }
}

/// Applies an executor's event. The task keeps its ids, whatever the event says.
pub(super) fn apply(task: &mut Task, event: StreamResponse) {
    match event {
        StreamResponse::Task(new) => {
            task.status = new.status;
            task.artifacts = new.artifacts.or(task.artifacts.take());
            task.history = new.history.or(task.history.take());
            let earlier = task.metadata.take().into_iter().flatten();
            task.metadata = Some(new.metadata.into_iter().flatten().chain(earlier).collect());
        }
        StreamResponse::Message(message) => {
            let timestamp = Some(chrono::Utc::now());
            task.status =
                TaskStatus { state: TaskState::Completed, message: Some(message), timestamp };
        }
        StreamResponse::StatusUpdate(update) => task.status = update.status,
        StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent { artifact, append, .. }) => {
            let artifacts = task.artifacts.get_or_insert_default();
            match artifacts.iter_mut().find(|old| old.artifact_id == artifact.artifact_id) {
                Some(old) if append == Some(true) => old.parts.extend(artifact.parts),
                Some(old) => *old = artifact,
                None => artifacts.push(artifact),
            }
        }
    }
}

/// The events that follow a first view of a task.
pub(super) fn events(mut seen: Outcome, updates: Updates) -> BoxStream<'static, StreamResponse> {
    let events = updates.flat_map(move |update| {
        stream::iter(match update {
            Update::Changed(new) => {
                let added = task(&new.since(&seen));
                let mut old = std::mem::replace(&mut seen, Arc::unwrap_or_clone(new));
                old.replies.clear();
                changes(&task(&old), added)
            }
            Update::Added(event) => {
                let read = StreamResponse::deserialize(&event);
                seen.delegated.push(event);
                read.into_iter().collect()
            }
        })
    });
    events.boxed()
}

/// The events that take a watcher from one view of a task to a later one.
fn changes(old: &Task, new: Task) -> Vec<StreamResponse> {
    let Task { id: task_id, context_id, status, artifacts, metadata, .. } = new;
    let is_new = |artifact: &Artifact| old.artifacts.iter().flatten().all(|seen| seen != artifact);
    let added = artifacts.into_iter().flatten().filter(is_new).map(|artifact| {
        StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent {
            task_id: task_id.clone(),
            context_id: context_id.clone(),
            artifact,
            append: None,
            last_chunk: Some(true),
            metadata: None,
        })
    });
    let mut events: Vec<_> = added.collect();
    if status != old.status || !state_of(&status.state).is_active() {
        let update = TaskStatusUpdateEvent { task_id, context_id, status, metadata };
        events.push(StreamResponse::StatusUpdate(update));
    }
    events
}

pub(super) fn error(error: EngineError) -> A2AError {
    match &error {
        EngineError::TaskNotFound(id) => A2AError::task_not_found(id),
        EngineError::NotCancelable(id) => A2AError::task_not_cancelable(id),
        EngineError::NotPaused => A2AError::unsupported_operation(error.to_string()),
        EngineError::InvalidId | EngineError::OtherContext | EngineError::PageToken => {
            A2AError::invalid_params(error.to_string())
        }
        EngineError::StorageShare => {
            A2AError::internal(error.to_string()).with_details(vec![ErrorCode::Limit.to_detail()])
        }
        EngineError::NoMemory(_)
        | EngineError::LedgerUnavailable
        | EngineError::UnknownFormat
        | EngineError::Aborted => A2AError::internal(error.to_string()),
    }
}
