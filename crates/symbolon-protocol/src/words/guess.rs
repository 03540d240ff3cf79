//! How sure a reading is, and what was guessed to reach it.

use std::fmt;

use serde::Serialize;

use super::reason::quote;

/// How sure a reading is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Grade {
    /// Every word is carried by the intent or is plain courtesy, and the verb has one sense.
    Exact,
    /// Something was set aside or guessed, or a translator found it.
    Likely,
}

/// One thing that was set aside or guessed. Its `Display` is a sentence for the person who wrote
/// the request, with no control character.
///
/// Its JSON form has `kind`, `words` and `message`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Guess {
    kind: GuessKind,
    words: String,
    message: String,
}

/// The kinds of guess.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GuessKind {
    /// Words or signs that the intent does not carry: a description, a purpose, a picture.
    SetAside,
    /// Wording that has more than one sense.
    Sense,
    /// Where a value with no quotation marks starts or ends, or what it is a value of.
    Value,
    /// A word that was taken for another.
    Spelling,
    /// Where an address ends, or what a name stands for.
    Address,
    /// The mode of a grant that names none.
    Mode,
    /// Which of two IRIs is the recipient.
    Recipient,
}

impl Guess {
    pub(super) fn new(kind: GuessKind, words: &str, what: impl fmt::Display) -> Self {
        Self { kind, words: words.to_owned(), message: format!("{} {what}", quote(words)) }
    }

    /// A guess that concerns no particular words.
    pub(super) fn whole(kind: GuessKind, message: &str) -> Self {
        Self { kind, words: String::new(), message: message.to_owned() }
    }

    /// Its kind.
    pub fn kind(&self) -> GuessKind {
        self.kind
    }

    /// The person's own words, whole and as they were written; empty if it concerns none.
    pub fn words(&self) -> &str {
        &self.words
    }
}

impl fmt::Display for Guess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
