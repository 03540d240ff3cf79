//! How a caller says who it is.

use std::error::Error;

use async_trait::async_trait;
use http::header::AUTHORIZATION;
use http::{HeaderMap, HeaderValue, Method};
use secrecy::{ExposeSecret, SecretString};
#[cfg(feature = "solid")]
use symbolon_solid::oidc::{Login, LoginError};
use symbolon_wire::ErrorCode;
use url::Url;

/// Proves the caller's identity to the agent.
///
/// It is asked anew for each request, so a proof can be bound to one, as in DPoP. It is never
/// asked about a URL outside the agent's own origin.
#[async_trait]
pub trait Credentials: Send + Sync {
    /// The headers for one request. An error's text is redacted, so it must hold no secret.
    async fn headers(
        &self,
        method: &Method,
        url: &Url,
    ) -> Result<HeaderMap, Box<dyn Error + Send + Sync>>;
}

/// A token that the agent's operator issued.
#[derive(Debug, Clone)]
pub struct BearerToken(SecretString);

impl BearerToken {
    /// Takes the token, without the word `Bearer`.
    pub fn new(token: impl Into<SecretString>) -> Self {
        Self(token.into())
    }
}

#[async_trait]
impl Credentials for BearerToken {
    async fn headers(
        &self,
        _: &Method,
        _: &Url,
    ) -> Result<HeaderMap, Box<dyn Error + Send + Sync>> {
        let mut value = HeaderValue::try_from(format!("Bearer {}", self.0.expose_secret()))
            .map_err(|_| "the token holds a character that no header can")?;
        value.set_sensitive(true);
        Ok(HeaderMap::from_iter([(AUTHORIZATION, value)]))
    }
}

#[cfg(feature = "solid")]
#[async_trait]
impl Credentials for Login {
    async fn headers(
        &self,
        method: &Method,
        url: &Url,
    ) -> Result<HeaderMap, Box<dyn Error + Send + Sync>> {
        Ok(Login::headers(self, method, url).await?)
    }
}

/// The code for credentials that gave no headers. An issuer that cannot be reached has not said no.
pub(super) fn code_of(error: &(dyn Error + 'static)) -> ErrorCode {
    match error {
        #[cfg(feature = "solid")]
        _ if matches!(error.downcast_ref(), Some(LoginError::Failed(_))) => {
            ErrorCode::UpstreamFailed
        }
        _ => ErrorCode::Denied,
    }
}
