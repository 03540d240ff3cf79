//! The routing table: action type, or root class, to capability.

use std::sync::Arc;

use symbolon_agent::{Binding, Provenance, Traits};
use symbolon_protocol::{Action, Offer, PinnedProtocol};
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use symbolon_solid::PodAction;
use url::Url;

use super::{Capability, Refusal};
use crate::wire::ErrorCode;

/// An imported API can have a thousand skills, and a refusal is stored.
const MOST_NAMED: usize = 30;

/// Where requests of one type go.
pub(crate) struct Route {
    /// The action's type or, for a request that is no intent, its root class.
    pub request_type: NamedNode,
    pub action: Option<Action>,
    /// What rules, cards and metrics call it.
    pub name: String,
    pub capability: NamedNode,
    pub title: Option<String>,
    pub description: Option<String>,
    pub example_targets: Vec<NamedNode>,
    pub service: Option<NamedNode>,
    pub preferred: PinnedProtocol,
    pub(super) protocols: Vec<Digest>,
    /// By the pin that is served, the protocol whose response shapes only warn.
    pub(super) advisory: Vec<(Digest, PinnedProtocol)>,
    /// Whether the binding's own checks of a reply only warn too.
    pub(super) replies_only_warn: bool,
    /// Whether a request may hold a password, which must not be stored.
    pub(super) takes_secrets: bool,
    verbs: Vec<String>,
    pub(super) binding: Arc<dyn Binding>,
    pub(super) provenance: Arc<Provenance>,
    /// The binding's traits, for this type of request.
    pub traits: Traits,
}

/// A protocol of the agent's own.
pub(crate) struct Served {
    pub protocol: PinnedProtocol,
    /// Where it is served, and whether words may stand in for it.
    pub offer: Offer,
}

pub(crate) struct Routes {
    routes: Vec<Arc<Route>>,
    served: Vec<Served>,
}

impl Routes {
    /// `require` names capabilities that need a pin although they only read.
    pub fn new(
        capabilities: &[Capability],
        require: &[String],
        base: &Url,
    ) -> Result<Self, String> {
        let mut table = Self { routes: Vec::new(), served: Vec::new() };
        for capability in capabilities {
            table.add(capability)?;
        }
        let mut required: Vec<_> =
            table.iter().filter(|route| !route.traits.is_read_only).cloned().collect();
        for name in require {
            required.extend(table.named(name).map_err(|cause| format!("require: {cause}"))?);
        }
        for protocol in capabilities.iter().flat_map(|capability| &capability.protocols) {
            let hash = protocol.hash();
            if table.served(hash).is_none() {
                let source = format!("{base}protocols/{hash}");
                let mut offer = Offer::new(*hash, &source).map_err(|error| error.to_string())?;
                offer = offer.with_required(required.iter().any(|r| r.protocols.contains(hash)));
                if let Some(name) = protocol.name() {
                    offer = offer.with_name(name);
                }
                table.served.push(Served { protocol: protocol.clone(), offer });
            }
        }
        Ok(table)
    }

