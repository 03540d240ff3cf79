//! OpenAPI documents and MCP servers as pinned protocols, and the bindings that call them.

mod import;

pub use import::{Import, Operation, Skipped};
