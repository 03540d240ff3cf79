//! Bringing an imported folder up to date with its source.

mod architecture;
mod files;
mod lock;
mod planner;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use serde::Serialize;
use symbolon_protocol::analysis::{Diff, Verdict};
use symbolon_rdf::{Digest, Limits};

use crate::Import;
use files::Files;
pub(crate) use lock::{LOCK_FILE, Lock};

/// What a new import would change in a folder. Nothing is written until it is applied.
///
/// `agent.toml` and the deployments are never written, nor is a protocol that the operator edited.
pub struct Plan {
    differences: Vec<Difference>,
    files: Files,
}

/// An operation that is not as it was last imported.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Difference {
    /// The name of its skill.
    pub name: String,
    /// What became of it.
    pub kind: DifferenceKind,
    /// From the protocol that is served to the source's, if it has both.
    pub diff: Option<Diff>,
    /// The pin that was preferred.
    pub old_pin: Option<Digest>,
    /// The pins that are served afterwards, the preferred one first.
    pub pins: Vec<Digest>,
    /// Whether it only read before, and may change something now.
    pub is_no_longer_read_only: bool,
    /// Whether it is left as it was, until the operator has merged the change into their edits.
    pub is_conflict: bool,
    /// What else the operator should know, in sentences.
    pub notes: Vec<String>,
}

/// What became of an operation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DifferenceKind {
    /// It is new.
    Added,
    /// Its protocol differs, or the way to call it.
    Changed,
    /// It is gone, or can no longer be imported.
    Removed,
}

/// A file of the folder that cannot be read or written.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct SyncError(String);

impl Plan {
    /// Compares the folder with a new import, which must have the folder's namespace.
    pub fn new(folder: &Path, import: &Import, limits: &Limits) -> Result<Self, SyncError> {
        let lock = Lock::read(folder)?.ok_or_else(|| {
            let why = "no such file, so your edits cannot be told from the service's changes";
            SyncError::new(&folder.join(LOCK_FILE), why)
        })?;
        planner::plan(Files::new(folder), lock, import, limits)
    }

    /// What differs, ordered by name.
    pub fn differences(&self) -> &[Difference] {
        &self.differences
    }

    /// Writes the changes.
    pub fn apply(&self) -> Result<(), SyncError> {
        self.files.apply()
    }
}

/// The names of the operations that a sync has taken out of a folder.
pub fn removed_operations(folder: &Path) -> Result<BTreeSet<String>, SyncError> {
    Ok(Lock::read(folder)?.unwrap_or_default().removed)
}

impl Difference {
    fn new(name: &str, kind: DifferenceKind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            diff: None,
            old_pin: None,
            pins: Vec::new(),
            is_no_longer_read_only: false,
            is_conflict: false,
            notes: Vec::new(),
        }
    }

    /// What it means for those who call the operation today.
    pub fn verdict(&self) -> Verdict {
        match &self.diff {
            Some(diff) => diff.verdict,
            None if self.kind == DifferenceKind::Removed => Verdict::Breaking,
            None => Verdict::Compatible,
        }
    }
}

impl Display for DifferenceKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Removed => "removed",
        })
    }
}

impl SyncError {
    fn new(path: &Path, cause: impl Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}
