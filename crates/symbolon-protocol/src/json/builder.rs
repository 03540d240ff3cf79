//! A Protocol Document from JSON Schemas.

use serde_json::Value;
use symbolon_rdf::oxrdf::{BlankNode, Literal, LiteralRef, NamedNode, NamedNodeRef};
use symbolon_rdf::vocab::{dcterms, rdf, sh};
use symbolon_rdf::{Digest, Graph, GraphBuilder, Limits, Prefixes};

use super::schema::{Dialect, Direction, SchemaError, Source, to_shapes};
use crate::vocab::{a2a, json, schema, symbolon};
use crate::{PinnedProtocol, ProtocolError};

/// Builds a protocol whose requests are intents with one action, which carries a JSON value.
///
/// The same schemas give the same pin, whatever the order of their keys.
#[derive(Debug, Clone)]
#[must_use]
pub struct JsonProtocol<'a> {
    id: NamedNode,
    action: NamedNode,
    request: Value,
    response: Option<Value>,
    is_response_optional: bool,
    document: Option<&'a Value>,
    dialect: Dialect,
    texts: Vec<(NamedNodeRef<'static>, String)>,
    allows_unchecked: bool,
}

impl<'a> JsonProtocol<'a> {
    /// A document with this IRI, for an action of this type whose value fits the schema.
    pub fn new(id: NamedNode, action: NamedNode, request_schema: Value) -> Self {
        Self {
            id,
            action,
            request: request_schema,
            response: None,
            is_response_optional: false,
            document: None,
            dialect: Dialect::default(),
            texts: Vec::new(),
            allows_unchecked: false,
        }
    }

    /// Sets the schema of a reply's JSON.
    pub fn response_schema(self, schema: Value) -> Self {
        Self { response: Some(schema), ..self }
    }

    /// Lets a reply hold no JSON: nothing, or content of another type.
    pub fn optional_response(self) -> Self {
        Self { is_response_optional: true, ..self }
    }

    /// Resolves references such as `#/components/schemas/Pet` in this document. By default they
    /// resolve in each schema itself. Nothing is fetched.
    pub fn document(self, document: &'a Value) -> Self {
        Self { document: Some(document), ..self }
    }

    /// Sets the dialect of schemas that have no `$schema`.
    pub fn dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }

    /// Sets the name by which callers and rules know its action.
    pub fn skill(self, skill: impl Into<String>) -> Self {
        self.text(symbolon::SKILL, skill.into())
    }

    /// Sets its `dcterms:title`.
    pub fn name(self, name: impl Into<String>) -> Self {
        self.text(dcterms::TITLE, name.into())
    }

    /// Sets its `dcterms:description`.
    pub fn description(self, description: impl Into<String>) -> Self {
        self.text(dcterms::DESCRIPTION, description.into())
    }

    /// Sets its `dcterms:hasVersion`.
    pub fn version(self, version: impl Into<String>) -> Self {
        self.text(dcterms::HAS_VERSION, version.into())
    }

    /// Takes keywords that SHACL Core cannot say, and names them in the document as
    /// [unchecked](PinnedProtocol::unchecked). The gate then admits more than the schema, never less.
    pub fn allow_unchecked(self) -> Self {
        Self { allows_unchecked: true, ..self }
    }

    /// Names something that the source asks of a request beside its schema, and that the gate does
    /// not check, such as the schema of an attachment.
    pub fn unchecked(self, what: impl Into<String>) -> Self {
        self.text(symbolon::UNCHECKED, what.into())
    }

    fn text(mut self, predicate: NamedNodeRef<'static>, text: String) -> Self {
        self.texts.retain(|(other, _)| *other != predicate);
        self.texts.push((predicate, text));
        self
    }

    /// Makes the shapes, and hashes the document.
    pub fn build(self) -> Result<PinnedProtocol, SchemaError> {
        let mut graph = GraphBuilder::new();
        graph.add(&self.id, rdf::TYPE, a2a::PROTOCOL_DOCUMENT);
        for (predicate, text) in &self.texts {
            graph.add(&self.id, *predicate, LiteralRef::new_simple_literal(text));
        }
        let digest = Digest::of_bytes(self.id.as_str()).to_hex();
        let namespace = format!("urn:symbolon:shape:{digest:.16}:");
        let mut writer = Writer { graph, namespace, unchecked: Vec::new(), protocol: &self };
        writer.request()?;
        if let Some(response) = &self.response {
            writer.response(response)?;
        }
        let Writer { graph, namespace, unchecked, .. } = writer;
        if !self.allows_unchecked && !unchecked.is_empty() {
            return Err(SchemaError::Unchecked(unchecked));
        }
        let prefixes =
            Prefixes::new().with("shape", &namespace).with("symbolon", symbolon::NAMESPACE);
        let prefixes = prefixes.with("json", json::NAMESPACE).with("key", json::KEYS);
        Ok(PinnedProtocol::assemble(graph.build(), &prefixes, None, &Limits::peer())?)
    }
}

