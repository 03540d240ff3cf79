//! SHACL validation of the request's graph.

use std::path::{Path, PathBuf};

use symbolon_rdf::Limits;
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_shacl::{Compiler, Options, Shapes, ShapesFault, SourceFiles, ValidationError};

use crate::engine::{Answer, Engine, Input};
use crate::refusal::Refusal;
use crate::source::Source;
use crate::{StartError, graph_input};

/// The files and options of the validation service.
#[derive(Default)]
pub(crate) struct Settings {
    pub shapes: Vec<PathBuf>,
    pub ontology: Vec<PathBuf>,
    /// The local copy of each graph that may be imported.
    pub imports: Vec<(String, PathBuf)>,
    pub options: Options,
}

impl Settings {
    /// The files, and what they import.
    fn load(&self, paths: &[PathBuf]) -> Result<SourceFiles, StartError> {
        let load = |path: &PathBuf| Source::open(path)?.for_validation(self.options.lenient);
        let mut files: SourceFiles = paths.iter().map(load).collect::<Result<_, _>>()?;
        files.follow_imports(|iri| {
            let wanted = iri.as_str().trim_end_matches(['/', '#']);
            let copy =
                self.imports.iter().rfind(|(iri, _)| iri.trim_end_matches(['/', '#']) == wanted);
            copy.map(|(_, path)| load(path)).transpose()
        })?;
        Ok(files)
    }
}

pub(crate) struct Validator {
    shapes: Shapes,
    options: Options,
    artifact: String,
    warnings: Vec<String>,
    limits: Limits,
}

impl Validator {
    /// Compiles the files as one shapes graph.
    pub fn load(settings: &Settings, limits: Limits) -> Result<Self, StartError> {
        let names = settings.shapes.iter().filter_map(|path| path.file_name());
        let artifact = Vec::from_iter(names.map(|name| name.to_string_lossy())).join(", ");
        let (options, path) = (settings.options, Path::new(&artifact));
        let compiler = Compiler::new(&Limits::local()).options(options);
        let compiler = compiler.ontology(&settings.load(&settings.ontology)?);
        let shapes =
            compiler.compile_files(&settings.load(&settings.shapes)?).map_err(|faults| {
                // The error already starts with the name of a single file.
                let describe = |mut fault: ShapesFault| {
                    fault.file.take_if(|file| *file == artifact);
                    fault.to_string()
                };
                let cause = Vec::from_iter(faults.iter().cloned().map(describe)).join("\n");
                if faults.is_limit() {
                    StartError::limit(path, cause)
                } else {
                    StartError::file(path, cause)
                }
            })?;
        if shapes.iter().next().is_none() {
            return Err(StartError::file(path, "there is no SHACL shape in it"));
        }
        let warnings = Vec::from_iter(shapes.warnings().iter().map(ToString::to_string));
        if options.deny_warnings && !warnings.is_empty() {
            return Err(StartError::file(
                path,
                format!("warnings are denied: {}", warnings.join("\n")),
            ));
        }
        Ok(Self { shapes, options, artifact, warnings, limits })
    }
}

impl Engine for Validator {
    fn answer(&self, input: Input<'_>, _: NamedNodeRef<'_>) -> Result<Answer, Refusal> {
        let data = graph_input::read(input, &self.limits)?;
        // The size of a report is an estimate, so a quarter of the reply is left spare.
        let report =
            self.shapes.validate_within(&data, &self.limits, self.limits.data_bytes / 4 * 3);
        let report = report.map_err(|error| match error {
            ValidationError::Limit(_) => Refusal::limit(error),
            _ => Refusal::unprocessable("validation-failed", error),
        })?;
        let answer = Answer::of_graph(&report.to_graph(), &self.limits)?;
        let mut answer = answer.with("focusNodes", report.focus_nodes());
        if report.is_cut() {
            let cut = format!(
                "the report has only the first {} results, since more would not fit in a reply",
                report.results().len()
            );
            if report.passes() {
                return Err(Refusal::limit(format_args!(
                    "{cut}, and a later one may be more severe"
                )));
            }
            answer.warnings.push(cut);
        }
        if report.checks_not_run() > 0 {
            answer = answer.with("checksNotRun", report.checks_not_run());
        }
        if self.options != Options::default() {
            answer = answer.with("passes", report.passes());
        }
        Ok(answer)
    }

    fn artifact(&self) -> &str {
        &self.artifact
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
