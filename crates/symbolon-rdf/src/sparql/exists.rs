//! Orders the joins under `EXISTS`.
//!
//! The evaluator's optimizer leaves them alone, so each pattern there would be matched against the
//! whole graph for every solution. Here they become a chain of look-ups from what is already bound.

use std::mem::take;

use foldhash::HashSet;
use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};
use spargebra::term::TermPattern;

use super::algebra::{operands, parts, pattern};

/// Variables and blank nodes that are likely to have a value. A wrong guess costs only time.
type Bound = HashSet<TermPattern>;

pub(super) fn order(query: &mut Query) {
    plan_pattern(pattern(query), Bound::default(), false);
}

fn plan_pattern(pattern: &mut GraphPattern, mut bound: Bound, under_exists: bool) {
    if under_exists && is_plain(pattern) {
        *pattern = chain(links(take(pattern)), bound);
        return;
    }
    if under_exists {
        look_up_from_the_left(pattern);
    }
    let (patterns, expressions) = parts(pattern);
    for inner in patterns {
        plan_pattern(inner, bound.clone(), under_exists);
        inner.on_in_scope_variable(|variable| _ = bound.insert(variable.clone().into()));
    }
    expressions.into_iter().for_each(|expression| plan_expression(expression, &bound));
}

/// Matches the right side of a join anew for each solution of the left, where that means the same.
fn look_up_from_the_left(pattern: &mut GraphPattern) {
    *pattern = match take(pattern) {
        GraphPattern::Join { left, right } if is_plain_union(&right) => {
            GraphPattern::Lateral { left, right }
        }
        GraphPattern::LeftJoin { left, right, expression }
            if is_plain_union(&right) && *left != GraphPattern::default() =>
        {
            let optional = GraphPattern::LeftJoin { left: Box::default(), right, expression };
            GraphPattern::Lateral { left, right: Box::new(optional) }
        }
        other => other,
    };
}

fn is_plain_union(pattern: &GraphPattern) -> bool {
    match pattern {
        GraphPattern::Union { left, right } => is_plain_union(left) && is_plain_union(right),
        _ => is_plain(pattern),
    }
}

fn plan_expression(expression: &mut Expression, bound: &Bound) {
    match expression {
        Expression::Exists(pattern) => plan_pattern(pattern, bound.clone(), true),
        _ => operands(expression).into_iter().for_each(|operand| plan_expression(operand, bound)),
    }
}

/// Whether it only joins triples and paths, which mean the same in any order.
fn is_plain(pattern: &GraphPattern) -> bool {
    match pattern {
        GraphPattern::Join { left, right } => is_plain(left) && is_plain(right),
        _ => matches!(pattern, GraphPattern::Bgp { .. } | GraphPattern::Path { .. }),
    }
}

/// One triple or path.
struct Link {
    ends: [TermPattern; 2],
    pattern: GraphPattern,
}

fn links(plain: GraphPattern) -> Vec<Link> {
    match plain {
        GraphPattern::Join { left, right } => [*left, *right].into_iter().flat_map(links).collect(),
        GraphPattern::Bgp { patterns } => Vec::from_iter(patterns.into_iter().map(|triple| Link {
            ends: [triple.subject.clone(), triple.object.clone()],
            pattern: GraphPattern::Bgp { patterns: vec![triple] },
        })),
        GraphPattern::Path { ref subject, ref object, .. } => {
            vec![Link { ends: [subject.clone(), object.clone()], pattern: plain }]
        }
        _ => Vec::new(),
    }
}

fn chain(mut links: Vec<Link>, mut bound: Bound) -> GraphPattern {
    let ordered = std::iter::from_fn(|| {
        let (next, _) = links.iter().enumerate().min_by_key(|(_, link)| breadth(link, &bound))?;
        let Link { ends, pattern } = links.remove(next);
        bound.extend(ends.into_iter().filter(is_open));
        Some(pattern)
    });
    let then = |left, right| GraphPattern::Lateral { left: Box::new(left), right: Box::new(right) };
    ordered.reduce(then).unwrap_or_default()
}

/// How many matches to expect, roughly. A constant, such as a class, has more than a bound node.
fn breadth(link: &Link, bound: &Bound) -> u8 {
    let of_end = |end| match (bound.contains(end), is_open(end)) {
        (true, _) => 0,
        (false, false) => 1,
        (false, true) => 3,
    };
    link.ends.iter().map(of_end).sum()
}

fn is_open(term: &TermPattern) -> bool {
    matches!(term, TermPattern::Variable(_) | TermPattern::BlankNode(_))
}
