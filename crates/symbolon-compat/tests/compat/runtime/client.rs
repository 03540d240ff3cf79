//! The released API of `symbolon_runtime::client`.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::path::Path;
use std::sync::Arc;

use a2a::AgentCard;
use async_trait::async_trait;
use http::{HeaderMap, Method};
use secrecy::SecretString;
use serde_json::Value;
use symbolon_agent::Attachment;
use symbolon_protocol::translate::Translator;
use symbolon_protocol::{AdmittedReply, GateError, Intent, PinnedProtocol, ProtocolError};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Digest, Graph, LimitExceeded, Limits, Syntax};
use symbolon_runtime::client::{
    Answer, Answers, Ask, BearerToken, Binding, Client, ClientBuilder, ClientError, Credentials,
    Memory, Prepared, Remedy, Step, StepKind, fetch_protocol,
};
use symbolon_runtime::outbound::{FetchError, Guarded, Origins, Outbound};
use symbolon_runtime::wire::{ErrorCode, WireError};
use url::Url;

use crate::pin::{AutoTraits, sendable};

fn functions() {
    async fn call_fetch_protocol(
        guarded: &Guarded,
        source: &Url,
        hash: &Digest,
        limits: &Limits,
    ) -> Result<PinnedProtocol, ClientError> {
        sendable(fetch_protocol(guarded, source, hash, limits)).await
    }
}

fn answer() {
    implements!(Answer: AutoTraits + Debug + Clone + Default);
    let _: fn(&Answer) -> Option<&AdmittedReply> = Answer::reply;
    let _: fn(&Answer) -> Option<&PinnedProtocol> = Answer::protocol;
    let _: fn(&Answer) -> &[NamedNode] = Answer::values;
    let _: fn(&Answer) -> Option<&Attachment> = Answer::attachment;
    let _: fn(&Answer) -> Option<&str> = Answer::summary;
    let _: fn(&Answer) -> &[String] = Answer::warnings;
    let _: fn(&Answer) -> Option<bool> = Answer::verdict;
    let _: fn(&Answer) -> Option<&str> = Answer::receipt;
    let _: fn(&Answer) -> bool = Answer::went_in_words;
}

fn answers() {
    implements!(Answers<'static>: Send + Unpin);
    async fn next<'a>(this: &mut Answers<'a>) -> Result<Option<Answer>, ClientError> {
        sendable(Answers::next(this)).await
    }
    async fn cancel<'a>(this: &mut Answers<'a>) -> Result<(), ClientError> {
        sendable(Answers::cancel(this)).await
    }
}

fn ask() {
    implements!(Ask: AutoTraits + Debug + Clone);
    let _: fn(Intent) -> Ask = Ask::intent;
    let _: fn(&Graph) -> Ask = Ask::graph;
    let _: fn(Ask, PinnedProtocol) -> Ask = Ask::under;
    let _: fn(Ask, Url) -> Ask = Ask::source;
    let _: fn(Ask, bool) -> Ask = Ask::require_pin;
    let _: fn(Ask, Attachment) -> Ask = Ask::attach;
    let _: fn(Ask, bool) -> Ask = Ask::dry_run;
    fn words(text: impl Into<String>) -> Ask {
        Ask::words(text)
    }
    fn rdf(text: impl Into<String>, syntax: Syntax) -> Ask {
        Ask::rdf(text, syntax)
    }
    fn message_id(this: Ask, id: impl Into<String>) -> Ask {
        Ask::message_id(this, id)
    }
}

fn bearer_token() {
    implements!(BearerToken: AutoTraits + Debug + Clone + Credentials);
    fn new(token: impl Into<SecretString>) -> BearerToken {
        BearerToken::new(token)
    }
}

fn binding() {
    implements!(Binding: AutoTraits + Debug + Copy + Eq);
    let _ = [Binding::JsonRpc, Binding::Rest];
}

fn client() {
    implements!(Client: Send + Sync + Unpin + Debug);
    let _: fn(Url) -> ClientBuilder = Client::builder;
    let _: fn(&Client) -> &AgentCard = Client::card;
    let _: fn(&Client) -> &[PinnedProtocol] = Client::protocols;
    async fn send(this: &Client, prepared: Prepared) -> Result<Answer, ClientError> {
        sendable(Client::send(this, prepared)).await
    }
    async fn prepare(this: &Client, ask: Ask) -> Result<Prepared, ClientError> {
        sendable(Client::prepare(this, ask)).await
    }
    async fn stream(this: &Client, prepared: Prepared) -> Result<Answers<'_>, ClientError> {
        sendable(Client::stream(this, prepared)).await
    }
    async fn ask(this: &Client, ask: Ask) -> Result<Answer, ClientError> {
        sendable(Client::ask(this, ask)).await
    }
}

