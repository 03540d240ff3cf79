//! Tasks that this process is working on, and those who watch them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{Caller, Outcome, Response};

/// How many events may wait for one watcher before the task waits for it.
const BACKLOG: usize = 16;

/// What a watcher is told.
#[derive(Clone)]
pub(crate) enum Update {
    /// The task as it now is.
    Changed(Arc<Outcome>),
    /// One more thing that its delegate has said.
    Added(Value),
}

pub(crate) type Updates = BoxStream<'static, Update>;

#[derive(Default, Clone)]
pub(crate) struct LiveTasks(Arc<Mutex<HashMap<String, Arc<LiveTask>>>>);

pub(super) struct LiveTask {
    owner: Caller,
    pub cancel: CancellationToken,
    state: Mutex<State>,
}

struct State {
    outcome: Outcome,
    /// `None` once the work has ended.
    watchers: Option<Vec<mpsc::Sender<Update>>>,
}

/// The right to update a live task. Dropping it ends the watchers' streams.
pub(super) struct Publisher {
    tasks: LiveTasks,
    id: String,
    timeout: Duration,
    pub live: Arc<LiveTask>,
}

impl LiveTasks {
    /// A watcher that takes no event for as long as `timeout` is let go.
    pub(super) fn start(&self, owner: Caller, outcome: Outcome, timeout: Duration) -> Publisher {
        let id = outcome.task.clone();
        let state = Mutex::new(State { outcome, watchers: Some(Vec::new()) });
        let live = Arc::new(LiveTask { owner, cancel: CancellationToken::new(), state });
        lock(&self.0).insert(id.clone(), live.clone());
        Publisher { tasks: self.clone(), id, timeout, live }
    }

    pub(super) fn get(&self, caller: &Caller, id: &str) -> Option<Arc<LiveTask>> {
        lock(&self.0).get(id).filter(|live| live.owner == *caller).cloned()
    }
}

impl LiveTask {
    pub fn snapshot(&self) -> Outcome {
        lock(&self.state).outcome.clone()
    }

    /// The task as it is, and every event from then on.
    pub fn watch(&self) -> Response {
        let mut state = lock(&self.state);
        let (sender, mut receiver) = mpsc::channel(BACKLOG);
        if let Some(watchers) = &mut state.watchers {
            watchers.retain(|watcher| !watcher.is_closed());
            watchers.push(sender);
        }
        let updates = stream::poll_fn(move |context| receiver.poll_recv(context)).boxed();
        Response { outcome: state.outcome.clone(), updates }
    }

    pub fn is_watched(&self) -> bool {
        lock(&self.state).watchers.iter().flatten().any(|watcher| !watcher.is_closed())
    }
}

impl Publisher {
    pub async fn replace(&self, outcome: Outcome) {
        let update = Update::Changed(Arc::new(outcome.clone()));
        self.publish(|old| *old = outcome, update).await;
    }

    /// Adds to what a delegate has said.
    pub async fn add(&self, more: Value) {
        let update = Update::Added(more.clone());
        self.publish(|outcome| outcome.delegated.push(more), update).await;
    }

    async fn publish(&self, change: impl FnOnce(&mut Outcome), update: Update) {
        let watchers = {
            let mut state = lock(&self.live.state);
            change(&mut state.outcome);
            state.watchers.clone().unwrap_or_default()
        };
        for watcher in watchers {
            if watcher.send_timeout(update.clone(), self.timeout).await.is_err()
                && let Some(watchers) = &mut lock(&self.live.state).watchers
            {
                watchers.retain(|other| !other.same_channel(&watcher));
            }
        }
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
