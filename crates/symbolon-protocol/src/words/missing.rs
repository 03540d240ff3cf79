//! A request that lacks one thing, and how it goes on once that is given.

use symbolon_rdf::Limit;
use symbolon_rdf::oxrdf::NamedNode;

use super::addresses::names_container;
use super::guess::{Guess, GuessKind};
use super::marks::Mark;
use super::pod::only_reads;
use super::tokens::Sentence;
use super::values::TEXT;
use super::{Cause, Grammar, Reading, Reason, Resolution};
use crate::Action;

/// What a request may lack.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Slot {
    /// What it acts on.
    Target,
    /// Who gains or loses access.
    Recipient,
    /// The text to store.
    Text,
}

/// The thing that a request lacks, with all that was understood of it.
///
/// ```
/// use symbolon_protocol::words::{Grammar, Slot};
///
/// let grammar = Grammar::new();
/// let reason = grammar.read("let https://bob.pod/me read it").into_result().unwrap_err();
/// let missing = reason.missing().unwrap();
/// assert_eq!(missing.slot(), Slot::Target);
///
/// let grant = grammar.complete(missing, "https://alice.pod/a.txt").into_result()?;
/// assert_eq!(grant.sentence(), "give https://bob.pod/me read access to https://alice.pod/a.txt");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Missing {
    pub(super) slot: Slot,
    pub(super) partial: Resolution,
}

impl Missing {
    /// Which part is missing.
    pub fn slot(&self) -> Slot {
        self.slot
    }

    /// The question to put to the person.
    pub fn question(&self) -> String {
        match (self.slot, self.partial.intent.action()) {
            (Slot::Target, Action::Grant) => "Access to what? Give its address.".to_owned(),
            (Slot::Target, _) => format!("What is the address to {}?", self.partial.verb()),
            (Slot::Recipient, Action::Grant) => "Who should get access?".to_owned(),
            (Slot::Recipient, action) if only_reads(action) => "Shared with whom?".to_owned(),
            (Slot::Recipient, _) => "Who should lose access?".to_owned(),
            (Slot::Text, _) => "What is the text?".to_owned(),
        }
    }
}

impl Resolution {
    /// The text that a create, an update or an append lacks, unless it has an attachment. Only the
    /// caller knows that, so such a request resolves.
    pub fn missing_text(&self) -> Option<Missing> {
        let target = self.intent.target()?.as_str();
        let stores = match self.intent.action() {
            Action::Create | Action::Update => !names_container(target),
            action => *action == Action::Append,
        };
        let lacks = stores && self.intent.parameters().is_empty();
        lacks.then(|| Missing { slot: Slot::Text, partial: self.clone() })
    }
}

impl Grammar {
    /// Goes on with a request, given the answer to its [question](Missing::question): an IRI, a
    /// path or a name, or the text as it is. What was guessed before is still a guess. An answer
    /// that cannot be used gives a reason with the same [`Missing`].
    pub fn complete(&self, missing: &Missing, answer: &str) -> Reading {
        if let Err(limit) = self.limits.check(Limit::TextBytes, answer.len()) {
            return Reason::from(limit).into();
        }
        let Resolution { intent, mut guesses, source, .. } = missing.partial.clone();
        let intent = match (missing.slot, self.locate(answer.trim(), &mut guesses)) {
            (Slot::Text, _) => {
                guesses.clone_from(&missing.partial.guesses);
                intent.with_parameter(TEXT, answer)
            }
            (Slot::Target, Some(iri)) => intent.with_target(iri),
            (Slot::Recipient, Some(iri)) => intent.with_recipient(iri),
            (_, None) => {
                let reason = self.unknown_name(answer.trim()).unwrap_or_else(|| {
                    Reason::at(Cause::Incomplete, answer.trim(), "is not an IRI")
                });
                return reason.with_missing(missing.clone()).into();
            }
        };
        // Reading the whole sentence puts the answer through the checks of any other request.
        match self.read(&self.resolution(intent, source).sentence()) {
            Reading::Resolved(found) => {
                guesses.extend(found.guesses.iter().cloned());
                Reading::Resolved(Resolution { guesses, source, ..found })
            }
            Reading::Refused(reason) | Reading::Unknown(reason) => {
                match reason.missing().cloned() {
                    Some(Missing { slot, partial }) => {
                        let partial = Resolution { guesses, source, ..partial };
                        reason.with_missing(Missing { slot, partial }).into()
                    }
                    None => reason.into(),
                }
            }
        }
    }

    fn locate(&self, answer: &str, guesses: &mut Vec<Guess>) -> Option<NamedNode> {
        let (mark, iri) = match self.vocabulary.resolve(answer) {
            Some(iri) => return Some(iri),
            None => self.vocabulary.names.quoted(answer).or_else(|| {
                let sentence = Sentence::new(answer, &self.vocabulary);
                let [only] = sentence.tokens.as_slice() else { return None };
                Some((only.alias.map_or(Mark::Name, |it| it.mark), sentence.iri(0)?.clone()))
            })?,
        };
        if mark == Mark::Relative {
            let what = format!("was taken to be {}", iri.as_str());
            guesses.push(Guess::new(GuessKind::Address, answer, what));
        }
        Some(iri)
    }

    /// The refusal of words that are no known name, if any names are known.
    pub(super) fn unknown_name(&self, words: &str) -> Option<Reason> {
        const MOST_LISTED: usize = 20;
        let mut names = self.vocabulary.names.iter().map(|(name, _)| name);
        let listed = names.by_ref().take(MOST_LISTED).collect::<Vec<_>>().join(", ");
        let more = match names.count() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let complaint = format!("is not a known name; the known ones are {listed}{more}");
        (!listed.is_empty()).then(|| Reason::at(Cause::UnknownName, words, complaint))
    }
}
