//! The bytes that a card's signature covers (A2A 1.0, section 8.4).
//!
//! The text of A2A and its official SDKs differ on what is left out, so there are two forms. For
//! many cards they are equal.

use serde_json::{Map, Value};

use self::Content::{Any, MapOf, Message};
use self::Presence::{Explicit, Implicit};

/// A protected header parameter of our own. `true` says that the signature is over [`partial`] for
/// the SDKs' sake, and that the signer also signed [`whole`].
pub const PARTIAL: &str = "symbolonPartial";

/// Whether a field is still written when it has its default value.
#[derive(Clone, Copy, PartialEq)]
enum Presence {
    /// It is `REQUIRED`, `optional` or a message.
    Explicit,
    Implicit,
}

#[derive(Clone, Copy)]
enum Content {
    Any,
    /// One message, or a list of them.
    Message(Fields),
    MapOf(Fields),
}

type Fields = &'static [(&'static str, Presence, Content)];

const CARD: Fields = &[
    ("name", Explicit, Any),
    ("description", Explicit, Any),
    ("supportedInterfaces", Explicit, Message(INTERFACE)),
    ("provider", Explicit, Message(&[("url", Explicit, Any), ("organization", Explicit, Any)])),
    ("version", Explicit, Any),
    ("documentationUrl", Explicit, Any),
    ("capabilities", Explicit, Message(CAPABILITIES)),
    ("securitySchemes", Implicit, MapOf(SCHEME)),
    ("securityRequirements", Implicit, Message(REQUIREMENT)),
    ("defaultInputModes", Explicit, Any),
    ("defaultOutputModes", Explicit, Any),
    ("skills", Explicit, Message(SKILL)),
    ("iconUrl", Explicit, Any),
];
const INTERFACE: Fields = &[
    ("url", Explicit, Any),
    ("protocolBinding", Explicit, Any),
    ("tenant", Implicit, Any),
    ("protocolVersion", Explicit, Any),
];
const CAPABILITIES: Fields = &[
    ("streaming", Explicit, Any),
    ("pushNotifications", Explicit, Any),
    ("extensions", Implicit, Message(EXTENSION)),
    ("extendedAgentCard", Explicit, Any),
];
const EXTENSION: Fields = &[
    ("uri", Implicit, Any),
    ("description", Implicit, Any),
    ("required", Implicit, Any),
    ("params", Explicit, Any),
];
const SKILL: Fields = &[
    ("id", Explicit, Any),
    ("name", Explicit, Any),
    ("description", Explicit, Any),
    ("tags", Explicit, Any),
    ("examples", Implicit, Any),
    ("inputModes", Implicit, Any),
    ("outputModes", Implicit, Any),
    ("securityRequirements", Implicit, Message(REQUIREMENT)),
];
const REQUIREMENT: Fields = &[("schemes", Implicit, MapOf(&[("list", Implicit, Any)]))];
const SCHEME: Fields = &[
    ("apiKeySecurityScheme", Explicit, Message(SCHEME_DETAILS)),
    ("httpAuthSecurityScheme", Explicit, Message(SCHEME_DETAILS)),
    ("oauth2SecurityScheme", Explicit, Message(SCHEME_DETAILS)),
    ("openIdConnectSecurityScheme", Explicit, Message(SCHEME_DETAILS)),
    ("mtlsSecurityScheme", Explicit, Message(SCHEME_DETAILS)),
];
/// The fields of all five kinds of scheme.
const SCHEME_DETAILS: Fields = &[
    ("description", Implicit, Any),
    ("location", Explicit, Any),
    ("name", Explicit, Any),
    ("scheme", Explicit, Any),
    ("bearerFormat", Implicit, Any),
    ("flows", Explicit, MapOf(FLOW)),
    ("oauth2MetadataUrl", Implicit, Any),
    ("openIdConnectUrl", Explicit, Any),
];
/// The fields of all five OAuth flows.
const FLOW: Fields = &[
    ("authorizationUrl", Explicit, Any),
    ("deviceAuthorizationUrl", Explicit, Any),
    ("tokenUrl", Explicit, Any),
    ("refreshUrl", Implicit, Any),
    ("scopes", Explicit, Any),
    ("pkceRequired", Implicit, Any),
];

/// The payload by A2A's text: all of the card but its signatures and its fields' default values.
pub fn whole(card: &Value) -> String {
    let mut card = card.clone();
    if let Some(members) = card.as_object_mut() {
        members.remove("signatures");
    }
    remove_defaults(&mut card, Message(CARD), true);
    canonical(&card)
}

/// The payload by the official SDKs, which also leave out every member that A2A 1.0 does not
/// define, and every value that is empty.
pub fn partial(card: &Value) -> String {
    let mut card = card.clone();
    remove_defaults(&mut card, Message(CARD), false);
    remove_empty(&mut card);
    canonical(&card)
}

fn remove_defaults(json: &mut Value, content: Content, keeps_unknown: bool) {
    match (json, content) {
        (Value::Array(items), Message(_)) => {
            items.iter_mut().for_each(|item| remove_defaults(item, content, keeps_unknown));
        }
        (Value::Object(members), MapOf(fields)) => {
            for member in members.values_mut() {
                remove_defaults(member, Message(fields), keeps_unknown);
            }
        }
        (Value::Object(members), Message(fields)) => members.retain(|name, value| {
            let Some(&(_, presence, content)) =
                fields.iter().find(|field| field.0 == name.as_str())
            else {
                return keeps_unknown;
            };
            remove_defaults(value, content, keeps_unknown);
            let is_default = is_empty(value) || value.as_bool() == Some(false);
            !value.is_null() && (presence == Explicit || !is_default)
        }),
        _ => {}
    }
}

fn remove_empty(json: &mut Value) {
    let is_kept = |value: &mut Value| {
        remove_empty(value);
        !is_empty(value)
    };
    match json {
        Value::Array(items) => items.retain_mut(is_kept),
        Value::Object(members) => members.retain(|_, value| is_kept(value)),
        _ => {}
    }
}

fn is_empty(json: &Value) -> bool {
    json.is_null()
        || json.as_str().is_some_and(str::is_empty)
        || json.as_array().is_some_and(Vec::is_empty)
        || json.as_object().is_some_and(Map::is_empty)
}

/// The form of RFC 8785. `serde_json` already escapes strings as that asks.
fn canonical(json: &Value) -> String {
    match (json, json.as_f64()) {
        (_, Some(number)) => ryu_js::Buffer::new().format(number).to_owned(),
        (Value::Array(items), _) => {
            format!("[{}]", Vec::from_iter(items.iter().map(canonical)).join(","))
        }
        (Value::Object(members), _) => {
            let mut members = Vec::from_iter(members);
            members.sort_by(|(a, _), (b, _)| a.encode_utf16().cmp(b.encode_utf16()));
            let members = members.into_iter().map(|(name, value)| {
                format!("{}:{}", Value::from(name.as_str()), canonical(value))
            });
            format!("{{{}}}", Vec::from_iter(members).join(","))
        }
        _ => json.to_string(),
    }
}
