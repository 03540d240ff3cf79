//! A message id runs once for each caller.

use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};
use symbolon_rdf::Digest;
use tokio::time::{Instant, sleep};

use super::database::NOBODY;
use super::statement::{Statement, key_of, random_id, sql, text_of};
use super::writer::Durability;
use super::{Claim, Ledger, LedgerError};

/// The outcome of a change that may or may not have happened.
pub(super) const OUTCOME_UNKNOWN: &str = "outcome-unknown";

const FIRST_BACKOFF: Duration = Duration::from_millis(5);
const LONGEST_BACKOFF: Duration = Duration::from_millis(200);

/// What the ledger knows of a message id.
#[doc(hidden)]
#[derive(Debug)]
pub enum Claimed {
    /// It is this caller's to run.
    Fresh(Claim),
    /// It has run, and this was the answer.
    Answered(String),
    /// The caller has used it for other content.
    Conflict,
    /// A live process is at work on it. This is its task's id, once it has saved one.
    Running(Option<String>),
    /// A change was sent and its result never recorded. This is the answer that says so.
    OutcomeUnknown(String),
    /// It has run, and retention has since removed the answer.
    Expired,
}

/// One attempt at one message.
#[derive(Debug, Clone, Copy)]
pub(super) struct Attempt {
    pub key: [u8; 32],
    pub id: i64,
}

/// A message id that has been claimed before.
struct Message {
    content: Vec<u8>,
    attempt: i64,
    runner: i64,
    /// What a retry gets once nobody is at work on it, unless that is a new run.
    settled: Option<Claimed>,
}

impl FromRow<'_, AnyRow> for Message {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let answer: Option<Vec<u8>> = row.try_get("answer")?;
        let answer = answer.map(text_of).transpose().map_err(sqlx::Error::decode)?;
        let outcome: Option<String> = row.try_get("outcome")?;
        let settled = row.try_get::<Option<String>, _>("receipt")?.map(|_| match answer {
            None => Claimed::Expired,
            Some(answer) if outcome.as_deref() == Some(OUTCOME_UNKNOWN) => {
                Claimed::OutcomeUnknown(answer)
            }
            Some(answer) => Claimed::Answered(answer),
        });
        Ok(Self {
            content: row.try_get("content")?,
            attempt: row.try_get("attempt")?,
            runner: row.try_get("runner")?,
            settled,
        })
    }
}

impl Ledger {
    /// Claims a message id for content with this digest.
    ///
    /// Anonymous callers cannot be told apart, so their ids are not remembered and always fresh.
    #[doc(hidden)]
    pub async fn claim(
        &self,
        caller: Option<&str>,
        message_id: &str,
        content: &Digest,
    ) -> Result<Claimed, LedgerError> {
        let Some(caller) = caller else {
            self.database.check_writable().await?;
            return Ok(Claimed::Fresh(Claim::new(self, None, None)));
        };
        self.claim_key(caller, key_of(&[caller, message_id]), *content.as_bytes()).await
    }

    pub(super) async fn claim_key(
        &self,
        caller: &str,
        key: [u8; 32],
        content: [u8; 32],
    ) -> Result<Claimed, LedgerError> {
        let attempt = Attempt { key, id: random_id() };
        let (ledger, caller) = (self.clone(), caller.to_owned());
        // In a task of its own, a claim that nobody waits for any more is still made, and so released.
        tokio::spawn(async move { ledger.try_claim(&caller, attempt, &content).await })
            .await
            .map_err(|error| LedgerError::Unconfirmed(error.to_string()))?
    }

    /// As `claim`, but waits up to `timeout` for a run in progress to end or to
    /// save its task.
    #[doc(hidden)]
    pub async fn claim_or_wait(
        &self,
        caller: Option<&str>,
        message_id: &str,
        content: &Digest,
        timeout: Duration,
    ) -> Result<Claimed, LedgerError> {
        Self::wait_for_claim(timeout, || self.claim(caller, message_id, content)).await
    }

