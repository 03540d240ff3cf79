//! Tasks that this process is at work on, and those who watch them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use a2a::{Artifact, StreamResponse, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent};
use futures::stream::{self, BoxStream, StreamExt};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::answer::{artifacts, is_at_work};
use crate::path::Caller;

/// How many events may wait for one watcher before the task waits for it.
const BACKLOG: usize = 16;

pub(super) type Events = BoxStream<'static, StreamResponse>;

#[derive(Default, Clone)]
pub(super) struct LiveTasks(Arc<Mutex<HashMap<String, Arc<LiveTask>>>>);

pub(super) struct LiveTask {
    owner: Caller,
    pub cancel: CancellationToken,
    state: Mutex<State>,
}

struct State {
    task: Task,
    /// `None` once the work has ended.
    watchers: Option<Vec<mpsc::Sender<StreamResponse>>>,
}

/// The right to update a live task. Dropping it ends the watchers' streams.
pub(super) struct Publisher {
    tasks: LiveTasks,
    id: String,
    patience: Duration,
    pub live: Arc<LiveTask>,
}

impl LiveTasks {
    /// A watcher that takes no event for as long as `patience` is let go.
    pub fn start(&self, owner: Caller, task: Task, patience: Duration) -> Publisher {
        let id = task.id.clone();
        let state = Mutex::new(State { task, watchers: Some(Vec::new()) });
        let live = Arc::new(LiveTask { owner, cancel: CancellationToken::new(), state });
        lock(&self.0).insert(id.clone(), live.clone());
        Publisher { tasks: self.clone(), id, patience, live }
    }

    pub fn get(&self, caller: &Caller, id: &str) -> Option<Arc<LiveTask>> {
        lock(&self.0).get(id).filter(|live| live.owner == *caller).cloned()
    }
}

impl LiveTask {
    pub fn snapshot(&self) -> Task {
        lock(&self.state).task.clone()
    }

    /// The task as it is, and every event from then on.
    pub fn watch(&self) -> (Task, Events) {
        let mut state = lock(&self.state);
        let (sender, mut receiver) = mpsc::channel(BACKLOG);
        if let Some(watchers) = &mut state.watchers {
            watchers.retain(|watcher| !watcher.is_closed());
            watchers.push(sender);
        }
        (state.task.clone(), stream::poll_fn(move |context| receiver.poll_recv(context)).boxed())
    }

    pub fn is_watched(&self) -> bool {
        lock(&self.state).watchers.iter().flatten().any(|watcher| !watcher.is_closed())
    }
}

impl Publisher {
    /// Changes the task, and sends its watchers the events that say how.
    pub async fn publish(&self, change: impl FnOnce(&mut Task) -> Vec<StreamResponse>) {
        let (events, watchers) = {
            let mut state = lock(&self.live.state);
            (change(&mut state.task), state.watchers.clone().unwrap_or_default())
        };
        for watcher in watchers {
            for event in &events {
                if watcher.send_timeout(event.clone(), self.patience).await.is_err() {
                    if let Some(watchers) = &mut lock(&self.live.state).watchers {
                        watchers.retain(|other| !other.same_channel(&watcher));
                    }
                    break;
                }
            }
        }
    }

    pub async fn replace(&self, task: Task) {
        self.publish(|old| changes(&std::mem::replace(old, task), old)).await;
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        lock(&self.live.state).watchers = None;
        // A later turn of the same task may already have taken its place.
        let mut tasks = lock(&self.tasks.0);
        if tasks.get(&self.id).is_some_and(|live| Arc::ptr_eq(live, &self.live)) {
            tasks.remove(&self.id);
        }
    }
}

/// The events that take a watcher from one view of a task to a later one.
pub(super) fn changes(old: &Task, new: &Task) -> Vec<StreamResponse> {
    let is_new = |artifact: &&Artifact| artifacts(old).all(|seen| seen != *artifact);
    let added = artifacts(new).filter(is_new).map(|artifact| artifact_event(new, artifact.clone()));
    let mut events: Vec<_> = added.collect();
    if new.status != old.status || !is_at_work(new) {
        events.push(StreamResponse::StatusUpdate(TaskStatusUpdateEvent {
            task_id: new.id.clone(),
            context_id: new.context_id.clone(),
            status: new.status.clone(),
            metadata: new.metadata.clone(),
        }));
    }
    events
}

pub(super) fn artifact_event(task: &Task, artifact: Artifact) -> StreamResponse {
    StreamResponse::ArtifactUpdate(TaskArtifactUpdateEvent {
        task_id: task.id.clone(),
        context_id: task.context_id.clone(),
        artifact,
        append: None,
        last_chunk: Some(true),
        metadata: None,
    })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
