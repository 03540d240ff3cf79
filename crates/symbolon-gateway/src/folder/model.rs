//! The ESKA model of an import: one agent and one service, with a capability for each operation.

use symbolon_agent::vocab::{eska, symbolon};
use symbolon_protocol::vocab::a2a;
use symbolon_rdf::oxrdf::{Literal, LiteralRef, NamedNode, NamedNodeRef};
use symbolon_rdf::vocab::{dcterms, rdf};
use symbolon_rdf::{Graph, GraphBuilder};

use super::ENVIRONMENT;
use crate::{Import, Operation, names};

/// The key of the adapter. The protocol's own JSON mapping does an adapter's work.
const ADAPTER_KEY: &str = "json-schema";

pub(super) fn architecture(import: &Import) -> Graph {
    let mut model = Builder { import, graph: GraphBuilder::new() };
    let agent = model.add("Agent", eska::KNOWLEDGE_AGENT, dcterms::TITLE, &import.title);
    let discovery =
        model.add("Discovery", eska::DISCOVERY_ARTIFACT, dcterms::IDENTIFIER, "built-in");
    let adapter =
        model.add("Adapter", eska::SEMANTIC_INVOCATION_ADAPTER, dcterms::IDENTIFIER, ADAPTER_KEY);
    let service = model.add("Service", eska::KNOWLEDGE_SERVICE, dcterms::TITLE, &import.title);
    for (property, value) in &import.service_properties {
        model.graph.add(&service, property, value);
    }
    model.add("Schemas", eska::SEMANTIC_MODEL, dcterms::TITLE, "The service's JSON Schemas");
    model.add(
        "Implementation",
        eska::EXECUTABLE_SEMANTIC_KNOWLEDGE_ARTIFACT,
        dcterms::TITLE,
        "The service's own code",
    );
    model.add(
        "AsDescribed",
        eska::APPLICABILITY_CONDITION,
        dcterms::DESCRIPTION,
        "The service still behaves as it was described when it was imported.",
    );
    let (reply, answers) = (model.node("Reply"), model.node("answers"));
    model
        .graph
        .add(&agent, eska::USES_DISCOVERY_ARTIFACT, &discovery)
        .add(&agent, eska::USES_INVOCATION_ADAPTER, &adapter)
        .add(&adapter, eska::SUPPORTS_INPUT_TYPE, a2a::INTENT)
        .add(&adapter, eska::SUPPORTS_OUTPUT_TYPE, &reply)
        .add(&adapter, eska::SUPPORTS_RELATION, &answers);
    model.describe(&agent, dcterms::DESCRIPTION, import.description.as_deref());
    for operation in &import.operations {
        model.add_operation(operation);
    }
    model.graph.build()
}

pub(super) fn deployments(import: &Import) -> Graph {
    let mut model = Builder { import, graph: GraphBuilder::new() };
    let live = model.add("Live", eska::DEPLOYMENT_ENVIRONMENT, dcterms::IDENTIFIER, ENVIRONMENT);
    let (deployment, service) = (model.node("LiveDeployment"), model.node("Service"));
    model
        .graph
        .add(&deployment, rdf::TYPE, eska::SERVICE_DEPLOYMENT)
        .add(&deployment, eska::DEPLOYS_SERVICE, &service)
        .add(&deployment, eska::IN_ENVIRONMENT, &live)
        .add(&deployment, eska::HAS_DEPLOYMENT_BINDING, &import.deployment)
        .merge(&import.deployment_triples);
    model.graph.build()
}

struct Builder<'a> {
    import: &'a Import,
    graph: GraphBuilder,
}

impl Builder<'_> {
    fn node(&self, name: &str) -> NamedNode {
        NamedNode::new_unchecked(format!("{}{name}", self.import.namespace))
    }

    /// Adds a node of a class, with one text.
    fn add(
        &mut self,
        name: &str,
        class: NamedNodeRef<'_>,
        property: NamedNodeRef<'_>,
        text: &str,
    ) -> NamedNode {
        let node = self.node(name);
        self.graph.add(&node, rdf::TYPE, class);
        self.describe(&node, property, Some(text));
        node
    }

    fn describe(&mut self, node: &NamedNode, property: NamedNodeRef<'_>, text: Option<&str>) {
        if let Some(text) = text {
            self.graph.add(node, property, LiteralRef::new_simple_literal(text));
        }
    }

    fn add_operation(&mut self, imported: &Operation) {
        let part = |kind| names::part(&self.import.namespace, kind, &imported.name);
        let (capability, operation) = (part("capability"), part("operation"));
        self.graph.add(&capability, rdf::TYPE, eska::SEMANTIC_CAPABILITY);
        self.describe(&capability, dcterms::TITLE, imported.protocol.name());
        self.describe(&capability, dcterms::DESCRIPTION, imported.protocol.description());
        if let Some(protocol) = imported.protocol.id() {
            self.graph.add(&capability, dcterms::CONFORMS_TO, protocol);
        }
        self.graph
            .add(&capability, symbolon::READ_ONLY, &Literal::from(imported.is_read_only))
            .add(&capability, eska::INPUT_TYPE, a2a::INTENT);
        for (property, name) in [
            (eska::OUTPUT_TYPE, "Reply"),
            (eska::PRODUCES_RELATION, "answers"),
            (eska::SUBJECT, "Resource"),
            (eska::USES_SEMANTIC_MODEL, "Schemas"),
            (eska::USES_EXECUTABLE_ARTIFACT, "Implementation"),
            (eska::REQUIRES_CONDITION, "AsDescribed"),
        ] {
            let value = self.node(name);
            self.graph.add(&capability, property, &value);
        }
        let (agent, service) = (self.node("Agent"), self.node("Service"));
        self.graph
            .add(&agent, eska::TARGETS_CAPABILITY, &capability)
            .add(&service, eska::EXPOSES_CAPABILITY, &capability)
            .add(&service, eska::HAS_OPERATION, &operation)
            .add(&operation, rdf::TYPE, eska::SERVICE_OPERATION)
            .add(&operation, eska::REALIZES_CAPABILITY, &capability)
            .add(&operation, eska::HAS_ACCESS_BINDING, &imported.access)
            .merge(&imported.access_triples);
    }
}
