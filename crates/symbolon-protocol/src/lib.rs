//! RDF intents, hash-pinned SHACL Protocol Documents, the upgrade handshake and the gate.
//! Nothing here opens a file or a socket.
//!
//! Each check gives the only key to the next step: a verified hash gives a [`PinnedProtocol`], and
//! its gate gives an [`Admitted`] request.
//!
//! ```
//! use symbolon_protocol::{Action, Limits, PinnedProtocol, Syntax};
//!
//! let limits = Limits::peer();
//! let published = PinnedProtocol::for_action(Action::Read)?;
//! let (body, pin) = (published.to_turtle(), published.hash());
//!
//! let protocol = PinnedProtocol::verify(body.as_bytes(), Syntax::Turtle, pin, &limits)?;
//! let message = b"
//!     PREFIX a2a: <https://w3id.org/jeswr/a2a#>
//!     PREFIX schema: <https://schema.org/>
//!     <urn:example:1> a a2a:Intent ;
//!         a2a:action [ a schema:ReadAction ; schema:object <https://alice.pod/notes.ttl> ] .";
//! let request = protocol.admit(message, Syntax::Turtle, &limits)?;
//! assert_eq!(request.intent().unwrap().to_string(), "read <https://alice.pod/notes.ttl>");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod analysis;
mod describe;
mod document;
mod gate;
mod handshake;
mod intent;
mod iri;
pub mod json;
mod reply;
mod reply_data;
pub mod translate;
pub mod vocab;
pub mod words;

pub use document::{
    CoreShapes, PinnedProtocol, ProtocolBuilder, ProtocolError, ShapeFault, matches_pin,
    request_shape, response_shape,
};
pub use gate::{Admitted, GateError};
pub use handshake::{
    Agreed, Handshake, HandshakeError, Negotiation, NegotiationError, Offer, OptionalOffer,
    RequiredOffer, Response, Settled, WordsAllowed, may_downgrade,
};
pub use intent::{Action, CustomType, IdBase, Intent, IntentError, Mode, Parameter, UnknownAction};
pub use iri::{InvalidIri, iri};
pub use reply::{ActionStatus, AdmittedReply, Envelope};
pub use reply_data::ReplyData;
pub use symbolon_rdf::{Digest, Graph, Limits, Syntax};
