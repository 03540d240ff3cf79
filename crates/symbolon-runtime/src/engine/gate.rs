//! The gate: from words, RDF or JSON to an admitted request and its route.

use std::sync::Arc;

use symbolon_protocol::{Admitted, GateError, Intent, PinnedProtocol};
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Digest, Graph, Reader, Syntax};

use super::policy::Evidence;
use super::{Access, Caller, Engine, Refusal, Route, Trace};
use crate::receipt::Envelope;
use crate::wire::{Body, ErrorCode, JsonPart, RdfPart, refuse_policy};

/// A request that a protocol of the agent's own has admitted, and where it goes.
pub struct Routed {
    pub(super) route: Arc<Route>,
    pub(super) request: Admitted,
    /// The caller's own protocol, if it wrote under one. The reply must pass it too.
    pub(super) theirs: Option<PinnedProtocol>,
    /// Whether the caller named a protocol.
    pub(super) pinned: bool,
}

/// What a caller asks, in any form.
#[derive(Clone)]
pub enum Asked {
    /// In words or RDF.
    Body(Body),
    /// In plain JSON.
    Json(JsonPart),
}

impl From<Body> for Asked {
    fn from(body: Body) -> Self {
        Self::Body(body)
    }
}

impl Engine {
    /// Reads the request, gates it, and finds its route.
    pub async fn gate(
        &self,
        caller: &Caller,
        asked: impl Into<Asked>,
        trace: &mut Trace,
    ) -> Result<Routed, Refusal> {
        let asked = asked.into();
        self.reserve_for_request(&asked).await?;
        match asked {
            Asked::Json(json) => {
                let mut gate = Gate { engine: self, verdicts: Vec::new() };
                let mut routed = gate.admit_json(caller, &json, trace).await;
                // A SHACL report quotes values, and a refusal is stored.
                if let Err(refusal) = &mut routed {
                    refusal.status.report.take_if(|_| trace.has_secrets());
                }
                trace.request(gate.judged(Envelope::json(json.text)));
                refuse_policy(routed.as_ref().map_err(Refusal::clone)?.request.graph())?;
                routed
            }
            Asked::Body(Body::Words(words)) => {
                let intent = self.read_words(caller, &words, trace).await?;
                self.admit_words(caller, &intent, trace)
            }
            Asked::Body(Body::Rdf(rdf)) => {
                let mut gate = Gate { engine: self, verdicts: Vec::new() };
                let routed = gate.admit_rdf(caller, &rdf, trace).await;
                // The shapes may allow a policy or not. Either way, it is the reason to give.
                let mandate = match &routed {
                    Ok(routed) => refuse_policy(routed.request.graph()),
                    Err(_) => gate.read(&rdf).map_or(Ok(()), |graph| refuse_policy(&graph)),
                };
                trace.request(gate.judged(Envelope::new(rdf.text, rdf.syntax)));
                mandate?;
                routed
            }
        }
    }

    /// Whatever stops the words, the caller is shown how they were read and what to send instead.
    fn admit_words(
        &self,
        caller: &Caller,
        intent: &Intent,
        trace: &mut Trace,
    ) -> Result<Routed, Refusal> {
        trace.understood(intent);
        let route = self.route(Some(intent.action().type_iri()), trace)?;
        let turtle = intent.to_turtle();
        let mut gate = Gate { engine: self, verdicts: Vec::new() };
        let routed = self
            .enforce_policy(caller, route, Access::new(route, Some(intent)), Evidence::Words, trace)
            .and_then(|_| gate.admit_unpinned(route, &intent.to_graph(), trace));
        trace.draft.request(gate.judged(Envelope::new(turtle.clone(), Syntax::Turtle)));
        routed.map_err(|mut refusal| {
            let is_offered = refusal.status.offer.is_some();
            let literal = || is_offered.then(|| format!("The words were read as: {intent}."));
            if let Some(reading) = trace.reading.take().or_else(literal) {
                refusal.status.text += &format!(" {reading}");
            }
            if is_offered {
                refusal.status.understood = Some(RdfPart::turtle(turtle, *route.preferred.hash()));
            }
            refusal
        })
    }

    pub(super) fn route(
        &self,
        request_type: Option<NamedNodeRef<'_>>,
        trace: &mut Trace,
    ) -> Result<&Arc<Route>, Refusal> {
        let Some(route) = request_type.and_then(|of| self.routes.of_type(of)) else {
            let what = request_type.map_or("this kind".into(), |of| format!("type {of}"));
            let names = self.routes.names();
            let sentence = format!("This agent takes no request of {what}. It can: {names}.");
            return Err(Refusal::new(ErrorCode::UnknownProtocol, sentence));
        };
        trace.routed(route);
        Ok(route)
    }

    /// One of the agent's protocols, or one that it has accepted from this caller.
    pub(super) async fn find_protocol(
        &self,
        caller: &Caller,
        hash: &Digest,
    ) -> Result<Option<PinnedProtocol>, Refusal> {
        match self.routes.served(hash) {
            Some(served) => Ok(Some(served.protocol.clone())),
            None => self.offers.accepted(caller, hash, &self.capacity.rdf).await,
        }
    }

    pub(super) fn unknown_protocol(&self, hash: &Digest, route: Option<&Arc<Route>>) -> Refusal {
        let offer = route.and_then(|route| self.routes.offer(route));
        let remedy = match offer {
            Some(offer) => format!("The current one for this request is {}.", offer.hash()),
            None => "Use one from the card, or offer it first.".to_owned(),
        };
        let sentence = format!("This agent does not know the protocol {hash}. {remedy}");
        Refusal::new(ErrorCode::UnknownProtocol, sentence).offering(offer)
    }

