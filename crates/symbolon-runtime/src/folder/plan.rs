//! From a folder's models to one plan for each capability: contract, deployment and protocols.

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
        let (graph, sources) = self.read_model(&files.architecture)?;
        let model = sources.into_iter().fold(Model::new(graph), Model::with_source);
        let (graph, sources) = self.read_model(&files.deployments)?;
        let deployments = Deployments::new(graph).relative_to(url.clone());
        let deployments = sources.into_iter().fold(deployments, Deployments::with_source);
        let listed = files.protocols.iter().map(|file| self.read_protocol(file));
        let mut protocols = Protocols { listed: listed.collect::<Result<_, _>>()?, built_in: None };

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
        self.check_all_used(&protocols.listed, &plans)?;

        let hosted = plans.iter().filter(|plan| plan.deployment.hosted);
        let hosted: Vec<_> = hosted.map(|plan| &plan.contract.operation.service).collect();
        Ok(Discovered { agent, hosted: self.host(&model, &hosted)?, plans })
    }

    fn check_all_used(&self, listed: &[PinnedProtocol], plans: &[Plan]) -> Result<(), FolderError> {
        let is_used = |protocol: &PinnedProtocol| {
            plans.iter().any(|plan| plan.preferred == *protocol || plan.others.contains(protocol))
        };
        let mut files = self.config.model.protocols.iter().zip(listed);
        match files.find(|(_, protocol)| !is_used(protocol)) {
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
    /// Compiled only if a capability names a protocol that is not listed.
    built_in: Option<Vec<PinnedProtocol>>,
}

impl Protocols {
    /// Those with these IRIs: the folder's in their order, then any that are built in.
    fn named(&mut self, iris: &[NamedNode]) -> Result<Vec<PinnedProtocol>, FolderError> {
        let is = |protocol: &PinnedProtocol, iri: &NamedNode| protocol.id() == Some(iri.as_ref());
        let listed = self.listed.iter().filter(|protocol| iris.iter().any(|iri| is(protocol, iri)));
        let mut found: Vec<_> = listed.cloned().collect();
        for iri in iris.iter().filter(|iri| !self.listed.iter().any(|protocol| is(protocol, iri))) {
            if self.built_in.is_none() {
                self.built_in = Some(built_in_protocols()?);
            }
            found
                .extend(self.built_in.iter().flatten().find(|protocol| is(protocol, iri)).cloned());
        }
        Ok(found)
    }
}