struct Writer<'a> {
    graph: GraphBuilder,
    namespace: String,
    unchecked: Vec<String>,
    protocol: &'a JsonProtocol<'a>,
}

impl Writer<'_> {
    fn name(&self, local: &str) -> NamedNode {
        NamedNode::new_unchecked([&self.namespace, local].concat())
    }

    /// Both shapes are closed, since a binding would pass over a target or a parameter.
    fn request(&mut self) -> Result<(), SchemaError> {
        let protocol = self.protocol;
        let value = self.layout(&protocol.request, Direction::Request)?;
        let (intent, action) = (self.name("Intent"), self.name("Action"));
        self.graph.add(&protocol.id, a2a::REQUEST_SHAPE, &intent);
        self.graph.add(&intent, sh::TARGET_CLASS, a2a::INTENT);
        self.property(&intent, a2a::ACTION, 1, (sh::NODE, &action));
        self.property(&action, rdf::TYPE, 1, (sh::HAS_VALUE, &protocol.action));
        self.property(&action, json::VALUE, 1, (sh::NODE, &value));
        for (shape, others) in
            [(&intent, &[rdf::TYPE, schema::AGENT][..]), (&action, &[schema::AGENT])]
        {
            let others = self.graph.list(others.iter().copied());
            self.graph.add(shape, rdf::TYPE, sh::NODE_SHAPE).add(
                shape,
                sh::IGNORED_PROPERTIES,
                &others,
            );
            self.graph.add(shape, sh::CLOSED, &Literal::from(true));
        }
        Ok(())
    }

    fn response(&mut self, schema: &Value) -> Result<(), SchemaError> {
        let protocol = self.protocol;
        let value = self.layout(schema, Direction::Response)?;
        let reply = self.name("Reply");
        self.graph.add(&protocol.id, a2a::RESPONSE_SHAPE, &reply);
        self.graph.add(&reply, rdf::TYPE, sh::NODE_SHAPE).add(
            &reply,
            sh::TARGET_CLASS,
            &protocol.action,
        );
        // The envelope names the result by its digest, and the gate lifts it to here.
        self.property(&reply, json::VALUE, 0, (sh::NODE, &value));
        if protocol.is_response_optional {
            self.graph.add(&self.name("response"), json::OPTIONAL, &Literal::from(true));
        }
        Ok(())
    }

    /// Writes the shapes of one side's JSON, and gives that of the whole value.
    fn layout(&mut self, schema: &Value, direction: Direction) -> Result<NamedNode, SchemaError> {
        let JsonProtocol { id, document, dialect, .. } = self.protocol;
        let (link, node) = match direction {
            Direction::Request => (json::REQUEST, self.name("request")),
            Direction::Response => (json::RESPONSE, self.name("response")),
        };
        let may_abridge = self.protocol.allows_unchecked && direction == Direction::Response;
        let source =
            Source { schema, document: *document, dialect: *dialect, direction, may_abridge };
        let made = to_shapes(&source, node.as_str(), &mut self.graph)?;
        let text = made.schema.to_string();
        self.graph.add(id, link, &node).add(&node, json::SHAPE, &made.shape);
        self.graph.add(&node, json::SCHEMA, LiteralRef::new_simple_literal(&text));
        made.keys.write(&node, &mut self.graph);
        for keyword in made.unchecked {
            self.graph.add(&node, symbolon::UNCHECKED, LiteralRef::new_simple_literal(&keyword));
            if !self.unchecked.contains(&keyword) {
                self.unchecked.push(keyword);
            }
        }
        Ok(made.shape)
    }

    fn property(
        &mut self,
        parent: &NamedNode,
        path: NamedNodeRef<'_>,
        least: i32,
        (parameter, value): (NamedNodeRef<'_>, &NamedNode),
    ) {
        let shape = BlankNode::default();
        self.graph.add(parent, sh::PROPERTY, &shape).add(&shape, sh::PATH, path);
        self.graph.add(&shape, sh::MAX_COUNT, &Literal::from(1)).add(&shape, parameter, value);
        if least > 0 {
            self.graph.add(&shape, sh::MIN_COUNT, &Literal::from(least));
        }
    }
}

impl PinnedProtocol {
    /// The same document, with no promise about replies, and so with another pin.
    pub fn without_response_shapes(&self) -> Result<Self, ProtocolError> {
        let links = [a2a::RESPONSE_SHAPE, symbolon::RESPONSE_ROOT_CLASS, json::RESPONSE];
        let kept = self.graph().iter().filter(|triple| !links.contains(&triple.predicate));
        Self::assemble(Graph::from_iter(kept), self.abbreviations(), None, &Limits::local())
    }
}
