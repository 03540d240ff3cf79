//! A deterministic Knowledge Agent: discovery from RDF contracts, adapters, continuity and PROV-O lineage.

mod transport;

pub use transport::{ByteStream, Transport, TransportError};
