//! Follows every way through a rule at once, a token at a time.
//!
//! The rules are not recursive, so the ways that are open at any token are bounded by the rules
//! alone. Time is therefore linear in the text.

use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::frame::{Frame, Role, Tag};
use super::rules::{Form, Pattern};
use super::symbols::{Symbol, Symbols};
use super::tokens::Token;

type StateId = usize;

/// Where to go on as each rule that was entered ends, innermost last.
type Callers = SmallVec<[StateId; 10]>;

const END: StateId = 0;

enum State {
    End,
    /// Enters a named rule, and goes on at the second state.
    Call(StateId, StateId),
    Take(Arc<Symbols>, Option<Role>, StateId),
    Tag(Tag, StateId),
    Break(StateId),
    Fork(Vec<Branch>),
}

struct Branch {
    /// The symbols worth trying it for; none if it can be passed without taking one.
    first: Option<Arc<Symbols>>,
    state: StateId,
}

struct Way {
    state: StateId,
    callers: Callers,
    frame: Frame,
}

pub(super) struct Automaton {
    states: Vec<State>,
    start: StateId,
}

/// How a whole text fared.
pub(super) enum Run {
    /// What each way that took every token has found.
    Accepted(SmallVec<[Frame; 4]>),
    /// No way took the token at this index, or the text ended there too soon.
    Stuck(usize),
}

impl Automaton {
    pub fn new(pattern: &Pattern) -> Self {
        let mut builder = Builder { states: vec![State::End], rules: HashMap::default() };
        let start = builder.add(pattern, END);
        Self { states: builder.states, start }
    }

    pub fn run(&self, tokens: &[Token]) -> Run {
        let walk = self.walk(tokens);
        if walk.found.is_empty() { Run::Stuck(walk.at) } else { Run::Accepted(walk.found) }
    }

    /// The number of tokens in the longest match with which `tokens` starts.
    pub fn longest(&self, tokens: &[Token]) -> Option<usize> {
        self.walk(tokens).longest
    }

    fn walk<'a>(&'a self, tokens: &'a [Token]) -> Walk<'a> {
        let (next, found, longest) = Default::default();
        let mut walk =
            Walk { states: &self.states, token: tokens.first(), at: 0, next, found, longest };
        walk.follow(self.start, &mut Callers::new(), Frame::default());
        let mut ways = Vec::new();
        while !walk.next.is_empty() {
            std::mem::swap(&mut ways, &mut walk.next);
            walk.at += 1;
            walk.token = tokens.get(walk.at);
            for mut way in ways.drain(..) {
                walk.follow(way.state, &mut way.callers, way.frame);
            }
        }
        walk
    }
}

struct Builder {
    states: Vec<State>,
    /// The first state of each rule that is used more than once.
    rules: HashMap<*const Pattern, StateId, FixedState>,
}

impl Builder {
    /// The first of the states of `pattern`, which lead on to `next`.
    fn enter(&mut self, pattern: &Arc<Pattern>, next: StateId) -> StateId {
        if matches!(pattern.form, Form::Token(_)) || Arc::strong_count(pattern) == 1 {
            return self.add(pattern, next);
        }
        let known = self.rules.get(&Arc::as_ptr(pattern)).copied();
        let rule = known.unwrap_or_else(|| self.add(pattern, END));
        self.rules.insert(Arc::as_ptr(pattern), rule);
        if next == END { rule } else { self.push(State::Call(rule, next)) }
    }

    fn add(&mut self, pattern: &Pattern, next: StateId) -> StateId {
        let skip = Branch { first: None, state: next };
        let state = match &pattern.form {
            Form::Token(role) => State::Take(pattern.first.clone(), *role, next),
            Form::Tag(tag) => State::Tag(*tag, next),
            Form::Break => State::Break(next),
            Form::Sequence(parts) => {
                return parts.iter().rev().fold(next, |next, part| self.enter(part, next));
            }
            Form::Choice(options) => {
                State::Fork(options.iter().map(|option| self.branch(option, next)).collect())
            }
            Form::Optional(inner) => State::Fork(vec![self.branch(inner, next), skip]),
            Form::Repeat(inner) => {
                let head = self.push(State::End);
                self.states[head] = State::Fork(vec![self.branch(inner, head), skip]);
                return head;
            }
        };
        self.push(state)
    }

    fn branch(&mut self, pattern: &Arc<Pattern>, next: StateId) -> Branch {
        let first = (!pattern.may_be_empty).then(|| pattern.first.clone());
        Branch { first, state: self.enter(pattern, next) }
    }

    fn push(&mut self, state: State) -> StateId {
        self.states.push(state);
        self.states.len() - 1
    }
}

struct Walk<'a> {
    states: &'a [State],
    token: Option<&'a Token>,
    at: usize,
    /// The ways that have taken `token`.
    next: Vec<Way>,
    found: SmallVec<[Frame; 4]>,
    longest: Option<usize>,
}

impl Walk<'_> {
    /// The depth of this recursion depends on the rules alone: no loop in them is empty.
    fn follow(&mut self, state: StateId, callers: &mut Callers, frame: Frame) {
        match &self.states[state] {
            State::End => match callers.pop() {
                Some(caller) => {
                    self.follow(caller, callers, frame);
                    callers.push(caller);
                }
                None => {
                    self.longest = Some(self.at);
                    self.found.extend(self.token.is_none().then_some(frame));
                }
            },
            State::Call(rule, next) => {
                callers.push(*next);
                self.follow(*rule, callers, frame);
                callers.pop();
            }
            State::Take(symbols, role, next) if self.takes(symbols) => {
                if let Some(frame) = role.map_or(Some(frame), |role| frame.filled(role, self.at)) {
                    self.keep(*next, callers, frame);
                }
            }
            State::Tag(tag, next) => {
                if let Some(frame) = frame.tagged(*tag) {
                    self.follow(*next, callers, frame);
                }
            }
            State::Break(next) if self.token.is_none_or(Token::is_after_break) => {
                self.follow(*next, callers, frame);
            }
            State::Fork(branches) => {
                for Branch { first, state } in branches {
                    if first.as_ref().is_none_or(|first| self.sees(first)) {
                        self.follow(*state, callers, frame);
                    }
                }
            }
            State::Take(..) | State::Break(_) => {}
        }
    }

    fn sees(&self, symbols: &Symbols) -> bool {
        self.token.is_some_and(|token| symbols.contains(token.symbol))
    }

    /// An open class of words ends at punctuation, so that it cannot swallow the next clause.
    fn takes(&self, symbols: &Symbols) -> bool {
        let is_paused = self.token.is_some_and(|token| token.after_pause);
        self.sees(symbols) && !(is_paused && symbols.contains(Symbol::OTHER))
    }

    fn keep(&mut self, state: StateId, callers: &Callers, frame: Frame) {
        let is_same =
            |way: &Way| way.state == state && way.frame == frame && way.callers == *callers;
        if !self.next.iter().any(is_same) {
            self.next.push(Way { state, callers: Callers::from_slice(callers), frame });
        }
    }
}
