//! The ledger as a SQLite file. A process shows that it lives by holding a lock on a file.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::OpenFlags;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Connection, Executor};

use super::LedgerError;
use super::database::{TIMEOUT, migrate};
use super::sqlite_file::{SqliteFile, length, release_reserve_if_full};
use super::writer::Writer;
use crate::private;

const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/sqlite/0001_ledger.sql"),
    include_str!("../../migrations/sqlite/0002_answers.sql"),
    include_str!("../../migrations/sqlite/0003_log.sql"),
    include_str!("../../migrations/sqlite/0004_operation.sql"),
    include_str!("../../migrations/sqlite/0005_approvals.sql"),
    include_str!("../../migrations/sqlite/0006_task_filters.sql"),
];

pub(super) const DATABASE: &str = "ledger.sqlite";
const START_LOCK: &str = "ledger.lock";
/// It is made once the database is, so with this folder alone the ledger is lost, and not new.
pub(super) const RUNNERS: &str = "runners";

/// Each reader is a thread with a page cache of 2 MB.
const READERS: u32 = 4;

// A receipt takes about 2 kB, so larger pages are often half empty. The vacuum lets a file shrink
// without a second copy, which a full disk has no room for.
const NEW_FILE_SETTINGS: &str = "
    PRAGMA page_size = 2048;
    PRAGMA auto_vacuum = INCREMENTAL;";

const FILE_SETTINGS: &str = "
    PRAGMA busy_timeout = 10000;
    PRAGMA journal_mode = WAL;";

// `fullfsync` is what it takes to reach the disk on macOS; elsewhere it does nothing.
const WRITER_SETTINGS: &str = "
    PRAGMA busy_timeout = 10000;
    PRAGMA fullfsync = ON;
    PRAGMA secure_delete = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 33554432;";

pub(super) struct Sqlite {
    pub readers: AnyPool,
    pub writer: Writer,
    pub file: SqliteFile,
    runners: PathBuf,
    liveness: LivenessLock,
}

impl Sqlite {
    pub async fn open(folder: &Path, runner: i64) -> sqlx::Result<Self> {
        let folder = std::path::absolute(folder)?;
        let runners = folder.join(RUNNERS);
        let file = folder.join(DATABASE);
        let options = connect_options(&file)?;
        let prepared = tokio::task::spawn_blocking(move || prepare(&folder));
        let _start_lock = prepared.await.map_err(io::Error::other)??;

        let mut connection = AnyConnection::connect_with(&options).await?;
        if length(&file) == 0 {
            connection.execute(NEW_FILE_SETTINGS).await?;
        }
        connection.execute(FILE_SETTINGS).await?;
        let liveness = join_runners(&runners, runner)?;
        migrate(&mut connection, MIGRATIONS).await?;
        let writer = Writer::start(connect_writer(&file).map_err(io::Error::other)?)?;
        connection.close().await?;

        let readers = AnyPoolOptions::new()
            .max_connections(READERS)
            .acquire_timeout(TIMEOUT)
            .test_before_acquire(false)
            .connect_lazy_with(options);
        Ok(Self { readers, writer, file: SqliteFile::new(&file)?, runners, liveness })
    }

    pub fn free_bytes(&self) -> u64 {
        super::sqlite_file::room(&self.runners)
    }

    pub fn is_alive(&self, runner: i64) -> io::Result<bool> {
        is_locked(&self.runners.join(runner.to_string()))
    }

    /// Writers wait meanwhile, so it soon gives up on a reader that is in the way.
    pub async fn truncate_wal(&self) -> io::Result<()> {
        const TRUNCATE: &str = "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)";
        let file = self.runners.with_file_name(DATABASE);
        let truncate = move || connect_writer(&file)?.execute_batch(TRUNCATE);
        tokio::task::spawn_blocking(truncate).await?.map_err(io::Error::other)
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
        self.liveness.remove();
    }
}

fn connect_writer(file: &Path) -> rusqlite::Result<rusqlite::Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = rusqlite::Connection::open_with_flags(file, flags)?;
    connection.execute_batch(WRITER_SETTINGS)?;
    // A first read opens the write-ahead log, which then outlasts the other connections.
    connection.execute_batch("PRAGMA schema_version")?;
    Ok(connection)
}

fn connect_options(file: &Path) -> sqlx::Result<AnyConnectOptions> {
    let path = percent_encode(file.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    Ok(format!("sqlite:{path}").parse::<AnyConnectOptions>()?.disable_statement_logging())
}

/// Makes the files. SQLite cannot switch to WAL or migrate in two processes at once, so the
/// returned lock is held until that is done.
fn prepare(folder: &Path) -> io::Result<File> {
    let start_lock = lock_folder(folder)?;
    let database = folder.join(DATABASE);
    let exists = database.try_exists()?;
    // Opening an empty file would also delete its write-ahead log, which may be all that is left.
    if length(&database) == 0 && folder.join(RUNNERS).exists() {
        let fault =
            format!("{} is {}", database.display(), if exists { "empty" } else { "missing" });
        return Err(io::Error::other(LedgerError::Damaged(fault)));
    }
    // Closing a file drops all of this process's locks on it, so one that exists is never opened.
    if !exists {
        private::create_file(&database)?;
    }
    release_reserve_if_full(&database);
    Ok(start_lock)
}

fn lock_folder(folder: &Path) -> io::Result<File> {
    private::create_folder(folder)?;
    private::lock(&folder.join(START_LOCK))
}

/// Keeps processes from opening the ledger, and fails if one has it open.
pub(super) fn lock_unused(folder: &Path) -> io::Result<File> {
    let start_lock = lock_folder(folder)?;
    if folder.join(RUNNERS).exists() {
        for entry in fs::read_dir(folder.join(RUNNERS))? {
            if is_locked(&entry?.path())? {
                return Err(io::Error::other("an agent or a command has it open; stop it first"));
            }
        }
    }
    Ok(start_lock)
}

fn join_runners(runners: &Path, runner: i64) -> io::Result<LivenessLock> {
    private::create_folder(runners)?;
    for entry in fs::read_dir(runners)? {
        let path = entry?.path();
        if !is_locked(&path)? {
            // It is only litter, and its owner may be removing it too.
            let _ = fs::remove_file(path);
        }
    }
    let path = runners.join(runner.to_string());
    Ok(LivenessLock { _lock: private::lock(&path)?, path })
}

fn is_locked(path: &Path) -> io::Result<bool> {
    match File::open(path).map(|file| file.try_lock_shared()) {
        Ok(Ok(())) => Ok(false),
        Ok(Err(TryLockError::WouldBlock)) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Ok(Err(TryLockError::Error(error))) | Err(error) => Err(error),
    }
}

/// A locked file. The system releases the lock however the process ends.
struct LivenessLock {
    _lock: File,
    path: PathBuf,
}

impl LivenessLock {
    fn remove(&self) {
        // If it stays, the next start sweeps it up.
        let _ = fs::remove_file(&self.path);
    }
}

impl Drop for LivenessLock {
    fn drop(&mut self) {
        self.remove();
    }
}
