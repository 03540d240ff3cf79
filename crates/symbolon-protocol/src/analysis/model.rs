//! Flattening the shapes of a gate into cases.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeSet;

use foldhash::HashSet;
use symbolon_rdf::oxrdf::Term;
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Budget, Limit, Limits, Prefixes};
use symbolon_shacl::{Constraint, ShapeId};

use super::Bounded;
use super::case::{Case, Demand, Opaque, Source, is_collective};
use super::plain::PlainShapes;
use super::rules::{Place, Rules};
use super::targets::Targets;
use super::values::Values;
use crate::PinnedProtocol;
use crate::gate::{Gate, Rooting};

/// Each `sh:or` on a node multiplies its cases. Past this many, one is left opaque.
const MOST_CASES: usize = 256;

/// The shapes of one gate, with an allowance of work for reasoning about them.
pub(super) struct Model<'s> {
    pub gate: &'s Gate,
    pub prefixes: &'s Prefixes,
    pub limits: &'s Limits,
    pub rules: Rules<'s>,
    pub targets: Targets<'s>,
    triples: usize,
    budget: RefCell<Budget>,
}

/// A case that is being put together.
#[derive(Clone, Default)]
struct Draft<'s> {
    case: Case<'s>,
    pending: Vec<Source>,
    /// A shape that is met again at the same node adds nothing.
    seen: HashSet<Source>,
    choices: Vec<&'s Constraint>,
}

impl<'s> Model<'s> {
    pub fn new(protocol: &'s PinnedProtocol, gate: &'s Gate, limits: &'s Limits) -> Self {
        Self::over(gate, protocol.abbreviations(), protocol.graph().len(), limits)
    }

    pub fn of_shapes(shapes: &'s PlainShapes, limits: &'s Limits) -> Self {
        Self::over(&shapes.gate, &shapes.prefixes, shapes.triples, limits)
    }

    /// The same shapes, with a new allowance.
    pub fn fresh(&self) -> Self {
        Self::over(self.gate, self.prefixes, self.triples, self.limits)
    }

    fn over(gate: &'s Gate, prefixes: &'s Prefixes, triples: usize, limits: &'s Limits) -> Self {
        let budget = limits.budget(Limit::ValidationSteps, triples).into();
        let (rules, targets) = (Rules::of(gate), Targets::of(gate));
        Self { gate, prefixes, limits, rules, targets, triples, budget }
    }

