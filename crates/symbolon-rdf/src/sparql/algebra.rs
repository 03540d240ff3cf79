//! The parts of a query, to inspect or rewrite them.

use spargebra::Query;
use spargebra::algebra::{AggregateExpression, Expression, GraphPattern, OrderExpression};

/// The pattern of a query of any form.
pub(super) fn pattern(query: &mut Query) -> &mut GraphPattern {
    let (Query::Select { pattern, .. }
    | Query::Construct { pattern, .. }
    | Query::Describe { pattern, .. }
    | Query::Ask { pattern, .. }) = query;
    pattern
}

/// Whether any pattern of the query passes the test, those under `EXISTS` included.
pub fn any(query: &mut Query, test: impl Fn(&GraphPattern) -> bool) -> bool {
    let mut found = false;
    visit(query, |part| found |= matches!(part, Part::Pattern(pattern) if test(pattern)));
    found
}

/// Visits every expression of the query, each before the operands that it then has.
pub fn for_each_expression(query: &mut Query, mut visitor: impl FnMut(&mut Expression)) {
    visit(query, |part| {
        if let Part::Expression(expression) = part {
            visitor(expression);
        }
    });
}

/// Visits every part without recursion, each before the parts that it then has.
pub(super) fn visit(query: &mut Query, mut visitor: impl FnMut(&mut Part<'_>)) {
    let mut pending = vec![Part::Pattern(pattern(query))];
    while let Some(mut part) = pending.pop() {
        visitor(&mut part);
        pending.extend(part.children());
    }
}

pub(super) enum Part<'q> {
    Pattern(&'q mut GraphPattern),
    Expression(&'q mut Expression),
}

impl Part<'_> {
    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let (patterns, expressions) = match self {
            Self::Pattern(pattern) => parts(pattern),
            Self::Expression(Expression::Exists(pattern)) => (vec![&mut **pattern], vec![]),
            Self::Expression(expression) => (vec![], operands(expression)),
        };
        patterns.into_iter().map(Self::Pattern).chain(expressions.into_iter().map(Self::Expression))
    }
}

/// The patterns and the expressions that a pattern is directly made of.
pub fn parts(pattern: &mut GraphPattern) -> (Vec<&mut GraphPattern>, Vec<&mut Expression>) {
    use GraphPattern as G;
    match pattern {
        G::Bgp { .. } | G::Path { .. } | G::Values { .. } => (vec![], vec![]),
        G::Join { left, right }
        | G::Minus { left, right }
        | G::Lateral { left, right }
        | G::Union { left, right } => (vec![left, right], vec![]),
        G::LeftJoin { left, right, expression } => {
            (vec![left, right], expression.iter_mut().collect())
        }
        G::Filter { inner, expr } | G::Extend { inner, expression: expr, .. } => {
            (vec![inner], vec![expr])
        }
        G::OrderBy { inner, expression: keys } => {
            let keys =
                keys.iter_mut().map(|(OrderExpression::Asc(key) | OrderExpression::Desc(key))| key);
            (vec![inner], keys.collect())
        }
        G::Group { inner, aggregates, .. } => {
            let arguments = aggregates.iter_mut().filter_map(|(_, aggregate)| match aggregate {
                AggregateExpression::FunctionCall { expr, .. } => Some(expr),
                AggregateExpression::CountSolutions { .. } => None,
            });
            (vec![inner], arguments.collect())
        }
        G::Graph { inner, .. }
        | G::Project { inner, .. }
        | G::Distinct { inner }
        | G::Reduced { inner }
        | G::Service { inner, .. }
        | G::Slice { inner, .. } => (vec![inner], vec![]),
    }
}

/// The expressions that an expression is directly made of. `EXISTS` has none.
pub fn operands(expression: &mut Expression) -> Vec<&mut Expression> {
    use Expression as E;
    match expression {
        E::NamedNode(_) | E::Literal(_) | E::Variable(_) | E::Bound(_) | E::Exists(_) => vec![],
        E::Not(only) | E::UnaryMinus(only) | E::UnaryPlus(only) => vec![only],
        E::Add(left, right)
        | E::And(left, right)
        | E::Divide(left, right)
        | E::Equal(left, right)
        | E::Greater(left, right)
        | E::GreaterOrEqual(left, right)
        | E::Less(left, right)
        | E::LessOrEqual(left, right)
        | E::Multiply(left, right)
        | E::Or(left, right)
        | E::SameTerm(left, right)
        | E::Subtract(left, right) => vec![left, right],
        E::If(condition, then, otherwise) => vec![condition, then, otherwise],
        E::In(needle, list) => list.iter_mut().chain([&mut **needle]).collect(),
        E::Coalesce(list) | E::FunctionCall(_, list) => list.iter_mut().collect(),
    }
}
