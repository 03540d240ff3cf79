//! `symbolon validate`.

mod flags;
mod print;
mod shapes;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

pub use flags::Flags;
use print::{Format, Printer};
use symbolon_rdf::{Limit, Limits, Prefixes};
use symbolon_shacl::{Report, Shapes, ValidationError, Warning};

use crate::failure::{Answer, Failure, Outcome};
use crate::{input, output};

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

pub fn run(mut args: Args) -> Outcome {
    args.input = args.input.lenient(args.flags.options().lenient);
    let (shapes, prefixes) = args.compile()?;
    warn(shapes.warnings(), "");
    let [only] = &args.data[..] else { return args.validate_each(&shapes, &prefixes) };
    let (report, prefixes) = args.validate(only, &shapes, &prefixes)?;
    print::one(&report, args.format, &prefixes)?;
    Ok(report.passes().into())
}

impl Args {
    /// Gives the report, and the prefixes to show it with.
    fn validate(
        &self,
        path: &Path,
        shapes: &Shapes,
        prefixes: &Prefixes,
    ) -> Result<(Report, Prefixes), Failure> {
        let data = self.input.graph(path, &Limits::local())?;
        let file =
            if self.data.len() > 1 { format!("{}: ", path.display()) } else { String::new() };
        let report =
            shapes.validate_document(&data, &self.limits()).map_err(|error| match error {
                ValidationError::Limit(overrun) if overrun.limit == Limit::ValidationSteps => {
                    Failure::undecided(format!("{file}{error}; --max-steps raises it"))
                }
                ValidationError::IllFormed(_) => Failure::input(format!("{file}{error}")),
                _ => Failure::undecided(format!("{file}{error}")),
            })?;
        warn(report.warnings().get(shapes.warnings().len()..).unwrap_or_default(), &file);
        Ok((report, prefixes.iter().chain(data.prefixes.iter()).collect()))
    }

    /// A file without a verdict does not keep the others from theirs.
    fn validate_each(&self, shapes: &Shapes, prefixes: &Prefixes) -> Outcome {
        let mut printer = Printer::new(self.format);
        let (mut failing, mut unreadable, mut undecided) = (0, 0, 0);
        for path in &self.data {
            match self.validate(path, shapes, prefixes) {
                Ok((report, prefixes)) => {
                    failing += usize::from(!report.passes());
                    printer.add(path, Some(report), &prefixes)?;
                }
                Err(failure) => {
                    let is_undecided = failure.report() == ExitCode::from(Answer::Undecided);
                    *if is_undecided { &mut undecided } else { &mut unreadable } += 1;
                    printer.add(path, None, prefixes)?;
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

    /// The limits of compiling and validating. `--max-steps` does not bear on reading.
    fn limits(&self) -> Limits {
        let mut limits = Limits::local();
        if let Some(steps) = self.max_steps {
            (limits.steps, limits.steps_per_triple) = (steps, 0);
        }
        limits
    }
}

/// The reader has already printed its own warnings.
fn warn(warnings: &[Warning], file: &str) {
    for warning in warnings.iter().filter(|warning| !matches!(warning, Warning::Reading(_))) {
        output::note(format_args!("warning: {file}{warning}"));
    }
}
