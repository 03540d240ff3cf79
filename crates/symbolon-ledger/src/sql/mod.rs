//! What an agent must not forget, and all that its replicas share.
//!
//! A call takes a claim on its message id, marks a change before sending it, and ends by
//! writing its answer, task and receipt at once. When a write returns, it is on disk.

mod approvals;
mod backup;
mod claim;
mod clock;
mod compression;
mod database;
mod entry;
mod error;
mod export;
mod filter;
mod health;
mod index;
mod log;
mod maintenance;
mod messages;
mod postgres;
mod postgres_url;
mod receipts;
mod recovery;
mod registry;
mod sqlite;
mod sqlite_file;
mod statement;
mod tasks;
mod tokens;
mod writer;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use secrecy::SecretString;
use tokio_util::sync::CancellationToken;

pub use self::approvals::{ApprovalState, NewApproval, StoredApproval};
pub use self::backup::{check_backup, replace_ledger};
pub use self::claim::Claim;
use self::database::Database;
pub use self::entry::{Entry, OnRetry};
pub use self::error::LedgerError;
pub use self::export::{ExportError, export};
pub use self::filter::ReceiptFilter;
pub use self::log::{LogCheck, ReceiptCheck};
pub use self::messages::Claimed;
pub use self::receipts::ReceiptPage;
pub use self::recovery::CutOff;
pub use self::registry::AcceptedOffer;
pub use self::tasks::{StoredTask, TaskHead, TaskPage, TaskQuery, new_task_id};
pub use self::tokens::StoredToken;

/// Where a ledger is kept.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Location {
    /// In SQLite, in a folder that processes on one machine may share.
    Folder(PathBuf),
    /// In the PostgreSQL database at a `postgres://` URL.
    Postgres(SecretString),
}

/// An open ledger. Clones share its connections.
#[derive(Clone)]
pub struct Ledger {
    database: Arc<Database>,
    closed: CancellationToken,
}

impl Ledger {
    /// Opens the ledger, creating or migrating its tables. Any number of processes may do so at once.
    pub async fn open(location: &Location) -> Result<Self, LedgerError> {
        let database = Arc::new(Database::open(location).await?);
        let ledger = Self { database, closed: CancellationToken::new() };
        ledger.start_sequencer();
        Ok(ledger)
    }

    /// The space that is left on the ledger's disk, where that can be told.
    pub fn free_bytes(&self) -> Option<u64> {
        self.database.free_bytes()
    }

    /// Closes the connections of every clone. Unfinished claims then count as those of a dead process.
    pub async fn close(&self) {
        self.closed.cancel();
        self.database.close().await;
    }
}

impl fmt::Debug for Ledger {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Ledger").finish_non_exhaustive()
    }
}
