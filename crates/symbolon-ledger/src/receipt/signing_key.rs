//! The key that signs receipts and the card, and its files.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ed25519_dalek::Signer;
use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePrivateKey, KeypairBytes};
use secrecy::zeroize::Zeroizing;
use serde_json::{Map, Value};
use tempfile::NamedTempFile;

use super::public_key::pem_blocks;
use super::{KeySet, PublicKey};
use crate::private;

/// The name of the key's file in an agent's state folder.
pub const KEY_FILE: &str = "signing-key.pem";

/// An Ed25519 private key. Its file is PKCS #8 in PEM, as `openssl genpkey` writes it.
#[derive(Clone)]
pub struct SigningKey {
    secret: ed25519_dalek::SigningKey,
    public: PublicKey,
}

/// Why a key could not be made, read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// The file is not there.
    #[error("there is no signing key at {}; restore it, or `symbolon key new` makes one, and every replica must be given a copy", .0.display())]
    Missing(PathBuf),
    /// The file cannot be read.
    #[error("cannot read the key file {}: {}", .0.display(), .1)]
    Read(PathBuf, io::Error),
    /// The file cannot be written.
    #[error("cannot write the key file {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    /// The file holds something other than one private key.
    #[error("{} does not hold one Ed25519 private key in PKCS #8 PEM", .0.display())]
    NotPrivate(PathBuf),
    /// The file holds something other than public keys.
    #[error("{} does not hold Ed25519 keys as PEM, a JWK or a JWK Set", .0.display())]
    NotPublic(PathBuf),
    /// The system gave no random bytes.
    #[error("cannot make a key: {0}")]
    Random(String),
}

impl SigningKey {
    /// A new key, in memory only.
    pub fn generate() -> Result<Self, KeyError> {
        let mut seed = Zeroizing::new([0; 32]);
        getrandom::fill(seed.as_mut()).map_err(|error| KeyError::Random(error.to_string()))?;
        Ok(Self::new(ed25519_dalek::SigningKey::from_bytes(&seed)))
    }

