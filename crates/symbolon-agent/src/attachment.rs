//! Content that travels beside a request or a reply.

use std::fmt;

use bytes::Bytes;
use symbolon_rdf::Digest;

/// Bytes with their media type and digest. Cheap to clone.
#[derive(Clone, PartialEq, Eq)]
pub struct Attachment {
    bytes: Bytes,
    media_type: String,
    digest: Digest,
}

impl Attachment {
    /// Takes the content and hashes it.
    pub fn new(bytes: impl Into<Bytes>, media_type: impl Into<String>) -> Self {
        let bytes = bytes.into();
        Self { digest: Digest::of_bytes(&bytes), bytes, media_type: media_type.into() }
    }

    /// The content.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The media type, as its sender gave it.
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// The SHA-256 of the bytes.
    pub fn digest(&self) -> Digest {
        self.digest
    }
}

/// Leaves the content out, since it may be private and ends up in logs.
impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Attachment({}, {} bytes, {})", self.media_type, self.bytes.len(), self.digest)
    }
}
