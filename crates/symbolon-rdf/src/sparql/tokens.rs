//! The tokens of a query's text, for the checks that come before parsing.

/// A longer prefix is taken for several words, which keeps splitting linear.
const LONGEST_PREFIX: usize = 128;

/// Splits a query finely enough that no bracket in a string, IRI or comment is counted. A variable
/// or a prefixed name is one token, and so is each white space.
pub(super) fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = match first {
            '#' => run(rest, |c| !matches!(c, '\n' | '\r')),
            '"' | '\'' => string_length(rest),
            '<' => iri_length(rest).unwrap_or(1),
            '\\' => rest.ceil_char_boundary(2),
            '?' | '$' | '@' => 1 + run(rest.get(1..)?, is_word_part),
            _ if rest.starts_with("||") || rest.starts_with("&&") => 2,
            _ => name_length(rest).unwrap_or_else(|| run(rest, is_word_part).max(first.len_utf8())),
        };
        let token;
        (token, rest) = rest.split_at_checked(length)?;
        Some(token)
    })
}

/// The prefix and the local part of a token that is a prefixed name.
pub(super) fn prefixed_name(token: &str) -> Option<(&str, &str)> {
    token.split_once(':').filter(|_| token.starts_with(|c: char| c.is_alphabetic() || c == ':'))
}

/// The name of a token that is a variable.
pub(super) fn variable(token: &str) -> Option<&str> {
    token.strip_prefix(['?', '$']).filter(|name| !name.is_empty())
}

pub(super) fn is_space_or_comment(token: &str) -> bool {
    token.starts_with(|c: char| c.is_whitespace() || c == '#')
}

fn run(text: &str, is_part: impl Fn(char) -> bool) -> usize {
    text.find(|c| !is_part(c)).unwrap_or(text.len())
}

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(character, '_' | '\u{B7}' | '\u{300}'..='\u{36F}' | '\u{203F}' | '\u{2040}')
}

/// The length of the prefixed name or blank node label that the text starts with.
fn name_length(text: &str) -> Option<usize> {
    let head = text.get(..text.floor_char_boundary(LONGEST_PREFIX))?;
    let (prefix, rest) = text.split_at(run(head, |c| is_word_part(c) || matches!(c, '-' | '.')));
    let is_prefix = matches!(prefix, "" | "_")
        || prefix.starts_with(char::is_alphabetic) && !prefix.ends_with('.');
    let local = rest.strip_prefix(':').filter(|_| is_prefix)?;
    let (mut characters, mut length) = (local.char_indices(), 0);
    while let Some((at, character)) = characters.next() {
        match character {
            '.' | '-' if at == 0 => break,
            // A dot belongs to the name only if more of the name follows.
            '.' => {}
            '\\' => length = characters.next().map_or(length, |(at, c)| at + c.len_utf8()),
            c if is_word_part(c) || matches!(c, ':' | '-' | '%') => length = at + c.len_utf8(),
            _ => break,
        }
    }
    Some(prefix.len() + 1 + length)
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
