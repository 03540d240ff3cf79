//! A compiled SHACL validator whose work is bounded.
