//! Whether the ledger can take a call, and whether what it holds is intact.

use std::sync::atomic::Ordering;
use std::time::Duration;

use chrono::Utc;

use super::statement::{Transaction, random_id, sql};
use super::{Ledger, LedgerError};

/// A probe needs its answer sooner than a call does.
const PING_TIMEOUT: Duration = Duration::from_secs(5);

/// A disk that is nearly full still takes a small write, so a trial is as large as a large call.
const TRIAL_BYTES: usize = 512 << 10;

impl Ledger {
    /// Succeeds if a call could be recorded: the database answers, has shown no damage, has room
    /// and, after a write has failed, takes one again.
    pub async fn ping(&self) -> Result<(), LedgerError> {
        let timed_out = |_| Err(LedgerError::Read("the database did not answer in time".into()));
        tokio::time::timeout(PING_TIMEOUT, self.probe()).await.unwrap_or_else(timed_out)
    }

    async fn probe(&self) -> Result<(), LedgerError> {
        self.database.check_writable().await?;
        if self.database.has_failed.load(Ordering::Relaxed) {
            // A proof that has expired is swept away with the others.
            self.first_use(&format!("trial {}", random_id()), Utc::now()).await?;
            let insert = sql!("INSERT INTO trials (filler) VALUES ($1)", vec![0_u8; TRIAL_BYTES]);
            self.database.write(Transaction::of([insert, sql!("DELETE FROM trials")])).await?;
            self.database.has_failed.store(false, Ordering::Relaxed);
        }
        self.database.read::<(String,)>(sql!("SELECT id FROM public_keys LIMIT 1")).await.map(drop)
    }

    /// Reads every page of a SQLite file, and fails with [`LedgerError::Damaged`] if one is broken.
    /// If `is_thorough`, it also compares each index with its table.
    pub async fn check_pages(&self, is_thorough: bool) -> Result<(), LedgerError> {
        let Some(file) = self.database.file() else { return Ok(()) };
        match file.faults(is_thorough).await?.first() {
            Some(fault) => Err(LedgerError::Damaged(fault.replace('\n', " "))),
            None => Ok(()),
        }
    }
}
