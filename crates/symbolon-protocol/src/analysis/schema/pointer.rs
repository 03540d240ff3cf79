//! A place in a JSON value.

use std::fmt;

use super::lift::LiftError;
use crate::json::pointer_step;

/// A JSON Pointer that grows and shrinks as a value is walked.
#[derive(Debug, Clone, Default)]
pub(super) struct Pointer(Vec<String>);

impl Pointer {
    pub fn push(&mut self, step: impl ToString) {
        self.0.push(step.to_string());
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// Says what is wrong with the value here.
    pub fn unfit(&self, cause: impl Into<String>) -> LiftError {
        LiftError::Unfit { pointer: self.to_string(), cause: cause.into() }
    }
}

impl fmt::Display for Pointer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|step| f.write_str(&pointer_step(step)))
    }
}
