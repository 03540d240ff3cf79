//! Turning a request's credential into a [`Caller`].

use std::sync::Arc;

use async_trait::async_trait;
use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{HeaderMap, Method};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;
use url::Url;

use crate::engine::Caller;

/// Verifies the credentials of one HTTP authentication scheme.
#[async_trait]
pub trait Authenticator: Send + Sync + 'static {
    /// The scheme in the `Authorization` header, such as `Bearer`. The card states it.
    fn scheme(&self) -> &str;

    /// Says whose credential this is, or `None` to let another authenticator of the scheme try.
    async fn authenticate(&self, request: &Credentials<'_>) -> Result<Option<Caller>, AuthError>;

    /// Whether a token that was accepted has since been withdrawn. An open stream asks before
    /// each event, and a subscription every few seconds too; they end if so.
    fn is_withdrawn(&self, _token: &str) -> bool {
        false
    }
}

/// A credential, and the request that it came with.
pub struct Credentials<'a> {
    token: &'a str,
    request: &'a Parts,
    base: &'a Url,
}

impl Credentials<'_> {
    /// What follows the scheme in the `Authorization` header.
    pub fn token(&self) -> &str {
        self.token
    }

    /// The request's method.
    pub fn method(&self) -> &Method {
        &self.request.method
    }

    /// The request's URL without its query. It is built on the agent's public URL, never on the
    /// `Host` header, which the caller chooses.
    pub fn url(&self) -> Url {
        let mut url = self.base.clone();
        let prefix = self.base.path().trim_end_matches('/');
        url.set_path(&format!("{prefix}{}", self.request.uri.path()));
        url
    }

    /// All of the request's headers.
    pub fn headers(&self) -> &HeaderMap {
        &self.request.headers
    }
}

/// Why a credential was not accepted. The text must not repeat the credential.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AuthError {
    /// The credential is wrong. The caller is told why, with a 401.
    #[error("{0}")]
    Invalid(String),
    /// It could not be checked. The reason is logged, and the caller gets a 503.
    #[error("{0}")]
    Unavailable(String),
}

/// One bearer token that is held in memory and stands for one caller.
pub struct StaticToken {
    caller: Caller,
    token: SecretString,
}

impl StaticToken {
    /// Whoever shows `token` is `caller`.
    pub fn new(caller: &str, token: impl Into<SecretString>) -> Self {
        Self { caller: Caller::named(caller), token: token.into() }
    }
}

#[async_trait]
impl Authenticator for StaticToken {
    fn scheme(&self) -> &str {
        "Bearer"
    }

    async fn authenticate(&self, request: &Credentials<'_>) -> Result<Option<Caller>, AuthError> {
        let same = self.token.expose_secret().as_bytes().ct_eq(request.token.as_bytes());
        Ok(bool::from(same).then(|| self.caller.clone()))
    }
}

/// A caller, and the credential that vouched for it.
#[derive(Clone)]
pub(crate) struct Identity {
    pub caller: Caller,
    proof: Option<(Arc<dyn Authenticator>, SecretString)>,
}

impl Identity {
    pub fn is_withdrawn(&self) -> bool {
        self.proof
            .as_ref()
            .is_some_and(|(authenticator, token)| authenticator.is_withdrawn(token.expose_secret()))
    }
}

/// Every way in that an agent has.
#[derive(Default)]
pub(crate) struct Authenticators(Vec<Arc<dyn Authenticator>>);

impl Authenticators {
    pub fn add(&mut self, authenticator: impl Authenticator) {
        self.0.push(Arc::new(authenticator));
    }

    pub fn schemes(&self) -> Vec<&str> {
        let mut schemes: Vec<_> =
            self.0.iter().map(|authenticator| authenticator.scheme()).collect();
        schemes.sort_unstable();
        schemes.dedup();
        schemes
    }

    /// A credential that fails is an error, never an anonymous caller. An agent with no
    /// authenticator reads no credential: the header is then for whatever surrounds it.
    pub async fn identify(&self, request: &Parts, base: &Url) -> Result<Identity, AuthError> {
        let invalid = |reason: &str| AuthError::Invalid(reason.to_owned());
        let mut headers = request.headers.get_all(AUTHORIZATION).iter();
        let Some(header) = headers.next().filter(|_| !self.0.is_empty()) else {
            return Ok(Identity { caller: Caller::ANONYMOUS, proof: None });
        };
        if headers.next().is_some() {
            return Err(invalid("the request has more than one Authorization header"));
        }
        let (scheme, token) = (header.to_str().ok())
            .and_then(|value| value.trim().split_once(' '))
            .ok_or_else(|| invalid("the Authorization header needs a scheme and a token"))?;
        let credentials = Credentials { token: token.trim_start(), request, base };
        for authenticator in self
            .0
            .iter()
            .filter(|authenticator| authenticator.scheme().eq_ignore_ascii_case(scheme))
        {
            if let Some(caller) = authenticator.authenticate(&credentials).await? {
                return Ok(Identity {
                    caller,
                    proof: Some((authenticator.clone(), credentials.token.into())),
                });
            }
        }
        Err(invalid("the credential is not known to this agent"))
    }
}
