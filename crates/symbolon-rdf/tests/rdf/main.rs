//! Tests of `symbolon-rdf` through its public API.
#![cfg(test)]

mod canonical;
mod generate;
mod generate_json_ld;
mod graph;
mod hostile;
mod json_ld;
mod json_ld_meaning;
mod lenient;
mod peer;
mod read;
#[cfg(feature = "sparql")]
mod sparql;
mod to_rdf;
mod w3c;
mod write;

use symbolon_rdf::{Dataset, Graph, HashAlgorithm, Limits, Reader, Syntax, canonicalize};

const PREFIXES: &str = "@prefix : <urn:x:> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
    @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .";

fn lenient() -> Reader {
    Reader::data(&Limits::local())
}

fn strict() -> Reader {
    Reader::message(&Limits::peer())
}

fn turtle(text: &str) -> Graph {
    lenient().graph(format!("{PREFIXES}{text}").as_bytes(), Syntax::Turtle).unwrap()
}

fn canonical(graph: &Graph) -> String {
    canonicalize(graph, &Limits::local()).unwrap()
}

fn canonical_dataset(n_quads: &str) -> String {
    canonical_quads(&lenient().dataset(n_quads.as_bytes(), Syntax::NQuads).unwrap().graph)
}

fn canonical_quads(dataset: &Dataset) -> String {
    dataset.canonicalize(HashAlgorithm::Sha256, &Limits::local()).unwrap().n_quads
}

/// Runs `work` on the stack that a server's threads have.
fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let builder = std::thread::Builder::new().stack_size(2 << 20);
    std::thread::scope(|scope| builder.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}
