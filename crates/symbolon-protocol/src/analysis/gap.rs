//! What a proof of compatibility left open, and the message that might show it to be false.

use std::rc::Rc;

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::rdf;
use symbolon_shacl::Constraint;

use super::Bounded;
use super::case::Case;
use super::generate::{Generator, Node, Order};
use super::model::Model;
use super::rules::Place;

/// Stands for any predicate that no shape names.
pub(super) const UNNAMED: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("https://example.org/unnamed");

/// Something that the second gate asks and the first was not shown to ensure.
#[derive(Clone)]
pub(super) struct Gap<'s> {
    pub need: Need,
    /// The predicate that the need is about, if it is not about the node itself.
    pub predicate: Option<NamedNodeRef<'s>>,
    /// The first gate's case for the node, narrowed to what would show the gap.
    pub probe: Case<'s>,
    pub place: Place,
    /// The test that the node's term would have to fail.
    pub failing: Option<&'s Constraint>,
    /// A node to hang from it by [`UNNAMED`].
    pub graft: Option<Node>,
    /// The way to the node, innermost step first.
    pub trail: Vec<Step<'s>>,
    /// False for a gap to a branch of `sh:or` that is not the nearest. It only guides the search.
    pub is_reported: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Need {
    Constraint(String),
    /// A constraint that is not flattened, so that no message can be made to break just it.
    Opaque(String),
    /// The first gate has a shape for these triples of an intent, and the second has none.
    Room,
    /// The first gate admits roots that this target selects.
    Target(String),
}

#[derive(Clone)]
pub(super) struct Step<'s> {
    pub case: Rc<Case<'s>>,
    pub place: Place,
    pub predicate: NamedNodeRef<'s>,
}

impl<'s> Gap<'s> {
    pub fn new(need: Need, probe: &Case<'s>, place: Place) -> Self {
        let probe = probe.clone();
        Self {
            need,
            predicate: None,
            probe,
            place,
            failing: None,
            graft: None,
            trail: Vec::new(),
            is_reported: true,
        }
    }

    /// A gap that a node with `count` values of the predicate would show.
    pub fn counted(
        need: Need,
        case: &Case<'s>,
        place: Place,
        predicate: NamedNodeRef<'s>,
        count: u64,
    ) -> Self {
        let mut gap = Self { predicate: Some(predicate), ..Self::new(need, case, place) };
        let slot = gap.probe.slot(predicate).at_least(count);
        slot.max = Some(slot.min);
        gap.probe.settle();
        gap
    }

    pub fn path(&self) -> impl Iterator<Item = NamedNodeRef<'s>> {
        self.trail.iter().rev().map(|step| step.predicate).chain(self.predicate)
    }

    /// How far the second case is from the first: another type counts for more than all else.
    pub fn weight(&self) -> usize {
        let is_type = self.trail.is_empty() && self.predicate == Some(rdf::TYPE);
        let is_kind =
            matches!(self.failing, Some(Constraint::Datatype(_) | Constraint::NodeKind(_)));
        usize::from(self.is_reported) * if is_type { 1000 } else { 1 + usize::from(is_kind) }
    }

    /// A message under the first gate that is made to fall into the gap.
    pub fn message(&self, model: &Model<'s>, attempt: u64) -> Bounded<Option<Graph>> {
        let mut generator = Generator::new(model, attempt);
        let given = self.graft.clone().map(|node| (UNNAMED, node));
        let is_nested = !self.trail.is_empty();
        let order = Order { failing: self.failing, given, is_nested, taken: None };
        let mut node = generator.make(&self.probe, self.place, order)?;
        for (index, step) in self.trail.iter().enumerate() {
            let Some(inner) = node else { break };
            let mut case = Case::clone(&step.case);
            case.slot(step.predicate).at_least(1);
            case.settle();
            let is_nested = index + 1 < self.trail.len();
            let order =
                Order { given: Some((step.predicate, inner)), is_nested, ..Order::default() };
            node = generator.make(&case, step.place, order)?;
        }
        Ok(node.as_ref().map(Node::to_graph))
    }
}
