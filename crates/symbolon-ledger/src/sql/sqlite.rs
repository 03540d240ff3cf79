//! The ledger as a SQLite file. A process shows that it lives by holding a lock on a file.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::OpenFlags;
use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Connection, Executor};

use super::database::{TIMEOUT, migrate};
use super::writer::Writer;
use crate::private;

const MIGRATIONS: &[&str] = &[
    include_str!("../../migrations/sqlite/0001_ledger.sql"),
    include_str!("../../migrations/sqlite/0002_answers.sql"),
    include_str!("../../migrations/sqlite/0003_log.sql"),
];

const DATABASE: &str = "ledger.sqlite";
const START_LOCK: &str = "ledger.lock";
const RUNNERS: &str = "runners";

/// Each reader is a thread with a page cache of 2 MB.
const READERS: u32 = 4;

// The size holds only for a new file. A receipt takes about 2 kB, so larger pages are often half empty.
const FILE_SETTINGS: &str = "
    PRAGMA busy_timeout = 10000;
    PRAGMA page_size = 2048;
    PRAGMA journal_mode = WAL;";

// `fullfsync` is what it takes to reach the disk on macOS; elsewhere it does nothing.
const WRITER_SETTINGS: &str = "
    PRAGMA busy_timeout = 10000;
    PRAGMA fullfsync = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 33554432;";

pub(super) struct Sqlite {
    pub readers: AnyPool,
    pub writer: Writer,
    runners: PathBuf,
    liveness: LivenessLock,
}

impl Sqlite {
    pub async fn open(folder: &Path, runner: i64) -> sqlx::Result<Self> {
        let folder = std::path::absolute(folder)?;
        let runners = folder.join(RUNNERS);
        let file = folder.join(DATABASE);
        let options = connect_options(&file)?;
        let (_start_lock, liveness) = tokio::task::spawn_blocking(move || prepare(&folder, runner))
            .await
            .map_err(io::Error::other)??;

        let mut connection = AnyConnection::connect_with(&options).await?;
        connection.execute(FILE_SETTINGS).await?;
        migrate(&mut connection, MIGRATIONS).await?;
        let writer = Writer::start(connect_writer(&file).map_err(io::Error::other)?)?;
        connection.close().await?;

        let readers = AnyPoolOptions::new()
            .max_connections(READERS)
            .acquire_timeout(TIMEOUT)
            .test_before_acquire(false)
            .connect_lazy_with(options);
        Ok(Self { readers, writer, runners, liveness })
    }

    pub fn is_alive(&self, runner: i64) -> io::Result<bool> {
        is_locked(&self.runners.join(runner.to_string()))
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
fn prepare(folder: &Path, runner: i64) -> io::Result<(File, LivenessLock)> {
    let runners = folder.join(RUNNERS);
    private::create_folder(&runners)?;
    let start_lock = private::lock(&folder.join(START_LOCK))?;

    // Closing a file drops all of this process's locks on it, so one that exists is never opened.
    let database = folder.join(DATABASE);
    if !database.try_exists()? {
        private::create_file(&database)?;
    }
    for entry in fs::read_dir(&runners)? {
        let path = entry?.path();
        if !is_locked(&path)? {
            // It is only litter, and its owner may be removing it too.
            let _ = fs::remove_file(path);
        }
    }
    let path = runners.join(runner.to_string());
    Ok((start_lock, LivenessLock { _lock: private::lock(&path)?, path }))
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
