//! Writing a new Protocol Document.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::{BlankNode, LiteralRef, NamedNode, NamedNodeRef};
use symbolon_rdf::vocab::{dcterms, rdf, sh, skos, xsd};
use symbolon_rdf::{Graph, GraphBuilder, Limits, Prefixes};
use symbolon_shacl::{Compiler, Shape, ShapeId, Shapes};

use super::classes::{with_hierarchy, with_implicit_targets};
use super::{About, PinnedProtocol, ProtocolError, request_shape, response_shape};
use crate::gate::Gate;
use crate::vocab::{a2a, renamed, symbolon};
use crate::{Action, describe, iri};

/// Builds a Protocol Document from shapes.
///
/// Of each graph of shapes, the document links those that have a target and that no other
/// targeted shape uses. With a [root class](Self::root_class) it links all that have a target.
///
/// ```
/// use symbolon_protocol::{Action, ProtocolBuilder, iri, request_shape};
///
/// let id = iri("https://alice.pod.example/protocols/grant-access")?;
/// let protocol = ProtocolBuilder::new(id, request_shape([Action::Grant], None))
///     .name("Grant access")
///     .version("1.0.0")
///     .build()?;
/// assert!(protocol.hash().to_string().starts_with("sha256:4af1e70e"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ProtocolBuilder {
    id: NamedNode,
    about: About,
    requests: Graph,
    responses: Option<Graph>,
    root_classes: Vec<NamedNode>,
    response_root_classes: Vec<NamedNode>,
    ontology: Option<Graph>,
    abbreviations: Prefixes,
}

impl ProtocolBuilder {
    /// A document with this IRI and these request shapes, which [`request_shape`] can give.
    pub fn new(id: NamedNode, request_shapes: Graph) -> Self {
        Self {
            id,
            about: About::default(),
            requests: request_shapes,
            responses: None,
            root_classes: Vec::new(),
            response_root_classes: Vec::new(),
            ontology: None,
            abbreviations: Prefixes::new(),
        }
    }

    /// A document for intents with any one of these actions.
    pub fn for_actions(id: NamedNode, actions: impl IntoIterator<Item = Action>) -> Self {
        Self::new(id, request_shape(actions, None))
    }