fn client_builder() {
    implements!(ClientBuilder: Send + Sync + Unpin + Clone);
    let _: fn(ClientBuilder, Outbound) -> ClientBuilder = ClientBuilder::outbound;
    let _: fn(ClientBuilder, Origins) -> ClientBuilder = ClientBuilder::origins;
    let _: fn(ClientBuilder) -> ClientBuilder =
        ClientBuilder::dangerously_send_credentials_over_http;
    let _: fn(ClientBuilder, Binding) -> ClientBuilder = ClientBuilder::binding;
    let _: fn(ClientBuilder, Memory) -> ClientBuilder = ClientBuilder::memory;
    let _: fn(ClientBuilder, Arc<dyn Translator>) -> ClientBuilder = ClientBuilder::translator;
    let _: fn(ClientBuilder, Limits) -> ClientBuilder = ClientBuilder::limits;
    fn credentials(this: ClientBuilder, credentials: impl Credentials + 'static) -> ClientBuilder {
        ClientBuilder::credentials(this, credentials)
    }
    fn on_step(
        this: ClientBuilder,
        listener: impl Fn(Step) + Send + Sync + 'static,
    ) -> ClientBuilder {
        ClientBuilder::on_step(this, listener)
    }
    async fn connect(this: ClientBuilder) -> Result<Client, ClientError> {
        sendable(ClientBuilder::connect(this)).await
    }
}

fn client_error() {
    implements!(ClientError: AutoTraits + Clone + Error + From<LimitExceeded> + From<WireError>);
    implements!(ClientError: From<GateError> + From<ProtocolError> + From<FetchError>);
    let _: fn(&ClientError) -> ErrorCode = ClientError::code;
    let _: fn(&ClientError) -> bool = ClientError::is_input;
    let _: fn(&ClientError) -> Option<&Value> = ClientError::results;
    let _: fn(&ClientError) -> Option<Remedy> = ClientError::remedy;
    let _: fn(&ClientError) -> Option<&str> = ClientError::receipt;
}

fn credentials() {
    implements!(dyn Credentials: Send + Sync);
    struct Required;
    #[async_trait]
    impl Credentials for Required {
        async fn headers(
            &self,
            _: &Method,
            _: &Url,
        ) -> Result<HeaderMap, Box<dyn std::error::Error + Send + Sync>> {
            unreachable!()
        }
    }
    async fn headers(
        this: &dyn Credentials,
        method: &Method,
        url: &Url,
    ) -> Result<HeaderMap, Box<dyn std::error::Error + Send + Sync>> {
        sendable(Credentials::headers(this, method, url)).await
    }
}

fn memory() {
    implements!(Memory: AutoTraits + Debug + Clone + Default);
    let _: fn() -> Memory = Memory::none;
    let _: fn() -> Memory = Memory::for_user;
    let _: fn(&Memory, &Url) -> std::io::Result<()> = Memory::forget;
    fn in_folder(folder: impl AsRef<Path>) -> Memory {
        Memory::in_folder(folder)
    }
}

fn prepared() {
    implements!(Prepared: AutoTraits + Debug + Clone);
    let _: fn(&Prepared) -> Option<&Intent> = Prepared::intent;
    let _: fn(&Prepared) -> Option<&PinnedProtocol> = Prepared::protocol;
    let _: fn(&Prepared) -> bool = Prepared::streams;
    let _: fn(&Prepared) -> bool = Prepared::needs_confirmation;
    let _: fn(Prepared) -> Prepared = Prepared::confirm;
}

fn remedy() {
    implements!(Remedy: AutoTraits + Debug + Copy + Eq);
    let _ = [Remedy::AllowOrigin, Remedy::Confirm, Remedy::Forget, Remedy::GiveSource];
}

fn step() {
    implements!(Step: AutoTraits + Debug + Clone + Eq);
    some_fields! { Step { kind: StepKind, detail: String } }
}

fn step_kind() {
    implements!(StepKind: AutoTraits + Debug + Copy + Eq + Display);
    let _ = [
        StepKind::Card,
        StepKind::Pin,
        StepKind::Intent,
        StepKind::Gate,
        StepKind::Offer,
        StepKind::Downgrade,
        StepKind::Sent,
        StepKind::Routed,
        StepKind::Continuity,
        StepKind::ReplyGate,
        StepKind::Receipt,
        StepKind::Warning,
    ];
}
