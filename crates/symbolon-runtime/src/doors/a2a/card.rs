//! The agent's card.

use a2a::{
    AgentCapabilities, AgentCard, AgentInterface, AgentSkill, HttpAuthSecurityScheme,
    SecurityRequirement, SecurityScheme, TRANSPORT_PROTOCOL_HTTP_JSON, TRANSPORT_PROTOCOL_JSONRPC,
};
use serde_json::{Map, Value, json};
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::NamedNode;
use url::Url;

use super::{card_0_3, description};
use crate::engine::{Caller, Engine, Route};
use crate::receipt::SigningKey;
use crate::wire::{CardParams, ListedProtocol, card_payload};

const MEDIA_TYPES: [&str; 4] =
    ["text/plain", "text/turtle", "application/ld+json", "application/json"];

/// What the operator says of the agent.
pub(crate) struct About {
    pub name: String,
    pub description: Option<String>,
    pub version: Option<String>,
    /// The WebID that the agent acts for.
    pub owner: Option<String>,
    /// The card of the executor that the agent wraps.
    pub wrapped: Option<AgentCard>,
    /// Whether an offer of a protocol that the card does not list can be accepted.
    pub takes_offers: bool,
    pub requires_extension: bool,
}

impl About {
    pub fn named(name: String) -> Self {
        Self {
            name,
            description: None,
            version: None,
            owner: None,
            wrapped: None,
            takes_offers: false,
            requires_extension: false,
        }
    }
}

/// What the agent says of itself.
pub(crate) struct Published {
    /// The signed card.
    pub card: Value,
    /// The same for the client of release 0.1, which takes `nlNegotiation: false` to mean no words.
    pub legacy_card: Value,
    pub description: Graph,
    pub has_owner: bool,
}

pub(crate) fn publish(
    about: About,
    url: &Url,
    engine: &Engine,
    schemes: &[&str],
) -> Result<Published, String> {
    let owner = about.owner.as_deref().map(webid).transpose()?;
    let iri = NamedNode::new(url.as_str())
        .map_err(|error| format!("the public URL is not an IRI: {error}"))?;
    let card = write(about, url, engine, schemes);
    let description = description::describe(&card, iri.as_ref(), owner.as_ref(), engine, schemes);

    let sources: Vec<_> = engine.routes.protocols().iter().map(|own| own.offer.source()).collect();
    let mut solid = json!({ "protocolSources": sources });
    if let Some(owner) = &owner {
        solid["owner"] = owner.as_str().into();
    }
    let mut card = json!(card);
    if let Some(members) = card.as_object_mut() {
        members.insert("x-solid".into(), solid);
        card_0_3::extend(members, url);
    }
    let mut legacy_card = card.clone();
    let extensions = legacy_card["capabilities"]["extensions"].as_array_mut();
    if let Some(ours) = extensions.and_then(|extensions| extensions.last_mut()) {
        ours["params"]["nlNegotiation"] = true.into();
    }
    for card in [&mut card, &mut legacy_card] {
        card["signatures"] = signatures(card, url, &engine.key);
    }
    Ok(Published { card, legacy_card, description, has_owner: owner.is_some() })
}

fn webid(owner: &str) -> Result<NamedNode, String> {
    let is_http = Url::parse(owner).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
    let iri = NamedNode::new(owner).ok().filter(|_| is_http);
    iri.ok_or_else(|| "the owner must be a WebID, which is an http or https IRI".to_owned())
}

/// One signature as the official SDKs check it, and one over the whole card, as A2A's text says.
fn signatures(card: &Value, url: &Url, key: &SigningKey) -> Value {
    let sign = |header, payload: String| {
        let (protected, signature) = key.sign_jws(header, &payload);
        json!({ "protected": protected, "signature": signature })
    };
    let mut header = Map::new();
    header.insert("typ".into(), "JOSE".into());
    header.insert("jku".into(), format!("{url}.well-known/jwks.json").into());
    let whole = sign(header.clone(), card_payload::whole(card));
    header.insert(card_payload::PARTIAL.into(), true.into());
    json!([sign(header, card_payload::partial(card)), whole])
}

