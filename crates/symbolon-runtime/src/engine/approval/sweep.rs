//! Carrying out what other processes have decided, and ending what has expired.

use std::sync::{Arc, Weak};
use std::time::Duration;

use super::Held;
use crate::engine::{Engine, EngineError, ResponseMode};

const INTERVAL: Duration = Duration::from_millis(500);
/// With no rule that has approvers, only an earlier policy can have left anything.
const IDLE_INTERVAL: Duration = Duration::from_secs(60);

impl Engine {
    /// Sweeps until the engine stops, is dropped or is replaced.
    pub(crate) fn sweep_approvals(self: &Arc<Self>) {
        let interval = if self.policy.has_approvers() { INTERVAL } else { IDLE_INTERVAL };
        let sweeps = sweep_periodically(Arc::downgrade(self), interval);
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(sweeps));
    }

    async fn sweep(self: &Arc<Self>) -> Result<(), EngineError> {
        for row in self.ledger.due_approvals().await? {
            // A newer version has written it, and ends it.
            let Ok(held) = Held::read(row) else { continue };
            let engine = self.clone();
            // A failure has been logged, and the next sweep tries again.
            self.calls
                .spawn(async move { drop(engine.conclude(held, ResponseMode::Blocking).await) });
        }
        Ok(())
    }
}

/// The first sweep waits too, so that a short command does only what it was started for.
async fn sweep_periodically(engine: Weak<Engine>, interval: Duration) {
    let mut pause = interval;
    loop {
        tokio::time::sleep(pause).await;
        let Some(engine) = engine.upgrade().filter(|it| Arc::ptr_eq(it, &it.latest())) else {
            return;
        };
        // A ledger that is down is logged, though not twice a second.
        pause = match engine.sweep().await {
            Ok(()) => interval,
            Err(_) => (pause * 2).min(IDLE_INTERVAL),
        };
    }
}
