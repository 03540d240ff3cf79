//! A query made ready to run.

use spareval::{
    QueryEvaluationError, QueryResults, QuerySolutionIter, QueryTripleIter, QueryableDataset,
};
use spargebra::Query;
use spargebra::algebra::{Expression, Function};

use super::algebra::{Part, visit};
use super::operators::{EVALUATOR, patterns, substitute};
use super::{QueryError, exists};

/// Room to build the evaluator of the deepest query, which takes 36 KiB a level unoptimised. Its
/// results cannot leave their thread, so the room is made on this one.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 4 << 20 } else { 512 << 10 };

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
        let run = || EVALUATOR.prepare(&self.0).execute(dataset);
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
pub(super) fn check_regexes(query: &mut Query) -> Result<(), QueryError> {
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
