//! A request as tokens. IRIs, parameters and quoted text are opaque.

use std::ops::Range;

use symbolon_rdf::oxrdf::NamedNode;

use super::marks::Mark;
use super::scanner::scan;
use super::symbols::Symbol;
use super::vocabulary::Vocabulary;
use crate::Parameter;

#[derive(Debug, Clone)]
pub(super) struct Token {
    pub symbol: Symbol,
    pub alias: Option<Alias>,
    pub span: Range<usize>,
    /// The punctuation that comes before it.
    pub pause: Pause,
}

/// A second symbol for which a token may be taken, and the mark that it then gets.
#[derive(Debug, Clone, Copy)]
pub(super) struct Alias {
    pub symbol: Symbol,
    pub mark: Mark,
}

/// The punctuation between two tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Pause {
    pub comma: bool,
    pub colon: bool,
    pub line: bool,
    /// A dash, a bracket, a bullet or an arrow.
    pub other: bool,
}

impl Token {
    pub fn is_after_pause(&self) -> bool {
        self.pause != Pause::default()
    }

    pub fn is_stop(&self) -> bool {
        matches!(self.symbol, Symbol::STOP | Symbol::QUESTION_MARK)
    }
}

/// What a rule may demand of the place between two tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Boundary {
    /// Punctuation, a line end or the end of the text.
    Break,
    /// No punctuation.
    Joined,
    /// A comma and nothing else.
    Comma,
    Colon,
    /// A line end or the end of the text.
    Line,
    End,
}

impl Boundary {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "BREAK" => Self::Break,
            "JOINED" => Self::Joined,
            "COMMA" => Self::Comma,
            "COLON" => Self::Colon,
            "LINE" => Self::Line,
            "END" => Self::End,
            _ => return None,
        })
    }

    pub fn is_before(self, token: Option<&Token>) -> bool {
        let Some(token) = token else { return !matches!(self, Self::Comma | Self::Colon) };
        match self {
            Self::Break => token.is_after_pause() || token.is_stop(),
            Self::Joined => !token.is_after_pause(),
            Self::Comma => token.pause == Pause { comma: true, ..Pause::default() },
            Self::Colon => token.pause.colon,
            Self::Line => token.pause.line,
            Self::End => false,
        }
    }
}

/// A text and its tokens.
#[derive(Default, Clone)]
pub(crate) struct Sentence<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token>,
    /// Each IRI, after the index of its token.
    pub(crate) iris: Vec<(usize, NamedNode)>,
    /// The IRIs for which names, quoted paths and files' names may stand, in the same form.
    pub(crate) named: Vec<(usize, NamedNode)>,
    /// The parameters that are written with `=`, in the order of their tokens.
    pub(crate) parameters: Vec<Parameter>,
    /// Pictures and signs that are no tokens, and may mean something.
    pub(super) signs: Vec<&'a str>,
}

impl<'a> Sentence<'a> {
    pub(super) fn new(text: &'a str, vocabulary: &Vocabulary) -> Self {
        let mut sentence = scan(text, vocabulary);
        vocabulary.names.mark(&mut sentence);
        sentence
    }

    pub(super) fn iri(&self, token: usize) -> Option<&NamedNode> {
        self.iris.iter().chain(&self.named).find(|(index, _)| *index == token).map(|(_, iri)| iri)
    }

    /// Each `key=value`, after the index of its token.
    pub(super) fn indexed_parameters(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        let tokens = self.tokens.iter().enumerate();
        let indexes = tokens.filter(|(_, token)| token.symbol == Symbol::PARAMETER);
        self.parameters.iter().zip(indexes).map(|(parameter, (index, _))| (index, parameter))
    }

    /// Where the text lies from the first of these tokens to the last.
    pub(super) fn span(&self, tokens: Range<usize>) -> Range<usize> {
        let tokens = self.tokens.get(tokens).unwrap_or_default();
        let ends = tokens.first().zip(tokens.last());
        ends.map_or(0..0, |(first, last)| first.span.start..last.span.end)
    }

    /// The text from the first of these tokens to the last.
    pub(super) fn words(&self, tokens: Range<usize>) -> &'a str {
        self.text.get(self.span(tokens)).unwrap_or("")
    }

    pub(super) fn word(&self, token: usize) -> &'a str {
        self.words(token..token + 1)
    }

    /// The text that follows a token.
    pub(super) fn after(&self, token: usize) -> &'a str {
        self.tokens.get(token).and_then(|token| self.text.get(token.span.end..)).unwrap_or("")
    }
}
