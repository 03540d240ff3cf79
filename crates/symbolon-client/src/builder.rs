//! Configuring a client, and connecting it.

use std::sync::Arc;
use std::time::Duration;

use symbolon_agent::{Spool, Transport};
use symbolon_protocol::translate::Translator;
use symbolon_rdf::Limits;
use url::Url;

use super::address::Address;
use super::card::{Finder, Found};
use super::catalog::Catalog;
use super::channel::{Channel, Endpoint, Http};
use super::files::INLINE_BYTES;
use super::log::AgentLog;
use super::step::Steps;
use super::{AgentKeys, Binding, Client, ClientError, Credentials, Memory, Step, StepKind};
#[cfg(feature = "http")]
use crate::outbound::Outbound;
use crate::outbound::{DEFAULT_TIMEOUT, Guarded, Origins, is_loopback, redacted};
use symbolon_wire::{CardParams, ErrorCode};

/// Text grows threefold in JSON that escapes all but ASCII.
const JSON_GROWTH: usize = 3;
const DEFAULT_FILE_BYTES: usize = 32 << 20;

/// Configures a [`Client`]. By default it is anonymous, remembers nothing, and fetches only from
/// the agent's own origin.
#[derive(Clone)]
#[must_use]
pub struct ClientBuilder {
    agent: Url,
    #[cfg(feature = "http")]
    outbound: Outbound,
    transport: Option<Arc<dyn Transport>>,
    is_in_process: bool,
    timeout: Duration,
    retries: u32,
    origins: Origins,
    keys: Option<AgentKeys>,
    credentials: Option<Arc<dyn Credentials>>,
    allows_plain_http: bool,
    binding: Option<Binding>,
    skills: Option<Vec<String>>,
    memory: Memory,
    translator: Option<Arc<dyn Translator>>,
    steps: Steps,
    limits: Limits,
    file_bytes: usize,
}

impl ClientBuilder {
    pub(super) fn new(agent: Url) -> Self {
        Self {
            agent,
            #[cfg(feature = "http")]
            outbound: Outbound::new(),
            transport: None,
            is_in_process: false,
            timeout: DEFAULT_TIMEOUT,
            retries: 0,
            origins: Origins::none(),
            keys: None,
            credentials: None,
            allows_plain_http: false,
            binding: None,
            skills: None,
            memory: Memory::none(),
            translator: None,
            steps: Steps::default(),
            limits: Limits::peer(),
            file_bytes: DEFAULT_FILE_BYTES,
        }
    }

    /// The HTTP client, with its time-out and trust roots.
    #[cfg(feature = "http")]
    pub fn outbound(self, outbound: Outbound) -> Self {
        Self { timeout: outbound.timeout(), outbound, ..self }
    }

    /// Sends every request through this, in place of the HTTP client.
    ///
    /// URLs are still held to the allowed [origins](Self::origins). Which addresses a name may
    /// resolve to is then the transport's business.
    pub fn transport(self, transport: Arc<dyn Transport>) -> Self {
        Self { transport: Some(transport), is_in_process: false, ..self }
    }

    /// As [`transport`](Self::transport), to an agent in this process: credentials cross no network.
    pub fn in_process(self, transport: Arc<dyn Transport>) -> Self {
        Self { is_in_process: true, ..self.transport(transport) }
    }

    /// How long to wait for each answer. The default is 30 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How often a message is sent again, under its own id, if its answer is lost. The default is
    /// never. It applies only with credentials and to a Symbolon agent, which runs an id once.
    pub fn retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Where else the card may point, for a protocol or an interface. No credentials go there,
    /// unless the caller named a WebID and its agent is there.
    pub fn origins(self, origins: Origins) -> Self {
        Self { origins, ..self }
    }

