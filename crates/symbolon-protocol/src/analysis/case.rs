//! One way for a node to conform.

use std::collections::{BTreeMap, BTreeSet};

use symbolon_rdf::oxrdf::{NamedNodeRef, Term};
use symbolon_rdf::vocab::{rdf, rdfs};
use symbolon_shacl::{Constraint, Path, Shape, ShapeId};

use super::values::{Kinds, Values, narrow};

/// A shape, and the part that a node plays in it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Source {
    /// The node is its focus.
    Focus(ShapeId),
    /// The node is one of the values at the end of its path.
    Value(ShapeId),
    /// The node is this many steps along the route of its path. This only guides the making of
    /// messages, and proves nothing.
    Along(ShapeId, usize),
    /// The node is any of those that lie this many steps along its sequence of predicates.
    Midway(ShapeId, usize),
}

/// All that is asked of a node, before its shapes are flattened.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Demand<'s> {
    pub sources: BTreeSet<Source>,
    pub kinds: Kinds,
    pub only: Option<Vec<Term>>,
    /// Of a root, what its target implies: a predicate that it has, and perhaps the value.
    pub selected_by: Option<(NamedNodeRef<'s>, Option<NamedNodeRef<'s>>)>,
}

impl Demand<'_> {
    /// The same demand, of this one term.
    pub fn of_term(&self, term: &Term) -> Self {
        let mut demand = self.clone();
        narrow(&mut demand.only, std::slice::from_ref(term));
        demand
    }
}

/// What is asked of the values of one predicate.
#[derive(Debug, Clone, Default)]
pub(super) struct Slot<'s> {
    pub min: u64,
    pub max: Option<u64>,
    /// Terms that are among the values.
    pub has: Vec<Term>,
    pub each: Demand<'s>,
    /// The property shapes that have this predicate as their path.
    pub shapes: Vec<&'s Shape>,
    /// That this many values should also conform to a source. It guides, and proves nothing.
    pub wishes: Vec<(Source, u64)>,
}

impl<'s> Slot<'s> {
    /// Takes in a property shape, but for the collective constraints that a slot cannot hold.
    pub fn take_in(&mut self, id: ShapeId, shape: &'s Shape) {
        self.shapes.push(shape);
        self.each.sources.insert(Source::Value(id));
        for constraint in shape.constraints() {
            match constraint {
                Constraint::MinCount(count) => _ = self.at_least(*count),
                Constraint::MaxCount(count) => _ = self.at_most(*count),
                Constraint::HasValue(value) => _ = self.including(value.term().clone()),
                Constraint::QualifiedMinCount(qualifier, count) => {
                    self.wishes.push((Source::Focus(qualifier.shape), *count));
                }
                _ => {}
            }
        }
    }

    /// All that is asked or wished of a value, for a slot that is to have just one.
    pub fn sole_value(&self) -> Demand<'s> {
        let mut demand = self.each.clone();
        demand.sources.extend(self.wishes.iter().map(|&(source, _)| source));
        demand
    }

    pub fn at_least(&mut self, count: u64) -> &mut Self {
        self.min = self.min.max(count);
        self
    }

    pub fn at_most(&mut self, count: u64) -> &mut Self {
        self.max = Some(count.min(self.max.unwrap_or(count)));
        self
    }

    pub fn of_kind(&mut self, kinds: Kinds) -> &mut Self {
        self.each.kinds = self.each.kinds & kinds;
        self
    }

    pub fn including(&mut self, term: impl Into<Term>) -> &mut Self {
        let term = term.into();
        if !self.has.contains(&term) {
            self.has.push(term);
        }
        self
    }
}

/// A constraint that is not flattened. It can only be recognised when it is met again.
#[derive(Debug, Clone, Copy)]
pub(super) enum Opaque<'s> {
    /// A property shape whose path is more than a predicate.
    Shape(ShapeId),
    /// A constraint on the node, or on all the values of this predicate together.
    Constraint(Option<NamedNodeRef<'s>>, &'s Constraint),
}