    pub fn budget(&self) -> RefMut<'_, Budget> {
        self.budget.borrow_mut()
    }

    /// Charges for going one level down, and fails past the limit on nesting.
    pub fn descend(&self, depth: usize) -> Bounded<usize> {
        self.budget().spend(8)?;
        self.limits.check(Limit::Nesting, depth).map(|()| depth + 1)
    }

    /// The cases of a node in a message that the gate admits, with what its rules add.
    pub fn admitted_cases(&self, demand: &Demand<'s>, place: Place) -> Bounded<Vec<Case<'s>>> {
        let mut cases = Vec::new();
        for case in self.targeted_cases(demand)? {
            for mut case in self.by_action(case, place)? {
                self.rules.apply(&mut case, place);
                self.budget().spend(case.size())?;
                case.settle();
                case.values.settle(&mut self.budget())?;
                cases.push(case);
            }
        }
        Ok(cases)
    }

    /// An action has one type, so a list of them is a choice.
    fn by_action(&self, case: Case<'s>, place: Place) -> Bounded<Vec<Case<'s>>> {
        if place == Place::Action && case.types().is_empty() {
            let types = self.listed(&case.slot_or_default(rdf::TYPE).each)?;
            if let Some(types) = types.filter(|types| (1..MOST_CASES).contains(&types.len())) {
                let typed = |class| {
                    let mut case = case.clone();
                    case.slot(rdf::TYPE).including(class);
                    case
                };
                return Ok(types.into_iter().map(typed).collect());
            }
        }
        Ok(vec![case])
    }

    /// Every term that can meet a demand, if they can be listed.
    pub fn listed(&self, demand: &Demand<'s>) -> Bounded<Option<Vec<Term>>> {
        let mut terms = Vec::new();
        for mut case in self.cases(demand)? {
            case.values.settle(&mut self.budget())?;
            let Some(only) = case.values.only else { return Ok(None) };
            terms.extend(only);
        }
        let mut seen = HashSet::default();
        terms.retain(|term| seen.insert(term.clone()));
        Ok(Some(terms))
    }

    /// A node meets the demand exactly if it meets one of these.
    pub fn cases(&self, demand: &Demand<'s>) -> Bounded<Vec<Case<'s>>> {
        self.flatten(demand, false)
    }

    /// The same, with the shapes that are sure to select the node where the gate checks every node.
    pub fn targeted_cases(&self, demand: &Demand<'s>) -> Bounded<Vec<Case<'s>>> {
        self.flatten(demand, self.gate.rooting != Rooting::Selected)
    }

    fn flatten(&self, demand: &Demand<'s>, with_targets: bool) -> Bounded<Vec<Case<'s>>> {
        let pending = demand.sources.iter().rev().copied().collect();
        let case =
            Case { has_hierarchy: self.gate.rooting == Rooting::Rootless, ..Case::new(demand) };
        let mut drafts = vec![Draft { case, pending, ..Draft::default() }];
        let mut cases = Vec::new();
        while let Some(mut draft) = drafts.pop() {
            while let Some(source) = draft.pending.pop() {
                self.take_in(&mut draft, source)?;
            }
            self.budget().spend(draft.case.size() + draft.seen.len() as u64)?;
            if with_targets {
                draft.pending = self.targets.selecting(&mut draft.case);
                draft.pending.retain(|source| !draft.seen.contains(source));
                if !draft.pending.is_empty() {
                    drafts.push(draft);
                    continue;
                }
            }
            match draft.choices.pop() {
                None => cases.push(draft.case),
                Some(choice)
                    if cases.len() + drafts.len() + choice.shapes().count() > MOST_CASES =>
                {
                    draft.case.opaque.push(Opaque::Constraint(None, choice));
                    drafts.push(draft);
                }
                Some(choice) => {
                    let branch = |id| Draft { pending: vec![Source::Focus(id)], ..draft.clone() };
                    drafts.extend(Vec::from_iter(choice.shapes()).into_iter().rev().map(branch));
                }
            }
        }
        Ok(cases)
    }

    fn take_in(&self, draft: &mut Draft<'s>, source: Source) -> Bounded<()> {
        let (Source::Focus(id) | Source::Value(id) | Source::Along(id, _) | Source::Midway(id, _)) =
            source;
        let shape = &self.gate.shapes[id];
        let is_inclusion =
            |next: &&Constraint| matches!(next, Constraint::Class(_) | Constraint::HasValue(_));
        let inclusions = shape.constraints().iter().filter(is_inclusion).count();
        let comparisons = inclusions * (inclusions + draft.seen.len()) / 4;
        self.budget().spend((4 + 2 * shape.constraints().len() + comparisons) as u64)?;
        if shape.is_deactivated() || !draft.seen.insert(source) {
            return Ok(());
        }
        match (source, shape.path()) {
            (Source::Along(_, step), _) => draft.case.wish_along(id, shape, step),
            (Source::Midway(_, step), _) => draft.case.pass_on(id, shape, step),
            (Source::Focus(_), Some(path)) => match path.as_predicate() {
                Some(predicate) => draft.case.add_property(id, shape, predicate),
                None => {
                    draft.case.opaque.push(Opaque::Shape(id));
                    draft.case.pass_on(id, shape, 0);
                    draft.case.wish_along(id, shape, 0);
                }
            },
            (_, path) => {
                let of_each =
                    |constraint: &&Constraint| path.is_none() || !is_collective(constraint);
                shape.constraints().iter().filter(of_each).for_each(|next| draft.constrain(next));
            }
        }
        Ok(())
    }
}

impl<'s> Draft<'s> {
    fn constrain(&mut self, constraint: &'s Constraint) {
        let opaque = Opaque::Constraint(None, constraint);
        match constraint {
            _ if Values::is_test(constraint) => self.case.values.add(constraint),
            Constraint::Class(class) => {
                self.case.classes.push(class.as_ref());
                self.case.slot(rdf::TYPE).including(class.as_ref());
            }
            Constraint::Closed(allowed) => {
                let predicates = allowed.members().iter().filter_map(|member| match member {
                    Term::NamedNode(predicate) => Some(predicate.as_ref()),
                    _ => None,
                });
                self.case.close(BTreeSet::from_iter(predicates));
            }
            Constraint::Node(_) | Constraint::Property(_) | Constraint::And(_) => {
                self.pending.extend(constraint.shapes().map(|id: ShapeId| Source::Focus(id)));
            }
            Constraint::Or(_) => self.choices.push(constraint),
            Constraint::Xone(_) => {
                self.choices.push(constraint);
                self.case.opaque.push(opaque);
            }
            _ => self.case.opaque.push(opaque),
        }
    }
}
