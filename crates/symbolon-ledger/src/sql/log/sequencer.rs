//! What follows a commit, in batches: placing its leaves, and storing the subtrees that they fill.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use super::STORED_LEVEL;
use crate::sql::database::Database;
use crate::sql::statement::{Transaction, sql};
use crate::sql::{Ledger, LedgerError};

/// How long commits are gathered. Whoever needs a leaf sooner sequences it.
const DELAY: Duration = Duration::from_millis(250);

/// Comes first in each transaction that updates leaves, so that replicas take turns.
pub(super) const LOCK_LOG: &str = "UPDATE log SET origin = origin";

/// One process's part in keeping the log.
#[derive(Default)]
pub(in crate::sql) struct Sequencer {
    written: watch::Sender<()>,
    /// Anyone may ask for a proof, and all of them together get one connection.
    pub(super) hashing: Mutex<()>,
}

impl Sequencer {
    /// Notes a commit, which may have added a leaf.
    pub fn wake(&self) {
        self.written.send_replace(());
    }
}

impl Ledger {
    /// Follows this process's commits until the ledger is closed or dropped.
    pub(in crate::sql) fn start_sequencer(&self) {
        let written = self.database.sequencer.written.subscribe();
        let work = follow(Arc::downgrade(&self.database), self.closed.clone(), written);
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(work));
    }

    /// Gives each leaf that has no index the next one, whichever replica wrote it.
    ///
    /// In SQLite, which has one writer, a leaf has its index from the start.
    pub(in crate::sql) async fn sequence(&self) -> Result<(), LedgerError> {
        let waiting = sql!("SELECT receipt FROM leaves WHERE seq IS NULL ORDER BY seq LIMIT 1");
        if self.database.read_one::<(String,)>(waiting).await?.is_none() {
            return Ok(());
        }
        let append = sql!(
            "UPDATE leaves SET seq = batch.seq FROM (
                 SELECT receipt, (SELECT COALESCE(MAX(seq), -1) FROM leaves)
                     + row_number() OVER (ORDER BY receipt) AS seq
                 FROM leaves WHERE seq IS NULL
             ) AS batch WHERE leaves.receipt = batch.receipt AND leaves.seq IS NULL"
        );
        let statements = vec![sql!(LOCK_LOG), append];
        self.database.write(Transaction { guard: None, statements }).await.map(drop)
    }

    /// `stored` is the size up to which this process knows the subtrees to be stored.
    async fn catch_up(&self, stored: &mut u64) -> Result<(), LedgerError> {
        self.sequence().await?;
        let full = self.size().await? >> STORED_LEVEL << STORED_LEVEL;
        if full != *stored {
            self.root(full).await?;
            *stored = full;
        }
        Ok(())
    }
}

async fn follow(
    database: Weak<Database>,
    closed: CancellationToken,
    mut written: watch::Receiver<()>,
) {
    let mut stored = 0;
    while written.changed().await.is_ok() {
        tokio::time::sleep(DELAY).await;
        written.mark_unchanged();
        let Some(database) = database.upgrade() else { return };
        let ledger = Ledger { database, closed: closed.clone() };
        if let Err(error) = ledger.catch_up(&mut stored).await {
            tracing::warn!(%error, "the log is behind its receipts");
        }
    }
}
