//! The service that a folder was imported from: reaching its MCP server, and following its changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use symbolon_agent::{Deployment, Deployments};
use symbolon_gateway::Import;
use symbolon_gateway::mcp::{McpError, McpServer};
use symbolon_gateway::sync::{self, Plan};
use symbolon_rdf::oxrdf::NamedNode;

use super::{Folder, FolderError};
use crate::outbound::Outbound;

impl Folder {
    /// Imports the folder's MCP server again, from where its deployment says that it is.
    pub async fn import_mcp_server(&self) -> Result<Import, FolderError> {
        let namespace = self.origin().and_then(|origin| origin.namespace.as_deref());
        let namespace = namespace.ok_or_else(|| self.misconfigured("[import] has no namespace"))?;
        let service = NamedNode::new_unchecked(format!("{namespace}Service"));
        let (graph, _) = self.read_model(&self.config.model.deployments)?;
        let deployment =
            Deployments::new(graph).resolve(service.as_ref(), &self.config.environment)?;
        let server = self.mcp_server(&deployment, &self.outbound()?)?;
        server.import(Some(namespace)).await.map_err(FolderError::from)
    }

    /// What a new import of the folder's service would change.
    pub fn plan_sync(&self, import: &Import) -> Result<Plan, FolderError> {
        Plan::new(&self.root, import, &self.config.limits.rdf).map_err(FolderError::input)
    }

    /// The rules that give this name among their capabilities, counted from 1.
    pub fn rules_naming(&self, capability: &str) -> Vec<usize> {
        let rules = (1..).zip(&self.config.allow);
        rules.filter(|(_, rule)| rule.names(capability)).map(|(number, _)| number).collect()
    }

    /// The operations that a sync has removed. `agent.toml` is the operator's to mend, and the rest
    /// of the agent must start meanwhile.
    pub(super) fn removed_operations(&self) -> Result<BTreeSet<String>, FolderError> {
        let removed = sync::removed_operations(&self.root).map_err(FolderError::input)?;
        for name in removed.iter().filter(|name| !self.rules_naming(name).is_empty()) {
            tracing::warn!("agent.toml names {name:?}, which the service no longer has");
        }
        Ok(removed)
    }

    pub(super) fn mcp_server(
        &self,
        deployment: &Deployment,
        outbound: &Outbound,
    ) -> Result<McpServer, FolderError> {
        let server = McpServer::deployed(deployment, &self.root, Arc::new(outbound.clone()))?;
        let server = server.with_max_bytes(self.config.limits.rdf.data_bytes);
        Ok(match self.config.outbound.timeout {
            Some(timeout) => server.with_timeout(timeout.0),
            None => server,
        })
    }
}

impl From<McpError> for FolderError {
    fn from(error: McpError) -> Self {
        match error {
            McpError::Input(_) => Self::input(error),
            _ => Self::unavailable(error),
        }
    }
}
