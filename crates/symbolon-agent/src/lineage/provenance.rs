//! What is known of a call before it is made.

use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::NamedNode;

#[cfg(feature = "model")]
use crate::{Contract, Deployment};

/// Something that a run used: an input or a model file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity {
    /// What people call it: a file name, an IRI.
    pub identifier: String,
    /// The hash of its content.
    pub digest: Digest,
}

impl Entity {
    /// Names content by its hash.
    pub fn new(identifier: impl Into<String>, digest: Digest) -> Self {
        Self { identifier: identifier.into(), digest }
    }
}

/// The part of lineage that is the same for every call through one binding. A binding with no
/// model starts from the default and sets what it knows.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Provenance {
    /// The agent that makes the call.
    pub agent: Option<NamedNode>,
    /// The agent's `dcterms:title`.
    pub agent_title: Option<String>,
    /// The agent's `dcterms:identifier`.
    pub agent_identifier: Option<String>,
    /// The capability that is executed.
    pub capability: Option<NamedNode>,
    /// The relation that its results stand in.
    pub relation: Option<NamedNode>,
    /// The service, adapter, deployment, deployment binding and environment.
    pub used: Vec<NamedNode>,
    /// The service's operation.
    pub operation: Option<NamedNode>,
    /// Where the request goes.
    pub endpoint: Option<String>,
    /// The files of the architecture model.
    pub architecture: Vec<Entity>,
    /// The files of the deployment model.
    pub deployment_model: Vec<Entity>,
}

#[cfg(feature = "model")]
impl Provenance {
    /// The provenance of calls under a contract to one of its service's deployments.
    pub fn of(contract: &Contract, deployment: &Deployment) -> Self {
        let Contract { agent, operation, adapter, .. } = contract;
        let used = [
            &operation.service,
            &adapter.iri,
            &deployment.iri,
            &deployment.binding,
            &deployment.environment,
        ];
        let path = operation.access.method_and_path().map(|(_, path)| path);
        Self {
            agent: Some(agent.iri.clone()),
            agent_title: agent.title.clone(),
            agent_identifier: agent.identifier.clone(),
            capability: Some(operation.capability.iri.clone()),
            relation: Some(contract.relation.clone()),
            used: used.into_iter().cloned().collect(),
            operation: Some(operation.iri.clone()),
            endpoint: Some(deployment.endpoint(path.unwrap_or_default())),
            architecture: contract.sources.to_vec(),
            deployment_model: deployment.sources.to_vec(),
        }
    }
}
