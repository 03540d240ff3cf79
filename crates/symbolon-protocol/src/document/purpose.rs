//! What a protocol is for, as its request shapes say.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Budget, Limit, LimitExceeded, Limits};
use symbolon_shacl::{Constraint, Path, Shape, ShapeId, Shapes, Target};

use crate::Action;
use crate::gate::{Gate, Rooting};
use crate::vocab::a2a;

/// The way from an intent to the type of its action. Each step has one value, by the gate's rules.
const TO_ACTION_TYPE: [NamedNodeRef<'_>; 2] = [a2a::ACTION, rdf::TYPE];

#[derive(Debug)]
pub(super) struct Purpose {
    pub intents: bool,
    pub actions: Vec<Action>,
    pub root_classes: Vec<NamedNode>,
}

impl Purpose {
    pub fn of(requests: &Gate, limits: &Limits) -> Result<Self, LimitExceeded> {
        let mut search = Search::new(&requests.shapes, limits);
        let (mut intents, mut types, mut classes) = (false, None, BTreeSet::new());
        for (id, shape) in requests.roots() {
            let named = search.allowed(id, &TO_ACTION_TYPE)?;
            let mut own: BTreeSet<_> = target_classes(shape).collect();
            if let Rooting::ByClass(named) = &requests.rooting {
                own.retain(|class| named.iter().any(|root| root == class));
            }
            if own.is_empty() {
                own = search.allowed(id, &[rdf::TYPE])?.unwrap_or_default();
            }
            let is_by_action = named.is_some() && requests.rooting == Rooting::Selected;
            if own.remove(&a2a::INTENT) || is_by_action {
                intents = true;
                types = both(types, named);
            }
            classes.append(&mut own);
        }
        let mut actions: Vec<_> = types.into_iter().flatten().map(Action::from_type).collect();
        actions.sort();
        let root_classes = classes.into_iter().map(NamedNodeRef::into_owned).collect();
        Ok(Self { intents, actions, root_classes })
    }

    pub fn route_types(&self) -> impl Iterator<Item = NamedNodeRef<'_>> {
        let classes = self.root_classes.iter().map(NamedNode::as_ref);
        self.actions.iter().map(Action::type_iri).chain(classes)
    }
}

pub(crate) fn target_classes(shape: &Shape) -> impl Iterator<Item = NamedNodeRef<'_>> {
    shape.targets().iter().filter_map(|target| match target {
        Target::Class(class) => Some(class.as_ref()),
        _ => None,
    })
}

/// The IRIs that are allowed somewhere; `None` if any is.
type Allowed<'s> = Option<BTreeSet<NamedNodeRef<'s>>>;

fn both<'s>(left: Allowed<'s>, right: Allowed<'s>) -> Allowed<'s> {
    match (left, right) {
        (Some(left), Some(right)) => Some(&left & &right),
        (left, right) => left.or(right),
    }
}

/// What is left of `way` after a shape's path, if the path leads along it.
fn after<'w>(shape: &Shape, way: &'w [NamedNodeRef<'w>]) -> Option<&'w [NamedNodeRef<'w>]> {
    let steps = match shape.path() {
        None => &[],
        Some(Path::Sequence(steps)) => &steps[..],
        Some(step) => std::slice::from_ref(step),
    };
    let (head, rest) = way.split_at_checked(steps.len())?;
    steps.iter().map(Path::as_predicate).eq(head.iter().copied().map(Some)).then_some(rest)
}

/// Finds the values that shapes allow at the end of a way of single-valued steps.
struct Search<'s> {
    shapes: &'s Shapes,
    /// By shape and length of way: every way here ends in `rdf:type`.
    known: HashMap<(ShapeId, usize), Allowed<'s>>,
    budget: Budget,
    /// How much deeper it may go. A long cycle of shapes is not nesting, but would fill the stack.
    levels: usize,
}

impl<'s> Search<'s> {
    fn new(shapes: &'s Shapes, limits: &Limits) -> Self {
        Self {
            shapes,
            known: HashMap::default(),
            budget: limits.budget(Limit::ValidationSteps, 0),
            levels: 2 * limits.nesting,
        }
    }

