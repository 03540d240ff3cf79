//! What a client keeps between runs.
//!
//! ```text
//! v1/protocols/HASH.ttl        a verified Protocol Document
//! v1/required/AGENT/ACTION     there if the agent once required a pin for the action
//! v1/accepted/AGENT/HASH       there if the agent accepted our offer of the protocol
//! v1/offered/AGENT/HASH        there if we accepted the agent's
//! v1/log/AGENT/checkpoint      the latest checkpoint of the agent's log
//! ```
//!
//! `AGENT` and `ACTION` are SHA-256 digests. A fact is a file of its own, so clients that run at
//! once cannot lose each other's writes, and no damage to a file's content lifts a requirement.

use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use symbolon_log::Checkpoint;
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Digest, Limits, Syntax};
use url::Url;

use super::address::Address;

const FORMAT_VERSION: &str = "v1";
const REQUIRED: &str = "required";
const ACCEPTED: &str = "accepted";
const OFFERED: &str = "offered";
const LOG: &str = "log";

/// What can be remembered of an agent.
#[derive(Clone, Copy)]
pub(super) enum Fact<'a> {
    /// It required a pin for this action type or root class.
    Required(&'a str),
    /// It accepted our offer of this protocol.
    Accepted(&'a Digest),
    /// It offered this protocol, and we accepted.
    Offered(&'a Digest),
}

/// Verified protocols by hash, what each agent has required, the offers that were accepted, and a
/// checkpoint of each agent's log.
#[derive(Debug, Clone, Default)]
pub struct Memory {
    root: Option<PathBuf>,
}

impl Memory {
    /// Keeps nothing.
    pub fn none() -> Self {
        Self::default()
    }

    /// Keeps its files in this folder, which is made when it is first needed.
    pub fn in_folder(folder: impl AsRef<Path>) -> Self {
        Self { root: Some(folder.as_ref().join(FORMAT_VERSION)) }
    }

    /// `$SYMBOLON_HOME`, or else `symbolon` in `$XDG_STATE_HOME` or `~/.local/state`.
    pub fn for_user() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        // `etcetera` gives no folder to a user with no home, whose requirements would then be lost.
        let state = || {
            let given = variable("XDG_STATE_HOME").map(PathBuf::from);
            let default = || Some(std::env::home_dir()?.join(".local/state"));
            Some(given.filter(|path| path.is_absolute()).or_else(default)?.join("symbolon"))
        };
        let folder = variable("SYMBOLON_HOME").map(PathBuf::from).or_else(state);
        folder.map(Self::in_folder).unwrap_or_default()
    }

    /// Forgets what an agent has required and agreed to, and the checkpoint of its log, once its
    /// operator has confirmed a change.
    pub fn forget(&self, agent: &Url) -> io::Result<()> {
        let agent = Address::new(agent.clone()).map_err(io::Error::other)?;
        for folder in
            [REQUIRED, ACCEPTED, OFFERED, LOG].iter().filter_map(|it| self.folder(it, &agent))
        {
            unless_absent(fs::remove_dir_all(&folder), &folder)?;
        }
        Ok(())
    }

    /// A kept protocol, verified again. One that has been damaged counts as absent.
    pub(super) fn protocol(&self, hash: &Digest, limits: &Limits) -> Option<PinnedProtocol> {
        let file = File::open(self.protocol_path(hash)?).ok()?;
        let mut bytes = Vec::new();
        file.take(limits.protocol_bytes as u64).read_to_end(&mut bytes).ok()?;
        PinnedProtocol::verify(&bytes, Syntax::Turtle, hash, limits).ok()
    }

    pub(super) fn keep(&self, protocol: &PinnedProtocol) -> io::Result<()> {
        self.protocol_path(protocol.hash())
            .map_or(Ok(()), |path| write(&path, &protocol.to_turtle()))
    }

    pub(super) fn note(&self, agent: &Address, fact: Fact<'_>) -> io::Result<()> {
        let Some(path) = self.path(agent, fact).filter(|path| !path.exists()) else {
            return Ok(());
        };
        let subject = match fact {
            Fact::Required(action) => action.to_owned(),
            Fact::Accepted(hash) | Fact::Offered(hash) => hash.to_string(),
        };
        write(&path, &format!("{}\n{subject}\n", agent.key()))
    }

    pub(super) fn knows(&self, agent: &Address, fact: Fact<'_>) -> io::Result<bool> {
        self.path(agent, fact).map_or(Ok(false), |path| exists(&path))
    }

    pub(super) fn has_required_any(&self, agent: &Address) -> io::Result<bool> {
        self.folder(REQUIRED, agent).map_or(Ok(false), |path| exists(&path))
    }

    /// The protocols that the agent has offered, the latest first.
    pub(super) fn offered(&self, agent: &Address) -> Vec<Digest> {
        let entries = self.folder(OFFERED, agent).and_then(|folder| fs::read_dir(folder).ok());
        let dated = |entry: DirEntry| {
            let hash: Digest = format!("sha256:{}", entry.file_name().display()).parse().ok()?;
            Some((entry.metadata().ok()?.modified().ok(), hash))
        };
        let mut all: Vec<_> = entries.into_iter().flatten().flatten().filter_map(dated).collect();
        all.sort();
        all.into_iter().rev().map(|(_, hash)| hash).collect()
    }

    pub(super) fn keeps_anything(&self) -> bool {
        self.root.is_some()
    }

    /// The kept checkpoint. One that has been damaged is an error, or damage would excuse a log.
    pub(super) fn checkpoint(&self, agent: &Address) -> io::Result<Option<Checkpoint>> {
        let Some(path) = self.checkpoint_path(agent) else { return Ok(None) };
        let parse = |text: String| text.parse().map_err(io::Error::other);
        unless_absent(fs::read_to_string(&path).and_then(parse), &path)
    }

    pub(super) fn keep_checkpoint(&self, agent: &Address, latest: &Checkpoint) -> io::Result<()> {
        self.checkpoint_path(agent).map_or(Ok(()), |path| write(&path, &latest.to_string()))
    }

    pub(super) fn checkpoint_path(&self, agent: &Address) -> Option<PathBuf> {
        Some(self.folder(LOG, agent)?.join("checkpoint"))
    }

    fn protocol_path(&self, hash: &Digest) -> Option<PathBuf> {
        Some(self.root.as_ref()?.join("protocols").join(hash.to_hex() + ".ttl"))
    }

    fn folder(&self, kind: &str, agent: &Address) -> Option<PathBuf> {
        Some(self.root.as_ref()?.join(kind).join(Digest::of_bytes(agent.key()).to_hex()))
    }

    fn path(&self, agent: &Address, fact: Fact<'_>) -> Option<PathBuf> {
        let (kind, name) = match fact {
            Fact::Required(action) => (REQUIRED, Digest::of_bytes(action)),
            Fact::Accepted(hash) => (ACCEPTED, *hash),
            Fact::Offered(hash) => (OFFERED, *hash),
        };
        Some(self.folder(kind, agent)?.join(name.to_hex()))
    }
}

fn exists(path: &Path) -> io::Result<bool> {
    Ok(unless_absent(fs::metadata(path), path)?.is_some())
}

fn unless_absent<T>(result: io::Result<T>, path: &Path) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some).map_err(|error| at(path, &error)),
    }
}

/// Writes the whole file or none of it.
fn write(path: &Path, content: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let attempt = || {
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content.as_bytes())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    attempt().map_err(|error| at(folder, &error))
}

fn at(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
