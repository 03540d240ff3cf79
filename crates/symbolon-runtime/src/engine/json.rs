//! The gate, for a request in plain JSON.

use symbolon_protocol::{Admitted, PinnedProtocol};

use super::gate::{Gate, Routed};
use super::{Caller, Refusal, Trace};
use crate::wire::{ErrorCode, JsonPart};

impl Gate<'_> {
    pub(super) async fn admit_json(
        &mut self,
        caller: &Caller,
        json: &JsonPart,
        trace: &mut Trace,
    ) -> Result<Routed, Refusal> {
        let (engine, routes) = (self.engine, &self.engine.routes);
        let named = json.skill.as_deref().map(|skill| routes.of_skill(skill)).transpose()?;
        let Some(hash) = &json.protocol else {
            let route = named.map_or_else(|| routes.only(), Ok)?;
            trace.routed(route);
            let request =
                self.lift(&route.preferred, json).map_err(|it| it.offering(routes.offer(route)))?;
            engine.check_route(route, &request)?;
            return engine.unpinned(route, request, trace);
        };
        trace.draft.protocol(hash);
        let protocol = engine.find_protocol(caller, hash).await?;
        let protocol = protocol.ok_or_else(|| engine.unknown_protocol(hash, named))?;
        // A refusal, too, is then found under its skill.
        if let [action] = protocol.actions()
            && let Some(route) = routes.of_type(action.type_iri())
        {
            trace.routed(route);
        }
        let request = self.lift(&protocol, json)?;
        if let Some(intent) = request.intent() {
            trace.understood(intent);
        }
        let route = engine.route(request.route_type(), trace)?.clone();
        if let Some(other) = named.filter(|named| named.request_type != route.request_type) {
            let sentence = format!("The request is for `{}`, not `{}`.", route.name, other.name);
            return Err(Refusal::new(ErrorCode::NotConforming, sentence));
        }
        if route.protocols.contains(hash) {
            return Ok(Routed { route, request, theirs: None, pinned: true });
        }
        // A peer can narrow a contract, never widen it.
        let request = self.lift(&route.preferred, json)?;
        engine.check_route(&route, &request)?;
        Ok(Routed { route, request, theirs: Some(protocol), pinned: true })
    }

    fn lift(&mut self, protocol: &PinnedProtocol, json: &JsonPart) -> Result<Admitted, Refusal> {
        self.note(protocol, protocol.admit_json(&json.text, &self.engine.capacity.rdf))
    }
}
