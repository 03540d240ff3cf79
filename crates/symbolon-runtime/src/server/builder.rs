//! Putting an agent together.

use std::path::PathBuf;
use std::sync::Arc;

use a2a::AgentCard;
use a2a_server::AgentExecutor;
use async_trait::async_trait;
use symbolon_agent::Transport;
use symbolon_protocol::PinnedProtocol;
use symbolon_protocol::translate::Translator;
use symbolon_protocol::words::{Grammar, Names};
use symbolon_rdf::{Digest, Limits};
use url::Url;

use super::{Agent, Authenticator, Capacity, StateFiles};
use crate::client::fetch_protocol;
use crate::doors::a2a::card::{self, About};
use crate::doors::a2a::{Settings, version_1};
use crate::doors::http::Server;
use crate::doors::http::admission::Admission;
use crate::doors::http::auth::Authenticators;
use crate::doors::http::documents::Documents;
use crate::engine::{
    ApprovalSettings, ApprovalStep, Caller, Capability, Engine, Metrics, Offers, Policy,
    ProtocolSource, Refusal, Resources, Routes, Rule, Shares, Webhook,
};
use crate::ledger::{Ledger, LedgerError};
use crate::outbound::{Guarded, Origins, Outbound, is_cleartext};
use crate::receipt::{KeyError, SigningKey};
use crate::wire::Dialect;

/// Collects an [`Agent`]'s parts. It must be given a [policy](Self::policy), and a
/// [directory](Self::state_directory) or a [ledger](Self::ledger).
#[must_use]
pub struct AgentBuilder {
    about: About,
    url: Url,
    iri: Option<String>,
    capabilities: Vec<Capability>,
    rules: Option<Vec<Rule>>,
    approvals: ApprovalSettings,
    webhook: Option<Webhook>,
    required: Vec<String>,
    warned: Vec<String>,
    webids: Vec<String>,
    names: Names,
    authenticators: Authenticators,
    offer_sources: Option<Guarded>,
    translator: Option<Arc<dyn Translator>>,
    a2a: Settings,
    capacity: Capacity,
    state: Option<State>,
    previous: Option<Arc<Server>>,
}

enum State {
    Directory(PathBuf),
    Open(Ledger, Box<SigningKey>),
}

