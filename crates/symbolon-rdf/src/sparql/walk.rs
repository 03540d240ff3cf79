//! Visiting the parts of a query without recursion.

use spargebra::algebra::{AggregateExpression, Expression, GraphPattern, OrderExpression};

/// A chain such as `a || b || c`, or a run of unions, deepens the algebra without any bracket.
/// Such links take less stack, so this many count as one level.
pub(super) const LINKS_PER_LEVEL: usize = 2;

/// Visits a pattern and every pattern inside it, those under `EXISTS` too.
pub fn walk<'q>(pattern: &'q GraphPattern, mut visit: impl FnMut(&'q GraphPattern)) {
    for (part, _) in parts(pattern) {
        if let Part::Pattern(pattern) = part {
            visit(pattern);
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Part<'q> {
    Pattern(&'q GraphPattern),
    Expression(&'q Expression),
}

/// Every part, with its depth in links.
pub(super) fn parts(pattern: &GraphPattern) -> impl Iterator<Item = (Part<'_>, usize)> {
    let mut stack = vec![(Part::Pattern(pattern), 1)];
    std::iter::from_fn(move || {
        let (part, depth) = stack.pop()?;
        let children = match part {
            Part::Pattern(pattern) => pattern_children(pattern),
            Part::Expression(expression) => expression_children(expression),
        };
        let links = match part {
            Part::Pattern(GraphPattern::Union { .. })
            | Part::Expression(Expression::Or(..) | Expression::And(..)) => 1,
            _ => LINKS_PER_LEVEL,
        };
        stack.extend(children.into_iter().rev().map(|child| (child, depth + links)));
        Some((part, depth))
    })
}

fn pattern_children(pattern: &GraphPattern) -> Vec<Part<'_>> {
    use GraphPattern as G;
    let (patterns, expressions): (Vec<&G>, Vec<&Expression>) = match pattern {
        G::Bgp { .. } | G::Path { .. } | G::Values { .. } => (vec![], vec![]),
        G::Lateral { left, right }
        | G::Join { left, right }
        | G::Union { left, right }
        | G::Minus { left, right } => (vec![left, right], vec![]),
        G::LeftJoin { left, right, expression } => (vec![left, right], expression.iter().collect()),
        G::Filter { inner, expr: expression } | G::Extend { inner, expression, .. } => {
            (vec![inner], vec![expression])
        }
        G::OrderBy { inner, expression } => {
            let keys =
                expression.iter().map(|(OrderExpression::Asc(e) | OrderExpression::Desc(e))| e);
            (vec![inner], keys.collect())
        }
        G::Group { inner, aggregates, .. } => {
            let arguments = aggregates.iter().filter_map(|(_, aggregate)| match aggregate {
                AggregateExpression::FunctionCall { expr, .. } => Some(expr),
                AggregateExpression::CountSolutions { .. } => None,
            });
            (vec![inner], arguments.collect())
        }
        G::Graph { inner, .. }
        | G::Project { inner, .. }
        | G::Distinct { inner }
        | G::Reduced { inner }
        | G::Slice { inner, .. }
        | G::Service { inner, .. } => (vec![inner], vec![]),
    };
    let expressions = expressions.into_iter().map(Part::Expression);
    patterns.into_iter().map(Part::Pattern).chain(expressions).collect()
}

fn expression_children(expression: &Expression) -> Vec<Part<'_>> {
    use Expression as E;
    let operands: Vec<&E> = match expression {
        E::Exists(pattern) => return vec![Part::Pattern(pattern)],
        E::NamedNode(_) | E::Literal(_) | E::Variable(_) | E::Bound(_) => vec![],
        E::UnaryPlus(a) | E::UnaryMinus(a) | E::Not(a) => vec![a],
        E::Or(a, b)
        | E::And(a, b)
        | E::Equal(a, b)
        | E::SameTerm(a, b)
        | E::Greater(a, b)
        | E::GreaterOrEqual(a, b)
        | E::Less(a, b)
        | E::LessOrEqual(a, b)
        | E::Add(a, b)
        | E::Subtract(a, b)
        | E::Multiply(a, b)
        | E::Divide(a, b) => vec![a, b],
        E::If(a, b, c) => vec![a, b, c],
        E::In(a, list) => list.iter().chain([&**a]).collect(),
        E::Coalesce(list) | E::FunctionCall(_, list) => list.iter().collect(),
    };
    operands.into_iter().map(Part::Expression).collect()
}
