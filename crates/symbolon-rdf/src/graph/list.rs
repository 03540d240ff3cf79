//! RDF lists.

use super::{Graph, TermId};
use crate::vocab::rdf;

/// Why a node is not the head of a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ListError {
    /// A node lacks `rdf:first` or `rdf:rest`, or has two of either.
    #[error("each node of a list needs exactly one rdf:first and one rdf:rest")]
    Malformed,
    /// Following `rdf:rest` never reaches `rdf:nil`.
    #[error("the list is cyclic")]
    Cyclic,
}

impl Graph {
    /// The members of the list that starts at `head`, in time linear in its length.
    pub fn list(&self, head: TermId) -> Result<Vec<TermId>, ListError> {
        let (first, rest, nil) = (self.id(rdf::FIRST), self.id(rdf::REST), self.id(rdf::NIL));
        let only = |node, predicate: Option<TermId>| {
            let mut values = self.objects(node, predicate?);
            values.next().filter(|_| values.len() == 0)
        };
        let mut members = Vec::new();
        // Brent's method: a cycle comes back to a mark that moves at each power of two.
        let (mut node, mut mark) = (head, head);
        while Some(node) != nil {
            members.push(only(node, first).ok_or(ListError::Malformed)?);
            node = only(node, rest).ok_or(ListError::Malformed)?;
            if node == mark {
                return Err(ListError::Cyclic);
            }
            if members.len().is_power_of_two() {
                mark = node;
            }
        }
        Ok(members)
    }
}
