//! `symbolon receipts list`.

use std::path::PathBuf;
use std::pin::pin;

use futures::TryStreamExt;
use symbolon_rdf::text::printable_line;
use symbolon_runtime::ledger::Ledger;
use symbolon_runtime::receipt::Summary;

use super::filter::Filter;
use super::source;
use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The agent's folder, or an export (- for stdin)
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
    let mut list = List { format: args.format, is_empty: true };
    while let Some(summary) = summaries.try_next().await.map_err(Failure::undecided)? {
        list.print(&summary)?;
    }
    list.end(&args.filter)
}

/// An export is in the order of its log, so the matches are sorted first.
pub fn of_export(args: &Args) -> Outcome {
    let filter = args.filter.for_ledger()?;
    let mut summaries = Vec::new();
    let fault = source::read_export(&args.dir, |_, details, _| {
        summaries.extend(filter.matches(&details).then_some(details.summary));
    })?;
    summaries.sort_by(|one, other| one.id.cmp(&other.id));
    let mut list = List { format: args.format, is_empty: true };
    summaries.iter().try_for_each(|summary| list.print(summary))?;
    fault.map_or(list.end(&args.filter), Err)
}

struct List {
    format: Format,
    is_empty: bool,
}

impl List {
    fn print(&mut self, summary: &Summary) -> Result<(), Failure> {
        let is_first = std::mem::replace(&mut self.is_empty, false);
        match self.format {
            Format::Text => output::line(printable_line(&row(summary))),
            Format::Json => {
                let object = output::compact_json(summary)?;
                output::bytes([if is_first { "[\n  " } else { ",\n  " }, &object].concat())
            }
        }
    }

    fn end(self, filter: &Filter) -> Outcome {
        match self.format {
            Format::Text if self.is_empty => output::note(filter.no_match()),
            Format::Text => {}
            Format::Json => output::line(if self.is_empty { "[]" } else { "\n]" })?,
        }
        Ok(Answer::Yes)
    }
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
