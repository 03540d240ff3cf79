//! The agent's protocols, and what it requires.

use std::collections::HashSet;
use std::io;

use futures::{StreamExt, stream};
use symbolon_protocol::{Offer, PinnedProtocol};
use symbolon_rdf::{Digest, Limits, Syntax};
use url::Url;

use super::address::Address;
use super::memory::Fact;
use super::step::Steps;
use super::{ClientError, Memory, StepKind};
use crate::outbound::{Fetched, Guarded, is_cleartext, redacted};
use symbolon_wire::{ErrorCode, ListedProtocol};

pub(super) const ACCEPT: &str = "text/turtle, application/ld+json;q=0.9";
/// Bounds the work that one card can ask of a client.
const MAX_PROTOCOLS: usize = 2048;
const CONCURRENT_FETCHES: usize = 4;

/// Fetches a Protocol Document from where a peer says it is, and verifies its pin.
pub async fn fetch_protocol(
    guarded: &Guarded,
    source: &Url,
    hash: &Digest,
    limits: &Limits,
) -> Result<PinnedProtocol, ClientError> {
    let fetched = guarded.fetch(source, ACCEPT, limits.protocol_bytes).await?;
    Ok(PinnedProtocol::verify(&fetched.body, syntax(&fetched), hash, limits)?)
}

/// File servers know few RDF types, and the pin holds whatever syntax is tried.
pub(super) fn syntax(fetched: &Fetched) -> Syntax {
    let declared = fetched.media_type.as_deref().and_then(Syntax::from_media_type);
    declared.unwrap_or_else(|| Syntax::detect(None, &fetched.body))
}

pub(super) struct Catalog {
    address: Address,
    guarded: Guarded,
    memory: Memory,
    steps: Steps,
    limits: Limits,
    protocols: Vec<PinnedProtocol>,
    /// The protocols that came from memory.
    cached: HashSet<Digest>,
    /// The action types and root classes for which the card requires a pin.
    required: HashSet<String>,
    /// Why the first listed protocol that is missing here could not be had.
    missing: Option<ClientError>,
}

impl Catalog {
    pub(super) fn new(
        address: Address,
        guarded: Guarded,
        memory: Memory,
        steps: Steps,
        limits: Limits,
    ) -> Self {
        let (protocols, cached, required, missing) = Default::default();
        Self { address, guarded, memory, steps, limits, protocols, cached, required, missing }
    }

    /// Verifies what a card lists. A wrong pin ends the exchange; a protocol that cannot be had
    /// matters only to a request that no other serves.
    pub(super) async fn load(
        &mut self,
        listed: &[ListedProtocol],
        sources: &[String],
    ) -> Result<(), ClientError> {
        if listed.len().max(sources.len()) > MAX_PROTOCOLS {
            let limit = format!("the agent's card lists more than {MAX_PROTOCOLS} protocols");
            return Err(ClientError::new(ErrorCode::Limit, limit));
        }
        if listed.is_empty() {
            return self.load_cached_offers();
        }
        let unlabelled = self.fetch_unlabelled(listed, sources).await;
        let gets: Vec<_> = listed.iter().map(|entry| self.get(entry, &unlabelled)).collect();
        let results: Vec<_> = stream::iter(gets).buffered(CONCURRENT_FETCHES).collect().await;
        let mut mismatch = None;
        for (entry, result) in listed.iter().zip(results) {
            match result {
                Ok((protocol, is_cached)) => self.add(protocol, entry.required, is_cached),
                Err(error) => {
                    if entry.required {
                        self.note(Fact::Required(&entry.hash.to_string()));
                    }
                    let name = entry.name.clone().unwrap_or_else(|| entry.hash.to_string());
                    let is_mismatch = error.code() == ErrorCode::PinMismatch;
                    let first = if is_mismatch { &mut mismatch } else { &mut self.missing };
                    first.get_or_insert(error.context(format_args!("the protocol {name:?}")));
                }
            }
        }
        mismatch.map_or(Ok(()), Err)
    }

    /// For an agent that lists nothing, its earlier offers stand in for the list.
    fn load_cached_offers(&mut self) -> Result<(), ClientError> {
        for hash in self.memory.offered(&self.address).iter().take(MAX_PROTOCOLS) {
            let Some(protocol) = self.memory.protocol(hash, &self.limits) else { continue };
            for route_type in route_types(&protocol) {
                if self.once_required(Some(&route_type))? {
                    self.required.insert(route_type);
                }
            }
            self.add(protocol, false, true);
        }
        Ok(())
    }

    fn add(&mut self, protocol: PinnedProtocol, is_required: bool, is_cached: bool) {
        if is_required {
            self.note_required(&protocol);
            self.required.extend(route_types(&protocol));
        }
        if is_cached {
            self.cached.insert(*protocol.hash());
        }
        self.protocols.push(protocol);
    }