impl Opaque<'_> {
    /// Whether the gate may count some triple of an intent as constrained because of it.
    pub fn makes_room(&self) -> bool {
        !matches!(self, Self::Constraint(_, Constraint::Not(_) | Constraint::UniqueLang))
    }
}

/// A conjunction of constraints on one node.
#[derive(Debug, Clone, Default)]
pub(super) struct Case<'s> {
    pub values: Values<'s>,
    pub slots: BTreeMap<NamedNodeRef<'s>, Slot<'s>>,
    /// The values of `sh:class`. With no `rdfs:subClassOf` in a message, each is a type that the
    /// node has, and so it is in the slot of `rdf:type` too.
    pub classes: Vec<NamedNodeRef<'s>>,
    /// The only predicates that the node may have.
    pub closed: Option<BTreeSet<NamedNodeRef<'s>>>,
    pub opaque: Vec<Opaque<'s>>,
    /// Whether it may have `rdfs:subClassOf`, as plain data may and a message may not.
    pub has_hierarchy: bool,
}

impl<'s> Case<'s> {
    pub fn new(demand: &Demand<'s>) -> Self {
        let values = Values { tests: Vec::new(), kinds: demand.kinds, only: demand.only.clone() };
        let mut case = Self { values, ..Self::default() };
        if let Some((predicate, value)) = demand.selected_by {
            value.into_iter().fold(case.slot(predicate).at_least(1), Slot::including);
        }
        case
    }

