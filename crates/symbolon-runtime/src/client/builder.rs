//! Configuring a client, and connecting it.

use std::sync::Arc;

use symbolon_protocol::translate::Translator;
use symbolon_rdf::Limits;
use url::Url;

use super::address::Address;
use super::card::read_card;
use super::catalog::Catalog;
use super::channel::{Channel, Endpoint};
use super::relay::Upstream;
use super::step::Steps;
use super::{Binding, Client, ClientError, Credentials, Memory, Step, StepKind};
use crate::outbound::{Origins, Outbound, is_loopback, shown};
use crate::wire::{CardParams, ErrorCode};

/// Text grows threefold in JSON that escapes all but ASCII.
const JSON_GROWTH: usize = 3;

/// Configures a [`Client`]. By default it is anonymous, remembers nothing, and fetches only from
/// the agent's own origin.
#[derive(Clone)]
#[must_use]
pub struct ClientBuilder {
    agent: Url,
    outbound: Outbound,
    origins: Origins,
    credentials: Option<Arc<dyn Credentials>>,
    allows_plain_http: bool,
    binding: Option<Binding>,
    memory: Memory,
    translator: Option<Arc<dyn Translator>>,
    steps: Steps,
    limits: Limits,
}

impl ClientBuilder {
    pub(super) fn new(agent: Url) -> Self {
        Self {
            agent,
            outbound: Outbound::new(),
            origins: Origins::none(),
            credentials: None,
            allows_plain_http: false,
            binding: None,
            memory: Memory::none(),
            translator: None,
            steps: Steps::default(),
            limits: Limits::peer(),
        }
    }

    /// The HTTP client, with its time-out and trust roots.
    pub fn outbound(self, outbound: Outbound) -> Self {
        Self { outbound, ..self }
    }

    /// Where else the card may point, for a protocol or an interface. No credentials go there.
    pub fn origins(self, origins: Origins) -> Self {
        Self { origins, ..self }
    }

    /// Who the caller is.
    pub fn credentials(self, credentials: impl Credentials + 'static) -> Self {
        Self { credentials: Some(Arc::new(credentials)), ..self }
    }

    /// Lets credentials cross a network unencrypted, where anyone on the way can take them.
    pub fn dangerously_send_credentials_over_http(self) -> Self {
        Self { allows_plain_http: true, ..self }
    }

    /// Uses this binding, rather than the first on the card.
    pub fn binding(self, binding: Binding) -> Self {
        Self { binding: Some(binding), ..self }
    }

    /// Where protocols and requirements are kept between runs.
    pub fn memory(self, memory: Memory) -> Self {
        Self { memory, ..self }
    }

    /// Who is asked about words that the grammar does not know.
    pub fn translator(self, translator: Arc<dyn Translator>) -> Self {
        Self { translator: Some(translator), ..self }
    }

    /// The limits on requests, replies and protocols.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Tells of each step once it has happened.
    pub fn on_step(self, listener: impl Fn(Step) + Send + Sync + 'static) -> Self {
        Self { steps: Steps::to(listener), ..self }
    }

    /// Reads the agent's card, and verifies the protocols that it lists.
    pub async fn connect(self) -> Result<Client, ClientError> {
        let Self { outbound, credentials, translator, steps, limits, .. } = self;
        let address = Address::new(self.agent)?;
        let is_private = address.card().scheme() == "https" || is_loopback(address.card());
        let has_credentials = credentials.is_some();
        if has_credentials && !is_private && !self.allows_plain_http {
            let rule = "credentials are not sent to another machine over plain HTTP; use https";
            return Err(ClientError::input(ErrorCode::Denied, rule));
        }
        let guarded = outbound.guarded(self.origins.allow_private(address.card()));
        let (card, sources) = read_card(&guarded, &address)
            .await
            .map_err(|error| error.context("cannot read the agent's card"))?;
        let params = CardParams::read(&card).map_err(|error| {
            ClientError::upstream(format!("the agent's card is malformed: {error}"))
        })?;
        let endpoint = Endpoint::choose(&card, &address, self.binding, has_credentials)?;
        guarded.check(&endpoint.url).map_err(|error| {
            ClientError::from(error).context("the card's interface cannot be used")
        })?;
        steps.report(StepKind::Card, format_args!("{} at {}", card.name, shown(&endpoint.url)));
        let content_bytes = limits.message_bytes.saturating_add(limits.data_bytes);
        let max_bytes = content_bytes.saturating_mul(JSON_GROWTH);
        let url = endpoint.url.clone();
        let upstream = Upstream { url, guarded: guarded.clone(), credentials, max_bytes };
        let channel = Channel::open(endpoint, upstream, &outbound, params.is_some()).await?;
        let mut catalog = Catalog::new(address, guarded, self.memory, steps.clone(), limits);
        if let Some(params) = &params {
            catalog.load(&params.protocol_documents, &sources).await?;
        }
        Ok(Client { card, params, catalog, channel, has_credentials, translator, steps, limits })
    }
}
