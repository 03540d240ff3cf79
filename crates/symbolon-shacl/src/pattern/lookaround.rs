//! Matches patterns with look-around or back-references, which `regex` cannot run.
//!
//! It follows all the ways through a pattern at once, a set of places at a time, so it never
//! backtracks. Each place that it tries is charged.

use foldhash::HashSet;
use regex_syntax::hir::{Capture, Class, Hir, HirKind, Look, Repetition};
use smallvec::{SmallVec, smallvec};
use symbolon_rdf::{Budget, LimitExceeded};

use super::alphabet::contains;
use super::python::{AHEAD, BEHIND, GROUP, NOT_AHEAD, NOT_BEHIND, REFERENCE};

/// Steps to try one part of a pattern at one place.
const PLACE_STEPS: u64 = 3;

#[derive(Debug)]
pub(super) struct Lookaround {
    pattern: Hir,
    /// The numbers of the groups that a back-reference names.
    referenced: Vec<String>,
    folds_case: bool,
}

/// An offset in the text, and the span of each referenced group on the way there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Place {
    offset: usize,
    spans: Vec<Option<(usize, usize)>>,
}

type Places = SmallVec<[Place; 2]>;

impl Lookaround {
    pub(super) fn new(pattern: Hir, folds_case: bool) -> Self {
        let (mut pending, mut referenced) = (vec![&pattern], Vec::new());
        while let Some(part) = pending.pop() {
            if let HirKind::Capture(group) = part.kind() {
                referenced.extend(role(group).strip_prefix(REFERENCE).map(str::to_owned));
            }
            pending.extend(part.kind().subs());
        }
        referenced.sort_unstable();
        referenced.dedup();
        Self { pattern, referenced, folds_case }
    }

    pub(super) fn is_match(&self, text: &str, budget: &mut Budget) -> Result<bool, LimitExceeded> {
        budget.spend(PLACE_STEPS * text.len() as u64)?;
        let place = |offset| Place { offset, spans: vec![None; self.referenced.len()] };
        let starts = text.char_indices().map(|(offset, _)| offset).chain([text.len()]).map(place);
        let ends = Search { of: self, text, budget }.follow(&self.pattern, starts.collect())?;
        Ok(!ends.is_empty())
    }
}

/// What [`super::python`] made the group for.
fn role(group: &Capture) -> &str {
    group.name.as_deref().and_then(|name| name.split('_').next()).unwrap_or_default()
}

struct Search<'s> {
    of: &'s Lookaround,
    text: &'s str,
    budget: &'s mut Budget,
}

