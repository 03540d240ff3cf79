//! The address that a copy, a move or a rename is to make.

use percent_encoding::utf8_percent_encode;

use super::PodVerb;
use crate::words::addresses::{names_container, names_party};
use crate::words::frame::{Note, Role};
use crate::words::marks::{Mark, Parse};
use crate::words::meaning::{Fault, Judge, require};
use crate::words::names::ESCAPED;

/// The key of that address.
pub(in crate::words) const DESTINATION: &str = "destination";

impl Judge<'_> {
    /// The whole new address, so that a person who confirms it sees where the target will be.
    /// `label` is a new name that the words give in place of an address.
    pub(super) fn destination(
        &self,
        parse: &Parse,
        verb: PodVerb,
        label: Option<String>,
    ) -> Result<Option<String>, Fault> {
        let frame = parse.frame;
        let Some(source) = self.iri(frame, Role::Target).map(|iri| iri.as_str()) else {
            return Ok(None);
        };
        require(!source.contains(['?', '#']), Fault::Inexact)?;
        let (parent, name) = split(source).ok_or(Fault::Inexact)?;
        if let Some(label) = label {
            return sibling(parent, &label, names_container(source)).map(Some);
        }
        let Some(token) = frame.token(Role::Destination) else { return Ok(None) };
        let given = self.sentence.iri(token).ok_or(Fault::Misfit)?.as_str();
        let is_address = self.sentence.word(token).contains(['/', ':']);
        require(is_address || verb != PodVerb::Rename, Fault::Misfit)?;
        require(!names_party(given), Fault::Party)?;
        require(!given.contains(['?', '#', '*']), Fault::Inexact)?;
        if !names_container(given) {
            require(!frame.has(Note::Into), Fault::Destination)?;
            // A file's name alone could lie beside the target as well as under the root.
            let is_guess = !is_address && parse.mark_of(token) == Some(Mark::Relative);
            let is_beside = split(given).is_some_and(|(other, _)| other == parent);
            require(!is_guess || is_beside, Fault::Destination)?;
            return Ok(Some(given.to_owned()));
        }
        // Only "move A/ to B/", with an address, makes B/ the new name of A/.
        let goes_inside = frame.has(Note::Into) || !is_address || !names_container(source);
        require(!goes_inside || verb != PodVerb::Rename, Fault::Destination)?;
        let slash = if given.ends_with('/') { "" } else { "/" };
        Ok(Some(format!("{given}{slash}{}", if goes_inside { name } else { "" })))
    }
}

/// An address's container, and its own name with any final slash. An origin has neither.
fn split(address: &str) -> Option<(&str, &str)> {
    let end = address.strip_suffix('/').unwrap_or(address).rfind('/')? + 1;
    address.split_at_checked(end).filter(|(parent, _)| !parent.ends_with("//"))
}

/// Every character of `name` belongs to the name, even `%`.
fn sibling(parent: &str, name: &str, is_container: bool) -> Result<String, Fault> {
    let name = name.strip_suffix('/').filter(|_| is_container).unwrap_or(name);
    require(!name.contains('/'), Fault::Misfit)?;
    // A final full stop or space may belong to the sentence.
    let is_odd = name.is_empty()
        || name.ends_with(['.', ',', ' '])
        || name.contains(|next: char| next.is_control() || matches!(next, '\\' | '*'));
    require(!is_odd, Fault::Inexact)?;
    let slash = if is_container { "/" } else { "" };
    Ok(format!("{parent}{}{slash}", utf8_percent_encode(name, ESCAPED)))
}
