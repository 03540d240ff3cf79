//! A request as structured data.

mod action;
mod id;
mod json;
pub(crate) mod read;
mod write;

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};

pub use action::{Action, CustomType, Mode, UnknownAction};
pub use id::IdBase;
pub use read::IntentError;
pub(crate) use write::{context, unshadow};

/// One request: an action, and what it acts on.
///
/// Its JSON form has `id`, `action` and, where they are set, `target`, `recipient`, `modes`,
/// `parameters` and `agent`. Reading that form refuses any other member.
///
/// ```
/// use symbolon_protocol::{Action, Intent, Mode, iri};
///
/// let intent = Intent::new(iri("urn:example:1")?, Action::Grant)
///     .with_target(iri("https://alice.pod/notes.ttl")?)
///     .with_recipient(iri("https://bob.pod/me")?)
///     .with_modes([Mode::Write, Mode::Read]);
/// assert_eq!(intent.modes(), [Mode::Read, Mode::Write]);
/// assert_eq!(serde_json::to_value(&intent)?["action"], "grant");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "json::Fields", into = "json::Fields")]
pub struct Intent {
    id: NamedNode,
    action: Action,
    target: Option<NamedNode>,
    recipient: Option<NamedNode>,
    modes: SmallVec<[Mode; 4]>,
    parameters: Vec<Parameter>,
    agent: Option<NamedNode>,
}

/// A named value that goes with a request. A key may repeat.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// Its name.
    pub key: String,
    /// Its value.
    pub value: String,
}

impl Intent {
    /// An intent with nothing but an action. [`IdBase::mint`] gives an id for a text.
    pub fn new(id: NamedNode, action: Action) -> Self {
        Self {
            id,
            action,
            target: None,
            recipient: None,
            modes: SmallVec::new(),
            parameters: Vec::new(),
            agent: None,
        }
    }

    /// Sets what it acts on.
    #[must_use]
    pub fn with_target(mut self, target: impl Into<Option<NamedNode>>) -> Self {
        self.target = target.into();
        self
    }

    /// Sets who gains from it.
    #[must_use]
    pub fn with_recipient(mut self, recipient: impl Into<Option<NamedNode>>) -> Self {
        self.recipient = recipient.into();
        self
    }

    /// Sets who asks.
    #[must_use]
    pub fn with_agent(mut self, agent: impl Into<Option<NamedNode>>) -> Self {
        self.agent = agent.into();
        self
    }

    /// Adds access modes.
    #[must_use]
    pub fn with_modes(mut self, modes: impl IntoIterator<Item = Mode>) -> Self {
        self.modes.extend(modes);
        self.modes.sort_unstable();
        self.modes.dedup();
        self
    }

    pub(crate) fn without_modes(mut self) -> Self {
        self.modes.clear();
        self
    }

    /// Adds a parameter.
    #[must_use]
    pub fn with_parameter(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.parameters.push(Parameter { key: key.into(), value: value.into() });
        self
    }

    /// Its IRI.
    pub fn id(&self) -> NamedNodeRef<'_> {
        self.id.as_ref()
    }

    /// What it asks for.
    pub fn action(&self) -> &Action {
        &self.action
    }

    /// What it acts on.
    pub fn target(&self) -> Option<NamedNodeRef<'_>> {
        self.target.as_ref().map(NamedNode::as_ref)
    }

    /// Who gains from it.
    pub fn recipient(&self) -> Option<NamedNodeRef<'_>> {
        self.recipient.as_ref().map(NamedNode::as_ref)
    }

    /// Who asks.
    pub fn agent(&self) -> Option<NamedNodeRef<'_>> {
        self.agent.as_ref().map(NamedNode::as_ref)
    }

    /// Its access modes, each once, in the order Read, Write, Append, Control.
    pub fn modes(&self) -> &[Mode] {
        &self.modes
    }

    /// Its parameters, in the order in which they were given.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }
}

/// One line for people, which leaves out nothing but the id.
impl fmt::Display for Intent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.action)?;
        for (index, mode) in self.modes.iter().enumerate() {
            write!(f, "{}{mode}", if index == 0 { " " } else { "+" })?;
        }
        let on = if self.modes.is_empty() { "" } else { " on" };
        if let Some(target) = &self.target {
            write!(f, "{on} {target}")?;
        }
        if let Some(recipient) = &self.recipient {
            write!(f, " to {recipient}")?;
        }
        for Parameter { key, value } in &self.parameters {
            write!(f, " {}={value:?}", key.escape_debug())?;
        }
        self.agent.as_ref().map_or(Ok(()), |agent| write!(f, " as {agent}"))
    }
}
