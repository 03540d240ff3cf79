//! Inclusion and consistency proofs, and their text.

use std::fmt;
use std::str::FromStr;

use symbolon_rdf::Digest;
use tlog_tiles::Hash;

use crate::{Checkpoint, Leaf, LogError, to_hash};

const HEADER: &str = "c2sp.org/tlog-proof@v1";

/// The hashes of an RFC 6962 proof. As text it has one on each line, in base64.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Proof(pub(crate) Vec<Hash>);

impl Proof {
    /// Whether it shows the leaf at this index, in the tree of this size and root.
    pub fn includes(&self, leaf: &Leaf, index: u64, size: u64, root: &Digest) -> bool {
        tlog_tiles::check_record(&self.0, size, to_hash(root), index, to_hash(&leaf.hash())).is_ok()
    }
}

impl FromIterator<Digest> for Proof {
    fn from_iter<Hashes: IntoIterator<Item = Digest>>(hashes: Hashes) -> Self {
        Self(hashes.into_iter().map(|hash| to_hash(&hash)).collect())
    }
}

impl FromStr for Proof {
    type Err = LogError;

    fn from_str(text: &str) -> Result<Self, LogError> {
        let hashes: Result<_, _> = text.lines().map(Hash::parse_hash).collect();
        hashes.map(Self).map_err(|_| LogError::Proof)
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|hash| writeln!(formatter, "{hash}"))
    }
}

/// The proof that a leaf is under a checkpoint. As text it is a <https://c2sp.org/tlog-proof>.
#[derive(Debug, Clone, PartialEq)]
pub struct Inclusion {
    index: u64,
    path: Proof,
    checkpoint: Checkpoint,
}

impl Inclusion {
    /// The proof whose path leads from the leaf at this index to the checkpoint's root.
    pub fn new(index: u64, path: Proof, checkpoint: Checkpoint) -> Self {
        Self { index, path, checkpoint }
    }

    /// The leaf's place in the log, from 0.
    pub fn index(&self) -> u64 {
        self.index
    }

    /// The checkpoint, whose signature is still to be checked.
    pub fn checkpoint(&self) -> &Checkpoint {
        &self.checkpoint
    }

    /// Whether it shows this leaf under its checkpoint.
    pub fn proves(&self, leaf: &Leaf) -> bool {
        self.path.includes(leaf, self.index, self.checkpoint.size(), self.checkpoint.root())
    }
}

impl FromStr for Inclusion {
    type Err = LogError;

    fn from_str(text: &str) -> Result<Self, LogError> {
        let mut lines = text.lines();
        lines.next().filter(|line| *line == HEADER).ok_or(LogError::Proof)?;
        let index = lines.find(|line| !line.starts_with("extra "));
        let index = index.and_then(|line| line.strip_prefix("index ")?.parse().ok());
        let path: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        Ok(Self {
            index: index.ok_or(LogError::Proof)?,
            path: path.join("\n").parse()?,
            checkpoint: Vec::from_iter(lines).join("\n").parse()?,
        })
    }
}

impl fmt::Display for Inclusion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, path, checkpoint } = self;
        write!(formatter, "{HEADER}\nindex {index}\n{path}\n{checkpoint}")
    }
}
