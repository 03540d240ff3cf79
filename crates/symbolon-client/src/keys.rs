//! The keys with which an agent's card must be signed.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use p256::ecdsa::signature::Verifier;
use serde_json::Value;
use symbolon_wire::{ErrorCode, card_payload};

use super::ClientError;

/// Bounds the work that one card can ask of a client.
const MAX_SIGNATURES: usize = 16;

/// Public keys that the caller trusts to sign an agent's card: Ed25519, or ECDSA on P-256.
#[derive(Debug, Clone)]
pub struct AgentKeys(Vec<Key>);

#[derive(Debug, Clone)]
enum Key {
    Ed25519(ed25519_dalek::VerifyingKey),
    P256(p256::ecdsa::VerifyingKey),
}

impl AgentKeys {
    /// Reads PEM public keys, a JWK or a JWK Set. Keys of other kinds are passed over.
    pub fn parse(text: &str) -> Result<Self, ClientError> {
        let keys: Vec<_> = match serde_json::from_str::<Value>(text) {
            Ok(json) => {
                let set = json["keys"].as_array().map(Vec::as_slice);
                set.unwrap_or(std::slice::from_ref(&json)).iter().filter_map(Key::of_jwk).collect()
            }
            Err(_) => {
                text.split("-----BEGIN PUBLIC KEY-----").skip(1).filter_map(Key::of_pem).collect()
            }
        };
        if keys.is_empty() {
            let cause = "there is no Ed25519 or P-256 public key in it, as PEM, a JWK or a JWK Set";
            return Err(ClientError::input(ErrorCode::Denied, cause));
        }
        Ok(Self(keys))
    }

    /// The part of the card that one of the keys has signed. No other part may be acted on.
    pub(super) fn verify(&self, card: &Value) -> Result<Value, ClientError> {
        let refused = |cause: &str| ClientError::new(ErrorCode::Denied, cause);
        let signatures = card["signatures"].as_array().filter(|all| !all.is_empty());
        let signatures = signatures.ok_or_else(|| refused("it is not signed"))?;
        if signatures.len() > MAX_SIGNATURES {
            let limit = format!("it has more than {MAX_SIGNATURES} signatures");
            return Err(ClientError::new(ErrorCode::Limit, limit));
        }
        let is_signed = |payload: &String| {
            let payload = BASE64_URL_SAFE_NO_PAD.encode(payload);
            signatures.iter().any(|signature| self.has_signed(&payload, signature) == Some(true))
        };
        let payloads = [card_payload::whole(card), card_payload::partial(card)];
        let signed = payloads.into_iter().find(is_signed).ok_or_else(|| {
            refused("it has been altered, or was not signed with a key that you gave")
        })?;
        serde_json::from_str(&signed).map_err(ClientError::upstream)
    }

    pub(super) fn has_signed_checkpoint(&self, checkpoint: &symbolon_log::Checkpoint) -> bool {
        let has_signed =
            |key: &Key| matches!(key, Key::Ed25519(key) if checkpoint.is_signed_by(key.as_bytes()));
        self.0.iter().any(has_signed)
    }

    /// The header's `kid` and `jku` are the signer's own word, so every key is tried instead.
    fn has_signed(&self, payload: &str, entry: &Value) -> Option<bool> {
        let header: Value = serde_json::from_slice(&decoded(&entry["protected"])?).ok()?;
        // Taking a signature that is marked as partial would let the rest of its card be altered.
        if header.get("crit").is_some() || header[card_payload::PARTIAL] == true {
            return None;
        }
        let input = format!("{}.{payload}", entry["protected"].as_str()?);
        let (algorithm, signature) = (header["alg"].as_str()?, decoded(&entry["signature"])?);
        Some(self.0.iter().any(|key| key.verifies(algorithm, input.as_bytes(), &signature)))
    }
}

impl Key {
    fn of_jwk(jwk: &Value) -> Option<Self> {
        let x = decoded(&jwk["x"])?;
        match (jwk["kty"].as_str()?, jwk["crv"].as_str()?) {
            ("OKP", "Ed25519") => {
                ed25519_dalek::VerifyingKey::try_from(x.as_slice()).ok().map(Self::Ed25519)
            }
            ("EC", "P-256") => {
                // In SEC 1, a 4 starts a point that has both coordinates.
                let point = [vec![4], x, decoded(&jwk["y"])?].concat();
                p256::ecdsa::VerifyingKey::from_sec1_bytes(&point).ok().map(Self::P256)
            }
            _ => None,
        }
    }

    /// Reads what follows the first line of a PEM block.
    fn of_pem(rest: &str) -> Option<Self> {
        let body: String = rest.split_once("-----END")?.0.split_whitespace().collect();
        let der = BASE64_STANDARD.decode(body).ok()?;
        let ed25519 = ed25519_dalek::pkcs8::DecodePublicKey::from_public_key_der(&der).ok();
        let p256 = || p256::pkcs8::DecodePublicKey::from_public_key_der(&der).ok().map(Self::P256);
        ed25519.map(Self::Ed25519).or_else(p256)
    }

    fn verifies(&self, algorithm: &str, input: &[u8], signature: &[u8]) -> bool {
        match (self, algorithm) {
            (Self::Ed25519(key), "EdDSA" | "Ed25519") => {
                ed25519_dalek::Signature::from_slice(signature)
                    .is_ok_and(|signature| key.verify_strict(input, &signature).is_ok())
            }
            (Self::P256(key), "ES256") => p256::ecdsa::Signature::from_slice(signature)
                .is_ok_and(|signature| key.verify(input, &signature).is_ok()),
            _ => false,
        }
    }
}

fn decoded(base64url: &Value) -> Option<Vec<u8>> {
    BASE64_URL_SAFE_NO_PAD.decode(base64url.as_str()?).ok()
}
