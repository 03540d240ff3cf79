//! Checking an export of receipts.

use serde::Deserialize;
use serde_json::json;
use symbolon_ledger::log::Checkpoint;
use symbolon_ledger::receipt::{KeySet, verify_since};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome, argument};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    keys: Option<Vec<String>>,
    checkpoint: Option<String>,
}

/// What `symbolon receipts verify --format json` prints.
#[wasm_bindgen(js_name = verifyExport)]
pub fn verify_export(bytes: &[u8], options: &str) -> Outcome {
    let Options { keys, checkpoint } = argument("the options", options)?;
    let keys = keys.as_deref().map(key_set).transpose()?;
    let earlier = checkpoint.map(|text| text.parse::<Checkpoint>()).transpose();
    let earlier =
        earlier.map_err(|cause| Failure::argument(format_args!("checkpoint: {cause}")))?;
    let found = verify_since(bytes, keys.as_ref(), earlier.as_ref());
    Ok(json!(found.map_err(Failure::unreadable)?).to_string())
}

fn key_set(texts: &[String]) -> Outcome<KeySet> {
    let mut all = KeySet::default();
    for text in texts {
        let keys = KeySet::parse(text).ok_or_else(|| {
            Failure::argument("keys: each must hold Ed25519 keys as PEM, a JWK or a JWK Set")
        })?;
        all.extend(keys.iter().cloned());
    }
    Ok(all)
}
