//! Knowledge Services over HTTP: OWL classification, SHACL validation and SPARQL rules.
//!
//! A [`Host`] reads routes and field names from an ESKA model, so the code knows no domain.
//!
//! ```no_run
//! use symbolon_agent::Model;
//! use symbolon_services::Host;
//!
//! # async fn serve(model: Model) -> Result<(), Box<dyn std::error::Error>> {
//! let services = Host::new(&model).ontology("menu.ttl").shapes("shapes.ttl").start()?;
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:8081").await?;
//! axum::serve(listener, services.router()).await?;
//! # Ok(()) }
//! ```
//!
//! Classification needs the default feature `reasoner`, which links horned-owl (LGPL-3.0).

#[cfg(feature = "reasoner")]
mod classification;
mod endpoint;
mod engine;
mod error;
mod graph_input;
mod host;
mod refusal;
mod routes;
mod rule;
mod source;
mod validation;

pub use error::StartError;
pub use host::Host;
pub use routes::Services;
pub use symbolon_shacl::{Inference, Options as ValidationOptions, Severity};
