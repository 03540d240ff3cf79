//! What a client of A2A 0.3 looks for on a card.
//!
//! One card serves both versions, since clients of 1.0 do not all say their version when they ask
//! for it. Each version passes over the other's members.

use serde_json::{Map, Value};
use url::Url;

/// Each kind of security scheme: its member in 1.0, and its `type` in 0.3.
const SCHEME_TYPES: [(&str, &str); 5] = [
    ("apiKeySecurityScheme", "apiKey"),
    ("httpAuthSecurityScheme", "http"),
    ("oauth2SecurityScheme", "oauth2"),
    ("openIdConnectSecurityScheme", "openIdConnect"),
    ("mtlsSecurityScheme", "mutualTLS"),
];

/// Adds the members of 0.3 to a card of 1.0.
pub(super) fn extend(card: &mut Map<String, Value>, url: &Url) {
    card.insert("protocolVersion".into(), "0.3.0".into());
    card.insert("url".into(), url.as_str().into());
    card.insert("preferredTransport".into(), a2a::TRANSPORT_PROTOCOL_JSONRPC.into());
    add_security(card);
    if let Some(Value::Array(skills)) = card.get_mut("skills") {
        skills.iter_mut().filter_map(Value::as_object_mut).for_each(add_security);
    }
    if let Some(Value::Object(schemes)) = card.get_mut("securitySchemes") {
        schemes.values_mut().filter_map(Value::as_object_mut).for_each(add_scheme);
    }
}

fn add_scheme(scheme: &mut Map<String, Value>) {
    for (member, kind) in SCHEME_TYPES {
        let Some(Value::Object(details)) = scheme.get(member).cloned() else { continue };
        scheme.insert("type".into(), kind.into());
        for (name, value) in details {
            scheme.insert(if name == "location" { "in".into() } else { name }, value);
        }
    }
}

/// Repeats the `securityRequirements` of a card or a skill as `security`.
fn add_security(holder: &mut Map<String, Value>) {
    let Some(Value::Array(requirements)) = holder.get("securityRequirements") else { return };
    let security = requirements.iter().map(|requirement| {
        let schemes = requirement["schemes"].as_object().into_iter().flatten();
        Value::from_iter(schemes.map(|(name, scopes)| {
            (name.as_str(), scopes.get("list").cloned().unwrap_or(Value::Array(Vec::new())))
        }))
    });
    let security = Value::from_iter(security);
    holder.insert("security".into(), security);
}
