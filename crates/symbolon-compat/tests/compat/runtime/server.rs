//! The released API of `symbolon_runtime::server`.

use std::error::Error;
use std::fmt::Debug;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use a2a::AgentCard;
use a2a_server::AgentExecutor;
use async_trait::async_trait;
use axum::Router;
use chrono::{DateTime, Utc};
use http::{HeaderMap, Method};
use secrecy::SecretString;
use serde::Serialize;
use serde::de::DeserializeOwned;
use symbolon_protocol::translate::Translator;
use symbolon_rdf::Limits;
use symbolon_runtime::ledger::{Ledger, LedgerError};
use symbolon_runtime::outbound::Guarded;
use symbolon_runtime::path::{Caller, Capability, Rule};
use symbolon_runtime::receipt::{KeyError, SigningKey};
use symbolon_runtime::server::{
    Agent, AgentBuilder, AuthError, Authenticator, BuildError, Capacity, Credentials, StaticToken,
    TokenError, TokenInfo, Tokens,
};
use tokio::net::TcpListener;
use url::Url;

use crate::pin::{AutoTraits, same, sendable};

fn re_exports() {
    same::<symbolon_runtime::server::SecretString, secrecy::SecretString>();
}

fn agent() {
    implements!(Agent: Send + Sync + Unpin + Clone);
    let _: fn(&Agent) -> &Url = Agent::url;
    let _: fn(&Agent) -> Router = Agent::router;
    fn builder(name: impl Into<String>, public_url: Url) -> AgentBuilder {
        Agent::builder(name, public_url)
    }
    async fn serve(this: &Agent, listener: TcpListener, stop: impl Future<Output = ()>) {
        Agent::serve(this, listener, stop).await
    }
    async fn shutdown(this: &Agent) {
        sendable(Agent::shutdown(this)).await
    }
}

fn agent_builder() {
    implements!(AgentBuilder: Send + Sync + Unpin);
    let _: fn(AgentBuilder, Capability) -> AgentBuilder = AgentBuilder::capability;
    let _: fn(AgentBuilder, Guarded) -> AgentBuilder = AgentBuilder::offer_sources;
    let _: fn(AgentBuilder, Arc<dyn Translator>) -> AgentBuilder = AgentBuilder::translator;
    let _: fn(AgentBuilder, Capacity) -> AgentBuilder = AgentBuilder::capacity;
    let _: fn(AgentBuilder, Ledger, SigningKey) -> AgentBuilder = AgentBuilder::ledger;
    fn description(this: AgentBuilder, description: impl Into<String>) -> AgentBuilder {
        AgentBuilder::description(this, description)
    }
    fn version(this: AgentBuilder, version: impl Into<String>) -> AgentBuilder {
        AgentBuilder::version(this, version)
    }
    fn iri(this: AgentBuilder, iri: impl Into<String>) -> AgentBuilder {
        AgentBuilder::iri(this, iri)
    }
    fn policy(this: AgentBuilder, rules: impl IntoIterator<Item = Rule>) -> AgentBuilder {
        AgentBuilder::policy(this, rules)
    }
    fn require_pin(this: AgentBuilder, capability: impl Into<String>) -> AgentBuilder {
        AgentBuilder::require_pin(this, capability)
    }
    fn protect_webid(this: AgentBuilder, webid: impl Into<String>) -> AgentBuilder {
        AgentBuilder::protect_webid(this, webid)
    }
    fn authenticator(this: AgentBuilder, authenticator: impl Authenticator) -> AgentBuilder {
        AgentBuilder::authenticator(this, authenticator)
    }
    fn wrap(this: AgentBuilder, executor: impl AgentExecutor, card: AgentCard) -> AgentBuilder {
        AgentBuilder::wrap(this, executor, card)
    }
    fn state_directory(this: AgentBuilder, directory: impl Into<PathBuf>) -> AgentBuilder {
        AgentBuilder::state_directory(this, directory)
    }
    async fn build(this: AgentBuilder) -> Result<Agent, BuildError> {
        sendable(AgentBuilder::build(this)).await
    }
}

