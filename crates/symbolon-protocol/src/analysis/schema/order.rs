//! The order of the arrays in a request's JSON, which its graph does not hold.

use foldhash::HashMap;
use symbolon_rdf::oxrdf::Triple;
use symbolon_rdf::{Graph, IdTriple};

#[derive(Debug, Clone, Default)]
pub(crate) struct Order(HashMap<IdTriple, usize>);

impl Order {
    pub(super) fn new(items: &[Triple], graph: &Graph) -> Self {
        let id = |item: &Triple| {
            Some(IdTriple {
                subject: graph.id(&item.subject)?,
                predicate: graph.id(&item.predicate)?,
                object: graph.id(&item.object)?,
            })
        };
        Self(items.iter().filter_map(id).zip(0..).collect())
    }

    /// Puts the values of one property as the JSON had them.
    pub(super) fn sort(&self, triples: &mut [IdTriple]) {
        triples.sort_by_key(|triple| self.0.get(triple));
    }
}
