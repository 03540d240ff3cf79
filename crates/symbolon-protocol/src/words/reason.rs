//! Why a request has no intent.

use std::fmt;

use symbolon_rdf::LimitExceeded;
use symbolon_rdf::text::printable_line;

use super::Missing;

/// The most characters of a request that a reason or a guess repeats.
const QUOTED_CHARACTERS: usize = 120;

/// A person's words in quotation marks, cut short and fit for a terminal.
pub(super) fn quote(words: &str) -> String {
    let end = words.char_indices().nth(QUOTED_CHARACTERS).map_or(words.len(), |(at, _)| at);
    let (shown, rest) = words.split_at(end);
    format!("“{}{}”", printable_line(shown), if rest.is_empty() { "" } else { "…" })
}

/// Why a request has no intent. Its `Display` is a sentence for the person who wrote it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Reason {
    cause: Cause,
    words: String,
    message: String,
    suggestion: Option<String>,
    missing: Option<Box<Missing>>,
}

impl Reason {
    /// A reason that quotes the words at fault and then says what is wrong with them.
    pub(crate) fn at(cause: Cause, words: &str, complaint: impl fmt::Display) -> Self {
        let reason = Self::whole(cause, format_args!("{} {complaint}", quote(words)));
        Self { words: words.chars().take(QUOTED_CHARACTERS).collect(), ..reason }
    }

    /// A reason that concerns the whole request.
    pub(crate) fn whole(cause: Cause, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { cause, words: String::new(), message, suggestion: None, missing: None }
    }

    /// The same request's reason once more is known, with its suggestion and what it lacks.
    pub(crate) fn restated(self, cause: Cause, message: impl fmt::Display) -> Self {
        Self { cause, words: String::new(), message: message.to_string(), ..self }
    }

    pub(super) fn with_suggestion(self, suggestion: Option<String>) -> Self {
        Self { suggestion, ..self }
    }

    pub(super) fn with_missing(self, missing: Missing) -> Self {
        Self { missing: Some(Box::new(missing)), ..self }
    }

    /// The nearest sentence that is read exactly, with the request's own address and text. There
    /// is none if the request has no address and no root is known. It is for a person to weigh:
    /// it leaves out whatever stood in the way.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }

    /// What the request lacks, if nothing else stands in the way.
    pub fn missing(&self) -> Option<&Missing> {
        self.missing.as_deref()
    }

    /// The kind of obstacle.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// The words that stopped the reading; empty if no particular ones did.
    pub fn words(&self) -> &str {
        &self.words
    }

    /// Whether the request was not read at all, being over the limit on its length.
    pub fn is_limit(&self) -> bool {
        self.cause == Cause::Limit
    }
}

impl From<LimitExceeded> for Reason {
    fn from(limit: LimitExceeded) -> Self {
        Self::whole(Cause::Limit, limit)
    }
}

/// The kinds of obstacle. `Unrecognised`, `Incomplete` and the two of a translator leave a request
/// unknown; the others refuse it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Cause {
    /// It says not to do something, or to stop.
    Negation,
    /// It holds a condition or an exception.
    Condition,
    /// It says when, or for how long.
    Time,
    /// It asks for more than one thing.
    SeveralRequests,
    /// It is a question.
    Question,
    /// It tells of a request, or of something that happened.
    Report,
    /// It takes access away, and no loaded protocol reads it so.
    Revocation,
    /// It would change a part of a resource, where an intent names the whole.
    Part,
    /// It has more than one reading.
    Ambiguous,
    /// It is too long.
    Limit,
    /// It holds words that the grammar cannot place.
    Unrecognised,
    /// It lacks a target or a recipient.
    Incomplete,
    /// A translator was asked, and gave no acceptable draft.
    Translation,
    /// A translator was asked and could not answer, so asking again may help.
    TranslatorFailed,
    /// It uses a name that is not among the known ones.
    UnknownName,
    /// It is likely a change, and was read where nobody can confirm it.
    Unconfirmed,
}