    /// Reads a key that must be there, as a replica's must.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        let path = path.as_ref();
        let text = read_text(path).map_err(|error| match error {
            KeyError::Read(path, cause) if cause.kind() == io::ErrorKind::NotFound => {
                KeyError::Missing(path)
            }
            other => other,
        })?;
        if private::is_exposed(path) {
            tracing::warn!(path = %path.display(), "every user can read the signing key; give it mode 0600");
        }
        let mut blocks = pem_blocks(&text).map(Zeroizing::new);
        let only = blocks.next().filter(|_| blocks.next().is_none());
        only.and_then(|block| ed25519_dalek::SigningKey::from_pkcs8_pem(&block).ok())
            .map(Self::new)
            .ok_or_else(|| KeyError::NotPrivate(path.to_owned()))
    }

    /// Reads the key, or makes it with mode 0600. Processes that start at once get the same key.
    pub fn load_or_create(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        let path = path.as_ref();
        match Self::load(path) {
            Err(KeyError::Missing(_)) => {}
            loaded => return loaded,
        }
        let key = Self::generate()?;
        let created = key.draft_file(path).and_then(|file| Ok(file.persist_noclobber(path)?));
        match created {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Self::load(path),
            created => created
                .and_then(|_| key.list_beside(path))
                .map(|()| key)
                .map_err(|error| KeyError::Write(path.to_owned(), error)),
        }
    }

    /// Puts a new key in the file. The old public key stays in the [public file](Self::public_file).
    pub fn rotate(path: impl AsRef<Path>) -> Result<Self, KeyError> {
        let path = path.as_ref();
        let old = match Self::load(path) {
            Err(KeyError::Missing(_)) => return Self::load_or_create(path),
            loaded => loaded?,
        };
        let key = Self::generate()?;
        let replace = || {
            old.list_beside(path)?;
            key.draft_file(path)?.persist(path)?;
            key.list_beside(path)
        };
        replace().map_err(|error| KeyError::Write(path.to_owned(), error))?;
        Ok(key)
    }

    /// The file beside a key's that lists its public key and those before it, for auditors.
    pub fn public_file(path: impl AsRef<Path>) -> PathBuf {
        path.as_ref().with_extension("pub.pem")
    }

    /// The key that checks this one's signatures.
    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// Signs a JWS (RFC 7515), and gives its encoded protected header and its signature. The header
    /// gets `alg` and `kid`. What receipts sign has a colon, so a JWS can never pass for one.
    pub fn sign_jws(&self, mut header: Map<String, Value>, payload: &str) -> (String, String) {
        header.insert("alg".into(), "EdDSA".into());
        header.insert("kid".into(), self.public.id().into());
        let protected = BASE64_URL_SAFE_NO_PAD.encode(Value::Object(header).to_string());
        let input = format!("{protected}.{}", BASE64_URL_SAFE_NO_PAD.encode(payload));
        (protected, self.sign(&input))
    }

    /// Signs a head of the log. A note has several lines, so it can pass for no other signed text.
    #[cfg(feature = "sql")]
    pub(crate) fn sign_checkpoint(
        &self,
        origin: &str,
        size: u64,
        root: &symbolon_rdf::Digest,
    ) -> Result<crate::log::Checkpoint, crate::log::LogError> {
        crate::log::Checkpoint::sign(origin, size, root, &self.secret)
    }

    pub(crate) fn sign(&self, message: &str) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(self.secret.sign(message.as_bytes()).to_bytes())
    }

    fn new(secret: ed25519_dalek::SigningKey) -> Self {
        Self { public: PublicKey::new(secret.verifying_key()), secret }
    }

    /// Writes the key under a passing name, with mode 0600, so that nobody reads half of it.
    fn draft_file(&self, path: &Path) -> io::Result<NamedTempFile> {
        // Without its public half, the file is in the form that every OpenSSL reads.
        let pair = KeypairBytes { secret_key: self.secret.to_bytes(), public_key: None };
        let pem = pair
            .to_pkcs8_pem(Default::default())
            .map_err(|error| io::Error::other(error.to_string()))?;
        private::create_folder(folder_of(path))?;
        let mut file = NamedTempFile::new_in(folder_of(path))?;
        file.write_all(pem.as_bytes())?;
        file.as_file().sync_all()?;
        Ok(file)
    }

    /// Adds the public key to the public file beside `path`, and writes nothing if it is there.
    #[doc(hidden)]
    pub fn ensure_listed(&self, path: &Path) -> io::Result<()> {
        if self.is_in(&Self::public_file(path)) { Ok(()) } else { self.list_beside(path) }
    }

    fn is_in(&self, list: &Path) -> bool {
        KeySet::load(list).is_ok_and(|keys| keys.get(self.public.id()).is_some())
    }

    /// Adds the public key to the public file, and puts both files' names on disk.
    fn list_beside(&self, path: &Path) -> io::Result<()> {
        let list = Self::public_file(path);
        if !self.is_in(&list) {
            let entry = format!("\nKey {}\n{}", self.public.id(), self.public.to_pem()?);
            let mut file = File::options().create(true).append(true).open(list)?;
            file.write_all(entry.as_bytes())?;
            file.sync_all()?;
        }
        if cfg!(unix) { File::open(folder_of(path))?.sync_all() } else { Ok(()) }
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("SigningKey").field("id", &self.public.id()).finish_non_exhaustive()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A key file's text, in whatever encoding it was saved.
pub(super) fn read_text(path: &Path) -> Result<Zeroizing<String>, KeyError> {
    let failed = |cause| KeyError::Read(path.to_owned(), cause);
    let bytes = Zeroizing::new(fs::read(path).map_err(failed)?);
    let text =
        symbolon_rdf::text::decode(&bytes).map_err(|error| failed(io::Error::other(error)))?;
    Ok(Zeroizing::new(text.into_owned()))
}
