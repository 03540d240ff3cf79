//! The right to run one message.

use std::time::Duration;

use chrono::Utc;

use super::database::NOBODY;
use super::messages::Attempt;
use super::statement::{Statement, sql};
use super::{Entry, Ledger, LedgerError, OnRetry, TaskHead};

const RELEASE_BACKOFF: Duration = Duration::from_millis(500);

/// The right to run one message, which ends with [`finish`](Self::finish).
///
/// If it is dropped instead, or the process dies, a retry runs the message again, unless it was
/// [marked as sent](Self::mark_sent).
#[doc(hidden)]
#[derive(Debug)]
pub struct Claim {
    ledger: Ledger,
    owner: String,
    rows: Rows,
}

/// The rows that name this process as their runner.
#[derive(Debug, Default)]
struct Rows {
    attempt: Option<Attempt>,
    task: Option<String>,
    stand_in: Option<String>,
    sent: bool,
}

impl Claim {
    pub(super) fn new(ledger: &Ledger, caller: Option<&str>, attempt: Option<Attempt>) -> Self {
        let owner = caller.unwrap_or_default().to_owned();
        Self { ledger: ledger.clone(), owner, rows: Rows { attempt, ..Rows::default() } }
    }

    /// Records that a change is about to be sent. Send it only if this succeeds.
    ///
    /// `unknown` is the `outcome-unknown` entry that stands if the claim is never finished. Until
    /// then it is hidden, and its task shows as last [saved](Self::save_task), or not at all.
    pub async fn mark_sent(&mut self, unknown: Entry) -> Result<(), LedgerError> {
        let database = &self.ledger.database;
        let earlier = self.rows.stand_in.replace(unknown.receipt.id().to_owned());
        if let Some(task) = &unknown.task {
            self.rows.task = Some(task.id.clone());
        }
        let transaction = unknown.on_retry(OnRetry::Replay).into_transaction(
            database.runner,
            self.rows.attempt.as_ref(),
            earlier.as_deref(),
        );
        database.write(transaction).await?;
        self.rows.sent = true;
        Ok(())
    }

    /// Stores the task as it is while work goes on, so that any replica can show or cancel it.
    pub async fn save_task(&mut self, head: &TaskHead, body: &str) -> Result<(), LedgerError> {
        self.rows.task = Some(head.id.clone());
        // The receipt of an earlier turn is let go; a stand-in for this turn is kept.
        let statement = sql!(
            "INSERT INTO tasks (id, owner, context, state, updated, runner, body, message)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
             ON CONFLICT (id) DO UPDATE SET
                 state = excluded.state, updated = excluded.updated, runner = excluded.runner,
                 body = excluded.body, message = excluded.message, interrupted = 0,
                 receipt = CASE WHEN tasks.fallback IS NOT NULL THEN tasks.receipt END
             WHERE tasks.owner = excluded.owner",
            head.id.as_bytes(),
            self.owner.as_str(),
            head.context.as_bytes(),
            head.state.as_str(),
            Utc::now().timestamp_micros(),
            self.ledger.database.runner,
            body.as_bytes(),
            self.rows.attempt.as_ref().map(|attempt| attempt.key.as_slice()),
        );
        self.ledger.database.write(statement).await.map(drop)
    }

    /// Takes over a task of the caller's that is in the state `from` and that nobody is at work on.
    /// Says whether there was one, so of two that race, one wins.
    ///
    /// The task names its runner from the same write on, so a crash cannot leave it working.
    pub async fn resume_task(
        &mut self,
        from: &str,
        head: &TaskHead,
        body: &str,
    ) -> Result<bool, LedgerError> {
        let statement = sql!(
            "UPDATE tasks SET
                 state = $1, updated = $2, runner = $3, body = $4, message = $5,
                 receipt = NULL, interrupted = 0, cancel = 0
             WHERE id = $6 AND owner = $7 AND runner = 0 AND state = $8",
            head.state.as_str(),
            Utc::now().timestamp_micros(),
            self.ledger.database.runner,
            body.as_bytes(),
            self.rows.attempt.as_ref().map(|attempt| attempt.key.as_slice()),
            head.id.as_bytes(),
            self.owner.as_str(),
            from,
        );
        let written = self.ledger.database.write(statement).await;
        // The loser of a race must not release the winner's task, which may be of this process too.
        if matches!(written, Ok(1..) | Err(LedgerError::Unconfirmed(_))) {
            self.rows.task = Some(head.id.clone());
        }
        Ok(written? > 0)
    }

    /// Writes the answer, task and receipt at once. Give the caller the answer only if this succeeds.
    pub async fn finish(mut self, entry: Entry) -> Result<(), LedgerError> {
        let Rows { attempt, task, stand_in, .. } = &self.rows;
        let other_task = task.clone().filter(|id| entry.task.as_ref().is_none_or(|t| t.id != *id));
        let transaction = entry.into_transaction(NOBODY, attempt.as_ref(), stand_in.as_deref());
        self.ledger.database.write(transaction).await?;
        self.rows = Rows { task: other_task, ..Rows::default() };
        Ok(())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let statements = self.rows.release(self.ledger.database.runner);
        // With no runtime the process is ending, which releases all that it holds.
        if !statements.is_empty()
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            runtime.spawn(write_until_done(self.ledger.clone(), statements));
        }
    }
}

impl Rows {
    /// What leaves the rows as the death of this process would. None of it touches a finished row.
    fn release(&self, runner: i64) -> Vec<Statement> {
        let receipt = self.stand_in.as_deref().map(|id| match self.sent {
            true => sql!("UPDATE receipts SET runner = 0 WHERE id = $1", id),
            false => sql!("DELETE FROM receipts WHERE id = $1 AND runner <> 0", id),
        });
        let task = self.task.as_deref().map(|id| interrupt_tasks(runner, Some(id)));
        let message = self.attempt.map(|attempt| {
            sql!(
                "UPDATE messages SET runner = 0, receipt = CASE WHEN $1 = 1 THEN receipt END
                 WHERE key = $2 AND attempt = $3 AND runner <> 0",
                i64::from(self.sent),
                attempt.key.as_slice(),
                attempt.id,
            )
        });
        [receipt, task, message].into_iter().flatten().collect()
    }
}

/// Ends a runner's tasks, or one of them: with the stand-in if there is one, or else as interrupted.
pub(super) fn interrupt_tasks(runner: i64, id: Option<&str>) -> Statement {
    sql!(
        "UPDATE tasks SET
             runner = 0, fallback = NULL, state = COALESCE(fallback, state),
             body = CASE WHEN fallback IS NULL THEN body END,
             interrupted = CASE WHEN fallback IS NULL THEN 1 ELSE 0 END
         WHERE runner <> 0 AND runner = $1 AND ($2 IS NULL OR id = $2)",
        runner,
        id.map(str::as_bytes),
    )
}

/// Other replicas see this process alive, so they would wait for ever on rows that it kept.
async fn write_until_done(ledger: Ledger, statements: Vec<Statement>) {
    for statement in statements {
        while ledger.database.write(statement.clone()).await.is_err() {
            let pause = tokio::time::sleep(RELEASE_BACKOFF);
            if ledger.closed.run_until_cancelled(pause).await.is_none() {
                return;
            }
        }
    }
}
