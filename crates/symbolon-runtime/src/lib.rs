//! Symbolon's engine, its A2A, MCP and in-process doors, and agents that are folders.
//!
//! Build an [`Agent`](server::Agent) from capabilities and rules, or from a [`folder`]. The client,
//! the ledger and the wire forms are crates of their own, and are re-exported here.

mod doors;
pub mod engine;
pub mod folder;
mod period;
mod router_transport;
pub mod server;
pub mod translator;
pub mod webid;

pub use doors::{console, mcp};
pub use symbolon_client as client;
pub use symbolon_client::outbound;
pub use symbolon_ledger::log;
pub use symbolon_ledger::sql as ledger;
pub use symbolon_wire as wire;

/// The parts that an agent is made of: the [`engine`]'s capabilities, rules and callers.
pub mod path {
    pub use crate::engine::{Caller, Capability, Rule};
}

/// Signed records of calls, their keys, and exports that can be checked offline.
pub mod receipt {
    pub use symbolon_ledger::receipt::*;
    pub use symbolon_ledger::sql::{ExportError, export};

    pub use crate::period::{Period, PeriodError};
}
