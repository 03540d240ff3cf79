//! What the operations of one deployment share.

use std::sync::Arc;

use symbolon_agent::{Deployment, Deployments, Model, ModelError, Transport};
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};

use super::path::Routes;
use super::secrets::Secrets;
use crate::openapi::vocab;

/// One deployment of an imported service: its address, its secrets and its cached tokens.
pub struct Service {
    pub(super) model: Model,
    pub(super) deployment: Deployment,
    pub(super) routes: Routes,
    pub(super) secrets: Secrets,
    pub(super) transport: Arc<dyn Transport>,
}

impl Service {
    /// Reads the service with this IRI from the two models, and its secrets from the environment.
    pub fn new(
        iri: NamedNodeRef<'_>,
        deployment: Deployment,
        (model, deployments): (&Model, &Deployments),
        transport: Arc<dyn Transport>,
    ) -> Result<Self, ModelError> {
        if deployment.hosted {
            let binding = &deployment.binding;
            return Err(ModelError::Invalid(format!(
                "the eska:baseURL of {binding} must start with http:// or https://"
            )));
        }
        let routes = model.graph().objects_of(iri, vocab::ROUTE).filter_map(|route| match route {
            TermRef::Literal(route) => route.value().split_once(' '),
            _ => None,
        });
        Ok(Self {
            model: model.clone(),
            routes: Routes::new(routes),
            secrets: Secrets::from_environment(&deployment, deployments.graph())?,
            deployment,
            transport,
        })
    }
}
