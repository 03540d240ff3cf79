//! The few things that the ledger asks of SQLite or PostgreSQL.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::migrate::{Migrate, Migration, MigrationType, Migrator};
use sqlx::{FromRow, SqlStr};

use super::error::cause;
use super::log::Sequencer;
use super::postgres::Postgres;
use super::sqlite::Sqlite;
use super::sqlite_file::SqliteFile;
use super::statement::{Statement, Transaction, random_id};
use super::writer::Durability;
use super::{LedgerError, Location};

/// How long a caller waits for a connection or a lock before it is told that the ledger is down.
pub(super) const TIMEOUT: Duration = Duration::from_secs(10);

/// The `runner` of a row that no process is at work on.
pub(super) const NOBODY: i64 = 0;

pub(super) struct Database {
    /// Names this process in rows. It holds a lock by that name for as long as it lives.
    pub runner: i64,
    /// Set by a write that fails, until a trial write has succeeded.
    pub has_failed: AtomicBool,
    pub sequencer: Sequencer,
    pub location: Location,
    /// Set for good once the database has called its own pages corrupt, or a leaf is found missing.
    damage: OnceLock<LedgerError>,
    backend: Backend,
}

enum Backend {
    Sqlite(Sqlite),
    Postgres(Postgres),
}

impl Database {
    pub async fn open(location: &Location) -> Result<Self, LedgerError> {
        sqlx::any::install_default_drivers();
        let runner = random_id();
        let (place, backend) = match location {
            Location::Folder(folder) => {
                let backend = Sqlite::open(folder, runner).await;
                (folder.display().to_string(), backend.map(Backend::Sqlite))
            }
            Location::Postgres(url) => {
                ("PostgreSQL".to_owned(), Postgres::open(url, runner).await.map(Backend::Postgres))
            }
        };
        let backend = backend.map_err(|error| {
            LedgerError::of_damage(&error)
                .unwrap_or_else(|| LedgerError::Open { place, cause: cause(&error) })
        })?;
        Ok(Self {
            runner,
            has_failed: AtomicBool::new(false),
            location: location.clone(),
            damage: OnceLock::new(),
            sequencer: Sequencer::default(),
            backend,
        })
    }

    pub async fn read<Row>(&self, statement: Statement) -> Result<Vec<Row>, LedgerError>
    where
        Row: for<'row> FromRow<'row, AnyRow>,
    {
        let rows = match &self.backend {
            Backend::Sqlite(sqlite) => {
                with_timeout(statement.into_query().fetch_all(&sqlite.readers)).await
            }
            Backend::Postgres(postgres) => with_timeout(postgres.read(statement)).await,
        };
        let rows = rows.map_err(LedgerError::reading).inspect_err(|error| self.note(error))?;
        let read = rows.iter().map(Row::from_row);
        read.collect::<Result<_, _>>().map_err(|error| LedgerError::damaged(cause(&error)))
    }

    pub async fn read_one<Row>(&self, statement: Statement) -> Result<Option<Row>, LedgerError>
    where
        Row: for<'row> FromRow<'row, AnyRow>,
    {
        Ok(self.read(statement).await?.pop())
    }

    /// Runs a statement or a transaction, puts it on disk, and counts the rows that it changed.
    pub async fn write(&self, write: impl Into<Transaction>) -> Result<u64, LedgerError> {
        self.write_as(Durability::Synced, write.into()).await
    }

    pub async fn write_as(
        &self,
        durability: Durability,
        transaction: Transaction,
    ) -> Result<u64, LedgerError> {
        let written = match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.writer.write(durability, transaction).await,
            // The server groups concurrent commits by itself.
            Backend::Postgres(postgres) => postgres.write(transaction).await,
        };
        if written.is_ok() {
            self.sequencer.wake();
        }
        written.inspect_err(|error| {
            self.has_failed.store(true, Ordering::Relaxed);
            self.note(error);
        })
    }

    /// Fails if the ledger should take on no new call: it is damaged, or its disk is nearly full.
    pub async fn check_writable(&self) -> Result<(), LedgerError> {
        match (self.damage.get(), self.file()) {
            (Some(damage), _) => Err(damage.clone()),
            (None, Some(file)) => file.check_writable().await,
            (None, None) => Ok(()),
        }
    }

    pub fn note(&self, error: &LedgerError) {
        if matches!(error, LedgerError::Damaged(_)) && self.damage.set(error.clone()).is_ok() {
            tracing::error!(%error, "no call is taken from now on; stop, and restore a backup");
        }
    }

    pub fn file(&self) -> Option<&SqliteFile> {
        match &self.backend {
            Backend::Sqlite(sqlite) => Some(&sqlite.file),
            Backend::Postgres(_) => None,
        }
    }

    pub async fn compact(&self) -> Result<bool, LedgerError> {
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.file.rewrite().await,
            Backend::Postgres(postgres) => postgres.compact().await.map(|()| true),
        }
    }

    pub fn free_bytes(&self) -> Option<u64> {
        match &self.backend {
            Backend::Sqlite(sqlite) => Some(sqlite.free_bytes()),
            Backend::Postgres(_) => None,
        }
    }

    /// Whether that process still holds its lock.
    pub async fn is_alive(&self, runner: i64) -> Result<bool, LedgerError> {
        if runner == NOBODY || runner == self.runner {
            return Ok(runner == self.runner);
        }
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.is_alive(runner).map_err(sqlx::Error::Io),
            Backend::Postgres(postgres) => with_timeout(postgres.is_alive(runner)).await,
        }
        .map_err(LedgerError::reading)
    }

    /// Leaves no copy of deleted rows in the files that are ours to manage.
    pub async fn flush_deleted(&self) {
        if let Backend::Sqlite(sqlite) = &self.backend
            && let Err(error) = sqlite.truncate_wal().await
        {
            tracing::debug!(%error, "the write-ahead log was not emptied");
        }
    }

    pub async fn close(&self) {
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.close().await,
            Backend::Postgres(postgres) => postgres.close().await,
        }
    }
}

/// Gives up on a database that has stopped answering.
pub(super) async fn with_timeout<T>(
    work: impl Future<Output = sqlx::Result<T>>,
) -> sqlx::Result<T> {
    let timed_out = |_| Err(sqlx::Error::Io(std::io::ErrorKind::TimedOut.into()));
    tokio::time::timeout(TIMEOUT * 3, work).await.unwrap_or_else(timed_out)
}

/// Applies the scripts that the database has not seen. A script's version is its place, from 1.
pub(super) async fn migrate(
    connection: &mut impl Migrate,
    scripts: &[&'static str],
) -> sqlx::Result<()> {
    let migrations = (1..).zip(scripts).map(|(version, script)| {
        let script = SqlStr::from_static(script);
        Migration::new(version, "ledger".into(), MigrationType::Simple, script, false)
    });
    let mut migrator = Migrator::with_migrations(migrations.collect());
    // A program that embeds the agent may keep migrations of its own in the same database.
    migrator.dangerous_set_table_name("symbolon_migrations");
    Ok(migrator.run_direct(None, connection, false).await?)
}
