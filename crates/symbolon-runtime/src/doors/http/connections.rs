//! The open connections, of which an idle one makes room for a new one.
//!
//! A connection belongs to a caller only while that caller's request is under way. An address says
//! nothing, since behind a proxy all callers have one, and take turns on its connections.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::task::AbortHandle;

use crate::engine::Caller;

/// The connections of one listener.
pub(super) struct Connections {
    most: usize,
    open: Vec<(Connection, AbortHandle)>,
}

/// One connection. Each of its requests has this among its extensions.
#[derive(Clone)]
pub(super) struct Connection(Arc<Mutex<State>>);

struct State {
    /// One request can start while the last of another's response is being sent.
    requests: usize,
    is_closed: bool,
    /// Whether its last caller had a name, and since when it is idle. The least is closed first.
    rank: (bool, Instant),
}

/// Keeps a connection from being closed for another, until this is dropped.
pub(super) struct InUse(Connection);

impl Connections {
    pub fn new(most: usize) -> Self {
        Self { most, open: Vec::new() }
    }

    /// Says whether there is room for one more, once an idle one is closed if need be.
    pub fn make_room(&mut self) -> bool {
        if self.open.len() >= self.most {
            self.open.retain(|(_, task)| !task.is_finished());
        }
        while self.open.len() >= self.most {
            let idle = self.open.iter().enumerate().filter_map(|(index, (connection, _))| {
                let state = connection.lock();
                (state.requests == 0).then_some((state.rank, index))
            });
            let Some((_, index)) = idle.min() else { return false };
            if self.open.get(index).is_some_and(|(connection, _)| connection.close_if_idle()) {
                self.open.swap_remove(index).1.abort();
            }
        }
        true
    }

    /// Serves a new connection in a task of its own.
    pub fn spawn<F>(&mut self, serve: impl FnOnce(Connection) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let state = State { requests: 0, is_closed: false, rank: (false, Instant::now()) };
        let connection = Connection(Arc::new(Mutex::new(state)));
        let task = tokio::spawn(serve(connection.clone()));
        // Under a high limit, tasks that have ended would otherwise pile up.
        if self.open.len() == self.open.capacity() {
            self.open.retain(|(_, task)| !task.is_finished());
        }
        self.open.push((connection, task.abort_handle()));
    }
}

impl Connection {
    /// Fails if it has just been closed, so that no request runs whose answer has no way back.
    pub fn use_for(&self, caller: &Caller) -> Option<InUse> {
        let mut state = self.lock();
        if state.is_closed {
            return None;
        }
        (state.requests, state.rank.0) = (state.requests + 1, caller.name().is_some());
        Some(InUse(self.clone()))
    }

    fn close_if_idle(&self) -> bool {
        let mut state = self.lock();
        state.is_closed = state.requests == 0;
        state.is_closed
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        (state.requests, state.rank.1) = (state.requests - 1, Instant::now());
    }
}
