//! Symbolon, and oxttl's bare parser as the yardstick. `compare.py` says what to run.

mod race;

use std::fs;
use std::hint::black_box;
use std::path::Path;

use oxttl::TurtleParser;
use race::{Engine, Outcome, race};
use symbolon_protocol::words::{Grammar, Reading};
use symbolon_protocol::{Action, Intent, PinnedProtocol};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Digest, Limits, Reader, Syntax};
use symbolon_shacl::{Compiler, Options, Shapes, SourceFile, SourceFiles};

const GRANT: &str = "Share read and write access to https://alice.pod.example/notes/ \
                     with https://bob.example/profile#me";

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["write-grant", folder] => write_grant(Path::new(folder)),
        ["words", message] => words(&fs::read(message)?),
        ["message", message, protocol] => admit(&fs::read(message)?, &fs::read(protocol)?),
        ["hash", protocol] => hash(&fs::read(protocol)?),
        ["file", data, shapes] => validate(data, &fs::read(shapes)?),
        ["set", shapes, ontology, ref files @ ..] => validate_set(shapes, ontology, files),
        _ => Err("start this with benchmarks/run".into()),
    }
}

fn write_grant(folder: &Path) -> Outcome {
    fs::write(folder.join("intent.ttl"), read_grant(&Grammar::new())?.to_turtle())?;
    let protocol = PinnedProtocol::for_action(Action::Grant)?;
    Ok(fs::write(folder.join("protocol-document.ttl"), protocol.to_turtle())?)
}

fn read_grant(grammar: &Grammar) -> Outcome<Intent> {
    match grammar.parse(black_box(GRANT)) {
        Reading::Resolved(resolution) => Ok(resolution.into_intent()),
        other => Err(format!("{other:?}").into()),
    }
}

/// Parses, and keeps nothing.
fn count_triples(turtle: &[u8]) -> Outcome<usize> {
    let mut triples = TurtleParser::new().for_slice(black_box(turtle));
    Ok(triples.try_fold(0, |count, triple| triple.map(|_| count + 1))?)
}

fn words(message: &[u8]) -> Outcome {
    let grammar = Grammar::new();
    race(&mut [
        Engine::new("Symbolon", || Ok(black_box(read_grant(&grammar)?).modes().len()))?,
        Engine::new("oxttl", || count_triples(message))?,
    ])
}

fn admit(message: &[u8], protocol: &[u8]) -> Outcome {
    let limits = Limits::peer();
    let protocol = PinnedProtocol::load(protocol, Syntax::Turtle, &limits)?;
    let violations = || {
        black_box(protocol.admit(black_box(message), Syntax::Turtle, &limits)?);
        Ok(0)
    };
    race(&mut [
        Engine::new("Symbolon", violations)?,
        Engine::new("oxttl", || count_triples(message))?,
    ])
}

fn hash(protocol: &[u8]) -> Outcome {
    let limits = Limits::peer();
    let graph = Reader::protocol(&limits).graph(protocol, Syntax::Turtle)?;
    race(&mut [Engine::new("Symbolon", || Ok(Digest::of_graph(black_box(&graph), &limits)?))?])
}

fn validate(data: &str, shapes: &[u8]) -> Outcome {
    let limits = Limits::local();
    let reader = Reader::data(&limits);
    let violations = || {
        let shapes = Shapes::compile(&reader.graph(shapes, Syntax::Turtle)?, &limits)?;
        let graph = reader.graph(&fs::read(data)?, Syntax::Turtle)?;
        Ok(shapes.validate(&graph, &limits)?.results().len())
    };
    race(&mut [
        Engine::new("Symbolon", violations)?,
        Engine::new("oxttl", || count_triples(&fs::read(data)?))?,
    ])
}

/// `ontology` may be empty. Each of `files` is data, or a JSON-LD context as `URL=FILE`.
fn validate_set(shapes: &str, ontology: &str, files: &[&str]) -> Outcome {
    let limits = Limits::local();
    let mut options = Options::default();
    options.lenient = true;
    let results = || {
        let mut reader = Reader::data(&limits).lenient().with_base(NamedNode::new("file:///")?);
        for (url, path) in files.iter().filter_map(|file| file.split_once('=')) {
            reader = reader.with_context(url, fs::read_to_string(path)?);
        }
        let read = |path: &str| -> Outcome<_> {
            let bytes = fs::read(path)?;
            Ok(reader.read(&bytes, Syntax::detect(Some(Path::new(path)), &bytes))?)
        };
        let load = |path: &str| -> Outcome<SourceFiles> {
            let paths = [path].into_iter().filter(|path| !path.is_empty());
            paths.map(|path| Ok(SourceFile::new(path, read(path)?))).collect()
        };
        let compiler = Compiler::new(&limits).options(options).ontology(&load(ontology)?);
        let shapes = compiler.compile_files(&load(shapes)?)?;
        let mut results = 0;
        for path in files.iter().filter(|file| !file.contains('=')) {
            results += shapes.validate(&read(path)?.graph, &limits)?.results().len();
        }
        Ok(results)
    };
    race(&mut [Engine::new("Symbolon", results)?])
}
