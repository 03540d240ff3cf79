//! What makes two messages the same.

use a2a::{Message, PartContent};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use symbolon_rdf::Digest;

use crate::dialect::legacy_label;
use crate::{EXT, KIND, WORDS, json};

/// The digest by which a retry is told from other content under the same message id.
///
/// It covers all that can change what a message does. Other metadata, such as a trace id or the
/// caller's wording, may differ between a message and its retry.
pub fn content_digest(message: &Message) -> Digest {
    let mut hasher = Sha256::new();
    let mut field = |bytes: &[u8]| {
        hasher.update((bytes.len() as u64).to_be_bytes());
        hasher.update(bytes);
    };
    field(message.task_id.as_deref().unwrap_or_default().as_bytes());
    field(ours(message.metadata.iter().flatten()).as_bytes());
    for part in &message.parts {
        let data;
        let (kind, content): (&[u8], &[u8]) = match &part.content {
            PartContent::Text(text) => (b"text", text.as_bytes()),
            PartContent::Raw(bytes) => (b"raw", bytes),
            PartContent::Url(url) => (b"url", url.as_bytes()),
            PartContent::Data(json) => {
                data = sorted(json.clone());
                (b"data", data.as_bytes())
            }
        };
        field(kind);
        field(content);
        field(part.media_type.as_deref().unwrap_or_default().as_bytes());
        field(ours(part.metadata.iter().flatten()).as_bytes());
    }
    if let Some(request) = json::request_part(message) {
        // Beside words or RDF it chooses nothing, and the ledger has digests without it.
        json::skill_of(request, message).inspect(|skill| field(skill.as_bytes()));
    }
    Digest::from(<[u8; 32]>::from(hasher.finalize()))
}

fn ours<'a>(metadata: impl Iterator<Item = (&'a String, &'a Value)>) -> String {
    let entries = metadata.filter(|(key, _)| key.starts_with(EXT) && *key != WORDS);
    // A retry may come in the other dialect, and the ledger has digests from release 0.1.
    let spelled =
        |key, value: &Value| if key == KIND { legacy_label(value) } else { value.clone() };
    sorted(entries.map(|(key, value)| (key.clone(), spelled(key.as_str(), value))).collect())
}

fn sorted(mut json: Value) -> String {
    json.sort_all_objects();
    json.to_string()
}
