//! The bindings of imported services.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use symbolon_agent::{Access, Binding, Contract, Deployment, Deployments, Model};
use symbolon_gateway::openapi::{OpenApiBinding, Service};
use symbolon_rdf::oxrdf::NamedNode;

use super::FolderError;
use crate::outbound::Outbound;

/// Makes the bindings of imported operations. Those of one deployment share its credentials.
pub(super) struct Imported {
    model: Model,
    deployments: Deployments,
    outbound: Outbound,
    openapi: HashMap<NamedNode, Arc<Service>>,
}

impl Imported {
    pub fn new(model: Model, deployments: Deployments, outbound: &Outbound) -> Self {
        Self { model, deployments, outbound: outbound.clone(), openapi: HashMap::new() }
    }

    /// The binding of a contract, if its operation was imported.
    pub fn binding(
        &mut self,
        contract: &Contract,
        deployment: &Deployment,
    ) -> Result<Option<Arc<dyn Binding>>, FolderError> {
        Ok(match contract.operation.access {
            Access::OpenApi(_) => {
                let service = self.openapi_service(contract, deployment)?;
                Some(Arc::new(OpenApiBinding::new(contract, service)?))
            }
            _ => None,
        })
    }

    fn openapi_service(
        &mut self,
        contract: &Contract,
        deployment: &Deployment,
    ) -> Result<Arc<Service>, FolderError> {
        Ok(match self.openapi.entry(deployment.iri.clone()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(vacant) => {
                let transport = Arc::new(self.outbound.clone());
                let (iri, models) =
                    (contract.operation.service.as_ref(), (&self.model, &self.deployments));
                let service = Service::new(iri, deployment.clone(), models, transport)?;
                vacant.insert(Arc::new(service)).clone()
            }
        })
    }
}
