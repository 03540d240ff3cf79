//! From triples to a pinned protocol.

use std::collections::BTreeSet;
use std::sync::Arc;

use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{dcterms, rdf, sh, skos};
use symbolon_rdf::{
    Digest, Graph, Limit, LimitExceeded, Limits, Prefixes, ReadError, Reader, Syntax,
};
use symbolon_shacl::{Compiler, Shape, ShapeId, Shapes, ShapesError};

use super::purpose::Purpose;
use super::shapes::{REPLY_SHAPE, reply_shape};
use super::{About, Parts, PinnedProtocol, target_classes};
use crate::gate::{Gate, Rooting};
use crate::json::Layout;
use crate::vocab::{a2a, json, prefixes, renamed, symbolon};
use crate::{InvalidIri, describe};

/// Writing a term tries every prefix, so a document may not bring any number of them.
const MOST_PREFIXES: usize = 64;

/// Why there is no protocol.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProtocolError {
    /// Its RDF could not be read.
    #[error("the protocol cannot be read: {0}")]
    Unreadable(ReadError),
    /// A limit was reached, so there is no verdict.
    #[error("the protocol cannot be loaded: {0}")]
    Limit(#[from] LimitExceeded),
    /// It is not the document that was pinned.
    #[error("the protocol's hash is {found}, but {expected} was pinned")]
    PinMismatch {
        /// The pin.
        expected: Digest,
        /// The hash of the document.
        found: Digest,
    },
    /// Its shapes are ill formed, misspelled or beyond SHACL Core.
    #[error("the protocol's shapes cannot be used: {0}")]
    Shapes(ShapesError),
    /// It is not one document with shapes that select and check something.
    #[error("the protocol is ill formed: {0}")]
    IllFormed(String),
}

impl ProtocolError {
    /// Whether a limit was reached, as against the document being wrong.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::Limit(_))
    }
}

impl From<ReadError> for ProtocolError {
    fn from(error: ReadError) -> Self {
        error.limit().map_or(Self::Unreadable(error), Self::Limit)
    }
}

impl From<ShapesError> for ProtocolError {
    fn from(error: ShapesError) -> Self {
        match error {
            ShapesError::Limit(limit) => Self::Limit(limit),
            other => Self::Shapes(other),
        }
    }
}

impl From<InvalidIri> for ProtocolError {
    fn from(error: InvalidIri) -> Self {
        Self::IllFormed(error.to_string())
    }
}

/// Whether a body has this hash. A wrong body, bad syntax, a limit or a hash of an unknown kind
/// is a plain no. [`PinnedProtocol::verify`] says why, and gives the protocol.
///
/// ```
/// use symbolon_protocol::{Action, Limits, PinnedProtocol, Syntax, matches_pin};
///
/// let protocol = PinnedProtocol::for_action(Action::Read)?;
/// let (body, pin) = (protocol.to_turtle(), protocol.hash().to_string());
/// assert!(matches_pin(body.as_bytes(), Syntax::Turtle, &pin, &Limits::peer()));
/// assert!(!matches_pin(b"<not turtle", Syntax::Turtle, &pin, &Limits::peer()));
/// assert!(!matches_pin(body.as_bytes(), Syntax::Turtle, "md5:abc", &Limits::peer()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn matches_pin(body: &[u8], syntax: Syntax, pin: &str, limits: &Limits) -> bool {
    let hash = |reader: Reader| Digest::of_graph(&reader.graph(body, syntax).ok()?, limits).ok();
    pin.parse().is_ok_and(|pin: Digest| {
        hash(Reader::protocol(limits)) == Some(pin)
            || legacy_reader(syntax, limits).and_then(hash) == Some(pin)
    })
}

/// The reader for a pin from release 0.1.0, which spelled some values of JSON-LD in another way.
fn legacy_reader(syntax: Syntax, limits: &Limits) -> Option<Reader> {
    (syntax == Syntax::JsonLd).then(|| Reader::protocol(limits).with_legacy_literals())
}

impl PinnedProtocol {
    /// Loads a document that the caller trusts, such as its own file, and computes its pin.
    pub fn load(bytes: &[u8], syntax: Syntax, limits: &Limits) -> Result<Self, ProtocolError> {
        let document = Reader::protocol(limits).read(bytes, syntax)?;
        Self::assemble(document.graph, &document.prefixes, None, limits)
    }

    /// Loads a document only if it has this hash. Nothing in it is looked at before that.
    pub fn verify(
        bytes: &[u8],
        syntax: Syntax,
        pin: &Digest,
        limits: &Limits,
    ) -> Result<Self, ProtocolError> {
        // Its prefixes are outside the hash, so whoever sent it could choose them to mislead.
        let verify = |reader: Reader| {
            Self::assemble(reader.graph(bytes, syntax)?, &Prefixes::new(), Some(pin), limits)
        };
        verify(Reader::protocol(limits)).or_else(|error| match error {
            ProtocolError::PinMismatch { .. } => {
                legacy_reader(syntax, limits).and_then(|reader| verify(reader).ok()).ok_or(error)
            }
            _ => Err(error),
        })
    }

