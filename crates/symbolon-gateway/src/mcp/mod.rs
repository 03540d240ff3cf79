//! An MCP server as a source: importing its tools, and calling them.
//!
//! ```no_run
//! use std::path::Path;
//!
//! use symbolon_agent::ServerCommand;
//! use symbolon_gateway::mcp::McpServer;
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let server = McpServer::command(&ServerCommand::new("mcp-server-time"), Path::new("."))?;
//! for tool in server.import(None).await?.operations {
//!     println!("{} {}", tool.name, tool.protocol.hash());
//! }
//! # Ok(()) }
//! ```

mod binding;
mod http;
mod import;
mod process;
mod result;
mod rpc;
mod server;
mod session;
mod stdio;
mod tool;

pub use binding::McpBinding;
pub use server::{McpError, McpServer};
