//! Operators that stand in for the evaluator's own, where those give a wrong answer or none. A
//! filter that fails drops its row in silence, which a constraint would take for a pass.

pub(super) mod numbers;
pub(super) mod patterns;
pub(super) mod written;

use std::mem::{replace, take};
use std::sync::LazyLock;

use numbers::Operands;
use oxrdf::{Literal, NamedNodeRef};
use spareval::QueryEvaluator;
use spargebra::algebra::{
    AggregateExpression, AggregateFunction, Expression, Function, GraphPattern,
};

use super::algebra::Part;

const STR: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:str");
const DATATYPE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:datatype");
const MULTIPLY: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:multiply");
const DIVIDE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:divide");
const REGEX: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:regex");
const REPLACE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("urn:symbolon:vocab:replace");

/// An evaluator that has these operators.
pub(super) static EVALUATOR: LazyLock<QueryEvaluator> = LazyLock::new(|| {
    QueryEvaluator::new()
        .with_custom_function(STR.into(), written::text)
        .with_custom_function(DATATYPE.into(), written::datatype)
        .with_custom_function(MULTIPLY.into(), |terms| Operands::of(terms)?.product())
        .with_custom_function(DIVIDE.into(), |terms| Operands::of(terms)?.quotient())
        .with_custom_function(REGEX.into(), patterns::matches)
        .with_custom_function(REPLACE.into(), patterns::replace)
});

/// Replaces a part's own operator, if there is one here for it.
pub(super) fn substitute(part: &mut Part<'_>) {
    match part {
        Part::Expression(expression) => in_expression(expression),
        Part::Pattern(GraphPattern::Group { aggregates, .. }) => {
            aggregates.iter_mut().for_each(|(_, aggregate)| in_aggregate(aggregate));
        }
        Part::Pattern(_) => {}
    }
}

fn in_expression(expression: &mut Expression) {
    let (name, operands) = match expression {
        Expression::Multiply(left, right) => (MULTIPLY, vec![taken(left), taken(right)]),
        Expression::Divide(left, right) => (DIVIDE, vec![taken(left), taken(right)]),
        Expression::FunctionCall(function, operands) => match (function, &operands[..]) {
            (Function::Str, [Expression::Variable(_)]) => (STR, take(operands)),
            (Function::Datatype, [Expression::Variable(_)]) => (DATATYPE, take(operands)),
            (Function::Regex, _) => (REGEX, take(operands)),
            (Function::Replace, _) => (REPLACE, take(operands)),
            _ => return,
        },
        _ => return,
    };
    *expression = Expression::FunctionCall(Function::Custom(name.into()), operands);
}

/// The evaluator joins only strings, and gives nothing for a group that holds an IRI or a number.
fn in_aggregate(aggregate: &mut AggregateExpression) {
    if let AggregateExpression::FunctionCall { name, expr, .. } = aggregate
        && matches!(name, AggregateFunction::GroupConcat { .. })
    {
        *expr = Expression::FunctionCall(Function::Str, vec![taken(expr)]);
    }
}

fn taken(operand: &mut Expression) -> Expression {
    replace(operand, Literal::from(false).into())
}
