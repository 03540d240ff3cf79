//! Putting all that a folder says on a builder.

use std::sync::Arc;

use symbolon_agent::{Adapters, Binding, HttpBinding, Transport};
use symbolon_protocol::words::Names;
use symbolon_services::Services;
use url::Url;

use super::imported::Imported;
use super::plan::{Discovered, Plan};
use super::pod::Pod;
use super::start::IN_PROCESS_URL;
use super::{Folder, FolderError};
use crate::engine::{Capability, Rule, meter};
use crate::ledger::Ledger;
use crate::outbound::{Origins, Outbound};
use crate::receipt::SigningKey;
use crate::server::{Agent, AgentBuilder, StateFiles, base_url};
use crate::translator::OpenAiTranslator;
use crate::webid::WebIdCallers;

impl Folder {
    /// All that the folder says, on a builder to which a program can add its own.
    pub async fn builder(&self, public_url: Url) -> Result<AgentBuilder, FolderError> {
        self.builder_on(public_url, self.state_files()?).await
    }

    pub(super) async fn builder_on(
        &self,
        public_url: Url,
        state: StateFiles,
    ) -> Result<AgentBuilder, FolderError> {
        let outbound = self.outbound()?;
        let builder = self.assemble(public_url, outbound.clone()).await?;
        let (ledger, key) = state.open().await?;
        ledger.retain(self.retention());
        Ok(self.add_callers(builder, &outbound, &ledger).await.ledger(ledger, key))
    }

    /// The same, for an agent that takes the place of a running one.
    pub(super) async fn successor(&self, running: &Agent) -> Result<AgentBuilder, FolderError> {
        let outbound = self.outbound()?;
        let builder = self.assemble(running.url().clone(), outbound.clone()).await?;
        Ok(self.add_callers(builder, &outbound, &running.engine().ledger).await.replacing(running))
    }

    /// Adds the ways in that rest on the ledger.
    async fn add_callers(
        &self,
        mut builder: AgentBuilder,
        outbound: &Outbound,
        ledger: &Ledger,
    ) -> AgentBuilder {
        builder = builder.authenticator(self.shared_tokens(ledger).start().await);
        if let Some(origins) = self.webid_origins() {
            builder = builder.authenticator(WebIdCallers::new(outbound, origins, ledger.clone()));
        }
        builder
    }

    /// Takes every step of start-up but opening the ledger and a port, and writes nothing.
    pub async fn check(&self) -> Result<(), FolderError> {
        let nowhere = || IN_PROCESS_URL.parse().map_err(FolderError::input);
        let url = self.config.public_url.clone().map_or_else(nowhere, Ok)?;
        let builder = self.assemble(url, self.outbound()?).await?;
        if !self.state_files()?.makes_key {
            SigningKey::load(self.signing_key_path()).map_err(FolderError::input)?;
        }
        builder.check().map_err(|cause| self.misconfigured(cause))
    }

    async fn assemble(
        &self,
        public_url: Url,
        outbound: Outbound,
    ) -> Result<AgentBuilder, FolderError> {
        let url = base_url(public_url).map_err(|cause| self.misconfigured(cause))?;
        let builder = match &self.program {
            _ if self.has_model() => self.assemble_model(url, outbound).await?,
            Some(program) => {
                let builder = self.settings(url, &program.iri, None, None, &outbound)?;
                self.with_approvals(builder, None, &outbound)?.names(self.names(&[])?)
            }
            None => {
                return Err(self.misconfigured(
                    "there is no [model], so only the program that has its skills can start this agent",
                ));
            }
        };
        let added = self.program.iter().flat_map(|program| &program.capabilities);
        Ok(added.cloned().fold(builder, AgentBuilder::capability))
    }

    /// What `agent.toml` says apart from the model, which may give a title and a description.
    fn settings(
        &self,
        url: Url,
        iri: &str,
        title: Option<&str>,
        description: Option<&str>,
        outbound: &Outbound,
    ) -> Result<AgentBuilder, FolderError> {
        let config = &self.config;
        let name = config.name.as_deref().or(title).unwrap_or(iri);
        let removed = self.removed_operations()?;
        let mut builder = Agent::builder(name, url)
            .iri(iri)
            .policy(self.rules()?.iter().map(|rule| rule.without(&removed)))
            .offer_sources(outbound.guarded(self.origins(&config.negotiation.offer_origins)))
            .dialect(config.negotiation.labels)
            .capacity(config.limits.clone());
        if config.negotiation.require_extension {
            builder = builder.require_extension();
        }
        let is_kept = |name: &&String| !removed.contains(*name);
        let required = config.negotiation.require.iter().filter(is_kept);
        builder = required.fold(builder, AgentBuilder::require_pin);
        builder =
            config.replies.warn.iter().filter(is_kept).fold(builder, AgentBuilder::warn_on_reply);
        if let Some(description) = config.description.as_deref().or(description) {
            builder = builder.description(description);
        }
        if let Some(version) = &config.version {
            builder = builder.version(version);
        }
        if let Some(owner) = &config.owner {
            builder = builder.owner(owner.0.as_str());
        }
        if let Some(translator) = &config.translator {
            let translator = OpenAiTranslator::new(translator, outbound);
            builder = builder
                .translator(Arc::new(translator.map_err(|cause| self.misconfigured(cause))?));
        }
        Ok(builder)
    }