    pub(super) fn check_route(&self, route: &Route, request: &Admitted) -> Result<(), Refusal> {
        if request.route_type() != Some(route.request_type.as_ref()) {
            let sentence = "The protocols disagree on what kind of request this is.";
            return Err(Refusal::new(ErrorCode::NotConforming, sentence));
        }
        Ok(())
    }

    /// Routes a request that named no protocol, unless it needs a pin.
    pub(super) fn unpinned(
        &self,
        route: &Arc<Route>,
        request: Admitted,
        trace: &mut Trace,
    ) -> Result<Routed, Refusal> {
        let routes = &self.routes;
        trace.draft.protocol(request.hash());
        if let Some(intent) = request.intent() {
            trace.understood(intent);
        }
        if routes.requires_pin(route) {
            let sentence = format!(
                "Nothing was done: `{}` is carried out only under a pinned protocol. \
                 Send the request under the protocol that is offered.",
                route.name
            );
            return Err(
                Refusal::new(ErrorCode::UpgradeRequired, sentence).offering(routes.offer(route))
            );
        }
        Ok(Routed { route: route.clone(), request, theirs: None, pinned: false })
    }

    /// The route of a request that has been through no gate, if it seems to have just one.
    fn likely_route(&self, graph: &Graph) -> Option<&Arc<Route>> {
        if let Ok(intent) = Intent::from_graph(graph) {
            return self.routes.of_type(intent.action().type_iri());
        }
        let typed = graph.iter().filter(|triple| triple.predicate == rdf::TYPE);
        let mut routes = typed.filter_map(|triple| match triple.object {
            TermRef::NamedNode(class) => self.routes.of_type(class),
            _ => None,
        });
        routes.next().filter(|first| routes.all(|other| Arc::ptr_eq(first, other)))
    }
}

/// Puts one request through protocols, and keeps each verdict for the receipt.
pub(super) struct Gate<'a> {
    pub engine: &'a Engine,
    verdicts: Vec<(Digest, bool)>,
}

impl Gate<'_> {
    async fn admit_rdf(
        &mut self,
        caller: &Caller,
        rdf: &RdfPart,
        trace: &mut Trace,
    ) -> Result<Routed, Refusal> {
        let engine = self.engine;
        let Some(hash) = &rdf.protocol else {
            let graph = self.read(rdf)?;
            let likely = engine.likely_route(&graph).map(|route| route.request_type.as_ref());
            return self.admit_unpinned(engine.route(likely, trace)?, &graph, trace);
        };
        trace.draft.protocol(hash);
        let Some(protocol) = engine.find_protocol(caller, hash).await? else {
            let route = self.read(rdf).ok().and_then(|graph| engine.likely_route(&graph));
            return Err(engine.unknown_protocol(hash, route));
        };
        let verdict = protocol.admit(rdf.text.as_bytes(), rdf.syntax, &engine.capacity.rdf);
        let request = self.note(&protocol, verdict)?;
        if let Some(intent) = request.intent() {
            trace.understood(intent);
        }
        let route = engine.route(request.route_type(), trace)?.clone();
        if route.protocols.contains(hash) {
            return Ok(Routed { route, request, theirs: None, pinned: true });
        }
        // A peer can narrow a contract, never widen it.
        let request = self.admit_own(&route, request.graph())?;
        Ok(Routed { route, request, theirs: Some(protocol), pinned: true })
    }

    /// No silent downgrade: what needs a pin is checked, so as to say what it lacks, and then refused.
    fn admit_unpinned(
        &mut self,
        route: &Arc<Route>,
        graph: &Graph,
        trace: &mut Trace,
    ) -> Result<Routed, Refusal> {
        let routes = &self.engine.routes;
        let request = self
            .admit_own(route, graph)
            .map_err(|refusal| refusal.offering(routes.offer(route)))?;
        self.engine.unpinned(route, request, trace)
    }

    /// Any of the route's protocols will do. If none does, the preferred one says why.
    fn admit_own(&mut self, route: &Route, graph: &Graph) -> Result<Admitted, Refusal> {
        let engine = self.engine;
        let mut admit = |protocol: &PinnedProtocol| {
            let request =
                self.note(protocol, protocol.admit_graph(graph.clone(), &engine.capacity.rdf))?;
            engine.check_route(route, &request).map(|()| request)
        };
        admit(&route.preferred).or_else(|refusal| {
            let others =
                route.protocols.iter().skip(1).filter_map(|hash| engine.routes.served(hash));
            others.into_iter().find_map(|other| admit(&other.protocol).ok()).ok_or(refusal)
        })
    }

    fn read(&self, rdf: &RdfPart) -> Result<Graph, Refusal> {
        Reader::message(&self.engine.capacity.rdf).graph(rdf.text.as_bytes(), rdf.syntax).map_err(
            |error| {
                let code = error.limit().map_or(ErrorCode::NotConforming, |_| ErrorCode::Limit);
                Refusal::new(code, format!("The request cannot be read: {error}"))
            },
        )
    }

    /// A limit gives no verdict, since another machine's limits may differ.
    pub(super) fn note(
        &mut self,
        protocol: &PinnedProtocol,
        verdict: Result<Admitted, GateError>,
    ) -> Result<Admitted, Refusal> {
        if !verdict.as_ref().is_err_and(GateError::is_limit) {
            self.verdicts.push((*protocol.hash(), verdict.is_ok()));
        }
        Ok(verdict?)
    }

    fn judged(self, envelope: Envelope) -> Envelope {
        let gated = |envelope: Envelope, (hash, admitted)| envelope.gated(&hash, admitted);
        self.verdicts.into_iter().fold(envelope, gated)
    }
}
