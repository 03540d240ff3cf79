//! A reload builds a new engine. Calls under way finish on the one that took them.

use std::sync::{Arc, Weak};

use tokio::sync::watch;

use super::{Access, Caller, Engine, Refusal, Trace};
use crate::receipt::Draft;

/// The newest of the engines that have replaced one another.
#[derive(Clone, Default)]
pub(crate) struct Latest(watch::Sender<Weak<Engine>>);

impl Engine {
    /// Shares with the engine that this one replaces all that outlives a reload.
    pub(crate) fn inherit(&mut self, previous: &Self) {
        self.metrics = previous.metrics.clone();
        self.approvals.inherit(&previous.approvals);
        self.live = previous.live.clone();
        self.streams = previous.streams.clone();
        self.resources = previous.resources.clone();
        self.calls = previous.calls.clone();
        self.stopping = previous.stopping.clone();
        self.latest = previous.latest.clone();
    }

    /// Puts this engine's policy in force for work that earlier ones took on.
    pub(crate) fn make_latest(self: &Arc<Self>) {
        self.latest.0.send_replace(Arc::downgrade(self));
    }

    /// The engine whose policy is in force. Work that outlasts its request must ask that one.
    pub(crate) fn latest(self: &Arc<Self>) -> Arc<Self> {
        self.latest.0.borrow().upgrade().unwrap_or_else(|| self.clone())
    }

    /// Whether what this engine allowed is still allowed after any reloads.
    pub(super) fn reauthorize(
        self: &Arc<Self>,
        caller: &Caller,
        access: Option<&Access>,
    ) -> Result<(), Refusal> {
        let latest = self.latest();
        let Some(access) = access.filter(|_| !Arc::ptr_eq(self, &latest)) else { return Ok(()) };
        // The call's own receipt goes on naming the policy and the rule that let it in.
        let mut trace = Trace::new(Draft::new(&latest.iri), String::new());
        latest.authorize_retry(caller, access.clone(), &mut trace)
    }

    /// Completes at the next reload.
    pub(super) async fn reloaded(&self) {
        // It fails only with no sender left, and this engine holds one.
        let _ = self.latest.0.subscribe().changed().await;
    }
}
