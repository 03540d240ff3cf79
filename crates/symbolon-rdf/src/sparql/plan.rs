//! A query made ready to run.

use std::sync::Arc;

use oxrdf::{NamedNode, Term};
use spareval::{
    QueryEvaluationError, QueryEvaluator, QueryResults, QuerySolutionIter, QueryTripleIter,
    QueryableDataset,
};
use spargebra::Query;
use spargebra::algebra::{Expression, Function};

use super::algebra::{Part, visit};
use super::operators::{EVALUATOR, patterns, substitute};
use super::{QueryError, exists};

/// Room to build the evaluator of the deepest query, which takes 36 KiB a level unoptimised. Its
/// results cannot leave their thread, so the room is made on this one.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 4 << 20 } else { 512 << 10 };

/// A function that a query calls by its IRI. `None` is SPARQL's error.
pub type CustomFunction = Arc<dyn Fn(&[Term]) -> Option<Term> + Send + Sync>;

/// A query that is ready to run, any number of times.
#[derive(Debug, Clone)]
pub struct Plan(Query);

impl Plan {
    /// Takes a query from [`parse`](super::parse), after any rewriting.
    pub fn new(mut query: Query) -> Self {
        exists::order(&mut query);
        visit(&mut query, substitute);
        Self(query)
    }

    /// Whether it is an ASK.
    pub fn is_ask(&self) -> bool {
        matches!(self.0, Query::Ask { .. })
    }

    /// Runs it over a `&Graph`, a [`View`](super::View), or a dataset that reads terms through one.
    pub fn execute<'a>(
        &self,
        dataset: impl QueryableDataset<'a>,
    ) -> Result<QueryResults<'a>, QueryEvaluationError> {
        self.execute_by(&EVALUATOR, dataset)
    }

    /// Runs it as [`Plan::execute`] does, with more functions. They may run queries themselves.
    pub fn execute_with<'a>(
        &self,
        dataset: impl QueryableDataset<'a>,
        functions: impl IntoIterator<Item = (NamedNode, CustomFunction)>,
    ) -> Result<QueryResults<'a>, QueryEvaluationError> {
        let add = |evaluator: QueryEvaluator, (name, function): (NamedNode, CustomFunction)| {
            evaluator.with_custom_function(name, move |arguments| {
                stacker::maybe_grow(STACK_BYTES, 2 * STACK_BYTES, || function(arguments))
            })
        };
        self.execute_by(&functions.into_iter().fold(EVALUATOR.clone(), add), dataset)
    }

    fn execute_by<'a>(
        &self,
        evaluator: &QueryEvaluator,
        dataset: impl QueryableDataset<'a>,
    ) -> Result<QueryResults<'a>, QueryEvaluationError> {
        let run = || evaluator.prepare(&self.0).execute(dataset);
        let results = stacker::maybe_grow(STACK_BYTES, STACK_BYTES, run);
        check_fault()?;
        Ok(match results? {
            QueryResults::Solutions(rows) => {
                QuerySolutionIter::new(rows.variables().into(), checked(rows)).into()
            }
            QueryResults::Graph(triples) => QueryTripleIter::new(checked(triples)).into(),
            answer @ QueryResults::Boolean(_) => answer,
        })
    }
}

/// Ends the items with an error as soon as a regular expression could not run.
fn checked<T>(
    mut items: impl Iterator<Item = Result<T, QueryEvaluationError>>,
) -> impl Iterator<Item = Result<T, QueryEvaluationError>> {
    std::iter::from_fn(move || {
        let item = items.next();
        check_fault().err().map(Err).or(item)
    })
}

fn check_fault() -> Result<(), QueryEvaluationError> {
    patterns::take_fault().map_err(|fault| QueryEvaluationError::Dataset(fault.into()))
}

/// Refuses a constant regular expression that cannot be compiled, before any data comes.
pub fn check_regexes(query: &mut Query) -> Result<(), QueryError> {
    let mut outcome = Ok(());
    visit(query, |part| {
        let Part::Expression(Expression::FunctionCall(function, operands)) = part else { return };
        let flags = match function {
            Function::Regex => operands.get(2),
            Function::Replace => operands.get(3),
            _ => return,
        };
        let flags = match flags {
            None => "",
            Some(Expression::Literal(flags)) => flags.value(),
            Some(_) => return,
        };
        if let (Ok(()), Some(Expression::Literal(pattern))) = (&outcome, operands.get(1)) {
            outcome = patterns::compile(pattern.value(), flags).map(drop);
        }
    });
    outcome
}
