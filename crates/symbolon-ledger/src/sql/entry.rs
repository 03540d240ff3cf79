//! What a call leaves in the ledger.

use super::compression::compress;
use super::database::NOBODY;
use super::index;
use super::messages::Attempt;
use super::statement::{Statement, Transaction, sql};
use super::{Ledger, LedgerError, TaskHead};
use crate::receipt::{Draft, Receipt};

/// What a later message with the same id gets.
#[doc(hidden)]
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
#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct Entry {
    pub(super) receipt: Receipt,
    pub(super) answer: String,
    pub(super) task: Option<TaskHead>,
    on_retry: OnRetry,
    /// What else is written with it.
    pub(super) also: Vec<Statement>,
    /// What the receipt is found under, if that need not be read from its graph.
    keys: Option<Vec<i64>>,
}

impl Entry {
    /// The answer is stored as it is given, so it must hold no pod content.
    pub fn new(receipt: Receipt, answer: impl Into<String>) -> Self {
        Self {
            receipt,
            answer: answer.into(),
            task: None,
            on_retry: OnRetry::default(),
            keys: None,
            also: Vec::new(),
        }
    }

    /// Gives the draft that the receipt was signed from, which saves parsing the receipt.
    #[must_use]
    pub fn drafted_as(self, draft: &Draft) -> Self {
        let (message_id, sources) = draft.message_id_and_sources();
        let keys = index::keys(&self.receipt.summary, message_id, sources);
        Self { keys: Some(keys), ..self }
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
    pub(super) fn into_transaction(
        mut self,
        runner: i64,
        attempt: Option<&Attempt>,
        replaces: Option<&str>,
    ) -> Transaction {
        let message = attempt.map(|attempt| self.settle_message(runner, attempt));
        // A stand-in lets a change be sent, so it is written only while the claim is still ours.
        let (guard, message) = if runner == NOBODY { (None, message) } else { (message, None) };
        let stand_in =
            replaces.map(|id| sql!("DELETE FROM receipts WHERE id = $1 AND runner <> 0", id));
        let task = self.task.as_ref().map(|task| self.upsert_task(runner, task));
        let also = std::mem::take(&mut self.also);
        let keys = self.insert_keys(runner);
        let statements = [message, stand_in, task, Some(self.insert_receipt(runner))];
        Transaction {
            guard,
            statements: statements.into_iter().flatten().chain(keys).chain(also).collect(),
        }
    }

    /// A stand-in is indexed only if it comes to stand.
    fn insert_keys(&self, runner: i64) -> Vec<Statement> {
        if runner != NOBODY {
            return Vec::new();
        }
        let keys = self.keys.clone().unwrap_or_else(|| index::keys_of(&self.receipt));
        index::insert_keys(self.receipt.id(), &keys)
    }

    fn settle_message(&self, runner: i64, Attempt { key, id }: &Attempt) -> Statement {
        let receipt = match self.on_retry {
            OnRetry::Replay => Some(self.receipt.id()),
            OnRetry::RunAgain => None,
            OnRetry::Forget => {
                return sql!("DELETE FROM messages WHERE key = $1 AND attempt = $2", &key[..], *id);
            }
        };
        sql!(
            "UPDATE messages SET runner = $1, receipt = $2 WHERE key = $3 AND attempt = $4",
            runner,
            receipt,
            &key[..],
            *id,
        )
    }

    /// Under a stand-in the task keeps its state and body, and takes the stand-in's if its runner dies.
    fn upsert_task(&self, runner: i64, task: &TaskHead) -> Statement {
        sql!(
            "INSERT INTO tasks (id, owner, context, state, updated, runner, receipt, fallback)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (id) DO UPDATE SET
                 updated = excluded.updated, runner = excluded.runner, receipt = excluded.receipt,
                 fallback = excluded.fallback, interrupted = 0,
                 state = CASE WHEN excluded.runner = 0 THEN excluded.state ELSE tasks.state END,
                 body = CASE WHEN excluded.runner <> 0 THEN tasks.body END
             WHERE tasks.owner = excluded.owner",
            task.id.as_bytes(),
            self.receipt.caller().unwrap_or_default(),
            task.context.as_bytes(),
            task.state.as_str(),
            self.receipt.summary.ended.timestamp_micros(),
            runner,
            self.receipt.id(),
            (runner != NOBODY).then_some(task.state.as_str()),
        )
    }

    fn insert_receipt(self, runner: i64) -> Statement {
        let Receipt { summary, signed } = self.receipt;
        sql!(
            "INSERT INTO receipts (id, runner, ended, caller, action, target, outcome,
                 hash, key_id, signature, answer, turtle)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
            summary.id,
            runner,
            summary.ended.timestamp_micros(),
            summary.caller,
            summary.action,
            summary.target,
            summary.outcome,
            signed.hash.to_string(),
            signed.key_id,
            signed.signature,
            compress(self.answer),
            compress(signed.turtle),
        )
    }
}

impl Ledger {
    /// Records a call that holds no claim, such as one refused as a conflict.
    #[doc(hidden)]
    pub async fn record(&self, entry: Entry) -> Result<(), LedgerError> {
        self.database.check_writable().await?;
        self.database.write(entry.into_transaction(NOBODY, None, None)).await.map(drop)
    }
}
