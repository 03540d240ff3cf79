//! Follows every way through a rule at once, a token at a time.
//!
//! The rules are not recursive, and of two ways that meet only the cheaper goes on. So the ways
//! that are open at any token are bounded by the rules alone, and time is linear in the text.

use smallvec::SmallVec;

use super::automaton::{Automaton, Branch, State, StateId};
use super::frame::{Frame, Role, Tag};
use super::marks::{Mark, Parse};
use super::symbols::{Symbol, Symbols};
use super::tokens::{Boundary, Token};

/// Where to go on as each rule that was entered ends, innermost last.
type Callers = SmallVec<[StateId; 10]>;

/// Whether ways that have a cost are followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guessing {
    Allowed,
    Forbidden,
}

/// How a whole text fared.
pub(super) enum Run {
    /// The ways that took every token, cheapest first.
    Accepted(Vec<Parse>),
    /// No way took the token at this index, or the text ended there too soon.
    Stuck(usize),
}

/// What a way has learnt and spent.
#[derive(Clone, Copy, Default)]
struct Progress {
    frame: Frame,
    cost: u32,
    /// Its latest step in the trail, counted from 1.
    latest: u32,
    /// The outermost open mark that has a cost, and how many of those are open.
    mark: Option<Mark>,
    depth: u8,
    /// The open mark that has no cost. It yields to any other.
    free_mark: Option<Mark>,
    /// A rule has just named the punctuation before the next token.
    at_break: bool,
}

struct Way {
    state: StateId,
    callers: Callers,
    progress: Progress,
}

/// A token that a way has marked. Ways share their earlier steps.
struct Step {
    earlier: u32,
    token: usize,
    mark: Mark,
}

impl Automaton {
    pub fn run(&self, tokens: &[Token], guessing: Guessing) -> Run {
        let walk = self.walk(tokens, guessing);
        let mut parses: Vec<_> = walk.found.iter().map(|found| walk.parse(found)).collect();
        parses.sort_by_key(|parse| parse.cost);
        if parses.is_empty() { Run::Stuck(walk.at) } else { Run::Accepted(parses) }
    }

    /// The number of tokens in the longest match with which `tokens` starts.
    pub fn longest(&self, tokens: &[Token]) -> Option<usize> {
        self.walk(tokens, Guessing::Allowed).longest
    }

    fn walk<'a>(&'a self, tokens: &'a [Token], guessing: Guessing) -> Walk<'a> {
        let (next, trail, found, longest) = Default::default();
        let (states, token) = (self.states.as_slice(), tokens.first());
        let mut walk = Walk { states, guessing, token, at: 0, next, trail, found, longest };
        walk.follow(self.start, &mut Callers::new(), &Progress::default());
        let mut ways = Vec::new();
        while !walk.next.is_empty() {
            std::mem::swap(&mut ways, &mut walk.next);
            walk.at += 1;
            walk.token = tokens.get(walk.at);
            for mut way in ways.drain(..) {
                walk.follow(way.state, &mut way.callers, &way.progress);
            }
        }
        walk
    }
}

struct Walk<'a> {
    states: &'a [State],
    guessing: Guessing,
    token: Option<&'a Token>,
    at: usize,
    /// The ways that have taken `token`.
    next: Vec<Way>,
    trail: Vec<Step>,
    found: SmallVec<[Progress; 4]>,
    longest: Option<usize>,
}

