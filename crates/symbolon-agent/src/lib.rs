//! A deterministic Knowledge Agent: discovery from RDF contracts, adapters, continuity and PROV-O
//! lineage.
//!
//! Meaning is resolved first ([`Model`], [`Contract`]) and location second ([`Deployments`]). An
//! [`HttpBinding`] joins the two, and calls the service through the [`Transport`] that it is given.
//!
//! ```
//! use std::error::Error;
//! use std::sync::Arc;
//!
//! use symbolon_agent::{Adapters, Choice, Deployments, HttpBinding, Input, Model, Transport};
//! use symbolon_rdf::Graph;
//! use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
//!
//! async fn classify(
//!     (architecture, deployments): (Graph, Graph),
//!     transport: Arc<dyn Transport>,
//!     class: NamedNodeRef<'_>,
//! ) -> Result<Vec<NamedNode>, Box<dyn Error>> {
//!     let capability = NamedNodeRef::new("urn:example:Classification")?;
//!     let contract = Model::new(architecture).discover()?.contract(capability, Choice::default())?;
//!     let service = contract.operation.service.as_ref();
//!     let deployment = Deployments::new(deployments).resolve(service, "blue")?;
//!     let binding = HttpBinding::new(contract, deployment, &Adapters::standard(), transport)?;
//!     Ok(binding.invoke(Input::Iri(class)).await?.reply.values)
//! }
//! ```

#[cfg(feature = "model")]
mod adapter;
mod attachment;
mod binding;
#[cfg(feature = "model")]
mod http_binding;
mod lineage;
#[cfg(feature = "model")]
mod model;
mod spool;
mod transport;
pub mod vocab;

#[cfg(feature = "model")]
pub use adapter::{Adapter, Adapters, Input, InputKind, Interpretation};
pub use attachment::Attachment;
pub use binding::{
    Binding, Call, CallError, CallErrorKind, Effect, Replies, Reply, Scope, TextChange, Traits,
};
#[cfg(feature = "model")]
pub use http_binding::{HttpBinding, Secret};
pub use lineage::{Entity, Lineage, Provenance};
#[cfg(feature = "model")]
pub use model::{
    Access, Agent, Capability, Choice, Contract, DeclaredAdapter, Deployment, Deployments,
    Discovery, HttpAccess, Model, ModelError, OpenApiAccess, Operation, SecretHeader,
    ServerCommand,
};
pub use spool::{Quota, Spool};
pub use transport::{ByteStream, Transport, TransportError};
