//! Signed tree heads, as in <https://c2sp.org/tlog-checkpoint>.

use std::fmt;
use std::str::FromStr;

use signed_note::{Note, Signature, Verifier, VerifierList};
use symbolon_rdf::Digest;

use crate::{LARGEST_SIZE, LogError, Proof, to_digest, to_hash};

/// The signature type of Ed25519 in a signed note.
const ED25519: u8 = 1;

/// A log's signed statement of its size and root hash. As text it is the signed note.
///
/// Parsing checks no signature; [`is_signed_by`](Self::is_signed_by) does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checkpoint {
    origin: String,
    size: u64,
    root: Digest,
    note: String,
}

impl Checkpoint {
    /// Signs a tree head with an Ed25519 key, under the origin as the key's name.
    pub fn sign(
        origin: &str,
        size: u64,
        root: &Digest,
        key: &ed25519_dalek::SigningKey,
    ) -> Result<Self, LogError> {
        let head = tlog_tiles::Checkpoint::new(origin, size, to_hash(root), "");
        let text = head.map_err(|_| LogError::Checkpoint)?.to_bytes();
        let id = key_id(origin, key.verifying_key().as_bytes());
        let signature = ed25519_dalek::Signer::sign(key, &text).to_vec();
        let note = Signature::new(origin.to_owned(), id, signature)
            .and_then(|signature| Note::new(&text, &[signature]))
            .map_err(|_| LogError::Checkpoint)?;
        str::from_utf8(&note.to_bytes()).map_err(|_| LogError::Checkpoint)?.parse()
    }

    /// The name of the log. A log that is started afresh gets another.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// How many leaves the log had.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The root hash of those leaves.
    pub fn root(&self) -> &Digest {
        &self.root
    }

    /// Whether this Ed25519 public key signed it. Other signatures, such as a witness's, are ignored.
    pub fn is_signed_by(&self, key: &[u8; 32]) -> bool {
        let verifier = NoteKey { name: self.origin.clone(), key: *key };
        let known = VerifierList::new(vec![Box::new(verifier)]);
        Note::from_bytes(self.note.as_bytes()).and_then(|note| note.verify(&known)).is_ok()
    }

    /// Whether the consistency proof shows that this log starts with all the earlier one's leaves.
    pub fn extends(&self, earlier: &Self, proof: &Proof) -> bool {
        let (new, old) = (to_hash(&self.root), to_hash(&earlier.root));
        // RFC 6962 has no proof from the empty tree, which every tree extends.
        let is_consistent = earlier.size == 0
            || tlog_tiles::check_tree(&proof.0, self.size, new, earlier.size, old).is_ok();
        self.origin == earlier.origin && is_consistent
    }
}

impl FromStr for Checkpoint {
    type Err = LogError;

    fn from_str(text: &str) -> Result<Self, LogError> {
        // A saved file may have gained carriage returns, or lost its last line end.
        let note: String = text.trim().lines().flat_map(|line| [line, "\n"]).collect();
        let parsed = Note::from_bytes(note.as_bytes()).map_err(|_| LogError::Checkpoint)?;
        let head = tlog_tiles::Checkpoint::from_bytes(parsed.text()).ok();
        let head = head.filter(|head| head.size() <= LARGEST_SIZE).ok_or(LogError::Checkpoint)?;
        let (origin, root) = (head.origin().to_owned(), to_digest(*head.hash()));
        Ok(Self { origin, size: head.size(), root, note })
    }
}

impl fmt::Display for Checkpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.note)
    }
}

fn key_id(name: &str, key: &[u8; 32]) -> u32 {
    signed_note::key_id(name, &[&[ED25519], &key[..]].concat())
}

/// Checks strictly, as receipts are checked. The crate's own verifier accepts weak keys.
struct NoteKey {
    name: String,
    key: [u8; 32],
}

impl Verifier for NoteKey {
    fn name(&self) -> &str {
        &self.name
    }

    fn key_id(&self) -> u32 {
        key_id(&self.name, &self.key)
    }

    fn verify(&self, text: &[u8], signature: &[u8]) -> bool {
        let key = ed25519_dalek::VerifyingKey::from_bytes(&self.key);
        key.and_then(|key| key.verify_strict(text, &signature.try_into()?)).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use ed25519_dalek::SigningKey;

    use super::*;

    #[test]
    fn only_the_signed_text_passes_and_only_under_its_key() {
        let [key, other] = [1, 2].map(|seed| SigningKey::from_bytes(&[seed; 32]));
        let public = key.verifying_key().to_bytes();
        let signed = Checkpoint::sign("example", 17, &Digest::of_bytes("root"), &key).unwrap();
        assert!(signed.is_signed_by(&public));
        assert!(!signed.is_signed_by(other.verifying_key().as_bytes()));

        let note = signed.to_string();
        assert_eq!(note.replace('\n', "\r\n").trim_end().parse(), Ok(signed));
        let altered: Checkpoint = note.replacen("\n17\n", "\n18\n", 1).parse().unwrap();
        assert!(!altered.is_signed_by(&public));
        for size in ["017", "-1", "", "18446744073709551615"] {
            let malformed = note.replacen("\n17\n", &format!("\n{size}\n"), 1);
            assert_eq!(malformed.parse::<Checkpoint>(), Err(LogError::Checkpoint), "{size}");
        }
    }
}
