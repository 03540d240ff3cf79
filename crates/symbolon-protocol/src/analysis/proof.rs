//! Showing, constraint by constraint, that what one gate admits another admits too.

use std::rc::Rc;

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{NamedNodeRef, Term};
use symbolon_rdf::vocab::rdf;

use super::Bounded;
use super::case::{Case, Demand, Slot};
use super::gap::{Gap, Need, Step, UNNAMED};
use super::model::Model;
use super::rules::Place;
use super::values::{Kinds, Values};
use crate::vocab::a2a;

/// A list of terms is split into one case each only up to this length.
const MOST_SPLIT: usize = 256;

/// A shape that is reached in many ways reports this many of its gaps for each way after the first.
const MOST_REPEATED: usize = 4;

/// That a node at this place which meets the first demand meets the second.
type Claim<'s> = (Demand<'s>, Demand<'s>, Place);

/// A proof that messages under `from` are admitted under `to`. It stands if it has no gaps.
pub(super) struct Proof<'m, 's> {
    pub from: &'m Model<'s>,
    pub to: &'m Model<'s>,
    /// Claims that are being proved. A recursive shape may rely on them, as validation does.
    assumed: Vec<Claim<'s>>,
    /// How often one has been relied on.
    reliances: u64,
    /// The first gaps of each claim that relied on none.
    settled: HashMap<Claim<'s>, Vec<Gap<'s>>>,
}

impl<'m, 's> Proof<'m, 's> {
    pub fn new(from: &'m Model<'s>, to: &'m Model<'s>) -> Self {
        Self { from, to, assumed: Vec::new(), reliances: 0, settled: HashMap::default() }
    }

