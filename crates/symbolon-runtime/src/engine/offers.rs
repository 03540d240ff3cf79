//! Protocols that callers bring.

use std::num::NonZeroUsize;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use lru::LruCache;
use symbolon_protocol::{Offer, PinnedProtocol, Response};
use symbolon_rdf::{Digest, Limits, Syntax};
use url::Url;

use super::{Caller, Engine, Refusal, State};
use crate::ledger::Ledger;
use crate::wire::{ErrorCode, Status};

/// How many callers' protocols stay compiled. The ledger has them all.
const COMPILED: NonZeroUsize = NonZeroUsize::MIN.saturating_add(15);

/// Where the protocols that callers offer are fetched from.
#[async_trait]
pub(crate) trait ProtocolSource: Send + Sync {
    /// The protocol at the URL, once its pin is verified.
    async fn get(
        &self,
        url: &Url,
        hash: &Digest,
        limits: &Limits,
    ) -> Result<PinnedProtocol, Refusal>;
}

/// The offers that the agent has accepted, each for the caller who made it.
pub(crate) struct Offers {
    ledger: Ledger,
    sources: Box<dyn ProtocolSource>,
    compiled: Mutex<LruCache<Digest, PinnedProtocol>>,
}

impl Offers {
    pub fn new(ledger: Ledger, sources: impl ProtocolSource + 'static) -> Self {
        Self { ledger, sources: Box::new(sources), compiled: Mutex::new(LruCache::new(COMPILED)) }
    }

    pub(super) async fn accepted(
        &self,
        caller: &Caller,
        hash: &Digest,
        limits: &Limits,
    ) -> Result<Option<PinnedProtocol>, Refusal> {
        let Some(stored) = self.ledger.accepted_offer(caller.name(), hash).await? else {
            return Ok(None);
        };
        let compiled = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(protocol) = compiled().get(hash) {
            return Ok(Some(protocol.clone()));
        }
        // The ledger's copy is in Turtle of our writing, which may be longer than what was fetched.
        let mut limits = *limits;
        limits.protocol_bytes = limits.protocol_bytes.max(stored.turtle.len());
        let protocol =
            PinnedProtocol::verify(stored.turtle.as_bytes(), Syntax::Turtle, hash, &limits)
                .map_err(|error| {
                    let sentence =
                        format!("The protocol that was accepted no longer loads: {error}");
                    Refusal::new(ErrorCode::UnknownProtocol, sentence)
                })?;
        compiled().put(*hash, protocol.clone());
        Ok(Some(protocol))
    }
}

impl Engine {
    /// Answers a caller's offer. A refusal carries the response that declines it.
    pub(super) async fn answer_offer(
        &self,
        caller: &Caller,
        offer: &Offer,
    ) -> Result<Response, Refusal> {
        let hash = *offer.hash();
        match self.accept_offer(caller, offer).await {
            Ok(()) => Ok(Response::accept(hash)),
            Err(mut refusal) => {
                let reason = refusal.status.text.clone();
                refusal.status.response = Some(Response::decline(hash).with_reason(reason));
                Err(refusal)
            }
        }
    }

    async fn accept_offer(&self, caller: &Caller, offer: &Offer) -> Result<(), Refusal> {
        if self.routes.served(offer.hash()).is_some() {
            return Ok(());
        }
        if !self.policy.knows(caller) {
            let sentence = format!("Policy does not let {caller} use any capability.");
            return Err(Refusal::new(ErrorCode::Denied, sentence));
        }
        let source = offer.source().parse().map_err(|error| {
            Refusal::new(ErrorCode::Denied, format!("The offer's source is not a URL: {error}."))
        })?;
        let protocol = self.offers.sources.get(&source, offer.hash(), &self.capacity.rdf).await?;
        self.check_serves(caller, &protocol)?;
        Ok(self.offers.ledger.accept_offer(caller.name(), &protocol, offer.source()).await?)
    }

    fn check_serves(&self, caller: &Caller, protocol: &PinnedProtocol) -> Result<(), Refusal> {
        let routes: Option<Vec<_>> =
            protocol.route_types().map(|of| self.routes.of_type(of)).collect();
        let Some(routes) = routes.filter(|routes| !routes.is_empty()) else {
            let names = self.routes.names();
            let sentence =
                format!("The protocol is not for this agent's actions, which are: {names}.");
            return Err(Refusal::new(ErrorCode::UnknownProtocol, sentence));
        };
        if !routes.iter().any(|route| self.policy.offers(caller, route)) {
            let sentence = format!("Policy does not let {caller} use the protocol's actions.");
            return Err(Refusal::new(ErrorCode::Denied, sentence));
        }
        Ok(())
    }

    /// Answers a response that comes with no request. Accepting carries nothing out: the
    /// request must still be sent, in RDF.
    pub(super) fn answer_response(&self, response: &Response) -> Result<Status, Refusal> {
        let hash = response.hash();
        let Some(served) = self.routes.served(hash) else {
            let sentence = format!("This agent has not offered the protocol {hash}.");
            return Err(Refusal::new(ErrorCode::UnknownProtocol, sentence));
        };
        if response.is_accepted() {
            return Ok(Status::new(format!("Agreed. Send the request as RDF under {hash}.")));
        }
        if served.offer.is_required() {
            let sentence = "Nothing was done: the protocol is required, and words cannot stand in.";
            let mut refusal = Refusal::new(ErrorCode::UpgradeRequired, sentence);
            refusal.state = State::Rejected;
            return Err(refusal);
        }
        Ok(Status::new("The protocol is optional, so requests in words are carried out."))
    }
}
