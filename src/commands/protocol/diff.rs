//! `symbolon protocol diff`.

use std::path::{Path, PathBuf};

use symbolon_protocol::PinnedProtocol;
use symbolon_protocol::analysis::{self, Diff, PlainShapes, Side, Verdict};
use symbolon_rdf::{Limit, Limits, Reader};

use super::{explain, shapes};
use crate::failure::{Answer, Failure, Outcome};
use crate::input::{Source, SyntaxArg};
use crate::output::{self, Format};

#[derive(clap::Args)]
pub struct Args {
    /// The protocol or shapes file that is in use
    old: PathBuf,

    /// The one that would replace it
    new: PathBuf,

    #[command(flatten)]
    syntax: SyntaxArg,

    /// How to print the verdict
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

enum Version {
    Protocol(PinnedProtocol),
    Shapes(Box<PlainShapes>),
}

pub fn run(args: &Args) -> Outcome {
    let limits = Limits::local();
    let versions = (load(&args.old, args.syntax)?, load(&args.new, args.syntax)?);
    let diff = match &versions {
        (Version::Protocol(old), Version::Protocol(new)) => analysis::diff(old, new, &limits),
        (Version::Shapes(old), Version::Shapes(new)) => analysis::diff_shapes(old, new, &limits),
        _ => {
            return Err(Failure::input(
                "only one of the two is a Protocol Document; compare two protocols, or two shapes files",
            ));
        }
    };
    match args.format {
        Format::Text => print(&diff, &versions.0)?,
        Format::Json => output::json(&diff)?,
    }
    Ok(match diff.verdict {
        Verdict::Compatible => Answer::Yes,
        Verdict::Breaking => Answer::No,
        Verdict::Unknown => Answer::Undecided,
    })
}

fn load(path: &Path, syntax: SyntaxArg) -> Result<Version, Failure> {
    let limits = Limits::local();
    let source = Source::open(path, &limits, Limit::DataBytes)?;
    let (bytes, syntax) = (source.bytes(), source.syntax(syntax.input_format));
    let read = Reader::data(&limits).strict().read(bytes, syntax);
    let document = read.map_err(|error| source.explain(&error))?;
    if !PlainShapes::is_plain(&document.graph) {
        let protocol = PinnedProtocol::load(bytes, syntax, &limits);
        return protocol.map(Version::Protocol).map_err(|error| explain(&source, &error));
    }
    let plain = PlainShapes::new(&document.graph, &document.prefixes, &limits);
    let plain = plain.map_err(|error| explain(&source, &error))?;
    let lost: Vec<_> = plain.faults().iter().filter(|fault| fault.loses_check).collect();
    shapes::warn(&format!("{}: not checked", source.name()), &lost);
    Ok(Version::Shapes(plain.into()))
}

fn print(diff: &Diff, old: &Version) -> Result<(), Failure> {
    output::line(diff.verdict)?;
    diff.changes.iter().try_for_each(|change| output::line(format_args!("  {change}")))?;
    let Some(witness) = &diff.witness else { return Ok(()) };
    if let Version::Shapes(_) = old {
        return output::line(format_args!(
            "\nThis data conforms to the old shapes:\n\n{}\nUnder the new ones, {}",
            witness.turtle, witness.refusal
        ));
    }
    let end = if witness.json.is_some() { "\n" } else { "" };
    let [admits, refuses] =
        if witness.side == Side::Request { ["old", "new"] } else { ["new", "old"] };
    output::line(format_args!(
        "\nThe {admits} protocol admits this {}:\n\n{}{end}\nThe {refuses} one does not: {}",
        witness.side,
        witness.text(),
        witness.refusal
    ))
}
