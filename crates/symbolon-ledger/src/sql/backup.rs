//! Copying a ledger, and putting a copy or an empty one in its place.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use percent_encoding::percent_decode_str;
use rusqlite::{Connection, OpenFlags};
use secrecy::SecretString;
use tempfile::NamedTempFile;
use tokio::process::Command;

use super::sqlite::{DATABASE, RUNNERS, lock_unused};
use super::sqlite_file::{beside, faults};
use super::statement::sql;
use super::{Ledger, LedgerError, Location, postgres_url};
use crate::private;
use crate::receipt::KeySet;

impl Ledger {
    /// Writes the ledger, as it is at one moment, to a new file with mode 0600. Agents may go on
    /// meanwhile. The file is a SQLite database or, for PostgreSQL, an archive of `pg_dump`'s.
    pub async fn back_up(&self, file: &Path) -> Result<(), LedgerError> {
        let failed = |error| LedgerError::Backup(format!("{}: {error}", file.display()));
        if file.exists() {
            return Err(failed(io::ErrorKind::AlreadyExists.into()));
        }
        let draft = draft_of(file).map_err(failed)?;
        if let Some(sqlite) = self.database.file() {
            sqlite.copy_into(draft.path()).await?;
        } else if let Location::Postgres(url) = &self.database.location {
            let schema = sql!("SELECT CAST(quote_ident(current_schema()) AS TEXT)");
            let (schema,): (String,) = self.database.read_one(schema).await?.unwrap_or_default();
            dump(url, &schema, draft.path()).await.map_err(failed)?;
        }
        persist(draft, file).map_err(failed)
    }

    /// When the backup that this ledger was restored from was taken. It is told only once.
    #[doc(hidden)]
    pub async fn take_restore_notice(&self) -> Result<Option<DateTime<Utc>>, LedgerError> {
        let mark = self.database.read_one(sql!("SELECT time FROM times WHERE name = 'backup'"));
        let Some((time,)) = mark.await? else { return Ok(None) };
        self.database.write(sql!("DELETE FROM times WHERE name = 'backup'")).await?;
        Ok(DateTime::from_timestamp_micros(time))
    }
}

impl Location {
    /// Whether opening it would find a ledger, or the loss of one, and not make one. A database
    /// server cannot be asked without opening it, so it counts as having one.
    pub fn has_ledger(&self) -> bool {
        match self {
            Self::Folder(folder) => [DATABASE, RUNNERS].iter().any(|it| folder.join(it).exists()),
            Self::Postgres(_) => true,
        }
    }
}

/// Replaces the SQLite ledger in a folder by a backup or, with none, lets the next start make an
/// empty one. What was there is moved to a new folder within it, which is given back.
pub fn replace_ledger(
    folder: &Path,
    backup: Option<&Path>,
) -> Result<Option<PathBuf>, LedgerError> {
    let failed = |error: io::Error| {
        LedgerError::Backup(format!("cannot replace the ledger in {}: {error}", folder.display()))
    };
    let _lock = lock_unused(folder).map_err(failed)?;
    let database = folder.join(DATABASE);
    let copy = backup.map(|backup| checked_copy(backup, &database)).transpose()?;
    let moved_to = set_aside(folder).map_err(failed)?;
    match copy {
        Some(copy) => persist(copy, &database),
        None if folder.join(RUNNERS).exists() => fs::remove_dir_all(folder.join(RUNNERS)),
        None => Ok(()),
    }
    .map_err(failed)?;
    Ok(moved_to)
}

/// Checks a SQLite backup as a ledger is checked, on a copy in the folder, and gives the keys that
/// its agent has started with.
pub async fn check_backup(folder: &Path, backup: &Path) -> Result<KeySet, LedgerError> {
    let failed = |cause: &dyn std::fmt::Display| {
        LedgerError::Backup(format!("{} cannot be restored: {cause}", backup.display()))
    };
    let scratch = private::create_folder(folder).and_then(|()| tempfile::tempdir_in(folder));
    let scratch = scratch.map_err(|error| failed(&error))?;
    replace_ledger(scratch.path(), Some(backup))?;
    let ledger = Ledger::open(&Location::Folder(scratch.path().to_owned())).await;
    let ledger = ledger.map_err(|error| failed(&error))?;
    let found = futures::try_join!(ledger.check_log(), ledger.public_keys());
    ledger.close().await;
    let (log, keys) = found.map_err(|error| failed(&error))?;
    log.problems.first().map_or(Ok(keys), |problem| Err(failed(problem)))
}

