//! Lists what a reading sets aside or guesses. A reading is exact if there is nothing to list.

use std::ops::Range;

use super::addresses::{extension, is_complete, names_container, names_party, party_likeness};
use super::english::ENGLISH;
use super::frame::{Note, Role};
use super::guess::{Guess, GuessKind};
use super::marks::{Mark, Parse};
use super::pod::{PodVerb, only_reads};
use super::spelling::{self, is_space};
use super::symbols::Symbol;
use super::tokens::{Sentence, Token};
use super::values::{self, holds_prose};
use crate::{Action, Intent};

/// Verbs of updating that, given some text, may ask to keep the rest.
const PARTIAL_VERBS: [&str; 4] = ["patch", "edit", "modify", "change"];

pub(super) struct Grader<'a> {
    pub sentence: &'a Sentence<'a>,
    pub parse: &'a Parse,
    pub intent: &'a Intent,
    /// The action as a person would name it.
    pub verb: &'a str,
}

impl Grader<'_> {
    pub fn guesses(&self) -> Vec<Guess> {
        let mut guesses = Vec::new();
        guesses.extend(self.parse.marks.iter().filter_map(|(mark, run)| self.of_mark(*mark, run)));
        let signs = self.sentence.signs.iter();
        guesses.extend(signs.map(|sign| Guess::new(GuessKind::SetAside, sign, "was set aside")));
        let roles = [Role::Target, Role::Recipient, Role::Destination];
        guesses.extend(roles.into_iter().filter_map(|it| self.end(it)));
        let parameters = self.sentence.indexed_parameters();
        guesses.extend(parameters.filter_map(|(at, it)| self.bare_value(at, &it.key, &it.value)));
        guesses.extend(self.kind_of_target());
        guesses.extend(self.kind_of_destination());
        guesses.extend(self.roles());
        guesses.extend(self.extent());
        if guesses.is_empty() && self.parse.cost > 0 {
            guesses.push(self.sense(self.sentence.text.trim()));
        }
        guesses.dedup();
        guesses
    }

    fn sense(&self, words: &str) -> Guess {
        Guess::new(GuessKind::Sense, words, format_args!("was taken to mean “{}”", self.verb))
    }

    /// Whether words are the plain verb for the action, so that naming them would explain nothing.
    fn is_usual_verb(&self, words: &str) -> bool {
        let others: &[&str] = match self.intent.action() {
            Action::Append => &["add"],
            Action::Delete => &["remove"],
            Action::Grant => &["give", "share", "let", "allow"],
            Action::Query => &["search", "find"],
            _ => &[],
        };
        others.iter().chain([&self.verb]).any(|verb| verb.eq_ignore_ascii_case(words))
    }

    fn of_mark(&self, mark: Mark, run: &Range<usize>) -> Option<Guess> {
        let words = self.sentence.words(run.clone());
        let value = || values::value(self.sentence, run.clone());
        let guess = |kind, what: &str| Some(Guess::new(kind, words, what));
        let address = || {
            let iri = run.clone().find_map(|token| self.sentence.iri(token))?.as_str();
            guess(GuessKind::Address, &format!("was taken to be {iri}"))
        };
        let is_target = self.parse.frame.token(Role::Target).is_some_and(|at| run.contains(&at));
        let action = self.intent.action();
        let is_risky = matches!(action, Action::Delete | Action::Update)
            || matches!(
                PodVerb::of(action),
                Some(PodVerb::Move | PodVerb::Rename | PodVerb::SharePublic)
            );
        match mark {
            Mark::Aside | Mark::Skip | Mark::Unknown => guess(GuessKind::SetAside, "was set aside"),
            Mark::Sense if self.is_usual_verb(words) => None,
            Mark::Sense => Some(self.sense(words)),
            Mark::Text => Some(Guess::new(GuessKind::Value, &value(), "was taken as the text")),
            Mark::Term => Some(Guess::new(GuessKind::Value, &value(), "was taken as the name")),
            Mark::Key => guess(GuessKind::Value, "was taken as the name of a parameter"),
            Mark::Value => Some(Guess::new(GuessKind::Value, &value(), "was taken as a value")),
            Mark::Quote if names_file(&value()) && !only_reads(action) => {
                Some(Guess::new(GuessKind::Value, &value(), "was taken as text, not as a file"))
            }
            Mark::Mended => {
                let meant = self.sentence.tokens.get(run.clone())?.iter();
                let meant = meant.filter_map(|token| ENGLISH.lexicon.word(token.alias?.symbol));
                let meant = meant.collect::<Vec<_>>().join(" ");
                guess(GuessKind::Spelling, &format!("was read as “{meant}”"))
            }
            Mark::Relative => address(),
            // "Delete photos" may use the word in its everyday sense.
            Mark::Name if is_target && is_risky && words.starts_with(spelling::is_letter) => {
                address()
            }
            Mark::Closing | Mark::Quote | Mark::Label | Mark::Name => None,
        }
    }

    /// The guess that a bare address ends where it does, if what follows could be more of it.
    fn end(&self, role: Role) -> Option<Guess> {
        let at = self.parse.frame.token(role)?;
        let (words, after) = (self.sentence.word(at), self.sentence.after(at));
        let is_delimited =
            !words.starts_with(|first: char| first.is_alphanumeric() || first == '/');
        if is_delimited || self.sentence.tokens.get(at)?.symbol != Symbol::IRI {
            return None;
        }
        let touching = spelling::until(after, is_space);
        let is_possessive = self.next(at).is_some_and(|next| next.symbol == Symbol::POSSESSIVE);
        let is_doubtful = if touching.contains("..") || touching.contains('…') {
            true
        } else if is_possessive || is_complete(words) {
            false
        } else {
            let is_number = words.ends_with(|last: char| last.is_ascii_digit());
            let ends_request = *self.intent.action() == Action::Delete;
            let runs_on = self.is_closed_by_words(at)
                || (ends_request
                    && self
                        .next(at)
                        .is_some_and(|next| next.symbol.is_word() && !next.is_after_pause()));
            touching.contains(['!', '?', ']', '\'', '’'])
                || touching.contains(spelling::is_letter)
                || (touching.starts_with('.') && !is_number)
                || (touching.is_empty() && runs_on && !self.is_please(at + 1))
        };
        is_doubtful.then(|| Guess::new(GuessKind::Address, words, "was taken as the whole address"))
    }

    /// The guess that a value with no quotation marks ends where it does.
    fn bare_value(&self, at: usize, key: &str, value: &str) -> Option<Guess> {
        let words = self.sentence.word(at);
        if !is_bare(words, value) || self.parse.mark_of(at + 1) == Some(Mark::Value) {
            return None;
        }
        let touching = spelling::until(self.sentence.after(at), is_space);
        let rest = self.sentence.tokens.get(at + 1..).unwrap_or_default();
        // Prose ends plainly only before the target or another parameter.
        let is_field = |next: &Token| matches!(next.symbol, Symbol::IRI | Symbol::PARAMETER);
        let ends_plainly = match rest {
            [next, ..] if next.symbol == Symbol::PARAMETER => matches!(touching, "" | ","),
            _ => touching.is_empty() && (rest.is_empty() || rest.iter().take(2).any(is_field)),
        };
        let is_doubtful = touching.contains(['!', '?', '\'', '’', '…', '—', '"', '<', '>', ']'])
            || touching.contains("..")
            || (touching.starts_with('.') && value.ends_with(char::is_alphabetic))
            || (holds_prose(key) && !ends_plainly && !touching.contains('='))
            || (self.is_closed_by_words(at) && !self.is_please(at + 1));
        is_doubtful.then(|| Guess::new(GuessKind::Value, words, "was taken as the whole parameter"))
    }

    fn next(&self, token: usize) -> Option<&Token> {
        self.sentence.tokens.get(token + 1)
    }

    /// Whether courtesy follows a token with no punctuation between them.
    fn is_closed_by_words(&self, token: usize) -> bool {
        self.parse.mark_of(token + 1) == Some(Mark::Closing)
            && self.next(token).is_some_and(|next| !next.is_after_pause() && !next.is_stop())
    }

    fn is_please(&self, token: usize) -> bool {
        ["please", "pls", "plz"].iter().any(|it| it.eq_ignore_ascii_case(self.sentence.word(token)))
    }

    fn kind_of_target(&self) -> Option<Guess> {
        let target = self.intent.target()?.as_str();
        let what = match self.parse.frame {
            frame if frame.has(Note::Folder) && !names_container(target) => {
                "was taken as the target, though a container's address ends in /"
            }
            frame if frame.has(Note::File) && names_container(target) => {
                "was taken as the target, though it is a container"
            }
            _ => return None,
        };
        Some(Guess::new(GuessKind::Address, target, what))
    }

    /// The guess that "/archive" is a document's new name, and no container that lacks its slash.
    fn kind_of_destination(&self) -> Option<Guess> {
        let given = self.sentence.iri(self.parse.frame.token(Role::Destination)?)?.as_str();
        let is_plain =
            is_complete(given) || names_container(given) || self.is_bracketed(Role::Destination);
        let what = "was taken as the new address, not as a container to go in";
        (!is_plain).then(|| Guess::new(GuessKind::Address, given, what))
    }

    fn roles(&self) -> Option<Guess> {
        let frame = self.parse.frame;
        let recipient = self.intent.recipient()?.as_str();
        let is_open = frame.has(Note::ByForm)
            || (frame.has(Note::ByOrder) && !names_party(recipient))
            || (party_likeness(recipient) < 0 && !self.is_bracketed(Role::Recipient));
        is_open.then(|| Guess::new(GuessKind::Recipient, recipient, "was taken as the recipient"))
    }

    /// Angle brackets say that an IRI is meant just as it stands.
    fn is_bracketed(&self, role: Role) -> bool {
        self.parse.frame.token(role).is_some_and(|at| self.sentence.word(at).starts_with('<'))
    }

    /// The guess that a change is to all of its target, where something suggests less.
    fn extent(&self) -> Option<Guess> {
        let action = Some(self.intent.action()).filter(|action| is_known_change(action))?;
        let target = self.intent.target()?.as_str();
        let after = self.sentence.after(self.parse.frame.token(Role::Target)?).trim_start();
        if after.starts_with("..") || after.starts_with('…') {
            return Some(Guess::new(GuessKind::Address, target, "was taken as the whole address"));
        }
        let doubt = narrowing(self.intent).filter(|_| !self.is_bracketed(Role::Target));
        doubt.or_else(|| {
            let has_text = self.intent.parameters().iter().any(|it| it.key == "text");
            (*action == Action::Update && has_text).then_some(())?;
            let mut words = (0..self.sentence.tokens.len()).map(|at| self.sentence.word(at));
            let verb =
                words.find(|word| PARTIAL_VERBS.iter().any(|it| it.eq_ignore_ascii_case(word)))?;
            Some(Guess::new(GuessKind::Sense, verb, "was taken to mean “replace all of”"))
        })
    }
}

