//! Naming the link that discovery did not find.

use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::NamedNodeRef;

use super::error::list;
use super::node::{Node, short};
use crate::vocab::eska;
use crate::{Choice, ModelError};

/// What a capability states, and how an adapter says that it supports the same.
const SIGNATURE: [(&str, NamedNodeRef<'static>, NamedNodeRef<'static>); 3] = [
    ("input", eska::INPUT_TYPE, eska::SUPPORTS_INPUT_TYPE),
    ("output", eska::OUTPUT_TYPE, eska::SUPPORTS_OUTPUT_TYPE),
    ("relation", eska::PRODUCES_RELATION, eska::SUPPORTS_RELATION),
];

/// Follows the links of the built-in query, and names the first that is not there.
pub(super) fn link(graph: &Graph, capability: NamedNodeRef<'_>, choice: Choice<'_>) -> ModelError {
    let node = Node::new(graph, capability);
    let walk = described(graph, node)
        .and_then(|()| adapted(node, choice))
        .and_then(|()| served(node, choice));
    let cause = walk.err().unwrap_or_else(|| "the discovery query gives no row for it".into());
    ModelError::Missing(format!("no contract for {capability}: {cause}"))
}

fn described(graph: &Graph, capability: Node<'_>) -> Result<(), String> {
    if !capability.is_a(eska::SEMANTIC_CAPABILITY) {
        let known = Node::instances(graph, eska::SEMANTIC_CAPABILITY);
        let mut known: Vec<_> = known.iter().map(Node::to_string).collect();
        known.sort();
        let others = if known.is_empty() { "nothing is" } else { "these are:" };
        return Err(format!("it is not an eska:SemanticCapability; {others}{}", list(&known)));
    }
    match SIGNATURE.iter().find(|(_, stated, _)| capability.values(*stated).next().is_none()) {
        Some((_, stated, _)) => Err(format!("it has no {}", short(*stated))),
        None => Ok(()),
    }
}

fn adapted(capability: Node<'_>, choice: Choice<'_>) -> Result<(), String> {
    let agents = linked(capability, eska::TARGETS_CAPABILITY, eska::KNOWLEDGE_AGENT, choice.agent)?;
    let supports = |adapter: &Node<'_>| {
        SIGNATURE.iter().all(|&(_, stated, supported)| {
            capability.values(stated).any(|value| adapter.has(supported, value.term))
        })
    };
    let adapters = agents.iter().flat_map(|agent| agent.values(eska::USES_INVOCATION_ADAPTER));
    let adapters = some(adapters.filter(supports), || {
        let signature = SIGNATURE.map(|(role, stated, _)| {
            let values: Vec<_> = capability.values(stated).map(|value| short(value.term)).collect();
            format!("{role} {}", values.join(" or "))
        });
        format!("no agent that targets it uses an adapter for {}", signature.join(", "))
    })?;
    typed(adapters, eska::SEMANTIC_INVOCATION_ADAPTER).map(drop)
}

fn served(capability: Node<'_>, choice: Choice<'_>) -> Result<(), String> {
    let services =
        linked(capability, eska::EXPOSES_CAPABILITY, eska::KNOWLEDGE_SERVICE, choice.service)?;
    let operations = capability.referrers(eska::REALIZES_CAPABILITY).filter(|operation| {
        services.iter().any(|service| service.has(eska::HAS_OPERATION, operation.term))
    });
    let operations = some(operations, || {
        "no service that exposes it has an operation with eska:realizesCapability for it".into()
    })?;
    let operations = typed(operations, eska::SERVICE_OPERATION)?;
    let bindings = operations.iter().flat_map(|node| node.values(eska::HAS_ACCESS_BINDING));
    some(bindings, || "no operation that realizes it has an eska:hasAccessBinding".into()).map(drop)
}

/// The nodes of a class that point to the capability, or the chosen one among them.
fn linked<'a>(
    capability: Node<'a>,
    property: NamedNodeRef<'static>,
    class: NamedNodeRef<'static>,
    chosen: Option<NamedNodeRef<'_>>,
) -> Result<Vec<Node<'a>>, String> {
    let nodes = capability.referrers(property);
    let nodes = nodes.filter(|node| chosen.is_none_or(|chosen| node.term == chosen.into()));
    let nodes = some(nodes, || match chosen {
        Some(chosen) => format!("{chosen} has no {} for it", short(property)),
        None => format!("no {} has {} for it", short(class), short(property)),
    })?;
    typed(nodes, class)
}

/// Discovery infers nothing, so an instance of a subclass does not count.
fn typed<'a>(nodes: Vec<Node<'a>>, class: NamedNodeRef<'static>) -> Result<Vec<Node<'a>>, String> {
    some(nodes.iter().copied().filter(|node| node.is_a(class)), || {
        let first = nodes.first().map(Node::to_string).unwrap_or_default();
        format!("{first} is not stated to be an {}", short(class))
    })
}

fn some<'a>(
    nodes: impl Iterator<Item = Node<'a>>,
    otherwise: impl FnOnce() -> String,
) -> Result<Vec<Node<'a>>, String> {
    let nodes: Vec<_> = nodes.collect();
    if nodes.is_empty() { Err(otherwise()) } else { Ok(nodes) }
}