    fn add(&mut self, capability: &Capability) -> Result<(), String> {
        let own = self.routes.len();
        for protocol in &capability.protocols {
            let mut types = protocol.route_types().peekable();
            if types.peek().is_none() {
                let hash = protocol.hash();
                return Err(format!("the protocol {hash} names no action and no root class"));
            }
            for request_type in types {
                let taken = self.routes.iter().position(|route| route.request_type == request_type);
                if taken.is_some_and(|index| index >= own) {
                    continue;
                }
                let mut route = Route::new(capability, protocol, request_type);
                if let Some(other) = self.of_type(request_type) {
                    return Err(format!(
                        "requests of type {request_type} could go to either of two capabilities, \
                         {} and {}",
                        other.capability, route.capability
                    ));
                }
                if self.iter().any(|other| other.name == route.name) {
                    route.name = request_type.as_str().to_owned();
                }
                self.routes.push(Arc::new(route));
            }
        }
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Arc<Route>> {
        self.routes.iter()
    }

    pub fn of_type(&self, request_type: NamedNodeRef<'_>) -> Option<&Arc<Route>> {
        self.iter().find(|route| route.request_type == request_type)
    }

    /// The routes that an operator means by a name. Only a capability's IRI can mean several.
    pub fn named(&self, name: &str) -> Result<Vec<Arc<Route>>, String> {
        let found: Vec<_> = self.iter().filter(|route| route.answers_to(name)).cloned().collect();
        match found.as_slice() {
            [] => Err(format!("no capability is called `{name}`; there are: {}", self.names())),
            [_] => Ok(found),
            _ if found.iter().all(|route| route.capability.as_str() == name) => Ok(found),
            _ => Err(format!("`{name}` could mean several capabilities; give an action's IRI")),
        }
    }

    /// The route that a caller means by a skill on the card.
    pub(super) fn of_skill(&self, skill: &str) -> Result<&Arc<Route>, Refusal> {
        self.iter().find(|route| route.name == skill).ok_or_else(|| {
            let sentence =
                format!("This agent has no skill `{skill:.100}`. It can: {}.", self.names());
            Refusal::new(ErrorCode::UnknownProtocol, sentence)
        })
    }

    /// The route of a request that names no skill, if there is no choice.
    pub(super) fn only(&self) -> Result<&Arc<Route>, Refusal> {
        let [only] = &self.routes[..] else {
            let sentence = format!(
                "JSON must name its protocol, or its `skill`, in its metadata. This agent can: {}.",
                self.names()
            );
            return Err(Refusal::new(ErrorCode::UnknownProtocol, sentence));
        };
        Ok(only)
    }

    pub fn names(&self) -> String {
        let names: Vec<_> = self.iter().take(MOST_NAMED).map(|route| route.name.as_str()).collect();
        match self.routes.len() - names.len() {
            0 => names.join(", "),
            more => format!("{} and {more} more", names.join(", ")),
        }
    }

    /// The agent's protocols, the preferred one of each capability ahead of its others.
    pub fn protocols(&self) -> &[Served] {
        &self.served
    }

    pub fn served(&self, hash: &Digest) -> Option<&Served> {
        self.served.iter().find(|served| served.protocol.hash() == hash)
    }

    /// The protocols under which a route takes requests, the preferred one first.
    pub fn versions<'a>(&'a self, route: &'a Route) -> impl Iterator<Item = &'a PinnedProtocol> {
        route.protocols.iter().filter_map(|hash| Some(&self.served(hash)?.protocol))
    }

    /// The offer of a route's preferred protocol.
    pub fn offer(&self, route: &Route) -> Option<&Offer> {
        self.served(route.preferred.hash()).map(|served| &served.offer)
    }

    /// Whether the route's requests must name their protocol.
    pub fn requires_pin(&self, route: &Route) -> bool {
        self.offer(route).is_none_or(Offer::is_required)
    }
}

impl Route {
    fn new(capability: &Capability, preferred: &PinnedProtocol, of: NamedNodeRef<'_>) -> Self {
        let action = preferred.is_for_intents().then(|| Action::from_type(of));
        let fits = |protocol: &&PinnedProtocol| protocol.route_types().any(|other| other == of);
        let protocols = capability.protocols.iter().filter(fits);
        let built_in = action.as_ref().filter(|action| action.is_built_in());
        let mut verbs: Vec<String> = Vec::new();
        if built_in.is_none() {
            verbs.extend(protocols.clone().flat_map(|protocol| protocol.verbs()).cloned());
        }
        let provenance = capability.binding.provenance();
        let mut traits = capability.binding.traits();
        let on_pod = action.as_ref().filter(|_| traits.is_confined).and_then(PodAction::of);
        traits.is_read_only |= capability.read_only
            || action.as_ref().is_some_and(Action::only_reads)
            || on_pod.is_some_and(|it| it.only_reads);
        Self {
            request_type: of.into_owned(),
            name: (built_in.map(Action::name).or(preferred.skill()))
                .map_or_else(|| name_of(of, &verbs), str::to_owned),
            capability: provenance.capability.clone().unwrap_or_else(|| of.into_owned()),
            title: capability.title.clone(),
            description: capability.description.clone(),
            example_targets: capability.example_targets.clone(),
            service: capability.service.clone(),
            preferred: preferred.clone(),
            protocols: protocols.map(|protocol| *protocol.hash()).collect(),
            takes_secrets: capability.protocols.iter().any(PinnedProtocol::takes_secrets),
            advisory: capability.advisory.clone(),
            replies_only_warn: capability.replies_only_warn,
            verbs,
            binding: capability.binding.clone(),
            provenance,
            traits,
            action,
        }
    }

    fn answers_to(&self, name: &str) -> bool {
        [self.name.as_str(), self.request_type.as_str(), self.capability.as_str()].contains(&name)
            || self.verbs.iter().any(|verb| verb == name)
    }
}

/// `…#ClassifyAction` is `classify`, unless the protocol has verbs and that is not one of them.
pub(crate) fn name_of(request_type: NamedNodeRef<'_>, verbs: &[String]) -> String {
    let local = request_type.as_str().rsplit(['#', '/', ':']).next().unwrap_or_default();
    let name = local.strip_suffix("Action").unwrap_or(local).to_lowercase();
    match verbs.first() {
        Some(verb) if !verbs.contains(&name) => verb.clone(),
        _ if name.is_empty() => request_type.as_str().to_owned(),
        _ => name,
    }
}
