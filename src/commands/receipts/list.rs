//! `symbolon receipts list`.

use std::path::PathBuf;
use std::pin::pin;

use futures::TryStreamExt;
use symbolon_rdf::text::printable_line;
use symbolon_runtime::ledger::Ledger;
use symbolon_runtime::receipt::Summary;

use super::filter::Filter;
use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The agent's folder
    pub dir: PathBuf,
    #[command(flatten)]
    filter: Filter,
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// Prints as it reads, so a ledger of any size takes the same memory.
pub async fn run(args: &Args, ledger: &Ledger) -> Outcome {
    let filter = args.filter.for_ledger()?;
    let mut summaries = pin!(ledger.summaries(&filter));
    let mut first = true;
    while let Some(summary) = summaries.try_next().await.map_err(Failure::undecided)? {
        match args.format {
            Format::Text => output::line(printable_line(&row(&summary)))?,
            Format::Json => {
                let object = output::compact_json(&summary)?;
                output::bytes([if first { "[\n  " } else { ",\n  " }, &object].concat())?;
            }
        }
        first = false;
    }
    match args.format {
        Format::Text if first => output::note("No receipt matches."),
        Format::Text => {}
        Format::Json => output::line(if first { "[]" } else { "\n]" })?,
    }
    Ok(Answer::Yes)
}

fn row(summary: &Summary) -> String {
    format!(
        "{}  {}  {:<15}  {:<11}  {}  {}",
        summary.id,
        summary.started.format("%FT%TZ"),
        summary.outcome,
        summary.caller.as_deref().unwrap_or("(anonymous)"),
        summary.action.as_deref().unwrap_or("-"),
        summary.target.as_deref().unwrap_or("-"),
    )
}
