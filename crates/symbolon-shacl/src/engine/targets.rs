//! Selects focus nodes.

use symbolon_rdf::LimitExceeded;

use super::{Node, Nodes, Validation};
use crate::{ShapeId, Target};

impl Validation<'_> {
    /// A deactivated shape selects nothing.
    pub(super) fn targeted_by(&mut self, ids: &[ShapeId]) -> Result<Nodes, LimitExceeded> {
        let shapes = self.shapes;
        let active = ids.iter().map(|&id| &shapes[id]).filter(|shape| !shape.deactivated);
        let mut nodes = Nodes::new();
        for target in active.flat_map(|shape| &shape.targets) {
            let before = nodes.len();
            self.select(target, &mut nodes)?;
            self.budget.spend(1 + (nodes.len() - before) as u64)?;
        }
        nodes.sort_unstable();
        nodes.dedup();
        Ok(nodes)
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
