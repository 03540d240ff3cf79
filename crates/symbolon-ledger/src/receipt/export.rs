//! The format of an export: one file with receipts, their protocols and their public keys.
//!
//! It is JSON with a record on each line, so it is written and checked as a stream. A key or a
//! protocol comes before the first receipt that needs it. The last line seals all before it.

use serde::{Deserialize, Serialize};
use symbolon_rdf::Digest;

use super::{PublicKey, Signed};

pub(crate) const FIRST_LINE: &str = r#"{"format":"symbolon-receipts/1","records":["#;
pub(crate) const AFTER_RECORD: &str = ",";
pub(crate) const AFTER_SEAL: &str = "]}";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub(crate) enum Record {
    Key(Box<PublicKey>),
    Protocol { hash: Digest, turtle: String },
    Receipt(Signed),
    Seal { hash: Digest, key_id: String, signature: String },
}

/// What a seal signs. No receipt's signature can stand for it.
pub(crate) fn seal_text(hash: &Digest) -> String {
    format!("symbolon-receipts/1 {hash}")
}
