//! Shapes that refer to themselves through a negation, which only a lenient compiler takes.
//!
//! On data without a cycle they have one answer, found by following the data down. Where the data
//! leads back to an open question, that question is taken to hold, as in pySHACL.

use foldhash::HashSet;
use symbolon_rdf::Limit;

use super::{Question, Validation};
use crate::ValidationError;

/// A level of data takes a few shapes: a node shape, an alternative and its property shape.
const QUESTIONS_PER_LEVEL: usize = 4;

#[derive(Default)]
pub(super) struct Descent {
    open: HashSet<Question>,
    /// How often an open question was taken to hold.
    assumptions: u64,
}

impl Validation<'_> {
    pub(super) fn holds_by_descent(&mut self, question: Question) -> Result<bool, ValidationError> {
        self.budget.spend(4)?;
        if self.descent.open.contains(&question) {
            self.descent.assumptions += 1;
            return Ok(true);
        }
        if let Some(&answer) = self.answers.get(&question) {
            return Ok(answer);
        }
        self.limits.check(Limit::Nesting, self.descent.open.len() / QUESTIONS_PER_LEVEL)?;
        let assumptions = self.descent.assumptions;
        let answer =
            self.while_open(question, |this| this.passes_constraints(question.0, question.1))?;
        // An answer that rests on an assumption holds only on the way that led here.
        if self.descent.assumptions == assumptions {
            self.answers.insert(question, answer);
        }
        Ok(answer)
    }

    pub(super) fn while_open<T>(
        &mut self,
        question: Question,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.descent.open.insert(question);
        let outcome = work(self);
        self.descent.open.remove(&question);
        outcome
    }
}