/// Why an agent cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// Its parts are missing, ambiguous, or name something that it does not have.
    #[error("{0}")]
    Invalid(String),
    /// It has started before, and its ledger or key is now missing, empty or damaged.
    #[error("{0}")]
    Lost(String),
    /// Its signing key cannot be had.
    #[error(transparent)]
    Key(#[from] KeyError),
    /// Its ledger cannot be used.
    #[error(transparent)]
    Ledger(#[from] LedgerError),
}

impl AgentBuilder {
    pub(super) fn new(name: String, url: Url) -> Self {
        Self {
            about: About::named(name),
            url,
            iri: None,
            capabilities: Vec::new(),
            rules: None,
            approvals: ApprovalSettings::default(),
            webhook: None,
            required: Vec::new(),
            warned: Vec::new(),
            webids: Vec::new(),
            names: Names::new(),
            authenticators: Authenticators::default(),
            offer_sources: None,
            translator: None,
            a2a: Settings::default(),
            capacity: Capacity::default(),
            state: None,
            previous: None,
        }
    }

    /// What the card says the agent is for.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.about.description = Some(description.into());
        self
    }

    /// The version on the card.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.about.version = Some(version.into());
        self
    }

    /// The WebID that the agent acts for. The public URL then serves the agent's description, so
    /// that the WebID's profile can point to it. The profile is [protected](Self::protect_webid).
    pub fn owner(mut self, webid: impl Into<String>) -> Self {
        let webid = webid.into();
        self.about.owner = Some(webid.clone());
        self.protect_webid(webid)
    }

    /// The agent's IRI in receipts. The default is its public URL.
    pub fn iri(mut self, iri: impl Into<String>) -> Self {
        self.iri = Some(iri.into());
        self
    }

    /// Adds a capability. No two may take the same action or root class.
    pub fn capability(mut self, capability: Capability) -> Self {
        self.capabilities.push(capability);
        self
    }

    /// Says who may use which capability. Everything else is denied.
    pub fn policy(mut self, rules: impl IntoIterator<Item = Rule>) -> Self {
        self.rules.get_or_insert_default().extend(rules);
        self
    }

    /// Sets how long requests wait for [approval](Rule::approvers), and how many may.
    pub fn approvals(mut self, settings: ApprovalSettings) -> Self {
        self.approvals = settings;
        self
    }

    /// Posts the id and link of each request that starts to wait for approval to this URL.
    pub fn approval_webhook(mut self, url: Url, transport: Arc<dyn Transport>) -> Self {
        self.webhook = Some(Webhook { url, transport });
        self
    }

    /// Refuses words for a capability that only reads, as for one that changes something.
    pub fn require_pin(mut self, capability: impl Into<String>) -> Self {
        self.required.push(capability.into());
        self
    }

    /// Lets a capability's replies through with a warning if they break their response shapes. Its
    /// protocols are then served without those shapes, and so under other pins.
    pub fn warn_on_reply(mut self, capability: impl Into<String>) -> Self {
        self.warned.push(capability.into());
        self
    }

    /// Refuses every A2A request that does not activate the extension, and says so on the card.
    pub fn require_extension(mut self) -> Self {
        self.a2a.requires_extension = true;
        self
    }

    /// Answers every caller in this dialect. By default only a caller who shows that it needs the
    /// legacy one gets it.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.a2a.dialect = dialect;
        self
    }

    /// Keeps a WebID's document from being changed unless a rule names it. Those of callers, and
    /// any at `…/profile/card`, are kept so already.
    pub fn protect_webid(mut self, webid: impl Into<String>) -> Self {
        self.webids.push(webid.into());
        self
    }

    /// Adds a way for callers to prove who they are, such as [`Tokens`](super::Tokens).
    pub fn authenticator(mut self, authenticator: impl Authenticator) -> Self {
        self.authenticators.add(authenticator);
        self
    }

    /// Where the protocols that callers offer may be fetched from. The default is nowhere.
    pub fn offer_sources(mut self, sources: Guarded) -> Self {
        self.offer_sources = Some(sources);
        self
    }

    /// The root and the names with which callers' words can do without URLs. A caller learns only
    /// the places that its rules reach, and people only if it may grant or revoke.
    pub fn names(mut self, names: Names) -> Self {
        self.names = names;
        self
    }

    /// What to ask about words for which the grammar has no reading.
    pub fn translator(mut self, translator: Arc<dyn Translator>) -> Self {
        self.translator = Some(translator);
        self
    }

    /// Passes to an existing executor every message that neither uses the extension nor asks, in
    /// words, for one of the capabilities. The agent's card is `card` with its own additions.
    ///
    /// Rules do not apply to those messages; the executor finds the caller in its context's `user`.
    /// Their tasks are kept in the ledger, and seen only by their owners. The executor has
    /// [`Capacity::call_timeout`] to finish for a caller who waits, and otherwise for each event.
    pub fn wrap(mut self, executor: impl AgentExecutor, card: AgentCard) -> Self {
        self.a2a.executor = Some(Arc::new(executor));
        self.about.wrapped = Some(card);
        self
    }

    /// Replaces the default limits.
    pub fn capacity(mut self, capacity: Capacity) -> Self {
        self.capacity = capacity;
        self
    }

    /// Keeps the ledger and the signing key in a directory, making them on the first start. If
    /// either is lost later, [`build`](Self::build) fails.
    pub fn state_directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.state = Some(State::Directory(directory.into()));
        self
    }

    /// Uses an open ledger and a given key, as replicas must. Call [`Ledger::retain`] on it
    /// first; the agent closes it when it stops.
    pub fn ledger(mut self, ledger: Ledger, key: SigningKey) -> Self {
        self.state = Some(State::Open(ledger, Box::new(key)));
        self
    }

    /// Takes the place of a running agent, with its ledger, key, tasks, limits and metrics. Its calls
    /// finish as they began, and its subscriptions meet the new policy. Shut down only the newest.
    pub fn replacing(mut self, previous: &Agent) -> Self {
        self.previous = Some(previous.server.clone());
        self.capacity = previous.engine().capacity.clone();
        self.ledger(previous.engine().ledger.clone(), previous.engine().key.clone())
    }

    /// Finds what [`build`](Self::build) would refuse before it opens the ledger.
    pub(crate) fn check(mut self) -> Result<(), String> {
        self.tables().map(drop)
    }

    fn tables(&mut self) -> Result<(Url, Routes, Policy), String> {
        let url = base_url(self.url.clone())?;
        let rules = self.rules.as_ref().ok_or("the agent was given no policy")?;
        loosen_replies(&mut self.capabilities, &self.warned, &url)
            .map_err(|cause| format!("warn: {cause}"))?;
        let routes = Routes::new(&self.capabilities, &self.required, &url)?;
        let policy = Policy::new(rules, &routes, &self.webids)?;
        Ok((url, routes, policy))
    }

    /// Builds the routing table, checks the rules against it, and opens the ledger.
    pub async fn build(mut self) -> Result<Agent, BuildError> {
        let invalid = BuildError::Invalid;
        let (url, routes, policy) = self.tables().map_err(invalid)?;
        let (ledger, key) = open(self.state).await?;
        ledger.publish_key(key.public()).await?;
        ledger.keep_policy(policy.json()).await?;
        let mut grammar = Grammar::new().with_limits(&self.capacity.rdf);
        for served in routes.protocols() {
            ledger.keep_protocol(&served.protocol).await?;
            grammar = grammar.with_protocol(&served.protocol);
        }
        // To the client of release 0.1, `false` would mean that no words are read.
        self.about.takes_offers = self.a2a.dialect == Dialect::Legacy
            || self.offer_sources.as_ref().is_some_and(Guarded::allows_any);
        self.about.requires_extension = self.a2a.requires_extension;
        let nowhere = || Outbound::new().guarded(Origins::none());
        let mut engine = Engine {
            iri: self.iri.unwrap_or_else(|| url.to_string()),
            routes,
            policy,
            approvals: ApprovalStep::new(self.approvals, url.clone(), self.webhook),
            offers: Offers::new(ledger.clone(), self.offer_sources.unwrap_or_else(nowhere)),
            grammar,
            names: self.names,
            translator: self.translator,
            ledger,
            key,
            read_version_1: version_1::read,
            metrics: Arc::new(Metrics::new()),
            live: Default::default(),
            streams: Shares::halves(self.capacity.streams.get() as usize),
            resources: Resources::new(&self.capacity),
            capacity: self.capacity,
            calls: Default::default(),
            stopping: Default::default(),
            latest: Default::default(),
        };
        let admission = match &self.previous {
            Some(previous) => {
                engine.inherit(&previous.engine);
                previous.admission.clone()
            }
            None => Arc::new(Admission::new(&engine.capacity)),
        };
        let engine = Arc::new(engine);
        let name = self.about.name.clone();
        let published = card::publish(self.about, &url, &engine, &self.authenticators.schemes())
            .map_err(invalid)?;
        let is_public = self.a2a.executor.is_some() || engine.policy.knows(&Caller::ANONYMOUS);
        engine.make_latest();
        engine.sweep_approvals();
        let server = Server {
            name,
            url,
            documents: Documents::new(&published, &engine.routes),
            is_public,
            authenticators: self.authenticators,
            admission,
            engine,
        };
        Ok(Agent { server: Arc::new(server), a2a: self.a2a })
    }
}

