//! What the targets of a gate's linked shapes ask of the nodes that they select.

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;
use symbolon_shacl::{ShapeId, Target};

use super::case::{Case, Demand, Source};
use super::model::Model;
use super::rules::Place;
use super::values::Kinds;
use crate::PinnedProtocol;
use crate::gate::{Gate, Rooting};
use crate::vocab::a2a;

/// A node, as one target selects it.
pub(super) struct Selection<'s> {
    pub target: &'s Target,
    pub demand: Demand<'s>,
    /// Its place, if it is the root.
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'s> {
    Class(TermRef<'s>),
    Node(TermRef<'s>),
    SubjectsOf(NamedNodeRef<'s>),
    ObjectsOf(NamedNodeRef<'s>),
    Other,
}

impl<'s> Key<'s> {
    fn of(target: &'s Target) -> Self {
        match target {
            Target::Class(class) => Self::Class(class.as_ref().into()),
            Target::Node(node) => Self::Node(node.term().as_ref()),
            Target::SubjectsOf(link) => Self::SubjectsOf(link.as_ref()),
            Target::ObjectsOf(link) => Self::ObjectsOf(link.as_ref()),
            _ => Self::Other,
        }
    }
}

/// The distinct targets of a gate's linked shapes, each with the shapes that have it.
pub(super) struct Targets<'s> {
    in_order: Vec<&'s Target>,
    shapes: HashMap<Key<'s>, Vec<ShapeId>>,
}

impl<'s> Targets<'s> {
    pub fn of(gate: &'s Gate) -> Self {
        let mut targets = Self { in_order: Vec::new(), shapes: HashMap::default() };
        for (id, shape) in gate.linked() {
            for target in shape.targets() {
                let shapes = targets.shapes.entry(Key::of(target)).or_default();
                targets.in_order.extend(shapes.is_empty().then_some(target));
                shapes.push(id);
            }
        }
        targets
    }

    pub fn iter(&self) -> impl Iterator<Item = &'s Target> {
        self.in_order.iter().copied()
    }

    pub fn has(&self, target: &'s Target) -> bool {
        self.shapes.contains_key(&Key::of(target))
    }

    fn sources(&self, key: Key<'s>) -> impl Iterator<Item = Source> {
        self.shapes.get(&key).into_iter().flatten().map(|&id| Source::Focus(id))
    }

    /// The shapes that are sure to select a node of the case. Those that select its values are
    /// added to their slots.
    pub fn selecting(&self, case: &mut Case<'s>) -> Vec<Source> {
        let mut sources = Vec::new();
        for (&predicate, slot) in &mut case.slots {
            slot.each.sources.extend(self.sources(Key::ObjectsOf(predicate)));
            if slot.min > 0 || !slot.has.is_empty() {
                sources.extend(self.sources(Key::SubjectsOf(predicate)));
            }
        }
        // The index is keyed by the shapes' own terms, which outlive the case's.
        let by_class: &HashMap<Key<'_>, _> = &self.shapes;
        let typed =
            case.types().iter().filter_map(|class| by_class.get(&Key::Class(class.as_ref())));
        sources.extend(typed.flatten().map(|&id| Source::Focus(id)));
        sources
    }
}

impl<'s> Model<'s> {
    /// What this gate asks of a node that a target selects, whichever gate the target is of.
    pub fn selection(&self, target: &'s Target) -> Selection<'s> {
        let sources = self.targets.sources(Key::of(target)).collect();
        let mut demand = Demand { sources, ..Demand::default() };
        match target {
            Target::Class(class) => demand.selected_by = Some((rdf::TYPE, Some(class.as_ref()))),
            Target::SubjectsOf(predicate) => demand.selected_by = Some((predicate.as_ref(), None)),
            Target::Node(node) => demand.only = Some(vec![node.term().clone()]),
            _ => {}
        }
        if demand.selected_by.is_some() {
            demand.kinds = Kinds::NODE;
        }
        let is_intent = demand.selected_by == Some((rdf::TYPE, Some(a2a::INTENT)))
            && self.gate.rooting != Rooting::Rootless;
        Selection { target, demand, place: if is_intent { Place::Intent } else { Place::Free } }
    }

    /// One selection for each distinct target that can select the root.
    pub fn roots(&self) -> impl Iterator<Item = Selection<'s>> {
        self.targets.iter().filter(|target| self.gate.selects_root(target)).map(|target| {
            let mut root = self.selection(target);
            root.demand.kinds = Kinds::NODE;
            root
        })
    }

    /// The roots of the messages that the protocol is meant for.
    pub fn intended_roots(&self, protocol: &PinnedProtocol) -> Vec<Selection<'s>> {
        let mut roots: Vec<_> = self.roots().collect();
        if protocol.is_for_intents() && protocol.root_classes().is_empty() {
            roots.iter_mut().for_each(|root| root.place = Place::Intent);
        }
        roots
    }
}
