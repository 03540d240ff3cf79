//! Services that the agent hosts itself.

use async_trait::async_trait;
use axum::Router;
use axum::body::{Body, to_bytes};
use bytes::Bytes;
use http::{Request, Response};
use symbolon_agent::{Deployment, Model, Transport, TransportError};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_services::{Host, Services};
use tower::ServiceExt;

use super::{Folder, FolderError};

/// Carries a contract's HTTP exchange to a service in this process. The service has no socket,
/// so nobody can reach it around the agent's policy.
pub(super) struct InProcess {
    router: Router,
    /// The path of the deployment's base URL, which the service's own routes do not have.
    prefix: String,
    max_bytes: usize,
}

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
                host = host.shapes(self.path(file));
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

    pub(super) fn reach_hosted(
        &self,
        hosted: &[Services],
        operation: &NamedNode,
        deployment: &Deployment,
    ) -> Result<InProcess, FolderError> {
        let mut hosts =
            hosted.iter().filter(|host| host.operations().any(|of| of.iri == *operation));
        let (Some(host), None) = (hosts.next(), hosts.next()) else {
            return Err(self.misconfigured(format!(
                "the deployment {} has a relative base URL, so exactly one [[services]] entry must \
                 serve {operation}",
                deployment.iri
            )));
        };
        Ok(InProcess {
            router: host.router(),
            prefix: deployment.base_url.path().trim_end_matches('/').to_owned(),
            max_bytes: self.config.limits.rdf.data_bytes,
        })
    }
}

#[async_trait]
impl Transport for InProcess {
    async fn send(&self, mut request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        let path = request.uri().path_and_query().map(|path| path.as_str());
        let inner = path.and_then(|path| path.strip_prefix(&self.prefix)?.parse().ok());
        *request.uri_mut() = inner.ok_or_else(|| {
            TransportError::NotSent(format!("{} is outside the hosted service", request.uri()))
        })?;
        let Ok(response) = self.router.clone().oneshot(request.map(Body::from)).await;
        let (head, body) = response.into_parts();
        let body = to_bytes(body, self.max_bytes).await.map_err(|_| {
            let most = self.max_bytes;
            TransportError::TooLarge(format!(
                "the service's reply is over the limit of {most} bytes"
            ))
        })?;
        Ok(Response::from_parts(head, body))
    }
}
