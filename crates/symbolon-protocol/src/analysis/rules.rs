//! What the gate's rule for intents adds to the shapes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use symbolon_rdf::oxrdf::{NamedNodeRef, Term};
use symbolon_rdf::vocab::rdf;
use symbolon_shacl::{Constraint, Path, Shape};

use super::case::{Case, compared_predicate};
use super::values::{Kinds, narrow};
use crate::gate::{Gate, Rooting};
use crate::vocab::{a2a, schema};
use crate::{Action, Mode};

/// Where a node stands in its message.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Place {
    /// In a message that is not an intent.
    Free,
    Intent,
    Action,
    Parameter,
    /// Anywhere else in an intent. Such a node may also be one of the three above.
    Beyond,
}

impl Place {
    /// The place of the values of a predicate.
    pub fn through(self, predicate: NamedNodeRef<'_>) -> Self {
        match (self, predicate) {
            (Self::Free, _) => Self::Free,
            (Self::Intent, a2a::ACTION) => Self::Action,
            (Self::Intent, a2a::PARAMETER) => Self::Parameter,
            _ => Self::Beyond,
        }
    }

    /// The predicates that the reading of an intent may take from a node here.
    fn read_predicates(self) -> &'static [NamedNodeRef<'static>] {
        match self {
            Self::Intent => &[rdf::TYPE, a2a::ACTION, a2a::PARAMETER, schema::AGENT],
            Self::Action => &[
                rdf::TYPE,
                schema::OBJECT,
                schema::TARGET,
                schema::RECIPIENT,
                a2a::MODE,
                schema::AGENT,
            ],
            Self::Parameter => &[rdf::TYPE, a2a::PARAM_KEY, a2a::PARAM_VALUE],
            Self::Free | Self::Beyond => &[],
        }
    }

    fn all_read_predicates<'a>() -> impl Iterator<Item = NamedNodeRef<'a>> {
        [Self::Intent, Self::Action, Self::Parameter]
            .into_iter()
            .flat_map(|place| place.read_predicates() as &[NamedNodeRef<'a>])
            .copied()
    }

    /// The type that the reading takes from a node here, besides an action's own.
    pub fn class(self) -> Option<NamedNodeRef<'static>> {
        match self {
            Self::Intent => Some(a2a::INTENT),
            Self::Parameter => Some(a2a::PARAMETER_CLASS),
            _ => None,
        }
    }

    /// Whether the reading takes every value of a predicate, so that no shape need name it.
    pub fn reads_all(self, case: &Case<'_>, predicate: NamedNodeRef<'_>) -> bool {
        match predicate {
            rdf::TYPE => self == Self::Action,
            a2a::PARAM_KEY | a2a::PARAM_VALUE => false,
            schema::OBJECT | schema::TARGET => {
                self == Self::Action
                    && action_of(case).is_some_and(|own| own.target_predicate() == predicate)
            }
            _ => self.read_predicates().contains(&predicate),
        }
    }
}

/// The action of a case in the place of one, if its type is known.
pub(super) fn action_of(case: &Case<'_>) -> Option<Action> {
    match case.types() {
        [Term::NamedNode(class)] => Some(Action::from_type(class)),
        _ => None,
    }
}

/// The predicates that a gate's shapes constrain at each place of an intent.
pub(super) struct Rules<'s>(BTreeMap<Place, BTreeSet<NamedNodeRef<'s>>>);

impl<'s> Rules<'s> {
    pub fn of(gate: &'s Gate) -> Self {
        let mut named = BTreeMap::<_, BTreeSet<_>>::new();
        let mut pending: Vec<_> = gate.roots().map(|(id, _)| (id, Place::Intent)).collect();
        if gate.rooting != Rooting::Selected && gate.takes_intents {
            let is_nested = |shape: &Shape| !shape.targets().iter().all(|t| gate.selects_root(t));
            let nested = gate.linked().filter(|(_, shape)| is_nested(shape));
            pending.extend(nested.map(|(id, _)| (id, Place::Beyond)));
        }
        let mut seen = HashSet::default();
        while let Some((id, place)) = pending.pop() {
            let shape = &gate.shapes[id];
            if shape.is_deactivated() || !seen.insert((id, place)) {
                continue;
            }
            let mut inner = place;
            if let Some(path) = shape.path() {
                let simple = path.as_predicate();
                inner = simple.map_or(Place::Beyond, |predicate| place.through(predicate));
                let at = if simple.is_some() { place } else { Place::Beyond };
                named.entry(at).or_default().extend(predicates(path));
            }
            for constraint in shape.constraints() {
                named.entry(place).or_default().extend(compared_predicate(constraint));
                if matches!(constraint, Constraint::Class(_)) {
                    named.entry(inner).or_default().insert(rdf::TYPE);
                }
                pending.extend(constraint.shapes().map(|id| (id, inner)));
            }
        }
        Self(named)
    }

    fn named(&self, place: Place) -> impl Iterator<Item = NamedNodeRef<'s>> {
        let at = move |(at, _): &(&Place, _)| {
            place == Place::Beyond || [place, Place::Beyond].contains(at)
        };
        self.0.iter().filter(at).flat_map(|(_, named)| named).copied()
    }

    /// Whether an intent that the gate admits can hold this predicate anywhere.
    pub fn may_hold(&self, predicate: NamedNodeRef<'_>) -> bool {
        self.named(Place::Beyond).chain(Place::all_read_predicates()).any(|held| held == predicate)
    }

    /// Adds what is true of a node at this place in every intent that the gate admits.
    pub fn apply(&self, case: &mut Case<'s>, place: Place) {
        let mut read = place.read_predicates().to_vec();
        match place {
            Place::Free => return,
            Place::Intent => {
                case.values.kinds = case.values.kinds & Kinds::IRI;
                case.slot(rdf::TYPE).including(a2a::INTENT);
                case.slot(a2a::ACTION).at_least(1).at_most(1);
                case.slot(schema::AGENT).at_most(1).of_kind(Kinds::IRI);
            }
            Place::Action => {
                case.slot(rdf::TYPE).at_least(1).at_most(1).of_kind(Kinds::IRI);
                let target = action_of(case).map(|action| action.target_predicate());
                for predicate in target.into_iter().chain([schema::RECIPIENT, schema::AGENT]) {
                    case.slot(predicate).at_most(1).of_kind(Kinds::IRI);
                }
                narrow(
                    &mut case.slot(a2a::MODE).each.only,
                    &Mode::ALL.map(|mode| mode.iri().into()),
                );
                read.retain(|&predicate| target.is_none() || place.reads_all(case, predicate));
            }
            Place::Parameter => {
                for predicate in [a2a::PARAM_KEY, a2a::PARAM_VALUE] {
                    case.slot(predicate).at_least(1).at_most(1).of_kind(Kinds::LITERAL);
                }
            }
            Place::Beyond => read.extend(Place::all_read_predicates()),
        }
        if let Some(class) =
            place.class().filter(|_| self.named(place).all(|named| named != rdf::TYPE))
        {
            narrow(&mut case.slot(rdf::TYPE).each.only, &[class.into()]);
        }
        case.close(self.named(place).chain(read).collect());
    }
}

fn predicates(path: &Path) -> Vec<NamedNodeRef<'_>> {
    match path {
        Path::Sequence(parts) | Path::Alternative(parts) => {
            parts.iter().flat_map(predicates).collect()
        }
        Path::Inverse(inner)
        | Path::ZeroOrMore(inner)
        | Path::OneOrMore(inner)
        | Path::ZeroOrOne(inner) => predicates(inner),
        _ => Vec::from_iter(path.as_predicate()),
    }
}
