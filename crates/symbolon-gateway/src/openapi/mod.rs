//! OpenAPI 3 documents: importing their operations, and calling them.
//!
//! ```
//! use symbolon_gateway::Origin;
//! use symbolon_gateway::openapi::Document;
//!
//! let yaml = "
//! openapi: 3.1.0
//! info: { title: Clock }
//! servers: [{ url: 'https://clock.example' }]
//! paths:
//!   /now:
//!     get: { operationId: getTime }
//! ";
//! let origin = Origin::default();
//! let import = Document::parse(yaml.as_bytes())?.import(&origin)?;
//! assert!(import.files(&origin).iter().any(|file| file.path == "protocols/getTime.ttl"));
//! # Ok::<_, symbolon_gateway::openapi::DocumentError>(())
//! ```

mod access;
mod binding;
mod credential;
mod document;
mod import;
mod media;
mod template;
mod triples;
mod yaml;

pub use binding::{OpenApiBinding, Service};
pub use document::{Document, DocumentError};

/// What the two models say of an OpenAPI service, beside the members of [`access::Access`].
mod vocab {
    symbolon_rdf::vocabulary! { "urn:symbolon:vocab:":
        /// On a service: the method and path of each operation that it has, imported or not.
        ROUTE = "route",
        /// On a deployment binding: the list of its credentials.
        CREDENTIALS = "credentials",
    }
}
