//! The bindings of imported services.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use symbolon_agent::{Access, Binding, Contract, Deployment, Deployments, Model};
use symbolon_gateway::mcp::{McpBinding, McpServer};
use symbolon_gateway::openapi::{OpenApiBinding, Service};
use symbolon_rdf::oxrdf::NamedNode;

use super::{Folder, FolderError};
use crate::outbound::Outbound;

/// Makes the bindings of imported operations. Those of one deployment share its credentials.
pub(super) struct Imported {
    folder: Folder,
    model: Model,
    deployments: Deployments,
    outbound: Outbound,
    openapi: HashMap<NamedNode, Arc<Service>>,
    mcp: HashMap<NamedNode, Arc<McpServer>>,
}

impl Imported {
    pub fn new(
        folder: &Folder,
        model: Model,
        deployments: Deployments,
        outbound: &Outbound,
    ) -> Self {
        let (folder, outbound) = (folder.clone(), outbound.clone());
        Self { folder, model, deployments, outbound, openapi: HashMap::new(), mcp: HashMap::new() }
    }

    /// The binding of a contract, if its operation was imported.
    pub fn binding(
        &mut self,
        contract: &Contract,
        deployment: &Deployment,
    ) -> Result<Option<Arc<dyn Binding>>, FolderError> {
        Ok(match contract.operation.access {
            Access::Mcp => {
                let server = self.mcp_server(deployment)?;
                Some(Arc::new(McpBinding::new(contract, &self.model, deployment, server)?))
            }
            _ if deployment.command.is_some() => {
                let why = "only an MCP server can be started by a symbolon:command";
                return Err(FolderError::input(format!("{}: {why}", deployment.binding)));
            }
            Access::OpenApi(_) => {
                let service = self.openapi_service(contract, deployment)?;
                Some(Arc::new(OpenApiBinding::new(contract, service)?))
            }
            _ => None,
        })
    }

    fn mcp_server(&mut self, deployment: &Deployment) -> Result<Arc<McpServer>, FolderError> {
        Ok(match self.mcp.entry(deployment.iri.clone()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(vacant) => {
                vacant.insert(Arc::new(self.folder.mcp_server(deployment, &self.outbound)?)).clone()
            }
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
