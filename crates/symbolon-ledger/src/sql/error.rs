//! Why the ledger could not do as asked.

/// A failure of the ledger. No variant holds the database's URL.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum LedgerError {
    /// It could not be reached, created or migrated.
    #[error("cannot open the ledger in {place}: {cause}")]
    Open {
        /// The folder, or `PostgreSQL`.
        place: String,
        /// What went wrong.
        cause: String,
    },
    /// A read failed.
    #[error("the ledger cannot be read: {0}")]
    Read(String),
    /// A write failed, and took no effect.
    #[error("the ledger cannot be written: {0}")]
    Write(String),
    /// The database did not answer a write, which may yet have taken effect.
    #[error("the ledger cannot be written: the database did not answer: {0}")]
    Unconfirmed(String),
    /// It has lost what it held, or holds what it never wrote.
    #[error("the ledger is damaged: {0}")]
    Damaged(String),
    /// A backup could not be made or restored.
    #[error("{0}")]
    Backup(String),
    /// A page token that no listing gave.
    #[error("the page token is not one that this agent gave")]
    PageToken,
}

impl LedgerError {
    pub(super) fn reading(error: sqlx::Error) -> Self {
        Self::of_damage(&error).unwrap_or_else(|| Self::Read(cause(&error)))
    }

    pub(super) fn writing(error: sqlx::Error) -> Self {
        if let Some(damage) = Self::of_damage(&error) {
            return damage;
        }
        match error {
            sqlx::Error::Database(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed => {
                Self::Write(cause(&error))
            }
            _ => Self::Unconfirmed(cause(&error)),
        }
    }

    pub(super) fn damaged(what: impl std::fmt::Display) -> Self {
        Self::Damaged(what.to_string())
    }

    /// The error, if the database says that its own pages are corrupt, or its file is lost.
    pub(super) fn of_damage(error: &sqlx::Error) -> Option<Self> {
        use sqlx::migrate::MigrateError::{Execute, ExecuteMigration};
        match error {
            sqlx::Error::Database(fault) => {
                let is_corrupt = CORRUPT.contains(&&*fault.code()?);
                is_corrupt.then(|| Self::damaged(fault.message()))
            }
            sqlx::Error::Io(error) => error.get_ref()?.downcast_ref().cloned(),
            sqlx::Error::Migrate(error) => match &**error {
                // SQLite's general code here means that the tables are there already.
                ExecuteMigration(sqlx::Error::Database(fault), 1)
                    if fault.code().as_deref() == Some("1") =>
                {
                    Some(Self::damaged("it has lost the record of its version"))
                }
                Execute(error) | ExecuteMigration(error, _) => Self::of_damage(error),
                _ => None,
            },
            _ => None,
        }
    }
}

/// SQLite's codes for a corrupt page, a file that is no database and a corrupt index, and then
/// PostgreSQL's for corrupt data and a corrupt index.
const CORRUPT: [&str; 5] = ["11", "26", "779", "XX001", "XX002"];

/// The error of a write to SQLite, which has then taken no effect.
pub(super) fn failed(error: rusqlite::Error) -> LedgerError {
    use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
    match error.sqlite_error_code() {
        Some(DatabaseCorrupt | NotADatabase) => LedgerError::damaged(error),
        _ => LedgerError::Write(error.to_string()),
    }
}

/// Says what happened in terms of the database, not of the driver.
pub(super) fn cause(error: &sqlx::Error) -> String {
    use sqlx::migrate::MigrateError;
    match error {
        sqlx::Error::Database(error) => error.message().to_owned(),
        sqlx::Error::Io(error) => error.to_string(),
        sqlx::Error::PoolTimedOut => "no connection to the database is to be had".to_owned(),
        sqlx::Error::PoolClosed => "it is closed".to_owned(),
        sqlx::Error::Migrate(error) => match &**error {
            MigrateError::VersionMissing(version) => {
                format!("a newer Symbolon has migrated it to version {version}; upgrade this one")
            }
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => cause(error),
            other => other.to_string(),
        },
        other => other.to_string(),
    }
}
