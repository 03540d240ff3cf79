//! `symbolon validate`.

use std::path::PathBuf;

use symbolon_rdf::{Limits, Prefixes, write};
use symbolon_shacl::{Compiler, Report, Shapes, ShapesError, ValidationError};

use crate::failure::{Failure, Outcome};
use crate::{input, output};

#[derive(clap::Args)]
pub struct Args {
    /// The RDF file to validate, or - for stdin
    data: PathBuf,

    /// A file of SHACL shapes; repeatable
    #[arg(long, value_name = "FILE", required = true)]
    shapes: Vec<PathBuf>,

    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// The steps of work allowed, for shapes that need more than is in proportion to the data
    #[arg(long, value_name = "COUNT")]
    max_steps: Option<u64>,

    #[command(flatten)]
    input: input::Options,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// The W3C validation report
    Turtle,
    /// The W3C validation report
    Jsonld,
}

pub fn run(args: Args) -> Outcome {
    let limits = Limits::local();
    let (shapes, mut prefixes) = args.compile(&limits)?;
    let data = args.input.graph(&args.data, &limits)?;
    prefixes.extend(data.prefixes.iter());

    let report =
        shapes.validate(&data.graph, &args.with_steps(limits)).map_err(|error| match error {
            ValidationError::Limit(_) => {
                Failure::undecided(format!("{error}; --max-steps raises it"))
            }
            _ => Failure::undecided(error),
        })?;
    for warning in report.warnings() {
        output::note(format_args!("warning: {warning}"));
    }
    print(&report, args.format, &prefixes)?;
    Ok(report.conforms().into())
}

impl Args {
    fn compile(&self, limits: &Limits) -> Result<(Shapes, Prefixes), Failure> {
        // `--input-format` is about the data; the shapes are often in another syntax.
        let options = input::Options { syntax: input::SyntaxArg::default(), ..self.input.clone() };
        let document = options.merged(&self.shapes, limits)?;
        let files = self.shapes.iter().filter_map(|path| input::file_iri(path));
        let compiler = files.fold(Compiler::new(&self.with_steps(*limits)), Compiler::holding);
        let shapes =
            compiler.prefixes(&document.prefixes).compile(&document.graph).map_err(|error| {
                let files: Vec<_> = self.shapes.iter().map(|path| path.to_string_lossy()).collect();
                let cause = format!("{}: {error}", files.join(", "));
                match error {
                    ShapesError::Limit(_) => Failure::undecided(cause),
                    _ => Failure::input(cause),
                }
            })?;
        let mut prefixes = Prefixes::common();
        prefixes.extend(document.prefixes.iter());
        Ok((shapes, prefixes))
    }

    fn with_steps(&self, mut limits: Limits) -> Limits {
        if let Some(steps) = self.max_steps {
            (limits.steps, limits.steps_per_triple) = (steps, 0);
        }
        limits
    }
}

fn print(report: &Report, format: Format, prefixes: &Prefixes) -> Result<(), Failure> {
    match format {
        Format::Text => output::line(report.display(prefixes)),
        Format::Json => output::json(report),
        Format::Turtle => output::bytes(write::turtle(&report.to_graph(), prefixes)),
        Format::Jsonld => output::bytes(write::json_ld(&report.to_graph(), prefixes)),
    }
}
