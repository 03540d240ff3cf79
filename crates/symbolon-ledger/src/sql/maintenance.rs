//! Settling what dead processes left, and removing what is past its time.

use std::sync::{Arc, Weak};
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use tokio_util::sync::CancellationToken;

use super::claim::interrupt_tasks;
use super::database::Database;
use super::statement::{Statement, sql};
use super::{Ledger, LedgerError};

const INTERVAL: Duration = Duration::from_secs(600);

/// Rows removed at once; calls get their turn in between.
const BATCH: i64 = 500;

/// A proof is kept this long past its expiry, for replicas whose clocks are behind.
const CLOCK_SKEW: TimeDelta = TimeDelta::minutes(5);

impl Ledger {
    /// From now until the ledger is closed or dropped, removes expired proofs and, if there is a
    /// `retention`, the receipts, answers and tasks that are older than that.
    pub fn retain(&self, retention: impl Into<Option<Duration>>) {
        tokio::spawn(sweep_periodically(
            Arc::downgrade(&self.database),
            self.closed.clone(),
            retention.into(),
        ));
    }

    /// Removes the receipts, answers and tasks of calls that ended before a time, and counts the
    /// receipts. Message ids, protocols, policies, public keys and the log's leaves stay.
    pub async fn prune(&self, before: DateTime<Utc>) -> Result<u64, LedgerError> {
        self.recover().await?;
        self.delete_all(sql!(
            "DELETE FROM tasks WHERE id IN
                 (SELECT id FROM tasks WHERE updated < $1 AND runner = 0 LIMIT $2)",
            before.timestamp_micros(),
        ))
        .await?;
        self.expire_receipts(before).await
    }

    /// Settles the work of every process that has died.
    pub(super) async fn recover(&self) -> Result<(), LedgerError> {
        let runners = sql!(
            "SELECT runner FROM receipts WHERE runner <> 0
             UNION SELECT runner FROM tasks WHERE runner <> 0"
        );
        for (runner,) in self.database.read(runners).await? {
            if !self.database.is_alive(runner).await? {
                self.recover_runner(runner).await?;
            }
        }
        Ok(())
    }

    /// Lets a dead runner's stand-ins stand, and ends its tasks.
    pub(super) async fn recover_runner(&self, runner: i64) -> Result<(), LedgerError> {
        let reveal = "UPDATE receipts SET runner = 0 WHERE runner <> 0 AND runner = $1";
        self.database.write(sql!(reveal, runner)).await?;
        self.database.write(interrupt_tasks(runner, None)).await.map(drop)
    }

    async fn sweep(&self, retention: Option<Duration>) -> Result<(), LedgerError> {
        let now = Utc::now();
        self.delete_all(sql!(
            "DELETE FROM proofs WHERE key IN (SELECT key FROM proofs WHERE expires < $1 LIMIT $2)",
            (now - CLOCK_SKEW).timestamp_micros(),
        ))
        .await?;
        let horizon =
            retention.and_then(|age| now.checked_sub_signed(TimeDelta::from_std(age).ok()?));
        if let Some(horizon) = horizon {
            let receipts = self.prune(horizon).await?;
            tracing::debug!(receipts, "removed what was past retention");
        }
        Ok(())
    }

    /// Repeats a deletion whose last parameter is its `LIMIT`, until nothing is left.
    async fn delete_all(&self, deletion: Statement) -> Result<u64, LedgerError> {
        let deletion = deletion.bind(BATCH);
        let mut total = 0;
        loop {
            let deleted = self.database.write(deletion.clone()).await?;
            total += deleted;
            if deleted < BATCH.unsigned_abs() {
                return Ok(total);
            }
        }
    }
}

async fn sweep_periodically(
    database: Weak<Database>,
    closed: CancellationToken,
    retention: Option<Duration>,
) {
    let interval = retention.unwrap_or(INTERVAL).clamp(Duration::from_secs(1), INTERVAL);
    let sweeps = async {
        while let Some(database) = database.upgrade() {
            let swept = Ledger { database, closed: closed.clone() }.sweep(retention).await;
            if let Err(error) = swept {
                tracing::warn!(%error, "old records were not removed");
            }
            tokio::time::sleep(interval).await;
        }
    };
    closed.run_until_cancelled(sweeps).await;
}
