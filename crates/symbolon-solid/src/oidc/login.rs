//! Getting and renewing an access token.

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use symbolon_agent::Transport;
use symbolon_rdf::oxrdf::NamedNode;
use tokio::sync::Mutex;
use url::Url;

use super::documents::{self, DocumentError, is_secure};
use super::proof::{self, ProofKey};
use super::{ClientCredentials, SignedIn};

/// The lifetime assumed for a token whose issuer states none.
const DEFAULT_LIFETIME_SECONDS: u32 = 300;

/// Why there is no token. No message holds a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LoginError {
    /// The credentials cannot be read or used.
    #[error("the client credentials are unusable: {0}")]
    Credentials(String),
    /// The issuer said no.
    #[error(
        "{issuer} refused the client credentials ({code}): check the id and the secret, or make new ones"
    )]
    Refused {
        /// The identity provider.
        issuer: String,
        /// Its OAuth error code.
        code: String,
    },
    /// The issuer could not be reached, or did not answer as one.
    #[error("cannot log in: {0}")]
    Failed(String),
}

impl From<DocumentError> for LoginError {
    fn from(error: DocumentError) -> Self {
        failed(error)
    }
}

/// A session that logs in when it is first used, and again before its token expires. Cheap to clone.
#[derive(Clone)]
pub struct Login(Arc<Session>);

struct Session {
    transport: Arc<dyn Transport>,
    credentials: ClientCredentials,
    key: ProofKey,
    /// Held during a renewal, so that many requests cause one.
    token: Mutex<Option<Arc<Token>>>,
}

pub(super) struct Token {
    value: SecretString,
    /// By the wall clock, which goes on while a laptop sleeps.
    renew_at: DateTime<Utc>,
    expires_at: DateTime<Utc>,
}

impl Token {
    /// The same token, for half of any time that it has left. An issuer that is down for a moment
    /// then fails no call, and is not waited for by every one.
    fn put_off(&self, now: DateTime<Utc>) -> Option<Self> {
        let renew_at = now + (self.expires_at - now) / 2;
        (now < self.expires_at).then(|| Self { value: self.value.clone(), renew_at, ..*self })
    }
}

#[derive(Default, Deserialize)]
struct TokenResponse {
    access_token: Option<String>,
    token_type: Option<String>,
    expires_in: Option<u32>,
    error: Option<String>,
}

impl Login {
    /// Makes a key for the session. Nothing is sent yet.
    pub fn new(
        transport: Arc<dyn Transport>,
        credentials: ClientCredentials,
    ) -> Result<Self, LoginError> {
        if !is_secure(&credentials.issuer) {
            return Err(LoginError::Credentials(format!(
                "the issuer {} is not https",
                credentials.issuer
            )));
        }
        let key = ProofKey::generate()
            .ok_or_else(|| failed("the system gives no randomness for a key"))?;
        Ok(Self(Arc::new(Session { transport, credentials, key, token: Mutex::default() })))
    }

    /// The `Authorization` and `DPoP` headers for one request.
    pub async fn headers(&self, method: &Method, url: &Url) -> Result<HeaderMap, LoginError> {
        self.headers_with(&*self.token().await?, method, url, None)
    }

    /// The WebID that the session acts for.
    pub async fn webid(&self) -> Result<NamedNode, LoginError> {
        #[derive(Deserialize)]
        struct Claims {
            webid: String,
        }
        // The token came straight from the issuer, so its signature would add nothing.
        let token = self.token().await?;
        let claims =
            jsonwebtoken::dangerous::insecure_decode::<Claims>(token.value.expose_secret());
        let webid = claims.ok().and_then(|data| NamedNode::new(data.claims.webid).ok());
        webid.ok_or_else(|| failed("the access token names no WebID"))
    }

    /// A transport that signs its requests and goes to this URL's origin alone.
    pub fn transport_to(&self, origin: &Url) -> SignedIn {
        SignedIn::new(self.clone(), Arc::clone(&self.0.transport), origin.origin())
    }

    pub(super) fn headers_with(
        &self,
        token: &Token,
        method: &Method,
        url: &Url,
        nonce: Option<&str>,
    ) -> Result<HeaderMap, LoginError> {
        if !is_secure(url) {
            return Err(failed(format!(
                "a token is sent only over https or to this machine, not to {url}"
            )));
        }
        let token = token.value.expose_secret();
        let proof = self.0.key.prove(method, url, Some(token), nonce).map_err(failed)?;
        Ok(HeaderMap::from_iter([
            (AUTHORIZATION, sensitive(format!("DPoP {token}"))?),
            (HeaderName::from_static(proof::HEADER), sensitive(proof)?),
        ]))
    }

