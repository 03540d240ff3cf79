//! The keys that check signatures.

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey, EncodePublicKey};
use ed25519_dalek::{Signature, VerifyingKey};
use serde::{Deserialize, Serialize, Serializer};
use symbolon_rdf::Digest;

use super::KeyError;
use super::signing_key::read_text;

/// An Ed25519 public key. As JSON it is a JWK (RFC 8037).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "Jwk", try_from = "Jwk")]
pub struct PublicKey {
    id: String,
    key: VerifyingKey,
}

#[derive(Serialize, Deserialize)]
struct Jwk {
    kty: String,
    crv: String,
    x: String,
    kid: Option<String>,
}

impl PublicKey {
    /// The key's JWK thumbprint (RFC 7638), so no other key can have this id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The 32 bytes of the key.
    pub fn as_bytes(&self) -> &[u8; 32] {
        self.key.as_bytes()
    }

    /// The key that these bytes encode, if they encode one.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        VerifyingKey::try_from(bytes).ok().map(Self::new)
    }

    pub(super) fn new(key: VerifyingKey) -> Self {
        let members = format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, BASE64.encode(key));
        Self { id: BASE64.encode(Digest::of_bytes(members).as_bytes()), key }
    }

    pub(super) fn to_pem(&self) -> std::io::Result<String> {
        self.key
            .to_public_key_pem(Default::default())
            .map_err(|error| std::io::Error::other(error.to_string()))
    }

    pub(crate) fn has_signed(&self, message: &str, signature: &str) -> bool {
        let signature =
            BASE64.decode(signature).ok().and_then(|bytes| Signature::from_slice(&bytes).ok());
        signature
            .is_some_and(|signature| self.key.verify_strict(message.as_bytes(), &signature).is_ok())
    }
}

impl From<PublicKey> for Jwk {
    fn from(PublicKey { id, key }: PublicKey) -> Self {
        Self { kty: "OKP".into(), crv: "Ed25519".into(), x: BASE64.encode(key), kid: Some(id) }
    }
}

impl TryFrom<Jwk> for PublicKey {
    type Error = &'static str;

    fn try_from(jwk: Jwk) -> Result<Self, Self::Error> {
        let bytes = BASE64.decode(&jwk.x).ok().filter(|_| jwk.kty == "OKP" && jwk.crv == "Ed25519");
        bytes.and_then(|bytes| Self::from_bytes(&bytes)).ok_or("the key is not an Ed25519 key")
    }
}

/// Public keys by id. As JSON it is a JWK Set.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct KeySet {
    #[serde(serialize_with = "values")]
    keys: BTreeMap<String, PublicKey>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum JsonKeys {
    Set { keys: Vec<PublicKey> },
    One(Box<PublicKey>),
}

impl KeySet {
    /// Reads a file of PEM keys, a JWK or a JWK Set.
    pub fn load(path: &Path) -> Result<Self, KeyError> {
        Self::parse(&read_text(path)?).ok_or_else(|| KeyError::NotPublic(path.to_owned()))
    }

    /// Reads the text of such a file, unless it holds no key or one that is not Ed25519.
    pub fn parse(text: &str) -> Option<Self> {
        let keys = match serde_json::from_str(text) {
            Ok(JsonKeys::Set { keys }) => Some(keys),
            Ok(JsonKeys::One(key)) => Some(vec![*key]),
            Err(_) => pem_blocks(text).map(|block| pem_key(&block)).collect(),
        };
        keys.filter(|keys| !keys.is_empty()).map(Self::from_iter)
    }

    /// The key with this id.
    pub fn get(&self, id: &str) -> Option<&PublicKey> {
        self.keys.get(id)
    }

    /// The keys, by id.
    pub fn iter(&self) -> impl Iterator<Item = &PublicKey> {
        self.keys.values()
    }
}

impl Extend<PublicKey> for KeySet {
    fn extend<Keys: IntoIterator<Item = PublicKey>>(&mut self, keys: Keys) {
        self.keys.extend(keys.into_iter().map(|key| (key.id.clone(), key)));
    }
}

impl FromIterator<PublicKey> for KeySet {
    fn from_iter<Keys: IntoIterator<Item = PublicKey>>(keys: Keys) -> Self {
        let mut set = Self::default();
        set.extend(keys);
        set
    }
}

fn values<S: Serializer>(
    keys: &BTreeMap<String, PublicKey>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(keys.values())
}

/// Each PEM block, without the text around it and the white space that editors add.
pub(super) fn pem_blocks(text: &str) -> impl Iterator<Item = String> {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    std::iter::from_fn(move || {
        let mut block = lines.find(|line| line.starts_with("-----BEGIN"))?.to_owned();
        for line in lines.by_ref() {
            block.extend(["\n", line]);
            if line.starts_with("-----END") {
                break;
            }
        }
        Some(block)
    })
}

/// A public key, or the public half of a private one.
fn pem_key(block: &str) -> Option<PublicKey> {
    let private =
        || ed25519_dalek::SigningKey::from_pkcs8_pem(block).ok().map(|key| key.verifying_key());
    VerifyingKey::from_public_key_pem(block).ok().or_else(private).map(PublicKey::new)
}
