//! The part of a proof that is about what cases do not flatten.

use std::rc::Rc;

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_shacl::Path;

use super::Bounded;
use super::case::{Case, Opaque, Slot, is_beyond_slots, route};
use super::gap::{Gap, Need, Step};
use super::model::Model;
use super::proof::Proof;
use super::rules::Place;

impl<'s> Proof<'_, 's> {
    /// Shapes with the same path are compared by what they ask of its values. Anything else must be
    /// written alike on both sides.
    pub fn opaque_gaps(
        &mut self,
        have: &Case<'s>,
        want: &Case<'s>,
        place: Place,
    ) -> Bounded<Vec<Gap<'s>>> {
        let (mut own, mut wanted) = (prints(self.from, have)?, prints(self.to, want)?);
        self.from.budget().spend(((own.len() + wanted.len()) as u64).pow(2))?;
        let mut gaps = Vec::new();
        for &opaque in &want.opaque {
            let Some(path) = plain_path(self.to, opaque) else { continue };
            if own.iter().any(|&(_, other)| plain_path(self.from, other) == Some(path)) {
                let ends =
                    [take_end(self.from, &mut own, path), take_end(self.to, &mut wanted, path)];
                gaps.extend(self.path_gaps(have, place, path, &ends)?);
            }
        }
        let is_in =
            |list: &[(String, _)], print: &String| list.iter().any(|(other, _)| other == print);
        let gap = |need, opaque| match opaque {
            Opaque::Constraint(predicate, _) => Gap { predicate, ..Gap::new(need, have, place) },
            Opaque::Shape(_) => Gap::new(need, have, place),
        };
        let unmet = wanted.iter().filter(|(print, _)| !is_in(&own, print));
        gaps.extend(unmet.map(|&(_, next)| gap(Need::Opaque(self.to.name_opaque(next)), next)));
        if place != Place::Free {
            let dropped =
                own.iter().filter(|(print, opaque)| opaque.makes_room() && !is_in(&wanted, print));
            for &(_, opaque) in dropped {
                let trail = self.trail_of(have, place, opaque)?;
                gaps.push(at_end(&trail, Need::Room, 1).unwrap_or_else(|| gap(Need::Room, opaque)));
            }
        }
        Ok(gaps)
    }

    /// Compares what two gates ask of the values at the end of one path.
    fn path_gaps(
        &mut self,
        case: &Case<'s>,
        place: Place,
        path: &'s Path,
        [have, want]: &[Slot<'s>; 2],
    ) -> Bounded<Vec<Gap<'s>>> {
        let mut miscounts = Vec::new();
        if have.min.max(have.has.len() as u64) < want.min {
            miscounts.push((format!("sh:minCount {}", want.min), 0));
        }
        if let Some(max) = want.max.filter(|&max| have.max.is_none_or(|most| most > max)) {
            miscounts.push((format!("sh:maxCount {max}"), max.saturating_add(1)));
        }
        let lacking = want.has.iter().filter(|term| !have.has.contains(term));
        miscounts.extend(lacking.map(|term| (format!("sh:hasValue {}", self.to.name(term)), 0)));
        let end = if place == Place::Free { Place::Free } else { Place::Beyond };
        let mut gaps = self.demand(&have.each, &want.each, end)?;
        if gaps.is_empty() && miscounts.is_empty() {
            return Ok(gaps);
        }

        let trail = self.trail(case, place, &route(path).unwrap_or_default(), have)?;
        if trail.is_empty() {
            let need = Need::Opaque(format!("the shape of the path {path}"));
            return Ok(vec![Gap::new(need, case, place)]);
        }
        gaps.iter_mut().for_each(|gap| gap.trail.extend_from_slice(&trail));
        for (need, count) in miscounts {
            gaps.extend(at_end(&trail, Need::Constraint(need), count));
        }
        Ok(gaps)
    }

    /// The [`trail`](Self::trail) along the path of one of the first gate's shapes.
    fn trail_of(
        &self,
        start: &Case<'s>,
        place: Place,
        opaque: Opaque<'s>,
    ) -> Bounded<Vec<Step<'s>>> {
        let Opaque::Shape(id) = opaque else { return Ok(Vec::new()) };
        let (shape, mut end) = (&self.from.gate.shapes[id], Slot::default());
        end.take_in(id, shape);
        self.trail(start, place, &shape.path().and_then(route).unwrap_or_default(), &end)
    }

    /// The steps, innermost first, by which a witness may follow a route to values that meet `end`.
    /// It is empty if there is no such way.
    fn trail(
        &self,
        start: &Case<'s>,
        mut place: Place,
        route: &[NamedNodeRef<'s>],
        end: &Slot<'s>,
    ) -> Bounded<Vec<Step<'s>>> {
        let (mut trail, mut next) = (Vec::new(), Some(start.clone()));
        for &predicate in route {
            let Some(mut case) = next.take() else { return Ok(Vec::new()) };
            let slot = case.slot(predicate);
            slot.each = slot.sole_value();
            slot.wishes.clear();
            if trail.len() + 1 == route.len() {
                slot.at_least(end.min).each.sources.extend(&end.each.sources);
            } else {
                let cases = self.from.possible_cases(&slot.each, place.through(predicate))?;
                next = cases.into_iter().next();
            }
            trail.push(Step { case: Rc::new(case), place, predicate });
            place = place.through(predicate);
        }
        trail.reverse();
        Ok(trail)
    }
}

/// A gap that `count` values at the end of a trail would show.
fn at_end<'s>(trail: &[Step<'s>], need: Need, count: u64) -> Option<Gap<'s>> {
    let (last, outer) = trail.split_first()?;
    let gap = Gap::counted(need, &last.case, last.place, last.predicate, count);
    Some(Gap { trail: outer.to_vec(), ..gap })
}

fn prints<'s>(model: &Model<'s>, case: &Case<'s>) -> Bounded<Vec<(String, Opaque<'s>)>> {
    case.opaque.iter().map(|&opaque| Ok((model.fingerprint(opaque)?, opaque))).collect()
}

/// The path of a shape that asks nothing of its values together but counts and `sh:hasValue`.
fn plain_path<'s>(model: &Model<'s>, opaque: Opaque<'s>) -> Option<&'s Path> {
    let Opaque::Shape(id) = opaque else { return None };
    let shape = &model.gate.shapes[id];
    shape.path().filter(|_| !shape.constraints().iter().any(is_beyond_slots))
}

/// Takes the shapes with this path off a list, and gives what they ask of its values.
fn take_end<'s>(model: &Model<'s>, list: &mut Vec<(String, Opaque<'s>)>, path: &Path) -> Slot<'s> {
    let mut end = Slot::default();
    for (_, opaque) in list.extract_if(.., |(_, opaque)| plain_path(model, *opaque) == Some(path)) {
        if let Opaque::Shape(id) = opaque {
            end.take_in(id, &model.gate.shapes[id]);
        }
    }
    end
}
