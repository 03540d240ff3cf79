//! The agent's description in RDF, to which its owner's WebID can point.

use a2a::AgentCard;
use symbolon_rdf::oxrdf::{BlankNode, LiteralRef, NamedNode, NamedNodeRef};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, GraphBuilder};

use crate::engine::{Caller, Engine};
use crate::wire::description::ad;

/// Describes the agent at `url` as its card does.
pub(super) fn describe(
    card: &AgentCard,
    url: NamedNodeRef<'_>,
    owner: Option<&NamedNode>,
    engine: &Engine,
    schemes: &[&str],
) -> Graph {
    let mut graph = GraphBuilder::new();
    graph.add(url, rdf::TYPE, ad::AGENT_DESCRIPTION).add(url, ad::URL, url);
    graph.add(url, ad::NAME, text(&card.name)).add(url, ad::DESCRIPTION, text(&card.description));
    if let Some(owner) = owner {
        graph.add(url, ad::OWNER, owner);
    }
    let sources = engine.routes.protocols().iter().map(|served| served.offer.source());
    for source in sources.filter_map(|source| NamedNodeRef::new(source).ok()) {
        graph.add(url, ad::PROTOCOL_SOURCE, source);
    }
    for skill in &card.skills {
        let node = BlankNode::default();
        graph.add(url, ad::SKILL, &node).add(&node, rdf::TYPE, ad::SKILL_CLASS);
        graph.add(&node, ad::SKILL_ID, text(&skill.id)).add(&node, ad::NAME, text(&skill.name));
        graph.add(&node, ad::DESCRIPTION, text(&skill.description));
    }
    let public = engine.policy.knows(&Caller::ANONYMOUS).then_some("public");
    for kind in schemes.iter().copied().filter_map(scheme_type).chain(public) {
        let node = BlankNode::default();
        graph.add(url, ad::SECURITY_SCHEME, &node).add(&node, rdf::TYPE, ad::SECURITY_SCHEME_CLASS);
        graph.add(&node, ad::SCHEME_TYPE, text(kind));
    }
    graph.build()
}

/// The vocabulary's name for a scheme of HTTP authentication, if it has one.
fn scheme_type(scheme: &str) -> Option<&'static str> {
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" => Some("bearer"),
        "dpop" => Some("solid-oidc"),
        _ => None,
    }
}

fn text(value: &str) -> LiteralRef<'_> {
    LiteralRef::new_simple_literal(value)
}
