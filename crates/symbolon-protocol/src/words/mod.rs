//! From an English request to an intent, with no model.
//!
//! The grammar accounts for every word or declines.
//!
//! ```
//! use symbolon_protocol::words::{Cause, Grammar, Reading};
//! use symbolon_protocol::{Action, Mode};
//!
//! let grammar = Grammar::new();
//! let grant = grammar.parse("Let https://bob.pod/me read but not write https://alice.pod/notes");
//! let intent = grant.into_result()?.into_intent();
//! assert_eq!((intent.action(), intent.modes()), (&Action::Grant, &[Mode::Read][..]));
//!
//! let refusal = grammar.parse("Don't delete https://alice.pod/notes").into_result().unwrap_err();
//! assert_eq!((refusal.cause(), refusal.words()), (Cause::Negation, "Don't"));
//!
//! assert!(matches!(grammar.parse("ponder the universe"), Reading::Unknown(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod automaton;
mod english;
mod examples;
mod frame;
mod meaning;
mod obstacles;
mod reading;
mod rules;
mod spelling;
mod symbols;
mod tokens;
mod vocabulary;

use symbolon_rdf::{Limit, Limits};

use self::automaton::Run;
use self::english::ENGLISH;
use self::meaning::{Fault, Judge};
pub use self::reading::{Cause, Reading, Reason, Resolution, Source};
pub(crate) use self::tokens::Sentence;
pub(crate) use self::vocabulary::Vocabulary;
use crate::{Action, IdBase, Intent, InvalidIri, PinnedProtocol};

/// Reads requests: the nine built-in actions, and those of the protocols that it was given.
#[derive(Debug, Clone, Default)]
pub struct Grammar {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) base: IdBase,
    pub(crate) allows_invented_iris: bool,
    limits: Limits,
}

/// Why the rules gave no intent.
enum Miss {
    /// They could not place the token at this index.
    Stuck(usize),
    Fault(Fault),
}

impl Grammar {
    /// A grammar for the built-in actions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a protocol's action, with its verbs (`skos:altLabel`) and prefixes (`sh:declare`).
    /// A built-in verb, such as "read" or "remove", keeps its meaning.
    #[must_use]
    pub fn with_protocol(mut self, protocol: &PinnedProtocol) -> Self {
        self.vocabulary.add(protocol);
        self
    }

    /// Sets where intent ids are minted; see [`IdBase`].
    pub fn with_base(mut self, base: &str) -> Result<Self, InvalidIri> {
        self.base = IdBase::new(base)?;
        Ok(self)
    }

    /// Sets the limit on the length of a request.
    #[must_use]
    pub fn with_limits(mut self, limits: &Limits) -> Self {
        self.limits = *limits;
        self
    }

    /// Reads a request, in time linear in its length.
    ///
    /// A grant that names no mode resolves, so that the gate can say what it lacks.
    pub fn parse(&self, text: &str) -> Reading {
        match self.intent(text) {
            Ok(intent) => Reading::Resolved(Resolution { intent, source: Source::Deterministic }),
            Err(reason) => reason.into(),
        }
    }

    /// Sentences that this grammar reads as `action`; none if it has no words for it.
    pub fn examples(&self, action: &Action) -> Vec<String> {
        examples::examples(action, &self.vocabulary)
    }

    pub(crate) fn sentence<'a>(&self, text: &'a str) -> Sentence<'a> {
        Sentence::new(text, &self.vocabulary)
    }

    pub(crate) fn is_within_limit(&self, bytes: usize) -> bool {
        bytes <= self.limits.text_bytes
    }

    fn intent(&self, text: &str) -> Result<Intent, Reason> {
        self.limits.check(Limit::TextBytes, text.len())?;
        let mut sentence = self.sentence(text);
        let mut outcome = self.read(&sentence, None);
        if let Some((verb, actions)) = self.vocabulary.mark_verb(&mut sentence) {
            let brought = match self.read(&sentence, actions.first().copied()) {
                Ok(intent) if actions.iter().any(|&action| action != intent.action()) => {
                    Err(Miss::Fault(Fault::TwoReadings))
                }
                other => other,
            };
            // A protocol's "discard" is not the grammar's. A phrase might hold a built-in verb,
            // so it counts only where there is no other reading.
            let is_noun = matches!(brought, Err(Miss::Stuck(at)) if at < verb.end);
            if matches!(outcome, Err(Miss::Stuck(_))) || (verb.len() == 1 && !is_noun) {
                outcome = brought;
            }
        }
        outcome.map_err(|miss| match miss {
            Miss::Stuck(at) => {
                obstacles::find(&sentence).unwrap_or_else(|| obstacles::stuck(&sentence, at))
            }
            Miss::Fault(fault) => fault.reason(&sentence),
        })
    }

    fn read(&self, sentence: &Sentence, brought: Option<&Action>) -> Result<Intent, Miss> {
        match ENGLISH.request.run(&sentence.tokens) {
            Run::Stuck(at) => Err(Miss::Stuck(at)),
            Run::Accepted(frames) => Judge { sentence, vocabulary: &self.vocabulary, brought }
                .intent(&frames, &self.base)
                .map_err(Miss::Fault),
        }
    }
}
