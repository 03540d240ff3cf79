//! Symbolon's one path: routing, policy, ledger, receipts, and the A2A and MCP doors onto it.

pub mod client;
pub mod folder;
pub mod ledger;
pub mod mcp;
pub mod outbound;
pub mod path;
pub mod receipt;
pub mod server;
pub mod translator;
pub mod webid;
pub mod wire;
