//! Turns the ways through the rules into one intent, or says why they make none.

use symbolon_rdf::oxrdf::NamedNode;

use super::addresses::{names_container, names_party, names_picture, party_likeness};
use super::frame::{Frame, Note, Role, Verb};
use super::grading::is_bare;
use super::marks::{Mark, Parse};
use super::pod::only_reads;
use super::spelling::is_letter;
use super::tokens::Sentence;
use super::values::{self, holds_prose};
use super::vocabulary::{REVOKE, Vocabulary};
use super::{Cause, PodVerb, Reason};
use crate::{Action, IdBase, Intent};

/// Keys that would say in a parameter what a grant's own fields must say.
const FIELD_KEYS: [&str; 7] =
    ["mode", "modes", "access", "permission", "permissions", "recipient", "target"];

pub(super) struct Judge<'a> {
    pub sentence: &'a Sentence<'a>,
    pub vocabulary: &'a Vocabulary,
    /// The action of the protocol's verb that the sentence holds.
    pub brought: Option<&'a Action>,
}

/// Why a way through the rules is no reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Question,
    Report,
    Revocation,
    Modes,
    Inexact,
    Party,
    Roles,
    Destination,
    TwoReadings,
    Part,
    Entry,
    Misfit,
}

impl Judge<'_> {
    /// The only meaning that the cheapest parses have, or the gravest of their faults. A dearer
    /// parse counts only where the cheaper ones do not fit at all, so that no guess hides a fault.
    pub fn choose<'p>(&self, parses: &'p [Parse]) -> Result<(&'p Parse, Action), Fault> {
        for equals in parses.chunk_by(|a, b| a.cost == b.cost) {
            match self.choose_among(equals) {
                Err(Fault::Misfit) => {}
                settled => return settled,
            }
        }
        Err(Fault::Misfit)
    }

    fn choose_among<'p>(&self, parses: &'p [Parse]) -> Result<(&'p Parse, Action), Fault> {
        let mut meaning: Option<(&Parse, Action)> = None;
        let mut gravest = Fault::Misfit;
        for parse in parses {
            match (self.check(parse), &meaning) {
                (Err(fault), _) => gravest = gravest.min(fault),
                (Ok(action), None) => meaning = Some((parse, action)),
                (Ok(_), Some((first, _))) if first.frame.means_the_same(parse.frame) => {}
                (Ok(_), Some(_)) => return Err(Fault::TwoReadings),
            }
        }
        meaning.ok_or(gravest)
    }

    /// The intent of a parse, which may lack its target or its recipient.
    pub fn intent(&self, parse: &Parse, action: Action, base: &IdBase) -> Intent {
        let frame = parse.frame;
        let intent = Intent::new(base.mint(self.sentence.text), action)
            .with_target(self.iri(frame, Role::Target).cloned())
            .with_recipient(self.iri(frame, Role::Recipient).cloned())
            .with_agent(self.iri(frame, Role::Agent).cloned())
            .with_modes(frame.modes());
        let parameters = match frame.verb {
            Some(Verb::Pod(verb)) => self.pod_parameters(parse, verb).unwrap_or_default(),
            _ => values::parameters(self.sentence, parse),
        };
        parameters.into_iter().fold(intent, |all, next| all.with_parameter(next.key, next.value))
    }

    pub fn iri(&self, frame: Frame, role: Role) -> Option<&NamedNode> {
        self.sentence.iri(frame.token(role)?)
    }

    fn action(&self, verb: Verb) -> Option<Action> {
        Some(match verb {
            Verb::Read => Action::Read,
            Verb::Create => Action::Create,
            Verb::Update => Action::Update,
            Verb::Append => Action::Append,
            Verb::Delete => Action::Delete,
            Verb::List => Action::List,
            Verb::Grant => Action::Grant,
            Verb::Subscribe => Action::Subscribe,
            Verb::Query => Action::Query,
            Verb::Revoke => Action::from_type(REVOKE),
            Verb::Pod(verb) => Some(verb.action()).filter(|it| self.vocabulary.offers(it))?,
            Verb::Brought => self.brought?.clone(),
        })
    }

    pub fn check(&self, parse: &Parse) -> Result<Action, Fault> {
        let frame = parse.frame;
        let verb = frame.verb.ok_or(Fault::Misfit)?;
        let action = self.action(verb).ok_or(Fault::Misfit)?;
        let changes_access = matches!(verb, Verb::Grant | Verb::Revoke);
        let (target, recipient) = (frame.token(Role::Target), frame.token(Role::Recipient));
        let on_pod = if let Verb::Pod(verb) = verb { Some(verb) } else { None };
        let takes_recipient = changes_access || on_pod == Some(PodVerb::Shared);
        let takes_modes = changes_access || on_pod.is_some_and(PodVerb::takes_modes);
        require(takes_recipient || recipient.is_none(), Fault::Misfit)?;
        require(takes_modes || !frame.names_modes(), Fault::Misfit)?;
        let has_room = target.is_none()
            || (takes_recipient && recipient.is_none())
            || (on_pod.is_some_and(PodVerb::transfers) && frame.token(Role::Destination).is_none());
        require(has_room || !parse.has(Mark::Unknown), Fault::Misfit)?;
        require(self.values_fit(parse, verb), Fault::Misfit)?;
        require(frame.has(Note::Asks) || !frame.has(Note::QuestionMark), Fault::Question)?;
        require(!(frame.has(Note::Should) && frame.has(Note::Now)), Fault::Report)?;
        require(self.vocabulary.offers(&action), Fault::Revocation)?;
        require(only_reads(&action) || !frame.has(Note::Loose), Fault::Misfit)?;
        match target {
            Some(token) => self.check_target(frame, &action, token)?,
            // With no target to tell them apart, wording that may read or list is taken to read.
            None => require(!frame.has(Note::Container), Fault::Misfit)?,
        }
        let is_qualified = target.is_some_and(|token| self.is_qualified_name(parse, token));
        require(only_reads(&action) || !is_qualified, Fault::Inexact)?;
        if changes_access {
            self.check_access(frame)?;
        }
        on_pod.map_or(Ok(()), |verb| self.check_pod(parse, verb))?;
        Ok(action)
    }

    /// Whether the action takes the values that were marked, and none is taken for courtesy, as
    /// the last word of `text=many thanks` or of "append to X: thanks" could be.
    fn values_fit(&self, parse: &Parse, verb: Verb) -> bool {
        let runs_on_past_quote = self.sentence.indexed_parameters().any(|(at, parameter)| {
            parse.mark_of(at + 1) == Some(Mark::Value)
                && !is_bare(self.sentence.word(at), &parameter.value)
        });
        if runs_on_past_quote {
            return false;
        }
        let stores = matches!(verb, Verb::Create | Verb::Update | Verb::Append | Verb::Brought);
        if !stores {
            let seeks = matches!(verb, Verb::Query | Verb::Pod(PodVerb::Find));
            return seeks || !(parse.frame.has(Note::Text) || parse.has(Mark::Key));
        }
        let Some(closing) = parse.marked(Mark::Closing).next() else { return true };
        let first = &self.sentence.tokens[closing.start];
        let ends_prose = self.sentence.indexed_parameters().any(|(at, parameter)| {
            at + 1 == closing.start
                && holds_prose(&parameter.key)
                && is_bare(self.sentence.word(at), &parameter.value)
        });
        first.is_stop() || !(first.pause.colon || (ends_prose && !first.is_after_pause()))
    }

    /// Whether a known name follows a word that is set aside. "The wedding photos" may be only some
    /// of what "photos" stands for, and "the old budget" another document.
    fn is_qualified_name(&self, parse: &Parse, token: usize) -> bool {
        parse.mark_of(token) == Some(Mark::Name)
            && self.sentence.word(token).starts_with(is_letter)
            && self.sentence.tokens.get(token).is_some_and(|it| !it.is_after_pause())
            && token.checked_sub(1).and_then(|before| parse.mark_of(before)) == Some(Mark::Aside)
    }

    fn check_target(&self, frame: Frame, action: &Action, token: usize) -> Result<(), Fault> {
        let target = self.sentence.iri(token).ok_or(Fault::Misfit)?.as_str();
        let is_container = names_container(target);
        let misfit = if is_container { Note::Document } else { Note::Container };
        require(!(frame.has(Note::Impersonal) && names_party(target)), Fault::Party)?;
        if only_reads(action) {
            return require(!frame.has(misfit), Fault::Misfit);
        }
        require(!frame.has(misfit), Fault::Part)?;
        let holds_picture = frame.has(Note::Picture) && !names_picture(target);
        let may_be_entry = holds_picture || frame.has(Note::Entry) || frame.has(Note::Within);
        let may_be_part = match action {
            Action::Delete => may_be_entry,
            _ if PodVerb::of(action).is_some() => may_be_entry,
            Action::Create => is_container && frame.has(Note::Within),
            Action::Update => holds_picture,
            _ => false,
        };
        require(!may_be_part, Fault::Entry)?;
        let trails_off =
            ["...", "…"].iter().any(|dots| self.sentence.after(token).starts_with(dots));
        require(!(target.contains('*') || (is_container && trails_off)), Fault::Inexact)
    }

    fn check_access(&self, frame: Frame) -> Result<(), Fault> {
        require(frame.has(Note::Access) || frame.names_modes(), Fault::Misfit)?;
        let likeness = |role| self.iri(frame, role).map(|iri| party_likeness(iri.as_str()));
        let is_party = |role| self.iri(frame, role).is_some_and(|iri| names_party(iri.as_str()));
        let roles_fit = match (likeness(Role::Recipient), likeness(Role::Target)) {
            (Some(recipient), Some(target)) if frame.has(Note::ByForm) => recipient > target,
            (Some(recipient), Some(target)) if frame.has(Note::ByOrder) && recipient < target => {
                return Err(Fault::Misfit);
            }
            (Some(recipient), None) if frame.has(Note::ByForm) => recipient > 0,
            (None, Some(target)) if frame.has(Note::ByForm) => target <= 0,
            _ => is_party(Role::Recipient) || !is_party(Role::Target),
        };
        require(roles_fit, Fault::Roles)?;
        let is_field = |key: &str| FIELD_KEYS.iter().any(|field| field.eq_ignore_ascii_case(key));
        let hides_field = self.sentence.parameters.iter().any(|parameter| is_field(&parameter.key));
        let implies_mode = frame.verb == Some(Verb::Grant)
            && frame.has(Note::Purpose)
            && frame.modes().next().is_none();
        require(frame.modes_agree() && !hides_field && !implies_mode, Fault::Modes)
    }
}