fn auth_error() {
    implements!(AuthError: AutoTraits + Error);
    let _: fn(String) -> AuthError = AuthError::Invalid;
    let _: fn(String) -> AuthError = AuthError::Unavailable;
}

fn authenticator() {
    implements!(dyn Authenticator: Send + Sync + 'static);
    struct Required;
    #[async_trait]
    impl Authenticator for Required {
        fn scheme(&self) -> &str {
            unreachable!()
        }
        async fn authenticate(&self, _: &Credentials<'_>) -> Result<Option<Caller>, AuthError> {
            unreachable!()
        }
    }
    struct Overriding;
    #[async_trait]
    impl Authenticator for Overriding {
        fn scheme(&self) -> &str {
            unreachable!()
        }
        async fn authenticate(&self, _: &Credentials<'_>) -> Result<Option<Caller>, AuthError> {
            unreachable!()
        }
        fn is_withdrawn(&self, _: &str) -> bool {
            unreachable!()
        }
    }
    fn scheme(this: &dyn Authenticator) -> &str {
        Authenticator::scheme(this)
    }
    async fn authenticate(
        this: &dyn Authenticator,
        request: &Credentials<'_>,
    ) -> Result<Option<Caller>, AuthError> {
        sendable(Authenticator::authenticate(this, request)).await
    }
    fn is_withdrawn(this: &dyn Authenticator, argument_1: &str) -> bool {
        Authenticator::is_withdrawn(this, argument_1)
    }
}

fn build_error() {
    implements!(BuildError: Send + Sync + Unpin + Error + From<KeyError> + From<LedgerError>);
    let _: fn(String) -> BuildError = BuildError::Invalid;
    let _: fn(KeyError) -> BuildError = BuildError::Key;
    let _: fn(LedgerError) -> BuildError = BuildError::Ledger;
}

fn capacity() {
    implements!(Capacity: AutoTraits + Debug + Clone + DeserializeOwned + Default);
    some_fields! { Capacity {
        requests_per_second: NonZeroU32,
        concurrent_requests: NonZeroU32,
        connections: NonZeroU32,
        streams: NonZeroU32,
        read_timeout: Duration,
        call_timeout: Duration,
        rdf: Limits,
    }}
}

fn credentials() {
    implements!(Credentials<'static>: Send + Sync + Unpin);
    fn token<'a, 'this>(this: &'this Credentials<'a>) -> &'this str {
        Credentials::token(this)
    }
    fn method<'a, 'this>(this: &'this Credentials<'a>) -> &'this Method {
        Credentials::method(this)
    }
    fn url<'a>(this: &Credentials<'a>) -> Url {
        Credentials::url(this)
    }
    fn headers<'a, 'this>(this: &'this Credentials<'a>) -> &'this HeaderMap {
        Credentials::headers(this)
    }
}

fn static_token() {
    implements!(StaticToken: AutoTraits + Authenticator);
    fn new(caller: &str, token: impl Into<SecretString>) -> StaticToken {
        StaticToken::new(caller, token)
    }
}

fn token_error() {
    implements!(TokenError: Send + Sync + Unpin + Error);
    let _ = [TokenError::Lifetime];
    let _: fn(String) -> TokenError = TokenError::Name;
    all_variant_fields! { TokenError::Storage { path: PathBuf, cause: std::io::Error } }
}

fn token_info() {
    implements!(TokenInfo: AutoTraits + Debug + Clone + Serialize);
    some_fields! { TokenInfo { id: String, caller: String, expires: DateTime<Utc> } }
}

fn tokens() {
    implements!(Tokens: AutoTraits + Debug + Clone + Authenticator);
    let _: fn(&Tokens, &str, Duration) -> Result<SecretString, TokenError> = Tokens::issue;
    let _: fn(&Tokens) -> Result<Vec<TokenInfo>, TokenError> = Tokens::list;
    let _: fn(&Tokens, &str) -> Result<Vec<TokenInfo>, TokenError> = Tokens::revoke;
    fn in_directory(directory: impl Into<PathBuf>) -> Tokens {
        Tokens::in_directory(directory)
    }
}
