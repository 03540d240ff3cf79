//! A query made ready to run.

use oxrdf::Literal;
use spareval::{QueryEvaluationError, QueryResults, QueryableDataset};
use spargebra::Query;
use spargebra::algebra::{Expression, Function, GraphPattern};

use super::algebra::{Part, visit};
use super::operators::{EVALUATOR, substitute};
use super::{QueryError, exists};
use crate::Graph;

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
        visit(&mut query, |part| {
            if let Part::Expression(expression) = part {
                substitute(expression);
            }
        });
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
        stacker::maybe_grow(STACK_BYTES, STACK_BYTES, || {
            EVALUATOR.prepare(&self.0).execute(dataset)
        })
    }
}

/// Refuses a constant regular expression that cannot be compiled, since every filter that used it
/// would drop its row without a word.
pub(super) fn check_regexes(query: &mut Query) -> Result<(), QueryError> {
    let mut refused = None;
    visit(query, |part| {
        let Part::Expression(Expression::FunctionCall(function, operands)) = part else { return };
        let flags = match function {
            Function::Regex => operands.get(2),
            Function::Replace => operands.get(3),
            _ => return,
        };
        if let Some(Expression::Literal(pattern)) = operands.get(1)
            && matches!(flags, None | Some(Expression::Literal(_)))
            && !compiles(pattern, flags)
        {
            refused.get_or_insert_with(|| pattern.to_string());
        }
    });
    refused.map_or(Ok(()), |pattern| Err(QueryError::Regex(pattern)))
}

/// Asks the evaluator, whose dialect and limits are its own.
fn compiles(pattern: &Literal, flags: Option<&Expression>) -> bool {
    let operands = [Literal::from("").into(), pattern.clone().into()].into_iter();
    let matches =
        Expression::FunctionCall(Function::Regex, operands.chain(flags.cloned()).collect());
    let expr = Expression::FunctionCall(Function::IsLiteral, vec![matches]);
    let pattern = GraphPattern::Filter { expr, inner: Box::default() };
    let query = Query::Ask { dataset: None, pattern, base_iri: None };
    matches!(EVALUATOR.prepare(&query).execute(&Graph::default()), Ok(QueryResults::Boolean(true)))
}