#[async_trait]
impl ProtocolSource for Guarded {
    async fn get(
        &self,
        url: &Url,
        hash: &Digest,
        limits: &Limits,
    ) -> Result<PinnedProtocol, Refusal> {
        let fetched = fetch_protocol(self, url, hash, limits).await;
        if fetched.is_ok() && is_cleartext(url) {
            tracing::warn!(
                origin = url.origin().ascii_serialization(),
                "a protocol was fetched over plain HTTP"
            );
        }
        fetched.map_err(|error| Refusal::new(error.code(), error.to_string()))
    }
}

fn loosen_replies(
    capabilities: &mut [Capability],
    names: &[String],
    url: &Url,
) -> Result<(), String> {
    let Some(routes) = names.first().map(|_| Routes::new(capabilities, &[], url)).transpose()?
    else {
        return Ok(());
    };
    for name in names {
        for route in routes.named(name)? {
            for capability in capabilities.iter_mut() {
                capability.loosen_replies(&route.preferred).map_err(|error| error.to_string())?;
            }
        }
    }
    Ok(())
}

async fn open(state: Option<State>) -> Result<(Ledger, SigningKey), BuildError> {
    match state {
        Some(State::Open(ledger, key)) => Ok((ledger, *key)),
        Some(State::Directory(directory)) => {
            let (ledger, key) = StateFiles::in_directory(directory).open().await?;
            ledger.retain(None);
            Ok((ledger, key))
        }
        None => Err(BuildError::Invalid("the agent was given no state directory or ledger".into())),
    }
}

/// A public URL as others can be joined to it.
pub(crate) fn base_url(mut url: Url) -> Result<Url, String> {
    let is_plain = url.username().is_empty()
        && url.password().is_none()
        && url.query().is_none()
        && url.fragment().is_none();
    if !is_plain || !matches!(url.scheme(), "http" | "https") {
        return Err("the public URL must be http or https, with no user, query or fragment".into());
    }
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}
