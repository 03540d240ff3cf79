//! Services that the agent hosts itself.

use symbolon_agent::{Deployment, Model};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_services::{Host, Services};

use super::{Folder, FolderError};
use crate::router_transport::RouterTransport;

impl Folder {
    /// Starts the `[[services]]`, but for those that are deployed elsewhere in this environment.
    pub(super) fn host(
        &self,
        model: &Model,
        wanted: &[&NamedNode],
    ) -> Result<Vec<Services>, FolderError> {
        let mut started = Vec::new();
        for config in self.config.services.iter().filter(|_| !wanted.is_empty()) {
            let mut host = Host::new(model).limits(self.config.limits.rdf);
            match &config.service {
                Some(service) if !wanted.contains(&&service.0) => continue,
                Some(service) => host = host.service(service.0.clone()),
                None => {}
            }
            if let Some(file) = &config.ontology {
                host = host.ontology(self.path(file));
            }
            if let Some(file) = &config.shapes {
                host = host.shapes(self.path(file)).validation(config.validation());
            }
            if let Some(file) = &config.shapes_ontology {
                host = host.shapes_ontology(self.path(file));
            }
            for (iri, file) in &config.imports {
                host = host.import(iri, self.path(file));
            }
            if let Some(file) = &config.rule {
                host = host.rule(self.path(file));
            }
            if let Some(budget) = config.reasoning_budget {
                host = host.reasoning_budget(budget.0);
            }
            started.push(host.start()?);
        }
        Ok(started)
    }

    /// A hosted service has no socket, so nobody can reach it around the agent's policy.
    pub(super) fn reach_hosted(
        &self,
        hosted: &[Services],
        operation: &NamedNode,
        deployment: &Deployment,
    ) -> Result<RouterTransport, FolderError> {
        let mut hosts =
            hosted.iter().filter(|host| host.operations().any(|of| of.iri == *operation));
        let (Some(host), None) = (hosts.next(), hosts.next()) else {
            return Err(self.misconfigured(format!(
                "the deployment {} has a relative base URL, so exactly one [[services]] entry must \
                 serve {operation}",
                deployment.iri
            )));
        };
        let max_bytes = self.config.limits.rdf.data_bytes;
        Ok(RouterTransport::new(host.router(), &deployment.base_url, max_bytes))
    }
}
