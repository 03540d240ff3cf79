//! Who has access to a resource, and changes to that, under WAC and ACP alike.
//!
//! A [`Document`] is one resource's own rules, a [`RuleSet`] is every document that governs a
//! resource, and [`Effective`] is what those come to for each person.

mod change;
mod clause;
mod compare;
mod document;
mod effective;
mod groups;
mod modes;
mod recipient;
mod rule_set;

use std::fmt;
use std::sync::Arc;

use symbolon_agent::{CallError, Transport};
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::NamedNodeRef;

pub use change::{Change, Changed};
pub use clause::{Clause, Matcher};
pub use document::{Document, Stored};
pub use effective::{Effective, Way};
pub use groups::Groups;
pub use modes::Modes;
pub use recipient::check_webid;
pub use rule_set::RuleSet;

use crate::Target;

/// A language of access rules.
pub trait System: Sync {
    /// Whether the rules of every container above a resource apply, or only the nearest.
    fn inherits_from_all(&self) -> bool;

    /// Adds what the rules say of their target.
    fn read(&self, rules: &RuleSet, effective: &mut Effective) -> Result<(), CallError>;

    /// The target's own document, at `url`, with a rule that gives this access.
    fn grant(&self, rules: &RuleSet, url: &str, access: Access<'_>) -> Result<Graph, CallError>;

    /// The modes that the target's own document gives by name, and that document without them.
    /// With no graph it is to be deleted, since the target would inherit just the same.
    fn revoke(&self, rules: &RuleSet, url: &str, access: Access<'_>) -> (Modes, Option<Graph>);
}

/// What is given to somebody, or taken from them.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    /// A WebID, or else everyone.
    pub agent: Option<NamedNodeRef<'a>>,
    pub modes: Modes,
}

impl Access<'_> {
    pub fn grantee(&self) -> Grantee {
        self.agent.map_or(Grantee::Everyone, |agent| Grantee::Agent(agent.as_str().to_owned()))
    }
}

/// Whom a rule is for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grantee {
    Agent(String),
    Everyone,
    SignedIn,
    Group(String),
    /// Those whom only the server can tell, such as "the resource's creator".
    Other(String),
}

impl Grantee {
    /// The next wider class that includes it.
    pub fn class(&self) -> Option<Self> {
        match self {
            Self::Everyone => None,
            Self::SignedIn => Some(Self::Everyone),
            _ => Some(Self::SignedIn),
        }
    }
}

impl fmt::Display for Grantee {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Agent(name) | Self::Other(name) => formatter.write_str(name),
            Self::Everyone => formatter.write_str("everyone"),
            Self::SignedIn => formatter.write_str("anyone signed in"),
            Self::Group(iri) => write!(formatter, "the group {iri}"),
        }
    }
}

/// What a rule is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The resource itself.
    Itself,
    /// Whatever inherits from a container.
    Members,
}

impl Reach {
    /// All that a resource's rules can be about.
    pub fn of(target: &Target) -> &'static [Self] {
        if target.is_container() { &[Self::Itself, Self::Members] } else { &[Self::Itself] }
    }
}

/// What the operator lets the agent reach beyond its pod, for the sake of access rules.
#[derive(Clone, Default)]
pub struct Elsewhere {
    /// Fetches profiles and groups, with no credentials.
    pub anonymous: Option<Arc<dyn Transport>>,
    /// The root of each further origin that may hold rules, and the agent's way to it.
    pub rule_origins: Vec<(Target, Arc<dyn Transport>)>,
}
