//! The upgrade handshake: an offer of a pinned protocol, and the answer to it.

mod json;
mod negotiation;
mod rdf;

use serde::{Deserialize, Serialize};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Digest, ReadError};

pub use negotiation::{
    Agreed, Negotiation, NegotiationError, OptionalOffer, RequiredOffer, Settled, WordsAllowed,
    may_downgrade,
};

/// An offer to go on in RDF, under a pinned protocol.
///
/// ```
/// use serde_json::json;
/// use symbolon_protocol::{Action, Offer, PinnedProtocol};
///
/// let protocol = PinnedProtocol::for_action(Action::Grant)?;
/// let offer = Offer::new(*protocol.hash(), "https://alice.pod/protocols/grant")?.with_required(true);
///
/// let mut sent = serde_json::to_value(&offer)?;
/// assert_eq!(serde_json::from_value::<Offer>(sent.clone())?, offer);
///
/// sent["required"] = json!("true");
/// assert!(serde_json::from_value::<Offer>(sent).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "json::Object<json::OfferFields>", into = "json::OfferFields")]
pub struct Offer {
    hash: Digest,
    source: NamedNode,
    required: bool,
    name: Option<String>,
}

impl Offer {
    /// An optional offer of the protocol with this hash, to be had from this HTTP(S) URL.
    pub fn new(hash: Digest, source: &str) -> Result<Self, HandshakeError> {
        let source = crate::iri(source)
            .ok()
            .filter(|iri| is_http(iri.as_str()))
            .ok_or_else(|| malformed(format!("the source {source:?} is not an HTTP(S) URL")))?;
        Ok(Self { hash, source, required: false, name: None })
    }

    /// Sets whether the exchange must end if the offer is declined.
    #[must_use]
    pub fn with_required(mut self, required: bool) -> Self {
        self.required = required;
        self
    }

    /// Sets the protocol's name for people.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>) -> Self {
        self.name = Some(name.into());
        self
    }

    /// The protocol's pin.
    pub fn hash(&self) -> &Digest {
        &self.hash
    }

    /// The URL of the Protocol Document.
    pub fn source(&self) -> &str {
        self.source.as_str()
    }

    /// Whether the exchange must end if the offer is declined.
    pub fn is_required(&self) -> bool {
        self.required
    }

    /// The protocol's name for people.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

fn is_http(url: &str) -> bool {
    url.split_once("://").is_some_and(|(scheme, rest)| {
        (scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https"))
            && rest.starts_with(|first| !matches!(first, '/' | '?' | '#' | ':'))
    })
}

/// The answer to an [`Offer`].
///
/// ```
/// use symbolon_protocol::{Action, PinnedProtocol, Response};
///
/// let hash = *PinnedProtocol::for_action(Action::Read)?.hash();
/// let sent = serde_json::to_string(&Response::decline(hash).with_reason("unsupported"))?;
///
/// let received: Response = serde_json::from_str(&sent)?;
/// assert!(!received.is_accepted());
/// assert_eq!(received.reason(), Some("unsupported"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "json::Object<json::ResponseFields>", into = "json::ResponseFields")]
pub struct Response {
    hash: Digest,
    accepted: bool,
    reason: Option<String>,
}

impl Response {
    /// Accepts the offer of the protocol with this hash.
    pub fn accept(hash: Digest) -> Self {
        Self { hash, accepted: true, reason: None }
    }

    /// Declines the offer of the protocol with this hash.
    pub fn decline(hash: Digest) -> Self {
        Self { hash, accepted: false, reason: None }
    }

    /// Says why.
    #[must_use]
    pub fn with_reason(mut self, reason: impl Into<String>) -> Self {
        self.reason = Some(reason.into());
        self
    }

    /// The pin of the protocol that was offered.
    pub fn hash(&self) -> &Digest {
        &self.hash
    }

    /// Whether the offer was accepted.
    pub fn is_accepted(&self) -> bool {
        self.accepted
    }

    /// The reason given.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}

/// Either half of the handshake, for a receiver that does not know which is coming.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, try_from = "serde_json::Value")]
pub enum Handshake {
    /// An offer.
    Offer(Offer),
    /// The answer to one.
    Response(Response),
}

impl From<Offer> for Handshake {
    fn from(offer: Offer) -> Self {
        Self::Offer(offer)
    }
}

impl From<Response> for Handshake {
    fn from(response: Response) -> Self {
        Self::Response(response)
    }
}

/// Why a handshake was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HandshakeError {
    /// Its RDF could not be read.
    #[error("the handshake cannot be read: {0}")]
    Unreadable(#[from] ReadError),
    /// It does not say exactly one offer or one response.
    #[error("the handshake is malformed: {0}")]
    Malformed(String),
}

fn malformed(cause: impl ToString) -> HandshakeError {
    HandshakeError::Malformed(cause.to_string())
}
