//! Queries that select a variable which they do not group by.
//!
//! The parser refuses them, so it is given a constant in the place of each selected variable. The
//! variables are put back in the algebra, as samples of their group where they are not its keys.

use std::mem::take;

use foldhash::{HashMap, HashSet};
use oxrdf::Variable;
use spargebra::algebra::{AggregateExpression, AggregateFunction, GraphPattern};
use spargebra::{Query, SparqlParser};

use super::algebra::{Part, visit};
use super::depth;
use super::tokens::{tokens, variable};
use crate::Limits;

/// The variable that each placeholder stands for.
type Placeholders = HashMap<Variable, Variable>;

/// The query and its sampled variables, unless it has another fault.
pub(super) fn parse_with_samples(
    text: &str,
    parser: SparqlParser,
    limits: &Limits,
) -> Option<(Query, Vec<Variable>)> {
    let (text, placeholders) = with_placeholders(text);
    depth::check_text(&text, limits).ok()?;
    let mut query = parser.parse_query(&text).ok()?;
    let mut sampled = Vec::new();
    visit(&mut query, |part| {
        if let Part::Pattern(pattern) = part {
            restore(pattern, &placeholders, &mut sampled);
        }
    });
    sampled.sort_unstable();
    sampled.dedup();
    (!sampled.is_empty()).then_some((query, sampled))
}

fn with_placeholders(text: &str) -> (String, Placeholders) {
    let (mut rewritten, mut placeholders) = (String::new(), Placeholders::default());
    // The open brackets of the SELECT clause, while there is one.
    let mut brackets = None;
    for token in tokens(text) {
        match (token, brackets, variable(token)) {
            (_, Some(0_usize), Some(name)) => {
                let placeholder = Variable::new_unchecked(format!("_·{}", placeholders.len()));
                rewritten += &format!("(0 AS {placeholder})");
                placeholders.insert(placeholder, Variable::new_unchecked(name));
                continue;
            }
            ("(", Some(open), _) => brackets = Some(open + 1),
            (")", Some(open), _) => brackets = Some(open.saturating_sub(1)),
            ("{", Some(0), _) => brackets = None,
            _ if token.eq_ignore_ascii_case("SELECT") => brackets = Some(0),
            _ => {}
        }
        rewritten += token;
    }
    (rewritten, placeholders)
}

fn restore(pattern: &mut GraphPattern, placeholders: &Placeholders, sampled: &mut Vec<Variable>) {
    while let GraphPattern::Extend { inner, variable, .. } = pattern
        && let Some(selected) = placeholders.get(variable)
    {
        sampled.extend(sample(inner, selected).then(|| selected.clone()));
        *pattern = take(inner);
    }
    if let GraphPattern::Project { variables, .. } = pattern {
        let mut seen = HashSet::default();
        variables.retain_mut(|variable| {
            *variable = placeholders.get(variable).unwrap_or(variable).clone();
            seen.insert(variable.clone())
        });
    }
}

/// Makes the variable a sample of the grouping below a SELECT clause, if it needs to be one.
fn sample(mut pattern: &mut GraphPattern, selected: &Variable) -> bool {
    loop {
        match pattern {
            GraphPattern::Extend { inner, .. } | GraphPattern::Filter { inner, .. } => {
                pattern = inner;
            }
            GraphPattern::Group { variables, aggregates, .. }
                if !variables.contains(selected)
                    && aggregates.iter().all(|(name, _)| name != selected) =>
            {
                let (name, expr) = (AggregateFunction::Sample, selected.clone().into());
                let sample = AggregateExpression::FunctionCall { name, expr, distinct: false };
                aggregates.push((selected.clone(), sample));
                return true;
            }
            _ => return false,
        }
    }
}
