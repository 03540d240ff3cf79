//! Intent ids that follow from the words of a request.

use std::borrow::Cow;

use sha2::{Digest, Sha256};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};

use crate::{InvalidIri, iri};

/// 128 bits, so that two requests do not share an id by accident.
const DIGEST_BYTES: usize = 16;

/// Where intent ids are minted. The default is `urn:a2a:intent:`.
///
/// ```
/// use symbolon_protocol::IdBase;
///
/// let id = IdBase::new("https://agent.example/intents")?.mint("abc");
/// assert_eq!(id.as_str(), "https://agent.example/intents#intent-ba7816bf8f01cfea414140de5dae2223");
/// # Ok::<(), symbolon_protocol::InvalidIri>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IdBase(Cow<'static, str>);

impl IdBase {
    /// A base that starts with `urn:` or holds a `#` is used as it is; any other gains `#intent-`.
    pub fn new(base: &str) -> Result<Self, InvalidIri> {
        let mut prefix = iri(base)?.into_string();
        if !prefix.starts_with("urn:") && !prefix.contains('#') {
            prefix.push_str("#intent-");
        }
        // Hexadecimal digits after a valid IRI's path, query or fragment keep it valid; after a
        // port they do not.
        iri(&format!("{prefix}f"))?;
        Ok(Self(prefix.into()))
    }

    /// The base, then the first 128 bits of the text's SHA-256 in hexadecimal.
    pub fn mint(&self, text: &str) -> NamedNode {
        let mut id = String::with_capacity(self.0.len() + 2 * DIGEST_BYTES);
        id.push_str(&self.0);
        for byte in Sha256::digest(text).iter().take(DIGEST_BYTES) {
            id.extend(char::from_digit(u32::from(byte >> 4), 16));
            id.extend(char::from_digit(u32::from(byte & 15), 16));
        }
        NamedNode::new_unchecked(id)
    }

    /// Whether an IRI has the form that [`mint`](Self::mint) gives, and so is no name that a
    /// person or a service chose.
    pub fn has_minted(&self, iri: NamedNodeRef<'_>) -> bool {
        iri.as_str().strip_prefix(&*self.0).is_some_and(|digest| {
            digest.len() == 2 * DIGEST_BYTES && digest.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    }
}

impl Default for IdBase {
    fn default() -> Self {
        Self("urn:a2a:intent:".into())
    }
}
