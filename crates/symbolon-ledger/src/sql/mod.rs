//! What an agent must not forget, and all that its replicas share.
//!
//! A call takes a claim on its message id, marks a change before sending it, and ends by
//! writing its answer, task and receipt at once. When a write returns, it is on disk.

mod claim;
mod compression;
mod database;
mod entry;
mod error;
mod export;
mod filter;
mod index;
mod log;
mod maintenance;
mod messages;
mod postgres;
mod postgres_url;
mod receipts;
mod registry;
mod sqlite;
mod statement;
mod tasks;
mod writer;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use chrono::Utc;
use secrecy::SecretString;
use tokio_util::sync::CancellationToken;

pub use self::claim::Claim;
use self::database::Database;
pub use self::entry::{Entry, OnRetry};
pub use self::error::LedgerError;
pub use self::export::{ExportError, export};
pub use self::filter::ReceiptFilter;
pub use self::log::{LogCheck, ReceiptCheck};
pub use self::messages::Claimed;
pub use self::receipts::ReceiptPage;
pub use self::registry::AcceptedOffer;
use self::statement::{random_id, sql};
pub use self::tasks::{StoredTask, TaskHead, TaskPage, TaskQuery, new_task_id};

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

    /// Succeeds if the database answers and, after a write has failed, takes one again.
    pub async fn ping(&self) -> Result<(), LedgerError> {
        if self.database.has_failed.load(Ordering::Relaxed) {
            // A proof that has expired is swept away with the others.
            self.first_use(&format!("trial {}", random_id()), Utc::now()).await?;
            self.database.has_failed.store(false, Ordering::Relaxed);
        }
        self.database.read::<(String,)>(sql!("SELECT id FROM public_keys LIMIT 1")).await.map(drop)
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