    /// Sets its `dcterms:title`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.about.name = Some(name.into());
        self
    }

    /// Sets its `dcterms:description`.
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.about.description = Some(description.into());
        self
    }

    /// Sets its `dcterms:hasVersion`.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.about.version = Some(version.into());
        self
    }

    /// Adds a verb for its own action.
    pub fn verb(mut self, verb: impl Into<String>) -> Self {
        self.about.verbs.push(verb.into());
        self
    }

    /// Declares a prefix that people may use in requests. It is under the hash.
    pub fn prefix(mut self, prefix: impl Into<String>, namespace: impl Into<String>) -> Self {
        self.about.prefixes.push((prefix.into(), namespace.into()));
        self
    }

    /// Adds prefixes with which to write the document. They are not under the hash.
    pub fn abbreviations(mut self, prefixes: &Prefixes) -> Self {
        self.abbreviations.extend(prefixes.iter());
        self
    }

    /// Adds a class that the root of a request may have. Every target of the request shapes is then
    /// checked, on nested nodes too, and a shape that is an `owl:Class` targets its instances.
    pub fn root_class(mut self, class: impl Into<NamedNode>) -> Self {
        self.root_classes.push(class.into());
        self
    }

    /// [`root_class`](Self::root_class), for replies.
    pub fn response_root_class(mut self, class: impl Into<NamedNode>) -> Self {
        self.response_root_classes.push(class.into());
        self
    }

    /// Sets the graph whose `rdfs:subClassOf` and typed individuals widen each `sh:class` and
    /// target. The result is written in SHACL Core, and the graph itself is not kept.
    pub fn ontology(mut self, ontology: Graph) -> Self {
        self.ontology = Some(ontology);
        self
    }

    /// Sets its response shapes.
    pub fn response_shapes(mut self, shapes: Graph) -> Self {
        self.responses = Some(shapes);
        self
    }

    /// Sets a [`response_shape`] for this class.
    pub fn response_class<'a>(self, class: impl Into<NamedNodeRef<'a>>) -> Self {
        self.response_shapes(response_shape(class.into(), None))
    }

    /// Hashes the document, and loads it as any other.
    pub fn build(self) -> Result<PinnedProtocol, ProtocolError> {
        let limits = Limits::local();
        let mut document = self.metadata()?;
        let sides = [
            (a2a::REQUEST_SHAPE, Some(self.requests), symbolon::ROOT_CLASS, self.root_classes),
            (
                a2a::RESPONSE_SHAPE,
                self.responses,
                symbolon::RESPONSE_ROOT_CLASS,
                self.response_root_classes,
            ),
        ];
        let compiler = Compiler::new(&limits).strict();
        for (link, shapes, class_link, classes) in sides {
            for class in &classes {
                document.add(&self.id, class_link, class);
            }
            let Some(shapes) = shapes else { continue };
            let mut shapes = renamed(&shapes).unwrap_or(shapes);
            if !classes.is_empty() {
                let compiled = compiler.compile(&shapes)?;
                shapes = with_implicit_targets(shapes, &compiled);
            }
            if let Some(ontology) = &self.ontology {
                shapes = with_hierarchy(&shapes, &compiler.compile(&shapes)?, ontology, &limits)?;
            }
            // Linking before the merge keeps a link on its shape if a blank node is relabelled.
            let all = Gate::rootless(compiler.compile(&shapes)?);
            let targeted: Vec<_> = all.linked().collect();
            let chosen =
                if classes.is_empty() { outermost(&all.shapes, targeted) } else { targeted };
            if chosen.is_empty() {
                return Err(ProtocolError::IllFormed(format!(
                    "none of the shapes for {} has a target, such as sh:targetClass",
                    describe::term(link)
                )));
            }
            let mut linked = GraphBuilder::from(shapes);
            for (_, shape) in chosen {
                linked.add(&self.id, link, shape.node());
            }
            document.merge(&linked.build());
        }
        PinnedProtocol::assemble(document.build(), &self.abbreviations, None, &limits)
    }

    fn metadata(&self) -> Result<GraphBuilder, ProtocolError> {
        let About { name, description, version, verbs, prefixes, .. } = &self.about;
        let mut graph = GraphBuilder::new();
        graph.add(&self.id, rdf::TYPE, a2a::PROTOCOL_DOCUMENT);
        let texts = [
            (dcterms::TITLE, name.as_slice()),
            (dcterms::DESCRIPTION, description.as_slice()),
            (dcterms::HAS_VERSION, version.as_slice()),
            (skos::ALT_LABEL, verbs),
        ];
        for (predicate, texts) in texts {
            for text in texts {
                graph.add(&self.id, predicate, LiteralRef::new_simple_literal(text));
            }
        }
        for (prefix, namespace) in prefixes {
            let (node, namespace) = (BlankNode::default(), iri(namespace)?);
            let namespace = LiteralRef::new_typed_literal(namespace.as_str(), xsd::ANY_URI);
            graph.add(&self.id, sh::DECLARE, &node);
            graph.add(&node, sh::PREFIX, LiteralRef::new_simple_literal(prefix));
            graph.add(&node, sh::NAMESPACE_PROPERTY, namespace);
        }
        Ok(graph)
    }
}

/// The targeted shapes that no other uses, or all of them if they use one another. A message has
/// one root, so a link to the shape of an order's lines would refuse every order.
fn outermost<'s>(
    shapes: &Shapes,
    mut targeted: Vec<(ShapeId, &'s Shape)>,
) -> Vec<(ShapeId, &'s Shape)> {
    let parts = |shape: &Shape| -> Vec<ShapeId> {
        shape.constraints().iter().flat_map(|constraint| constraint.shapes()).collect()
    };
    let mut used = HashSet::default();
    for &(root, shape) in &targeted {
        let mut pending = parts(shape);
        while let Some(id) = pending.pop() {
            if id != root && used.insert(id) {
                pending.extend(shapes.get(id).map(parts).unwrap_or_default());
            }
        }
    }
    let all_used = targeted.iter().all(|(id, _)| used.contains(id));
    targeted.retain(|(id, _)| all_used || !used.contains(id));
    targeted
}

impl PinnedProtocol {
    /// The prebuilt protocol for one action. For a built-in one its IRI is
    /// `urn:symbolon:protocol:` and the action's name, so everyone gets the same hash.
    pub fn for_action(action: Action) -> Result<Self, ProtocolError> {
        let id = iri(&format!("urn:symbolon:protocol:{action}"))?;
        ProtocolBuilder::for_actions(id, [action.clone()]).name(action.name()).build()
    }
}
