//! No silent downgrade, as a rule and as types.

use symbolon_rdf::Digest;

use super::{Offer, Response};

/// Whether the exchange may go on in words: only when an optional offer was itself declined.
///
/// ```
/// use symbolon_protocol::{Action, Offer, PinnedProtocol, Response, may_downgrade};
///
/// let hash = *PinnedProtocol::for_action(Action::Read)?.hash();
/// let offer = Offer::new(hash, "https://alice.pod/protocols/read")?;
/// assert!(may_downgrade(&offer, &Response::decline(hash)));
/// assert!(!may_downgrade(&offer.with_required(true), &Response::decline(hash)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn may_downgrade(offer: &Offer, response: &Response) -> bool {
    offer.hash == response.hash && !offer.required && !response.accepted
}

/// An offer that waits for its answer. Only an optional one has a way back to words.
///
/// ```
/// use symbolon_protocol::{Action, Negotiation, NegotiationError, Offer, PinnedProtocol, Response};
///
/// let hash = *PinnedProtocol::for_action(Action::Delete)?.hash();
/// let offer = Offer::new(hash, "https://alice.pod/protocols/delete")?.with_required(true);
/// let Negotiation::Required(waiting) = Negotiation::from(offer) else { unreachable!() };
///
/// let ended = waiting.settle(Some(&Response::decline(hash)));
/// assert!(matches!(ended, Err(NegotiationError::DowngradeRefused { .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub enum Negotiation {
    /// The exchange goes on under the pin, or ends.
    Required(RequiredOffer),
    /// The exchange may go on in words if the peer declines.
    Optional(OptionalOffer),
}

impl From<Offer> for Negotiation {
    fn from(offer: Offer) -> Self {
        if offer.required {
            Self::Required(RequiredOffer(offer))
        } else {
            Self::Optional(OptionalOffer(offer))
        }
    }
}

/// A required offer that waits for its answer.
#[derive(Debug)]
pub struct RequiredOffer(Offer);

impl RequiredOffer {
    /// The offer to send.
    pub fn offer(&self) -> &Offer {
        &self.0
    }

    /// Takes the peer's answer, or `None` if it was missing or malformed.
    pub fn settle(self, response: Option<&Response>) -> Result<Agreed, NegotiationError> {
        let response = answer_to(&self.0, response)?;
        if response.accepted {
            return Ok(Agreed(self.0));
        }
        Err(NegotiationError::DowngradeRefused { reason: response.reason.clone() })
    }
}

/// An optional offer that waits for its answer.
#[derive(Debug)]
pub struct OptionalOffer(Offer);

impl OptionalOffer {
    /// The offer to send.
    pub fn offer(&self) -> &Offer {
        &self.0
    }

    /// Takes the peer's answer, or `None` if it was missing or malformed.
    pub fn settle(self, response: Option<&Response>) -> Result<Settled, NegotiationError> {
        let response = answer_to(&self.0, response)?;
        Ok(if may_downgrade(&self.0, response) {
            Settled::Words(WordsAllowed { reason: response.reason.clone() })
        } else {
            Settled::Agreed(Agreed(self.0))
        })
    }
}

fn answer_to<'a>(
    offer: &Offer,
    response: Option<&'a Response>,
) -> Result<&'a Response, NegotiationError> {
    match response {
        None => Err(NegotiationError::Unanswered),
        Some(response) if response.hash == offer.hash => Ok(response),
        Some(response) => {
            Err(NegotiationError::Unrelated { offered: offer.hash, answered: response.hash })
        }
    }
}

/// How an optional offer ended.
#[derive(Debug)]
pub enum Settled {
    /// Go on under the pin.
    Agreed(Agreed),
    /// Go on in words.
    Words(WordsAllowed),
}

/// Proof that the peer accepted an offer.
#[derive(Debug, Clone)]
pub struct Agreed(Offer);

impl Agreed {
    /// The offer that was accepted.
    pub fn offer(&self) -> &Offer {
        &self.0
    }
}

/// Proof that the peer declined an optional offer.
#[derive(Debug)]
pub struct WordsAllowed {
    reason: Option<String>,
}

impl WordsAllowed {
    /// Why the peer declined.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}

/// Why an exchange ended at the handshake.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NegotiationError {
    /// The answer was missing or malformed.
    #[error("the peer gave no usable answer to the offer")]
    Unanswered,
    /// The answer was about another protocol.
    #[error("the peer answered about {answered}, but {offered} was offered")]
    Unrelated {
        /// The pin in the offer.
        offered: Digest,
        /// The pin in the answer.
        answered: Digest,
    },
    /// A required offer was declined.
    #[error(
        "the peer declined a required protocol ({}), and words may not take its place",
        reason.as_deref().unwrap_or("it gave no reason")
    )]
    DowngradeRefused {
        /// Why the peer declined.
        reason: Option<String>,
    },
}