    /// Loads a document from its triples, and computes its pin.
    pub fn from_graph(graph: Graph, limits: &Limits) -> Result<Self, ProtocolError> {
        Self::assemble(graph, &Prefixes::new(), None, limits)
    }

    pub(crate) fn assemble(
        graph: Graph,
        file_prefixes: &Prefixes,
        pin: Option<&Digest>,
        limits: &Limits,
    ) -> Result<Self, ProtocolError> {
        limits.check(Limit::ProtocolTriples, graph.len())?;
        let hash = Digest::of_graph(&graph, limits)?;
        if let Some(&expected) = pin.filter(|&&pin| pin != hash) {
            return Err(ProtocolError::PinMismatch { expected, found: hash });
        }
        let renamed = renamed(&graph);
        let document = Document::find(renamed.as_ref().unwrap_or(&graph))?;
        let about = document.about();
        let mut abbreviations: Prefixes = file_prefixes.iter().take(MOST_PREFIXES).collect();
        abbreviations.extend(about.prefixes.iter().take(MOST_PREFIXES).cloned());
        abbreviations.extend(prefixes().iter());
        let shapes =
            Compiler::new(limits).strict().prefixes(&abbreviations).compile(document.graph)?;

        let requests = document.gate(&shapes, a2a::REQUEST_SHAPE, symbolon::ROOT_CLASS)?;
        let mut requests = requests.ok_or_else(|| ill_formed("it names no a2a:requestShape"))?;
        let layout = |link| Layout::read(document.graph, document.node, link, &shapes);
        requests.json = layout(json::REQUEST)?;
        let purpose = Purpose::of(&requests, limits)?;
        if requests.json.is_some()
            && (purpose.actions.len() != 1 || !purpose.root_classes.is_empty())
        {
            return Err(ill_formed(
                "its requests hold JSON, so they must be intents with one action",
            ));
        }
        let mut own_replies =
            document.gate(&shapes, a2a::RESPONSE_SHAPE, symbolon::RESPONSE_ROOT_CLASS)?;
        if let Some(replies) = &mut own_replies {
            replies.json = layout(json::RESPONSE)?;
        }
        let has_response_shapes = own_replies.is_some();
        let replies = own_replies.map_or_else(|| built_in_replies(&purpose), Ok)?;
        Ok(Self(Arc::new(Parts {
            graph,
            hash,
            about,
            purpose,
            abbreviations,
            requests,
            replies,
            has_response_shapes,
            forms: Default::default(),
        })))
    }
}

fn built_in_replies(purpose: &Purpose) -> Result<Gate, ProtocolError> {
    let shapes = Shapes::compile(&reply_shape(purpose.route_types()), &Limits::local())?;
    let roots = Vec::from_iter(shapes.find(REPLY_SHAPE));
    Ok(Gate::new(shapes, roots, Rooting::Selected))
}

fn ill_formed(cause: impl Into<String>) -> ProtocolError {
    ProtocolError::IllFormed(cause.into())
}

/// The `a2a:ProtocolDocument` of a graph.
struct Document<'g> {
    graph: &'g Graph,
    node: TermRef<'g>,
}

impl<'g> Document<'g> {
    fn find(graph: &'g Graph) -> Result<Self, ProtocolError> {
        let mut nodes = graph.subjects_of(rdf::TYPE, a2a::PROTOCOL_DOCUMENT);
        match (nodes.next(), nodes.next()) {
            (Some(node), None) => Ok(Self { graph, node }),
            (Some(first), Some(second)) => Err(ill_formed(format!(
                "more than one node is an a2a:ProtocolDocument: {} and {}",
                describe::term(first),
                describe::term(second)
            ))),
            (None, _) => Err(ill_formed("no node is an a2a:ProtocolDocument")),
        }
    }