    /// The protocol, and whether it came from memory.
    async fn get(
        &self,
        entry: &ListedProtocol,
        unlabelled: &[PinnedProtocol],
    ) -> Result<(PinnedProtocol, bool), ClientError> {
        if let Some(found) = unlabelled.iter().find(|protocol| *protocol.hash() == entry.hash) {
            return Ok((self.kept(found.clone()), false));
        }
        if let Some(protocol) = self.memory.protocol(&entry.hash, &self.limits) {
            return Ok((protocol, true));
        }
        let unknown = || ClientError::new(ErrorCode::UnknownProtocol, "no source has its hash");
        let source = entry.source.as_deref().ok_or_else(unknown)?;
        Ok((self.fetch(source, &entry.hash).await?, false))
    }

    /// A card may give hashes in one list and sources in another; hashing pairs them.
    async fn fetch_unlabelled(
        &self,
        listed: &[ListedProtocol],
        sources: &[String],
    ) -> Vec<PinnedProtocol> {
        let is_needed = listed.iter().any(|entry| {
            entry.source.is_none() && self.memory.protocol(&entry.hash, &self.limits).is_none()
        });
        let load = async |source: &String| {
            let source = self.address.resolve(source).ok()?;
            let fetched =
                self.guarded.fetch(&source, ACCEPT, self.limits.protocol_bytes).await.ok()?;
            PinnedProtocol::load(&fetched.body, syntax(&fetched), &self.limits).ok()
        };
        let mut protocols = Vec::new();
        for source in sources.iter().filter(|_| is_needed) {
            protocols.extend(load(source).await);
        }
        protocols
    }

    async fn fetch(&self, source: &str, hash: &Digest) -> Result<PinnedProtocol, ClientError> {
        let source = self.address.resolve(source)?;
        let protocol = fetch_protocol(&self.guarded, &source, hash, &self.limits).await?;
        if is_cleartext(&source) {
            let warning = format_args!("{} came over plain HTTP; its pin holds", redacted(&source));
            self.steps.report(StepKind::Warning, warning);
        }
        Ok(self.kept(protocol))
    }

    /// The protocol of an offer that the agent made.
    pub(super) async fn offered(&self, offer: &Offer) -> Result<PinnedProtocol, ClientError> {
        let known = self.find(offer.hash()).cloned();
        let protocol = match known.or_else(|| self.memory.protocol(offer.hash(), &self.limits)) {
            Some(protocol) => Ok(protocol),
            None => self.fetch(offer.source(), offer.hash()).await,
        };
        match &protocol {
            Ok(protocol) if offer.is_required() => self.note_required(protocol),
            Err(_) if offer.is_required() => self.note(Fact::Required(&offer.hash().to_string())),
            _ => {}
        }
        protocol.map_err(|error| error.context("the protocol that the agent offers"))
    }

    pub(super) fn protocols(&self) -> &[PinnedProtocol] {
        &self.protocols
    }

    pub(super) fn find(&self, hash: &Digest) -> Option<&PinnedProtocol> {
        self.protocols.iter().find(|protocol| protocol.hash() == hash)
    }

    pub(super) fn is_cached(&self, hash: &Digest) -> bool {
        self.cached.contains(hash)
    }

    pub(super) fn missing(&self) -> Option<ClientError> {
        self.missing.clone()
    }

    /// Whether the card requires a pin for an action type or root class.
    pub(super) fn requires(&self, route_type: &str) -> bool {
        self.required.contains(route_type)
    }

    /// Whether the agent ever required a pin for it, or with `None`, for anything.
    pub(super) fn once_required(&self, route_type: Option<&str>) -> Result<bool, ClientError> {
        let remembered = match route_type {
            Some(route_type) => self.memory.knows(&self.address, Fact::Required(route_type)),
            None => self.memory.has_required_any(&self.address),
        };
        remembered.map_err(|error| {
            let cause = format!("cannot read what the agent once required: {error}");
            ClientError::input(ErrorCode::UpgradeRequired, cause)
        })
    }

    pub(super) fn has_accepted(&self, hash: &Digest) -> bool {
        self.memory.knows(&self.address, Fact::Accepted(hash)).unwrap_or(false)
    }

    fn kept(&self, protocol: PinnedProtocol) -> PinnedProtocol {
        self.warn_unless(self.memory.keep(&protocol));
        protocol
    }

    fn note_required(&self, protocol: &PinnedProtocol) {
        route_types(protocol).iter().for_each(|route_type| self.note(Fact::Required(route_type)));
    }

    pub(super) fn note(&self, fact: Fact<'_>) {
        self.warn_unless(self.memory.note(&self.address, fact));
    }

    fn warn_unless(&self, written: io::Result<()>) {
        if let Err(error) = written {
            self.steps
                .report(StepKind::Warning, format_args!("cannot remember the agent: {error}"));
        }
    }
}

fn route_types(protocol: &PinnedProtocol) -> Vec<String> {
    protocol.route_types().map(|iri| iri.as_str().to_owned()).collect()
}
