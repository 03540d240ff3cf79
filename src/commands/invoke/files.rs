//! The files that an invocation reads, each with its hash, and those that it writes.

use std::fs;
use std::path::{Path, PathBuf};

use symbolon_agent::{Entity, Input};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Digest, Graph, GraphBuilder, Limit, Limits, Reader};

use crate::failure::Failure;
use crate::input::{Options, Source};

/// The graph to send to a service.
pub fn input(path: &Path, options: &Options) -> Result<(Graph, Entity), Failure> {
    graph(path, options, |_| Ok(Input::BASE.into_owned()))
}

/// Reads a file once, so that its hash is that of the very bytes that were parsed.
fn graph(
    path: &Path,
    options: &Options,
    base: fn(&Source) -> Result<NamedNode, Failure>,
) -> Result<(Graph, Entity), Failure> {
    let limits = Limits::local();
    let source = Source::open(path, &limits, Limit::DataBytes)?;
    let reader = Reader::data(&limits).with_base(base(&source)?);
    let document = options.read(&source, reader, &limits, Reader::read)?;
    Ok((document.graph, Entity::new(path.to_string_lossy(), Digest::of_bytes(source.bytes()))))
}

pub fn merged(paths: &[PathBuf]) -> Result<(Graph, Vec<Entity>), Failure> {
    let read = paths.iter().map(|path| graph(path, &Options::default(), Source::base));
    let (graphs, sources): (Vec<_>, Vec<_>) = read.collect::<Result<_, _>>()?;
    let merged = graphs.into_iter().reduce(|all, next| {
        let mut builder = GraphBuilder::from(all);
        builder.merge(&next);
        builder.build()
    });
    Ok((merged.unwrap_or_default(), sources))
}

pub fn destination(argument: &str) -> Result<PathBuf, &'static str> {
    match argument {
        "-" => Err("name a file; stdout holds the result, and --format json makes that JSON"),
        _ => Ok(argument.into()),
    }
}

pub fn write(path: &Path, content: &str) -> Result<(), Failure> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, content))
        .map_err(|error| Failure::input(format!("cannot write {}: {error}", path.display())))
}
