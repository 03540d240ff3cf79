//! What the parser needs help with: names with several dots, nested calls, and errors that people can read.

use std::collections::BTreeSet;

use spargebra::SparqlSyntaxError;

use super::tokens::{is_space_or_comment, prefixed_name, tokens};
use crate::Prefixes;

/// The most characters of a query that an error quotes.
const EXCERPT_CHARACTERS: usize = 80;

/// Words in the parser's list of what it expected, and the rule of SPARQL that they stand for.
const RULES: [(&str, &str); 7] = [
    ("variable that is unbound", "it selects a variable that GROUP BY does not name"),
    ("SELECT * is not authorized", "SELECT * cannot go with GROUP BY"),
    ("overrides an existing variable", "AS assigns a variable that is already in use"),
    ("overriding an existing variable", "BIND assigns a variable that is already in use"),
    ("Duplicated variable name", "it selects a variable twice"),
    ("IRI parsing failed", "an IRI is relative or invalid"),
    ("blank node", "two of its groups share the label of a blank node"),
];

/// The parser ends a name such as `ex:a.b.c` at its second dot, but not at an escaped one.
pub(super) fn escape_dots(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for token in tokens(text) {
        match prefixed_name(token) {
            Some((prefix, local)) if local.contains('.') => {
                escaped.extend([prefix, ":", &local.replace(r"\.", ".").replace('.', r"\.")]);
            }
            _ => escaped.push_str(token),
        }
    }
    escaped
}

/// The parser reads the arguments of a `REPLACE` or `REGEX` twice if it has no flags, so each level
/// of nesting would double its time. Empty flags mean the same.
pub(super) fn add_flags(text: &str) -> String {
    let mut complete = String::with_capacity(text.len());
    // For each open bracket, the commas until there are flags.
    let (mut open, mut previous) = (Vec::<u8>::new(), "");
    for token in tokens(text) {
        match token {
            "(" if previous.eq_ignore_ascii_case("REPLACE") => open.push(3),
            "(" if previous.eq_ignore_ascii_case("REGEX") => open.push(2),
            "(" | "{" | "[" => open.push(0),
            "," => open.last_mut().into_iter().for_each(|left| *left = left.saturating_sub(1)),
            ")" | "}" | "]" => complete.extend((open.pop() == Some(1)).then_some(",''")),
            _ => {}
        }
        complete.push_str(token);
        if !is_space_or_comment(token) {
            previous = token;
        }
    }
    complete
}

/// The prefixes that a query uses, but that neither it nor `given` declares, in alphabetical order.
pub fn undeclared_prefixes<'t>(text: &'t str, given: &Prefixes) -> Vec<&'t str> {
    let (mut used, mut declared) = (BTreeSet::new(), BTreeSet::new());
    let mut previous = "";
    for token in tokens(text).filter(|token| !is_space_or_comment(token)) {
        let names = if previous.eq_ignore_ascii_case("PREFIX") { &mut declared } else { &mut used };
        match prefixed_name(token) {
            // No space is needed in `PREFIX:<urn:ex:>`.
            Some((prefix, "")) if prefix.eq_ignore_ascii_case("PREFIX") => _ = declared.insert(""),
            name => names.extend(name.map(|(prefix, _)| prefix)),
        }
        previous = token;
    }
    used.difference(&declared).copied().filter(|name| given.get(name).is_none()).collect()
}

/// The cause of a syntax error. The parser's own text lists every token that could have come next.
pub(super) fn explain(error: &SparqlSyntaxError, text: &str) -> String {
    let error = error.to_string();
    let rule = RULES.iter().find(|(words, _)| error.contains(words));
    let cause = rule.map_or("it breaks the grammar", |(_, rule)| rule);
    let line =
        error.strip_prefix("error at ").and_then(|rest| rest.split(':').next()?.parse().ok());
    // The parser reports the furthest place that it tried, which may be a blank line further on.
    let lines = (1..=line.unwrap_or(0_usize)).zip(text.lines().map(str::trim));
    match lines.filter(|(_, line)| !line.is_empty()).last() {
        Some((number, line)) => {
            let excerpt: String = line.chars().take(EXCERPT_CHARACTERS).collect();
            let more = if excerpt.len() < line.len() { "…" } else { "" };
            format!("{cause}, at or just before its line {number}: {excerpt}{more}")
        }
        None => cause.to_owned(),
    }
}
