//! `symbolon receipts verify`.

use std::path::{Path, PathBuf};

use symbolon_rdf::text::printable_line;
use symbolon_rdf::{Limit, Limits};
use symbolon_runtime::log::Checkpoint;
use symbolon_runtime::receipt::{KeySet, Verification, verify_since};

use super::source::check_export;
use crate::failure::{Answer, Failure, Outcome};
use crate::input::Source;
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The export, or - for stdin
    file: PathBuf,
    /// Accept only signatures by the keys in this file (PEM, JWK or JWK Set); may be repeated
    #[arg(long = "key", value_name = "FILE")]
    keys: Vec<PathBuf>,
    /// Also check that the log has only grown since this checkpoint
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: &Args) -> Outcome {
    let mut trusted = None;
    for path in &args.keys {
        let keys = KeySet::load(path).map_err(Failure::input)?;
        trusted.get_or_insert_with(KeySet::default).extend(keys.iter().cloned());
    }
    let earlier = args.checkpoint.as_deref().map(read_checkpoint).transpose()?;
    let found = check_export(&args.file, |export| {
        verify_since(export, trusted.as_ref(), earlier.as_ref())
    })?;

    match args.format {
        Format::Text => print(&found)?,
        Format::Json => output::json(&found)?,
    }
    let open = !found.verified && found.problems.iter().all(|problem| problem.limit);
    Ok(if open { Answer::Undecided } else { found.verified.into() })
}

fn read_checkpoint(path: &Path) -> Result<Checkpoint, Failure> {
    let source = Source::open(path, &Limits::peer(), Limit::MessageBytes)?;
    source.text()?.parse().map_err(|error| Failure::input(format!("{}: {error}", source.name())))
}

fn print(found: &Verification) -> Result<(), Failure> {
    if !found.verified {
        output::line("Not verified.")?;
        return found.problems.iter().try_for_each(|problem| {
            output::line(format_args!(
                "line {}: {}",
                problem.line,
                printable_line(&problem.message)
            ))
        });
    }
    let (receipts, verdicts) =
        (count(found.receipts, "receipt"), count(found.verdicts, "gate verdict"));
    output::line(format_args!("Verified {receipts} and {verdicts}."))?;
    coverage(found).iter().try_for_each(|line| output::line(printable_line(line)))?;
    if found.without_policy > 0 {
        let receipts = count(found.without_policy, "receipt");
        output::line(format_args!("Not in the export: the policy of {receipts}."))?;
    }
    if found.withheld > 0 {
        let withheld = count(found.withheld, "verdict");
        output::line(format_args!("Not checked: {withheld} on envelopes kept only as digests."))?;
    }
    for key in &found.keys {
        output::line(format_args!("Signed by {key}"))?;
    }
    if !found.keys_checked {
        output::note("The keys came from the file itself. To prove who signed, give --key.");
    }
    Ok(())
}

/// What a verified export proves of the calls that are not in it.
fn coverage(found: &Verification) -> Vec<String> {
    let Some(log) = &found.log else {
        return vec!["Not checked: whether it is complete, as it was made with no log.".to_owned()];
    };
    let (logged, omitted) = (count(log.size, "receipt"), log.omitted);
    let mut lines = vec![match &found.filter {
        None => format!("Complete: it accounts for the log's {logged}."),
        Some(range) if found.complete => format!(
            "Filtered by time ({range}), and complete for it: {omitted} of the log's {logged} \
             are outside it."
        ),
        Some(filter) => format!(
            "Filtered ({filter}): {omitted} of the log's {logged} are left out. That none of them \
             matches is the agent's word."
        ),
    }];
    if let Some(latest) = log.latest_expired {
        let expired = count(log.expired, "receipt");
        lines.push(format!("Expired: {expired}, the latest of a call at {latest:?}."));
    }
    if log.unlogged > 0 {
        let unlogged = count(log.unlogged, "receipt");
        lines.push(format!("Not yet in the log: {unlogged}, as the ledger could not be written."));
    }
    lines
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
