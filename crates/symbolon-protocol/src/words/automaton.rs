//! Follows every way through a rule at once, a token at a time.
//!
//! The rules are not recursive, so they unfold into a finite automaton, and the ways that are open
//! at any token are bounded by its size. Time is therefore linear in the text.

use std::sync::Arc;

use smallvec::SmallVec;

use super::frame::{Frame, Role, Tag};
use super::rules::{Form, Pattern};
use super::symbols::{Symbol, Symbols};
use super::tokens::Token;

type StateId = usize;
type Ways = SmallVec<[(StateId, Frame); 16]>;

const ACCEPT: StateId = 0;

enum State {
    Accept,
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
        let mut automaton = Self { states: vec![State::Accept], start: ACCEPT };
        automaton.start = automaton.unfold(pattern, ACCEPT);
        automaton
    }

    pub fn run(&self, tokens: &[Token]) -> Run {
        let mut ways = Ways::from_slice(&[(self.start, Frame::default())]);
        let mut next = Ways::new();
        for at in 0..=tokens.len() {
            self.step(&ways, tokens, at, &mut next);
            std::mem::swap(&mut ways, &mut next);
            if ways.is_empty() {
                return Run::Stuck(at);
            }
        }
        Run::Accepted(ways.iter().map(|&(_, frame)| frame).collect())
    }

    /// The number of tokens in the longest match with which `tokens` starts.
    pub fn longest(&self, tokens: &[Token]) -> Option<usize> {
        let mut ways = Ways::from_slice(&[(self.start, Frame::default())]);
        let mut next = Ways::new();
        let mut longest = None;
        for at in 0..=tokens.len() {
            if self.step(&ways, tokens, at, &mut next) {
                longest = Some(at);
            }
            std::mem::swap(&mut ways, &mut next);
            if ways.is_empty() {
                break;
            }
        }
        longest
    }

    /// Takes the token at `at`, and tells whether the rule could have ended before it.
    fn step(&self, ways: &Ways, tokens: &[Token], at: usize, next: &mut Ways) -> bool {
        next.clear();
        let mut step = Step { states: &self.states, token: tokens.get(at), at, next, ends: false };
        ways.iter().for_each(|&(state, frame)| step.follow(state, frame));
        step.ends
    }

    /// Adds the states of `pattern`, which lead on to `next`, and gives the first.
    fn unfold(&mut self, pattern: &Pattern, next: StateId) -> StateId {
        let skip = Branch { first: None, state: next };
        let state = match &pattern.form {
            Form::Token(role) => State::Take(pattern.first.clone(), *role, next),
            Form::Tag(tag) => State::Tag(*tag, next),
            Form::Break => State::Break(next),
            Form::Sequence(parts) => {
                return parts.iter().rev().fold(next, |next, part| self.unfold(part, next));
            }
            Form::Choice(options) => {
                State::Fork(options.iter().map(|option| self.branch(option, next)).collect())
            }
            Form::Optional(inner) => State::Fork(vec![self.branch(inner, next), skip]),
            Form::Repeat(inner) => {
                let head = self.states.len();
                self.states.push(State::Accept);
                self.states[head] = State::Fork(vec![self.branch(inner, head), skip]);
                return head;
            }
        };
        self.states.push(state);
        self.states.len() - 1
    }

    fn branch(&mut self, pattern: &Pattern, next: StateId) -> Branch {
        let first = (!pattern.may_be_empty).then(|| pattern.first.clone());
        Branch { first, state: self.unfold(pattern, next) }
    }
}

struct Step<'a> {
    states: &'a [State],
    token: Option<&'a Token>,
    at: usize,
    next: &'a mut Ways,
    ends: bool,
}

impl Step<'_> {
    /// The depth of this recursion depends on the rules alone: no loop in them is empty.
    fn follow(&mut self, state: StateId, frame: Frame) {
        match &self.states[state] {
            State::Accept => {
                self.ends = true;
                if self.token.is_none() {
                    self.keep(ACCEPT, frame);
                }
            }
            State::Take(symbols, role, next) => {
                let frame = role.map_or(Some(frame), |role| frame.filled(role, self.at));
                if let Some(frame) = frame.filter(|_| self.takes(symbols)) {
                    self.keep(*next, frame);
                }
            }
            State::Tag(tag, next) => {
                if let Some(frame) = frame.tagged(*tag) {
                    self.follow(*next, frame);
                }
            }
            State::Break(next) => {
                if self.token.is_none_or(Token::is_after_break) {
                    self.follow(*next, frame);
                }
            }
            State::Fork(branches) => {
                for Branch { first, state } in branches {
                    if first.as_ref().is_none_or(|first| self.sees(first)) {
                        self.follow(*state, frame);
                    }
                }
            }
        }
    }

    fn sees(&self, symbols: &Symbols) -> bool {
        self.token.is_some_and(|token| symbols.contains(token.symbol))
    }

    /// An open class of words ends at punctuation, so that it cannot swallow the next clause.
    fn takes(&self, symbols: &Symbols) -> bool {
        self.sees(symbols)
            && !(self.token.is_some_and(|token| token.after_pause)
                && symbols.contains(Symbol::OTHER))
    }

    fn keep(&mut self, state: StateId, frame: Frame) {
        if !self.next.contains(&(state, frame)) {
            self.next.push((state, frame));
        }
    }
}
