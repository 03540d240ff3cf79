//! The two models: the architecture says what can be done, and deployments say where.

mod check;
mod contract;
mod deployment;
mod discovery;
mod error;
mod faults;
mod missing;
mod node;
mod query;
mod read;

use std::sync::Arc;

use symbolon_rdf::{Graph, Limits};

pub use contract::{
    Access, Agent, Capability, Contract, DeclaredAdapter, HttpAccess, OpenApiAccess, Operation,
};
pub use deployment::{Deployment, Deployments, SecretHeader, ServerCommand};
pub use discovery::{Choice, Discovery};
pub use error::ModelError;
use node::Node;
pub(crate) use node::{boolean, short};

use crate::Entity;
use crate::vocab::eska;

/// An architecture model: agents, capabilities, services and adapters. Cheap to clone.
#[derive(Clone)]
pub struct Model {
    graph: Arc<Graph>,
    sources: Arc<[Entity]>,
    limits: Limits,
}

impl Model {
    /// The built-in Discovery Artifact, and a starting point for one's own.
    pub const QUERY: &str = include_str!("discovery.rq");

    /// A model from its graph, within [`Limits::local`].
    pub fn new(graph: impl Into<Arc<Graph>>) -> Self {
        Self { graph: graph.into(), sources: Arc::default(), limits: Limits::local() }
    }

    /// Names a file that the graph was read from, for lineage.
    #[must_use]
    pub fn with_source(mut self, source: Entity) -> Self {
        self.sources = self.sources.iter().cloned().chain([source]).collect();
        self
    }

    /// Sets the limits of discovery and of checking.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// The graph.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Finds every contract with the built-in query.
    pub fn discover(&self) -> Result<Discovery, ModelError> {
        self.discover_with(Self::QUERY)
    }

    /// Finds every contract with a SPARQL SELECT query.
    ///
    /// It must give `?agent`, `?capability`, `?adapter`, `?service`, `?operation` and `?binding`.
    /// It may give `?adapterKey`, `?inputType`, `?outputType`, `?relation`, `?method`, `?path`,
    /// `?mediaType`, `?requestField`, `?resultField`, `?relationField` and `?capabilityField`;
    /// those that it does not give are read from the model.
    pub fn discover_with(&self, query: &str) -> Result<Discovery, ModelError> {
        Discovery::run(self, query)
    }

    /// Every operation that realizes a capability which its service exposes, once for each of its
    /// access bindings, ordered by service. The model needs no agent for this.
    pub fn operations(&self) -> Result<Vec<Operation>, ModelError> {
        let mut found = Vec::new();
        for service in Node::instances(&self.graph, eska::KNOWLEDGE_SERVICE) {
            let operations = service.values(eska::HAS_OPERATION);
            for operation in operations.filter(|node| node.is_a(eska::SERVICE_OPERATION)) {
                let realized = operation.values(eska::REALIZES_CAPABILITY);
                for capability in realized.filter(|c| service.has(eska::EXPOSES_CAPABILITY, c.term))
                {
                    for binding in operation.values(eska::HAS_ACCESS_BINDING) {
                        found.push(read::operation(service, operation, capability, binding)?);
                    }
                }
            }
        }
        found.sort_by(|a, b| {
            (&a.service, &a.iri, &a.binding).cmp(&(&b.service, &b.iri, &b.binding))
        });
        Ok(found)
    }
}
