//! Reading the agent's card.

use std::error::Error;

use a2a::AgentCard;
use serde::Deserialize;
use serde_json::Value;
use symbolon_rdf::text;

use super::ClientError;
use super::address::Address;
use crate::outbound::{Guarded, redacted};

/// Room for some hundred skills with their examples.
const MAX_CARD_BYTES: usize = 1 << 20;
/// Members that the client never acts on, and that other SDKs write in forms that ours refuses.
const UNUSED: [&str; 4] = ["provider", "securityRequirements", "securitySchemes", "signatures"];

/// The card, and the sources under its `x-solid.protocolSources`.
pub(super) async fn read_card(
    guarded: &Guarded,
    address: &Address,
) -> Result<(AgentCard, Vec<String>), ClientError> {
    let fetched = guarded.fetch(address.card(), "application/json", MAX_CARD_BYTES).await?;
    let not_a_card = |error: &dyn Error| {
        ClientError::upstream(format!("{} is not an A2A 1.0 card: {error}", redacted(&fetched.url)))
    };
    let text = text::decode(&fetched.body).map_err(|error| not_a_card(&error))?;
    let json: Value = serde_json::from_str(&text).map_err(|error| not_a_card(&error))?;
    let sources = json.pointer("/x-solid/protocolSources");
    let sources = sources.and_then(|sources| Vec::deserialize(sources).ok()).unwrap_or_default();
    Ok((parse(json).map_err(|error| not_a_card(&error))?, sources))
}

fn parse(mut json: Value) -> serde_json::Result<AgentCard> {
    // ProtoJSON leaves out what is empty, and the SDK's type insists on these.
    let skills = json.get_mut("skills").and_then(Value::as_array_mut).into_iter().flatten();
    for skill in skills.filter_map(Value::as_object_mut) {
        for member in ["id", "name", "description"] {
            skill.entry(member).or_insert("".into());
        }
        skill.entry("tags").or_insert(Value::Array(Vec::new()));
    }
    AgentCard::deserialize(&json).or_else(|_| {
        if let Some(members) = json.as_object_mut() {
            members.retain(|name, _| !UNUSED.contains(&name.as_str()));
        }
        serde_json::from_value(json)
    })
}
