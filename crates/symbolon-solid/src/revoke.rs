//! The tenth action.

use symbolon_protocol::{Action, PinnedProtocol, ProtocolError};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{Limits, Syntax};

/// `urn:symbolon:vocab:RevokeAction`, which takes a recipient's access away.
pub fn revoke_action() -> Action {
    Action::from_type(NamedNodeRef::new_unchecked("urn:symbolon:vocab:RevokeAction"))
}

/// The protocol `urn:symbolon:protocol:revoke`. Words are read as a revocation only where it, or
/// another for the same action, is loaded.
///
/// ```
/// use symbolon_protocol::words::Grammar;
/// use symbolon_solid::{revoke_action, revoke_protocol};
///
/// let words = "stop sharing https://alice.pod/notes.ttl with https://bob.pod/me";
/// assert!(Grammar::new().parse(words).intent().is_none());
///
/// let reading = Grammar::new().with_protocol(&revoke_protocol()?).parse(words);
/// assert_eq!(reading.intent().unwrap().action(), &revoke_action());
/// # Ok::<(), symbolon_protocol::ProtocolError>(())
/// ```
pub fn revoke_protocol() -> Result<PinnedProtocol, ProtocolError> {
    PinnedProtocol::load(include_bytes!("revoke.ttl"), Syntax::Turtle, &Limits::peer())
}
