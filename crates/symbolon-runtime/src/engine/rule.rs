//! What an operator allows.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use symbolon_protocol::Mode;

/// Lets some callers use some capabilities. Whatever no rule allows is denied.
///
/// ```
/// use symbolon_protocol::Mode;
/// use symbolon_runtime::path::Rule;
///
/// let everyone = Rule::public(["classify"]);
/// let alice = Rule::callers(["alice"], ["read", "grant"])
///     .within(["https://alice.pod/notes/"])
///     .grant_modes([Mode::Read]);
/// let small = r#"{"properties": {"amount": {"maximum": 100}}, "required": ["amount"]}"#;
/// let freely = Rule::callers(["assistant"], ["refund"]).when("small.json", small);
/// let the_rest = Rule::callers(["assistant"], ["refund"]).approvers(["alice"]);
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    #[serde(default)]
    pub(super) public: bool,
    #[serde(default)]
    pub(super) callers: Vec<String>,
    pub(super) capabilities: Vec<String>,
    /// An empty list covers nothing, where none at all covers everything.
    pub(super) within: Option<Vec<String>>,
    #[serde(default)]
    pub(super) grant_modes: Vec<Mode>,
    #[serde(default)]
    pub(super) grant_control: bool,
    /// Left out unless it is set, so that the digest of a policy without it stays the same.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) grant_public: bool,
    #[serde(default)]
    pub(super) webid_documents: Vec<String>,
    // A rule without these two has the text, and so the hash, that it had before there were any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) when: Option<When>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) approvers: Option<Vec<String>>,
}

/// A rule's condition. `agent.toml` gives the name of its file, and a policy's text its content too.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(from = "WrittenWhen")]
pub(super) struct When {
    pub name: String,
    pub content: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`when` is the name of a JSON Schema or SHACL file")]
enum WrittenWhen {
    File(String),
    Whole { name: String, content: String },
}

impl From<WrittenWhen> for When {
    fn from(written: WrittenWhen) -> Self {
        match written {
            WrittenWhen::File(name) => Self { name, content: None },
            WrittenWhen::Whole { name, content } => Self { name, content: Some(content) },
        }
    }
}

impl Rule {
    /// Lets anyone use these capabilities, with or without a credential.
    ///
    /// A capability is named by its action (`read`), a verb of its protocol, or its IRI.
    pub fn public(capabilities: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { public: true, capabilities: strings(capabilities), ..Self::default() }
    }

    /// Lets these callers, by name or WebID, use these capabilities.
    pub fn callers(
        callers: impl IntoIterator<Item = impl Into<String>>,
        capabilities: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self { callers: strings(callers), capabilities: strings(capabilities), ..Self::default() }
    }

    /// Confines targets to these URLs. One that ends in `/` covers all that is below it.
    #[must_use]
    pub fn within(mut self, places: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.within = Some(strings(places));
        self
    }

    /// The modes that a grant may give, as far as the caller holds them itself.
    #[must_use]
    pub fn grant_modes(mut self, modes: impl IntoIterator<Item = Mode>) -> Self {
        self.grant_modes = modes.into_iter().collect();
        self
    }

    /// Lets a grant give Control, with which its recipient can grant anything to anyone.
    #[must_use]
    pub fn grant_control(mut self) -> Self {
        self.grant_control = true;
        self
    }

    /// Lets `share-public` give the [modes](Self::grant_modes) to everyone on the web.
    #[must_use]
    pub fn grant_public(mut self) -> Self {
        self.grant_public = true;
        self
    }

    /// Lets these WebID documents be changed. Whoever can change one can take over its WebID.
    #[must_use]
    pub fn webid_documents(mut self, urls: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.webid_documents = strings(urls);
        self
    }

    /// Applies the rule only to requests that also pass this JSON Schema, or these SHACL shapes.
    /// Denials and errors call the condition by `name`.
    #[must_use]
    pub fn when(mut self, name: impl Into<String>, content: impl AsRef<str>) -> Self {
        // The policy's hash must not depend on how the file was checked out.
        let content = Some(content.as_ref().replace("\r\n", "\n"));
        self.when = Some(When { name: name.into(), content });
        self
    }

    /// Has a request wait until one of these callers [approves](super::Approvals) it, unless a rule
    /// with no approvers allows it. [`HOST_USER`](super::HOST_USER) may be among them.
    #[must_use]
    pub fn approvers(mut self, approvers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.approvers = Some(strings(approvers));
        self
    }

    /// The file of its condition, if that has yet to be read.
    pub(crate) fn condition_file(&self) -> Option<&str> {
        self.when.as_ref().filter(|when| when.content.is_none()).map(|when| when.name.as_str())
    }

    pub(crate) fn names(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|name| name == capability)
    }

    pub(crate) fn without(&self, capabilities: &BTreeSet<String>) -> Self {
        let mut rule = self.clone();
        rule.capabilities.retain(|name| !capabilities.contains(name));
        rule
    }

    /// Its callers and its approvers.
    pub(crate) fn named_callers(&self) -> impl Iterator<Item = &str> {
        self.callers.iter().chain(self.approvers.iter().flatten()).map(String::as_str)
    }
}

fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
