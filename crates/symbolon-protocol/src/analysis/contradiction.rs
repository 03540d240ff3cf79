//! Proofs that no node can meet a case.

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_shacl::{Constraint, Shape};

use super::Bounded;
use super::case::{Case, Demand, Slot};
use super::model::Model;
use super::ranges::{are_unordered, leave_nothing};
use super::rules::Place;
use super::values::{Kinds, Values};

/// Constraints that cannot all hold, and the way to them.
pub(super) struct Contradiction<'s> {
    pub path: Vec<NamedNodeRef<'s>>,
    pub cause: String,
}

/// The demands that enclose the one in hand. Meeting one again proves nothing.
type Open<'s> = Vec<(Demand<'s>, Place)>;

impl<'s> Model<'s> {
    pub fn explain(&self, Contradiction { path, cause }: Contradiction<'s>) -> String {
        if path.is_empty() { cause } else { format!("at {}: {cause}", self.name_path(path)) }
    }

    /// Why no node can meet a demand, if that can be shown.
    pub fn refute(&self, demand: &Demand<'s>, place: Place) -> Bounded<Option<Contradiction<'s>>> {
        self.refute_within(demand, place, &mut Open::new())
    }

    /// Why no node can meet a case, if that can be shown.
    pub fn refute_case(&self, case: &Case<'s>, place: Place) -> Bounded<Option<Contradiction<'s>>> {
        self.refute_case_within(case, place, &mut Open::new())
    }

    /// The admitted cases that are not refuted.
    pub fn possible_cases(&self, demand: &Demand<'s>, place: Place) -> Bounded<Vec<Case<'s>>> {
        let mut possible = Vec::new();
        for case in self.admitted_cases(demand, place)? {
            if self.refute_case(&case, place)?.is_none() {
                possible.push(case);
            }
        }
        Ok(possible)
    }

    fn refute_within(
        &self,
        demand: &Demand<'s>,
        place: Place,
        open: &mut Open<'s>,
    ) -> Bounded<Option<Contradiction<'s>>> {
        let question = (demand.clone(), place);
        if open.contains(&question) {
            return Ok(None);
        }
        self.descend(open.len())?;
        open.push(question);
        let mut found =
            Some(Contradiction { path: Vec::new(), cause: "sh:or has no members".into() });
        for case in self.admitted_cases(demand, place)?.iter().rev() {
            found = self.refute_case_within(case, place, open)?;
            if found.is_none() {
                break;
            }
        }
        open.pop();
        Ok(found)
    }

    fn refute_case_within(
        &self,
        case: &Case<'s>,
        place: Place,
        open: &mut Open<'s>,
    ) -> Bounded<Option<Contradiction<'s>>> {
        if let Some(cause) = self.refute_values(&case.values)? {
            return Ok(Some(Contradiction { path: Vec::new(), cause }));
        }
        for (&predicate, slot) in &case.slots {
            if let Some(cause) = slot.shapes.iter().find_map(|shape| refute_qualified(shape, slot))
            {
                return Ok(Some(Contradiction { path: vec![predicate], cause }));
            }
        }
        for (&predicate, slot) in case.slots.iter().filter(|(_, slot)| slot.min > 0) {
            let mut found = if case.allows(predicate) {
                self.refute_count(slot)?
            } else {
                Some("it is required, but sh:closed or the gate does not allow it".to_owned())
            }
            .map(|cause| Contradiction { path: Vec::new(), cause });
            let of_terms = slot.has.iter().map(|term| slot.each.of_term(term));
            for demand in [slot.each.clone()].into_iter().chain(of_terms) {
                if found.is_none() {
                    found = self.refute_within(&demand, place.through(predicate), open)?;
                }
            }
            if let Some(mut found) = found {
                found.path.insert(0, predicate);
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    fn refute_count(&self, slot: &Slot<'s>) -> Bounded<Option<String>> {
        let (min, has) = (slot.min, &slot.has);
        Ok(match slot.max {
            Some(max) if has.len() as u64 > max => {
                let names: Vec<_> = has.iter().map(|term| self.name(term)).collect();
                Some(format!(
                    "it must be {}, but may have only {max} value(s)",
                    names.join(" and ")
                ))
            }
            Some(max) if min > max => Some(format!(
                "sh:minCount {min} is above the most values allowed (sh:maxCount {max})"
            )),
            _ => self
                .listed(&slot.each)?
                .filter(|terms| (1..min).contains(&(terms.len() as u64)))
                .map(|terms| {
                    format!("sh:minCount {min} is above the {} value(s) allowed", terms.len())
                }),
        })
    }

    fn refute_values(&self, values: &Values<'s>) -> Bounded<Option<String>> {
        self.budget().spend((values.tests.len() as u64).pow(2))?;
        let (shortest, longest) = values.lengths();
        let is_incomparable =
            |own| values.ranges().any(|(_, limit)| are_unordered(own, limit.datatype()));
        let is_empty = values.kinds == Kinds::NONE
            || longest.is_some_and(|longest| shortest > longest)
            || values.datatypes().any(|datatype| Some(datatype) != values.datatypes().next())
            || values.datatypes().any(is_incomparable)
            || matches!(values.integer_bounds(), Some((Some(least), Some(most))) if least > most)
            || values.ranges().any(|low| values.ranges().any(|high| leave_nothing(low, high)));
        let names: Vec<_> = values.tests.iter().map(|test| self.name_constraint(test)).collect();
        Ok(is_empty.then(|| match &names[..] {
            [] => "no kind of term can stand here".to_owned(),
            _ => format!("no value that can stand here meets {}", names.join(" and ")),
        }))
    }
}

/// A shape has one qualified value shape, so both of its counts are of the same values.
fn refute_qualified(shape: &Shape, slot: &Slot<'_>) -> Option<String> {
    let (mut least, mut most) = (0, slot.max.unwrap_or(u64::MAX));
    for constraint in shape.constraints() {
        match *constraint {
            Constraint::QualifiedMinCount(_, count) => least = count,
            Constraint::QualifiedMaxCount(_, count) => most = most.min(count),
            _ => {}
        }
    }
    (least > most)
        .then(|| format!("sh:qualifiedMinCount {least} is above the {most} value(s) allowed"))
}
