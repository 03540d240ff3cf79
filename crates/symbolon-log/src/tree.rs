//! The Merkle tree: its leaves, and what is computed from the hashes of its subtrees.

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;

use symbolon_rdf::Digest;
use tlog_tiles::{EMPTY_HASH, Hash, HashReader, node_hash, record_hash};

use crate::{LARGEST_SIZE, LogError, to_digest, to_hash};

/// What the log keeps of a receipt for good. As text it is the data that is hashed.
///
/// The time lets an auditor tell whether a receipt belongs to a range, without seeing it.
///
/// ```
/// # use {symbolon_log::Leaf, symbolon_rdf::Digest};
/// let leaf = Leaf::new(1_803_893_400_000, Digest::of_bytes("abc"));
/// assert!(leaf.to_string().starts_with("1803893400000 sha256:ba7816bf"));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leaf {
    /// When the call came in, in milliseconds since 1970.
    pub started: i64,
    /// The receipt's hash.
    pub receipt: Digest,
}

impl Leaf {
    /// The leaf of the receipt with this start and this hash.
    pub fn new(started: i64, receipt: Digest) -> Self {
        Self { started, receipt }
    }

    /// The leaf's hash in the tree.
    pub fn hash(&self) -> Digest {
        to_digest(record_hash(self.to_string().as_bytes()))
    }
}

impl fmt::Display for Leaf {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.started, self.receipt)
    }
}

/// A full subtree, whose hash never changes as the log grows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subtree {
    /// Its height, which is 0 for a leaf.
    pub level: u8,
    /// Its place among those of its level, from 0.
    pub index: u64,
}

impl Subtree {
    /// The indexes of its leaves.
    pub fn leaves(&self) -> Range<u64> {
        self.index << self.level..(self.index + 1) << self.level
    }

    /// Its left and right halves, unless it is a leaf.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let level = self.level.checked_sub(1)?;
        Some([0, 1].map(|side| Self { level, index: self.index * 2 + side }))
    }

    /// The hash of a subtree whose halves have these hashes.
    pub fn join(left: &Digest, right: &Digest) -> Digest {
        to_digest(node_hash(to_hash(left), to_hash(right)))
    }
}

/// Hashes leaves as they come, in memory that grows with the logarithm of their number.
#[derive(Debug, Clone, Default)]
pub struct Frontier {
    /// The hashes of the largest full subtrees, from the left.
    peaks: Vec<Digest>,
    size: u64,
}

impl Frontier {
    /// Appends a leaf, and gives the subtrees above it that it fills.
    pub fn push(&mut self, leaf: &Leaf) -> Vec<(Subtree, Digest)> {
        let (mut subtree, mut hash) = (Subtree { level: 0, index: self.size }, leaf.hash());
        let mut filled = Vec::new();
        while subtree.index % 2 == 1
            && let Some(left) = self.peaks.pop()
        {
            subtree = Subtree { level: subtree.level + 1, index: subtree.index / 2 };
            hash = Subtree::join(&left, &hash);
            filled.push((subtree, hash));
        }
        self.peaks.push(hash);
        self.size += 1;
        filled
    }

    /// How many leaves it has had.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The root hash of those leaves.
    pub fn root(&self) -> Digest {
        let peaks = self.peaks.iter().rev().copied();
        peaks.reduce(|right, left| Subtree::join(&left, &right)).unwrap_or(to_digest(EMPTY_HASH))
    }
}

/// Something to compute of a tree. It takes two steps, since a store is read asynchronously.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Query {
    /// The root hash, alone.
    Root {
        /// The size of the tree.
        size: u64,
    },
    /// An inclusion proof.
    Inclusion {
        /// The leaf.
        index: u64,
        /// The size of the tree.
        size: u64,
    },
    /// A consistency proof.
    Consistency {
        /// The size of the earlier tree.
        old: u64,
        /// The size of the later one.
        size: u64,
    },
}

