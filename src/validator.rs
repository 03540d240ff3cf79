//! Loads and compiles shapes and an ontology, and validates documents against them.

use symbolon_rdf::{Document, Limit, Limits, Prefixes, Reader};
use symbolon_shacl::{
    Compiler, Options, Report, Shapes, ShapesFaults, SourceFile, SourceFiles, ValidationError,
    Warning,
};

use crate::failure::Failure;
use crate::input::{self, Input, Open};

/// All that `validate` is given but the data.
pub struct Validator {
    /// The documents that form the shapes graph.
    pub shapes: Vec<Input>,
    /// The documents whose RDFS and OWL statements are added to the data.
    pub ontology: Vec<Input>,
    /// How to compile the shapes and judge a report.
    pub options: Options,
    /// What replaces the allowance of work.
    pub max_steps: Option<u64>,
    /// How to read each document.
    pub reading: input::Options,
}

/// A [`Validator`] whose shapes are ready for any number of documents.
pub struct Compiled {
    validator: Validator,
    shapes: Shapes,
    prefixes: Prefixes,
}

impl Validator {
    /// Compiles the shapes. If they are refused, `data` shows whether leniency would help.
    pub fn compile(mut self, data: &[impl Open]) -> Result<Compiled, Failure> {
        self.reading = self.reading.lenient(self.options.lenient);
        let (files, ontology) = (self.load_all(&self.shapes)?, self.load_all(&self.ontology)?);
        let compiler = Compiler::new(&self.limits()).ontology(&ontology);
        let shapes = compiler.clone().options(self.options).compile_files(&files);
        let shapes = shapes.map_err(|faults| self.refusal(&faults, compiler, &files, data))?;
        let known = [Prefixes::common(), ontology.prefixes(), files.prefixes()];
        let prefixes = known.iter().flat_map(Prefixes::iter).collect();
        Ok(Compiled { validator: self, shapes, prefixes })
    }

    /// The limits of compiling and validating. `--max-steps` does not bear on reading.
    fn limits(&self) -> Limits {
        let mut limits = Limits::local();
        if let Some(steps) = self.max_steps {
            (limits.steps, limits.steps_per_triple) = (steps, 0);
        }
        limits
    }

    /// The files, and those of the catalogue that they import.
    fn load_all(&self, inputs: &[Input]) -> Result<SourceFiles, Failure> {
        let mut files: SourceFiles =
            inputs.iter().map(|input| self.load(input)).collect::<Result<_, _>>()?;
        let catalog = self.reading.catalog(&Limits::local())?;
        files.follow_imports(|iri| {
            catalog.resolve(iri.as_str()).map(|path| self.load(&Input::file(path))).transpose()
        })?;
        Ok(files)
    }

    fn load(&self, input: &Input) -> Result<SourceFile, Failure> {
        let limits = Limits::local();
        // `--input-format` is about the data; the shapes are often in another syntax.
        let options =
            input::Options { syntax: input::SyntaxArg::default(), ..self.reading.clone() };
        let source = input.open(&limits, Limit::DataBytes)?;
        let location = source.base()?;
        let reader = Reader::data(&limits).with_base(location.clone());
        let document = options.read(&source, reader, &limits, Reader::read)?;
        let base = options.base.unwrap_or_else(|| location.clone());
        let file = SourceFile::new(source.name(), document).located_at(location);
        // Only RDF/XML may be in an encoding that this cannot decode, and it has no lines to give.
        Ok(file.with_text(source.text().unwrap_or_default(), Some(base)))
    }

    fn refusal(
        &self,
        faults: &ShapesFaults,
        compiler: Compiler,
        files: &SourceFiles,
        data: &[impl Open],
    ) -> Failure {
        if faults.is_limit() {
            let files: Vec<_> = self.shapes.iter().map(|it| it.path.to_string_lossy()).collect();
            return Failure::undecided(format!("{}: {faults}", files.join(", ")));
        }
        let advice = match self.leniency_would_help(compiler, files, data) {
            true => "\n--lenient reads these shapes, with a warning for each fault",
            false => "",
        };
        Failure::input(format!("{faults}{advice}"))
    }

    /// Tries it, since it depends on whether the data reaches a fault.
    fn leniency_would_help(
        &self,
        compiler: Compiler,
        files: &SourceFiles,
        data: &[impl Open],
    ) -> bool {
        let mut options = self.options;
        if std::mem::replace(&mut options.lenient, true) {
            return false;
        }
        let Ok(shapes) = compiler.options(options).compile_files(files) else { return false };
        let reading = self.reading.clone().lenient(true);
        let mut documents = data.iter().filter_map(|it| reading.graph(it, &Limits::local()).ok());
        let reaches_a_fault = |data: Document| {
            matches!(
                shapes.validate(&data.graph, &self.limits()),
                Err(ValidationError::IllFormed(_))
            )
        };
        let has_faults = shapes.warnings().iter().any(|it| matches!(it, Warning::Unreached(_)));
        !(has_faults && documents.any(reaches_a_fault))
    }
}

impl Compiled {
    /// What compiling warned of. Each report's warnings start with these.
    pub fn warnings(&self) -> &[Warning] {
        self.shapes.warnings()
    }

    /// The prefixes of the shapes and the ontology.
    pub fn prefixes(&self) -> &Prefixes {
        &self.prefixes
    }

    /// Validates the documents as one graph. Gives the report, and the prefixes to show it with.
    /// The message of a validation that fails starts with `label`.
    pub fn validate(&self, data: &[impl Open], label: &str) -> Result<(Report, Prefixes), Failure> {
        let data = self.validator.reading.merged(data, &Limits::local())?;
        let report = self.shapes.validate_document(&data, &self.validator.limits());
        let report = report.map_err(|error| match error {
            ValidationError::Limit(overrun) if overrun.limit == Limit::ValidationSteps => {
                Failure::undecided(format!("{label}{error}; --max-steps raises it"))
            }
            ValidationError::IllFormed(_) => Failure::input(format!("{label}{error}")),
            _ => Failure::undecided(format!("{label}{error}")),
        })?;
        Ok((report, self.prefixes.iter().chain(data.prefixes.iter()).collect()))
    }
}
