//! Words for a pod's further actions. `english/pod.rules` has their rules.

mod destination;
mod passes;
mod phrasing;

use symbolon_rdf::oxrdf::NamedNodeRef;

pub(super) use self::destination::DESTINATION;
use super::addresses::party_likeness;
use super::frame::{Note, Role};
use super::marks::{Mark, Parse};
use super::meaning::{Fault, Judge, require};
use super::values;
use crate::{Action, Parameter};

/// The key of the name that a search looks for.
const NAME: &str = "name";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PodVerb {
    Copy,
    Move,
    Rename,
    Find,
    Browse,
    Access,
    Shared,
    SharePublic,
    UnsharePublic,
}

/// Each verb with its name and its type, in the order of the enum.
const VERBS: [(PodVerb, &str, &str); 9] = [
    (PodVerb::Copy, "copy", "urn:symbolon:vocab:CopyAction"),
    (PodVerb::Move, "move", "urn:symbolon:vocab:MoveAction"),
    (PodVerb::Rename, "rename", "urn:symbolon:vocab:RenameAction"),
    (PodVerb::Find, "find", "urn:symbolon:vocab:FindAction"),
    (PodVerb::Browse, "browse", "urn:symbolon:vocab:BrowseAction"),
    (PodVerb::Access, "access", "urn:symbolon:vocab:AccessAction"),
    (PodVerb::Shared, "shared", "urn:symbolon:vocab:SharedAction"),
    (PodVerb::SharePublic, "share-public", "urn:symbolon:vocab:SharePublicAction"),
    (PodVerb::UnsharePublic, "unshare-public", "urn:symbolon:vocab:UnsharePublicAction"),
];

impl PodVerb {
    pub(super) fn named(wanted: &str) -> Option<Self> {
        VERBS.iter().find(|(_, name, _)| *name == wanted).map(|(verb, ..)| *verb)
    }

    pub(crate) fn of(action: &Action) -> Option<Self> {
        VERBS.iter().find(|(.., iri)| *iri == action.name()).map(|(verb, ..)| *verb)
    }

    pub(super) fn action(self) -> Action {
        Action::from_type(NamedNodeRef::new_unchecked(VERBS[self as usize].2))
    }

    /// The action as a person would name it.
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Access => "show who has access to",
            Self::Shared => "search for what is shared",
            Self::SharePublic => "make public",
            Self::UnsharePublic => "stop sharing publicly",
            _ => VERBS[self as usize].1,
        }
    }

    pub(super) fn transfers(self) -> bool {
        matches!(self, Self::Copy | Self::Move | Self::Rename)
    }

    pub(super) fn takes_modes(self) -> bool {
        matches!(self, Self::SharePublic | Self::UnsharePublic)
    }

    /// Whether it looks through all of the pod if it is given no target.
    pub(super) fn searches(self) -> bool {
        matches!(self, Self::Find | Self::Shared)
    }

    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Copy => &[DESTINATION],
            Self::Move | Self::Rename => &[DESTINATION, "accept"],
            Self::Find => &[NAME, values::TEXT, "limit"],
            Self::Browse => &["limit", "after"],
            _ => &[],
        }
    }
}

/// Whether an action is known to change nothing, so that a likely reading may go ahead.
pub(super) fn only_reads(action: &Action) -> bool {
    action.only_reads()
        || PodVerb::of(action).is_some_and(|it| !it.transfers() && !it.takes_modes())
}

impl Judge<'_> {
    /// What a pod's action asks of a parse, beyond what any action does.
    pub(super) fn check_pod(&self, parse: &Parse, verb: PodVerb) -> Result<(), Fault> {
        let frame = parse.frame;
        let parameters = self.pod_parameters(parse, verb)?;
        let count = |key: &str| parameters.iter().filter(|it| it.key == key).count();
        let fits = |it: &Parameter| verb.keys().contains(&it.key.as_str()) && count(&it.key) == 1;
        require(
            parameters.len() <= verb.keys().len() && parameters.iter().all(fits),
            Fault::Misfit,
        )?;
        let is_sought = verb != PodVerb::Find || count(NAME) + count(values::TEXT) > 0;
        require(is_sought, Fault::Misfit)?;
        let recipient = self.iri(frame, Role::Recipient);
        require(recipient.is_none_or(|it| party_likeness(it.as_str()) >= 0), Fault::Misfit)?;
        let implies_mode = verb == PodVerb::SharePublic
            && frame.has(Note::Purpose)
            && frame.modes().next().is_none();
        require(frame.modes_agree() && !implies_mode, Fault::Modes)
    }

    /// The destination or the name that is sought, and then the parameters that any action has.
    pub(super) fn pod_parameters(
        &self,
        parse: &Parse,
        verb: PodVerb,
    ) -> Result<Vec<Parameter>, Fault> {
        let label = parse.marked(Mark::Label).chain(parse.marked(Mark::Term)).next();
        let label = label.map(|run| values::value(self.sentence, run));
        let (key, value) = match verb.transfers() {
            true => (DESTINATION, self.destination(parse, verb, label)?),
            false => (NAME, label),
        };
        let own = value.map(|value| Parameter { key: key.to_owned(), value });
        Ok(own.into_iter().chain(values::parameters(self.sentence, parse)).collect())
    }
}
