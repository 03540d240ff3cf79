//! DPoP proofs: making them, and checking one against its request.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use chrono::{DateTime, TimeDelta, Utc};
use http::Method;
use jsonwebtoken::jwk::{Jwk, ThumbprintHash};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, EncodingKey, Header, Validation};
use p256::pkcs8::EncodePrivateKey;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::Url;

pub(super) const HEADER: &str = "dpop";
const TYPE: &str = "dpop+jwt";

/// How far a proof's time may be from ours, either way.
const MAX_AGE: TimeDelta = TimeDelta::seconds(60);

#[derive(Serialize, Deserialize)]
struct Claims {
    jti: String,
    htm: String,
    htu: String,
    iat: serde_json::Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    ath: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    nonce: Option<String>,
}

/// A key that lives only in memory. It is ES256, the one kind that every pod server takes.
pub(super) struct ProofKey {
    key: EncodingKey,
    header: Header,
}

impl ProofKey {
    pub fn generate() -> Option<Self> {
        let mut scalar = [0; 32];
        let secret = loop {
            getrandom::fill(&mut scalar).ok()?;
            if let Ok(secret) = p256::SecretKey::from_slice(&scalar) {
                break secret;
            }
        };
        let key = EncodingKey::from_ec_der(secret.to_pkcs8_der().ok()?.as_bytes());
        let mut header = Header::new(Algorithm::ES256);
        header.typ = Some(TYPE.to_owned());
        header.jwk = Some(Jwk::from_encoding_key(&key, Algorithm::ES256).ok()?);
        Some(Self { key, header })
    }

    pub fn prove(
        &self,
        method: &Method,
        url: &Url,
        token: Option<&str>,
        nonce: Option<&str>,
    ) -> jsonwebtoken::errors::Result<String> {
        let claims = Claims {
            jti: uuid::Uuid::new_v4().to_string(),
            htm: method.to_string(),
            htu: bare(url).into(),
            iat: Utc::now().timestamp().into(),
            ath: token.map(token_hash),
            nonce: nonce.map(str::to_owned),
        };
        jsonwebtoken::encode(&self.header, &claims, &self.key)
    }
}

/// A proof that is signed, fresh, and made for its request.
pub(super) struct Proof {
    pub key_thumbprint: String,
    pub id: String,
    /// When its age alone would refuse it, even on a replica whose clock lags.
    pub expires: DateTime<Utc>,
}

pub(super) fn check(
    proof: &str,
    token: &str,
    method: &Method,
    url: &Url,
) -> Result<Proof, &'static str> {
    let header =
        jsonwebtoken::decode_header(proof).map_err(|_| "the DPoP proof is no signed JWT")?;
    if header.typ.as_deref() != Some(TYPE) {
        return Err("the DPoP proof's type is not dpop+jwt");
    }
    let key = header.jwk.as_ref().ok_or("the DPoP proof holds no key")?;
    let claims: Claims = decode(proof, &header, key, |validation| {
        validation.required_spec_claims.clear();
        validation.validate_aud = false;
    })
    .map_err(|_| "the DPoP proof lacks a claim or is not signed by its public key")?;
    if claims.htm != method.as_str() {
        return Err("the DPoP proof is for another method");
    }
    if !Url::parse(&claims.htu).is_ok_and(|named| bare(&named) == bare(url)) {
        return Err("the DPoP proof is for another URL");
    }
    // RFC 9449 demands `ath`, but Solid clients written to its drafts leave it out.
    if claims.ath.is_some_and(|hash| hash != token_hash(token)) {
        return Err("the DPoP proof is for another token");
    }
    let made = claims.iat.as_f64().and_then(|seconds| DateTime::from_timestamp(seconds as i64, 0));
    let made = made.filter(|made| (Utc::now() - *made).abs() <= MAX_AGE);
    Ok(Proof {
        expires: made.ok_or("the DPoP proof was not made within a minute of now")? + MAX_AGE * 2,
        key_thumbprint: key
            .thumbprint(ThumbprintHash::SHA256)
            .map_err(|_| "the DPoP key is of an unknown kind")?,
        id: claims.jti,
    })
}

/// Verifies a JWT with a public key. A shared-secret algorithm proves nothing here, so it is refused.
pub(super) fn decode<T: serde::de::DeserializeOwned>(
    jwt: &str,
    header: &Header,
    key: &Jwk,
    require: impl FnOnce(&mut Validation),
) -> jsonwebtoken::errors::Result<T> {
    let key = DecodingKey::from_jwk(key)?;
    if key.family() == AlgorithmFamily::Hmac
        || key.family() != header.alg.family()
        || header.crit.is_some()
    {
        return Err(jsonwebtoken::errors::ErrorKind::InvalidAlgorithm.into());
    }
    let mut validation = Validation::new(header.alg);
    require(&mut validation);
    Ok(jsonwebtoken::decode(jwt, &key, &validation)?.claims)
}

fn token_hash(token: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(token))
}

fn bare(url: &Url) -> Url {
    let mut url = url.clone();
    url.set_query(None);
    url.set_fragment(None);
    url
}
