//! Checkpoints and proofs of an agent's log: an RFC 6962 Merkle tree with a leaf for each receipt.
//!
//! It does no I/O, so the ledger that proves and the caller who checks share it.
//!
//! ```
//! use symbolon_log::{Checkpoint, Proof};
//!
//! # fn check(kept: &str, served: &str, proof: &str, key: &[u8; 32])
//! # -> Result<(), symbolon_log::LogError> {
//! let (kept, current): (Checkpoint, Checkpoint) = (kept.parse()?, served.parse()?);
//! assert!(current.is_signed_by(key));
//! assert!(current.extends(&kept, &proof.parse::<Proof>()?));
//! # Ok(()) }
//! ```

mod checkpoint;
mod proof;
mod tree;

pub use checkpoint::Checkpoint;
pub use proof::{Inclusion, Proof};
pub use tree::{Frontier, Leaf, Query, Subtree};

use symbolon_rdf::Digest;
use tlog_tiles::Hash;

/// Why a checkpoint or a proof could not be read or made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// The text is not a signed C2SP checkpoint.
    #[error("it is not a signed checkpoint")]
    Checkpoint,
    /// The text is not a proof.
    #[error("it is not a Merkle proof")]
    Proof,
    /// A size or an index is outside the tree.
    #[error("the log has no such size or leaf")]
    OutOfRange,
}

/// No log comes near this size, and the arithmetic of proofs overflows not far above it.
const LARGEST_SIZE: u64 = 1 << 62;

fn to_hash(digest: &Digest) -> Hash {
    Hash(*digest.as_bytes())
}

fn to_digest(hash: Hash) -> Digest {
    hash.0.into()
}
