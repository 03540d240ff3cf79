//! Writing a new Protocol Document.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::{BlankNode, LiteralRef, NamedNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::{dcterms, rdf, sh, skos, xsd};
use symbolon_rdf::{Graph, GraphBuilder, Limits, Prefixes};
use symbolon_shacl::{Compiler, Shape, ShapeId, Shapes};

use super::{About, PinnedProtocol, ProtocolError, request_shape, response_shape};
use crate::vocab::{a2a, renamed};
use crate::{Action, describe, iri};

/// Builds a Protocol Document from shapes.
///
/// Of each graph of shapes, the document links those that have a target and that no other
/// targeted shape uses.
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
        let parts =
            [(a2a::REQUEST_SHAPE, Some(self.requests)), (a2a::RESPONSE_SHAPE, self.responses)];
        for (link, shapes) in parts {
            let Some(shapes) = shapes else { continue };
            let shapes = renamed(&shapes).unwrap_or(shapes);
            // Linking before the merge keeps a link on its shape if a blank node is relabelled.
            let roots = outermost(&Compiler::new(&limits).strict().compile(&shapes)?);
            if roots.is_empty() {
                return Err(ProtocolError::IllFormed(format!(
                    "none of the shapes for {} has a target, such as sh:targetClass",
                    describe::term(link)
                )));
            }
            let mut linked = GraphBuilder::from(shapes);
            for root in &roots {
                linked.add(&self.id, link, root);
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
fn outermost(shapes: &Shapes) -> Vec<Term> {
    let targeted: Vec<_> = shapes.iter().filter(|(_, shape)| !shape.targets().is_empty()).collect();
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
    let roots = targeted.iter().filter(|(id, _)| all_used || !used.contains(id));
    roots.map(|(_, shape)| shape.node().into_owned()).collect()
}

impl PinnedProtocol {
    /// The prebuilt protocol for one action. For a built-in one its IRI is
    /// `urn:symbolon:protocol:` and the action's name, so everyone gets the same hash.
    pub fn for_action(action: Action) -> Result<Self, ProtocolError> {
        let id = iri(&format!("urn:symbolon:protocol:{action}"))?;
        ProtocolBuilder::for_actions(id, [action.clone()]).name(action.name()).build()
    }
}