impl Query {
    /// The subtrees whose hashes the answer is made of.
    pub fn subtrees(&self) -> Result<Vec<Subtree>, LogError> {
        let asked = RefCell::new(Vec::new());
        self.run(&Reader(|indexes: &[u64]| {
            asked.borrow_mut().extend_from_slice(indexes);
            vec![Hash::default(); indexes.len()]
        }))?;
        let subtrees = asked.into_inner().into_iter().map(tlog_tiles::split_stored_hash_index);
        Ok(subtrees.map(|(level, index)| Subtree { level, index }).collect())
    }

    /// The answer, from the hashes of its [subtrees](Self::subtrees) in their order.
    pub fn answer(&self, hashes: &[Digest]) -> Result<Vec<Digest>, LogError> {
        let answer = self.run(&Reader(|_: &[u64]| hashes.iter().map(to_hash).collect()))?;
        Ok(answer.into_iter().map(to_digest).collect())
    }

    fn run(&self, reader: &impl HashReader) -> Result<Vec<Hash>, LogError> {
        let (Self::Root { size } | Self::Inclusion { size, .. } | Self::Consistency { size, .. }) =
            *self;
        match *self {
            _ if size > LARGEST_SIZE => return Err(LogError::OutOfRange),
            Self::Root { .. } => tlog_tiles::tree_hash(size, reader).map(|root| vec![root]),
            Self::Inclusion { index, .. } => tlog_tiles::prove_record(size, index, reader),
            Self::Consistency { old: 0, .. } => Ok(Vec::new()),
            Self::Consistency { old, .. } => tlog_tiles::prove_tree(size, old, reader),
        }
        .map_err(|_| LogError::OutOfRange)
    }
}

struct Reader<Read>(Read);

impl<Read: Fn(&[u64]) -> Vec<Hash>> HashReader for Reader<Read> {
    fn read_hashes(&self, indexes: &[u64]) -> Result<Vec<Hash>, tlog_tiles::Error> {
        let hashes = Some(self.0(indexes)).filter(|hashes| hashes.len() == indexes.len());
        hashes.ok_or(tlog_tiles::Error::IndexesNotInTree)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Checkpoint, Inclusion, Proof};

    fn leaf(index: u64) -> Leaf {
        Leaf::new(index.cast_signed(), Digest::of_bytes(index.to_string()))
    }

    fn root_of(leaves: Range<u64>) -> Digest {
        let mut frontier = Frontier::default();
        leaves.for_each(|index| drop(frontier.push(&leaf(index))));
        frontier.root()
    }

    fn answer(query: Query) -> Result<Vec<Digest>, LogError> {
        let hashes: Vec<_> = query.subtrees()?.iter().map(|it| root_of(it.leaves())).collect();
        query.answer(&hashes)
    }

    #[test]
    fn a_proof_holds_for_its_own_leaf_and_tree_alone() {
        let key = ed25519_dalek::SigningKey::from_bytes(&[1; 32]);
        let sign = |origin, leaves: Range<u64>| {
            Checkpoint::sign(origin, leaves.end - leaves.start, &root_of(leaves), &key).unwrap()
        };
        for size in 0..20 {
            let current = sign("log", 0..size);
            assert_eq!(answer(Query::Root { size }), Ok(vec![*current.root()]));
            for index in 0..size {
                let path = Proof::from_iter(answer(Query::Inclusion { index, size }).unwrap());
                let text = Inclusion::new(index, path, current.clone()).to_string();
                let inclusion: Inclusion = text.parse().unwrap();
                assert!(inclusion.proves(&leaf(index)) && !inclusion.proves(&leaf(index + 1)));
            }
            for old in 0..=size {
                let proof = Proof::from_iter(answer(Query::Consistency { old, size }).unwrap());
                assert!(current.extends(&sign("log", 0..old), &proof));
                assert!(!current.extends(&sign("another", 0..old), &proof));
                assert_eq!(current.extends(&sign("log", 1..old + 1), &proof), old == 0);
            }
            assert!(!current.extends(&sign("log", 0..size + 1), &Proof::default()));
        }
    }

    #[test]
    fn what_is_outside_the_tree_is_refused() {
        for query in [
            Query::Root { size: u64::MAX },
            Query::Inclusion { index: 3, size: 3 },
            Query::Consistency { old: 4, size: 3 },
        ] {
            assert_eq!(answer(query), Err(LogError::OutOfRange));
        }
    }
}
