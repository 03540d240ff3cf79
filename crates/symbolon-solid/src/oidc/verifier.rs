//! Verifying a caller's DPoP-bound access token.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use http::{HeaderMap, Method};
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Header, Validation};
use serde::Deserialize;
use serde::de::IgnoredAny;
use symbolon_agent::Transport;
use symbolon_rdf::oxrdf::NamedNode;
use url::Url;

use super::cache::Cache;
use super::documents::{self, DocumentError, same_issuer};
use super::proof;

/// How long a profile and an issuer's keys are believed, and so how long a withdrawn one still works.
const TRUST_FOR: Duration = Duration::from_secs(120);

/// How soon they are fetched again for a token that they do not cover, as after a key rotation.
const RECHECK_AFTER: Duration = Duration::from_secs(5);

/// Allowed between the issuer's clock and ours.
const CLOCK_SKEW_SECONDS: u64 = 10;

/// Bounds the work on a stranger's token and proof.
const MAX_JWT_BYTES: usize = 8 << 10;

/// Remembers proofs, so that each works once. Replicas must share one.
#[async_trait]
pub trait ReplayGuard: Send + Sync {
    /// Whether this is the first call with `id`. It may be forgotten once it `expires`.
    async fn first_use(
        &self,
        id: &str,
        expires: DateTime<Utc>,
    ) -> Result<bool, Box<dyn Error + Send + Sync>>;
}

/// Why a caller was not identified. No message repeats the token.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    /// The token or its proof is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The profile, the issuer or the replay guard could not be reached.
    #[error("{0}")]
    Unavailable(String),
}

impl From<DocumentError> for VerifyError {
    fn from(error: DocumentError) -> Self {
        match error {
            DocumentError::Unreachable(cause) => Self::Unavailable(cause),
            DocumentError::Unusable(cause) => Self::Invalid(cause),
        }
    }
}

/// Says which WebID a request comes from.
pub struct Verifier {
    transport: Arc<dyn Transport>,
    replays: Arc<dyn ReplayGuard>,
    is_allowed: Box<dyn Fn(&Url) -> bool + Send + Sync>,
    issuers: Cache<Vec<String>>,
    keys: Cache<Vec<Jwk>>,
}

#[derive(Deserialize)]
struct Claims {
    webid: String,
    iss: String,
    cnf: Confirmation,
}

#[derive(Deserialize)]
struct Confirmation {
    jkt: String,
}

impl Verifier {
    /// Strangers choose the URLs that `transport` is asked for, so it must guard its own network.
    pub fn new(transport: Arc<dyn Transport>, replays: Arc<dyn ReplayGuard>) -> Self {
        let is_allowed = Box::new(|_: &Url| true);
        Self { transport, replays, is_allowed, issuers: Cache::new(), keys: Cache::new() }
    }

    /// Refuses, before anything is fetched, a token whose WebID or issuer fails this test.
    #[must_use]
    pub fn only(self, is_allowed: impl Fn(&Url) -> bool + Send + Sync + 'static) -> Self {
        Self { is_allowed: Box::new(is_allowed), ..self }
    }

