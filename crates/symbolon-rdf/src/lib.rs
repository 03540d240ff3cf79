//! Interned RDF graphs, bounded reading and writing, and RDFC-1.0 hashes.
