//! Turns the ways through the rules into one intent, or says why they make none.

use symbolon_rdf::oxrdf::NamedNode;

use super::frame::{Frame, Note, Role, Verb};
use super::spelling::{names_container, names_party, names_picture};
use super::tokens::Sentence;
use super::vocabulary::{REVOKE, Vocabulary};
use super::{Cause, Reason};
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
    TwoReadings,
    Part,
    Entry,
    NoTarget,
    NoRecipient,
    Misfit,
}

impl Judge<'_> {
    /// The only meaning that the frames have, or the gravest of their faults.
    pub fn intent(&self, frames: &[Frame], base: &IdBase) -> Result<Intent, Fault> {
        let mut meaning: Option<(Frame, Action)> = None;
        let mut gravest = Fault::Misfit;
        for &frame in frames {
            match (self.check(frame), &meaning) {
                (Err(fault), _) => gravest = gravest.min(fault),
                (Ok(action), None) => meaning = Some((frame, action)),
                (Ok(_), Some((first, _))) if first.means_the_same(frame) => {}
                (Ok(_), Some(_)) => return Err(Fault::TwoReadings),
            }
        }
        let (frame, action) = meaning.ok_or(gravest)?;
        let intent = Intent::new(base.mint(self.sentence.text), action)
            .with_target(self.iri(frame, Role::Target).cloned())
            .with_recipient(self.iri(frame, Role::Recipient).cloned())
            .with_agent(self.iri(frame, Role::Agent).cloned())
            .with_modes(frame.modes());
        let parameters = self.sentence.parameters.iter();
        Ok(parameters.fold(intent, |intent, next| intent.with_parameter(&next.key, &next.value)))
    }

    fn iri(&self, frame: Frame, role: Role) -> Option<&NamedNode> {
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
            Verb::Brought => self.brought?.clone(),
        })
    }

    fn check(&self, frame: Frame) -> Result<Action, Fault> {
        let verb = frame.verb.ok_or(Fault::Misfit)?;
        let action = self.action(verb).ok_or(Fault::Misfit)?;
        require(frame.has(Note::Asks) || !frame.has(Note::QuestionMark), Fault::Question)?;
        require(!(frame.has(Note::Should) && frame.has(Note::Now)), Fault::Report)?;
        require(self.vocabulary.offers(&action), Fault::Revocation)?;
        require(action.only_reads() || !frame.has(Note::Loose), Fault::Misfit)?;
        match frame.token(Role::Target) {
            Some(token) => self.check_target(frame, &action, token)?,
            None => {
                let says_enough = verb == Verb::Brought || !self.sentence.parameters.is_empty();
                require(says_enough && !self.vocabulary.needs_target(&action), Fault::NoTarget)?;
            }
        }
        if matches!(verb, Verb::Grant | Verb::Revoke) {
            self.check_access(frame)?;
        }
        Ok(action)
    }

    fn check_target(&self, frame: Frame, action: &Action, token: usize) -> Result<(), Fault> {
        let target = self.sentence.iri(token).ok_or(Fault::NoTarget)?.as_str();
        let is_container = names_container(target);
        let misfit = if is_container { Note::Document } else { Note::Container };
        require(!(frame.has(Note::Impersonal) && names_party(target)), Fault::Party)?;
        if action.only_reads() {
            return require(!frame.has(misfit), Fault::Misfit);
        }
        require(!frame.has(misfit), Fault::Part)?;
        let holds_picture = frame.has(Note::Picture) && !names_picture(target);
        let may_be_part = match action {
            Action::Delete => holds_picture || frame.has(Note::Entry),
            Action::Update => holds_picture,
            _ => false,
        };
        require(!may_be_part, Fault::Entry)?;
        let trails_off =
            ["...", "…"].iter().any(|dots| self.sentence.after(token).starts_with(dots));
        require(!(target.contains('*') || (is_container && trails_off)), Fault::Inexact)
    }

    fn check_access(&self, frame: Frame) -> Result<(), Fault> {
        let recipient = self.iri(frame, Role::Recipient).ok_or(Fault::NoRecipient)?;
        let target = self.iri(frame, Role::Target).ok_or(Fault::NoTarget)?;
        let roles_fit = match (names_party(recipient.as_str()), names_party(target.as_str())) {
            (true, false) => true,
            (false, true) => false,
            _ => !frame.has(Note::ByForm),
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

fn require(holds: bool, fault: Fault) -> Result<(), Fault> {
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
            Self::TwoReadings => (Cause::Ambiguous, "has two readings; use a plainer verb"),
            Self::Part => {
                (Cause::Part, "may mean something inside that container; give its own address")
            }
            Self::Entry => {
                (Cause::Part, "may mean one item there; for all of it, give only its address")
            }
            Self::NoTarget => (Cause::Incomplete, "names no target; give its IRI"),
            Self::NoRecipient => (Cause::Incomplete, "names no recipient; give their IRI"),
            Self::Misfit => (Cause::Unrecognised, "is not worded as a request for that resource"),
        };
        Reason::at(cause, sentence.text.trim(), complaint)
    }
}
