//! From an English request to an intent, with no model.
//!
//! A reading is exact, or likely with a list of what was guessed. A likely change is shown to a
//! person before it is sent.
//!
//! ```
//! use symbolon_protocol::Mode;
//! use symbolon_protocol::words::{Cause, Grade, Grammar, Reading};
//!
//! let grammar = Grammar::new();
//! let grant = grammar.read("Let https://bob.pod/me read but not write https://alice.pod/notes");
//! let grant = grant.into_result()?;
//! assert_eq!((grant.grade(), grant.intent().modes()), (Grade::Exact, &[Mode::Read][..]));
//!
//! let delete = grammar.read("Remove the song at https://alice.pod/mix.m3u").into_result()?;
//! assert!(delete.needs_confirmation());
//! assert_eq!(delete.sentence(), "delete https://alice.pod/mix.m3u");
//! assert_eq!(delete.guesses()[0].to_string(), "“the song” was set aside");
//!
//! let refusal = grammar.read("Don't delete https://alice.pod/notes").into_result().unwrap_err();
//! assert_eq!((refusal.cause(), refusal.words()), (Cause::Negation, "Don't"));
//!
//! assert!(matches!(grammar.read("ponder the universe"), Reading::Unknown(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod addresses;
mod automaton;
mod english;
mod examples;
mod frame;
mod grading;
mod guess;
mod marks;
mod meaning;
mod mending;
mod missing;
mod names;
mod obstacles;
mod phrasing;
mod pod;
mod reading;
mod reason;
mod resolve;
mod rules;
mod scanner;
mod spelling;
mod suggestion;
mod symbols;
mod tokens;
mod values;
mod vocabulary;
mod walk;

use symbolon_rdf::{Limit, Limits};

pub use self::guess::{Grade, Guess, GuessKind};
pub use self::missing::{Missing, Slot};
pub use self::names::{NameError, Names};
pub(crate) use self::pod::PodVerb;
pub use self::reading::{Reading, Resolution, Source};
pub use self::reason::{Cause, Reason};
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

impl Grammar {
    /// A grammar for the built-in actions.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a protocol's action, with its verbs (`skos:altLabel`) and prefixes (`sh:declare`).
    /// A built-in verb, such as "read" or "remove", keeps its meaning.
    #[must_use]
    pub fn with_protocol(mut self, protocol: &PinnedProtocol) -> Self {
        // No words give the JSON that its requests must hold.
        if !protocol.is_from_json_schema() {
            self.vocabulary.add(protocol);
        }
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

    /// Sets the root and the names with which a request can do without URLs.
    #[must_use]
    pub fn with_names(mut self, names: Names) -> Self {
        self.vocabulary.names = names;
        self
    }

    /// Reads a request, in time linear in its length. Before acting on what resolves, see
    /// [`Resolution::needs_confirmation`].
    pub fn read(&self, text: &str) -> Reading {
        if let Err(limit) = self.limits.check(Limit::TextBytes, text.len()) {
            return Reason::from(limit).into();
        }
        match self.resolve(self.sentence(text)) {
            Ok(resolution) => Reading::Resolved(resolution),
            Err(reason) => {
                let suggestion = self.suggest(&self.sentence(text), reason.cause());
                reason.with_suggestion(suggestion).into()
            }
        }
    }

    /// Reads a request for a caller that has nobody to ask: what resolves needs no confirmation.
    ///
    /// A likely change is refused as [`Cause::Unconfirmed`], and its exact wording is the
    /// suggestion. A grant that names no mode is given none, so that the gate can say what it lacks.
    pub fn parse(&self, text: &str) -> Reading {
        match self.read(text) {
            Reading::Resolved(found) if found.needs_confirmation() => self.unconfirmed(found),
            reading => reading,
        }
    }

    fn unconfirmed(&self, found: Resolution) -> Reading {
        let Resolution { intent, guesses, source, .. } = found;
        if guesses.iter().all(|guess| guess.kind() == GuessKind::Mode) {
            return Reading::Resolved(self.resolution(intent.without_modes(), source));
        }
        let all: Vec<_> = guesses.iter().map(Guess::to_string).collect();
        let message = format!("this change rests on a guess: {}", all.join("; "));
        let suggestion = self.exact_sentence(intent);
        Reason::whole(Cause::Unconfirmed, message).with_suggestion(suggestion).into()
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

    /// An intent for which the grammar guessed nothing.
    pub(crate) fn resolution(&self, intent: Intent, source: Source) -> Resolution {
        let brought_verb = self.vocabulary.verbs_of(intent.action()).next();
        let brought_verb = brought_verb.filter(|_| !intent.action().is_built_in());
        Resolution { intent, source, guesses: Vec::new(), brought_verb }
    }
}
