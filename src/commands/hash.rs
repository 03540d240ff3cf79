//! `symbolon hash`.

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;

use serde_json::json;
use symbolon_rdf::{Canonical, Digest, DigestError, HashAlgorithm, Limits};

use crate::failure::{Failure, Outcome};
use crate::input::{self, Open};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// An RDF file, or - for stdin
    file: PathBuf,

    /// Exit 1 unless the hash is this one
    #[arg(long, value_name = "HASH", value_parser = digest)]
    expect: Option<Digest>,

    /// Print the canonical N-Quads that are hashed
    #[arg(long)]
    canonical: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    input: input::Options,
}

pub fn run(args: Args) -> Outcome {
    let canonical = canonical_form(&args.file, &args.input)?;
    let hash = canonical.digest();
    let matches = args.expect.map(|expected| expected == hash);
    match args.format {
        Format::Json => output::json(&json!({
            "hash": hash,
            "matches": matches,
            "canonical": args.canonical.then_some(&canonical.n_quads),
        }))?,
        // A pipe gets the very bytes that were hashed; a terminal must not be driven by them.
        Format::Text if args.canonical && stdout().is_terminal() => {
            output::line(canonical.n_quads.trim_end())?
        }
        Format::Text if args.canonical => output::bytes(&canonical.n_quads)?,
        Format::Text => output::line(hash)?,
    }
    if let Some(expected) = args.expect.filter(|&expected| expected != hash) {
        output::note(format_args!("mismatch: expected {expected}, but the hash is {hash}"));
    }
    Ok((matches != Some(false)).into())
}

/// Reads a document, and canonicalizes it with RDFC-1.0.
pub fn canonical_form(file: &impl Open, options: &input::Options) -> Result<Canonical, Failure> {
    let limits = Limits::local();
    options.dataset(file, &limits)?.canonicalize(HashAlgorithm::Sha256, &limits).map_err(
        |overrun| Failure::undecided(format!("{overrun}: too many blank nodes look alike")),
    )
}

/// Reads a hash as people paste it.
fn digest(text: &str) -> Result<Digest, DigestError> {
    text.trim().to_ascii_lowercase().parse()
}
