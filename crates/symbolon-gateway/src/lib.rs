//! OpenAPI documents and MCP servers as pinned protocols, and the bindings that call them.
//!
//! A source gives an [`Import`], whose [files](Import::files) are an ordinary agent folder.

mod folder;
mod import;
pub mod mcp;
mod names;
pub mod openapi;
mod origin;
pub mod sync;

pub use folder::{ARCHITECTURE_FILE, File, PROTOCOLS_DIRECTORY};
pub use import::{Import, Operation, Skipped, Variable};
pub use origin::Origin;
