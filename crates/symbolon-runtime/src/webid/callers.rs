//! Letting in callers who prove a WebID.

use std::sync::Arc;

use async_trait::async_trait;
use symbolon_solid::oidc::{Verifier, VerifyError};

use crate::engine::Caller;
use crate::ledger::Ledger;
use crate::outbound::{Origins, Outbound};
use crate::server::{AuthError, Authenticator, Credentials};

/// The `DPoP` scheme. Policy knows such a caller by its WebID.
pub struct WebIdCallers(Verifier);

impl WebIdCallers {
    /// Accepts WebIDs whose profile and issuer are both on `origins`. The ledger remembers each
    /// proof, so that no replica takes it again.
    pub fn new(outbound: &Outbound, origins: Origins, ledger: Ledger) -> Self {
        let transport = Arc::new(outbound.guarded(origins.clone()));
        let verifier = Verifier::new(transport, Arc::new(ledger));
        Self(verifier.only(move |url| origins.check(url).is_ok()))
    }
}

#[async_trait]
impl Authenticator for WebIdCallers {
    fn scheme(&self) -> &str {
        "DPoP"
    }

    async fn authenticate(&self, request: &Credentials<'_>) -> Result<Option<Caller>, AuthError> {
        let url = request.url();
        match self.0.verify(request.token(), request.headers(), request.method(), &url).await {
            Ok(webid) => Ok(Some(Caller::named(webid.into_string()))),
            Err(VerifyError::Invalid(cause)) => Err(AuthError::Invalid(cause)),
            Err(error) => Err(AuthError::Unavailable(error.to_string())),
        }
    }

    fn is_withdrawn(&self, token: &str) -> bool {
        self.0.has_expired(token)
    }
}
