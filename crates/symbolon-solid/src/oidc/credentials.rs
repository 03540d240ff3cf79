//! A client's id and secret.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use symbolon_rdf::text;
use url::Url;
use url::form_urlencoded::byte_serialize;

use super::LoginError;

/// What an identity provider gave a client, to act for one WebID.
#[derive(Debug, Clone)]
pub struct ClientCredentials {
    pub(super) issuer: Url,
    id: String,
    secret: SecretString,
}

impl ClientCredentials {
    /// The credentials that `issuer` gave out.
    pub fn new(issuer: Url, id: impl Into<String>, secret: impl Into<SecretString>) -> Self {
        Self { issuer, id: id.into(), secret: secret.into() }
    }

    /// Reads a JSON object with `id`, `secret` and `issuer`, of which the last may be left to
    /// `default_issuer`. Community Solid Server's answer can be saved as it is.
    ///
    /// ```
    /// use symbolon_solid::oidc::ClientCredentials;
    ///
    /// let json = br#"{"issuer": "https://pod.example/", "id": "agent", "secret": "hunter2"}"#;
    /// let credentials = ClientCredentials::from_json(json, None)?;
    /// assert!(!format!("{credentials:?}").contains("hunter2"));
    /// # Ok::<(), symbolon_solid::oidc::LoginError>(())
    /// ```
    pub fn from_json(json: &[u8], default_issuer: Option<&Url>) -> Result<Self, LoginError> {
        let unusable = |cause: String| LoginError::Credentials(cause);
        let json = text::decode(json).map_err(|error| unusable(error.to_string()))?;
        // Read untyped, since serde's errors about types quote the value, which may be the secret.
        let json: Value =
            serde_json::from_str(&json).map_err(|error| unusable(error.to_string()))?;
        let member = |name: &str| {
            let value = json.get(name).and_then(Value::as_str).filter(|value| !value.is_empty());
            value.ok_or_else(|| unusable(format!("they need a string \"{name}\"")))
        };
        let issuer = match (json.get("issuer"), default_issuer) {
            (None, Some(issuer)) => issuer.clone(),
            _ => Url::parse(member("issuer")?)
                .map_err(|error| unusable(format!("the issuer is no URL: {error}")))?,
        };
        Ok(Self::new(issuer, member("id")?, member("secret")?))
    }

    /// The identity provider.
    pub fn issuer(&self) -> &Url {
        &self.issuer
    }

    /// The `Authorization` of a token request. RFC 6749 has both halves form-encoded first.
    pub(super) fn basic(&self) -> String {
        let [id, secret] = [&self.id, self.secret.expose_secret()]
            .map(|half| byte_serialize(half.as_bytes()).collect::<String>());
        format!("Basic {}", STANDARD.encode(format!("{id}:{secret}")))
    }
}
