//! Finding the root of a message, from which every triple must hang.

use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::vocab::{rdf, rdfs};
use symbolon_rdf::{Graph, TermId};

use super::GateError;
use crate::describe;

/// How a gate finds the root of a message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Rooting {
    /// It is the one node that the linked shapes select.
    Selected,
    /// It has one of these classes. The linked shapes check every node that they select.
    ByClass(Vec<NamedNode>),
    /// There is none, as in plain SHACL.
    Rootless,
}

/// The one instance of the classes that leads to all the others, or `None` if there is no instance.
pub(super) fn outermost_instance(
    graph: &Graph,
    classes: &[NamedNode],
) -> Result<Option<TermId>, GateError> {
    let typed = classes.iter().filter_map(|class| graph.id(rdf::TYPE).zip(graph.id(class)));
    let mut instances: Vec<_> = typed.flat_map(|(is, class)| graph.subjects(is, class)).collect();
    instances.sort_unstable();
    instances.dedup();
    if instances.len() < 2 {
        return Ok(instances.first().copied());
    }
    // If any instance leads to all others, the last to start a walk of its own does.
    let mut seen = Marks::new(graph);
    let mut root = instances[0];
    for &instance in &instances {
        if !seen.has(instance) {
            seen.spread(instance, |node| objects(graph, node));
            root = instance;
        }
    }
    let name = |node| describe::term(graph.term(node));
    let (mut below, mut above) = (Marks::new(graph), Marks::new(graph));
    below.spread(root, |node| objects(graph, node));
    above.spread(root, |node| graph.incoming(node).map(|triple| triple.subject));
    match instances.iter().find(|&&other| other != root && (!below.has(other) || above.has(other)))
    {
        Some(&other) if above.has(other) => Err(GateError::AmbiguousRoot(name(root), name(other))),
        Some(&other) => Err(GateError::SeveralRoots(name(other), name(root))),
        None => Ok(Some(root)),
    }
}

/// Every triple hangs from the root, and none changes what a class means.
pub(super) fn check_structure(graph: &Graph, root: TermId) -> Result<(), GateError> {
    let subclass = graph.id(rdfs::SUB_CLASS_OF);
    if let Some(&triple) = graph.ids().iter().find(|triple| Some(triple.predicate) == subclass) {
        return Err(GateError::Subclass(describe::triple(graph, triple)));
    }
    let mut reached = Marks::new(graph);
    reached.spread(root, |node| objects(graph, node));
    match graph.ids().iter().find(|triple| !reached.has(triple.subject)) {
        Some(&triple) => Err(GateError::Unreachable(describe::triple(graph, triple))),
        None => Ok(()),
    }
}

fn objects(graph: &Graph, node: TermId) -> impl Iterator<Item = TermId> {
    graph.outgoing(node).iter().map(|triple| triple.object)
}

/// A set of one graph's terms.
pub(crate) struct Marks(Vec<bool>);

impl Marks {
    pub fn new(graph: &Graph) -> Self {
        Self(vec![false; graph.term_count()])
    }

    pub fn has(&self, node: TermId) -> bool {
        self.0.get(node.index()) == Some(&true)
    }

    /// Marks a node, and all to which `next` leads from it.
    pub fn spread<I: IntoIterator<Item = TermId>>(
        &mut self,
        start: TermId,
        next: impl Fn(TermId) -> I,
    ) {
        let mut pending = vec![start];
        while let Some(node) = pending.pop() {
            if self.0.get_mut(node.index()).is_some_and(|seen| !std::mem::replace(seen, true)) {
                pending.extend(next(node));
            }
        }
    }
}
