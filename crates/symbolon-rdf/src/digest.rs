//! Content hashes.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest as _, Sha256};

use crate::{Graph, LimitExceeded, Limits, canonicalize};

const PREFIX: &str = "sha256:";

/// A SHA-256 hash, written `sha256:` and 64 hexadecimal digits.
///
/// ```
/// use symbolon_rdf::Digest;
///
/// let digest = Digest::of_bytes("abc");
/// assert!(digest.to_string().starts_with("sha256:ba7816bf"));
/// assert_eq!(digest.to_string().parse(), Ok(digest));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest([u8; 32]);

impl Digest {
    /// The hash of these very bytes.
    pub fn of_bytes(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// The hash of a graph's canonical N-Quads, which no change of syntax, order or blank node
    /// labels alters.
    pub fn of_graph(graph: &Graph, limits: &Limits) -> Result<Self, LimitExceeded> {
        canonicalize(graph, limits).map(Self::of_bytes)
    }

    /// The hash itself.
    pub const fn as_bytes(&self) -> &[u8; 32] {
        &self.0
    }

    /// The 64 digits, without the prefix.
    pub fn to_hex(&self) -> String {
        let mut digits = Vec::with_capacity(64);
        push_hex(&mut digits, &self.0);
        String::from_utf8(digits).unwrap_or_default()
    }
}

impl From<[u8; 32]> for Digest {
    /// Takes a SHA-256 hash that was computed elsewhere.
    fn from(hash: [u8; 32]) -> Self {
        Self(hash)
    }
}

/// Appends bytes as lower-case hexadecimal digits. Written so that it is vectorised.
#[inline]
pub(crate) fn push_hex(text: &mut Vec<u8>, bytes: &[u8]) {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    let start = text.len();
    text.resize(start + 2 * bytes.len(), 0);
    for (pair, byte) in text.split_at_mut(start).1.as_chunks_mut().0.iter_mut().zip(bytes) {
        *pair = [digit(byte >> 4), digit(byte & 0xF)];
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}", self.to_hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that is not a [`Digest`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("a hash is \"sha256:\" and 64 lower-case hexadecimal digits")]
#[non_exhaustive]
pub struct DigestError;

impl FromStr for Digest {
    type Err = DigestError;

    /// Reads the one spelling that is written, so that equal hashes are equal strings.
    fn from_str(text: &str) -> Result<Self, DigestError> {
        let nibble = |digit| match digit {
            b'0'..=b'9' => Ok(digit - b'0'),
            b'a'..=b'f' => Ok(digit - b'a' + 10),
            _ => Err(DigestError),
        };
        let digits = text.strip_prefix(PREFIX).filter(|hex| hex.len() == 64).ok_or(DigestError)?;
        let mut hash = [0; 32];
        for (byte, &[high, low]) in hash.iter_mut().zip(digits.as_bytes().as_chunks().0) {
            *byte = nibble(high)? << 4 | nibble(low)?;
        }
        Ok(Self(hash))
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
