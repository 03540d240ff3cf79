//! What comes of reading a request.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::pod::{PodVerb, only_reads};
use super::vocabulary::REVOKE;
use super::{Cause, Grade, Guess, Reason, phrasing};
use crate::Intent;

/// The outcome of reading a request.
///
/// Its JSON form has `resolved`, then `source` and `intent`, or `outcome` (`refused` or
/// `unknown`), `cause`, `words` and `reason`. Where they apply, it also has `grade`, `sentence`,
/// `guesses` and `needsConfirmation`, or `suggestion`, `missing` and `question`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reading {
    /// The words make one intent.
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
        match reason.cause() {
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
                if resolution.grade() == Grade::Likely {
                    map.serialize_entry("grade", &Grade::Likely)?;
                    map.serialize_entry("sentence", &resolution.sentence())?;
                    map.serialize_entry("guesses", &resolution.guesses)?;
                }
                if resolution.needs_confirmation() {
                    map.serialize_entry("needsConfirmation", &true)?;
                }
            }
            Self::Refused(reason) | Self::Unknown(reason) => {
                let outcome = if matches!(self, Self::Refused(_)) { "refused" } else { "unknown" };
                map.serialize_entry("outcome", outcome)?;
                map.serialize_entry("cause", &reason.cause())?;
                map.serialize_entry("words", reason.words())?;
                map.serialize_entry("reason", &reason.to_string())?;
                if let Some(suggestion) = reason.suggestion() {
                    map.serialize_entry("suggestion", suggestion)?;
                }
                if let Some(missing) = reason.missing() {
                    map.serialize_entry("missing", &missing.slot())?;
                    map.serialize_entry("question", &missing.question())?;
                }
            }
        }
        map.end()
    }
}

/// An intent, and how it was found.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Resolution {
    pub(super) intent: Intent,
    pub(super) source: Source,
    pub(super) guesses: Vec<Guess>,
    /// A protocol's word for its action.
    pub(super) brought_verb: Option<String>,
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

    /// How sure the reading is.
    pub fn grade(&self) -> Grade {
        let is_exact = self.source == Source::Deterministic && self.guesses.is_empty();
        if is_exact { Grade::Exact } else { Grade::Likely }
    }

    /// What the grammar set aside or guessed.
    pub fn guesses(&self) -> &[Guess] {
        &self.guesses
    }

    /// Whether a person must see the intent and agree before it is sent: it is only likely, and
    /// it changes something.
    pub fn needs_confirmation(&self) -> bool {
        self.grade() == Grade::Likely && !only_reads(self.intent.action())
    }

    /// The whole intent as one plain sentence, with full IRIs. Its values are as they were given,
    /// so they may hold line ends and control characters.
    pub fn sentence(&self) -> String {
        phrasing::sentence(&self.intent, self.brought_verb.as_deref())
    }

    /// The action as a person would name it.
    pub(super) fn verb(&self) -> &str {
        match self.intent.action() {
            action if action.type_iri() == REVOKE => "revoke",
            action if let Some(verb) = PodVerb::of(action) => verb.word(),
            action => self.brought_verb.as_deref().unwrap_or(action.name()),
        }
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
