//! `REGEX` and `REPLACE`. The evaluator's own cannot compile a pattern as large as `\w{1,20}`, take
//! that for an expression's error, and read `$1x` as the name of a group.

use std::cell::{Cell, RefCell};
use std::num::NonZeroUsize;
use std::rc::Rc;

use lru::LruCache;
use oxrdf::{Literal, Term};
use regex::{Regex, RegexBuilder};

use crate::sparql::QueryError;
use crate::vocab::{rdf, xsd};

/// How many compiled patterns a thread keeps. Each may take 10 MiB.
const KEPT: NonZeroUsize = NonZeroUsize::new(16).unwrap();

thread_local! {
    static COMPILED: RefCell<LruCache<[String; 2], Rc<Regex>>> = RefCell::new(LruCache::new(KEPT));
    /// A function can only give no value, so a pattern that cannot run is left here.
    static FAULT: Cell<Option<QueryError>> = const { Cell::new(None) };
}

/// Fails if a pattern could not run since this was last called.
pub(in crate::sparql) fn take_fault() -> Result<(), QueryError> {
    FAULT.take().map_or(Ok(()), Err)
}

pub(in crate::sparql) fn compile(pattern: &str, flags: &str) -> Result<Rc<Regex>, QueryError> {
    let key = [pattern.to_owned(), flags.to_owned()];
    if let Some(regex) = COMPILED.with_borrow_mut(|compiled| compiled.get(&key).cloned()) {
        return Ok(regex);
    }
    let source = if flags.contains('q') { &regex::escape(pattern) } else { pattern };
    let regex = RegexBuilder::new(source)
        .case_insensitive(flags.contains('i'))
        .dot_matches_new_line(flags.contains('s'))
        .multi_line(flags.contains('m'))
        .ignore_whitespace(flags.contains('x') && !flags.contains('q'))
        .build();
    let regex = regex.ok().filter(|_| flags.chars().all(|flag| "imqsx".contains(flag)));
    let regex =
        Rc::new(regex.ok_or_else(|| QueryError::Regex(Literal::from(pattern).to_string()))?);
    COMPILED.with_borrow_mut(|compiled| compiled.put(key, regex.clone()));
    Ok(regex)
}

pub(super) fn matches(operands: &[Term]) -> Option<Term> {
    let [text, pattern, flags @ ..] = operands else { return None };
    Some(Literal::from(regex(pattern, flags_of(flags)?)?.is_match(string(text)?.value())).into())
}

pub(super) fn replace(operands: &[Term]) -> Option<Term> {
    let [text, pattern, replacement, flags @ ..] = operands else { return None };
    let (text, replacement, flags) = (string(text)?, simple(replacement)?, flags_of(flags)?);
    let regex = regex(pattern, flags)?;
    let template = match flags.contains('q') {
        true => replacement.replace('$', "$$"),
        false => template(replacement, regex.captures_len())?,
    };
    let replaced = regex.replace_all(text.value(), template);
    Some(Term::Literal(match text.language() {
        Some(language) => Literal::new_language_tagged_literal_unchecked(replaced, language),
        None => Literal::new_simple_literal(replaced),
    }))
}

fn regex(pattern: &Term, flags: &str) -> Option<Rc<Regex>> {
    compile(simple(pattern)?, flags).map_err(|fault| FAULT.set(Some(fault))).ok()
}

/// XPath's replacement in the library's notation. A group's number takes only as many digits as
/// name a group.
fn template(replacement: &str, groups: usize) -> Option<String> {
    let (mut characters, mut template) = (replacement.chars().peekable(), String::new());
    while let Some(character) = characters.next() {
        match character {
            '\\' => match characters.next()? {
                '$' => template.push_str("$$"),
                '\\' => template.push('\\'),
                _ => return None,
            },
            '$' => {
                let mut group = characters.next()?.to_digit(10)? as usize;
                while let Some(digit) = characters.peek().and_then(|next| next.to_digit(10))
                    && group * 10 + (digit as usize) < groups
                {
                    group = group * 10 + digit as usize;
                    characters.next();
                }
                template += &format!("${{{group}}}");
            }
            _ => template.push(character),
        }
    }
    Some(template)
}

fn flags_of(operands: &[Term]) -> Option<&str> {
    operands.first().map_or(Some(""), simple)
}

fn string(term: &Term) -> Option<&Literal> {
    let Term::Literal(literal) = term else { return None };
    [xsd::STRING, rdf::LANG_STRING].contains(&literal.datatype()).then_some(literal)
}

fn simple(term: &Term) -> Option<&str> {
    string(term).filter(|literal| literal.language().is_none()).map(Literal::value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_in_use_stays_compiled_and_an_idle_one_goes() {
        let [busy, idle] = ["busy", "idle"].map(|pattern| compile(pattern, "").unwrap());
        for number in 0..KEPT.get() {
            compile(&number.to_string(), "").unwrap();
            assert!(Rc::ptr_eq(&busy, &compile("busy", "").unwrap()));
        }
        assert!(!Rc::ptr_eq(&idle, &compile("idle", "").unwrap()));
    }
}
