//! Loads and compiles the shapes and the ontology.

use std::path::{Path, PathBuf};

use symbolon_rdf::{Document, Limit, Limits, Prefixes, Reader};
use symbolon_shacl::{
    Compiler, Shapes, ShapesFaults, SourceFile, SourceFiles, ValidationError, Warning,
};

use super::Args;
use crate::failure::Failure;
use crate::input::{self, Source};

impl Args {
    /// Gives the shapes, and the prefixes of their files.
    pub(super) fn compile(&self) -> Result<(Shapes, Prefixes), Failure> {
        let (files, ontology) = (self.load_all(&self.shapes)?, self.load_all(&self.ontology)?);
        let compiler = Compiler::new(&self.limits()).ontology(&ontology);
        let shapes = compiler.clone().options(self.flags.options()).compile_files(&files);
        let shapes = shapes.map_err(|faults| self.refusal(&faults, compiler, &files))?;
        let known = [Prefixes::common(), ontology.prefixes(), files.prefixes()];
        Ok((shapes, known.iter().flat_map(Prefixes::iter).collect()))
    }

    /// The files, and those of the catalogue that they import.
    fn load_all(&self, paths: &[PathBuf]) -> Result<SourceFiles, Failure> {
        let mut files: SourceFiles =
            paths.iter().map(|path| self.load(path)).collect::<Result<_, _>>()?;
        let catalog = self.input.catalog(&Limits::local())?;
        files.follow_imports(|iri| {
            catalog.resolve(iri.as_str()).map(|path| self.load(path)).transpose()
        })?;
        Ok(files)
    }

    fn load(&self, path: &Path) -> Result<SourceFile, Failure> {
        let limits = Limits::local();
        // `--input-format` is about the data; the shapes are often in another syntax.
        let options = input::Options { syntax: input::SyntaxArg::default(), ..self.input.clone() };
        let source = Source::open(path, &limits, Limit::DataBytes)?;
        let location = source.base()?;
        let reader = Reader::data(&limits).with_base(location.clone());
        let document = options.read(&source, reader, &limits, Reader::read)?;
        let base = options.base.unwrap_or_else(|| location.clone());
        let file = SourceFile::new(source.name(), document).located_at(location);
        // Only RDF/XML may be in an encoding that this cannot decode, and it has no lines to give.
        Ok(file.with_text(source.text().unwrap_or_default(), Some(base)))
    }

    fn refusal(&self, faults: &ShapesFaults, compiler: Compiler, files: &SourceFiles) -> Failure {
        if faults.is_limit() {
            let files: Vec<_> = self.shapes.iter().map(|path| path.to_string_lossy()).collect();
            return Failure::undecided(format!("{}: {faults}", files.join(", ")));
        }
        let advice = match self.leniency_would_help(compiler, files) {
            true => "\n--lenient reads these shapes, with a warning for each fault",
            false => "",
        };
        Failure::input(format!("{faults}{advice}"))
    }

    /// Tries it, since it depends on whether the data reaches a fault.
    fn leniency_would_help(&self, compiler: Compiler, files: &SourceFiles) -> bool {
        let mut options = self.flags.options();
        if std::mem::replace(&mut options.lenient, true) {
            return false;
        }
        let Ok(shapes) = compiler.options(options).compile_files(files) else { return false };
        let input = self.input.clone().lenient(true);
        let mut documents =
            self.data.iter().filter_map(|path| input.graph(path, &Limits::local()).ok());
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
