//! Terms and triples in sentences for people.

use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::{Graph, IdTriple};

use crate::vocab::prefixes;

/// A peer chooses how long its terms are, but not how long our sentences are.
const MOST_CHARACTERS: usize = 200;

/// A term as Turtle writes it. A blank node is `[]`, since its label means nothing to the author.
pub(crate) fn term<'a>(term: impl Into<TermRef<'a>>) -> String {
    let term = term.into();
    if term.is_blank_node() {
        return "[]".to_owned();
    }
    let mut text = prefixes().display(term);
    if let Some((end, _)) = text.char_indices().nth(MOST_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text
}

/// A triple as Turtle writes it.
pub(crate) fn triple(graph: &Graph, triple: IdTriple) -> String {
    [triple.subject, triple.predicate, triple.object].map(|id| term(graph.term(id))).join(" ")
}