    /// The gate for the shapes that `link` names, if it names any.
    fn gate(
        &self,
        shapes: &Shapes,
        link: NamedNodeRef<'_>,
        root_class: NamedNodeRef<'_>,
    ) -> Result<Option<Gate>, ProtocolError> {
        let root = |node| {
            usable(shapes, node).map_err(|fault| {
                ill_formed(format!("its {} {} {fault}", describe::term(link), describe::term(node)))
            })
        };
        let roots: Vec<_> =
            self.graph.objects_of(self.node, link).map(root).collect::<Result<_, _>>()?;
        let rooting = self.rooting(root_class, roots.iter().filter_map(|&id| shapes.get(id)))?;
        if roots.is_empty() {
            return Ok(None);
        }
        let gate = Gate::new(shapes.clone(), roots, rooting);
        let is_absent = |node: &TermRef<'_>| {
            node.is_named_node() && self.graph.outgoing_of(*node).next().is_none()
        };
        if let Some(absent) = gate.in_use().map(Shape::node).find(is_absent) {
            let absent = describe::term(absent);
            return Err(ill_formed(format!(
                "the shape {absent} is not in it, and nothing is fetched"
            )));
        }
        Ok(Some(gate))
    }

    /// A root class that no linked shape targets would let any node of it in unchecked.
    fn rooting<'s>(
        &self,
        link: NamedNodeRef<'_>,
        linked: impl Iterator<Item = &'s Shape>,
    ) -> Result<Rooting, ProtocolError> {
        let targeted: BTreeSet<_> = linked.flat_map(target_classes).collect();
        let mut classes = Vec::new();
        for class in self.graph.objects_of(self.node, link) {
            match class {
                TermRef::NamedNode(class) if targeted.contains(&class) => {
                    classes.push(class.into_owned());
                }
                _ => return Err(untargeted_root(class, targeted)),
            }
        }
        classes.sort();
        Ok(if classes.is_empty() { Rooting::Selected } else { Rooting::ByClass(classes) })
    }

    fn about(&self) -> About {
        let mut verbs: Vec<_> = self.texts(self.node, skos::ALT_LABEL).collect();
        verbs.sort();
        verbs.dedup();
        let noted =
            self.graph.triples_of(symbolon::UNCHECKED).filter_map(|note| match note.object {
                TermRef::Literal(text) => Some(text.value()),
                _ => None,
            });
        About {
            unchecked: BTreeSet::from_iter(noted).into_iter().map(str::to_owned).collect(),
            id: match self.node {
                TermRef::NamedNode(id) => Some(id.into_owned()),
                _ => None,
            },
            name: self.preferred_text(dcterms::TITLE),
            description: self.preferred_text(dcterms::DESCRIPTION),
            version: self.preferred_text(dcterms::HAS_VERSION),
            skill: self.preferred_text(symbolon::SKILL),
            verbs,
            prefixes: self.declared_prefixes(),
        }
    }

    fn texts(
        &self,
        node: TermRef<'g>,
        predicate: NamedNodeRef<'_>,
    ) -> impl Iterator<Item = String> {
        self.graph.objects_of(node, predicate).filter_map(move |value| match value {
            TermRef::Literal(text) => Some(text.value().to_owned()),
            TermRef::NamedNode(iri) if predicate == sh::NAMESPACE_PROPERTY => {
                Some(iri.as_str().to_owned())
            }
            _ => None,
        })
    }

    /// Untagged text, else English, else any. The order of triples, which is outside the hash,
    /// plays no part.
    fn preferred_text(&self, predicate: NamedNodeRef<'_>) -> Option<String> {
        let texts = self.graph.objects_of(self.node, predicate).filter_map(|value| match value {
            TermRef::Literal(text) => {
                Some((text.language().map(|tag| !tag.starts_with("en")), text.value()))
            }
            _ => None,
        });
        texts.min().map(|(_, text)| text.to_owned())
    }

    fn declared_prefixes(&self) -> Vec<(String, String)> {
        let only = |node, predicate| {
            let mut texts = self.texts(node, predicate);
            texts.next().filter(|_| texts.next().is_none())
        };
        let declarations = self.graph.objects_of(self.node, sh::DECLARE);
        let mut declared: Vec<_> = declarations
            .filter_map(|node| only(node, sh::PREFIX).zip(only(node, sh::NAMESPACE_PROPERTY)))
            .collect();
        declared.sort();
        declared.dedup();
        let unambiguous = declared.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() == 1);
        unambiguous.flatten().cloned().collect()
    }
}

fn untargeted_root(class: TermRef<'_>, targeted: BTreeSet<NamedNodeRef<'_>>) -> ProtocolError {
    const MOST_NAMED: usize = 5;
    let local = |iri: &str| -> String {
        let name = iri.trim_end_matches('>').rsplit(['#', '/', ':']).next().unwrap_or_default();
        name.chars().take(32).collect()
    };
    let written = describe::term(class);
    let wanted = local(&written);
    let mut nearest = Vec::from_iter(targeted);
    nearest.sort_by_cached_key(|other| strsim::osa_distance(&wanted, &local(other.as_str())));
    let names: Vec<_> = nearest.into_iter().take(MOST_NAMED).map(describe::term).collect();
    let hint = match &names[..] {
        [] => String::new(),
        _ => format!("; the nearest that one does are {}", names.join(", ")),
    };
    ill_formed(format!("no shape targets the root class {written}{hint}"))
}

/// A linked shape that is absent, inactive or untargeted would check nothing.
fn usable(shapes: &Shapes, node: TermRef<'_>) -> Result<ShapeId, &'static str> {
    let found = shapes.find(node).and_then(|id| Some((id, shapes.get(id)?)));
    match found {
        None => Err("is not a shape in this document"),
        Some((_, shape)) if shape.is_deactivated() => Err("is deactivated"),
        Some((_, shape)) if shape.targets().is_empty() => {
            Err("has no target, such as sh:targetClass, so it would check nothing")
        }
        Some((id, _)) => Ok(id),
    }
}