    pub fn slot(&mut self, predicate: NamedNodeRef<'s>) -> &mut Slot<'s> {
        self.slots.entry(predicate).or_default()
    }

    /// The slot of a predicate, whether or not a shape names it.
    pub fn slot_or_default(&self, predicate: NamedNodeRef<'s>) -> Slot<'s> {
        let unnamed = || Slot { max: (!self.allows(predicate)).then_some(0), ..Slot::default() };
        self.slots.get(&predicate).cloned().unwrap_or_else(unnamed)
    }

    pub fn allows(&self, predicate: NamedNodeRef<'s>) -> bool {
        (self.has_hierarchy || predicate != rdfs::SUB_CLASS_OF)
            && self.closed.as_ref().is_none_or(|allowed| allowed.contains(&predicate))
    }

    /// The types that the node is sure to have.
    pub fn types(&self) -> &[Term] {
        self.slots.get(&rdf::TYPE).map_or(&[], |slot| &slot.has)
    }

    pub fn close(&mut self, allowed: BTreeSet<NamedNodeRef<'s>>) {
        self.closed = Some(self.closed.as_ref().map(|before| before & &allowed).unwrap_or(allowed));
    }

    /// About how much work a copy is.
    pub fn size(&self) -> u64 {
        let listed = self.values.only.as_ref().map_or(0, Vec::len);
        let closed = self.closed.as_ref().map_or(0, BTreeSet::len);
        (8 + listed + closed + 8 * self.slots.len() + self.values.tests.len() + self.opaque.len())
            as u64
    }

    /// Takes in what a property shape says of the values of its predicate together.
    pub fn add_property(&mut self, id: ShapeId, shape: &'s Shape, predicate: NamedNodeRef<'s>) {
        self.slot(predicate).take_in(id, shape);
        let beyond = shape.constraints().iter().filter(|next| is_beyond_slots(next));
        self.opaque.extend(beyond.map(|next| Opaque::Constraint(Some(predicate), next)));
    }

    /// Takes in what a shape with a sequence of predicates means for every node on the way: all the
    /// values that the node leads to are among those at the end.
    pub fn pass_on(&mut self, id: ShapeId, shape: &'s Shape, step: usize) {
        let Some(Path::Sequence(steps)) = shape.path() else { return };
        let predicates: Option<Vec<_>> = steps.iter().map(Path::as_predicate).collect();
        let Some(&predicate) = predicates.as_ref().and_then(|all| all.get(step)) else { return };
        let slot = self.slot(predicate);
        if step + 1 < steps.len() {
            slot.each.sources.insert(Source::Midway(id, step + 1));
            return;
        }
        slot.each.sources.insert(Source::Value(id));
        for constraint in shape.constraints() {
            if let Constraint::MaxCount(count) = constraint {
                slot.at_most(*count);
            }
        }
    }

    /// Wishes for the next step on the route of a path, if its shape needs a value at the end.
    pub fn wish_along(&mut self, id: ShapeId, shape: &'s Shape, step: usize) {
        let steps = shape.path().and_then(route).unwrap_or_default();
        let Some(&predicate) = steps.get(step) else { return };
        let (slot, is_last) = (self.slot(predicate), step + 1 == steps.len());
        for constraint in shape.constraints() {
            match constraint {
                Constraint::MinCount(count) if is_last => {
                    slot.wishes.push((Source::Value(id), *count))
                }
                Constraint::HasValue(value) if is_last => _ = slot.including(value.term().clone()),
                Constraint::MinCount(1..) | Constraint::HasValue(_) => {
                    slot.wishes.push((Source::Along(id, step + 1), 1));
                }
                _ => {}
            }
        }
    }

    /// Draws the consequences that the constraints have for one another.
    pub fn settle(&mut self) {
        if self.slots.values().any(|slot| slot.min > 0 || !slot.has.is_empty()) {
            self.values.kinds = self.values.kinds & Kinds::NODE;
        }
        if self.values.kinds == Kinds::LITERAL {
            self.close(BTreeSet::new());
        }
        let barred: Vec<_> = self.slots.keys().copied().filter(|&key| !self.allows(key)).collect();
        for predicate in barred {
            self.slot(predicate).at_most(0);
        }
        for slot in self.slots.values_mut().filter(|slot| !slot.has.is_empty()) {
            let known = slot.has.len() as u64;
            if slot.at_least(known).max == Some(known) {
                narrow(&mut slot.each.only, &slot.has);
            }
        }
    }
}

/// The predicates of one way to follow a path from subject to object, as a message must.
pub(super) fn route(path: &Path) -> Option<Vec<NamedNodeRef<'_>>> {
    match path {
        Path::Sequence(parts) => {
            Some(parts.iter().map(route).collect::<Option<Vec<_>>>()?.concat())
        }
        Path::Alternative(parts) => parts.iter().find_map(route),
        Path::OneOrMore(inner) => route(inner),
        Path::ZeroOrMore(_) | Path::ZeroOrOne(_) => Some(Vec::new()),
        _ => path.as_predicate().map(|predicate| vec![predicate]),
    }
}

/// Whether a constraint of a property shape is about its values together, and not about each.
pub(super) fn is_collective(constraint: &Constraint) -> bool {
    matches!(
        constraint,
        Constraint::MinCount(_) | Constraint::MaxCount(_) | Constraint::HasValue(_)
    ) || is_beyond_slots(constraint)
}

/// Whether it is collective, and a [`Slot`] cannot hold it.
pub(super) fn is_beyond_slots(constraint: &Constraint) -> bool {
    matches!(
        constraint,
        Constraint::UniqueLang
            | Constraint::QualifiedMinCount(..)
            | Constraint::QualifiedMaxCount(..)
    ) || compared_predicate(constraint).is_some()
}

/// The other predicate of a property pair.
pub(super) fn compared_predicate(constraint: &Constraint) -> Option<NamedNodeRef<'_>> {
    match constraint {
        Constraint::Equals(other)
        | Constraint::Disjoint(other)
        | Constraint::LessThan(other)
        | Constraint::LessThanOrEquals(other) => Some(other.as_ref()),
        _ => None,
    }
}
