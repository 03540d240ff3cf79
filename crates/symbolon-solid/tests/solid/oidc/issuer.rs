//! An identity provider with one user, and a pod that demands a nonce.

use std::collections::HashSet;
use std::error::Error;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use chrono::{DateTime, Utc};
use http::{Request, Response};
use jsonwebtoken::jwk::{Jwk, ThumbprintHash};
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use p256::pkcs8::EncodePrivateKey;
use serde_json::{Value, json};
use symbolon_agent::{Transport, TransportError};
use symbolon_solid::oidc::{ReplayGuard, Verifier};

pub const ISSUER: &str = "https://id.example/";
pub const WEBID: &str = "https://ann.example/card#me";

pub fn key(seed: u8) -> EncodingKey {
    EncodingKey::from_ec_der(
        p256::SecretKey::from_slice(&[seed; 32]).unwrap().to_pkcs8_der().unwrap().as_bytes(),
    )
}

pub fn public(key: &EncodingKey) -> Jwk {
    Jwk::from_encoding_key(key, Algorithm::ES256).unwrap()
}

pub fn token_claims(holder: &Jwk) -> Value {
    let jkt = holder.thumbprint(ThumbprintHash::SHA256).unwrap();
    json!({"iss": ISSUER, "webid": WEBID, "aud": "solid", "exp": Utc::now().timestamp() + 600, "cnf": {"jkt": jkt}})
}

pub fn sign(claims: &Value, key: &EncodingKey) -> String {
    jsonwebtoken::encode(&Header::new(Algorithm::ES256), claims, key).unwrap()
}

pub struct Web {
    pub is_down: AtomicBool,
    lifetime: u32,
    asked: Mutex<Vec<String>>,
}

impl Web {
    pub const ISSUER_KEY: u8 = 1;

    pub fn new(lifetime: u32) -> Arc<Self> {
        Arc::new(Self { is_down: false.into(), lifetime, asked: Mutex::default() })
    }

    pub fn requests_to(&self, part: &str) -> usize {
        self.asked.lock().unwrap().iter().filter(|url| url.contains(part)).count()
    }

    pub fn verifier(self: &Arc<Self>) -> Verifier {
        Verifier::new(self.clone(), Arc::new(Seen::default()))
    }

    fn issue(&self, request: &Request<Bytes>) -> (u16, String) {
        // "the id" and "a:secret", each form-encoded.
        if request.headers()["authorization"] != "Basic dGhlK2lkOmElM0FzZWNyZXQ=" {
            return (401, json!({"error": "invalid_client"}).to_string());
        }
        let holder =
            jsonwebtoken::decode_header(request.headers()["dpop"].as_bytes()).unwrap().jwk.unwrap();
        let token = sign(&token_claims(&holder), &key(Self::ISSUER_KEY));
        (
            200,
            json!({"access_token": token, "token_type": "DPoP", "expires_in": self.lifetime})
                .to_string(),
        )
    }
}

#[async_trait]
impl Transport for Web {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        let url = request.uri().to_string();
        self.asked.lock().unwrap().push(url.clone());
        let mut response = Response::builder().header("content-type", "text/turtle; charset=utf-8");
        let (status, body) = match url.as_str() {
            _ if self.is_down.load(Ordering::Relaxed) => (503, String::new()),
            "https://id.example/.well-known/openid-configuration" => {
                let (token, keys) = (format!("{ISSUER}token"), format!("{ISSUER}keys"));
                (
                    200,
                    json!({"issuer": ISSUER, "token_endpoint": token, "jwks_uri": keys})
                        .to_string(),
                )
            }
            "https://id.example/keys" => {
                (200, json!({"keys": [public(&key(Self::ISSUER_KEY))]}).to_string())
            }
            "https://id.example/token" => self.issue(&request),
            "https://ann.example/card" => (
                200,
                "<#me> <http://www.w3.org/ns/solid/terms#oidcIssuer> <https://id.example> .".into(),
            ),
            "https://ann.example/guarded" => {
                let proof = request.headers()["dpop"].as_bytes();
                let claims =
                    jsonwebtoken::dangerous::insecure_decode::<Value>(proof).unwrap().claims;
                response = response.header("dpop-nonce", "n-1");
                (if claims["nonce"] == "n-1" { 200 } else { 401 }, String::new())
            }
            "https://ann.example/never" => (401, String::new()),
            _ => (404, String::new()),
        };
        Ok(response.status(status).body(body.into()).unwrap())
    }
}

#[derive(Default)]
struct Seen(Mutex<HashSet<String>>);

#[async_trait]
impl ReplayGuard for Seen {
    async fn first_use(
        &self,
        id: &str,
        _: DateTime<Utc>,
    ) -> Result<bool, Box<dyn Error + Send + Sync>> {
        Ok(self.0.lock().unwrap().insert(id.to_owned()))
    }
}
