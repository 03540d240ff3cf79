//! What a proof of compatibility left open, and the message that might show it to be false.

use std::rc::Rc;

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, LimitExceeded};
use symbolon_shacl::{Constraint, Target};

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
    /// Which nodes the way starts from, if not the root.
    pub scope: Option<Rc<Scope<'s>>>,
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
    /// The proof was cut short.
    Limit(LimitExceeded),
}

/// The nodes that a target selects anywhere in a message.
pub(super) struct Scope<'s> {
    pub target: &'s Target,
    /// Ways, each with its innermost step first, by which a witness may put such a node below a root.
    pub entries: Vec<Vec<Step<'s>>>,
    /// Whether the node must also lead to the root.
    pub leads_back: bool,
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
            scope: None,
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
        let entry = match &self.scope {
            None => &[][..],
            Some(scope) => match scope.entries.iter().cycle().nth(attempt as usize) {
                Some(entry) => entry,
                None => return Ok(None),
            },
        };
        // Each way gets the plain first attempt.
        let ways = self.scope.as_ref().map_or(1, |scope| scope.entries.len() as u64);
        let mut generator = Generator::new(model, attempt / ways);
        let given = self.graft.clone().map(|node| (UNNAMED, node));
        let steps = self.trail.len() + entry.len();
        let order = Order { failing: self.failing, given, is_nested: steps > 0, taken: None };
        let Some(mut node) = generator.make(&self.probe, self.place, order)? else {
            return Ok(None);
        };
        let innermost = node.term.clone();
        for (index, step) in self.trail.iter().chain(entry).enumerate() {
            let mut case = Case::clone(&step.case);
            case.slot(step.predicate).at_least(1);
            case.settle();
            let given = Some((step.predicate, node));
            let order = Order { given, is_nested: index + 1 < steps, ..Order::default() };
            let Some(outer) = generator.make(&case, step.place, order)? else { return Ok(None) };
            node = outer;
        }
        if self.scope.as_ref().is_some_and(|scope| scope.leads_back) {
            node = Node { term: innermost, edges: vec![(UNNAMED.into_owned(), node)] };
        }
        Ok(Some(node.to_graph()))
    }
}
