//! Cuts a request into tokens.

mod quotes;

use symbolon_rdf::oxrdf::NamedNode;

use super::addresses;
use super::english::ENGLISH;
use super::spelling::{self, is_space};
use super::symbols::Symbol;
use super::tokens::{Pause, Sentence, Token};
use super::vocabulary::Vocabulary;

pub(super) fn scan<'a>(text: &'a str, vocabulary: &Vocabulary) -> Sentence<'a> {
    let mut scanner = Scanner {
        sentence: Sentence { text, tokens: Vec::with_capacity(16), ..Sentence::default() },
        vocabulary,
        at: 0,
        has_parameters: text.contains('='),
        pause: Pause::default(),
        emphasis: None,
        in_code: false,
        open_brackets: 0,
        wants_gerund: false,
        unclosed: Vec::new(),
        folded: String::new(),
    };
    while let Some(first) = scanner.rest().chars().next() {
        scanner.scan(first);
    }
    scanner.sentence
}

struct Scanner<'a, 'v> {
    sentence: Sentence<'a>,
    vocabulary: &'v Vocabulary,
    at: usize,
    /// Whether the text has an `=` at all. Most have none, and no key need be looked for.
    has_parameters: bool,
    pause: Pause,
    /// The open Markdown mark, which then does not belong to an IRI that they touch.
    emphasis: Option<char>,
    /// Between code marks that only stress words of the request.
    in_code: bool,
    open_brackets: usize,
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
        let pause = std::mem::take(&mut self.pause);
        self.sentence.tokens.push(Token { symbol, alias: None, span, pause });
    }

    /// Passes a sign that no rule sees, and that may mean something all the same.
    fn sign(&mut self, length: usize) {
        self.sentence.signs.push(spelling::head(self.rest(), length));
        self.at += length;
    }

    fn scan(&mut self, first: char) {
        let length = first.len_utf8();
        if first == ' ' {
            return self.at += length;
        }
        if (self.has_parameters || first == '/') && self.starts_chunk() && self.whole_chunk(first) {
            return;
        }
        let starts_word = || self.rest().chars().nth(1).is_some_and(char::is_alphanumeric);
        match first {
            _ if first.is_alphanumeric() => self.alphanumeric(),
            '.' | '!' | ';' | '…' | '。' => self.push(Symbol::STOP, length),
            '?' | '？' => self.push(Symbol::QUESTION_MARK, length),
            '#' if self.sentence.tokens.is_empty() => self.sign(length),
            '[' => self.link(),
            '&' | '+' | '/' => self.push(self.listed("and"), length),
            '*' | '_' => self.emphasis(first),
            '`' => self.code(),
            '<' | '"' | '\'' | '“' | '‘' | '«' | '„' => self.quotation(first),
            '-' | '‐' | '‑' if self.touches_word() && starts_word() => self.at += length,
            '-' | '−' | '–' if starts_word() && !self.touches_word() && !self.starts_line() => {
                self.push(Symbol::MINUS, length);
            }
            '→' | ',' | ':' | '(' | ')' | ']' | '-' | '–' | '—' | '•' | '\n' | '，' | '：' =>
            {
                self.punctuation(first);
            }
            // Folded hands say "please", and the other two only shape a picture.
            _ if is_space(first) || matches!(first, '🙏' | '\u{FE0F}' | '\u{200D}') => {
                self.at += length;
            }
            _ if spelling::is_decoration(first) => self.sign(length),
            _ => self.push(Symbol::STRAY, length),
        }
    }

    fn punctuation(&mut self, sign: char) {
        match sign {
            ',' | '，' => self.pause.comma = true,
            ':' | '：' => self.pause.colon = true,
            '\n' => self.pause.line = true,
            _ => self.pause.other = true,
        }
        match sign {
            '-' if self.rest().starts_with("->") => return self.sign("->".len()),
            '→' => return self.sign(sign.len_utf8()),
            // A bracket that closes nothing is the mouth of a face.
            ')' if self.open_brackets == 0 => return self.sign(1),
            ')' => self.open_brackets -= 1,
            '(' => self.open_brackets += 1,
            _ => {}
        }
        self.at += sign.len_utf8();
    }

    fn listed(&self, word: &str) -> Symbol {
        ENGLISH.lexicon.get(word).unwrap_or(Symbol::STRAY)
    }

    fn touches_word(&self) -> bool {
        self.sentence.tokens.last().is_some_and(|last| last.span.end == self.at)
    }

    fn starts_line(&self) -> bool {
        self.pause.line || self.sentence.tokens.is_empty()
    }

    fn starts_chunk(&self) -> bool {
        let before = self.sentence.text.get(..self.at).and_then(|text| text.chars().next_back());
        before
            .is_none_or(|last| is_space(last) || matches!(last, '(' | ',' | ';' | '&' | '`' | '*'))
    }

    /// Takes a parameter or a path, whose signs would otherwise be punctuation.
    fn whole_chunk(&mut self, first: char) -> bool {
        let rest = self.rest();
        if let Some(key) = spelling::key(rest).filter(|_| !self.names_resource(rest)) {
            self.parameter(key.to_owned(), key.len());
            return true;
        }
        let is_path = first == '/' && !rest.get(1..).is_some_and(|next| next.starts_with(is_space));
        if is_path {
            let path = addresses::bare_address(rest, self.emphasis);
            self.resource(self.vocabulary.names.below_root(path), path.len());
        }
        is_path
    }

    fn emphasis(&mut self, mark: char) {
        let after = self.rest().trim_start_matches(mark);
        let length = self.rest().len() - after.len();
        let opens = after.starts_with(|next| !is_space(next));
        if self.emphasis == Some(mark) || opens || self.starts_line() {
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
        match after.filter(|_| addresses::is_absolute(label)) {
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
            let address = addresses::bare_address(rest, self.emphasis);
            self.address(address, address.len());
        } else if after.trim_start_matches(' ').starts_with('=') {
            self.parameter(name.to_owned(), name.len());
        } else if let Some(path) = after.starts_with('/').then(|| self.relative_path()).flatten() {
            self.push(Symbol::FILE_NAME, path.len());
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

    /// A path such as `notes/a.txt`, which "read/write" is not.
    fn relative_path(&self) -> Option<&'a str> {
        let before = self.sentence.text.get(..self.at)?;
        let starts = before.is_empty() || before.ends_with(is_space);
        let path = starts.then(|| addresses::bare_address(self.rest(), self.emphasis))?;
        addresses::is_complete(path).then_some(path)
    }

    fn names_resource(&self, text: &str) -> bool {
        addresses::is_absolute(text) || self.vocabulary.knows_prefix_of(text)
    }

    fn word(&mut self) {
        if self.rest().starts_with(|first: char| first.is_ascii_digit()) {
            return self.push(Symbol::NUMBER, spelling::number(self.rest()).len());
        }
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

    fn address(&mut self, address: &str, length: usize) {
        self.resource(self.vocabulary.resolve(address), length);
    }

    /// Pushes an IRI that takes up `length` bytes with its brackets, and any `'s` after it.
    fn resource(&mut self, iri: Option<NamedNode>, length: usize) {
        let Some(iri) = iri else { return self.push(Symbol::UNUSABLE, length) };
        self.sentence.iris.push((self.sentence.tokens.len(), iri));
        self.push(Symbol::IRI, length);
        if let Some(suffix) = addresses::POSSESSIVES.iter().find(|s| self.rest().starts_with(*s)) {
            self.push(Symbol::POSSESSIVE, suffix.len());
        }
    }
}
