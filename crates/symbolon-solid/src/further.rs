//! The actions that a pod has beyond the nine built-in ones and revoke.

use symbolon_agent::vocab::{eska, symbolon};
use symbolon_protocol::vocab::{a2a, schema};
use symbolon_protocol::{Action, PinnedProtocol, ProtocolError};
use symbolon_rdf::oxrdf::{Literal, LiteralRef, NamedNode, NamedNodeRef};
use symbolon_rdf::vocab::{dcterms, rdf};
use symbolon_rdf::{Graph, GraphBuilder, Limits, Syntax};

use crate::vocab;

/// The namespace of the model that `symbolon init --pod` writes.
const MODEL: &str = "urn:symbolon:pod:";

/// One further action of a pod, with its pinned protocol.
///
/// ```
/// use symbolon_solid::PodAction;
///
/// let protocol = PodAction::FIND.protocol()?;
/// assert_eq!(protocol.actions(), [PodAction::FIND.action()]);
/// assert!(PodAction::FIND.only_reads && !PodAction::MOVE.only_reads);
/// # Ok::<(), symbolon_protocol::ProtocolError>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct PodAction {
    /// The name of its skill and its MCP tool, which rules take.
    pub name: &'static str,
    /// Whether it changes nothing.
    pub only_reads: bool,
    title: &'static str,
    type_iri: &'static str,
    document: &'static str,
}

/// A row whose protocol is `protocols/NAME.ttl`.
macro_rules! row {
    ($name:literal, $class:literal, only_reads: $only_reads:literal, $title:literal) => {
        PodAction {
            name: $name,
            only_reads: $only_reads,
            title: $title,
            type_iri: concat!("urn:symbolon:vocab:", $class),
            document: include_str!(concat!("protocols/", $name, ".ttl")),
        }
    };
}

impl PodAction {
    /// Copies the target to its [`destination`](crate::destination).
    pub const COPY: Self = row!("copy", "CopyAction", only_reads: false, "Copy a resource");
    /// Moves the target to its [`destination`](crate::destination).
    pub const MOVE: Self = row!("move", "MoveAction", only_reads: false, "Move a resource");
    /// Moves the target within its container.
    pub const RENAME: Self = row!("rename", "RenameAction", only_reads: false, "Rename a resource");
    /// Searches all below a container, by the parameters `name` and `text`.
    pub const FIND: Self = row!("find", "FindAction", only_reads: true, "Find by name or text");
    /// Lists a container in detail, by the parameters `limit` and `after`.
    pub const BROWSE: Self = row!("browse", "BrowseAction", only_reads: true, "Browse a container");
    /// Says who has access to the target, in which modes, and why.
    pub const ACCESS: Self = row!("access", "AccessAction", only_reads: true, "See who has access");
    /// Says what the recipient has access to, at and below the target.
    pub const SHARED: Self =
        row!("shared", "SharedAction", only_reads: true, "See what is shared with somebody");
    /// Gives everyone access to the target: Read, unless it names modes.
    pub const SHARE_PUBLIC: Self =
        row!("share-public", "SharePublicAction", only_reads: false, "Share with everyone");
    /// Takes away the access that everyone has to the target.
    pub const UNSHARE_PUBLIC: Self = row!("unshare-public", "UnsharePublicAction", only_reads: false, "Stop sharing with everyone");

    /// Every one of them.
    pub const ALL: &[Self] = &[
        Self::COPY,
        Self::MOVE,
        Self::RENAME,
        Self::FIND,
        Self::BROWSE,
        Self::ACCESS,
        Self::SHARED,
        Self::SHARE_PUBLIC,
        Self::UNSHARE_PUBLIC,
    ];

    /// The one that an intent's action is, if any.
    pub fn of(action: &Action) -> Option<Self> {
        Self::ALL.iter().copied().find(|row| row.type_iri == action.type_iri().as_str())
    }

    /// The action of its intents.
    pub fn action(&self) -> Action {
        Action::from_type(NamedNodeRef::new_unchecked(self.type_iri))
    }

    /// The protocol `urn:symbolon:protocol:NAME`.
    pub fn protocol(&self) -> Result<PinnedProtocol, ProtocolError> {
        PinnedProtocol::load(self.document.as_bytes(), Syntax::Turtle, &Limits::peer())
    }

    /// Whether `model` is one that `symbolon init --pod` wrote, and has no capability for this.
    pub fn is_missing_from(&self, model: &Graph) -> bool {
        model.has(&node("Pod"), eska::EXPOSES_CAPABILITY, &node("Read"))
            && model.subjects_of(dcterms::CONFORMS_TO, &self.protocol_iri()).next().is_none()
    }

    /// The triples that give such a model a capability for this.
    pub fn capability(&self) -> Result<Graph, ProtocolError> {
        let class = self.type_iri.rsplit(':').next().unwrap_or_default();
        let stem = class.trim_end_matches("Action");
        let (capability, operation) = (node(stem), node(&format!("{stem}Operation")));
        let mut model = GraphBuilder::new();
        if let Some(description) = self.protocol()?.description() {
            model.add(&capability, dcterms::DESCRIPTION, LiteralRef::from(description));
        }
        model
            .add(&capability, rdf::TYPE, eska::SEMANTIC_CAPABILITY)
            .add(&capability, dcterms::TITLE, LiteralRef::from(self.title))
            .add(&capability, dcterms::CONFORMS_TO, &self.protocol_iri())
            .add(&capability, symbolon::READ_ONLY, &Literal::from(self.only_reads))
            .add(&capability, eska::SUBJECT, vocab::RESOURCE)
            .add(&capability, eska::INPUT_TYPE, a2a::INTENT)
            .add(&capability, eska::OUTPUT_TYPE, vocab::RESOURCE)
            .add(&capability, eska::PRODUCES_RELATION, schema::RESULT)
            .add(&capability, eska::REQUIRES_CONDITION, &node("HasAccess"))
            .add(&capability, eska::USES_SEMANTIC_MODEL, &node("Protocol"))
            .add(&capability, eska::USES_EXECUTABLE_ARTIFACT, &node("Server"))
            .add(&operation, rdf::TYPE, eska::SERVICE_OPERATION)
            .add(&operation, eska::REALIZES_CAPABILITY, &capability)
            .add(&operation, eska::HAS_ACCESS_BINDING, &node("Solid"))
            .add(&node("Agent"), eska::TARGETS_CAPABILITY, &capability)
            .add(&node("Pod"), eska::EXPOSES_CAPABILITY, &capability)
            .add(&node("Pod"), eska::HAS_OPERATION, &operation);
        Ok(model.build())
    }

    fn protocol_iri(&self) -> NamedNode {
        NamedNode::new_unchecked(format!("urn:symbolon:protocol:{}", self.name))
    }
}

fn node(name: &str) -> NamedNode {
    NamedNode::new_unchecked(format!("{MODEL}{name}"))
}
