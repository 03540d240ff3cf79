//! `import.lock`: what the source last gave, by which its changes are told from the operator's.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use symbolon_rdf::{Digest, Limits, text, write};

use super::SyncError;
use crate::{Import, Operation};

pub(crate) const LOCK_FILE: &str = "import.lock";
const HEADING: &str = "\
# What was last imported, so that `symbolon sync` can tell your edits from the service's changes.
# This file is generated. Keep it under version control with the rest.
";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Lock {
    /// The operations that the source once had, which `agent.toml` may still name.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub removed: BTreeSet<String>,
    #[serde(default)]
    pub operations: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub file: String,
    pub pin: Digest,
    /// The hash of the access binding.
    pub access: Digest,
    pub read_only: bool,
    /// The pin that was written beside an edited protocol, for the operator to merge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offered: Option<Digest>,
    /// The files of earlier pins that are still served.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub previous: Vec<String>,
}

impl Lock {
    pub fn of(import: &Import) -> Self {
        let entries = import.operations.iter().zip(import.protocol_paths());
        let entries = entries.map(|(it, file)| (it.name.clone(), Entry::of(it, file)));
        Self { removed: BTreeSet::new(), operations: entries.collect() }
    }

    /// The folder's lock, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>, SyncError> {
        let path = folder.join(LOCK_FILE);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| SyncError::new(&path, error))?,
        };
        let text = text::decode(&bytes).map_err(|error| SyncError::new(&path, error))?;
        let lock: Self =
            toml::from_str(&text).map_err(|error| SyncError::new(&path, error.message()))?;
        // Files that it names are replaced and deleted.
        let entries = lock.operations.values();
        let files = entries.flat_map(|entry| entry.previous.iter().chain([&entry.file]));
        if let Some(file) = files.into_iter().find(|file| !is_protocol_file(file)) {
            return Err(SyncError::new(&path, format!("{file:?} is not a generated protocol")));
        }
        Ok(Some(lock))
    }

    pub fn text(&self) -> String {
        // Tables of strings can always be written.
        format!("{HEADING}\n{}", toml::to_string(self).unwrap_or_default())
    }
}

impl Entry {
    fn of(operation: &Operation, file: String) -> Self {
        let triples = &operation.access_triples;
        // A graph too tangled to canonicalize is still told apart by its triples.
        let access = Digest::of_graph(triples, &Limits::local())
            .unwrap_or_else(|_| Digest::of_bytes(write::n_triples(triples)));
        let (pin, read_only) = (*operation.protocol.hash(), operation.is_read_only);
        Self { file, pin, access, read_only, offered: None, previous: Vec::new() }
    }

    /// Whether both come from the same description of an operation.
    pub fn has_source_of(&self, other: &Self) -> bool {
        (self.pin, self.access, self.read_only) == (other.pin, other.access, other.read_only)
    }
}

fn is_protocol_file(file: &str) -> bool {
    let is_plain = |it: &str| !it.is_empty() && it != ".." && !it.contains(['\\', ':']);
    file.split('/').next() == Some(crate::PROTOCOLS_DIRECTORY)
        && file.split('/').all(is_plain)
        && file.ends_with(".ttl")
}