    pub fn demand(
        &mut self,
        have: &Demand<'s>,
        want: &Demand<'s>,
        place: Place,
    ) -> Bounded<Vec<Gap<'s>>> {
        let claim = (have.clone(), want.clone(), place);
        let asks_nothing =
            want.sources.is_empty() && (place == Place::Free || have.sources.is_empty());
        if asks_nothing || self.assumed.contains(&claim) {
            self.reliances += u64::from(!asks_nothing);
            return Ok(Vec::new());
        }
        if let Some(gaps) = self.settled.get(&claim) {
            return Ok(gaps.clone());
        }
        self.from.descend(self.assumed.len())?;
        let reliances = self.reliances;
        self.assumed.push(claim);
        let gaps = self.every_case(have, want, place)?;
        if let Some(claim) = self.assumed.pop().filter(|_| self.reliances == reliances) {
            self.settled.insert(claim, gaps.iter().take(MOST_REPEATED).cloned().collect());
        }
        Ok(gaps)
    }

    fn every_case(
        &mut self,
        have: &Demand<'s>,
        want: &Demand<'s>,
        place: Place,
    ) -> Bounded<Vec<Gap<'s>>> {
        // Each target has a proof of its own, but in an intent its shapes also make room for triples.
        let wanted = if place == Place::Free {
            self.to.cases(want)?
        } else {
            self.to.targeted_cases(want)?
        };
        let mut gaps = Vec::new();
        for case in self.from.admitted_cases(have, place)? {
            let parts = if wanted.len() > 1 { split(&case) } else { Vec::new() };
            let mut found = self.any_case(case, &wanted, place)?;
            if !found.is_empty() && parts.len() > 1 {
                found.clear();
                for part in parts {
                    found.extend(self.any_case(part, &wanted, place)?);
                }
            }
            gaps.extend(found);
        }
        Ok(gaps)
    }

    fn any_case(
        &mut self,
        have: Case<'s>,
        wanted: &[Case<'s>],
        place: Place,
    ) -> Bounded<Vec<Gap<'s>>> {
        let (have, mut attempts) = (Rc::new(have), Vec::new());
        for want in wanted {
            let gaps = self.case(&have, want, place)?;
            if gaps.is_empty() {
                return Ok(gaps);
            }
            attempts.push(gaps);
        }
        if self.from.refute_case(&have, place)?.is_some() {
            return Ok(Vec::new());
        }
        attempts.sort_by_key(|gaps| gaps.iter().map(Gap::weight).sum::<usize>());
        let mut attempts = attempts.into_iter();
        let no_branch = || vec![Gap::new(Need::Constraint("sh:or ()".into()), &have, place)];
        let mut gaps = attempts.next().unwrap_or_else(no_branch);
        gaps.extend(attempts.flatten().map(|gap| Gap { is_reported: false, ..gap }));
        Ok(gaps)
    }

    fn case(
        &mut self,
        have: &Rc<Case<'s>>,
        want: &Case<'s>,
        place: Place,
    ) -> Bounded<Vec<Gap<'s>>> {
        let mut gaps = Vec::new();
        // Each gap holds a copy of the case.
        let charge = |gaps: usize| self.from.budget().spend(have.size() * gaps as u64);
        charge(1 + want.values.tests.len() + want.opaque.len() + have.opaque.len())?;
        for &test in &want.values.tests {
            if !have.values.implies(test, &mut self.from.budget())? {
                let need = Need::Constraint(self.to.name_constraint(test));
                gaps.push(Gap { failing: Some(test), ..Gap::new(need, have, place) });
            }
        }
        for predicate in shut_out(have, want) {
            charge(1)?;
            let gap = Gap::counted(Need::Constraint("sh:closed".into()), have, place, predicate, 1);
            gaps.push(Gap { predicate: gap.predicate.filter(|&named| named != UNNAMED), ..gap });
        }
        gaps.extend(self.opaque_gaps(have, want, place)?);
        let own =
            have.slots.keys().filter(|key| place != Place::Free && !want.slots.contains_key(key));
        for &predicate in want.slots.keys().chain(own) {
            let wanted = want.slots.get(&predicate).cloned().unwrap_or_default();
            let found = self.slot(have, predicate, &wanted, place)?;
            self.from.budget().spend(have.size() * found.len() as u64)?;
            gaps.extend(found);
        }
        Ok(gaps)
    }

    fn slot(
        &mut self,
        case: &Rc<Case<'s>>,
        predicate: NamedNodeRef<'s>,
        want: &Slot<'s>,
        place: Place,
    ) -> Bounded<Vec<Gap<'s>>> {
        let (have, inner) = (case.slot_or_default(predicate), place.through(predicate));
        let listed = self.from.listed(&have.each)?;
        let most =
            have.max.into_iter().chain(listed.as_ref().map(|terms| terms.len() as u64)).min();
        let counted = |need, count| Gap::counted(need, case, place, predicate, count);
        let mut gaps = Vec::new();
        if have.min < want.min {
            gaps.push(counted(Need::Constraint(format!("sh:minCount {}", want.min)), 0));
        }
        // A slot that needs as many values as there are to choose from has them all.
        let all =
            listed.as_deref().filter(|terms| have.min >= terms.len() as u64).unwrap_or_default();
        for term in want.has.iter().filter(|term| !have.has.contains(term) && !all.contains(term)) {
            let parameter = if want.shapes.is_empty() { "sh:class" } else { "sh:hasValue" };
            gaps.push(counted(Need::Constraint(format!("{parameter} {}", self.to.name(term))), 0));
        }
        if most == Some(0) {
            return Ok(gaps);
        }
        let mut of_values = Vec::new();
        if let Some(max) = want.max.filter(|&max| most.is_none_or(|most| most > max)) {
            of_values.push(counted(
                Need::Constraint(format!("sh:maxCount {max}")),
                max.saturating_add(1),
            ));
        }
        if !self.has_room(case, predicate, want, place, listed.as_deref())? {
            of_values.push(counted(Need::Room, 1));
            if place.class().is_some() && predicate == rdf::TYPE {
                of_values.push(counted(Need::Room, 2));
            }
        }
        if !of_values.is_empty() && self.from.refute(&have.each, inner)?.is_none() {
            gaps.append(&mut of_values);
        }
        for mut gap in self.demand(&have.each, &want.each, inner)? {
            gap.trail.push(Step { case: Rc::clone(case), place, predicate });
            gaps.push(gap);
        }
        Ok(gaps)
    }

    /// Whether each triple that the first gate's shapes make room for in an intent is either read
    /// or has room under the second.
    fn has_room(
        &self,
        case: &Case<'s>,
        predicate: NamedNodeRef<'s>,
        want: &Slot<'s>,
        place: Place,
        listed: Option<&[Term]>,
    ) -> Bounded<bool> {
        let Some(have) = case.slots.get(&predicate) else { return Ok(true) };
        if place == Place::Free || !want.shapes.is_empty() || place.reads_all(case, predicate) {
            return Ok(true);
        }
        let stays = |class: &Term| {
            want.has.contains(class) || place.class().is_some_and(|read| *class == read.into())
        };
        Ok(match predicate {
            rdf::TYPE if have.shapes.is_empty() => {
                case.classes.iter().all(|&class| stays(&class.into()))
            }
            rdf::TYPE => listed.is_some_and(|classes| classes.iter().all(stays)),
            a2a::PARAM_KEY | a2a::PARAM_VALUE
                if place == Place::Parameter && !have.shapes.is_empty() =>
            {
                self.from
                    .admitted_cases(&have.each, Place::Beyond)?
                    .iter()
                    .all(|case| case.values.are_strings())
            }
            _ => have.shapes.is_empty(),
        })
    }
}

/// The predicates that a node of the first case may have, and the second is closed to.
fn shut_out<'s>(have: &Case<'s>, want: &Case<'s>) -> Vec<NamedNodeRef<'s>> {
    if want.closed.is_none() {
        return Vec::new();
    }
    let possible: Vec<_> = match &have.closed {
        Some(allowed) => allowed.iter().copied().collect(),
        None => have.slots.keys().copied().chain([UNNAMED]).collect(),
    };
    let is_lost = |&predicate: &NamedNodeRef<'s>| {
        let is_barred = have.slot_or_default(predicate).max == Some(0);
        predicate == UNNAMED && have.closed.is_none() || !want.allows(predicate) && !is_barred
    };
    possible.into_iter().filter(is_lost).collect()
}

/// The case in parts that may each fit another branch of a `sh:or`: by term, or else by kind.
fn split<'s>(case: &Case<'s>) -> Vec<Case<'s>> {
    let part = |kinds, only| {
        let mut part =
            Case { values: Values { kinds, only, ..case.values.clone() }, ..case.clone() };
        part.settle();
        part
    };
    match &case.values.only {
        Some(terms) if terms.len() > MOST_SPLIT => Vec::new(),
        Some(terms) => {
            terms.iter().map(|term| part(Kinds::of(term), Some(vec![term.clone()]))).collect()
        }
        None => {
            let kinds = [Kinds::IRI, Kinds::BLANK, Kinds::LITERAL].into_iter();
            kinds
                .filter(|&kind| case.values.kinds.includes(kind))
                .map(|kind| part(kind, None))
                .collect()
        }
    }
}
