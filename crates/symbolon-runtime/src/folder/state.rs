//! A folder's ledger, key and tokens.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Folder, FolderError};
use crate::ledger::{Ledger, Location, check_backup, replace_ledger};
use crate::receipt::{KeyError, KeySet, SigningKey};
use crate::server::{BuildError, SharedTokens, StateFiles};

impl Folder {
    /// Opens the ledger, without starting the agent.
    pub async fn open_ledger(&self) -> Result<Ledger, FolderError> {
        Ok(self.state_files()?.open_ledger().await?)
    }

    /// The callers' bearer tokens: those in the folder, and those that replicas put in the ledger.
    pub fn shared_tokens(&self, ledger: &Ledger) -> SharedTokens {
        SharedTokens::new(self.tokens(), ledger.clone())
    }

    /// How long receipts are kept, unless that is for ever.
    pub fn retention(&self) -> Option<Duration> {
        self.config.ledger.retention.map(|time| time.0)
    }

    /// Fails if a start would find that the ledger has been emptied, or that the key is lost.
    pub async fn check_state(&self, ledger: &Ledger) -> Result<(), FolderError> {
        self.state_files()?.existing_key(ledger).await?;
        Ok(())
    }

    /// Lets the agent start on an empty ledger. A SQLite ledger is moved to the folder that is
    /// given back; one in PostgreSQL is left as it is.
    pub fn reset_ledger(&self) -> Result<Option<PathBuf>, FolderError> {
        let state = self.state_files()?;
        let moved_to = match &state.location {
            Location::Folder(folder) => replace_ledger(folder, None).map_err(FolderError::input)?,
            _ => None,
        };
        state.forget_start().map_err(|error| FolderError::in_file(&state.directory, error))?;
        Ok(moved_to)
    }

    /// Fails unless a backup of a SQLite ledger is intact and, as far as keys tell, this agent's.
    pub async fn check_backup(&self, backup: &Path) -> Result<(), FolderError> {
        let folder = self.sqlite_folder()?;
        let used = check_backup(&folder, backup).await.map_err(FolderError::input)?;
        let path = self.signing_key_path();
        let mut own = KeySet::load(&SigningKey::public_file(&path)).unwrap_or_default();
        own.extend(SigningKey::load(&path).map(|key| key.public().clone()));
        if own.iter().next().is_none() || own.iter().any(|key| used.get(key.id()).is_some()) {
            return Ok(());
        }
        Err(FolderError::input(format!(
            "{} has never had one of this agent's keys, so it may be another agent's",
            backup.display()
        )))
    }

    /// Puts a backup in the place of a SQLite ledger, which is moved to the folder that is given
    /// back. It checks only the backup's pages; [`check_backup`](Self::check_backup) does the rest.
    pub fn restore_ledger(&self, backup: &Path) -> Result<Option<PathBuf>, FolderError> {
        replace_ledger(&self.sqlite_folder()?, Some(backup)).map_err(FolderError::input)
    }

    fn sqlite_folder(&self) -> Result<PathBuf, FolderError> {
        match self.ledger_location()? {
            Location::Folder(folder) => Ok(folder),
            _ => Err(FolderError::input(
                "a ledger in PostgreSQL is restored into an empty database, with `pg_restore`",
            )),
        }
    }

    pub(super) fn state_files(&self) -> Result<StateFiles, FolderError> {
        let location = self.ledger_location()?;
        // A key that was named must exist, and replicas that each made one could not be told apart
        // from impostors.
        let makes_key =
            matches!(location, Location::Folder(_)) && self.config.ledger.signing_key.is_none();
        Ok(StateFiles {
            location,
            key_file: self.signing_key_path(),
            makes_key,
            must_exist: self.config.ledger.must_exist,
            ..StateFiles::in_directory(self.state_dir())
        })
    }
}

impl From<BuildError> for FolderError {
    fn from(error: BuildError) -> Self {
        match error {
            BuildError::Key(KeyError::Write(..) | KeyError::Random(_)) | BuildError::Ledger(_) => {
                Self::unavailable(error)
            }
            _ => Self::input(error),
        }
    }
}
