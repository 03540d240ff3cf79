//! Why a document could not be read, and where.

use std::fmt;
use std::ops::Range;

use memchr::{memchr_iter, memrchr2};

use crate::text::DecodeError;
use crate::{LimitExceeded, Syntax};

/// A document that could not be read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReadError(Box<Fault>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Fault {
    kind: ReadErrorKind,
    location: Option<Location>,
    others: Vec<ReadError>,
    count: usize,
    lenient_would_read: bool,
}

/// What was wrong with a document.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// It is too large or too deep to read, and may well be valid.
    #[error(transparent)]
    Limit(LimitExceeded),
    /// It is not text.
    #[error(transparent)]
    Encoding(DecodeError),
    /// It breaks the rules of its syntax.
    #[error("not valid {syntax}: {cause}")]
    Syntax {
        /// The syntax that it was read as.
        syntax: Syntax,
        /// The broken rule.
        cause: String,
    },
    /// It holds this relative IRI, and has no base.
    #[error("the IRI <{0}> is relative, and there is no base to resolve it against")]
    RelativeIri(String),
    /// It holds this named graph, where one graph was asked for.
    #[error("only one graph is allowed, but there is a named graph, {0}")]
    NamedGraph(String),
    /// It refers to this JSON-LD context, which was not supplied.
    #[error("the remote JSON-LD context <{0}> is never fetched")]
    RemoteContext(String),
    /// Part of its JSON-LD would not be in the graph.
    #[error("{0}")]
    Dropped(String),
}

/// A place in a document.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The line, from 1.
    pub line: usize,
    /// The character in that line, from 1.
    pub column: usize,
    /// Bytes of the text as [`decode`](crate::text::decode) gives it.
    pub span: Range<usize>,
}

impl Location {
    pub(super) fn new(text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let (before, _) = text.split_at(start);
        let bytes = before.as_bytes();
        let (_, line) = before.split_at(memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1));
        let lone_returns =
            memchr_iter(b'\r', bytes).filter(|&at| bytes.get(at + 1) != Some(&b'\n'));
        let breaks = memchr_iter(b'\n', bytes).count() + lone_returns.count();
        let span = start..text.ceil_char_boundary(span.end).max(start);
        Self { line: breaks + 1, column: line.chars().count() + 1, span }
    }
}

impl ReadError {
    /// What was wrong.
    pub fn kind(&self) -> &ReadErrorKind {
        &self.0.kind
    }

    /// Where, if that is known.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// The next faults, up to a hundred, if the reader [lists them](crate::Reader::listing_faults).
    pub fn others(&self) -> &[Self] {
        &self.0.others
    }

    /// How many faults were found, with this one and those that are not listed.
    pub fn fault_count(&self) -> usize {
        self.0.count
    }

    /// Whether a reader that [lists faults](crate::Reader::listing_faults) found only those that a
    /// [lenient](crate::Reader::lenient) one lets pass.
    pub fn lenient_would_read(&self) -> bool {
        self.0.lenient_would_read
    }

    pub(super) fn with_others(mut self, others: Vec<Self>, count: usize, tolerable: bool) -> Self {
        (self.0.others, self.0.count, self.0.lenient_would_read) = (others, count, tolerable);
        self
    }

    /// The limit that was reached, if the document was not found to be wrong.
    pub fn limit(&self) -> Option<LimitExceeded> {
        match self.kind() {
            ReadErrorKind::Limit(limit) => Some(*limit),
            _ => None,
        }
    }

    pub(super) fn syntax(syntax: Syntax, cause: impl fmt::Display) -> Self {
        ReadErrorKind::Syntax { syntax, cause: excerpt(&cause.to_string()) }.into()
    }

    pub(super) fn at(mut self, text: &str, span: impl Into<Option<Range<usize>>>) -> Self {
        self.0.location = span.into().map(|span| Location::new(text, span));
        self
    }
}

/// Cuts text that quotes a document, so that an error stays short.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(300) {
        Some((end, _)) => format!("{}…", text.split_at(end).0),
        None => text.to_owned(),
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.location() {
            Some(at) => write!(f, "line {}, column {}: {}", at.line, at.column, self.kind()),
            None => self.kind().fmt(f),
        }
    }
}

impl std::error::Error for ReadError {}

impl From<ReadErrorKind> for ReadError {
    fn from(kind: ReadErrorKind) -> Self {
        let others = Vec::new();
        Self(Box::new(Fault { kind, location: None, others, count: 1, lenient_would_read: false }))
    }
}

impl From<LimitExceeded> for ReadError {
    fn from(limit: LimitExceeded) -> Self {
        ReadErrorKind::Limit(limit).into()
    }
}

impl From<DecodeError> for ReadError {
    fn from(error: DecodeError) -> Self {
        ReadErrorKind::Encoding(error).into()
    }
}
