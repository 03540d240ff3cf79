//! Cuts a request into tokens. IRIs, parameters and quoted text are opaque.

use std::ops::Range;

use symbolon_rdf::oxrdf::NamedNode;

use super::english::ENGLISH;
use super::spelling::{self, closing_quote, is_space};
use super::symbols::Symbol;
use super::vocabulary::Vocabulary;
use crate::Parameter;

#[derive(Debug, Clone)]
pub(super) struct Token {
    pub symbol: Symbol,
    pub span: Range<usize>,
    /// A comma, colon, dash, bracket or line end comes before it.
    pub after_pause: bool,
}

impl Token {
    pub fn is_after_break(&self) -> bool {
        self.after_pause || matches!(self.symbol, Symbol::STOP | Symbol::QUESTION_MARK)
    }
}

/// A text and its tokens.
pub(crate) struct Sentence<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token>,
    /// Each IRI, after the index of its token.
    pub(crate) iris: Vec<(usize, NamedNode)>,
    pub(crate) parameters: Vec<Parameter>,
}

impl<'a> Sentence<'a> {
    pub(super) fn new(text: &'a str, vocabulary: &Vocabulary) -> Self {
        let tokens = Vec::with_capacity(16);
        let sentence = Self { text, tokens, iris: Vec::new(), parameters: Vec::new() };
        let mut scanner = Scanner {
            sentence,
            vocabulary,
            at: 0,
            paused: false,
            emphasis: None,
            wants_gerund: false,
            unclosed: Vec::new(),
            folded: String::new(),
        };
        while let Some(first) = scanner.rest().chars().next() {
            scanner.scan(first);
        }
        scanner.sentence
    }

    pub(super) fn iri(&self, token: usize) -> Option<&NamedNode> {
        self.iris.iter().find(|(index, _)| *index == token).map(|(_, iri)| iri)
    }

    /// The text from the first of these tokens to the last.
    pub(super) fn words(&self, tokens: Range<usize>) -> &'a str {
        let tokens = self.tokens.get(tokens).unwrap_or_default();
        let ends = tokens.first().zip(tokens.last());
        ends.and_then(|(first, last)| self.text.get(first.span.start..last.span.end)).unwrap_or("")
    }

    /// The text that follows a token.
    pub(super) fn after(&self, token: usize) -> &'a str {
        self.tokens.get(token).and_then(|token| self.text.get(token.span.end..)).unwrap_or("")
    }
}

struct Scanner<'a, 'v> {
    sentence: Sentence<'a>,
    vocabulary: &'v Vocabulary,
    at: usize,
    paused: bool,
    /// The open Markdown mark, which then does not belong to an IRI that they touch.
    emphasis: Option<char>,
    /// After "would you mind" or "proceed with", where "deleting" stands for "delete".
    wants_gerund: bool,
    /// Quotation marks known not to close, so that no search for them is repeated.
    unclosed: Vec<char>,
    folded: String,
}

