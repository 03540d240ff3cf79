//! `symbolon invoke`.

mod eska;
mod faults;
mod garden;
pub mod mock;

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{Graph, Limits, Reader, Syntax};

fn turtle(text: &str) -> Graph {
    Reader::data(&Limits::local()).graph(text.as_bytes(), Syntax::Turtle).unwrap()
}

/// The IRIs or lexical forms that a property has anywhere in a graph.
fn values(graph: &Graph, property: NamedNodeRef<'_>) -> Vec<String> {
    let objects = graph.triples_of(property).map(|triple| graph.id(triple.object).unwrap());
    objects.map(|id| graph.text(id).to_owned()).collect()
}
