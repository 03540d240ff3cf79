//! Selects focus nodes.

use symbolon_rdf::LimitExceeded;

use super::{Node, Nodes, Validation};
use crate::{ShapeId, Target, ValidationError};

/// Distinct focus nodes.
#[derive(Default)]
pub(super) struct Targets {
    pub(super) nodes: Nodes,
    /// Those that a query selected, though the data never mentions them.
    #[cfg(feature = "sparql")]
    pub(super) computed: Vec<symbolon_rdf::oxrdf::Term>,
}

impl Validation<'_> {
    /// A deactivated shape selects nothing.
    pub(super) fn targeted_by(&mut self, ids: &[ShapeId]) -> Result<Targets, ValidationError> {
        let shapes = self.shapes;
        let active = ids.iter().map(|&id| &shapes[id]).filter(|shape| !shape.deactivated);
        let mut targets = Targets::default();
        for shape in active {
            for target in &shape.targets {
                let before = targets.nodes.len();
                self.select(target, &mut targets.nodes)?;
                self.budget.spend(1 + (targets.nodes.len() - before) as u64)?;
            }
            #[cfg(feature = "sparql")]
            self.select_by_queries(&shape.custom_targets, &mut targets)?;
        }
        targets.nodes.sort_unstable();
        targets.nodes.dedup();
        Ok(targets)
    }

    fn select(&mut self, target: &Target, nodes: &mut Nodes) -> Result<(), LimitExceeded> {
        let graph = self.data.graph;
        let mut triples =
            |slot| self.data.bind(slot).id().into_iter().flat_map(|p| graph.with_predicate(p));
        match target {
            Target::SubjectsOf(predicate) => {
                nodes.extend(triples(predicate.slot).map(|t| Node::Data(t.subject)))
            }
            Target::ObjectsOf(predicate) => {
                nodes.extend(triples(predicate.slot).map(|t| Node::Data(t.object)))
            }
            Target::Node(node) => nodes.push(self.data.bind(node.slot)),
            Target::Class(class) => self.data.instances(class, nodes, &mut self.budget)?,
        }
        Ok(())
    }
}
