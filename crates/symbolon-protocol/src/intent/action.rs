//! What an intent asks for, and the access modes of a grant.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};

use crate::vocab::{a2a, acl, current_name, schema};

/// One of the nine built-in actions, or a type that a protocol brings.
///
/// ```
/// use symbolon_protocol::Action;
///
/// let list: Action = "list".parse()?;
/// assert_eq!(list.type_iri().as_str(), "https://w3id.org/jeswr/a2a#ListAction");
/// assert!(list.only_reads());
///
/// let book: Action = "https://hotel.example/ns#BookAction".parse()?;
/// assert!(!book.is_built_in() && !book.only_reads());
/// # Ok::<(), symbolon_protocol::UnknownAction>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Action {
    /// Fetch a resource.
    Read,
    /// Make a new resource.
    Create,
    /// Replace a resource.
    Update,
    /// Add to a resource.
    Append,
    /// Remove a resource.
    Delete,
    /// List a container's members.
    List,
    /// Give a recipient access to a resource.
    Grant,
    /// Be told of changes.
    Subscribe,
    /// Search.
    Query,
    /// Any other type. [`Action::from_type`] makes one.
    Custom(CustomType),
}

/// The type of an action that is none of the built-in ones.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CustomType(NamedNode);

impl Action {
    /// The nine built-in actions.
    pub const BUILT_IN: [Self; 9] = [
        Self::Read,
        Self::Create,
        Self::Update,
        Self::Append,
        Self::Delete,
        Self::List,
        Self::Grant,
        Self::Subscribe,
        Self::Query,
    ];

    /// The action that has this RDF type.
    pub fn from_type<'a>(iri: impl Into<NamedNodeRef<'a>>) -> Self {
        let iri = iri.into();
        if let Some(renamed) = current_name(iri) {
            return Self::from_type(&renamed);
        }
        Self::BUILT_IN
            .into_iter()
            .find(|action| action.type_iri() == iri)
            .unwrap_or_else(|| Self::Custom(CustomType(iri.into_owned())))
    }

    /// Its RDF type.
    pub fn type_iri(&self) -> NamedNodeRef<'_> {
        match self {
            Self::Read => schema::READ_ACTION,
            Self::Create => schema::CREATE_ACTION,
            Self::Update => schema::UPDATE_ACTION,
            Self::Append => a2a::APPEND_ACTION,
            Self::Delete => schema::DELETE_ACTION,
            Self::List => a2a::LIST_ACTION,
            Self::Grant => a2a::GRANT_ACTION,
            Self::Subscribe => a2a::SUBSCRIBE_ACTION,
            Self::Query => a2a::QUERY_ACTION,
            Self::Custom(CustomType(iri)) => iri.as_ref(),
        }
    }

    /// Its name in JSON: one of the nine words, or the type IRI.
    pub fn name(&self) -> &str {
        match self {
            Self::Read => "read",
            Self::Create => "create",
            Self::Update => "update",
            Self::Append => "append",
            Self::Delete => "delete",
            Self::List => "list",
            Self::Grant => "grant",
            Self::Subscribe => "subscribe",
            Self::Query => "query",
            Self::Custom(CustomType(iri)) => iri.as_str(),
        }
    }

    /// Whether it is one of the nine.
    pub fn is_built_in(&self) -> bool {
        !matches!(self, Self::Custom(_))
    }

    /// Whether it is known to change nothing: read, list, query and subscribe.
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::Read | Self::List | Self::Query | Self::Subscribe)
    }

    /// Whether the prebuilt request shape demands a target: all but query and subscribe.
    pub fn needs_target(&self) -> bool {
        !matches!(self, Self::Query | Self::Subscribe)
    }

    /// The predicate that names its target: `schema:target` for list, else `schema:object`.
    pub fn target_predicate(&self) -> NamedNodeRef<'static> {
        if *self == Self::List { schema::TARGET } else { schema::OBJECT }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Text that names no action.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not an action: use read, create, update, append, delete, list, grant, subscribe, \
     query, or the IRI of a type"
)]
pub struct UnknownAction(String);

impl FromStr for Action {
    type Err = UnknownAction;

    fn from_str(name: &str) -> Result<Self, UnknownAction> {
        Self::BUILT_IN
            .into_iter()
            .find(|action| action.name() == name)
            .or_else(|| NamedNodeRef::new(name).ok().map(Self::from_type))
            .ok_or_else(|| UnknownAction(name.to_owned()))
    }
}

impl TryFrom<String> for Action {
    type Error = UnknownAction;

    fn try_from(name: String) -> Result<Self, UnknownAction> {
        name.parse()
    }
}

impl From<Action> for String {
    fn from(action: Action) -> Self {
        action.name().to_owned()
    }
}

/// A Web Access Control mode. Modes sort in the order Read, Write, Append, Control.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Mode {
    /// `acl:Read`
    Read,
    /// `acl:Write`
    Write,
    /// `acl:Append`
    Append,
    /// `acl:Control`
    Control,
}

impl Mode {
    /// All four, in order.
    pub const ALL: [Self; 4] = [Self::Read, Self::Write, Self::Append, Self::Control];

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "Read",
            Self::Write => "Write",
            Self::Append => "Append",
            Self::Control => "Control",
        }
    }

    /// Its IRI.
    pub fn iri(self) -> NamedNodeRef<'static> {
        match self {
            Self::Read => acl::READ,
            Self::Write => acl::WRITE,
            Self::Append => acl::APPEND,
            Self::Control => acl::CONTROL,
        }
    }

    /// The mode that has exactly this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }

    /// The mode that has this IRI.
    pub fn from_iri(iri: NamedNodeRef<'_>) -> Option<Self> {
        Self::ALL.into_iter().find(|mode| mode.iri() == iri)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