impl<'a> Scanner<'a, '_> {
    fn rest(&self) -> &'a str {
        self.sentence.text.get(self.at..).unwrap_or("")
    }

    fn push(&mut self, symbol: Symbol, length: usize) {
        let span = self.at..self.at + length;
        self.at = span.end;
        let after_pause = std::mem::take(&mut self.paused);
        self.sentence.tokens.push(Token { symbol, span, after_pause });
    }

    fn scan(&mut self, first: char) {
        let length = first.len_utf8();
        let next = self.rest().chars().nth(1);
        match first {
            ' ' => self.at += length,
            _ if first.is_alphanumeric() => self.alphanumeric(),
            '.' | '!' | ';' | '…' | '。' => self.push(Symbol::STOP, length),
            '?' | '？' => self.push(Symbol::QUESTION_MARK, length),
            '#' if self.sentence.tokens.is_empty() => self.at += length,
            '[' => self.link(),
            '&' | '+' | '/' => self.push(self.listed("and"), length),
            '*' | '_' => self.emphasis(first),
            '`' | '<' | '"' | '\'' | '“' | '‘' | '«' | '„' => self.quotation(first),
            '-' | '‐' | '‑' if self.touches_word() && next.is_some_and(char::is_alphanumeric) =>
            {
                self.at += length;
            }
            '-' if next == Some('>') => {
                self.paused = true;
                self.at += "->".len();
            }
            '→' | ',' | ':' | '(' | ')' | ']' | '-' | '–' | '—' | '•' | '\n' | '，' | '：' =>
            {
                self.paused = true;
                self.at += length;
            }
            _ if is_space(first) || spelling::is_decoration(first) => {
                self.at += length;
            }
            _ => self.push(Symbol::STRAY, length),
        }
    }

    fn listed(&self, word: &str) -> Symbol {
        ENGLISH.lexicon.get(word).unwrap_or(Symbol::STRAY)
    }

    fn touches_word(&self) -> bool {
        self.sentence.tokens.last().is_some_and(|last| last.span.end == self.at)
    }

    fn emphasis(&mut self, mark: char) {
        let after = self.rest().trim_start_matches(mark);
        let length = self.rest().len() - after.len();
        let opens = after.starts_with(|next| !is_space(next));
        if self.emphasis == Some(mark) || opens || self.sentence.tokens.is_empty() {
            let opens = opens && self.emphasis.is_none() && !self.touches_word();
            self.emphasis = opens.then_some(mark);
            self.at += length;
        } else {
            self.push(Symbol::STRAY, length);
        }
    }

    /// An address in square brackets, or a Markdown link that only repeats it, is that address.
    fn link(&mut self) {
        let inside = self.rest().get(1..).unwrap_or("");
        let label = inside.split(['[', ']']).next().unwrap_or("");
        let after = inside.get(label.len()..).and_then(|rest| rest.strip_prefix(']'));
        match after.filter(|_| spelling::is_absolute(label)) {
            Some(after) if after.starts_with(&format!("({label})")) => {
                self.address(label, "[]()".len() + 2 * label.len());
            }
            Some(_) => self.address(label, "[]".len() + label.len()),
            None => self.push(Symbol::LINK, 1),
        }
    }

    fn alphanumeric(&mut self) {
        let rest = self.rest();
        let name = spelling::name(rest);
        let after = rest.get(name.len()..).unwrap_or("");
        if after.starts_with(':') && self.names_resource(rest) {
            let address = spelling::bare_address(rest, self.emphasis);
            self.address(address, address.len());
        } else if let Some(value) = after.trim_start_matches(' ').strip_prefix('=') {
            self.parameter(name, value, after.starts_with(' '));
        } else if spelling::is_file_name(name) {
            self.push(Symbol::FILE_NAME, name.len());
        } else {
            // The rest of a hyphenated name is taken now, so that it is not scanned again.
            let end = self.at + name.len();
            self.word();
            while let Some(next) = self.rest().chars().next().filter(|_| self.at < end) {
                if next.is_alphanumeric() { self.word() } else { self.scan(next) }
            }
        }
    }

    fn names_resource(&self, text: &str) -> bool {
        spelling::is_absolute(text) || self.vocabulary.knows_prefix_of(text)
    }

    fn word(&mut self) {
        let word = spelling::word(self.rest());
        spelling::fold(word, &mut self.folded);
        let lexicon = &ENGLISH.lexicon;
        let stem = self.wants_gerund.then(|| spelling::stem(&self.folded, lexicon)).flatten();
        let is_aside = || matches!(self.folded.as_str(), "please" | "just" | "quickly" | "with");
        self.wants_gerund =
            matches!(self.folded.as_str(), "mind" | "proceed") || (self.wants_gerund && is_aside());
        let symbol = stem.or_else(|| lexicon.get(&self.folded));
        self.push(symbol.unwrap_or_else(|| spelling::form(word, &self.folded)), word.len());
    }

    /// Pushes an IRI that takes up `length` bytes with its brackets, and any `'s` after it.
    fn address(&mut self, address: &str, length: usize) {
        let Some(iri) = self.vocabulary.resolve(address) else {
            return self.push(Symbol::STRAY, length);
        };
        self.sentence.iris.push((self.sentence.tokens.len(), iri));
        self.push(Symbol::IRI, length);
        if let Some(suffix) = spelling::POSSESSIVES.iter().find(|s| self.rest().starts_with(*s)) {
            self.push(Symbol::POSSESSIVE, suffix.len());
        }
    }

    /// What lies between the quotation marks with which `text` starts, and the length of it all.
    fn quoted(&mut self, text: &'a str) -> Option<(&'a str, usize)> {
        let opening = text.chars().next().filter(|mark| !self.unclosed.contains(mark))?;
        let found = spelling::quoted(text, opening, closing_quote(opening)?);
        if found.is_none() {
            self.unclosed.push(opening);
        }
        found
    }

    fn quotation(&mut self, opening: char) {
        match self.quoted(self.rest()) {
            Some((inside, length)) if self.is_delimited_address(inside, opening) => {
                self.address(inside, length);
            }
            // Code marks around anything else are only emphasis.
            _ if opening == '`' => self.at += 1,
            Some((inside, length)) => {
                spelling::fold(&format!("\"{inside}\""), &mut self.folded);
                self.push(ENGLISH.lexicon.get(&self.folded).unwrap_or(Symbol::QUOTED), length);
            }
            None => self.push(Symbol::STRAY, opening.len_utf8()),
        }
    }

    /// Inside quotation marks, a final full stop may belong to the sentence or to the IRI.
    fn is_delimited_address(&self, inside: &str, opening: char) -> bool {
        let is_exact = matches!(opening, '<' | '`') || !inside.ends_with(['.', ',', '!', '?', ';']);
        is_exact && !inside.contains(is_space) && self.names_resource(inside)
    }

    fn parameter(&mut self, key: &str, after_sign: &'a str, spaced: bool) {
        let text = if spaced { after_sign.trim_start_matches(' ') } else { after_sign };
        let before_value = self.rest().len() - text.len();
        let value = if text.starts_with(|first| closing_quote(first).is_some()) {
            self.quoted(text).map(|(inside, length)| (spelling::unescape(inside), length))
        } else {
            let value = spelling::bare_value(text, self.emphasis);
            (!value.is_empty() && !value.starts_with('=')).then(|| (value.to_owned(), value.len()))
        };
        let Some((value, length)) = value else {
            let sign = text.len() - text.trim_start_matches('=').len();
            return self.push(Symbol::STRAY, before_value + sign);
        };
        self.sentence.parameters.push(Parameter { key: key.to_owned(), value });
        self.push(Symbol::PARAMETER, before_value + length);
    }
}