    pub(super) async fn token(&self) -> Result<Arc<Token>, LoginError> {
        let mut held = self.0.token.lock().await;
        if let Some(token) = held.as_ref().filter(|token| Utc::now() < token.renew_at) {
            return Ok(Arc::clone(token));
        }
        let token = match (self.request_token().await, held.as_deref()) {
            (Err(error @ LoginError::Failed(_)), Some(old)) => {
                old.put_off(Utc::now()).ok_or(error)?
            }
            (renewed, _) => renewed?,
        };
        Ok(Arc::clone(held.insert(Arc::new(token))))
    }

    /// Drops a token that a server turned down, unless another request has already replaced it.
    pub(super) async fn forget(&self, token: &Arc<Token>) {
        self.0.token.lock().await.take_if(|held| Arc::ptr_eq(held, token));
    }

    async fn request_token(&self) -> Result<Token, LoginError> {
        let issuer = self.0.credentials.issuer.as_str();
        let endpoint = documents::metadata(&*self.0.transport, issuer).await?.token_endpoint;
        let endpoint = endpoint
            .filter(is_secure)
            .ok_or_else(|| failed(format!("{issuer} has no secure token endpoint")))?;
        let asked_at = Utc::now();
        let mut response = self.post_credentials(&endpoint, None).await?;
        if let Some(nonce) = nonce(&response).filter(|_| response.status().is_client_error()) {
            response = self.post_credentials(&endpoint, Some(&nonce)).await?;
        }
        let status = response.status();
        match serde_json::from_slice(response.body()).unwrap_or_default() {
            TokenResponse {
                access_token: Some(value), token_type: Some(kind), expires_in, ..
            } if status.is_success() && kind.eq_ignore_ascii_case("DPoP") => {
                let lifetime =
                    TimeDelta::seconds(expires_in.unwrap_or(DEFAULT_LIFETIME_SECONDS).into());
                let (renew_at, expires_at) = (asked_at + lifetime * 4 / 5, asked_at + lifetime);
                Ok(Token { value: value.into(), renew_at, expires_at })
            }
            TokenResponse { error: Some(code), .. } if status.is_client_error() => {
                Err(LoginError::Refused {
                    issuer: issuer.to_owned(),
                    code: code.chars().take(40).collect(),
                })
            }
            _ => Err(failed(format!("{endpoint} answered {status} with no DPoP-bound token"))),
        }
    }

    async fn post_credentials(
        &self,
        endpoint: &Url,
        nonce: Option<&str>,
    ) -> Result<Response<bytes::Bytes>, LoginError> {
        let request = Request::post(endpoint.as_str())
            .header(AUTHORIZATION, sensitive(self.0.credentials.basic())?)
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .header(
                proof::HEADER,
                self.0.key.prove(&Method::POST, endpoint, None, nonce).map_err(failed)?,
            )
            .body("grant_type=client_credentials&scope=webid".into());
        self.0.transport.send(request.map_err(failed)?).await.map_err(failed)
    }
}

/// The value that a server wants in the next proof.
pub(super) fn nonce<B>(response: &Response<B>) -> Option<String> {
    Some(response.headers().get("dpop-nonce")?.to_str().ok()?.to_owned())
}

fn sensitive(value: String) -> Result<HeaderValue, LoginError> {
    let mut value = HeaderValue::try_from(value)
        .map_err(|_| failed("the access token cannot go in a header"))?;
    value.set_sensitive(true);
    Ok(value)
}

fn failed(cause: impl ToString) -> LoginError {
    LoginError::Failed(cause.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renewal_is_put_off_only_within_the_tokens_life() {
        let at = |seconds| DateTime::from_timestamp(seconds, 0).unwrap();
        let token = Token { value: "secret".into(), renew_at: at(480), expires_at: at(600) };
        let kept = token.put_off(at(500)).unwrap();
        assert_eq!((kept.renew_at, kept.expires_at), (at(550), at(600)));
        assert!(kept.put_off(at(600)).is_none());
    }
}