    /// Checks the `token` of an `Authorization: DPoP` header, and the proof among `headers`.
    /// `url` must be built on the server's own public address, never on the `Host` header.
    pub async fn verify(
        &self,
        token: &str,
        headers: &HeaderMap,
        method: &Method,
        url: &Url,
    ) -> Result<NamedNode, VerifyError> {
        let mut proofs = headers.get_all(proof::HEADER).iter().map(|value| value.to_str());
        let (Some(Ok(proof)), None) = (proofs.next(), proofs.next()) else {
            return Err(invalid("the request needs exactly one DPoP header"));
        };
        if token.len().max(proof.len()) > MAX_JWT_BYTES {
            return Err(invalid(format!("the token or its proof is over {MAX_JWT_BYTES} bytes")));
        }
        // All that needs no network comes first.
        let proof = proof::check(proof, token, method, url).map_err(invalid)?;
        let claimed = jsonwebtoken::dangerous::insecure_decode::<Claims>(token).map_err(|_| {
            invalid("the token is no JWT with a WebID, an issuer and a key binding")
        })?;
        let Claims { webid, iss: issuer, cnf } = claimed.claims;
        if cnf.jkt != proof.key_thumbprint {
            return Err(invalid("the token is bound to another key than the DPoP proof's"));
        }
        let webid = NamedNode::new(webid).map_err(|_| invalid("the token's WebID is no IRI"))?;
        for address in [webid.as_str(), &issuer] {
            if !Url::parse(address).is_ok_and(|url| (self.is_allowed)(&url)) {
                return Err(invalid(format!("identities from {address} are not accepted here")));
            }
        }
        self.check_issuer(webid.as_str(), &issuer).await?;
        self.check_signature(token, &claimed.header, &issuer).await?;
        // Last, so that only a real caller can make the guard remember anything.
        match self.replays.first_use(&format!("{} {}", cnf.jkt, proof.id), proof.expires).await {
            Ok(true) => Ok(webid),
            Ok(false) => Err(invalid("the DPoP proof has been used before")),
            Err(error) => Err(VerifyError::Unavailable(error.to_string())),
        }
    }

    /// Whether a token that [`verify`](Self::verify) accepted has since expired.
    pub fn has_expired(&self, token: &str) -> bool {
        #[derive(Deserialize)]
        struct Lifetime {
            exp: f64,
        }
        let now = Utc::now().timestamp().saturating_sub_unsigned(CLOCK_SKEW_SECONDS);
        // Its signature was checked when it was accepted.
        let token = jsonwebtoken::dangerous::insecure_decode::<Lifetime>(token);
        !token.is_ok_and(|token| token.claims.exp >= now as f64)
    }

    async fn check_issuer(&self, webid: &str, issuer: &str) -> Result<(), VerifyError> {
        for age in [TRUST_FOR, RECHECK_AFTER] {
            let named =
                self.issuers.get(webid, age, documents::issuers(&*self.transport, webid)).await?;
            if named.iter().any(|named| same_issuer(named, issuer)) {
                return Ok(());
            }
        }
        Err(invalid(format!("the profile of {webid} does not name the token's issuer")))
    }

    async fn check_signature(
        &self,
        token: &str,
        header: &Header,
        issuer: &str,
    ) -> Result<(), VerifyError> {
        for age in [TRUST_FOR, RECHECK_AFTER] {
            let keys =
                self.keys.get(issuer, age, documents::keys(&*self.transport, issuer)).await?;
            for key in
                keys.iter().filter(|key| header.kid.is_none() || header.kid == key.common.key_id)
            {
                match proof::decode::<IgnoredAny>(token, header, key, require_solid) {
                    Ok(_) => return Ok(()),
                    Err(error) => wrong_claim(error.kind()).map_or(Ok(()), Err)?,
                }
            }
        }
        Err(invalid("the token is not signed by its issuer"))
    }
}

fn require_solid(validation: &mut Validation) {
    validation.set_audience(&["solid"]);
    validation.set_required_spec_claims(&["exp", "aud", "iss"]);
    validation.validate_nbf = true;
    validation.leeway = CLOCK_SKEW_SECONDS;
}

/// A fault in a token whose signature held, so that no other key need be tried.
fn wrong_claim(kind: &ErrorKind) -> Option<VerifyError> {
    Some(match kind {
        ErrorKind::ExpiredSignature => invalid("the token has expired"),
        ErrorKind::ImmatureSignature => invalid("the token is not valid yet"),
        ErrorKind::InvalidAudience => invalid("the token's audience is not \"solid\""),
        ErrorKind::MissingRequiredClaim(claim) => invalid(format!("the token has no \"{claim}\"")),
        _ => return None,
    })
}

fn invalid(cause: impl Into<String>) -> VerifyError {
    VerifyError::Invalid(cause.into())
}
