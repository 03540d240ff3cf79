//! The few things that the ledger asks of SQLite or PostgreSQL.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::migrate::{Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, AnyPool, FromRow, SqlStr};

use super::error::cause;
use super::postgres::Postgres;
use super::sqlite::Sqlite;
use super::statement::{Statement, random_id};
use super::writer::Durability;
use super::{LedgerError, Location};

/// How long a caller waits for a connection or a lock before it is told that the ledger is down.
pub(super) const PATIENCE: Duration = Duration::from_secs(10);

/// The `runner` of a row that no process is at work on.
pub(super) const NOBODY: i64 = 0;

pub(super) struct Database {
    /// Names this process in rows. It holds a lock by that name for as long as it lives.
    pub runner: i64,
    /// Set by a write that fails, until a trial write has succeeded.
    pub in_doubt: AtomicBool,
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
        let backend = backend.map_err(|error| LedgerError::Open { place, cause: cause(&error) })?;
        Ok(Self { runner, in_doubt: AtomicBool::new(false), backend })
    }

    pub async fn read<Row>(&self, statement: Statement) -> Result<Vec<Row>, LedgerError>
    where
        Row: for<'row> FromRow<'row, AnyRow>,
    {
        let rows = in_time(statement.into_query().fetch_all(self.pool())).await;
        rows.and_then(|rows| rows.iter().map(Row::from_row).collect()).map_err(LedgerError::reading)
    }

    pub async fn read_one<Row>(&self, statement: Statement) -> Result<Option<Row>, LedgerError>
    where
        Row: for<'row> FromRow<'row, AnyRow>,
    {
        Ok(self.read(statement).await?.pop())
    }

    /// Runs one statement, puts it on disk, and counts the rows that it changed.
    pub async fn write(&self, statement: Statement) -> Result<u64, LedgerError> {
        self.write_as(Durability::Synced, statement).await
    }

    pub async fn write_as(
        &self,
        durability: Durability,
        statement: Statement,
    ) -> Result<u64, LedgerError> {
        let written = match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.writer.write(durability, statement).await,
            // The server groups concurrent commits by itself.
            Backend::Postgres(postgres) => in_time(statement.into_query().execute(&postgres.pool))
                .await
                .map(|done| done.rows_affected())
                .map_err(LedgerError::writing),
        };
        written.inspect_err(|_| self.in_doubt.store(true, Ordering::Relaxed))
    }

    /// Whether that process still holds its lock.
    pub async fn is_alive(&self, runner: i64) -> Result<bool, LedgerError> {
        if runner == NOBODY || runner == self.runner {
            return Ok(runner == self.runner);
        }
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.is_alive(runner).map_err(sqlx::Error::Io),
            Backend::Postgres(postgres) => in_time(postgres.is_alive(runner)).await,
        }
        .map_err(LedgerError::reading)
    }

    pub async fn close(&self) {
        self.pool().close().await;
        match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.leave().await,
            Backend::Postgres(postgres) => postgres.leave().await,
        }
    }

    fn pool(&self) -> &AnyPool {
        match &self.backend {
            Backend::Sqlite(sqlite) => &sqlite.readers,
            Backend::Postgres(postgres) => &postgres.pool,
        }
    }
}

/// Gives up on a database that has stopped answering.
pub(super) async fn in_time<T>(work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    let timed_out = |_| Err(sqlx::Error::Io(std::io::ErrorKind::TimedOut.into()));
    tokio::time::timeout(PATIENCE * 3, work).await.unwrap_or_else(timed_out)
}

/// Applies the scripts that the database has not seen. A script's version is its place, from 1.
pub(super) async fn migrate(
    connection: &mut AnyConnection,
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
