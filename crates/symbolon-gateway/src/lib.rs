//! OpenAPI documents and MCP servers as pinned protocols, and the bindings that call them.
//!
//! A source gives an [`Import`], whose [files](Import::files) are an ordinary agent folder.

mod folder;
mod import;
#[allow(dead_code, reason = "the sources that name a service follow")]
mod names;
mod origin;

pub use folder::{ARCHITECTURE_FILE, File, PROTOCOLS_DIRECTORY};
pub use import::{Import, Operation, Skipped, Variable};
pub use origin::Origin;
