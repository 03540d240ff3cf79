//! What a call leaves in the ledger.

use super::database::NOBODY;
use super::messages::Hold;
use super::receipts::target_key;
use super::statement::{Statement, sql};
use super::{Ledger, LedgerError, TaskHead};
use crate::receipt::Receipt;

/// What a later message with the same id gets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnRetry {
    /// This answer.
    #[default]
    Replay,
    /// A new run, if its content is the same. For reads whose result must not be stored.
    RunAgain,
    /// A new run, whatever its content. For a refusal that says nothing of the message, as `limit` does.
    Forget,
}

/// A call's receipt and answer, and its task if it has one. They are written together or not at all.
#[derive(Debug, Clone)]
pub struct Entry {
    pub(super) receipt: Receipt,
    answer: String,
    pub(super) task: Option<TaskHead>,
    on_retry: OnRetry,
}

impl Entry {
    /// The answer is stored as it is given, so it must hold no pod content.
    pub fn new(receipt: Receipt, answer: impl Into<String>) -> Self {
        Self { receipt, answer: answer.into(), task: None, on_retry: OnRetry::default() }
    }

    /// Makes the answer the body of this task, which belongs to the receipt's caller.
    #[must_use]
    pub fn task(self, head: TaskHead) -> Self {
        Self { task: Some(head), ..self }
    }

    /// Sets what a retry gets.
    #[must_use]
    pub fn on_retry(self, on_retry: OnRetry) -> Self {
        Self { on_retry, ..self }
    }

    /// With a runner, the entry is a stand-in that stays hidden for as long as that runner lives.
    pub(super) fn into_statement(
        self,
        runner: i64,
        hold: Option<&Hold>,
        replaces: Option<&str>,
    ) -> Statement {
        let Receipt { summary, signed } = self.receipt;
        let target_key = summary.target.as_deref().map(target_key);
        let task = self.task.as_ref();
        sql!(
            "INSERT INTO entries VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10,
                $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)",
            summary.id,
            runner,
            summary.ended.timestamp_micros(),
            summary.caller,
            summary.action,
            summary.target,
            target_key,
            summary.outcome,
            signed.hash.to_string(),
            signed.key_id,
            signed.signature,
            self.answer.into_bytes(),
            signed.turtle.into_bytes(),
            task.map(|task| task.id.as_bytes()),
            task.map(|task| task.context.as_bytes()),
            task.map(|task| task.state.as_str()),
            hold.map(|hold| hold.key.as_slice()),
            hold.map(|hold| hold.attempt),
            match self.on_retry {
                OnRetry::Replay => "replay",
                OnRetry::RunAgain => "run-again",
                OnRetry::Forget => "forget",
            },
            replaces,
        )
    }
}

impl Ledger {
    /// Records a call that holds no claim, such as one refused as a conflict.
    pub async fn record(&self, entry: Entry) -> Result<(), LedgerError> {
        self.database.write(entry.into_statement(NOBODY, None, None)).await.map(drop)
    }
}