    fn allowed(
        &mut self,
        id: ShapeId,
        way: &[NamedNodeRef<'_>],
    ) -> Result<Allowed<'s>, LimitExceeded> {
        let key = (id, way.len());
        if self.levels > 0 && !self.known.contains_key(&key) {
            // A shape that comes back to itself adds nothing.
            self.known.insert(key, None);
            let shape = self.shapes.get(id).filter(|shape| !shape.is_deactivated());
            if let Some((shape, rest)) = shape.and_then(|shape| Some((shape, after(shape, way)?))) {
                let mut allowed = None;
                self.levels -= 1;
                for constraint in shape.constraints() {
                    allowed = both(allowed, self.allowed_by(constraint, rest)?);
                }
                self.levels += 1;
                self.known.insert(key, allowed);
            }
        }
        let allowed = self.known.get(&key).and_then(Option::as_ref);
        self.budget.spend(1 + allowed.map_or(0, BTreeSet::len) as u64)?;
        Ok(allowed.cloned())
    }

    fn allowed_by(
        &mut self,
        constraint: &'s Constraint,
        way: &[NamedNodeRef<'_>],
    ) -> Result<Allowed<'s>, LimitExceeded> {
        let iris = |terms: &'s [Term]| {
            Some(BTreeSet::from_iter(terms.iter().filter_map(|term| match term {
                Term::NamedNode(iri) => Some(iri.as_ref()),
                _ => None,
            })))
        };
        Ok(match constraint {
            Constraint::HasValue(value) if way.is_empty() => {
                iris(std::slice::from_ref(value.term()))
            }
            Constraint::In(values) if way.is_empty() => iris(values.members()),
            Constraint::Class(class) if way == [rdf::TYPE] => Some([class.as_ref()].into()),
            Constraint::Node(inner) | Constraint::Property(inner) => self.allowed(*inner, way)?,
            Constraint::QualifiedMinCount(qualifier, 1..) => self.allowed(qualifier.shape, way)?,
            Constraint::And(members) => members
                .iter()
                .try_fold(None, |all, &member| Ok(both(all, self.allowed(member, way)?)))?,
            Constraint::Or(members) | Constraint::Xone(members) => {
                let mut any = BTreeSet::new();
                for &member in members {
                    let Some(allowed) = self.allowed(member, way)? else { return Ok(None) };
                    any.extend(allowed);
                }
                Some(any)
            }
            _ => None,
        })
    }
}

/// Whether some shape that applies to the action demands a value for its target.
pub(super) fn needs_target(requests: &Gate, action: &Action) -> bool {
    let to_target = [a2a::ACTION, action.target_predicate()];
    let mut search = Search::new(&requests.shapes, &Limits::local());
    let mut pending: Vec<_> = requests.roots().map(|(id, _)| (id, &to_target[..])).collect();
    let mut seen = HashSet::default();
    while let Some((id, way)) = pending.pop() {
        let shape = requests.shapes.get(id).filter(|shape| !shape.is_deactivated());
        let Some((shape, rest)) = shape.and_then(|shape| Some((shape, after(shape, way)?))) else {
            continue;
        };
        let to_type = TO_ACTION_TYPE.get(TO_ACTION_TYPE.len() - rest.len()..).unwrap_or_default();
        let mut fits = |member| {
            let allowed = search.allowed(member, to_type).ok().flatten();
            allowed.is_none_or(|types| types.contains(&action.type_iri()))
        };
        for constraint in shape.constraints() {
            let applying: Vec<_> = match constraint {
                Constraint::MinCount(1..) | Constraint::HasValue(_) if rest.is_empty() => {
                    return true;
                }
                Constraint::Node(_) | Constraint::Property(_) | Constraint::And(_) => {
                    constraint.shapes().collect()
                }
                Constraint::Or(members) | Constraint::Xone(members) => {
                    let fitting: Vec<_> = members.iter().copied().filter(|&m| fits(m)).collect();
                    if fitting.len() == 1 { fitting } else { Vec::new() }
                }
                _ => Vec::new(),
            };
            let fresh = applying.into_iter().filter(|&next| seen.insert((next, rest.len())));
            pending.extend(fresh.map(|next| (next, rest)));
        }
    }
    false
}
