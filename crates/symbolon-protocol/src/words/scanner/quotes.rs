//! Scans what is taken as it stands: quoted text, code and parameters.

use super::Scanner;
use crate::Parameter;
use crate::words::addresses;
use crate::words::english::ENGLISH;
use crate::words::marks::Mark;
use crate::words::spelling::{self, closing_quote, is_space};
use crate::words::symbols::Symbol;
use crate::words::tokens::Alias;

impl<'a> Scanner<'a, '_> {
    /// What lies between the quotation marks with which `text` starts, and the length of it all.
    fn quoted(&mut self, text: &'a str) -> Option<(&'a str, usize)> {
        let opening = text.chars().next().filter(|mark| !self.unclosed.contains(mark))?;
        let found = spelling::fenced(text)
            .or_else(|| spelling::quoted(text, opening, closing_quote(opening)?));
        if found.is_none() {
            self.unclosed.push(opening);
        }
        found
    }

    /// Code marks quote a value, unless they hold words of the request itself.
    pub(super) fn code(&mut self) {
        let marks = self.rest().len() - self.rest().trim_start_matches('`').len();
        let quoted =
            if std::mem::take(&mut self.in_code) { None } else { self.quoted(self.rest()) };
        let Some((inside, length)) = quoted else { return self.at += marks };
        if self.is_delimited_address(inside, '`') {
            return self.address(inside, length);
        }
        let is_first = self.sentence.tokens.is_empty();
        let holds_address = || inside.split(is_space).any(|chunk| self.names_resource(chunk));
        if marks < 3 && (is_first || spelling::key(inside).is_some() || holds_address()) {
            self.in_code = true;
            self.at += marks;
        } else {
            self.quote(inside, length);
        }
    }

    pub(super) fn quotation(&mut self, opening: char) {
        match self.quoted(self.rest()) {
            Some((inside, length)) if self.is_delimited_address(inside, opening) => {
                self.address(inside, length);
            }
            // Angle brackets around anything else hold a placeholder or a tag.
            Some((inside, length)) if opening == '<' || addresses::is_absolute(inside) => {
                self.push(Symbol::UNUSABLE, length);
            }
            Some((_, length)) if self.rest().as_bytes().get(length) == Some(&b'=') => {
                self.parameter(spelling::unquote(spelling::head(self.rest(), length)), length);
            }
            Some((inside, length)) => self.quote(inside, length),
            None => self.push(Symbol::STRAY, opening.len_utf8()),
        }
    }

    /// Pushes quoted text. One word in code marks may also be that word, as in "`DELETE` X".
    fn quote(&mut self, inside: &str, length: usize) {
        let is_code = self.rest().starts_with('`');
        spelling::fold(&format!("\"{inside}\""), &mut self.folded);
        let lexicon = &ENGLISH.lexicon;
        let bare = is_code.then(|| lexicon.get(self.folded.trim_matches('"'))).flatten();
        let alias = lexicon.get(&self.folded).or(bare);
        self.push(Symbol::QUOTED, length);
        if let Some((token, symbol)) = self.sentence.tokens.last_mut().zip(alias) {
            token.alias = Some(Alias { symbol, mark: Mark::Name });
        }
    }

    /// Inside quotation marks, a final full stop may belong to the sentence or to the IRI.
    fn is_delimited_address(&self, inside: &str, opening: char) -> bool {
        let is_exact = matches!(opening, '<' | '`') || !inside.ends_with(['.', ',', '!', '?', ';']);
        is_exact && !inside.contains(is_space) && self.names_resource(inside)
    }

    /// Pushes a parameter whose key, with any quotation marks, takes up `length` bytes.
    pub(super) fn parameter(&mut self, key: String, length: usize) {
        let after_key = self.rest().get(length..).unwrap_or("");
        let after_sign = after_key.trim_start_matches(' ').get(1..).unwrap_or("");
        let is_spaced = after_key.starts_with(' ');
        let text = if is_spaced { after_sign.trim_start_matches(' ') } else { after_sign };
        let before_value = self.rest().len() - text.len();
        let is_tag = text.strip_prefix('<').is_some_and(|inside| !addresses::is_absolute(inside));
        let value = if text.starts_with(|first| closing_quote(first).is_some()) && !is_tag {
            let length = self.quoted(text).map(|(_, length)| length);
            length.map(|length| (spelling::unquote(spelling::head(text, length)), length))
        } else {
            let value = addresses::bare_value(text, self.emphasis);
            (!value.is_empty() && !value.starts_with('=')).then(|| (value.to_owned(), value.len()))
        };
        let Some((value, length)) = value else {
            let sign = text.len() - text.trim_start_matches('=').len();
            return self.push(Symbol::UNUSABLE, before_value + sign);
        };
        self.sentence.parameters.push(Parameter { key, value });
        self.push(Symbol::PARAMETER, before_value + length);
    }
}
