//! JSON as one more syntax of a protocol's messages.
//!
//! JSON is lifted to a graph, SHACL gives the verdict, and the graph is lowered again. A protocol
//! that is made [from JSON Schema](JsonProtocol) loses nothing on the way.
//!
//! ```
//! use serde_json::json;
//! use symbolon_protocol::json::JsonProtocol;
//! use symbolon_protocol::{Limits, iri};
//!
//! let schema = json!({ "properties": { "sizes": { "items": { "maximum": 10 } } } });
//! let protocol = JsonProtocol::new(iri("urn:example:order")?, iri("urn:example:Order")?, schema).build()?;
//!
//! let request = protocol.admit_json(r#"{"sizes": [2, 2.50]}"#, &Limits::peer())?;
//! assert_eq!(request.json(), Some(r#"{"sizes":[2,2.50]}"#));
//!
//! let refusal = protocol.admit_json(r#"{"sizes": [2, 11]}"#, &Limits::peer()).unwrap_err();
//! assert_eq!(refusal.violations()[0].to_string(), "/sizes/1 must be at most 10");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod explain;
mod layout;
mod lift;
mod lower;
mod mapping;
mod number;
mod schema;
mod violation;

pub use builder::JsonProtocol;
pub(crate) use layout::Layout;
pub use mapping::is_json_type;
pub(crate) use number::LARGEST_EXPONENT;
pub use schema::{Dialect, SchemaError};
pub use violation::{Violation, Violations};
pub(crate) use violation::{count, demand, pointer_step};
