//! Runs a query for one focus node, and maps its solutions to results.

use std::cell::RefCell;

use spareval::{QueryEvaluationError, QueryResults, QuerySolution};
use symbolon_rdf::oxrdf::{Literal, Term, TermRef};
use symbolon_rdf::sparql::View;
use symbolon_rdf::{Budget, Graph};

use super::dataset::{PreBound, SHAPES_GRAPH};
use super::{Solution, SparqlConstraint};
use crate::ValidationError;

/// Steps to plan a query, and to take one solution from it.
const QUERY_STEPS: u64 = 50;
const SOLUTION_STEPS: u64 = 40;

/// Looks a variable up by name.
type Bindings<'b> = dyn Fn(&str) -> Option<Term> + 'b;

impl SparqlConstraint {
    pub(crate) fn run<'t>(
        &self,
        data: &Graph,
        focus: TermRef<'t>,
        mut values: impl Iterator<Item = TermRef<'t>>,
        budget: &mut Budget,
    ) -> Result<Vec<Solution>, ValidationError> {
        let mut run = Run {
            constraint: self,
            data,
            focus,
            budget: RefCell::new(budget.clone()),
            found: Vec::new(),
        };
        let outcome = match self.plan.is_ask() {
            true => values.try_for_each(|value| run.execute(Some(value))),
            false => run.execute(None),
        };
        // The evaluator may swallow an overrun, or pass it on as an error of its own.
        *budget = run.budget.into_inner();
        budget.spend(0)?;
        outcome.map(|()| run.found)
    }

    fn failure(&self, cause: impl std::fmt::Display) -> ValidationError {
        ValidationError::Query(format!("the query of {} failed: {cause}", self.shape).into())
    }

    fn solution(&self, bindings: &Bindings<'_>) -> Result<Solution, ValidationError> {
        if bindings("failure") == Some(Literal::from(true).into()) {
            return Err(self.failure("it returned ?failure"));
        }
        let messages = match bindings("message") {
            Some(Term::Literal(message)) => vec![message],
            _ => self.messages.iter().map(|template| filled(template, bindings)).collect(),
        };
        let value = bindings("value").or_else(|| bindings("this").filter(|_| !self.is_on_property));
        Ok(Solution { value, path: bindings("path"), messages })
    }
}

struct Run<'r> {
    constraint: &'r SparqlConstraint,
    data: &'r Graph,
    focus: TermRef<'r>,
    budget: RefCell<Budget>,
    found: Vec<Solution>,
}

impl Run<'_> {
    fn execute(&mut self, value: Option<TermRef<'_>>) -> Result<(), ValidationError> {
        let constraint = self.constraint;
        self.budget.borrow_mut().spend(QUERY_STEPS)?;
        let mut pre_bound = vec![("this", self.focus)];
        pre_bound.extend(value.map(|value| ("value", value)));
        pre_bound.extend(
            constraint.parameters.iter().map(|(name, term)| (name.as_str(), term.as_ref())),
        );
        let mut view = View::new(self.data).with_budget(&self.budget);
        if let Some(shapes) = &constraint.shapes_graph {
            view = view.with_named(SHAPES_GRAPH, shapes);
        }
        let mut record = |row: Option<QuerySolution>| {
            self.budget.borrow_mut().spend(SOLUTION_STEPS)?;
            self.found.push(constraint.solution(&|name| {
                let given = pre_bound.iter().find(|(variable, _)| *variable == name);
                let given = given.map(|(_, term)| term.into_owned());
                given.or_else(|| row.as_ref()?.get(name).cloned())
            })?);
            Ok(())
        };
        let failed = |error: QueryEvaluationError| constraint.failure(error);
        match constraint.plan.execute(PreBound::new(view, &pre_bound)?).map_err(failed)? {
            QueryResults::Solutions(mut rows) => {
                rows.try_for_each(|row| record(Some(row.map_err(failed)?)))
            }
            QueryResults::Boolean(false) => record(None),
            QueryResults::Boolean(true) | QueryResults::Graph(_) => Ok(()),
        }
    }
}

/// The message with each `{?name}` and `{$name}` that has a value replaced by it.
fn filled(template: &Literal, bindings: &Bindings<'_>) -> Literal {
    let mut pieces = template.value().split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let slot = piece.strip_prefix(['?', '$']).and_then(|rest| rest.split_once('}'));
        match slot.and_then(|(name, rest)| Some((bindings(name)?, rest))) {
            Some((Term::Literal(value), rest)) => text.extend([value.value(), rest]),
            Some((value, rest)) => text.extend([&value.to_string(), rest]),
            None => text.extend(["{", piece]),
        }
    }
    match template.language() {
        Some(language) => Literal::new_language_tagged_literal_unchecked(text, language),
        None => text.into(),
    }
}
