//! Bearer tokens, kept as hashes in a directory.

use std::collections::HashSet;
use std::collections::hash_map::{Entry, HashMap};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use symbolon_ledger::private;
use symbolon_rdf::Digest;

use super::auth::{AuthError, Authenticator, Credentials};
use crate::engine::Caller;
use crate::ledger::LedgerError;

/// The version of a token's file.
const FORMAT: u32 = 1;
/// Lets secret scanners, and people, tell what a leaked token is.
pub(super) const PREFIX: &str = "sym_";
const TOKEN_FILE: &str = ".json";
const MARK_FILE: &str = ".shared";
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
    seen: Arc<Mutex<HashMap<PathBuf, TokenInfo>>>,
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
    /// The ledger, through which replicas share tokens, could not be used.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
}

#[derive(Serialize, Deserialize)]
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
        Ok(sorted(self.by_hash()?.into_values()))
    }

    /// Revokes the token with this id, or all that this caller holds, and says which they were.
    pub fn revoke(&self, caller_or_id: &str) -> Result<Vec<TokenInfo>, TokenError> {
        let mut revoked = self.by_hash()?;
        revoked.retain(|_, token| token.is_named(caller_or_id));
        revoked.keys().try_for_each(|hash| self.remove(hash))?;
        Ok(sorted(revoked.into_values()))
    }

    fn store(&self, stored: &Stored) -> io::Result<SecretString> {
        let token = random_token()?;
        private::create_folder(&self.directory)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.directory)?;
        file.write_all(&serde_json::to_vec(stored)?)?;
        file.as_file().sync_all()?;
        file.persist(self.path(&hash_of(token.expose_secret()), TOKEN_FILE))?;
        Ok(token)
    }

    pub(super) fn by_hash(&self) -> Result<HashMap<String, TokenInfo>, TokenError> {
        let tokens = self.hashes(TOKEN_FILE)?.into_iter().map(|hash| {
            let path = self.path(&hash, TOKEN_FILE);
            let token = read(&path, &hash).map_err(storage(&path))?;
            Ok((hash, token))
        });
        tokens.collect()
    }

    /// A token's file never changes, so after the first reading it need only still be there.
    pub(super) fn find(&self, hash: &str) -> Result<Option<TokenInfo>, AuthError> {
        let file = self.path(hash, TOKEN_FILE);
        let found = fs::metadata(&file).and_then(|_| {
            let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(match seen.entry(file) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => {
                    let token = read(new.key(), hash)?;
                    new.insert(token).clone()
                }
            })
        });
        match found {
            Ok(token) => Ok(Some(token)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(AuthError::Unavailable(format!("cannot read tokens: {error}"))),
        }
    }

    pub(super) fn remove(&self, hash: &str) -> Result<(), TokenError> {
        let path = self.path(hash, TOKEN_FILE);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.map_err(storage(&path)),
        }
    }

    /// Notes that a ledger has the token, so that the removal of its file can be told there.
    pub(super) fn mark(&self, hash: &str) -> Result<(), TokenError> {
        let path = self.path(hash, MARK_FILE);
        let made =
            private::create_folder(&self.directory).and_then(|()| private::create_file(&path));
        made.map(drop).map_err(storage(&path))
    }

    pub(super) fn is_marked(&self, hash: &str) -> bool {
        self.path(hash, MARK_FILE).exists()
    }

    pub(super) fn marked(&self) -> Result<HashSet<String>, TokenError> {
        self.hashes(MARK_FILE)
    }

    /// When a file was last added or removed.
    pub(super) fn modified(&self) -> Option<SystemTime> {
        self.directory.metadata().and_then(|directory| directory.modified()).ok()
    }

    fn hashes(&self, suffix: &str) -> Result<HashSet<String>, TokenError> {
        let entries = match fs::read_dir(&self.directory) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(HashSet::new()),
            entries => entries.map_err(storage(&self.directory))?,
        };
        let mut hashes = HashSet::new();
        for entry in entries {
            let name = entry.map_err(storage(&self.directory))?.file_name();
            hashes.extend(name.to_str().and_then(|it| it.strip_suffix(suffix)).map(String::from));
        }
        Ok(hashes)
    }

    fn path(&self, hash: &str, suffix: &str) -> PathBuf {
        self.directory.join([hash, suffix].concat())
    }
}

#[async_trait]
impl Authenticator for Tokens {
    fn scheme(&self) -> &str {
        "Bearer"
    }

    async fn authenticate(&self, request: &Credentials<'_>) -> Result<Option<Caller>, AuthError> {
        self.find(&hash_of(request.token()))?.map(TokenInfo::into_caller).transpose()
    }

    fn is_withdrawn(&self, token: &str) -> bool {
        !matches!(self.find(&hash_of(token)), Ok(Some(token)) if token.expires > Utc::now())
    }
}

impl TokenInfo {
    pub(super) fn new(hash: &str, caller: String, expires: DateTime<Utc>) -> Self {
        Self { id: hash.chars().take(ID_LENGTH).collect(), caller, expires }
    }

    pub(super) fn is_named(&self, caller_or_id: &str) -> bool {
        self.caller == caller_or_id || self.id == caller_or_id
    }

    pub(super) fn into_caller(self) -> Result<Caller, AuthError> {
        if self.expires <= Utc::now() {
            return Err(AuthError::Invalid(format!("the token expired at {}", self.expires)));
        }
        Ok(Caller::named(self.caller))
    }
}

/// A token has 256 random bits, so a fast hash is enough to keep it from being recovered.
pub(super) fn hash_of(token: &str) -> String {
    Digest::of_bytes(token).to_hex()
}

pub(super) fn sorted(tokens: impl Iterator<Item = TokenInfo>) -> Vec<TokenInfo> {
    let mut tokens: Vec<_> = tokens.collect();
    tokens.sort_by(|a, b| (&a.caller, a.expires, &a.id).cmp(&(&b.caller, b.expires, &b.id)));
    tokens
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

fn read(path: &Path, hash: &str) -> io::Result<TokenInfo> {
    let stored: Stored = serde_json::from_slice(&fs::read(path)?)?;
    if stored.format != FORMAT {
        return Err(io::Error::other(format!("token format {} is not known", stored.format)));
    }
    Ok(TokenInfo::new(hash, stored.caller, stored.expires))
}

fn storage(path: &Path) -> impl FnOnce(io::Error) -> TokenError {
    move |cause| TokenError::Storage { path: path.to_owned(), cause }
}
