//! Keeping a query shallow, since both the parser and the evaluator recurse.

use spargebra::Query;
use spargebra::algebra::{Expression, GraphPattern};

use super::algebra::{Part, pattern};
use crate::{Limit, LimitExceeded, Limits};

/// A chain such as `a || b || c`, or a run of unions, deepens the algebra without any bracket.
/// Such links take less stack, so this many count as one level.
const LINKS_PER_LEVEL: usize = 2;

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

/// Splits a query finely enough that no bracket in a string, IRI or comment is counted.
pub(super) fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let until = |end: &dyn Fn(char) -> bool| rest.find(end).unwrap_or(rest.len());
        let length = match first {
            '#' => until(&|c| matches!(c, '\n' | '\r')),
            '"' | '\'' => string_length(rest),
            '<' => iri_length(rest).unwrap_or(1),
            '\\' => rest.ceil_char_boundary(2),
            _ if rest.starts_with("||") || rest.starts_with("&&") => 2,
            ':' => until(&|c| !c.is_alphanumeric() && !matches!(c, ':' | '_' | '-')),
            _ if first.is_alphanumeric() => until(&|c| !c.is_alphanumeric()),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at_checked(length)?;
        Some(token)
    })
}

fn string_length(text: &str) -> usize {
    let quotes = ["\"\"\"", "'''", "\"", "'"];
    let quote = quotes.into_iter().find(|quote| text.starts_with(quote)).unwrap_or("\"").as_bytes();
    let mut position = quote.len();
    while let Some(rest @ [first, ..]) = text.as_bytes().get(position..) {
        if rest.starts_with(quote) {
            return position + quote.len();
        }
        position += if *first == b'\\' { 2 } else { 1 };
    }
    text.len()
}

/// `None` where `<` means "less than". Without spaces that can look like an IRI, so text with
/// many brackets or operators is never taken for one.
fn iri_length(text: &str) -> Option<usize> {
    let inner = text.get(1..)?;
    let end = inner.find(|c: char| c <= ' ' || "<>\"{}|^`".contains(c))?;
    let (iri, rest) = inner.split_at(end);
    let operators = iri.matches(['(', '+', '-', '*', '/', '!', '&']).count();
    let balanced = iri.matches('(').count() == iri.matches(')').count();
    (rest.starts_with('>') && balanced && operators < 64).then_some(end + 2)
}
