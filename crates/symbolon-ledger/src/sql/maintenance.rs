//! Removing what is past its time, and giving its room back.

use std::sync::{Arc, Weak};
use std::time::Duration;

use chrono::{DateTime, Utc};
use tokio_util::sync::CancellationToken;

use super::clock::{Clock, before};
use super::database::Database;
use super::log::unless_unwritable;
use super::sqlite_file::SqliteFile;
use super::statement::{Statement, Transaction, sql};
use super::{Ledger, LedgerError};

const INTERVAL: Duration = Duration::from_secs(600);

/// Rows removed at once; calls get their turn in between.
pub(super) const BATCH: i64 = 500;

/// A proof is kept this long past its expiry, for replicas whose clocks are behind.
const CLOCK_SKEW: Duration = Duration::from_secs(300);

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
        // On a full disk, what the dead have left waits for the room that this makes.
        unless_unwritable(self.recover().await)?;
        self.prune_approvals(before).await?;
        let tasks = self.delete_all(sql!(
            "DELETE FROM tasks WHERE id IN
                 (SELECT id FROM tasks WHERE updated < $1 AND runner = 0 LIMIT $2)",
            before.timestamp_micros(),
        ));
        let (tasks, receipts) = (tasks.await?, self.expire_receipts(before).await?);
        if tasks + receipts > 0 {
            self.release_space().await?;
            self.keep_reserve();
        }
        Ok(receipts)
    }

    /// Writes the tables anew, which leaves nothing of what was removed. It says whether the disk had
    /// room for that. Calls wait meanwhile, and are refused after ten seconds.
    pub async fn compact(&self) -> Result<bool, LedgerError> {
        self.database.compact().await
    }

    /// The bytes that the ledger takes on disk.
    pub async fn bytes(&self) -> Result<u64, LedgerError> {
        if let Some(file) = self.database.file() {
            return Ok(file.size());
        }
        let tables = sql!(
            "SELECT CAST(COALESCE(SUM(pg_total_relation_size(c.oid)), 0) AS BIGINT)
             FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
             WHERE c.relkind = 'r' AND n.nspname = current_schema()"
        );
        Ok(self.database.read_one(tables).await?.map_or(0, |(bytes,)| i64::unsigned_abs(bytes)))
    }

    /// Takes what was deleted out of SQLite's files. PostgreSQL vacuums by itself.
    pub(super) async fn release_space(&self) -> Result<(), LedgerError> {
        let Some(file) = self.database.file() else { return Ok(()) };
        file.release_space().await
    }

    /// Writes the removal of up to `batch` rows, and counts the rows that it changed.
    ///
    /// Removing takes room before it gives any. If the disk has too little, this lowers `batch` and
    /// gives `None`, for the caller to try again.
    pub(super) async fn remove(
        &self,
        batch: &mut i64,
        removal: impl Into<Transaction>,
    ) -> Result<Option<u64>, LedgerError> {
        let file = self.database.file();
        // Where room cannot be made, the write may still fit, and otherwise says why not.
        if file.is_some_and(SqliteFile::is_tight) {
            let _ = self.release_space().await;
        }
        match self.database.write(removal).await {
            Err(LedgerError::Write(_)) if file.is_some() && *batch > 1 => {
                let _ = self.release_space().await;
                *batch = (*batch / 4).max(1);
                Ok(None)
            }
            written => written.map(Some),
        }
    }

    async fn sweep(
        &self,
        retention: Option<Duration>,
        clock: &mut Clock,
    ) -> Result<(), LedgerError> {
        let was_in_doubt = clock.is_in_doubt;
        let now = clock.now(self).await?;
        if let Some(retention) = retention {
            if clock.is_in_doubt && !was_in_doubt {
                tracing::info!(
                    since = %now,
                    "the agent was stopped, or the clock has leapt; retention catches up in a day"
                );
            }
            let receipts = self.prune(before(now, retention)).await?;
            tracing::debug!(receipts, "removed what was past retention");
        }
        self.delete_all(sql!(
            "DELETE FROM proofs WHERE key IN (SELECT key FROM proofs WHERE expires < $1 LIMIT $2)",
            before(now, CLOCK_SKEW).timestamp_micros(),
        ))
        .await?;
        self.keep_reserve();
        Ok(())
    }

    fn keep_reserve(&self) {
        if let Some(Err(error)) = self.database.file().map(SqliteFile::keep_reserve) {
            tracing::warn!(%error, "no room was set aside for pruning");
        }
    }

    /// Repeats a deletion whose last parameter is its `LIMIT`, until nothing is left.
    async fn delete_all(&self, deletion: Statement) -> Result<u64, LedgerError> {
        let (mut batch, mut total) = (BATCH, 0);
        loop {
            let limited = deletion.clone().bind(batch);
            let Some(deleted) = self.remove(&mut batch, limited).await? else { continue };
            total += deleted;
            if deleted < batch.unsigned_abs() {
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
        let (mut clock, mut is_first) = (Clock::default(), true);
        while let Some(database) = database.upgrade() {
            let ledger = Ledger { database, closed: closed.clone() };
            let mut swept = ledger.sweep(retention, &mut clock).await;
            // Calls delete too, and a long reader may have kept the last sweep from finishing.
            if !std::mem::take(&mut is_first) {
                swept = swept.and(ledger.release_space().await);
            }
            drop(ledger);
            if let Err(error) = swept {
                tracing::warn!(%error, "old records were not removed");
            }
            tokio::time::sleep(interval).await;
        }
    };
    closed.run_until_cancelled(sweeps).await;
}