fn write(about: About, url: &Url, engine: &Engine, schemes: &[&str]) -> AgentCard {
    let is_closed = about.wrapped.is_none() && !engine.policy.knows(&Caller::ANONYMOUS);
    let mut card = about.wrapped.unwrap_or_else(|| blank(engine));
    card.name = about.name;
    card.description = about.description.unwrap_or(card.description);
    card.version = about.version.unwrap_or(card.version);
    card.signatures = None;
    // Clients append paths that start with a slash to the second.
    card.supported_interfaces = vec![
        AgentInterface::new(url.as_str(), TRANSPORT_PROTOCOL_JSONRPC),
        AgentInterface::new(url.as_str().trim_end_matches('/'), TRANSPORT_PROTOCOL_HTTP_JSON),
        AgentInterface {
            protocol_version: "0.3".into(),
            ..AgentInterface::new(url.as_str(), TRANSPORT_PROTOCOL_JSONRPC)
        },
    ];
    for modes in [&mut card.default_input_modes, &mut card.default_output_modes] {
        modes.retain(|mode| !MEDIA_TYPES.contains(&mode.as_str()));
        modes.extend(MEDIA_TYPES.map(String::from));
    }
    let mut extensions = card.capabilities.extensions.unwrap_or_default();
    let mut params = CardParams::new(listed_protocols(engine));
    (params.nl_negotiation, params.is_required) = (about.takes_offers, about.requires_extension);
    params.log = true;
    params.file_bytes = Some(engine.capacity.largest_file());
    extensions.push(params.to_extension());
    card.capabilities = AgentCapabilities {
        streaming: Some(true),
        push_notifications: Some(false),
        extensions: Some(extensions),
        extended_agent_card: Some(false),
    };
    for scheme in schemes {
        let (scheme, name) = ((*scheme).to_owned(), scheme.to_lowercase());
        let http = HttpAuthSecurityScheme { scheme, description: None, bearer_format: None };
        card.security_schemes.get_or_insert_default().insert(name, SecurityScheme::HttpAuth(http));
    }
    if is_closed {
        card.security_requirements = any_of(schemes);
    }
    card.skills.extend(engine.routes.iter().map(|route| skill(route, engine, schemes)));
    card
}

fn blank(engine: &Engine) -> AgentCard {
    AgentCard {
        name: String::new(),
        description: format!("Takes requests in words, RDF or JSON to: {}.", engine.routes.names()),
        version: "1.0.0".into(),
        supported_interfaces: Vec::new(),
        capabilities: AgentCapabilities::default(),
        default_input_modes: Vec::new(),
        default_output_modes: Vec::new(),
        skills: Vec::new(),
        provider: None,
        documentation_url: None,
        icon_url: None,
        security_schemes: None,
        security_requirements: None,
        signatures: None,
    }
}

fn listed_protocols(engine: &Engine) -> Vec<ListedProtocol> {
    let listed = engine.routes.protocols().iter().map(|served| {
        let routes = served.protocol.route_types().filter_map(|it| engine.routes.of_type(it));
        let mut listed = ListedProtocol::from(&served.offer);
        listed.skills = routes.map(|route| route.name.clone()).collect();
        listed
    });
    listed.collect()
}

fn skill(route: &Route, engine: &Engine, schemes: &[&str]) -> AgentSkill {
    let protocol = &route.preferred;
    let title = route.title.as_deref().or(protocol.name()).unwrap_or(&route.name);
    let description = route.description.as_deref().or(protocol.description()).unwrap_or(title);
    let effect = if route.traits.is_read_only { "read-only" } else { "changes" };
    let approval = engine.policy.may_wait(route).then_some(crate::wire::APPROVAL_TAG);
    let is_public = engine.policy.offers(&Caller::ANONYMOUS, route);
    AgentSkill {
        id: route.name.clone(),
        name: title.to_owned(),
        description: description.to_owned(),
        tags: [&route.name, effect].into_iter().chain(approval).map(str::to_owned).collect(),
        examples: Some(examples(route, engine)).filter(|examples| !examples.is_empty()),
        input_modes: None,
        output_modes: None,
        security_requirements: any_of(schemes).filter(|_| !is_public),
    }
}

/// Sentences about the model's own example inputs if it has any, as those can be sent as they are.
fn examples(route: &Route, engine: &Engine) -> Vec<String> {
    let Some(action) = &route.action else { return Vec::new() };
    let abbreviate = |iri: &str| {
        let mut prefixes = route.preferred.prefixes().iter();
        let short = prefixes.find_map(|(name, start)| Some((name, iri.strip_prefix(start)?)));
        short.map_or_else(|| iri.to_owned(), |(name, rest)| format!("{name}:{rest}"))
    };
    let own: Vec<_> = (route.example_targets.iter())
        .map(|target| format!("{} {}", route.name, abbreviate(target.as_str())))
        .filter(|sentence| engine.understands(sentence))
        .collect();
    if own.is_empty() { engine.grammar.examples(action) } else { own }
}

fn any_of(schemes: &[&str]) -> Option<Vec<SecurityRequirement>> {
    let requirement = |scheme: &&str| [(scheme.to_lowercase(), Vec::new())].into();
    (!schemes.is_empty()).then(|| schemes.iter().map(requirement).collect())
}
