//! One module for each command.

mod approvals;
mod ask;
mod check;
mod completions;
mod hash;
mod init;
mod invoke;
mod key;
mod ledger;
mod mcp;
mod model;
mod parse;
mod protocol;
mod receipts;
mod serve;
mod service;
mod skills;
mod sync;
mod token;
mod validate;

pub use hash::canonical_form;
pub use protocol::{default_action, explain as explain_protocol};

use crate::failure::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Send a request to an agent, in words, JSON or RDF
    Ask(Box<ask::Args>),
    /// List what an agent offers
    Skills(Box<skills::Args>),
    /// Write a working agent folder: the example, or one for an API or a pod
    Init(Box<init::Args>),
    /// Import a folder's service again, and say whether the changes break callers
    Sync(Box<sync::Args>),
    /// Serve an agent folder over A2A and MCP
    Serve(Box<serve::Args>),
    /// Offer an agent's protocols as MCP tools, over stdio
    Mcp(Box<mcp::Args>),
    /// Turn words into an RDF intent, or say why not
    Parse(Box<parse::Args>),
    /// Put a message through a protocol's gate
    Check(Box<check::Args>),
    /// Validate RDF data against SHACL shapes
    Validate(Box<validate::Args>),
    /// Print the RDFC-1.0 hash of an RDF file
    Hash(Box<hash::Args>),
    /// Write, lint and compare Protocol Documents
    Protocol(Box<protocol::Args>),
    /// Find a capability's service from its contracts, and call it
    Invoke(Box<invoke::Args>),
    /// Serve a Knowledge Service as its contract describes it
    Service(Box<service::Args>),
    /// Check or show the contracts in an ESKA model
    Model(Box<model::Args>),
    /// Manage callers' bearer tokens
    Token(Box<token::Args>),
    /// Manage the key that signs receipts
    Key(Box<key::Args>),
    /// List, show, approve and deny the requests that wait for a person
    Approvals(Box<approvals::Args>),
    /// Check, back up, restore, prune and compact the ledger
    Ledger(Box<ledger::Args>),
    /// List, show, export and verify receipts
    Receipts(Box<receipts::Args>),
    /// Print a shell's completion script
    Completions(Box<completions::Args>),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Ask(args) => ask::run(*args),
            Self::Skills(args) => skills::run(*args),
            Self::Init(args) => init::run(*args),
            Self::Sync(args) => sync::run(*args),
            Self::Serve(args) => serve::run(*args),
            Self::Mcp(args) => mcp::run(*args),
            Self::Parse(args) => parse::run(*args),
            Self::Check(args) => check::run(*args),
            Self::Validate(args) => validate::run(*args),
            Self::Hash(args) => hash::run(*args),
            Self::Protocol(args) => protocol::run(*args),
            Self::Invoke(args) => invoke::run(*args),
            Self::Service(args) => service::run(*args),
            Self::Model(args) => model::run(*args),
            Self::Token(args) => token::run(*args),
            Self::Key(args) => key::run(*args),
            Self::Approvals(args) => approvals::run(*args),
            Self::Ledger(args) => ledger::run(*args),
            Self::Receipts(args) => receipts::run(*args),
            Self::Completions(args) => completions::run(*args),
        }
    }
}
