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

    pub(crate) fn names(&self, capability: &str) -> bool {
        self.capabilities.iter().any(|name| name == capability)
    }

    pub(crate) fn without(&self, capabilities: &BTreeSet<String>) -> Self {
        let mut rule = self.clone();
        rule.capabilities.retain(|name| !capabilities.contains(name));
        rule
    }

    pub(crate) fn named_callers(&self) -> impl Iterator<Item = &str> {
        self.callers.iter().map(String::as_str)
    }
}

fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