    pub(super) async fn wait_for_claim<F: Future<Output = Result<Claimed, LedgerError>>>(
        timeout: Duration,
        claim: impl Fn() -> F,
    ) -> Result<Claimed, LedgerError> {
        let start = Instant::now();
        let mut pause = FIRST_BACKOFF;
        loop {
            match claim().await? {
                Claimed::Running(None) if start.elapsed() < timeout => sleep(pause).await,
                claimed => return Ok(claimed),
            }
            pause = LONGEST_BACKOFF.min(pause * 2);
        }
    }

    async fn try_claim(
        &self,
        caller: &str,
        attempt: Attempt,
        content: &[u8],
    ) -> Result<Claimed, LedgerError> {
        let runner = self.database.runner;
        let insert = sql!(
            "INSERT INTO messages VALUES ($1, $2, $3, $4, NULL) ON CONFLICT DO NOTHING",
            attempt.key.as_slice(),
            content,
            attempt.id,
            runner,
        );
        // On a full disk a retry still gets its answer.
        let room = match self.database.check_writable().await {
            Err(damage @ LedgerError::Damaged(_)) => return Err(damage),
            room => room,
        };
        if room.is_ok()
            && let Some(claim) = self.take(caller, attempt, insert).await?
        {
            return Ok(Claimed::Fresh(claim));
        }

        // A row that has gone, or that changes hands below, was just then being worked on.
        let Some(mut first) = self.message(&attempt.key).await? else {
            return room.map(|()| Claimed::Running(None));
        };
        if first.content != content {
            return Ok(Claimed::Conflict);
        }
        if self.database.is_alive(first.runner).await? {
            return self.task_at_work(first.runner, &attempt.key).await.map(Claimed::Running);
        }
        if first.runner != NOBODY {
            self.recover_runner(first.runner).await?;
            // The runner may have finished just before it ended.
            match self.message(&attempt.key).await? {
                Some(last) if last.attempt == first.attempt => first = last,
                _ => return Ok(Claimed::Running(None)),
            }
        }
        if let Some(settled) = first.settled {
            return Ok(settled);
        }

        room?;
        let take_over = sql!(
            "UPDATE messages SET attempt = $1, runner = $2
             WHERE key = $3 AND attempt = $4 AND receipt IS NULL",
            attempt.id,
            runner,
            attempt.key.as_slice(),
            first.attempt,
        );
        Ok(self
            .take(caller, attempt, take_over)
            .await?
            .map_or(Claimed::Running(None), Claimed::Fresh))
    }

    /// A claim promises nothing yet, so it need not wait for the disk.
    async fn take(
        &self,
        caller: &str,
        attempt: Attempt,
        statement: Statement,
    ) -> Result<Option<Claim>, LedgerError> {
        let claim = || Claim::new(self, Some(caller), Some(attempt));
        match self.database.write_as(Durability::Shared, statement.into()).await {
            Ok(changed) => Ok((changed > 0).then(claim)),
            Err(error) => {
                if matches!(error, LedgerError::Unconfirmed(_)) {
                    // Dropping it releases the row, if there is one.
                    drop(claim());
                }
                Err(error)
            }
        }
    }

    async fn task_at_work(&self, runner: i64, key: &[u8]) -> Result<Option<String>, LedgerError> {
        let text = "SELECT id FROM tasks WHERE runner <> 0 AND runner = $1 AND message = $2";
        self.database.read_one(sql!(text, runner, key)).await?.map(|(id,)| text_of(id)).transpose()
    }

    async fn message(&self, key: &[u8]) -> Result<Option<Message>, LedgerError> {
        let statement = sql!(
            "SELECT m.content, m.attempt, m.runner, m.receipt, r.outcome, r.answer
             FROM messages m LEFT JOIN receipts r ON r.id = m.receipt WHERE m.key = $1",
            key,
        );
        self.database.read_one(statement).await
    }
}
