//! `symbolon protocol`.

mod diff;
mod from_schema;
mod lint;
mod new;
mod publish;
mod shapes;

use std::path::{Path, PathBuf};

pub use from_schema::default_action;
use serde_json::json;
use symbolon_protocol::analysis::{self, ExampleError};
use symbolon_protocol::{PinnedProtocol, ProtocolError};
use symbolon_rdf::{Limit, Limits};

use crate::failure::{Answer, Failure, Outcome};
use crate::input::{Source, SyntaxArg};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a Protocol Document as Turtle
    New(Box<new::Args>),
    /// Find the faults in a Protocol Document or a shapes file, and say how to mend them
    Lint(OneFile),
    /// Write a request that the gate admits, as Turtle, or as JSON if the protocol came from JSON Schema
    Example(OneFile),
    /// Write a JSON Schema for the requests, or for the replies
    Schema(SchemaArgs),
    /// Say whether a new version of a protocol or a shapes file breaks those who use the old one
    Diff(diff::Args),
    /// Put a Protocol Document on a Solid pod, for everyone to read
    Publish(Box<publish::Args>),
}

#[derive(clap::Args)]
struct OneFile {
    /// The Protocol Document, or - for stdin
    file: PathBuf,

    #[command(flatten)]
    syntax: SyntaxArg,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
struct SchemaArgs {
    #[command(flatten)]
    one: OneFile,

    /// Write that of the replies
    #[arg(long)]
    response: bool,
}

pub fn run(args: Args) -> Outcome {
    match args.command {
        Command::New(args) => new::run(*args),
        Command::Lint(args) => lint::run(&args),
        Command::Example(args) => example(&args),
        Command::Schema(args) => schema(&args),
        Command::Diff(args) => diff::run(&args),
        Command::Publish(args) => publish::run(&args),
    }
}

fn example(args: &OneFile) -> Outcome {
    let request = analysis::example(&load(&args.file, args.syntax)?, &Limits::local());
    let request = request.map_err(|error| match error {
        ExampleError::Limit(_) => Failure::undecided(error),
        _ => Failure::refused(error),
    })?;
    // Whoever brought a JSON Schema wants JSON.
    let text = request.json().map_or_else(|| request.to_turtle(), |json| format!("{json}\n"));
    match args.format {
        Format::Text => output::bytes(text)?,
        Format::Json => output::json(&json!({ "example": text }))?,
    }
    Ok(Answer::Yes)
}

fn schema(args: &SchemaArgs) -> Outcome {
    let (protocol, limits) = (load(&args.one.file, args.one.syntax)?, Limits::local());
    let schema = match args.response {
        true => protocol.response_schema(&limits),
        false => protocol.request_schema(&limits).map(Some),
    };
    let schema = schema.map_err(Failure::undecided)?;
    output::json(
        &schema.ok_or_else(|| Failure::refused("the protocol says nothing of its replies"))?,
    )?;
    Ok(Answer::Yes)
}

fn load(path: &Path, syntax: SyntaxArg) -> Result<PinnedProtocol, Failure> {
    let limits = Limits::local();
    let source = open(path, &limits)?;
    PinnedProtocol::load(source.bytes(), source.syntax(syntax.input_format), &limits)
        .map_err(|error| explain(&source, &error))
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
