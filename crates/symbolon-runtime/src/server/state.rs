//! Opening an agent's ledger and key, and refusing to go on as if lost ones had never been.

use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use secrecy::ExposeSecret;
use symbolon_ledger::private;
use symbolon_rdf::Digest;
use url::Url;

use super::BuildError;
use crate::ledger::{Ledger, LedgerError, Location};
use crate::receipt::{KEY_FILE, KeyError, SigningKey};

/// The folder that has an empty file for each ledger that the agent has started on.
const STARTED: &str = "started";

/// Where an agent keeps its ledger and its key.
pub(crate) struct StateFiles {
    pub directory: PathBuf,
    pub location: Location,
    pub key_file: PathBuf,
    /// Whether a first start makes the key.
    pub makes_key: bool,
    /// Whether the operator says that this cannot be a first start.
    pub must_exist: bool,
    /// The size up to which a start reads the whole ledger for damage.
    pub checked_bytes: u64,
}

impl StateFiles {
    pub fn in_directory(directory: PathBuf) -> Self {
        Self {
            location: Location::Folder(directory.clone()),
            key_file: directory.join(KEY_FILE),
            directory,
            makes_key: true,
            must_exist: false,
            checked_bytes: u64::MAX,
        }
    }

    /// Opens both for a start. Only a first start makes them.
    pub async fn open(&self) -> Result<(Ledger, SigningKey), BuildError> {
        let ledger = self.open_ledger().await?;
        match self.begin(&ledger).await {
            Ok(key) => Ok((ledger, key)),
            Err(error) => {
                ledger.close().await;
                Err(self.with_remedy(error))
            }
        }
    }

    pub async fn open_ledger(&self) -> Result<Ledger, BuildError> {
        Ledger::open(&self.location).await.map_err(|error| self.with_remedy(error.into()))
    }

    async fn begin(&self, ledger: &Ledger) -> Result<SigningKey, BuildError> {
        if ledger.bytes().await? <= self.checked_bytes {
            ledger.check_pages(false).await?;
            ledger.check_gaps().await?;
        }
        let key = match self.existing_key(ledger).await? {
            Some(key) => key,
            None => {
                tracing::info!("this is a first start, on an empty ledger");
                match self.makes_key {
                    true => SigningKey::load_or_create(&self.key_file)?,
                    false => SigningKey::load(&self.key_file)?,
                }
            }
        };
        // A key that was copied back is listed for auditors again, unless its folder is read-only.
        let _ = key.ensure_listed(&self.key_file);
        // The clock is read before any call is stamped with it.
        ledger.horizon(Duration::ZERO).await?;
        // The mark comes last, so that a first start which is cut short can be repeated.
        ledger.publish_key(key.public()).await?;
        let mark = self.mark();
        if !mark.exists()
            && let Err(error) = private::create_folder(&self.directory.join(STARTED))
                .and_then(|()| private::create_file(&mark))
        {
            tracing::warn!(%error, "cannot note this start, so an emptied ledger would go unnoticed");
        }
        if let Ok(Some(time)) = ledger.take_restore_notice().await {
            tracing::warn!(
                "the ledger is a backup of {time}; a message from after that would run again"
            );
        }
        Ok(key)
    }

    /// The key of an agent that has started before, or `None` if none has.
    ///
    /// Every start publishes a key in the ledger, and none is ever removed.
    pub async fn existing_key(&self, ledger: &Ledger) -> Result<Option<SigningKey>, BuildError> {
        // It is read first, since another process may be making its first start.
        let has_started = self.mark().exists();
        if ledger.public_keys().await?.iter().next().is_some() {
            return SigningKey::load(&self.key_file).map(Some).map_err(lost_key);
        }
        if self.must_exist {
            return Err(BuildError::Lost(
                "the ledger is empty, and `must_exist` is set under [ledger]. Restore a backup, \
                 or remove that setting for a first start."
                    .into(),
            ));
        }
        if has_started {
            let cause = "it is empty, though this agent has started on it before";
            return Err(self.with_remedy(LedgerError::Damaged(cause.into()).into()));
        }
        Ok(None)
    }

    /// Makes the next start a first one.
    pub fn forget_start(&self) -> io::Result<()> {
        fs::remove_file(self.mark()).or_else(|error| {
            if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) }
        })
    }

    /// Naming another database is done on purpose, so each has a mark of its own.
    fn mark(&self) -> PathBuf {
        let name = match &self.location {
            Location::Postgres(url) => Url::parse(url.expose_secret().trim()).ok().map(|url| {
                let names = ["host", "port", "dbname", "options"];
                let place: Vec<_> =
                    url.query_pairs().filter(|(name, _)| names.contains(&&**name)).collect();
                let place = serde_json::json!([url.host_str(), url.port(), url.path(), place]);
                format!("postgres-{}", Digest::of_bytes(place.to_string()).to_hex())
            }),
            _ => None,
        };
        self.directory.join(STARTED).join(name.as_deref().unwrap_or("sqlite"))
    }

    fn with_remedy(&self, error: BuildError) -> BuildError {
        let BuildError::Ledger(error @ LedgerError::Damaged(_)) = error else { return error };
        let restore = match self.location {
            Location::Postgres(_) => "into an empty database, with `pg_restore`",
            _ => "with `symbolon ledger restore DIR FILE`",
        };
        BuildError::Lost(format!(
            "{error}. Restore a backup {restore}. Or start afresh with `symbolon ledger reset DIR`, \
             after which a message that has run can run again."
        ))
    }
}

fn lost_key(error: KeyError) -> BuildError {
    let (fault, first) = match &error {
        KeyError::Missing(path) => (format!("there is no signing key at {}", path.display()), ""),
        KeyError::Read(_, cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            return error.into();
        }
        _ => (error.to_string(), "remove the file and "),
    };
    BuildError::Lost(format!(
        "{fault}, though the ledger is in use. Restore the key from a backup; every replica must be \
         given a copy. Or {first}start afresh with `symbolon key new DIR`, whose key auditors and \
         callers must then be given."
    ))
}
