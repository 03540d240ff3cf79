//! Follows property paths, a set of nodes at a time.

use foldhash::HashSet;
use symbolon_rdf::{Budget, IdTriple, LimitExceeded};

use super::{Data, Node, Nodes, Validation};
use crate::{Iri, Path};

impl Validation<'_> {
    /// The value nodes of a shape with this path.
    #[inline]
    pub(super) fn values(
        &mut self,
        focus: Node,
        path: Option<&Path>,
    ) -> Result<Nodes, LimitExceeded> {
        match path {
            None => Ok(Nodes::from_slice(&[focus])),
            Some(Path::Predicate(predicate)) => Ok(self.data.objects(focus, predicate)),
            Some(path) => self.walk(focus, path, &mut |_| {}),
        }
    }

    /// The nodes that the path reaches. `crossed` hears of each triple on the way.
    pub(super) fn walk(
        &mut self,
        focus: Node,
        path: &Path,
        crossed: &mut dyn FnMut(IdTriple),
    ) -> Result<Nodes, LimitExceeded> {
        Walk { data: &mut self.data, budget: &mut self.budget, crossed }.follow(
            path,
            false,
            &[focus],
        )
    }
}

struct Walk<'w, 'a> {
    data: &'w mut Data<'a>,
    budget: &'w mut Budget,
    crossed: &'w mut dyn FnMut(IdTriple),
}

impl Walk<'_, '_> {
    fn follow(
        &mut self,
        path: &Path,
        backwards: bool,
        from: &[Node],
    ) -> Result<Nodes, LimitExceeded> {
        self.budget.spend(2 + from.len() as u64)?;
        let mut reached = match path {
            _ if from.is_empty() => Nodes::new(),
            Path::Predicate(predicate) => self.step(predicate, backwards, from),
            Path::Inverse(inner) => self.follow(inner, !backwards, from)?,
            Path::Sequence(parts) => {
                let start = Nodes::from_slice(from);
                let next = |nodes: Nodes, part| self.follow(part, backwards, &nodes);
                let mut parts = parts.iter();
                if backwards {
                    parts.try_rfold(start, next)?
                } else {
                    parts.try_fold(start, next)?
                }
            }
            Path::Alternative(parts) => {
                let mut reached = Nodes::new();
                for part in parts {
                    reached.extend(self.follow(part, backwards, from)?);
                }
                reached
            }
            Path::ZeroOrOne(inner) => self.follow(inner, backwards, from)?,
            Path::ZeroOrMore(inner) | Path::OneOrMore(inner) => {
                self.repeat(inner, backwards, from)?
            }
        };
        if matches!(path, Path::ZeroOrOne(_) | Path::ZeroOrMore(_)) {
            reached.extend_from_slice(from);
        }
        self.budget.spend(reached.len() as u64)?;
        reached.sort_unstable();
        reached.dedup();
        Ok(reached)
    }

    fn step(&mut self, predicate: &Iri, backwards: bool, from: &[Node]) -> Nodes {
        let mut reached = Nodes::new();
        let Node::Data(predicate) = self.data.bind(predicate.slot) else { return reached };
        let graph = self.data.graph;
        for node in from.iter().filter_map(|node| node.id()) {
            let mut cross = |subject, object, end| {
                (self.crossed)(IdTriple { subject, predicate, object });
                reached.push(Node::Data(end));
            };
            if backwards {
                graph.subjects(predicate, node).for_each(|subject| cross(subject, node, subject));
            } else {
                graph.objects(node, predicate).for_each(|object| cross(node, object, object));
            }
        }
        reached
    }

    /// The nodes that following the path once or more reaches.
    fn repeat(
        &mut self,
        path: &Path,
        backwards: bool,
        from: &[Node],
    ) -> Result<Nodes, LimitExceeded> {
        let starts: HashSet<Node> = from.iter().copied().collect();
        let mut reached = HashSet::default();
        let mut frontier = Nodes::from_slice(from);
        while !frontier.is_empty() {
            frontier = self.follow(path, backwards, &frontier)?;
            self.budget.spend(4 + 2 * frontier.len() as u64)?;
            frontier.retain(|node| reached.insert(*node) && !starts.contains(node));
        }
        Ok(reached.into_iter().collect())
    }
}
