//! Telling the operator of the changes that a crash cut off.

use std::sync::Arc;
use std::time::Duration;

use super::Engine;
use crate::ledger::CutOff;
use crate::wire::ErrorCode;

/// Metrics must be served while the ledger is down.
const TIMEOUT: Duration = Duration::from_secs(1);

impl Engine {
    /// Settles the work of dead processes, and logs and counts each change whose outcome is unknown.
    /// Of several replicas, one does so.
    pub(crate) async fn report_recovered(self: &Arc<Self>) {
        let engine = self.clone();
        // In a task of its own, since a change that is taken from the ledger must be reported.
        let report = tokio::spawn(async move {
            // Calls and `/ready` report a ledger that is down.
            while let Ok(Some(change)) = engine.ledger.take_cut_off().await {
                engine.report(&change);
            }
        });
        let _ = tokio::time::timeout(TIMEOUT, report).await;
    }

    fn report(&self, CutOff { receipt, caller, action }: &CutOff) {
        let mut routes = self.routes.iter();
        let route = routes.find(|route| {
            action
                .as_deref()
                .is_some_and(|it| it == route.name || it == route.request_type.as_str())
        });
        let capability = route.map_or("none", |route| &route.name);
        let (caller, outcome) = (caller.as_deref(), ErrorCode::OutcomeUnknown.as_str());
        self.metrics.recovered(capability);
        tracing::warn!(caller, capability, outcome, receipt, "a crash cut off a change");
    }
}
