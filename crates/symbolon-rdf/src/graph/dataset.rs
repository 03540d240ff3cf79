//! A default graph with named graphs beside it.

use super::{Graph, IdTriple, TermId, Terms};

/// The quads of a document, with their graphs kept apart, as a hash needs them.
#[derive(Debug, Clone, Default)]
pub struct Dataset {
    pub(crate) terms: Terms,
    pub(crate) default: Vec<IdTriple>,
    pub(crate) named: Vec<(IdTriple, TermId)>,
}

impl Dataset {
    /// The default graph and every named graph as one.
    pub fn into_union(mut self) -> Graph {
        self.default.extend(self.named.into_iter().map(|(triple, _)| triple));
        Graph::from_parts(self.terms, self.default)
    }
}
