//! Putting graphs together.

use foldhash::HashMap;
use oxrdf::{
    BlankNode, NamedNodeRef, NamedOrBlankNode, NamedOrBlankNodeRef, TermRef, Triple, TripleRef,
};

use super::{Graph, IdTriple, TermId, TermKind, Terms};
use crate::vocab::rdf;

/// Collects triples for a [`Graph`]. A triple that is given twice counts once.
#[derive(Debug, Clone, Default)]
pub struct GraphBuilder {
    terms: Terms,
    triples: Vec<IdTriple>,
}

impl GraphBuilder {
    /// An empty builder.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty builder with room for about this many triples.
    pub fn with_capacity(triples: usize) -> Self {
        Self {
            terms: Terms::with_capacity(triples * 2, triples * 96),
            triples: Vec::with_capacity(triples),
        }
    }

    /// Adds a triple from its terms.
    pub fn add<'a>(
        &mut self,
        subject: impl Into<NamedOrBlankNodeRef<'a>>,
        predicate: impl Into<NamedNodeRef<'a>>,
        object: impl Into<TermRef<'a>>,
    ) -> &mut Self {
        self.insert(TripleRef::new(subject, predicate, object))
    }

    /// Adds a triple. Blank nodes with the same label are the same node.
    pub fn insert<'a>(&mut self, triple: impl Into<TripleRef<'a>>) -> &mut Self {
        let triple = triple.into();
        self.triples.push(IdTriple {
            subject: self.terms.intern(triple.subject.into()),
            predicate: self.terms.intern(triple.predicate.into()),
            object: self.terms.intern(triple.object),
        });
        self
    }

    /// Adds an RDF list, and gives its head.
    pub fn list<'a>(
        &mut self,
        members: impl IntoIterator<Item = impl Into<TermRef<'a>>>,
    ) -> NamedOrBlankNode {
        let members: Vec<TermRef<'a>> = members.into_iter().map(Into::into).collect();
        members.into_iter().rfold(rdf::NIL.into(), |rest, member| {
            let node = BlankNode::default();
            self.add(&node, rdf::FIRST, member).add(&node, rdf::REST, &rest);
            node.into()
        })
    }

    /// Adds another graph. A blank node whose label is already here gets a new one, so that the
    /// nodes of the two stay apart; `extend(graph.iter())` would join them.
    pub fn merge(&mut self, graph: &Graph) -> &mut Self {
        let mut known = HashMap::<TermId, TermId>::default();
        let terms = &mut self.terms;
        let mut translate = |id| {
            *known.entry(id).or_insert_with(|| {
                let term = graph.term(id);
                if graph.kind(id) == TermKind::Blank && terms.id(term).is_some() {
                    terms.intern(BlankNode::default().as_ref().into())
                } else {
                    terms.intern(term)
                }
            })
        };
        self.triples.extend(graph.ids().iter().map(|triple| IdTriple {
            subject: translate(triple.subject),
            predicate: translate(triple.predicate),
            object: translate(triple.object),
        }));
        self
    }

    /// Sorts and indexes the triples.
    pub fn build(self) -> Graph {
        Graph::from_parts(self.terms, self.triples)
    }
}

impl From<Graph> for GraphBuilder {
    /// Reopens a graph without copying it. Its identifiers hold in the graph that is built.
    fn from(graph: Graph) -> Self {
        Self { terms: graph.terms, triples: graph.by_subject.triples }
    }
}

impl<'a> Extend<TripleRef<'a>> for GraphBuilder {
    fn extend<I: IntoIterator<Item = TripleRef<'a>>>(&mut self, triples: I) {
        for triple in triples {
            self.insert(triple);
        }
    }
}

impl Extend<Triple> for GraphBuilder {
    fn extend<I: IntoIterator<Item = Triple>>(&mut self, triples: I) {
        for triple in triples {
            self.insert(&triple);
        }
    }
}

impl<T> FromIterator<T> for Graph
where
    GraphBuilder: Extend<T>,
{
    fn from_iter<I: IntoIterator<Item = T>>(triples: I) -> Self {
        let mut builder = GraphBuilder::new();
        builder.extend(triples);
        builder.build()
    }
}
