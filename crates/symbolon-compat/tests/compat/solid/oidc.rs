//! The released API of `symbolon_solid::oidc`.

use std::error::Error;
use std::fmt::Debug;
use std::sync::Arc;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use http::{HeaderMap, Method};
use secrecy::SecretString;
use symbolon_agent::Transport;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_solid::oidc::{
    ClientCredentials, Login, LoginError, ReplayGuard, SignedIn, Verifier, VerifyError,
};
use url::Url;

use crate::pin::{AutoTraits, sendable};

fn client_credentials() {
    implements!(ClientCredentials: AutoTraits + Debug + Clone);
    let _: fn(&[u8], Option<&Url>) -> Result<ClientCredentials, LoginError> =
        ClientCredentials::from_json;
    let _: fn(&ClientCredentials) -> &Url = ClientCredentials::issuer;
    fn new(
        issuer: Url,
        id: impl Into<String>,
        secret: impl Into<SecretString>,
    ) -> ClientCredentials {
        ClientCredentials::new(issuer, id, secret)
    }
}

fn login() {
    implements!(Login: Send + Sync + Unpin + Clone);
    let _: fn(Arc<dyn Transport>, ClientCredentials) -> Result<Login, LoginError> = Login::new;
    let _: fn(&Login, &Url) -> SignedIn = Login::transport_to;
    async fn headers(this: &Login, method: &Method, url: &Url) -> Result<HeaderMap, LoginError> {
        sendable(Login::headers(this, method, url)).await
    }
    async fn webid(this: &Login) -> Result<NamedNode, LoginError> {
        sendable(Login::webid(this)).await
    }
}

fn login_error() {
    implements!(LoginError: AutoTraits + Clone + Eq + Error);
    let _: fn(String) -> LoginError = LoginError::Credentials;
    all_variant_fields! { LoginError::Refused { issuer: String, code: String } }
    let _: fn(String) -> LoginError = LoginError::Failed;
}

fn replay_guard() {
    implements!(dyn ReplayGuard: Send + Sync);
    struct Required;
    #[async_trait]
    impl ReplayGuard for Required {
        async fn first_use(
            &self,
            _: &str,
            _: DateTime<Utc>,
        ) -> Result<bool, Box<dyn std::error::Error + Send + Sync>> {
            unreachable!()
        }
    }
    async fn first_use(
        this: &dyn ReplayGuard,
        id: &str,
        expires: DateTime<Utc>,
    ) -> Result<bool, Box<dyn std::error::Error + Send + Sync>> {
        sendable(ReplayGuard::first_use(this, id, expires)).await
    }
}

fn signed_in() {
    implements!(SignedIn: Send + Sync + Unpin + Clone + Transport);
}

fn verifier() {
    implements!(Verifier: Send + Sync + Unpin);
    let _: fn(Arc<dyn Transport>, Arc<dyn ReplayGuard>) -> Verifier = Verifier::new;
    fn only(this: Verifier, is_allowed: impl Fn(&Url) -> bool + Send + Sync + 'static) -> Verifier {
        Verifier::only(this, is_allowed)
    }
    async fn verify(
        this: &Verifier,
        token: &str,
        headers: &HeaderMap,
        method: &Method,
        url: &Url,
    ) -> Result<NamedNode, VerifyError> {
        sendable(Verifier::verify(this, token, headers, method, url)).await
    }
}

fn verify_error() {
    implements!(VerifyError: AutoTraits + Clone + Eq + Error);
    let _: fn(String) -> VerifyError = VerifyError::Invalid;
    let _: fn(String) -> VerifyError = VerifyError::Unavailable;
}
