//! Arranging a graph as trees, so that blank nodes and lists can be written where they are used.

use foldhash::{HashMap, HashSet};

use crate::vocab::rdf;
use crate::{Graph, TermId, TermKind};

/// Nodes below this depth start a new tree. A level is up to four in JSON, so that what is written
/// stays within the nesting limit.
pub(super) const READABLE_DEPTH: usize = 12;

/// A subject that is written at the top level.
pub(super) struct Tree {
    /// `None` for a blank node that nothing refers to.
    pub subject: Option<TermId>,
    pub properties: Vec<Property>,
}

pub(super) struct Property {
    pub predicate: TermId,
    pub values: Vec<Value>,
}

pub(super) enum Value {
    Term(TermId),
    /// A blank node that is used only here.
    Node(Vec<Property>),
    List(Vec<Value>),
}

/// Places each triple of a graph in exactly one tree.
pub(super) fn trees(graph: &Graph, max_depth: usize) -> Vec<Tree> {
    let mut uses = HashMap::default();
    for triple in graph.ids().iter().filter(|t| graph.kind(t.object) == TermKind::Blank) {
        *uses.entry(triple.object).or_default() += 1;
    }
    let (placed, not_lists) = Default::default();
    let mut layout = Layout { graph, max_depth, uses, placed, not_lists };
    let groups = graph.ids().chunk_by(|a, b| a.subject == b.subject);
    let subjects = groups.filter_map(|triples| Some(triples.first()?.subject));
    // A node that is used once starts a tree only if it is too deep or on a cycle.
    let (inner, roots): (Vec<_>, Vec<_>) = subjects.partition(|&node| layout.can_nest(node));
    roots.into_iter().chain(inner).filter_map(|subject| layout.tree(subject)).collect()
}

struct Layout<'g> {
    graph: &'g Graph,
    max_depth: usize,
    /// How often each blank node is an object.
    uses: HashMap<TermId, usize>,
    placed: HashSet<TermId>,
    /// Remembered so that a long, broken list is walked once.
    not_lists: HashSet<TermId>,
}

impl Layout<'_> {
    fn can_nest(&self, node: TermId) -> bool {
        self.uses.get(&node) == Some(&1) && !self.placed.contains(&node)
    }

    fn tree(&mut self, subject: TermId) -> Option<Tree> {
        let unused =
            self.graph.kind(subject) == TermKind::Blank && !self.uses.contains_key(&subject);
        self.placed.insert(subject).then(|| Tree {
            subject: (!unused).then_some(subject),
            properties: self.properties(subject, 0),
        })
    }

    fn properties(&mut self, subject: TermId, depth: usize) -> Vec<Property> {
        let graph = self.graph;
        let groups = graph.outgoing(subject).chunk_by(|a, b| a.predicate == b.predicate);
        let mut properties: Vec<_> = groups
            .filter_map(|triples| {
                let values = triples.iter().map(|triple| self.value(triple.object, depth));
                Some(Property { predicate: triples.first()?.predicate, values: values.collect() })
            })
            .collect();
        properties.sort_by_key(|property| graph.text(property.predicate) != rdf::TYPE.as_str());
        properties
    }

    fn value(&mut self, node: TermId, depth: usize) -> Value {
        if depth >= self.max_depth || !self.can_nest(node) {
            return Value::Term(node);
        }
        if let Some(members) = self.take_list(node) {
            return Value::List(members.into_iter().map(|m| self.value(m, depth + 1)).collect());
        }
        self.placed.insert(node);
        Value::Node(self.properties(node, depth + 1))
    }

    /// The members of a list whose nodes say nothing else and are used nowhere else.
    fn take_list(&mut self, head: TermId) -> Option<Vec<TermId>> {
        let (mut cells, mut members, mut node) = (Vec::new(), Vec::new(), head);
        // No node is used twice, so the walk cannot meet a cycle.
        while let Some((member, rest)) = self.cell(node) {
            cells.push(node);
            members.push(member);
            node = rest;
        }
        let ends_well = self.graph.term(node) == rdf::NIL.into();
        if ends_well { &mut self.placed } else { &mut self.not_lists }.extend(cells);
        ends_well.then_some(members)
    }

    fn cell(&self, node: TermId) -> Option<(TermId, TermId)> {
        let graph = self.graph;
        if !self.can_nest(node) || self.not_lists.contains(&node) || graph.outgoing(node).len() != 2
        {
            return None;
        }
        let value = |predicate| graph.objects(node, graph.id(predicate)?).next();
        value(rdf::FIRST).zip(value(rdf::REST))
    }
}

/// Labels for blank nodes, in the order in which they are written.
#[derive(Default)]
pub(super) struct Labels(HashMap<TermId, usize>);

impl Labels {
    pub fn get(&mut self, node: TermId) -> String {
        let next = self.0.len();
        format!("_:b{}", self.0.entry(node).or_insert(next))
    }
}
