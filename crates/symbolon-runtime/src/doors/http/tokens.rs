//! Bearer tokens, kept as hashes in a directory.

use std::collections::hash_map::{Entry, HashMap};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use symbolon_rdf::Digest;

use super::auth::{AuthError, Authenticator, Credentials};
use crate::engine::Caller;

/// The version of a token's file.
const FORMAT: u32 = 1;
/// Lets secret scanners, and people, tell what a leaked token is.
const PREFIX: &str = "sym_";
const ID_LENGTH: usize = 12;
const MAX_NAME_LENGTH: usize = 64;
/// The names that mean something else: the caller of `--local`, and callers with no credential.
const RESERVED_NAMES: [&str; 2] = ["local", "anonymous"];

/// Callers' bearer tokens: one file for each, named by the token's hash.
///
/// The file is looked for at every request, so a token works as soon as it is issued and stops as
/// soon as it is revoked, whichever process did so.
#[derive(Debug, Clone)]
pub struct Tokens {
    directory: PathBuf,
    seen: Arc<Mutex<HashMap<PathBuf, Stored>>>,
}

/// What is known of a token, which is not the token.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct TokenInfo {
    /// The start of the token's hash, by which it can be revoked.
    pub id: String,
    /// Whose it is.
    pub caller: String,
    /// When it stops working.
    pub expires: DateTime<Utc>,
}

/// Why tokens could not be issued, listed or revoked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TokenError {
    /// The caller's name is not one that a token can stand for.
    #[error(
        "{0:?} cannot name a caller: use up to {MAX_NAME_LENGTH} ASCII letters, digits and `._@-`, \
         and neither `local` nor `anonymous`"
    )]
    Name(String),
    /// The lifetime is zero, or ends after the year 9999.
    #[error("a token must last at least a second, and expire before the year 10000")]
    Lifetime,
    /// The directory or a file in it could not be used.
    #[error("cannot use {}: {cause}", path.display())]
    Storage {
        /// The directory or file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Stored {
    format: u32,
    caller: String,
    expires: DateTime<Utc>,
}

impl Tokens {
    /// The tokens in a directory, which need not exist yet.
    pub fn in_directory(directory: impl Into<PathBuf>) -> Self {
        Self { directory: directory.into(), seen: Arc::default() }
    }

    /// Makes a token for a caller. Only its hash is kept, so it cannot be shown again.
    pub fn issue(&self, caller: &str, lifetime: Duration) -> Result<SecretString, TokenError> {
        check_name(caller)?;
        let expires = expiry(lifetime).ok_or(TokenError::Lifetime)?;
        let stored = Stored { format: FORMAT, caller: caller.to_owned(), expires };
        self.store(&stored).map_err(storage(&self.directory))
    }

    /// Every token, expired ones too, by caller and then by expiry.
    pub fn list(&self) -> Result<Vec<TokenInfo>, TokenError> {
        let mut tokens: Vec<_> = self.files()?.into_iter().map(|(_, token)| token).collect();
        tokens.sort_by(|a, b| (&a.caller, a.expires).cmp(&(&b.caller, b.expires)));
        Ok(tokens)
    }

    /// Revokes the token with this id, or all that this caller holds, and says which they were.
    pub fn revoke(&self, caller_or_id: &str) -> Result<Vec<TokenInfo>, TokenError> {
        let mut revoked = Vec::new();
        for (path, token) in self.files()? {
            if token.caller == caller_or_id || token.id == caller_or_id {
                fs::remove_file(&path).map_err(storage(&path))?;
                revoked.push(token);
            }
        }
        Ok(revoked)
    }

    fn store(&self, stored: &Stored) -> io::Result<SecretString> {
        let token = random_token()?;
        symbolon_ledger::private::create_folder(&self.directory)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        file.write_all(&serde_json::to_vec(stored)?)?;
        file.as_file().sync_all()?;
        file.persist(self.file_of(token.expose_secret()))?;
        Ok(token)
    }

    fn files(&self) -> Result<Vec<(PathBuf, TokenInfo)>, TokenError> {
        let entries = match fs::read_dir(&self.directory) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(storage(&self.directory))?,
        };
        let mut files = Vec::new();
        for entry in entries {
            let entry = entry.map_err(storage(&self.directory))?;
            let (path, name) = (entry.path(), entry.file_name());
            let Some(hash) = name.to_str().and_then(|name| name.strip_suffix(".json")) else {
                continue;
            };
            let Stored { caller, expires, .. } = read(&path).map_err(storage(&path))?;
            let id = hash.chars().take(ID_LENGTH).collect();
            files.push((path, TokenInfo { id, caller, expires }));
        }
        Ok(files)
    }

    /// A token has 256 random bits, so a fast hash is enough to keep it from being recovered.
    fn file_of(&self, token: &str) -> PathBuf {
        self.directory.join(Digest::of_bytes(token).to_hex() + ".json")
    }

    /// A token's file never changes, so after the first reading it need only still be there.
    fn find(&self, token: &str) -> io::Result<Stored> {
        let file = self.file_of(token);
        fs::metadata(&file)?;
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match seen.entry(file) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                let stored = read(new.key())?;
                new.insert(stored).clone()
            }
        })
    }
}

#[async_trait]
impl Authenticator for Tokens {
    fn scheme(&self) -> &str {
        "Bearer"
    }

    async fn authenticate(&self, request: &Credentials<'_>) -> Result<Option<Caller>, AuthError> {
        match self.find(request.token()) {
            Ok(stored) if stored.expires <= Utc::now() => {
                Err(AuthError::Invalid(format!("the token expired at {}", stored.expires)))
            }
            Ok(stored) => Ok(Some(Caller::named(stored.caller))),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(AuthError::Unavailable(format!("cannot read tokens: {error}"))),
        }
    }

    fn is_withdrawn(&self, token: &str) -> bool {
        !self.find(token).is_ok_and(|stored| stored.expires > Utc::now())
    }
}

pub(crate) fn random_token() -> io::Result<SecretString> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes)).into())
}

/// A name has no colon, so a token can never stand for a WebID.
fn check_name(name: &str) -> Result<(), TokenError> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._@-".contains(c));
    if plain && (1..=MAX_NAME_LENGTH).contains(&name.len()) && !RESERVED_NAMES.contains(&name) {
        Ok(())
    } else {
        Err(TokenError::Name(name.to_owned()))
    }
}

fn expiry(lifetime: Duration) -> Option<DateTime<Utc>> {
    let lifetime = TimeDelta::from_std(lifetime).ok().filter(|time| time.num_seconds() > 0)?;
    let expires = Utc::now().checked_add_signed(lifetime)?.trunc_subsecs(0);
    (chrono::Datelike::year(&expires) < 10_000).then_some(expires)
}

fn read(path: &Path) -> io::Result<Stored> {
    let stored: Stored = serde_json::from_slice(&fs::read(path)?)?;
    if stored.format != FORMAT {
        return Err(io::Error::other(format!("token format {} is not known", stored.format)));
    }
    Ok(stored)
}

fn storage(path: &Path) -> impl FnOnce(io::Error) -> TokenError {
    move |cause| TokenError::Storage { path: path.to_owned(), cause }
}
