//! How requests, replies, handshakes and refusals travel in A2A 1.0. Agents and clients share it.
//!
//! Reading is liberal about labels, since other SDKs' clients leave them out, and strict about
//! meaning: a message with two requests, or with a part that nothing accounts for, is an error.

mod card;
pub mod card_payload;
mod code;
mod coverage;
pub mod description;
mod dialect;
mod digest;
pub mod file;
mod json;
mod parts;
pub mod protojson;
mod reply;
mod request;
mod status;
mod storage;
pub mod v0_3;

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use serde_json::Value;

pub use card::{CardParams, ListedProtocol};
pub use code::{ErrorCode, http_refusal, ran};
pub use coverage::Coverage;
pub use dialect::Dialect;
pub use digest::content_digest;
pub use json::{JsonPart, ReplyForm};
pub use parts::{RdfPart, WireError, read_attachment, refuse_policy};
pub use reply::{Reply, Route};
pub use request::{Body, Request, Wording};
pub use status::{Status, Waiting};

macro_rules! ext {
    ($($path:literal)?) => {
        concat!("https://w3id.org/jeswr/a2a-rdf/v1" $(, $path)?)
    };
}

/// The URI of the A2A extension for RDF protocols.
pub const EXT: &str = ext!();
/// Part metadata: `upgrade-offer`, `upgrade-response`, `intent`, `intent-response` or `authorization`.
pub const KIND: &str = ext!("/kind");
/// Part metadata: the hash of the protocol that the part is written under.
pub const PROTOCOL_HASH: &str = ext!("/protocolHash");
/// Status message metadata: [the extension's code](ErrorCode::in_extension) for a refusal.
pub const ERROR: &str = ext!("/error");
/// Status message metadata: Symbolon's own [`ErrorCode`], which is finer.
pub const CODE: &str = "urn:symbolon:vocab:code";
/// Status message metadata: whether the action of a failed request ran, as `no`, `yes` or `unknown`.
pub const RAN: &str = "urn:symbolon:vocab:ran";
/// Part metadata: `true` on plain text that is content to store or examine, and no remark.
pub const ATTACHMENT: &str = "urn:symbolon:vocab:attachment";
/// Part or message metadata: the skill that a request in plain JSON asks for. `skill` is read too.
pub const SKILL: &str = "urn:symbolon:vocab:skill";
/// Part metadata: `true` on a request that is plain JSON, even if it has keys such as `@id`.
pub const PLAIN_JSON: &str = "urn:symbolon:vocab:json";
/// Status message metadata: the HTTP status with which a service refused or failed.
pub const SERVICE_STATUS: &str = "urn:symbolon:vocab:status";
/// Status message metadata: what that service said.
pub const DETAILS: &str = "urn:symbolon:vocab:details";
/// Status message metadata: the approval that the request is [`Waiting`] for.
pub const APPROVAL: &str = "urn:symbolon:vocab:approval";
/// The tag of a skill for which some request may have to wait for approval.
pub const APPROVAL_TAG: &str = "approval";
/// Status message metadata: the validation results behind `not-conforming`.
pub const RESULTS: &str = ext!("/results");
/// Request message metadata: `true` asks what would happen, and that it not happen.
pub const DRY_RUN: &str = ext!("/dryRun");
/// Request message metadata: the [`VERSION`] that the target must still have.
pub const EXPECTED_VERSION: &str = ext!("/expectedVersion");
/// Artifact metadata: names the state of the target that was read, written or seen by a dry run.
pub const VERSION: &str = ext!("/version");
/// Request message metadata: the [`Wording`] that an RDF request was made from.
pub const WORDS: &str = ext!("/words");
/// Task metadata: the id of the call's receipt.
pub const RECEIPT: &str = ext!("/receipt");
/// Artifact metadata: the [`Route`] that the request took.
pub const ROUTE: &str = ext!("/route");
/// Artifact metadata: sentences that qualify the reply.
pub const WARNINGS: &str = ext!("/warnings");
/// Artifact metadata: the answer to a yes-or-no question, such as whether data conforms.
pub const VERDICT: &str = ext!("/verdict");

type Metadata = Option<HashMap<String, Value>>;

/// The id of the receipt that a task's metadata names.
pub fn receipt(metadata: &Option<HashMap<String, Value>>) -> Option<String> {
    entry(metadata, RECEIPT)
}

/// An entry that only informs, so that one of the wrong type counts as absent.
fn entry<T: DeserializeOwned>(metadata: &Metadata, key: &str) -> Option<T> {
    T::deserialize(metadata.as_ref()?.get(key)?).ok()
}

fn metadata<const N: usize>(entries: [(&str, Option<Value>); N]) -> Metadata {
    let present = entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    Some(present.collect::<HashMap<_, _>>()).filter(|map| !map.is_empty())
}

fn extensions() -> Option<Vec<String>> {
    Some(vec![EXT.to_owned()])
}
