//! Comparing what two gates ask of every node that a target selects, wherever it stands.

use std::collections::VecDeque;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use symbolon_rdf::oxrdf::Term;
use symbolon_shacl::Target;

use crate::analysis::Bounded;
use crate::analysis::case::{Case, Demand, Opaque, Source};
use crate::analysis::gap::{Gap, Need, Scope, Step, UNNAMED};
use crate::analysis::model::Model;
use crate::analysis::proof::Proof;
use crate::analysis::rules::Place;
use crate::analysis::targets::Selection;
use crate::analysis::values::Kinds;
use crate::gate::Rooting;

/// The search for places where a witness can put a node looks at no more nodes than this.
const MOST_PLACES: usize = 500;

/// The steps, innermost first, from a root to a place in its message.
type Entry<'s> = Vec<Step<'s>>;

pub(super) struct Nested<'m, 's> {
    from: &'m Model<'s>,
    to: &'m Model<'s>,
    /// The first and second model again. Telling what is unchanged must not cost a proof its steps.
    spare: [Model<'s>; 2],
    entries: Option<Entries<'s>>,
}

/// Where the first gate lets a node be put.
#[derive(Default)]
struct Entries<'s> {
    /// Where its shapes ask for a node of this type.
    typed: HashMap<Term, Entry<'s>>,
    /// Where they allow anything.
    open: Option<Entry<'s>>,
}

impl<'m, 's> Nested<'m, 's> {
    pub fn new(from: &'m Model<'s>, to: &'m Model<'s>) -> Self {
        Self { from, to, spare: [from.fresh(), to.fresh()], entries: None }
    }

    /// What the second gate asks of a target's nodes at this place, and the first does not ensure.
    /// A limit that is reached leaves only this target undecided.
    pub fn gaps(&mut self, target: &'s Target, place: Place) -> Vec<Gap<'s>> {
        let (have, want) = (self.from.selection(target), self.to.selection(target));
        if self.is_unchanged(&have, &want) == Ok(true) {
            return Vec::new();
        }
        let proof = Proof::new(self.from, self.to).demand(&have.demand, &want.demand, place);
        let undecided = |limit| vec![Gap::new(Need::Limit(limit), &Case::default(), place)];
        self.scoped(proof.unwrap_or_else(undecided), target, false)
    }

    /// The gap that a node of the target would show just by being in a message. With `leads_back`,
    /// it must also lead to the root.
    pub fn presence(
        &mut self,
        target: &'s Target,
        place: Place,
        need: &Need,
        leads_back: bool,
    ) -> Bounded<Vec<Gap<'s>>> {
        let cases = self.from.possible_cases(&self.from.selection(target).demand, place)?;
        let gaps = cases.first().map(|case| Gap::new(need.clone(), case, place));
        Ok(self.scoped(Vec::from_iter(gaps), target, leads_back))
    }

    fn is_unchanged(&self, have: &Selection<'s>, want: &Selection<'s>) -> Bounded<bool> {
        let prints = |model: &Model<'s>, demand: &Demand<'s>| -> Bounded<HashSet<String>> {
            let shapes = demand.sources.iter().filter_map(|source| match source {
                Source::Focus(id) => Some(model.fingerprint(Opaque::Shape(*id))),
                _ => None,
            });
            shapes.collect()
        };
        Ok(prints(&self.spare[0], &have.demand)? == prints(&self.spare[1], &want.demand)?)
    }

    fn scoped(&mut self, gaps: Vec<Gap<'s>>, target: &'s Target, leads_back: bool) -> Vec<Gap<'s>> {
        if gaps.is_empty() {
            return gaps;
        }
        let mut entries = self.entries_for(target);
        if let Target::ObjectsOf(link) = target {
            let case = Case::new(&Demand { kinds: Kinds::NODE, ..Demand::default() });
            let step = Step { case: Rc::new(case), place: Place::Free, predicate: link.as_ref() };
            entries.iter_mut().for_each(|entry| entry.insert(0, step.clone()));
        }
        let scope = Rc::new(Scope { target, entries, leads_back });
        gaps.into_iter().map(|gap| Gap { scope: Some(Rc::clone(&scope)), ..gap }).collect()
    }

    fn entries_for(&mut self, target: &Target) -> Vec<Entry<'s>> {
        if self.from.gate.rooting == Rooting::Rootless {
            return vec![Entry::new()];
        }
        let entries = self.entries.get_or_insert_with(|| {
            let mut entries = Entries::default();
            // What was found before a limit still serves.
            _ = entries.explore(&self.from.fresh());
            entries
        });
        let typed = match target {
            Target::Class(class) => entries.typed.get(&class.as_ref().into()),
            _ => None,
        };
        typed.into_iter().chain(&entries.open).cloned().collect()
    }
}

impl<'s> Entries<'s> {
    /// Goes down from the roots, nearest places first.
    fn explore(&mut self, model: &Model<'s>) -> Bounded<()> {
        let roots = model.roots().map(|root| (root.demand, root.place, Entry::new()));
        let mut pending: VecDeque<_> = roots.collect();
        let mut seen = HashSet::default();
        while let Some((demand, place, entry)) = pending.pop_front() {
            if seen.len() == MOST_PLACES || !seen.insert((demand.clone(), place)) {
                continue;
            }
            let cases = model.possible_cases(&demand, place)?.into_iter();
            for case in cases.filter(|case| case.values.kinds != Kinds::LITERAL).map(Rc::new) {
                for class in case.types().iter().filter(|_| !entry.is_empty()) {
                    self.typed.entry(class.clone()).or_insert_with(|| entry.clone());
                }
                let through = |predicate| {
                    let step = Step { case: Rc::clone(&case), place, predicate };
                    [&[step], &entry[..]].concat()
                };
                if self.open.is_none() && case.allows(UNNAMED) {
                    self.open = Some(through(UNNAMED));
                }
                model.budget().spend(case.size() * (1 + entry.len() as u64))?;
                for (&predicate, slot) in case.slots.iter().filter(|(_, slot)| slot.max != Some(0))
                {
                    pending.push_back((
                        slot.each.clone(),
                        place.through(predicate),
                        through(predicate),
                    ));
                }
            }
        }
        Ok(())
    }
}
