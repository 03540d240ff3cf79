//! What comes of reading a request.

use std::fmt;

use serde::ser::{Serialize, SerializeMap, Serializer};
use symbolon_rdf::LimitExceeded;

use crate::Intent;

/// The most characters of a request that a reason repeats.
const QUOTED_CHARACTERS: usize = 120;

/// The outcome of reading a request.
///
/// Its JSON form has `resolved`, then `source` and `intent`, or `outcome` (`refused` or
/// `unknown`), `cause`, `words` and `reason`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    /// Every word is accounted for, and they make one intent.
    Resolved(Resolution),
    /// The words say something that an intent cannot carry. This is final.
    Refused(Reason),
    /// The words have no reading. A translator may find one.
    Unknown(Reason),
}

impl Reading {
    /// The intent, if there is one.
    pub fn intent(&self) -> Option<&Intent> {
        match self {
            Self::Resolved(resolution) => Some(resolution.intent()),
            Self::Refused(_) | Self::Unknown(_) => None,
        }
    }

    /// For callers that treat refused and unknown alike.
    pub fn into_result(self) -> Result<Resolution, Reason> {
        match self {
            Self::Resolved(resolution) => Ok(resolution),
            Self::Refused(reason) | Self::Unknown(reason) => Err(reason),
        }
    }
}

impl From<Reason> for Reading {
    fn from(reason: Reason) -> Self {
        match reason.cause {
            Cause::Unrecognised
            | Cause::Incomplete
            | Cause::Translation
            | Cause::TranslatorFailed => Self::Unknown(reason),
            _ => Self::Refused(reason),
        }
    }
}

impl Serialize for Reading {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("resolved", &self.intent().is_some())?;
        match self {
            Self::Resolved(resolution) => {
                map.serialize_entry("source", &resolution.source)?;
                map.serialize_entry("intent", &resolution.intent)?;
                if resolution.needs_confirmation() {
                    map.serialize_entry("needsConfirmation", &true)?;
                }
            }
            Self::Refused(reason) | Self::Unknown(reason) => {
                let outcome = if matches!(self, Self::Refused(_)) { "refused" } else { "unknown" };
                map.serialize_entry("outcome", outcome)?;
                map.serialize_entry("cause", &reason.cause)?;
                map.serialize_entry("words", &reason.words)?;
                map.serialize_entry("reason", &reason.message)?;
            }
        }
        map.end()
    }
}

/// An intent, and how it was found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Resolution {
    pub(crate) intent: Intent,
    pub(crate) source: Source,
}

impl Resolution {
    /// The intent.
    pub fn intent(&self) -> &Intent {
        &self.intent
    }

    /// Gives up the intent.
    pub fn into_intent(self) -> Intent {
        self.intent
    }

    /// Whether the grammar or a translator found it.
    pub fn source(&self) -> Source {
        self.source
    }

    /// Whether a person must see the intent and agree before it is sent: a translator found it,
    /// and it changes something.
    pub fn needs_confirmation(&self) -> bool {
        self.source == Source::Translated && !self.intent.action().only_reads()
    }
}

/// What found an intent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Source {
    /// The grammar.
    Deterministic,
    /// A translator, whose draft passed every check.
    Translated,
}

/// Why a request has no intent. Its `Display` is a sentence for the person who wrote it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Reason {
    cause: Cause,
    words: String,
    message: String,
}

impl Reason {
    /// A reason that quotes the words at fault and then says what is wrong with them.
    pub(crate) fn at(cause: Cause, words: &str, complaint: impl fmt::Display) -> Self {
        let words: String = words.chars().take(QUOTED_CHARACTERS).collect();
        let message = format!("“{}” {complaint}", symbolon_rdf::text::printable(&words));
        Self { cause, words, message }
    }

    /// A reason that concerns the whole request.
    pub(crate) fn whole(cause: Cause, message: impl fmt::Display) -> Self {
        Self { cause, words: String::new(), message: message.to_string() }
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

/// The kinds of obstacle. The last three leave a request unknown; the others refuse it.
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
}
