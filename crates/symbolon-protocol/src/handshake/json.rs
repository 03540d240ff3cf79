//! The handshake's JSON form. Unknown members are ignored; a known one must have its type.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbolon_rdf::Digest;

use super::{Handshake, HandshakeError, Offer, Response, malformed};

const OFFER: &str = "upgrade-offer";
const RESPONSE: &str = "upgrade-response";

/// Insists on a JSON object, where serde would also fill a struct from an array.
#[derive(Deserialize)]
pub(super) struct Object<T> {
    #[serde(flatten)]
    fields: T,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OfferFields {
    kind: String,
    protocol_hash: Digest,
    protocol_source: String,
    #[serde(default)]
    required: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol_name: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ResponseFields {
    kind: String,
    protocol_hash: Digest,
    accept: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Handshake {
    /// Decodes an offer or a response, as its `kind` says.
    pub fn from_json(json: &Value) -> Result<Self, HandshakeError> {
        match json.get("kind").and_then(Value::as_str) {
            Some(OFFER) => decode::<OfferFields>(json)?.try_into().map(Self::Offer),
            Some(RESPONSE) => decode::<ResponseFields>(json)?.try_into().map(Self::Response),
            _ => Err(malformed(format!("its kind is neither {OFFER} nor {RESPONSE}"))),
        }
    }
}

fn decode<'a, T: Deserialize<'a>>(json: &'a Value) -> Result<Object<T>, HandshakeError> {
    Object::deserialize(json).map_err(malformed)
}

fn expect_kind(found: &str, expected: &str) -> Result<(), HandshakeError> {
    if found == expected {
        return Ok(());
    }
    Err(malformed(format!("its kind is {found:?}, not {expected}")))
}

impl TryFrom<Value> for Handshake {
    type Error = HandshakeError;

    fn try_from(json: Value) -> Result<Self, HandshakeError> {
        Self::from_json(&json)
    }
}

impl TryFrom<Object<OfferFields>> for Offer {
    type Error = HandshakeError;

    fn try_from(Object { fields }: Object<OfferFields>) -> Result<Self, HandshakeError> {
        expect_kind(&fields.kind, OFFER)?;
        let offer = Self::new(fields.protocol_hash, &fields.protocol_source)?;
        Ok(Self { required: fields.required, name: fields.protocol_name, ..offer })
    }
}

impl From<Offer> for OfferFields {
    fn from(offer: Offer) -> Self {
        Self {
            kind: OFFER.to_owned(),
            protocol_hash: offer.hash,
            protocol_source: offer.source.into_string(),
            required: offer.required,
            protocol_name: offer.name,
        }
    }
}

impl TryFrom<Object<ResponseFields>> for Response {
    type Error = HandshakeError;

    fn try_from(Object { fields }: Object<ResponseFields>) -> Result<Self, HandshakeError> {
        expect_kind(&fields.kind, RESPONSE)?;
        Ok(Self { hash: fields.protocol_hash, accepted: fields.accept, reason: fields.reason })
    }
}

impl From<Response> for ResponseFields {
    fn from(response: Response) -> Self {
        Self {
            kind: RESPONSE.to_owned(),
            protocol_hash: response.hash,
            accept: response.accepted,
            reason: response.reason,
        }
    }
}
