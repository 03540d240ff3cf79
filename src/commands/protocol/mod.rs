//! `symbolon protocol`.

mod new;

use std::path::Path;

use symbolon_protocol::ProtocolError;
use symbolon_rdf::{Limit, Limits};

use crate::failure::{Failure, Outcome};
use crate::input::Source;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a Protocol Document as Turtle
    New(Box<new::Args>),
}

pub fn run(args: Args) -> Outcome {
    match args.command {
        Command::New(args) => new::run(*args),
    }
}

/// Loads the bytes of a Protocol Document.
pub fn open(path: &Path, limits: &Limits) -> Result<Source, Failure> {
    Source::open(path, limits, Limit::ProtocolBytes)
}

/// The failure to report when a file is no protocol.
pub fn explain(source: &Source, error: &ProtocolError) -> Failure {
    match error {
        ProtocolError::Unreadable(error) => source.explain(error),
        _ if error.is_limit() => Failure::undecided(format!("{}: {error}", source.name())),
        _ => Failure::input(format!("{}: {error}", source.name())),
    }
}
