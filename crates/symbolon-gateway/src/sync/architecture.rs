//! Changing an architecture model operation by operation, so that the rest stays as it was edited.

use std::collections::HashSet;

use symbolon_agent::vocab::{eska, symbolon};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, TermRef, TripleRef};
use symbolon_rdf::vocab::dcterms;
use symbolon_rdf::{Graph, GraphBuilder};

use crate::names;

/// What the model says of one operation, or a piece of that.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Whole,
    /// Its access binding.
    Access,
    /// Its title and description.
    Texts,
    ReadOnly,
}

pub(super) struct Architecture<'a> {
    namespace: &'a str,
    current: Graph,
    /// What the source now gives.
    generated: Graph,
    replaced: Vec<(String, Part)>,
}

impl<'a> Architecture<'a> {
    pub fn new(namespace: &'a str, current: Graph, generated: Graph) -> Self {
        Self { namespace, current, generated, replaced: Vec::new() }
    }

    pub fn has(&self, name: &str) -> bool {
        self.current.outgoing_of(&self.node("capability", name)).next().is_some()
    }

    /// Whether the method and the path, if it has them, are what they were.
    pub fn has_same_address(&self, name: &str) -> bool {
        let operation = self.node("operation", name);
        let [current, generated] = [&self.current, &self.generated].map(|graph| {
            let binding = graph.objects_of(&operation, eska::HAS_ACCESS_BINDING).next()?;
            Some([eska::HTTP_METHOD, eska::PATH].map(|it| graph.objects_of(binding, it).next()))
        });
        current == generated
    }

    /// Takes this part from the source. If the source lacks it, it is removed.
    pub fn replace(&mut self, name: &str, part: Part) {
        self.replaced.push((name.to_owned(), part));
    }

    /// The new model, unless it says the same as the current one.
    pub fn updated(&self) -> Option<Graph> {
        let [old, new] = [&self.current, &self.generated].map(|graph| {
            let parts = self.replaced.iter();
            let parts = parts.flat_map(|(name, part)| self.triples(graph, name, *part));
            parts.chain(self.service_properties(graph)).collect::<HashSet<_>>()
        });
        (old != new).then(|| {
            let mut updated = GraphBuilder::new();
            updated.extend(self.current.iter().filter(|triple| !old.contains(triple)));
            updated.merge(&self.generated.iter().filter(|it| new.contains(it)).collect());
            updated.build()
        })
    }

    /// What the bindings need to know of the service as a whole, such as all of its paths.
    fn service_properties<'g>(&self, graph: &'g Graph) -> Vec<TripleRef<'g>> {
        let service = NamedNode::new_unchecked(format!("{}Service", self.namespace));
        let is_ours = |it: &TripleRef<'_>| it.predicate.as_str().starts_with(symbolon::NAMESPACE);
        graph.outgoing_of(&service).filter(is_ours).collect()
    }

    fn triples<'g>(&self, graph: &'g Graph, name: &str, part: Part) -> Vec<TripleRef<'g>> {
        let (capability, operation) = (self.node("capability", name), self.node("operation", name));
        let of_capability = |properties: &[NamedNodeRef<'_>]| {
            graph.outgoing_of(&capability).filter(|it| properties.contains(&it.predicate)).collect()
        };
        let bindings = graph.objects_of(&operation, eska::HAS_ACCESS_BINDING);
        match part {
            Part::Texts => of_capability(&[dcterms::TITLE, dcterms::DESCRIPTION]),
            Part::ReadOnly => of_capability(&[symbolon::READ_ONLY]),
            Part::Access => described(graph, bindings.collect()),
            Part::Whole => {
                let ids = [&capability, &operation].into_iter().filter_map(|node| graph.id(node));
                let nodes = ids.clone().map(|id| graph.term(id)).chain(bindings);
                let mut triples = described(graph, nodes.collect());
                triples.extend(ids.flat_map(|id| graph.incoming(id)).map(|it| graph.triple(it)));
                triples
            }
        }
    }

    fn node(&self, kind: &str, name: &str) -> NamedNode {
        names::part(self.namespace, kind, name)
    }
}

/// The triples of these nodes and of the blank nodes that they lead to.
fn described<'g>(graph: &'g Graph, mut pending: Vec<TermRef<'g>>) -> Vec<TripleRef<'g>> {
    let (mut triples, mut seen) = (Vec::new(), HashSet::new());
    while let Some(node) = pending.pop() {
        for triple in graph.outgoing_of(node) {
            let is_part = triple.object.is_blank_node() && seen.insert(triple.object);
            pending.extend(is_part.then_some(triple.object));
            triples.push(triple);
        }
    }
    triples
}
