//! Protocol Documents.

mod builder;
mod classes;
mod core_shapes;
mod load;
mod purpose;
mod shapes;
mod write;

use std::fmt;
use std::sync::Arc;

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use symbolon_rdf::{Digest, Graph, Prefixes};

pub use builder::ProtocolBuilder;
pub(crate) use classes::with_implicit_targets;
pub use core_shapes::{CoreShapes, ShapeFault};
pub(crate) use core_shapes::{FaultKind, explain_term, meant_term};
pub use load::{ProtocolError, matches_pin};
pub(crate) use purpose::target_classes;
pub use shapes::{request_shape, response_shape};

use crate::Action;
use crate::analysis::schema::CachedForms;
use crate::gate::Gate;
use purpose::Purpose;

/// A Protocol Document that is well formed, whose hash has been computed from its own triples, and
/// whose shapes are compiled. It is cheap to clone. Two are equal if their hashes are.
#[derive(Clone)]
pub struct PinnedProtocol(Arc<Parts>);

struct Parts {
    /// The triples that were hashed.
    graph: Graph,
    hash: Digest,
    about: About,
    purpose: Purpose,
    /// For writing only; they are no part of the hash.
    abbreviations: Prefixes,
    requests: Gate,
    replies: Gate,
    has_response_shapes: bool,
    forms: CachedForms,
}

/// What a document says of itself.
#[derive(Debug, Clone, Default)]
struct About {
    id: Option<NamedNode>,
    name: Option<String>,
    description: Option<String>,
    version: Option<String>,
    skill: Option<String>,
    verbs: Vec<String>,
    prefixes: Vec<(String, String)>,
    unchecked: Vec<String>,
}

impl PinnedProtocol {
    /// Its pin: SHA-256 of its RDFC-1.0 canonical N-Quads.
    pub fn hash(&self) -> &Digest {
        &self.0.hash
    }

    /// The IRI of its `a2a:ProtocolDocument`, unless that is a blank node.
    pub fn id(&self) -> Option<NamedNodeRef<'_>> {
        self.0.about.id.as_ref().map(NamedNode::as_ref)
    }

    /// Its `dcterms:title`.
    pub fn name(&self) -> Option<&str> {
        self.0.about.name.as_deref()
    }

    /// Its `dcterms:description`.
    pub fn description(&self) -> Option<&str> {
        self.0.about.description.as_deref()
    }

    /// Its `dcterms:hasVersion`.
    pub fn version(&self) -> Option<&str> {
        self.0.about.version.as_deref()
    }

    /// Its `symbolon:skill`: the name by which callers and rules know its action.
    pub fn skill(&self) -> Option<&str> {
        self.0.about.skill.as_deref()
    }

    /// Its `skos:altLabel`s, sorted: the verbs of its own action.
    pub fn verbs(&self) -> &[String] {
        &self.0.about.verbs
    }

    /// The prefixes and namespaces of its `sh:declare`, sorted. A prefix that is declared for two
    /// namespaces is left out.
    pub fn prefixes(&self) -> &[(String, String)] {
        &self.0.about.prefixes
    }

    /// What the source of its shapes asked for and the gate does not check, sorted: the values of
    /// `symbolon:unchecked`, such as the IRI of `sh:sparql`.
    pub fn unchecked(&self) -> &[String] {
        &self.0.about.unchecked
    }

    /// Whether its requests are intents.
    pub fn is_for_intents(&self) -> bool {
        self.0.purpose.intents
    }

    /// The actions that its request shapes allow, in the order of [`Action::BUILT_IN`]. It is
    /// empty if they name none, or are not for intents.
    pub fn actions(&self) -> &[Action] {
        &self.0.purpose.actions
    }

    /// The classes of its requests that are not intents.
    pub fn root_classes(&self) -> &[NamedNode] {
        &self.0.purpose.root_classes
    }

    /// The types of its actions, then its root classes.
    pub fn route_types(&self) -> impl Iterator<Item = NamedNodeRef<'_>> {
        self.0.purpose.route_types()
    }

    /// Whether its request shapes demand a target for this action.
    pub fn needs_target(&self, action: &Action) -> bool {
        purpose::needs_target(&self.0.requests, action)
    }

    /// Whether replies answer to shapes of its own, and not to the built-in one.
    pub fn has_response_shapes(&self) -> bool {
        self.0.has_response_shapes
    }

    /// The triples that were hashed.
    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }

    /// Prefixes for writing its terms: the common ones, its file's, and those that it declares.
    pub fn abbreviations(&self) -> &Prefixes {
        &self.0.abbreviations
    }

    pub(crate) fn forms(&self) -> &CachedForms {
        &self.0.forms
    }

    pub(crate) fn request_gate(&self) -> &Gate {
        &self.0.requests
    }

    pub(crate) fn reply_gate(&self) -> &Gate {
        &self.0.replies
    }
}

impl PartialEq for PinnedProtocol {
    fn eq(&self, other: &Self) -> bool {
        self.hash() == other.hash()
    }
}

impl Eq for PinnedProtocol {}

impl fmt::Debug for PinnedProtocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PinnedProtocol").field("id", &self.id()).field("hash", self.hash()).finish()
    }
}
