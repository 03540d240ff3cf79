//! The SQLite file as a whole: whether it is in place and intact, and the room that it takes.

use std::fs::{self, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::Utc;
use rusqlite::{Connection, OpenFlags};

use super::LedgerError;
use super::database::TIMEOUT;
use super::error::failed;
use crate::private;

/// New calls are refused with less room than this, which is kept for those under way and for pruning.
const MARGIN: u64 = 2 << 20;

/// Something else may fill the disk, so on one with little room a file holds some back.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 2 << 20;
const LITTLE_ROOM: u64 = 1 << 30;

/// With less room than this, space is given back in small steps, since each needs some first.
const TIGHT: u64 = 64 << 20;
const STEP_PAGES: u32 = 2048;
const TIGHT_STEP_PAGES: u32 = 64;
/// Lets calls write between two steps.
const STEP_PAUSE: Duration = Duration::from_millis(20);

/// Writers wait while a checkpoint waits for readers.
const CHECKPOINT_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub(super) struct SqliteFile {
    path: PathBuf,
    write_ahead_log: PathBuf,
    identity: (u64, u64),
}

impl SqliteFile {
    pub fn new(path: &Path) -> io::Result<Self> {
        let identity = identity(&path.metadata()?);
        Ok(Self { path: path.to_owned(), write_ahead_log: beside(path, "-wal"), identity })
    }

    /// The bytes on disk.
    pub fn size(&self) -> u64 {
        length(&self.path) + length(&self.write_ahead_log)
    }

    /// Fails unless a new call could be recorded, and would stay so.
    pub async fn check_writable(&self) -> Result<(), LedgerError> {
        // SQLite would go on writing to a file that no longer has a name.
        let is_same = |file: Metadata| identity(&file) == self.identity && file.len() > 0;
        if !self.path.metadata().is_ok_and(is_same) {
            return Err(LedgerError::Damaged("its file was deleted, emptied or replaced".into()));
        }
        // What the write-ahead log holds has yet to be copied into the file.
        if self.room() >= MARGIN + length(&self.write_ahead_log) {
            return Ok(());
        }
        let has_room = self.run(|file, connection| {
            checkpoint(connection)?;
            let reusable = number(connection, "freelist_count")? * number(connection, "page_size")?;
            Ok(file.room() >= MARGIN / 4 && file.room() + reusable >= MARGIN)
        });
        if has_room.await? { Ok(()) } else { Err(LedgerError::Write("its disk is full".into())) }
    }

    /// What is wrong with the file's pages and, if `is_thorough`, with its indexes.
    pub async fn faults(&self, is_thorough: bool) -> Result<Vec<String>, LedgerError> {
        self.run(move |_, connection| faults(connection, is_thorough)).await
    }

    /// Whether a large write might not fit.
    pub fn is_tight(&self) -> bool {
        self.room() < TIGHT + length(&self.write_ahead_log)
    }

    /// Gives free pages back to the disk, and empties the write-ahead log of what was deleted.
    pub async fn release_space(&self) -> Result<(), LedgerError> {
        self.run(|file, connection| {
            release_reserve_if_full(&file.path);
            let mut free_pages = u64::MAX;
            loop {
                checkpoint(connection)?;
                // The file of an earlier version gives nothing back until it is compacted.
                let before =
                    std::mem::replace(&mut free_pages, number(connection, "freelist_count")?);
                if free_pages == 0 || free_pages >= before {
                    return Ok(());
                }
                let pages = if file.is_tight() { TIGHT_STEP_PAGES } else { STEP_PAGES };
                connection.pragma(None, "incremental_vacuum", pages, |_| Ok(()))?;
                std::thread::sleep(STEP_PAUSE);
            }
        })
        .await
    }

    /// Sets room aside for pruning, if the disk has little but can spare it.
    pub fn keep_reserve(&self) -> io::Result<()> {
        let reserve = self.path.with_file_name(RESERVE);
        if !(3 * MARGIN..LITTLE_ROOM).contains(&self.room()) || length(&reserve) > 0 {
            return Ok(());
        }
        // A file system that compresses would give zeros no room.
        let mut filler = vec![0; RESERVE_BYTES];
        getrandom::fill(&mut filler).map_err(io::Error::other)?;
        private::create_file(&reserve)?.write_all(&filler)
    }

    /// Writes the file anew, and says whether there was room for that.
    pub async fn rewrite(&self) -> Result<bool, LedgerError> {
        self.release_space().await?;
        self.run(|file, connection| {
            let used = number(connection, "page_count")? - number(connection, "freelist_count")?;
            // The new pages pass through a temporary file and the write-ahead log.
            if file.room() < 2 * used * number(connection, "page_size")? + MARGIN {
                return Ok(false);
            }
            connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL; VACUUM")?;
            checkpoint(connection).map(|()| true)
        })
        .await
    }

    /// Copies the ledger, as it is at one moment, into an empty file.
    pub async fn copy_into(&self, copy: &Path) -> Result<(), LedgerError> {
        let not_text = || LedgerError::Backup("the file's name is not UTF-8".into());
        let copy = copy.to_str().ok_or_else(not_text)?.to_owned();
        let copied = self.run(move |_, connection| {
            connection.execute("VACUUM INTO ?1", [&copy])?;
            let mark = "INSERT OR REPLACE INTO times VALUES ('backup', ?1)";
            Connection::open(&copy)?.execute(mark, [Utc::now().timestamp_micros()]).map(drop)
        });
        copied.await.map_err(|error| match error {
            LedgerError::Write(cause) => LedgerError::Backup(cause),
            other => other,
        })
    }

    fn room(&self) -> u64 {
        room(&self.path)
    }

    /// Does slow work on a connection of its own, so that no call's write queues behind it.
    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self, &Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, LedgerError> {
        let file = self.clone();
        let done = tokio::task::spawn_blocking(move || {
            let connection =
                Connection::open_with_flags(&file.path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.busy_timeout(TIMEOUT)?;
            connection.execute_batch("PRAGMA secure_delete = ON; PRAGMA fullfsync = ON")?;
            work(&file, &connection)
        });
        done.await.map_err(|error| LedgerError::Unconfirmed(error.to_string()))?.map_err(failed)
    }
}

/// Lets a ledger be opened and pruned on a disk that has no room left.
pub(super) fn release_reserve_if_full(database: &Path) {
    if room(database) < MARGIN {
        // Most ledgers have none.
        let _ = fs::remove_file(database.with_file_name(RESERVE));
    }
}

pub(super) fn faults(connection: &Connection, is_thorough: bool) -> rusqlite::Result<Vec<String>> {
    let mut found = Vec::new();
    let check = if is_thorough { "integrity_check" } else { "quick_check" };
    connection.pragma_query(None, check, |row| row.get(0).map(|line: String| found.push(line)))?;
    found.retain(|line| line != "ok");
    Ok(found)
}

/// The name of one of the files that SQLite keeps beside a database.
pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

pub(super) fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

/// A reader that takes long keeps the write-ahead log as it is, until the next checkpoint.
fn checkpoint(connection: &Connection) -> rusqlite::Result<()> {
    connection.busy_timeout(CHECKPOINT_TIMEOUT)?;
    connection.pragma(None, "wal_checkpoint", "TRUNCATE", |_| Ok(()))?;
    connection.busy_timeout(TIMEOUT)
}

fn number(connection: &Connection, pragma: &str) -> rusqlite::Result<u64> {
    connection.pragma_query_value(None, pragma, |row| row.get(0)).map(i64::unsigned_abs)
}

/// The bytes that are free on a file's disk, or plenty if that cannot be told.
pub(super) fn room(path: &Path) -> u64 {
    #[cfg(unix)]
    if let Ok(disk) = rustix::fs::statvfs(path)
        && disk.f_blocks > 0
    {
        return disk.f_bavail.saturating_mul(disk.f_frsize).min(u64::MAX / 2);
    }
    u64::MAX / 2
}

fn identity(file: &Metadata) -> (u64, u64) {
    #[cfg(unix)]
    return (std::os::unix::fs::MetadataExt::dev(file), std::os::unix::fs::MetadataExt::ino(file));
    #[cfg(not(unix))]
    return (0, 0);
}
