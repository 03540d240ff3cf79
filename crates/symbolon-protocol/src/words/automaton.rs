//! The rules as states and steps. `walk.rs` runs them.

use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::frame::{Role, Tag};
use super::marks::Mark;
use super::rules::{Form, Pattern};
use super::symbols::Symbols;
use super::tokens::Boundary;

pub(super) type StateId = usize;

const END: StateId = 0;

pub(super) enum State {
    End,
    /// Enters a named rule, and goes on at the second state.
    Call(StateId, StateId),
    Take(Arc<Symbols>, Option<Role>, StateId),
    Tag(Tag, StateId),
    Boundary(Boundary, StateId),
    /// Starts to mark the tokens that are taken.
    Open(Mark, StateId),
    Close(Mark, StateId),
    Fork(Vec<Branch>),
}

pub(super) struct Branch {
    /// The symbols worth trying it for; none if it can be passed without taking one.
    pub first: Option<Arc<Symbols>>,
    pub state: StateId,
}

pub(super) struct Automaton {
    pub states: Vec<State>,
    pub start: StateId,
}

impl Automaton {
    pub fn new(pattern: &Pattern) -> Self {
        let mut builder = Builder { states: vec![State::End], rules: HashMap::default() };
        let start = builder.add(pattern, END);
        Self { states: builder.states, start }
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
            Form::Boundary(boundary) => State::Boundary(*boundary, next),
            Form::Marked(mark, inner) => {
                let close = self.push(State::Close(*mark, next));
                State::Open(*mark, self.enter(inner, close))
            }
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
