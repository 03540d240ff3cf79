//! The ways into the engine. A door turns its own messages into submissions and shows outcomes in
//! its own terms. It decides nothing.

pub(crate) mod a2a;
pub mod console;
pub(crate) mod http;
mod in_process;
pub mod mcp;
