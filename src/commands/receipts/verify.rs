//! `symbolon receipts verify`.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::PathBuf;

use symbolon_rdf::text::printable_line;
use symbolon_runtime::receipt::{KeySet, Verification, verify};

use crate::failure::{Answer, Failure, Outcome};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The export, or - for stdin
    file: PathBuf,
    /// Accept only signatures by the keys in this file (PEM, JWK or JWK Set); may be repeated
    #[arg(long = "key", value_name = "FILE")]
    keys: Vec<PathBuf>,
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
    let found = if args.file.as_os_str() == "-" {
        verify(io::stdin().lock(), trusted.as_ref())
    } else {
        File::open(&args.file).and_then(|file| verify(BufReader::new(file), trusted.as_ref()))
    };
    let found = found
        .map_err(|error| Failure::input(format!("cannot read {}: {error}", args.file.display())))?;

    match args.format {
        Format::Text => print(&found)?,
        Format::Json => output::json(&found)?,
    }
    let open = !found.verified && found.problems.iter().all(|problem| problem.limit);
    Ok(if open { Answer::Undecided } else { found.verified.into() })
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

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
