//! Getting, listing, watching and cancelling tasks. A caller reaches only its own.

use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, StreamExt};

use super::memory::Expansion;
use super::{
    Account, Caller, Engine, EngineError, Kind, Outcome, Refusal, Response, State, Stored, Update,
    stored,
};
use crate::ledger::{StoredTask, TaskQuery};
use crate::wire::ErrorCode;

/// How often the ledger is asked about a task that another replica is working on.
const POLL: Duration = Duration::from_millis(250);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(15);

/// Some of a caller's tasks, the latest first.
#[derive(Default)]
pub(crate) struct Page {
    pub outcomes: Vec<Outcome>,
    pub next_page_token: Option<String>,
    pub total: u64,
}

impl Engine {
    pub(crate) async fn task(
        self: &Arc<Self>,
        caller: &Caller,
        id: &str,
    ) -> Result<Outcome, EngineError> {
        match self.live.get(caller, id) {
            Some(live) => Ok(live.snapshot()),
            None => self.collect(self.find(caller, id).await?.outcome).await,
        }
    }

    pub(crate) async fn tasks(
        &self,
        caller: &Caller,
        query: &TaskQuery,
    ) -> Result<Page, EngineError> {
        // Anonymous callers cannot be told apart, so a list would show each the tasks of all.
        let Some(caller) = caller.name() else { return Ok(Page::default()) };
        let page = self.ledger.tasks(caller, query).await?;
        Account::take_content(
            page.tasks.iter().map(|row| row.body.len()).sum(),
            Expansion::Request,
        )?;
        let outcomes = page.tasks.iter().map(|row| Ok(self.read_task(row)?.outcome));
        let outcomes = outcomes.collect::<Result<_, EngineError>>()?;
        Ok(Page { outcomes, next_page_token: page.next_page_token, total: page.total })
    }

    /// The task as it is, and its updates until it ends or pauses, whichever replica has it.
    pub(crate) async fn watch(
        self: &Arc<Self>,
        caller: &Caller,
        id: &str,
    ) -> Result<Response, EngineError> {
        if let Some(live) = self.live.get(caller, id) {
            return Ok(live.watch());
        }
        let outcome = self.find(caller, id).await?.outcome;
        let start = (self.clone(), caller.clone(), Arc::new(outcome.clone()));
        let polls = stream::unfold(start, async |(engine, caller, old)| {
            if !old.state.is_active() {
                return None;
            }
            let new = engine.next_change(&caller, &old).await?;
            Some((Update::Changed(new.clone()), (engine, caller, new)))
        });
        let updates = polls.take_until(self.stopping.clone().cancelled_owned()).boxed();
        Ok(Response { outcome, updates })
    }

    /// As [`watch`](Self::watch), but through any pause, until the task has ended.
    pub(crate) async fn watch_to_end(
        self: &Arc<Self>,
        caller: &Caller,
        id: &str,
    ) -> Result<Response, EngineError> {
        let Response { outcome, updates } = self.watch(caller, id).await?;
        let start = (self.clone(), caller.clone(), Arc::new(outcome.clone()), updates.fuse());
        let updates = stream::unfold(start, async |(engine, caller, mut last, mut updates)| {
            let update = match updates.next().await {
                Some(update) => update,
                None if last.state.is_final() => return None,
                None => {
                    let next =
                        engine.stopping.run_until_cancelled(engine.next_change(&caller, &last));
                    Update::Changed(next.await??)
                }
            };
            if let Update::Changed(new) = &update {
                last = new.clone();
            }
            Some((update, (engine, caller, last, updates)))
        });
        Ok(Response { outcome, updates: updates.boxed() })
    }

    /// Waits until the task is no longer as it was.
    async fn next_change(self: &Arc<Self>, caller: &Caller, old: &Outcome) -> Option<Arc<Outcome>> {
        loop {
            tokio::time::sleep(POLL).await;
            let new = self.task(caller, &old.task).await.ok()?;
            if new != *old {
                return Some(Arc::new(new));
            }
        }
    }

    pub(crate) async fn cancel(
        self: &Arc<Self>,
        caller: &Caller,
        id: &str,
    ) -> Result<Outcome, EngineError> {
        let Stored { outcome, kind, .. } = self.find(caller, id).await?;
        let not_cancelable = || EngineError::NotCancelable(id.to_owned());
        if let Some(waiting) = outcome.approval() {
            if !self.withdraw(&waiting.id).await? {
                return Err(not_cancelable());
            }
            return Ok(self.find(caller, id).await?.outcome);
        }
        if outcome.state.is_paused() {
            let from = outcome.state.in_ledger();
            let canceled = outcome.with_state(State::Canceled, None);
            let (head, body) = (canceled.head(), stored::write(&canceled, None, kind));
            let is_done = self.ledger.update_task(caller.name(), from, &head, &body).await?;
            return is_done.then_some(canceled).ok_or_else(not_cancelable);
        }
        if !outcome.state.is_active() || kind == Kind::Change {
            return Err(not_cancelable());
        }
        let updates = self.watch(caller, id).await?.updates;
        match self.live.get(caller, id) {
            Some(live) => live.cancel.cancel(),
            None => drop(self.ledger.request_cancel(caller.name(), id).await?),
        }
        // If the work is slow to stop, the caller is shown the task as it still is.
        let _ = tokio::time::timeout(CANCEL_TIMEOUT, updates.count()).await;
        let outcome = self.task(caller, id).await?;
        let is_stopping = outcome.state == State::Canceled || outcome.state.is_active();
        is_stopping.then_some(outcome).ok_or_else(not_cancelable)
    }

    /// The task as the ledger last saw it.
    pub(super) async fn find(&self, caller: &Caller, id: &str) -> Result<Stored, EngineError> {
        let row = self.ledger.task(caller.name(), id).await?;
        self.read_task(&row.ok_or_else(|| EngineError::TaskNotFound(id.to_owned()))?)
    }

    fn read_task(&self, row: &StoredTask) -> Result<Stored, EngineError> {
        let mut stored = self.read_stored(&row.body)?;
        if row.interrupted {
            let sentence = "The agent stopped before it could answer. Nothing was changed.";
            let failed =
                Refusal::new(ErrorCode::UpstreamFailed, sentence).applied_to(stored.outcome);
            stored.outcome = Outcome { updated: row.updated, receipt: None, ..failed };
        }
        Ok(stored)
    }
}
