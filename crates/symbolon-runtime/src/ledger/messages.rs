//! A message id runs once for each caller.

use std::time::Duration;

use symbolon_rdf::Digest;
use tokio::time::{Instant, sleep};

use super::statement::{Statement, key_of, random_id, sql, text_of};
use super::writer::Durability;
use super::{Claim, Ledger, LedgerError};
use crate::receipt::OUTCOME_UNKNOWN;

const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// What the ledger knows of a message id.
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
pub(super) struct Hold {
    pub key: [u8; 32],
    pub attempt: i64,
}

/// Content, attempt, runner and receipt id; then that receipt's outcome and answer.
type MessageRow = (Vec<u8>, i64, i64, Option<String>, Option<String>, Option<Vec<u8>>);

impl Ledger {
    /// Claims a message id for content with this digest.
    ///
    /// Anonymous callers cannot be told apart, so their ids are not remembered and always fresh.
    pub async fn claim(
        &self,
        caller: Option<&str>,
        message_id: &str,
        content: &Digest,
    ) -> Result<Claimed, LedgerError> {
        let Some(caller) = caller else {
            return Ok(Claimed::Fresh(Claim::new(self, None, None)));
        };
        let hold = Hold { key: key_of(&[caller, message_id]), attempt: random_id() };
        let content = *content.as_bytes();
        let (ledger, caller) = (self.clone(), caller.to_owned());
        // In a task of its own, a claim that nobody waits for any more is still made, and so released.
        tokio::spawn(async move { ledger.contend(&caller, hold, &content).await })
            .await
            .map_err(|error| LedgerError::Unconfirmed(error.to_string()))?
    }

    /// As [`claim`](Self::claim), but waits up to `patience` for a run in progress to end or to
    /// save its task.
    pub async fn claim_or_wait(
        &self,
        caller: Option<&str>,
        message_id: &str,
        content: &Digest,
        patience: Duration,
    ) -> Result<Claimed, LedgerError> {
        let start = Instant::now();
        let mut pause = FIRST_PAUSE;
        loop {
            match self.claim(caller, message_id, content).await? {
                Claimed::Running(None) if start.elapsed() < patience => sleep(pause).await,
                claimed => return Ok(claimed),
            }
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    async fn contend(
        &self,
        caller: &str,
        hold: Hold,
        content: &[u8],
    ) -> Result<Claimed, LedgerError> {
        let runner = self.database.runner;
        let insert = sql!(
            "INSERT INTO messages VALUES ($1, $2, $3, $4, NULL) ON CONFLICT DO NOTHING",
            hold.key.as_slice(),
            content,
            hold.attempt,
            runner,
        );
        if let Some(claim) = self.take(caller, hold, insert).await? {
            return Ok(Claimed::Fresh(claim));
        }

        // A row that has gone, or that changes hands below, was just then being worked on.
        let Some((first_content, attempt, holder, receipt, outcome, answer)) =
            self.message(&hold.key).await?
        else {
            return Ok(Claimed::Running(None));
        };
        if first_content != content {
            return Ok(Claimed::Conflict);
        }
        if self.database.is_alive(holder).await? {
            return self.task_at_work(holder, &hold.key).await.map(Claimed::Running);
        }
        if receipt.is_some() {
            self.bury(holder).await?;
            return Ok(match answer.map(text_of).transpose()? {
                None => Claimed::Expired,
                Some(answer) if outcome.as_deref() == Some(OUTCOME_UNKNOWN) => {
                    Claimed::OutcomeUnknown(answer)
                }
                Some(answer) => Claimed::Answered(answer),
            });
        }

        let take_over = sql!(
            "UPDATE messages SET attempt = $1, runner = $2
             WHERE key = $3 AND attempt = $4 AND receipt IS NULL",
            hold.attempt,
            runner,
            hold.key.as_slice(),
            attempt,
        );
        Ok(self.take(caller, hold, take_over).await?.map_or(Claimed::Running(None), Claimed::Fresh))
    }

    /// A claim promises nothing yet, so it need not wait for the disk.
    async fn take(
        &self,
        caller: &str,
        hold: Hold,
        statement: Statement,
    ) -> Result<Option<Claim>, LedgerError> {
        let claim = || Claim::new(self, Some(caller), Some(hold));
        match self.database.write_as(Durability::Shared, statement).await {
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

    async fn message(&self, key: &[u8]) -> Result<Option<MessageRow>, LedgerError> {
        let statement = sql!(
            "SELECT m.content, m.attempt, m.runner, m.receipt, r.outcome, r.answer
             FROM messages m LEFT JOIN receipts r ON r.id = m.receipt WHERE m.key = $1",
            key,
        );
        self.database.read_one(statement).await
    }
}
