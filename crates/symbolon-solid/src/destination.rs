//! Where a copy, a move or a rename puts its target.

use symbolon_protocol::Intent;

use crate::{PodAction, Target, TargetError};

/// The parameter that names it.
pub const DESTINATION: &str = "destination";

/// The resource that an intent would make, if it copies, moves or renames and says where to. Policy
/// and the binding both take it from here.
///
/// A document that is given a container keeps its name there, and a rename may be given a bare name.
///
/// ```
/// use symbolon_protocol::{Intent, iri};
/// use symbolon_solid::{PodAction, destination};
///
/// let to = |action: PodAction, given: &str| {
///     let intent = Intent::new(iri("urn:example:1").unwrap(), action.action())
///         .with_target(iri("https://alice.pod/notes/a.txt").unwrap())
///         .with_parameter("destination", given);
///     destination(&intent).unwrap().unwrap().to_string()
/// };
/// assert_eq!(to(PodAction::MOVE, "https://alice.pod/old/"), "https://alice.pod/old/a.txt");
/// assert_eq!(to(PodAction::RENAME, "50% off?"), "https://alice.pod/notes/50%25%20off%3F");
/// ```
pub fn destination(intent: &Intent) -> Option<Result<Target, TargetError>> {
    let transfers = [PodAction::COPY, PodAction::MOVE, PodAction::RENAME];
    let action = PodAction::of(intent.action()).filter(|action| transfers.contains(action))?;
    let given = &intent.parameters().iter().find(|parameter| parameter.key == DESTINATION)?.value;
    let source = Target::parse(intent.target()?.as_str());
    Some(source.and_then(|source| resolve(action, &source, given)))
}

fn resolve(action: PodAction, source: &Target, given: &str) -> Result<Target, TargetError> {
    let name = given.strip_suffix('/').filter(|_| source.is_container()).unwrap_or(given);
    let named = match source.parent() {
        Some(parent) if action == PodAction::RENAME && !name.contains('/') => parent.child(name)?,
        _ => Target::parse(given)?,
    };
    match (source.is_container(), named.is_container()) {
        (false, true) => named.child(&source.name()),
        (true, false) => Target::parse(&format!("{named}/")),
        _ => Ok(named),
    }
}
