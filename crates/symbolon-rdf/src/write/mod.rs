//! Writing graphs. What is written reads back as the same graph, and one graph is written the same
//! way each time. Blank nodes get new labels.
//!
//! ```
//! use symbolon_rdf::{Limits, Prefixes, Reader, Syntax, write};
//!
//! let triples = b"<urn:ex:a> <urn:ex:p> _:b . _:b <urn:ex:q> 1 .";
//! let graph = Reader::data(&Limits::local()).graph(triples, Syntax::Turtle)?;
//! let turtle = write::turtle(&graph, &Prefixes::new().with("ex", "urn:ex:"));
//! assert_eq!(turtle, "@prefix ex: <urn:ex:> .\n\nex:a ex:p [ ex:q 1 ] .\n");
//! # Ok::<_, symbolon_rdf::ReadError>(())
//! ```

mod json_ld;
mod layout;
mod quoted;
mod turtle;

pub use json_ld::{
    expanded_json_ld, expanded_json_ld_value, expanded_json_ld_within, json_ld, json_ld_value,
};
pub(crate) use quoted::push_quoted;
pub(crate) use turtle::push_term;
pub use turtle::turtle;

use crate::{Graph, Prefixes, Syntax, TermKind};
use layout::Labels;

/// Writes N-Triples.
pub fn n_triples(graph: &Graph) -> String {
    let mut labels = Labels::default();
    let mut text = String::new();
    for triple in graph.ids() {
        for id in [triple.subject, triple.predicate, triple.object] {
            text += &match graph.kind(id) {
                TermKind::Blank => labels.get(id),
                _ => graph.term(id).to_string(),
            };
            text.push(' ');
        }
        text.push_str(".\n");
    }
    text
}

/// Writes a syntax that is chosen at run time. Gives `None` for RDF/XML, which cannot hold every
/// graph.
pub fn graph(graph: &Graph, syntax: Syntax, prefixes: &Prefixes) -> Option<String> {
    match syntax {
        Syntax::Turtle | Syntax::TriG => Some(turtle(graph, prefixes)),
        Syntax::NTriples | Syntax::NQuads => Some(n_triples(graph)),
        Syntax::JsonLd => Some(json_ld(graph, prefixes)),
        Syntax::RdfXml => None,
    }
}

/// Whether a literal's datatype has to be written.
pub(crate) fn is_typed(literal: oxrdf::LiteralRef<'_>) -> bool {
    literal.language().is_none() && literal.datatype() != crate::vocab::xsd::STRING
}
