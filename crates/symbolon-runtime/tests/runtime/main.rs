//! The runtime, driven through its public API.
#![cfg(test)]

mod approvals;
mod client;
mod engine;
mod folder;
mod ledger;
mod mcp;
mod outbound;
mod receipt;
mod server;
mod translator;
