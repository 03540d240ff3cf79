//! The released API of `symbolon_runtime`.

mod client;
mod folder;
mod ledger;
mod mcp;
mod outbound;
mod path;
mod receipt;
mod server;
mod translator;
mod webid;
mod wire;
