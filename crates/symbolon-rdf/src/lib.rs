//! Interned RDF graphs, bounded reading and writing, and RDFC-1.0 hashes. Nothing here opens a
//! file or a socket.
//!
//! ```
//! use symbolon_rdf::{Digest, Limits, Reader, Syntax, write};
//!
//! let limits = Limits::peer();
//! let reader = Reader::message(&limits);
//! let graph = reader.graph(b"[] <urn:says> 'hello' .", Syntax::Turtle)?;
//! let again = reader.graph(write::expanded_json_ld(&graph).as_bytes(), Syntax::JsonLd)?;
//! assert_eq!(Digest::of_graph(&graph, &limits)?, Digest::of_graph(&again, &limits)?);
//! # Ok::<_, Box<dyn std::error::Error>>(())
//! ```

mod canonical;
mod decoder;
mod digest;
mod graph;
mod limits;
mod lines;
pub mod media_type;
mod prefixes;
mod read;
#[cfg(feature = "sparql")]
pub mod sparql;
mod stack;
mod syntax;
pub mod text;
pub mod vocab;
pub mod write;

pub use canonical::{Canonical, HashAlgorithm, canonicalize};
pub use digest::{Digest, DigestError};
pub use graph::{Dataset, Graph, GraphBuilder, IdTriple, ListError, TermId, TermKind};
pub use limits::{Budget, Limit, LimitExceeded, Limits};
pub use lines::Lines;
pub use oxrdf;
pub use prefixes::Prefixes;
pub use read::{Document, Location, ReadError, ReadErrorKind, Reader, changed_reading};
pub use syntax::{Syntax, UnknownSyntax};
