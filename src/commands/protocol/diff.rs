//! `symbolon protocol diff`.

use std::path::PathBuf;

use symbolon_protocol::analysis::{self, Diff, Side, Verdict};
use symbolon_rdf::Limits;

use super::load;
use crate::failure::{Answer, Failure, Outcome};
use crate::input::SyntaxArg;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The protocol that is in use
    old: PathBuf,

    /// The protocol that would replace it
    new: PathBuf,

    #[command(flatten)]
    syntax: SyntaxArg,

    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Outcome {
    let (old, new) = (load(&args.old, args.syntax)?, load(&args.new, args.syntax)?);
    let diff = analysis::diff(&old, &new, &Limits::local());
    match args.format {
        Format::Text => print(&diff)?,
        Format::Json => output::json(&diff)?,
    }
    Ok(match diff.verdict {
        Verdict::Compatible => Answer::Yes,
        Verdict::Breaking => Answer::No,
        Verdict::Unknown => Answer::Undecided,
    })
}

fn print(diff: &Diff) -> Result<(), Failure> {
    output::line(diff.verdict)?;
    diff.changes.iter().try_for_each(|change| output::line(format_args!("  {change}")))?;
    let Some(witness) = &diff.witness else { return Ok(()) };
    let [admits, refuses] =
        if witness.side == Side::Request { ["old", "new"] } else { ["new", "old"] };
    output::line(format_args!(
        "\nThe {admits} protocol admits this {}:\n\n{}\nThe {refuses} one does not: {}",
        witness.side, witness.turtle, witness.refusal
    ))
}