/// Whether it is a change whose meaning the grammar knows, unlike that of a protocol's own verb.
fn is_known_change(action: &Action) -> bool {
    !only_reads(action) && (action.is_built_in() || PodVerb::of(action).is_some())
}

/// The guess that nothing in a change's target or parameters limits it to less than a resource.
pub(super) fn narrowing(intent: &Intent) -> Option<Guess> {
    let target = intent.target().filter(|_| is_known_change(intent.action()))?.as_str();
    if target.contains('#') || names_party(target) || target.split('/').any(|it| it == "..") {
        return Some(Guess::new(GuessKind::Address, target, "was taken to name a whole resource"));
    }
    let takes_no_content = matches!(intent.action(), Action::Delete | Action::Grant);
    let first = intent.parameters().first().filter(|_| takes_no_content)?;
    Some(Guess::new(GuessKind::Value, &first.key, "was taken as a parameter, not a limit"))
}

/// Whether the value of a `key=value` has no quotation marks.
pub(super) fn is_bare(parameter: &str, value: &str) -> bool {
    parameter.split_once('=').is_some_and(|(_, written)| written.trim_start() == value)
}

fn names_file(text: &str) -> bool {
    let is_word = |it: &str| it.starts_with(|first: char| first.is_ascii_lowercase());
    !text.contains(is_space) && !text.contains('@') && extension(text).is_some_and(is_word)
}
