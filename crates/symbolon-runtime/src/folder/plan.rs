//! From a folder's models to one plan for each capability: contract, deployment and protocols.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use symbolon_agent::{Access, Agent, Choice, Contract, Deployment, Deployments, Model};
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_services::Services;
use url::Url;

use super::pod::built_in_protocols;
use super::{Folder, FolderError};

/// What a folder's models say, and the services that they have it host.
pub(super) struct Discovered {
    pub agent: Arc<Agent>,
    pub plans: Vec<Plan>,
    pub hosted: Vec<Services>,
    pub model: Model,
    pub deployments: Deployments,
}

pub(super) struct Plan {
    pub contract: Contract,
    pub deployment: Deployment,
    pub preferred: PinnedProtocol,
    pub others: Vec<PinnedProtocol>,
}

impl Plan {
    pub fn is_on_pod(&self) -> bool {
        self.contract.operation.access == Access::Solid
    }
}

impl Folder {
    /// This reasons over ontologies, so it blocks.
    pub(super) fn discover(&self, url: &Url) -> Result<Discovered, FolderError> {
        let files = &self.config.model;
        let (architecture, entities) = self.read_model(&files.architecture)?;
        let (graph, sources) = self.read_model(&files.deployments)?;
        let deployments = Deployments::new(graph).relative_to(url.clone());
        let deployments = sources.into_iter().fold(deployments, Deployments::with_source);
        let protocol_files = self.protocol_files()?;
        let listed = protocol_files.iter().map(|file| self.read_protocol(file));
        let mut protocols = Protocols::new(listed.collect::<Result<_, _>>()?);
        let architecture = self.with_named_pod_actions(architecture, &protocols.listed)?;
        let model = entities.into_iter().fold(Model::new(architecture), Model::with_source);

        let discovery = model.discover()?;
        let agent = discovery.agent(files.agent.as_ref().map(|iri| iri.0.as_ref()))?.clone();
        let mut plans = Vec::new();
        for capability in &agent.capabilities {
            let choice = Choice::default().agent(agent.iri.as_ref());
            let contract = discovery.contract(capability.as_ref(), choice)?;
            let mut own = protocols.named(&contract.operation.capability.protocols)?.into_iter();
            let Some(preferred) = own.next() else {
                return Err(self.misconfigured(format!(
                    "the capability {capability} cannot be asked for: its dcterms:conformsTo \
                     names none of the documents in `protocols`"
                )));
            };
            let service = contract.operation.service.as_ref();
            let deployment = deployments.resolve(service, &self.config.environment)?;
            plans.push(Plan { contract, deployment, preferred, others: own.collect() });
        }
        self.check_all_used(&protocol_files, &protocols.listed, &plans)?;

        let hosted = plans.iter().filter(|plan| plan.deployment.hosted);
        let hosted: Vec<_> = hosted.map(|plan| &plan.contract.operation.service).collect();
        let hosted = self.host(&model, &hosted)?;
        Ok(Discovered { agent, plans, hosted, model, deployments })
    }

    fn check_all_used(
        &self,
        files: &[PathBuf],
        listed: &[PinnedProtocol],
        plans: &[Plan],
    ) -> Result<(), FolderError> {
        let used = plans.iter().flat_map(|plan| plan.others.iter().chain([&plan.preferred]));
        let used: HashSet<_> = used.map(PinnedProtocol::hash).collect();
        match files.iter().zip(listed).find(|(_, protocol)| !used.contains(protocol.hash())) {
            Some((file, _)) => Err(FolderError::in_file(
                &self.path(file),
                "no capability of the agent names this protocol's IRI with dcterms:conformsTo",
            )),
            None => Ok(()),
        }
    }
}

struct Protocols {
    listed: Vec<PinnedProtocol>,
    /// The positions in `listed` of the documents with each IRI.
    positions: HashMap<NamedNode, Vec<usize>>,
    /// Compiled only if a capability names a protocol that is not listed.
    built_in: Option<Vec<PinnedProtocol>>,
}

impl Protocols {
    fn new(listed: Vec<PinnedProtocol>) -> Self {
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (position, protocol) in listed.iter().enumerate() {
            if let Some(iri) = protocol.id() {
                positions.entry(iri.into_owned()).or_default().push(position);
            }
        }
        Self { listed, positions, built_in: None }
    }

    /// Those with these IRIs: the folder's in their order, then any that are built in.
    fn named(&mut self, iris: &[NamedNode]) -> Result<Vec<PinnedProtocol>, FolderError> {
        let is = |protocol: &PinnedProtocol, iri: &NamedNode| protocol.id() == Some(iri.as_ref());
        let mut own: Vec<_> =
            iris.iter().filter_map(|iri| self.positions.get(iri)).flatten().collect();
        own.sort();
        let mut found: Vec<_> =
            own.into_iter().filter_map(|&at| self.listed.get(at)).cloned().collect();
        for iri in iris.iter().filter(|iri| !self.positions.contains_key(*iri)) {
            if self.built_in.is_none() {
                self.built_in = Some(built_in_protocols()?);
            }
            found
                .extend(self.built_in.iter().flatten().find(|protocol| is(protocol, iri)).cloned());
        }
        Ok(found)
    }
}
