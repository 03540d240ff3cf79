//! `symbolon model`.

mod check;
mod mermaid;
mod show;

use std::path::PathBuf;

use symbolon_agent::{ModelError, vocab};
use symbolon_rdf::{Document, Limits};

use crate::failure::{Failure, Outcome};
use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check a model's files, or whether an agent's folder would start
    Check {
        #[command(flatten)]
        files: Files,

        /// How to print the findings
        #[arg(long, value_enum, default_value_t)]
        format: output::Format,
    },
    /// Print a model's contracts
    Show {
        #[command(flatten)]
        files: Files,

        /// How to print them
        #[arg(long, value_enum, default_value_t)]
        format: show::Format,
    },
}

#[derive(clap::Args)]
struct Files {
    /// The architecture and the deployments, read as one graph
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    reading: input::Options,
}

impl Files {
    fn read(&self) -> Result<Document, Failure> {
        let mut document = self.reading.merged(&self.paths, &Limits::local())?;
        document.prefixes.extend(vocab::prefixes().iter());
        Ok(document)
    }
}

pub fn run(args: Args) -> Outcome {
    match args.command {
        Command::Check { files, format } => check::run(files, format),
        Command::Show { files, format } => show::run(files.read()?, format),
    }
}

/// A model with no single answer is a "no"; one with a malformed value is bad input.
pub fn unusable(error: ModelError) -> Failure {
    match error {
        ModelError::Missing(_) | ModelError::Ambiguous { .. } => Failure::refused(error),
        ModelError::Limit(_) | ModelError::DiscoverySteps(_) => Failure::undecided(error),
        _ => Failure::input(error),
    }
}