    /// Refuses a card that none of these keys has signed, and reads only what the signature covers.
    pub fn agent_keys(self, keys: AgentKeys) -> Self {
        Self { keys: Some(keys), ..self }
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

    /// Fetches only this skill's protocols, where an agent has many.
    pub fn only_skill(self, name: impl Into<String>) -> Self {
        self.only_skills([name.into()])
    }

    /// The same for several. With none, only the card is read.
    pub fn only_skills(self, names: impl IntoIterator<Item = String>) -> Self {
        Self { skills: Some(names.into_iter().collect()), ..self }
    }

    /// Where protocols, requirements and checkpoints are kept between runs.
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

    /// The largest file that a reply may bring. The default is 32 MiB. Past 8 MiB it is kept
    /// [in a temporary file](symbolon_agent::Attachment::is_in_file).
    pub fn file_bytes(self, file_bytes: usize) -> Self {
        Self { file_bytes, ..self }
    }

    /// Tells of each step once it has happened.
    pub fn on_step(self, listener: impl Fn(Step) + Send + Sync + 'static) -> Self {
        Self { steps: Steps::to(listener), ..self }
    }

    /// Reads the agent's card, verifies the protocols that it lists, and [checks its
    /// log](Client::check_log).
    pub async fn connect(self) -> Result<Client, ClientError> {
        let address = Address::new(self.agent.clone())?;
        let guarded = self.guarded(self.origins.clone().allow_private(address.card()))?;
        self.check_credentials_may_go_to(address.card())?;
        let finder = Finder { guarded: &guarded, keys: self.keys.as_ref(), limits: &self.limits };
        let Found { address, card, sources } = finder.find(&self.agent, address).await?;
        self.check_credentials_may_go_to(address.card())?;
        let Self { credentials, translator, steps, limits, .. } = self;
        let has_credentials = credentials.is_some();
        let params = CardParams::read(&card).map_err(|error| {
            ClientError::upstream(format!("the agent's card is malformed: {error}"))
        })?;
        let endpoint = Endpoint::choose(&card, &address, self.binding, has_credentials)?;
        guarded.check(&endpoint.url).map_err(|error| {
            ClientError::from(error).context("the card's interface cannot be used")
        })?;
        let place = match self.is_in_process {
            true => "in this process".to_owned(),
            false => format!("at {}", redacted(&endpoint.url)),
        };
        steps.report(StepKind::Card, format_args!("{} {place}", card.name));
        let content_bytes = limits.message_bytes.saturating_add(limits.data_bytes);
        let max_bytes = content_bytes.saturating_mul(JSON_GROWTH);
        let uses_extension = params.is_some();
        let offered = params.as_ref().filter(|it| it.dry_run).and_then(|it| it.file_bytes);
        let wanted = self.file_bytes.max(limits.data_bytes);
        let spool = offered.map(|most| Spool::new(INLINE_BYTES, most.min(wanted)));
        let http = Http { guarded: guarded.clone(), credentials, uses_extension, max_bytes, spool };
        let log = AgentLog {
            address: address.clone(),
            interface: endpoint.url.clone(),
            guarded: guarded.clone(),
            memory: self.memory.clone(),
            keys: self.keys,
        };
        let channel = Channel::new(endpoint, http);
        let mut catalog = Catalog::new(address, guarded, self.memory, steps.clone(), limits);
        if let Some(params) = &params {
            let mut listed = params.protocol_documents.clone();
            if let Some(wanted) = &self.skills {
                listed.retain(|it| it.skills.iter().any(|skill| wanted.contains(skill)));
            }
            if self.skills.is_none() || !listed.is_empty() {
                catalog.load(&listed, &sources).await?;
            }
        }
        let client = Client {
            card,
            params,
            catalog,
            channel,
            log,
            has_credentials,
            retries: self.retries,
            translator,
            steps,
            limits,
        };
        client.check_log().await?;
        Ok(client)
    }

    fn check_credentials_may_go_to(&self, url: &Url) -> Result<(), ClientError> {
        let is_private = self.is_in_process || url.scheme() == "https" || is_loopback(url);
        let rule = if url.origin() != self.agent.origin() && !self.origins.lists(url) {
            "credentials go to a WebID's agent only if its origin is allowed by name"
        } else if !is_private && !self.allows_plain_http {
            "credentials are not sent to another machine over plain HTTP; use https"
        } else {
            return Ok(());
        };
        match self.credentials {
            Some(_) => Err(ClientError::input(ErrorCode::Denied, rule)),
            None => Ok(()),
        }
    }

    fn guarded(&self, origins: Origins) -> Result<Guarded, ClientError> {
        match &self.transport {
            Some(given) => Ok(Guarded::new(given.clone(), given.clone(), origins, self.timeout)),
            #[cfg(feature = "http")]
            None => Ok(self.outbound.with_timeout(self.timeout).guarded(origins)),
            #[cfg(not(feature = "http"))]
            None => Err(ClientError::input(ErrorCode::UpstreamFailed, "no transport was given")),
        }
    }
}