/// Copies a backup beside the database, and checks the copy.
fn checked_copy(backup: &Path, database: &Path) -> Result<NamedTempFile, LedgerError> {
    let failed = |cause: String| {
        LedgerError::Backup(format!("{} cannot be restored: {cause}", backup.display()))
    };
    let copy = draft_of(database).and_then(|mut copy| {
        io::copy(&mut File::open(backup)?, copy.as_file_mut())?;
        Ok(copy)
    });
    let copy = copy.map_err(|error| failed(error.to_string()))?;
    let check = || {
        let connection =
            Connection::open_with_flags(copy.path(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // Any other database would be taken for a ledger that is yet to be migrated.
        connection.prepare("SELECT version FROM symbolon_migrations")?;
        faults(&connection, true)
    };
    match check().map_err(|error| failed(error.to_string()))?.into_iter().next() {
        Some(fault) => Err(failed(fault)),
        None => Ok(copy),
    }
}

/// The write-ahead log goes too, since SQLite would apply it to whatever file came next.
fn set_aside(folder: &Path) -> io::Result<Option<PathBuf>> {
    let names = ["", "-wal", "-shm"].map(|suffix| beside(Path::new(DATABASE), suffix));
    let names: Vec<_> = names.iter().filter(|name| folder.join(name).exists()).collect();
    if names.is_empty() {
        return Ok(None);
    }
    let aside = folder.join(Utc::now().format("replaced-%Y%m%dT%H%M%S%.3fZ").to_string());
    private::create_folder(&aside)?;
    for name in names {
        fs::rename(folder.join(name), aside.join(name))?;
    }
    Ok(Some(aside))
}

/// Runs `pg_dump`. The password goes by its environment, since anyone can read a command line.
async fn dump(url: &SecretString, schema: &str, file: &Path) -> io::Result<()> {
    let mut url = postgres_url::parse(url)?;
    let in_query = url.query_pairs().find(|(name, _)| name == "password").map(|(_, it)| it);
    let before_host = url.password().map(|it| percent_decode_str(it).decode_utf8_lossy());
    let password = in_query.or(before_host).map(String::from);
    // It fails only for a URL that can have no password.
    let _ = url.set_password(None);
    // The other parameters keep their spelling, since `pg_dump` reads no `+` as a space.
    let pairs = url.query().unwrap_or_default().split('&');
    let pairs: Vec<_> = pairs.filter(|it| !it.is_empty() && !it.starts_with("password=")).collect();
    let query = pairs.join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));

    let mut command = Command::new("pg_dump");
    command.args([
        "--format=custom",
        "--no-password",
        "--schema",
        schema,
        "--dbname",
        url.as_str(),
    ]);
    command.arg("--file").arg(file).envs(password.map(|password| ("PGPASSWORD", password)));
    let output = command.output().await;
    let output =
        output.map_err(|error| io::Error::other(format!("cannot run pg_dump: {error}")))?;
    if output.status.success() {
        return Ok(());
    }
    Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
}

/// A private file in the same folder, so that nobody takes half a copy for a whole one.
fn draft_of(file: &Path) -> io::Result<NamedTempFile> {
    let file = std::path::absolute(file)?;
    let folder = file.parent().unwrap_or(&file);
    private::create_folder(folder)?;
    NamedTempFile::new_in(folder)
}

fn persist(draft: NamedTempFile, file: &Path) -> io::Result<()> {
    draft.as_file().sync_all()?;
    let folder = draft.path().with_file_name("");
    draft.persist_noclobber(file)?;
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
