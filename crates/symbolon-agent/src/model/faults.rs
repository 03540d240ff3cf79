//! What start-up would refuse, found by taking its steps.

use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::vocab::dcterms;
use url::Url;

use super::node::Node;
use crate::vocab::eska;
use crate::{Adapters, Choice, Contract, Deployment, Deployments, HttpBinding, Model, ModelError};

/// Stands in for the address of an agent, and for that of a service which has no deployment yet.
const NOWHERE: &str = "https://unknown.invalid/";

impl Model {
    /// Why an agent would not start on this model, with the capability that each cause concerns.
    /// It discovers every contract, resolves it in every environment of the same graph, and binds
    /// it. It reads no secret and calls no service.
    pub fn start_up_faults(
        &self,
        adapters: &Adapters,
    ) -> Result<Vec<(NamedNode, ModelError)>, ModelError> {
        let nowhere =
            Url::parse(NOWHERE).map_err(|error| ModelError::Invalid(error.to_string()))?;
        let deployments = Deployments::new(self.graph.clone()).relative_to(nowhere.clone());
        let (discovery, mut faults) = (self.discover()?, Vec::new());
        for agent in Node::instances(&self.graph, eska::KNOWLEDGE_AGENT) {
            let (name, mut contracts) = (agent.name(), Vec::new());
            // An agent with no protocol is for `invoke`, which can be told which service to call.
            let mut targets = agent.values(eska::TARGETS_CAPABILITY);
            let is_served = targets.any(|it| it.values(dcterms::CONFORMS_TO).next().is_some());
            for capability in agent.iris(eska::TARGETS_CAPABILITY) {
                let (iri, choice) = (capability.as_ref(), Choice::default().agent(name.as_ref()));
                let found = match discovery.contracts_of(iri, choice) {
                    Ok(several) if several.len() > 1 && !is_served => Ok(several),
                    _ => discovery.contract(iri, choice).map(|only| vec![only]),
                };
                match found {
                    Ok(found) => contracts.extend(found),
                    Err(fault) => faults.push((capability, fault)),
                }
            }
            for contract in &contracts {
                let mut found = binding_faults(contract, &deployments, &nowhere, adapters);
                if is_served && contract.operation.capability.protocols.is_empty() {
                    let cause = "it cannot be asked for, since it has no dcterms:conformsTo";
                    found.push(ModelError::Invalid(cause.to_owned()));
                }
                let capability = &contract.operation.capability.iri;
                faults.extend(found.into_iter().map(|fault| (capability.clone(), fault)));
            }
        }
        faults.sort_by_cached_key(|(capability, fault)| (capability.clone(), fault.to_string()));
        faults.dedup();
        Ok(faults)
    }
}

fn binding_faults(
    contract: &Contract,
    deployments: &Deployments,
    nowhere: &Url,
    adapters: &Adapters,
) -> Vec<ModelError> {
    let service = contract.operation.service.as_ref();
    let places = deployments.locations(service).into_iter();
    let mut resolved: Vec<_> =
        places.map(|(name, _)| deployments.resolve(service, &name)).collect();
    if resolved.is_empty() {
        resolved.push(Ok(stand_in(contract, nowhere)));
    }
    let bind = |deployment: Deployment| match contract.operation.access.http() {
        Some(_) => HttpBinding::check_contract(contract, &deployment, adapters),
        None => Ok(()),
    };
    resolved.into_iter().filter_map(|deployment| deployment.and_then(bind).err()).collect()
}

fn stand_in(contract: &Contract, base_url: &Url) -> Deployment {
    let service = &contract.operation.service;
    Deployment {
        iri: service.clone(),
        identifier: String::new(),
        environment: service.clone(),
        environment_identifier: String::new(),
        binding: service.clone(),
        base_url: base_url.clone(),
        written_base_url: base_url.to_string(),
        hosted: false,
        secret: None,
        command: None,
        sources: contract.sources.clone(),
    }
}