pub(super) fn require(holds: bool, fault: Fault) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(fault) }
}

impl Fault {
    pub fn reason(self, sentence: &Sentence) -> Reason {
        let (cause, complaint) = match self {
            Self::Question => (Cause::Question, "asks a question; to have it done, say so"),
            Self::Report => (Cause::Report, "may report what was done; to have it done, say so"),
            Self::Revocation => {
                (Cause::Revocation, "takes access away, and no loaded protocol offers that")
            }
            Self::Modes => (
                Cause::Ambiguous,
                "leaves the modes in doubt; name them, as in “give B read access to X”",
            ),
            Self::Inexact => (
                Cause::Ambiguous,
                "may not mean exactly that resource; write its whole address and nothing more",
            ),
            Self::Party => (Cause::Ambiguous, "names a person or an agent, not a resource"),
            Self::Roles => (
                Cause::Ambiguous,
                "leaves in doubt which IRI is the recipient; write “give B read access to X”",
            ),
            Self::Destination => (
                Cause::Ambiguous,
                "leaves the destination in doubt; give its whole path, and end a container's in /",
            ),
            Self::TwoReadings => (Cause::Ambiguous, "has two readings; use a plainer verb"),
            Self::Part => {
                (Cause::Part, "may mean something inside that container; give its own address")
            }
            Self::Entry => {
                (Cause::Part, "may mean one item there; for all of it, give only its address")
            }
            Self::Misfit => (Cause::Unrecognised, "is not worded as a request for that resource"),
        };
        Reason::at(cause, sentence.text.trim(), complaint)
    }
}
