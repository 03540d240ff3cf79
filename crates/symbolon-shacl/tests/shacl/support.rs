//! Shapes and data from Turtle with the usual prefixes.

use symbolon_rdf::{Graph, Limits, Prefixes, Reader, Syntax};
use symbolon_shacl::{Compiler, Options, Report, Shapes, ShapesError, SourceFile, ValidationError};

pub fn prefixes() -> Prefixes {
    Prefixes::common().with("", "http://example.org/")
}

pub fn document(turtle: &str) -> String {
    let known = prefixes();
    let declarations = known.iter().map(|(name, iri)| format!("@prefix {name}: <{iri}> .\n"));
    declarations.collect::<String>() + turtle
}

pub fn graph(turtle: &str) -> Graph {
    Reader::data(&Limits::local()).graph(document(turtle).as_bytes(), Syntax::Turtle).unwrap()
}

/// Under the limits for a peer, which are the stricter.
pub fn compile(shapes: &str) -> Result<Shapes, ShapesError> {
    Compiler::new(&Limits::peer()).prefixes(&prefixes()).compile(&graph(shapes))
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

pub fn compile_with(options: Options, shapes: &str) -> Result<Shapes, ShapesError> {
    Compiler::new(&Limits::peer()).options(options).prefixes(&prefixes()).compile(&graph(shapes))
}

pub fn validate_with(
    options: Options,
    shapes: &str,
    data: &str,
) -> Result<Report, ValidationError> {
    compile_with(options, shapes).unwrap().validate(&graph(data), &Limits::peer())
}

/// A file whose first line declares the usual prefixes.
pub fn file(name: &str, turtle: &str) -> SourceFile {
    let text = document("").replace('\n', " ") + turtle;
    let document = Reader::data(&Limits::local()).read(text.as_bytes(), Syntax::Turtle).unwrap();
    SourceFile::new(name, document).with_text(text, None)
}

pub fn warnings(report: &Report) -> String {
    Vec::from_iter(report.warnings().iter().map(ToString::to_string)).join("\n")
}

pub fn try_validate(shapes: &str, data: &str) -> Result<Report, ValidationError> {
    compile(shapes).unwrap().validate(&graph(data), &Limits::peer())
}

pub fn validate(shapes: &str, data: &str) -> Report {
    try_validate(shapes, data).unwrap()
}

/// Whether a term satisfies the constraints.
pub fn admits(constraints: &str, term: &str) -> bool {
    validate(&format!("[] sh:targetNode {term} ; {constraints} ."), "").conforms()
}

pub fn messages(report: &Report) -> Vec<String> {
    report.results().iter().map(|result| result.message()).collect()
}

/// One line for each number.
pub fn lines(
    numbers: impl Iterator<Item = usize>,
    line: impl Fn(usize, usize) -> String,
) -> String {
    numbers.map(|this| line(this, this + 1) + "\n").collect()
}

/// Runs on the stack that an async runtime gives its workers.
pub fn on_small_stack(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}
