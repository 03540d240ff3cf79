//! From a folder's models to capabilities: discovery, deployment, protocols and bindings.

use std::sync::Arc;

use symbolon_agent::{
    Access, Adapters, Agent, Binding, Choice, Contract, Deployment, Deployments, HttpBinding,
    Model, Transport,
};
use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_services::Services;
use url::Url;

use super::{Folder, FolderError};
use crate::outbound::Outbound;
use crate::path::Capability;

/// What a folder's models say.
pub(super) struct Discovered {
    pub agent: Arc<Agent>,
    pub capabilities: Vec<Capability>,
}

struct Plan {
    contract: Contract,
    deployment: Deployment,
    preferred: PinnedProtocol,
    others: Vec<PinnedProtocol>,
}

impl Folder {
    /// This reasons over ontologies, so it blocks.
    pub(super) fn discover(
        &self,
        url: &Url,
        outbound: &Outbound,
    ) -> Result<Discovered, FolderError> {
        let files = &self.config.model;
        let (graph, sources) = self.read_model(&files.architecture)?;
        let model = sources.into_iter().fold(Model::new(graph), Model::with_source);
        let (graph, sources) = self.read_model(&files.deployments)?;
        let deployments = Deployments::new(graph).relative_to(url.clone());
        let deployments = sources.into_iter().fold(deployments, Deployments::with_source);
        let protocols = files.protocols.iter().map(|file| self.read_protocol(file));
        let protocols = protocols.collect::<Result<Vec<_>, _>>()?;

        let discovery = model.discover()?;
        let agent = discovery.agent(files.agent.as_ref().map(|iri| iri.0.as_ref()))?.clone();
        let mut plans = Vec::new();
        for capability in &agent.capabilities {
            let choice = Choice::default().agent(agent.iri.as_ref());
            let contract = discovery.contract(capability.as_ref(), choice)?;
            let mut own = conforming(&contract.operation.capability.protocols, &protocols)?;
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
        self.check_all_used(&protocols, &plans)?;

        let hosted = plans.iter().filter(|plan| plan.deployment.hosted);
        let hosted: Vec<_> = hosted.map(|plan| &plan.contract.operation.service).collect();
        let hosted = self.host(&model, &hosted)?;
        let capabilities = plans.into_iter().map(|plan| self.capability(plan, &hosted, outbound));
        Ok(Discovered { agent, capabilities: capabilities.collect::<Result<_, _>>()? })
    }

    fn check_all_used(
        &self,
        protocols: &[PinnedProtocol],
        plans: &[Plan],
    ) -> Result<(), FolderError> {
        let is_used = |protocol: &PinnedProtocol| {
            plans.iter().any(|plan| plan.preferred == *protocol || plan.others.contains(protocol))
        };
        let mut listed = self.config.model.protocols.iter().zip(protocols);
        match listed.find(|(_, protocol)| !is_used(protocol)) {
            Some((file, _)) => Err(FolderError::in_file(
                &self.path(file),
                "no capability of the agent names this protocol's IRI with dcterms:conformsTo",
            )),
            None => Ok(()),
        }
    }

    fn capability(
        &self,
        Plan { contract, deployment, preferred, others }: Plan,
        hosted: &[Services],
        outbound: &Outbound,
    ) -> Result<Capability, FolderError> {
        let operation = contract.operation.clone();
        let binding = self.binding(contract, deployment, hosted, outbound)?;
        let mut capability =
            others.into_iter().fold(Capability::new(preferred, binding), Capability::also);
        capability.title = operation.capability.title;
        capability.description = operation.capability.description;
        capability.example_targets = operation.capability.example_inputs;
        capability.service = Some(operation.service);
        capability.on_pod = operation.access == Access::Solid;
        Ok(if operation.capability.read_only { capability.read_only() } else { capability })
    }

    fn binding(
        &self,
        contract: Contract,
        deployment: Deployment,
        hosted: &[Services],
        outbound: &Outbound,
    ) -> Result<Arc<dyn Binding>, FolderError> {
        let transport: Arc<dyn Transport> = if deployment.hosted {
            Arc::new(self.reach_hosted(hosted, &contract.operation.iri, &deployment)?)
        } else {
            Arc::new(outbound.clone())
        };
        let binding = HttpBinding::new(contract, deployment, &Adapters::standard(), transport)?;
        Ok(Arc::new(binding.with_limits(self.config.limits.rdf)))
    }
}

/// The protocols with these IRIs: the folder's in their order, then any that are built in.
fn conforming(
    iris: &[NamedNode],
    listed: &[PinnedProtocol],
) -> Result<std::vec::IntoIter<PinnedProtocol>, FolderError> {
    let is_named =
        |protocol: &PinnedProtocol| iris.iter().any(|iri| Some(iri.as_ref()) == protocol.id());
    let mut found: Vec<_> = listed.iter().filter(|protocol| is_named(protocol)).cloned().collect();
    if iris.iter().any(|iri| found.iter().all(|protocol| protocol.id() != Some(iri.as_ref()))) {
        for action in Action::BUILT_IN {
            let built_in = PinnedProtocol::for_action(action).map_err(FolderError::input)?;
            if is_named(&built_in) && found.iter().all(|other| other.id() != built_in.id()) {
                found.push(built_in);
            }
        }
    }
    Ok(found.into_iter())
}
