//! Recursive shapes, solved with a work list, so that the data's depth never reaches the stack.
//!
//! Each question is assumed to hold until its constraints refute it; a refutation reopens those
//! that relied on it. No cycle passes through a negation, so this ends in the greatest consistent
//! set of answers, whatever the order.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{Question, Validation};
use crate::ValidationError;

/// Steps to look a question up and to note who asked.
const LOOKUP_STEPS: u64 = 5;
/// A question that took more steps than this is reopened last, so that a node with many values is
/// not gone over again for each one that falls.
const COSTLY_STEPS: u64 = 64;

/// The questions about the shapes of one cycle.
#[derive(Default)]
pub(super) struct Cycle {
    positions: HashMap<Question, usize>,
    entries: Vec<Entry>,
    reliances: Vec<Reliance>,
    queue: VecDeque<usize>,
    costly_queue: VecDeque<usize>,
    /// The entry being checked. With none, every answer is final.
    current: Option<usize>,
    /// The origin of the latest failure that the constraint being checked has met.
    blame: Option<usize>,
}

struct Entry {
    question: Question,
    state: State,
    is_costly: bool,
    latest_reliance: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Queued,
    Holds,
    /// It fails because of this entry, which may be itself.
    Fails {
        origin: usize,
    },
}

/// A link in the list of entries that rely on one entry.
#[derive(Clone, Copy)]
struct Reliance {
    dependent: usize,
    earlier: Option<usize>,
}

impl Cycle {
    /// The answer so far.
    fn ask(&mut self, question: Question) -> bool {
        let position = *self.positions.entry(question).or_insert_with(|| {
            self.queue.push_back(self.entries.len());
            self.entries.push(Entry {
                question,
                state: State::Queued,
                is_costly: false,
                latest_reliance: None,
            });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[position];
        if let State::Fails { origin } = entry.state {
            self.blame = Some(origin);
            return false;
        }
        if let Some(dependent) = self.current {
            let earlier = entry.latest_reliance.replace(self.reliances.len());
            self.reliances.push(Reliance { dependent, earlier });
        }
        true
    }

    fn begin_next(&mut self) -> Option<Question> {
        loop {
            self.current = self.queue.pop_front().or_else(|| self.costly_queue.pop_front());
            let entry = &mut self.entries[self.current?];
            if entry.state == State::Queued {
                entry.state = State::Holds;
                return Some(entry.question);
            }
        }
    }

    fn finish(&mut self, holds: bool, steps: u64) {
        let Some(position) = self.current else { return };
        let entry = &mut self.entries[position];
        entry.is_costly = steps > COSTLY_STEPS;
        if holds {
            return;
        }
        entry.state = State::Fails { origin: self.blame.unwrap_or(position) };
        let mut next = entry.latest_reliance.take();
        while let Some(Reliance { dependent, earlier }) = next.map(|link| self.reliances[link]) {
            let entry = &mut self.entries[dependent];
            if entry.state == State::Holds {
                entry.state = State::Queued;
                if entry.is_costly { &mut self.costly_queue } else { &mut self.queue }
                    .push_back(dependent);
            }
            next = earlier;
        }
    }
}

impl Validation<'_> {
    pub(super) fn holds_in_cycle(
        &mut self,
        question: Question,
        id: usize,
    ) -> Result<bool, ValidationError> {
        self.budget.spend(LOOKUP_STEPS)?;
        let cycle = self.cycle(id);
        let so_far = cycle.ask(question);
        if cycle.current.is_some() || cycle.queue.is_empty() {
            return Ok(so_far);
        }
        if let Err(error) = self.solve(id) {
            // Its assumptions must not be taken for answers by a later call.
            self.cycles.remove(&id);
            return Err(error);
        }
        Ok(self.cycle(id).ask(question))
    }

    fn solve(&mut self, id: usize) -> Result<(), ValidationError> {
        while let Some((node, shape)) = self.cycle(id).begin_next() {
            self.budget.spend(LOOKUP_STEPS)?;
            let before = self.budget.spent();
            let holds = self.passes_constraints(node, shape)?;
            let steps = self.budget.spent() - before;
            self.cycle(id).finish(holds, steps);
        }
        Ok(())
    }

    pub(super) fn forget_blame(&mut self, id: usize) {
        self.cycle(id).blame = None;
    }

    /// For a question that has failed, the one that failed of itself and brought it down.
    pub(super) fn origin(&mut self, question: Question, id: usize) -> Question {
        let cycle = self.cycle(id);
        match cycle.positions.get(&question).map(|&position| cycle.entries[position].state) {
            Some(State::Fails { origin }) => cycle.entries[origin].question,
            _ => question,
        }
    }

    fn cycle(&mut self, id: usize) -> &mut Cycle {
        self.cycles.entry(id).or_default()
    }
}
