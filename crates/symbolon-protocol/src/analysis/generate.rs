//! Making messages that are likely to conform. The gate has the last word on each.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNodeRef, Term};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, GraphBuilder, Limit};
use symbolon_shacl::Constraint;

use super::Bounded;
use super::case::{Case, Demand, Opaque, Slot};
use super::model::Model;
use super::rules::Place;
use super::samples::{Serial, samples};
use super::values::{Kinds, meets, text_of};

/// Optional values are added only this near the root, so that a recursive shape comes to an end.
const OPTIONAL_DEPTH: usize = 4;

/// A term and what is said of it.
#[derive(Debug, Clone)]
pub(super) struct Node {
    pub term: Term,
    pub edges: Vec<(NamedNode, Node)>,
}

impl Node {
    pub fn leaf(term: impl Into<Term>) -> Self {
        Self { term: term.into(), edges: Vec::new() }
    }

    pub fn to_graph(&self) -> Graph {
        let (mut graph, mut pending) = (GraphBuilder::new(), vec![self]);
        while let Some(Self { term, edges }) = pending.pop() {
            let subject: NamedOrBlankNodeRef<'_> = match term {
                Term::NamedNode(iri) => iri.into(),
                Term::BlankNode(node) => node.into(),
                _ => continue,
            };
            for (predicate, value) in edges {
                graph.add(subject, predicate, &value.term);
            }
            pending.extend(edges.iter().rev().map(|(_, value)| value));
        }
        graph.build()
    }
}

/// What a particular node must be, beyond its case.
#[derive(Default)]
pub(super) struct Order<'s, 'a> {
    /// A test that its term must fail.
    pub failing: Option<&'s Constraint>,
    /// A value that it must have.
    pub given: Option<(NamedNodeRef<'s>, Node)>,
    /// Whether it will be put below another node.
    pub is_nested: bool,
    /// Terms that it must not be.
    pub taken: Option<&'a HashSet<Term>>,
}

/// Makes one message. The first attempt takes the first of every choice; later ones vary.
pub(super) struct Generator<'m, 's> {
    model: &'m Model<'s>,
    attempt: u64,
    choices: u64,
    nodes: u64,
    /// The demands being met, outermost first, with the term chosen for each.
    open: Vec<(Demand<'s>, Option<Term>)>,
    /// What first stood in the way.
    pub obstacle: Option<String>,
    path: Vec<NamedNodeRef<'s>>,
}

impl<'m, 's> Generator<'m, 's> {
    pub fn new(model: &'m Model<'s>, attempt: u64) -> Self {
        Self {
            model,
            attempt,
            choices: 0,
            nodes: 0,
            open: Vec::new(),
            obstacle: None,
            path: Vec::new(),
        }
    }