impl Walk<'_> {
    /// The depth of this recursion depends on the rules alone: no loop in them is empty.
    fn follow(&mut self, state: StateId, callers: &mut Callers, so_far: &Progress) {
        match &self.states[state] {
            State::End => match callers.pop() {
                Some(caller) => {
                    self.follow(caller, callers, so_far);
                    callers.push(caller);
                }
                None => {
                    self.longest = Some(self.at);
                    self.found.extend(self.token.is_none().then_some(*so_far));
                }
            },
            State::Call(rule, next) => {
                callers.push(*next);
                self.follow(*rule, callers, so_far);
                callers.pop();
            }
            State::Take(symbols, role, next) => {
                if let Some((progress, mark)) = self.take(symbols, *role, so_far) {
                    self.keep(*next, callers, progress, mark);
                }
            }
            State::Tag(tag, next) => {
                let cost = if let Tag::Cost(cost) = tag { u32::from(*cost) } else { 0 };
                if let Some(frame) = so_far.frame.tagged(*tag).filter(|_| self.affords(cost)) {
                    let cost = so_far.cost.saturating_add(cost);
                    self.follow(*next, callers, &Progress { frame, cost, ..*so_far });
                }
            }
            State::Boundary(boundary, next) if boundary.is_before(self.token) => {
                let at_break = *boundary != Boundary::Joined;
                self.follow(*next, callers, &Progress { at_break, ..*so_far });
            }
            State::Open(mark, next) if mark.cost() == 0 => {
                self.follow(*next, callers, &Progress { free_mark: Some(*mark), ..*so_far });
            }
            State::Close(mark, next) if mark.cost() == 0 => {
                self.follow(*next, callers, &Progress { free_mark: None, ..*so_far });
            }
            State::Open(mark, next) if self.affords(mark.cost()) => {
                let (mark, depth) = (so_far.mark.or(Some(*mark)), so_far.depth + 1);
                self.follow(*next, callers, &Progress { mark, depth, ..*so_far });
            }
            State::Close(_, next) => {
                let depth = so_far.depth - 1;
                let mark = so_far.mark.filter(|_| depth > 0);
                self.follow(*next, callers, &Progress { mark, depth, ..*so_far });
            }
            State::Fork(branches) => {
                for Branch { first, state } in branches {
                    if first.as_ref().is_none_or(|first| self.sees(first)) {
                        self.follow(*state, callers, so_far);
                    }
                }
            }
            State::Boundary(..) | State::Open(..) => {}
        }
    }

    fn affords(&self, cost: u32) -> bool {
        cost == 0 || self.guessing == Guessing::Allowed
    }

    fn sees(&self, symbols: &Symbols) -> bool {
        self.token.is_some_and(|token| {
            symbols.contains(token.symbol)
                || token.alias.is_some_and(|alias| symbols.contains(alias.symbol))
        })
    }

    /// The way once it has taken the token, and the token's mark.
    fn take(
        &self,
        symbols: &Symbols,
        role: Option<Role>,
        so_far: &Progress,
    ) -> Option<(Progress, Option<Mark>)> {
        let token = self.token?;
        let is_open = symbols.contains(Symbol::OTHER);
        let own = if symbols.contains(token.symbol) {
            // No rule can take a word from an open class for nothing.
            is_open.then_some(Mark::Aside)
        } else {
            Some(token.alias.filter(|alias| symbols.contains(alias.symbol) && !is_open)?.mark)
        };
        // An open class of words ends at punctuation, so that it cannot swallow the next clause.
        if is_open && token.is_after_pause() && !so_far.at_break {
            return None;
        }
        let mark = so_far.mark.or(own).or(so_far.free_mark);
        let mark = own.filter(|own| *own == Mark::Mended).or(mark);
        let cost = mark.map_or(0, Mark::cost);
        let frame = role.map_or(Some(so_far.frame), |role| so_far.frame.filled(role, self.at))?;
        let total = so_far.cost.saturating_add(cost);
        let progress = Progress { frame, cost: total, at_break: false, ..*so_far };
        self.affords(cost).then_some((progress, mark))
    }

    fn keep(&mut self, state: StateId, callers: &Callers, mut new: Progress, mark: Option<Mark>) {
        let is_same = |way: &&mut Way| {
            way.state == state && way.progress.frame == new.frame && way.callers == *callers
        };
        let rival = self.next.iter_mut().find(is_same);
        if rival.as_ref().is_some_and(|rival| rival.progress.cost <= new.cost) {
            return;
        }
        if let Some(mark) = mark {
            self.trail.push(Step { earlier: new.latest, token: self.at, mark });
            new.latest = u32::try_from(self.trail.len()).unwrap_or(0);
        }
        match rival {
            Some(rival) => rival.progress = new,
            None => {
                self.next.push(Way { state, callers: Callers::from_slice(callers), progress: new });
            }
        }
    }

    fn parse(&self, found: &Progress) -> Parse {
        let step = |position: u32| self.trail.get((position as usize).checked_sub(1)?);
        let mut parse = Parse { frame: found.frame, cost: found.cost, marks: Vec::new() };
        for next in std::iter::successors(step(found.latest), |last| step(last.earlier)) {
            match parse.marks.last_mut() {
                Some((mark, run)) if *mark == next.mark && run.start == next.token + 1 => {
                    run.start = next.token;
                }
                _ => parse.marks.push((next.mark, next.token..next.token + 1)),
            }
        }
        parse.marks.reverse();
        parse
    }
}
