//! Keeping a query shallow, since both the parser and the evaluator recurse.

use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};

use super::algebra::{Part, pattern};
use super::tokens::{is_space_or_comment, tokens};
use crate::{Limit, LimitExceeded, Limits};

/// A chain such as `a || b || c`, or a run of unions, deepens the algebra without any bracket.
/// Such links take less stack, so this many count as one level.
const LINKS_PER_LEVEL: usize = 2;

/// Steps to parse one token once.
const TOKEN_STEPS: u64 = 50;

/// Bounds what the parser will recurse on: brackets, and chains within them. Gives the depth.
pub(super) fn check_text(text: &str, limits: &Limits) -> Result<usize, LimitExceeded> {
    // The links so far at each open bracket.
    let (mut enclosing, mut links, mut depth) = (Vec::new(), 0_usize, 0);
    for token in tokens(text) {
        match token {
            "{" => {
                links += 1;
                enclosing.push(links);
            }
            "(" | "[" => enclosing.push(links),
            ")" | "]" | "}" => links = enclosing.pop().unwrap_or(links),
            "," => links = enclosing.last().copied().unwrap_or(links),
            "+" | "-" | "*" | "/" | "|" | "||" | "&&" | "!" => links += 1,
            word if ["AS", "FILTER"].iter().any(|k| word.eq_ignore_ascii_case(k)) => {
                // These outlast the brackets that they stand in.
                enclosing.last_mut().into_iter().chain([&mut links]).for_each(|links| *links += 1);
            }
            _ => {}
        }
        depth = depth.max(enclosing.len()).max(links.div_ceil(LINKS_PER_LEVEL));
        limits.check(Limit::Nesting, depth)?;
    }
    Ok(depth)
}

/// Bounds the parser's work, which doubles within each `!` and each `SUBSTR`.
pub(super) fn check_repeats(text: &str, limits: &Limits) -> Result<(), LimitExceeded> {
    let mut budget = limits.budget(Limit::ReadingSteps, text.len());
    // How often the text within each open bracket is read, and that within the next.
    let (mut enclosing, mut factor) = (Vec::new(), 1);
    for token in tokens(text).filter(|token| !is_space_or_comment(token)) {
        let readings: u64 = enclosing.last().copied().unwrap_or(1);
        budget.spend(readings.saturating_mul(TOKEN_STEPS))?;
        match token {
            "(" | "{" => enclosing.push(readings.saturating_mul(std::mem::replace(&mut factor, 1))),
            ")" | "}" => _ = enclosing.pop(),
            "!" => factor = 2,
            _ if token.eq_ignore_ascii_case("SUBSTR") => factor = (2 * factor).min(4),
            _ if token.starts_with(char::is_alphabetic) => {}
            _ => factor = 1,
        }
    }
    Ok(())
}

/// Bounds what the evaluator will recurse on.
pub(super) fn check_algebra(query: &mut Query, limits: &Limits) -> Result<(), LimitExceeded> {
    let mut pending = vec![(Part::Pattern(pattern(query)), 1)];
    while let Some((part, depth)) = pending.pop() {
        let joins = match &part {
            Part::Pattern(pattern) => joined_triples(pattern) * LINKS_PER_LEVEL,
            Part::Expression(_) => 0,
        };
        limits.check(Limit::Nesting, (depth + joins).div_ceil(LINKS_PER_LEVEL))?;
        let links = match part {
            Part::Pattern(GraphPattern::Union { .. })
            | Part::Expression(Expression::Or(..) | Expression::And(..)) => 1,
            _ => LINKS_PER_LEVEL,
        };
        pending.extend(part.children().map(|child| (child, depth + links)));
    }
    Ok(())
}

/// The triple patterns that the optimizer will make one chain of.
fn joined_triples(pattern: &GraphPattern) -> usize {
    let (mut pending, mut count) = (vec![pattern], 0);
    while let Some(pattern) = pending.pop() {
        match pattern {
            GraphPattern::Bgp { patterns } => count += patterns.len(),
            GraphPattern::Join { left, right } => pending.extend([&**left, &**right]),
            _ => {}
        }
    }
    count
}
