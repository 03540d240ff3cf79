//! A pod's action as a sentence that is read back exactly.

use symbolon_rdf::oxrdf::NamedNodeRef;

use super::{DESTINATION, NAME, PodVerb};
use crate::words::addresses::{is_absolute, is_complete, names_container};
use crate::words::phrasing::{address, after, joined, modes, parameters};
use crate::{IdBase, Intent, Mode};

impl PodVerb {
    /// `target` and `recipient` are the intent's, as they are to be written. There is no such
    /// sentence for an intent with a field that the action does not take.
    pub(in crate::words) fn sentence(
        self,
        intent: &Intent,
        target: &str,
        recipient: &str,
    ) -> Option<String> {
        let fits = (recipient.is_empty() || self == Self::Shared)
            && (intent.modes().is_empty() || self.takes_modes());
        let (all, modes) = (parameters(intent.parameters()), modes(intent));
        let (with, within) = (after("with", &all), after("in", target));
        fits.then(|| match self {
            Self::Copy | Self::Move | Self::Rename => match plain_destination(intent) {
                Some(destination) => {
                    let rest = parameters(intent.parameters().get(1..).unwrap_or_default());
                    joined(&[self.word(), target, "to", &destination, &after("with", &rest)])
                }
                None => joined(&[self.word(), target, &with]),
            },
            Self::Find => joined(&["find", &all, &within]),
            Self::Browse | Self::Access => joined(&[self.word(), target, &with]),
            Self::Shared => joined(&["show what is shared with", recipient, &within, &with]),
            Self::SharePublic if modes.is_empty() => joined(&["make", target, "public", &with]),
            Self::SharePublic => joined(&["give everyone", &modes, "access to", target, &with]),
            Self::UnsharePublic => joined(&["revoke public", &modes, "access to", target, &with]),
        })
    }

    /// An intent that shows the action, on a document or a container, for a person.
    pub(in crate::words) fn example(self, [note, notes, person]: [&str; 3]) -> Intent {
        let iri = |text| NamedNodeRef::new_unchecked(text).into_owned();
        let is_on_container = self.searches() || self == Self::Browse;
        let intent = Intent::new(IdBase::default().mint(""), self.action())
            .with_target(iri(if is_on_container { notes } else { note }));
        match self {
            Self::Copy | Self::Move | Self::Rename => {
                intent.with_parameter(DESTINATION, format!("{notes}monday.ttl"))
            }
            Self::Find => intent.with_parameter(NAME, "lease"),
            Self::Shared => intent.with_recipient(iri(person)),
            Self::SharePublic => intent.with_modes([Mode::Read]),
            Self::Browse | Self::Access | Self::UnsharePublic => intent,
        }
    }
}

/// The first parameter as an address, if it is a destination that "to" would leave as it is.
fn plain_destination(intent: &Intent) -> Option<String> {
    let first = intent.parameters().first().filter(|it| it.key == DESTINATION)?;
    let given = first.value.as_str();
    let iri = NamedNodeRef::new(given).ok().filter(|_| is_absolute(given))?;
    let is_whole = !names_container(given)
        || given.ends_with('/') && names_container(intent.target()?.as_str());
    is_whole.then(|| address(iri, !is_complete(given)))
}