    /// A number below `count` that follows from the attempt, so that every run is alike.
    fn choose(&mut self, count: usize) -> usize {
        self.choices += 1;
        let mixed = (self.attempt << 32 | self.choices).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mixed = (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32;
        if self.attempt == 0 { 0 } else { (mixed as usize).checked_rem(count).unwrap_or(0) }
    }

    fn fail<T>(&mut self, cause: impl FnOnce() -> String) -> Bounded<Option<T>> {
        let at = self.model.name_path(self.path.iter().copied());
        self.obstacle.get_or_insert_with(|| {
            if at.is_empty() { cause() } else { format!("at {at}: {}", cause()) }
        });
        Ok(None)
    }

    pub fn meet(
        &mut self,
        demand: &Demand<'s>,
        place: Place,
        taken: Option<&HashSet<Term>>,
    ) -> Bounded<Option<Node>> {
        // A node that must lead to another like it leads back to itself.
        let mut alike = self.open.iter().filter(|(outer, _)| outer == demand);
        if let Some((_, Some(term))) = alike.nth(1) {
            return Ok(Some(Node::leaf(term.clone())));
        }
        let mut cases = self.model.admitted_cases(demand, place)?;
        let first = self.choose(cases.len());
        cases.rotate_left(first);
        self.open.push((demand.clone(), None));
        let mut node = None;
        for case in &cases {
            if node.is_none() {
                node = self.make(case, place, Order { taken, ..Order::default() })?;
            }
        }
        self.open.pop();
        Ok(node)
    }

    pub fn make(
        &mut self,
        case: &Case<'s>,
        place: Place,
        mut order: Order<'s, '_>,
    ) -> Bounded<Option<Node>> {
        self.model.descend(self.open.len())?;
        let Some(term) = self.term(case, &order)? else { return Ok(None) };
        if let Some((_, chosen)) = self.open.last_mut() {
            *chosen = Some(term.clone());
        }
        let mut node = Node::leaf(term);
        if node.term.is_literal() {
            return Ok(Some(node));
        }
        let mut slots: Vec<_> = case.slots.iter().collect();
        slots.sort_by_key(|(predicate, _)| **predicate != rdf::TYPE);
        for (&predicate, slot) in slots {
            let given = order.given.take_if(|(key, _)| *key == predicate).map(|(_, value)| value);
            self.path.push(predicate);
            let values = self.fill(slot, place.through(predicate), given);
            self.path.pop();
            let Some(values) = values? else { return Ok(None) };
            node.edges.extend(values.into_iter().map(|value| (predicate.into_owned(), value)));
        }
        copy_equal_values(&mut node, case);
        Ok(Some(node))
    }

    fn term(&mut self, case: &Case<'s>, order: &Order<'s, '_>) -> Bounded<Option<Term>> {
        self.nodes += 1;
        self.model.limits.check(Limit::MessageTriples, self.nodes as usize)?;
        let value = order.taken.map_or(0, HashSet::len) + self.choose(4);
        let serial = Serial { node: self.nodes, value: value as u64 };
        let mut terms = samples(&case.values, order.failing, serial);
        self.model
            .budget()
            .spend(terms.iter().map(|term| 8 + text_of(term).len() as u64 / 32).sum())?;
        if !case.slots.is_empty() {
            // Nested nodes read best as blank ones.
            let best = if self.path.is_empty() && !order.is_nested || !case.classes.is_empty() {
                Kinds::IRI
            } else {
                Kinds::BLANK
            };
            terms.sort_by_key(|term| (term.is_literal(), Kinds::of(term) != best));
        }
        let first = self.choose(2) * self.choose(terms.len());
        terms.rotate_left(first);
        for term in terms {
            let budget = &mut self.model.budget();
            if case.values.passes(&term, budget)?
                && order.taken.is_none_or(|taken| !taken.contains(&term))
                && !order.failing.map_or(Ok(false), |test| meets(&term, test, budget))?
            {
                return Ok(Some(term));
            }
        }
        let tests: Vec<_> =
            case.values.tests.iter().map(|test| self.model.name_constraint(test)).collect();
        self.fail(|| format!("found no value that meets {}", tests.join(" and ")))
    }

    fn fill(
        &mut self,
        slot: &Slot<'s>,
        place: Place,
        given: Option<Node>,
    ) -> Bounded<Option<Vec<Node>>> {
        let mut nodes = Vec::from_iter(given);
        let mut taken: HashSet<_> = nodes.iter().map(|node| node.term.clone()).collect();
        let mut demands: Vec<_> = slot
            .has
            .iter()
            .filter(|term| !taken.contains(term))
            .map(|term| slot.each.of_term(term))
            .collect();
        let most =
            slot.max.unwrap_or(u64::MAX).min(self.model.limits.message_triples as u64) as usize;
        for &(source, count) in &slot.wishes {
            let mut demand = slot.each.clone();
            demand.sources.insert(source);
            let room = most.saturating_sub(nodes.len() + demands.len());
            match demands.last_mut() {
                Some(shared) if room == 0 => _ = shared.sources.insert(source),
                _ => demands.extend(std::iter::repeat_n(demand, room.min(count as usize))),
            }
        }
        let optional =
            self.path.len() <= OPTIONAL_DEPTH && !slot.shapes.is_empty() && self.choose(3) == 1;
        let (needed, wanted) =
            ((slot.min as usize).max(nodes.len() + demands.len()), most.min(optional.into()));
        let mut demands = demands.into_iter();
        while nodes.len() < needed.max(wanted) {
            let demand = demands.next();
            match self.meet(demand.as_ref().unwrap_or(&slot.each), place, Some(&taken))? {
                Some(node) if taken.insert(node.term.clone()) => nodes.push(node),
                _ if nodes.len() >= needed => break,
                _ => return self.fail(|| format!("found no {needed} different values")),
            }
        }
        Ok(Some(nodes))
    }
}

/// Gives both predicates of each `sh:equals` the values of the first that has any.
fn copy_equal_values(node: &mut Node, case: &Case<'_>) {
    for opaque in &case.opaque {
        if let Opaque::Constraint(Some(own), Constraint::Equals(other)) = *opaque {
            let has_own = node.edges.iter().any(|(predicate, _)| *predicate == own);
            let (from, to) = if has_own { (own, other.as_ref()) } else { (other.as_ref(), own) };
            let values = node.edges.iter().filter(|(predicate, _)| *predicate == from);
            let copies: Vec<_> = values
                .map(|(_, value)| (to.into_owned(), Node::leaf(value.term.clone())))
                .collect();
            node.edges.retain(|(predicate, _)| *predicate != to || to == from);
            node.edges.extend(copies);
        }
    }
}