impl Search<'_> {
    /// The distinct places at which the part can end, if it starts at one of these.
    fn follow(&mut self, part: &Hir, from: Places) -> Result<Places, LimitExceeded> {
        self.budget.spend(1 + PLACE_STEPS * from.len() as u64)?;
        let mut reached = Places::new();
        match part.kind() {
            _ if from.is_empty() => {}
            HirKind::Concat(parts) => {
                return parts.iter().try_fold(from, |places, part| self.follow(part, places));
            }
            HirKind::Repetition(repetition) => return self.repeat(repetition, from),
            HirKind::Alternation(parts) => {
                for part in parts {
                    reached.extend(self.follow(part, from.clone())?);
                }
            }
            HirKind::Capture(group) if self.only_groups(group) => {
                return self.follow(&group.sub, from);
            }
            HirKind::Capture(group) => {
                for place in from {
                    reached.extend(self.group(group, place)?);
                }
            }
            simple => {
                let step = |place: Place| {
                    Some(Place {
                        offset: place.offset + self.length(simple, place.offset)?,
                        ..place
                    })
                };
                return Ok(from.into_iter().filter_map(step).collect());
            }
        }
        reached.sort_unstable();
        reached.dedup();
        Ok(reached)
    }

    /// The bytes that a part without parts matches at this offset.
    fn length(&self, part: &HirKind, offset: usize) -> Option<usize> {
        let (before, rest) = self.text.split_at_checked(offset)?;
        let next = rest.chars().next();
        match part {
            HirKind::Literal(text) => rest.as_bytes().starts_with(&text.0).then_some(text.0.len()),
            HirKind::Class(Class::Unicode(class)) => {
                next.filter(|&next| contains(class.ranges(), next)).map(char::len_utf8)
            }
            HirKind::Class(Class::Bytes(class)) => {
                let byte = *rest.as_bytes().first()?;
                class.iter().any(|range| (range.start()..=range.end()).contains(&byte)).then_some(1)
            }
            HirKind::Look(look) => holds(*look, before.chars().next_back(), next).then_some(0),
            _ => Some(0),
        }
    }

    fn repeat(&mut self, of: &Repetition, mut places: Places) -> Result<Places, LimitExceeded> {
        for _ in 0..of.min {
            places = self.follow(&of.sub, places)?;
        }
        let mut seen: HashSet<Place> = places.iter().cloned().collect();
        let mut rounds = of.min..of.max.unwrap_or(u32::MAX);
        while !places.is_empty() && rounds.next().is_some() {
            places = self.follow(&of.sub, places)?;
            self.budget.spend(PLACE_STEPS * places.len() as u64)?;
            places.retain(|place| seen.insert(place.clone()));
        }
        let mut reached: Places = seen.into_iter().collect();
        reached.sort_unstable();
        Ok(reached)
    }

    fn slot(&self, number: &str) -> Option<usize> {
        self.of.referenced.iter().position(|referenced| referenced == number)
    }

    fn only_groups(&self, group: &Capture) -> bool {
        role(group).strip_prefix(GROUP).is_some_and(|number| self.slot(number).is_none())
    }

    fn group(&mut self, group: &Capture, place: Place) -> Result<Places, LimitExceeded> {
        let (role, start) = (role(group), place.offset);
        if let Some(number) = role.strip_prefix(REFERENCE) {
            return self.reference(number, place);
        }
        let mut ends = match role {
            BEHIND | NOT_BEHIND => {
                let longest = group.sub.properties().maximum_len().unwrap_or(start);
                let starts = start.saturating_sub(longest)..=start;
                let starts = starts.filter(|&offset| self.text.is_char_boundary(offset));
                let starts = starts.map(|offset| Place { offset, ..place.clone() }).collect();
                let mut ends = self.follow(&group.sub, starts)?;
                ends.retain(|end| end.offset == start);
                ends
            }
            _ => self.follow(&group.sub, smallvec![place.clone()])?,
        };
        match (role, role.strip_prefix(GROUP).and_then(|number| self.slot(number))) {
            (NOT_AHEAD | NOT_BEHIND, _) => {
                ends = ends.is_empty().then_some(place).into_iter().collect()
            }
            (AHEAD, _) => ends.iter_mut().for_each(|end| end.offset = start),
            (_, Some(slot)) => {
                ends.iter_mut().for_each(|end| end.spans[slot] = Some((start, end.offset)))
            }
            _ => {}
        }
        ends.dedup();
        Ok(ends)
    }

    fn reference(&mut self, number: &str, place: Place) -> Result<Places, LimitExceeded> {
        let span = self.slot(number).and_then(|slot| place.spans[slot]);
        let Some(wanted) = span.and_then(|(start, end)| self.text.get(start..end)) else {
            return Ok(Places::new());
        };
        self.budget.spend(wanted.len() as u64 / 8)?;
        let offset = place.offset + wanted.len();
        let is_same = self.text.get(place.offset..offset).is_some_and(|found| {
            found == wanted || self.of.folds_case && found.to_lowercase() == wanted.to_lowercase()
        });
        Ok(is_same.then_some(Place { offset, ..place }).into_iter().collect())
    }
}

fn holds(look: Look, before: Option<char>, after: Option<char>) -> bool {
    let [was_word, is_word] =
        [before, after].map(|c| c.is_some_and(regex_syntax::is_word_character));
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF | Look::StartCRLF => before.is_none_or(|c| c == '\n'),
        Look::EndLF | Look::EndCRLF => after.is_none_or(|c| c == '\n'),
        Look::WordAsciiNegate | Look::WordUnicodeNegate => was_word == is_word,
        _ => was_word != is_word,
    }
}