    async fn assemble_model(
        &self,
        url: Url,
        outbound: Outbound,
    ) -> Result<AgentBuilder, FolderError> {
        let (folder, base) = (self.clone(), url.clone());
        let discovery = tokio::task::spawn_blocking(move || folder.discover(&base));
        let Discovered { agent, plans, hosted, model, deployments } =
            discovery.await.map_err(FolderError::unavailable)??;
        let (title, description) = (agent.title.as_deref(), agent.description.as_deref());
        let mut builder = self.settings(url, agent.iri.as_str(), title, description, &outbound)?;
        builder = self.with_approvals(builder, Some(deployments.graph()), &outbound)?;

        let pod = self.pod(&plans, &outbound).await?;
        builder = pod.iter().flat_map(Pod::webids).fold(builder, AgentBuilder::protect_webid);
        builder = builder.names(self.names(&plans)?);
        let mut imported = Imported::new(self, model, deployments, &outbound);
        for plan in plans {
            let capability =
                self.capability(plan, &hosted, pod.as_ref(), &mut imported, &outbound)?;
            builder = builder.capability(capability);
        }
        Ok(builder)
    }

    /// An agent has one set of credentials, which must not be shown to a second pod.
    async fn pod(&self, plans: &[Plan], outbound: &Outbound) -> Result<Option<Pod>, FolderError> {
        let mut urls =
            plans.iter().filter(|plan| plan.is_on_pod()).map(|plan| &plan.deployment.base_url);
        let Some(url) = urls.next() else { return Ok(None) };
        if let Some(other) = urls.find(|other| *other != url) {
            return Err(
                self.misconfigured(format!("an agent has one pod, not both {url} and {other}"))
            );
        }
        self.reach_pod(url, outbound).await.map(Some)
    }

    /// `[names]`, with the pod as the root.
    fn names(&self, plans: &[Plan]) -> Result<Names, FolderError> {
        let rooted = match plans.iter().find(|plan| plan.is_on_pod()) {
            Some(plan) => Names::new().with_root(plan.deployment.base_url.as_str()),
            None => Ok(Names::new()),
        };
        let mut given = self.config.names.iter();
        rooted
            .and_then(|it| given.try_fold(it, |it, (name, iri)| it.with_name(name, iri)))
            .map_err(|error| self.misconfigured(format!("[names]: {error}")))
    }

    fn capability(
        &self,
        plan: Plan,
        hosted: &[Services],
        pod: Option<&Pod>,
        imported: &mut Imported,
        outbound: &Outbound,
    ) -> Result<Capability, FolderError> {
        let pod = pod.filter(|_| plan.is_on_pod());
        let Plan { contract, deployment, preferred, others } = plan;
        let operation = contract.operation.clone();
        let binding: Arc<dyn Binding> = if let Some(pod) = pod {
            pod.binding(contract, deployment)?
        } else if let Some(binding) = imported.binding(&contract, &deployment)? {
            binding
        } else {
            let transport: Arc<dyn Transport> = if deployment.hosted {
                Arc::new(self.reach_hosted(hosted, &operation.iri, &deployment)?)
            } else {
                Arc::new(outbound.clone())
            };
            let binding = HttpBinding::new(contract, deployment, &Adapters::standard(), transport)?;
            Arc::new(binding.with_limits(self.config.limits.rdf))
        };
        let mut capability =
            others.into_iter().fold(Capability::new(preferred, binding), Capability::also);
        capability.title = operation.capability.title;
        capability.description = operation.capability.description;
        capability.example_targets = operation.capability.example_inputs;
        capability.service = Some(operation.service);
        Ok(if operation.capability.read_only { capability.read_only() } else { capability })
    }

    /// Where callers' profiles and issuers may be, if any caller is a WebID.
    pub(super) fn webid_origins(&self) -> Option<Origins> {
        let webid = &self.config.webid;
        let named = self.config.allow.iter().flat_map(Rule::named_callers);
        let named =
            named.filter(|name| name.starts_with("http")).filter_map(|name| name.parse().ok());
        let urls: Vec<Url> = named.chain(webid.origins.iter().cloned()).collect();
        if webid.any_public {
            return Some(self.origins(&urls).allow_any_public());
        }
        (!urls.is_empty()).then(|| self.origins(&urls))
    }

    pub(super) fn outbound(&self) -> Result<Outbound, FolderError> {
        let mut builder = Outbound::builder().max_response_bytes(self.config.limits.rdf.data_bytes);
        if let Some(timeout) = self.config.outbound.timeout {
            builder = builder.timeout(timeout.0);
        }
        if let Some(file) = &self.config.outbound.ca_file {
            let (path, pem) = self.read(file)?;
            builder = builder.ca_pem(&pem).map_err(|error| FolderError::in_file(&path, error))?;
        }
        Ok(builder.build().with_meter(meter))
    }

    fn origins(&self, allowed: &[Url]) -> Origins {
        let private = &self.config.outbound.private_origins;
        allowed.iter().fold(Origins::none(), |origins, url| {
            let is_private = private.iter().any(|other| other.origin() == url.origin());
            if is_private { origins.allow_private(url) } else { origins.allow(url) }
        })
    }
}
