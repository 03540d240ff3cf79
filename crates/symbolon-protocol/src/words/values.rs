//! The parameters of a reading: those written with `=`, and those that the rules marked.

use std::ops::Range;

use super::marks::{Mark, Parse};
use super::spelling::{self, is_space};
use super::symbols::Symbol;
use super::tokens::Sentence;
use crate::Parameter;

/// The key of text to store or to find.
pub(super) const TEXT: &str = "text";

/// Whether a key's value is usually prose, which may end in any word or sign.
pub(super) fn holds_prose(key: &str) -> bool {
    const KEYS: [&str; 9] =
        [TEXT, "note", "title", "message", "comment", "content", "body", "description", "subject"];
    KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))
}

/// The parameters, in the order of the text.
pub(super) fn parameters(sentence: &Sentence, parse: &Parse) -> Vec<Parameter> {
    let written = sentence.indexed_parameters().filter(|(at, _)| parse.mark_of(*at).is_none());
    let mut found: Vec<_> = written.map(|(at, parameter)| (at, parameter.clone())).collect();
    let mut key = None;
    for (mark, run) in &parse.marks {
        let text = || value(sentence, run.clone());
        match mark {
            Mark::Key => key = Some(text()),
            Mark::Quote | Mark::Text => {
                found.push((run.start, Parameter { key: TEXT.to_owned(), value: text() }));
            }
            Mark::Value => match key.take() {
                Some(key) => found.push((run.start, Parameter { key, value: text() })),
                None => {
                    let continued = found.iter_mut().find(|(at, _)| at + 1 == run.start);
                    if let Some((at, parameter)) = continued {
                        let more = sentence.span(*at..run.start).end..extent(sentence, run).end;
                        parameter.value.push_str(sentence.text.get(more).unwrap_or(""));
                    }
                }
            },
            _ => {}
        }
    }
    found.sort_by_key(|(at, _)| *at);
    found.into_iter().map(|(_, parameter)| parameter).collect()
}

/// The value that some tokens spell.
pub(super) fn value(sentence: &Sentence, run: Range<usize>) -> String {
    match sentence.tokens.get(run.clone()).unwrap_or_default() {
        [only] if only.symbol == Symbol::QUOTED => spelling::unquote(sentence.words(run)),
        [_] if let Some((_, iri)) = sentence.iris.iter().find(|(at, _)| *at == run.start) => {
            iri.as_str().to_owned()
        }
        _ => sentence.text.get(extent(sentence, &run)).unwrap_or("").to_owned(),
    }
}

/// Where a value with no quotation marks lies, with the signs that touch it: `(2)`, `-5`, `Go!`.
fn extent(sentence: &Sentence, run: &Range<usize>) -> Range<usize> {
    let span = sentence.span(run.clone());
    let is_own = |sign: char| !is_space(sign) && !sign.is_alphanumeric() && !"*`\"".contains(sign);
    let before = sentence.text.get(..span.start).unwrap_or("");
    let start = before.trim_end_matches(|sign| is_own(sign) && !":,".contains(sign)).len();
    let after = spelling::until(sentence.text.get(span.end..).unwrap_or(""), |sign| !is_own(sign));
    start..span.end + after.trim_end_matches(['.', ',', ';', ':', '?']).len()
}
