//! `symbolon validate`.

mod flags;
mod print;

use std::path::{Path, PathBuf};

pub use flags::Flags;
use print::{Format, Printer};
use symbolon_rdf::Prefixes;
use symbolon_shacl::{Report, Warning};

use crate::failure::{Failure, Outcome};
use crate::input::{self, Input};
use crate::output;
use crate::validator::{Compiled, Validator};

#[derive(clap::Args)]
pub struct Args {
    /// The RDF files to validate, each on its own, or - for stdin
    #[arg(required = true)]
    data: Vec<PathBuf>,

    /// A file of SHACL shapes; repeatable
    #[arg(long, value_name = "FILE", required = true)]
    shapes: Vec<PathBuf>,

    /// A file whose RDFS and OWL statements are added to the data; repeatable
    #[arg(long, value_name = "FILE")]
    ontology: Vec<PathBuf>,

    #[command(flatten)]
    flags: Flags,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The steps of work allowed, for shapes that need more than is in proportion to the data
    #[arg(long, value_name = "COUNT")]
    max_steps: Option<u64>,

    #[command(flatten)]
    input: input::Options,
}

pub fn run(args: Args) -> Outcome {
    let validator = Validator {
        shapes: args.shapes.iter().map(Input::file).collect(),
        ontology: args.ontology.iter().map(Input::file).collect(),
        options: args.flags.options(),
        max_steps: args.max_steps,
        reading: args.input.clone(),
    };
    let shapes = validator.compile(&args.data)?;
    warn(shapes.warnings(), "");
    let [only] = &args.data[..] else { return args.validate_each(&shapes) };
    let (report, prefixes) = args.validate(only, &shapes)?;
    print::one(&report, args.format, &prefixes)?;
    Ok(report.passes().into())
}

impl Args {
    /// Gives the report, and the prefixes to show it with.
    fn validate(&self, path: &Path, shapes: &Compiled) -> Result<(Report, Prefixes), Failure> {
        let file =
            if self.data.len() > 1 { format!("{}: ", path.display()) } else { String::new() };
        let (report, prefixes) = shapes.validate(&[Input::file(path)], &file)?;
        warn(report.warnings().get(shapes.warnings().len()..).unwrap_or_default(), &file);
        Ok((report, prefixes))
    }

    /// A file without a verdict does not keep the others from theirs.
    fn validate_each(&self, shapes: &Compiled) -> Outcome {
        let mut printer = Printer::new(self.format);
        let (mut failing, mut unreadable, mut undecided) = (0, 0, 0);
        for path in &self.data {
            match self.validate(path, shapes) {
                Ok((report, prefixes)) => {
                    failing += usize::from(!report.passes());
                    printer.add(path, Some(report), &prefixes)?;
                }
                Err(failure) => {
                    *if failure.is_undecided() { &mut undecided } else { &mut unreadable } += 1;
                    failure.report();
                    printer.add(path, None, shapes.prefixes())?;
                }
            }
        }
        let (all, open) = (self.data.len(), unreadable + undecided);
        printer.finish(all - failing - open, all)?;
        let cause = format!("there is no verdict on {open} of {all} files");
        match (unreadable, undecided) {
            (0, 0) => Ok((failing == 0).into()),
            (0, _) => Err(Failure::undecided(cause)),
            _ => Err(Failure::input(cause)),
        }
    }
}

/// The reader has already printed its own warnings.
fn warn(warnings: &[Warning], file: &str) {
    for warning in warnings.iter().filter(|warning| !matches!(warning, Warning::Reading(_))) {
        output::note(format_args!("warning: {file}{warning}"));
    }
}
