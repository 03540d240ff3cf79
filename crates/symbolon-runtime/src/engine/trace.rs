//! What is learnt of a request on its way, for its receipt.

use std::sync::Arc;

use symbolon_agent::Lineage;
use symbolon_protocol::Intent;

use super::{Access, Route};
use crate::receipt::{Draft, Envelope};

/// What is learnt of a request on its way.
pub struct Trace {
    pub(super) draft: Draft,
    pub(super) lineage: Lineage,
    pub(super) message_id: String,
    pub(super) route: Option<Arc<Route>>,
    /// What policy was asked, once it has been.
    pub(super) access: Option<Access>,
    /// How words that did not spell the request out were read, until the caller has been told.
    pub(super) reading: Option<String>,
    remarks: Vec<String>,
}

impl Trace {
    pub(super) fn new(draft: Draft, message_id: String) -> Self {
        Self {
            draft,
            message_id,
            lineage: Lineage::start(),
            route: None,
            access: None,
            reading: None,
            remarks: Vec::new(),
        }
    }

    pub(super) fn add_remarks(&mut self, remarks: impl IntoIterator<Item = String>) {
        self.remarks.extend(remarks);
        if !self.remarks.is_empty() {
            self.draft.remark(self.remarks.join("\n"));
        }
    }

    /// Records the request. Only its digest is kept if its route takes a password.
    pub(super) fn request(&mut self, envelope: Envelope) {
        let envelope = if self.has_secrets() { envelope.withheld() } else { envelope };
        self.draft.request(envelope);
    }

    pub(super) fn has_secrets(&self) -> bool {
        self.route.as_ref().is_some_and(|route| route.takes_secrets)
    }

    pub(super) fn understood(&mut self, intent: &Intent) {
        if self.route.as_ref().is_none_or(|route| route.preferred.skill().is_none()) {
            self.draft.action(intent.action().name());
        }
        if let Some(target) = intent.target() {
            self.draft.target(target.as_str());
        }
        if let Some(recipient) = intent.recipient() {
            self.draft.recipient(recipient.as_str());
        }
        self.draft.modes(intent.modes().iter().map(|mode| mode.name()));
    }

    pub(super) fn routed(&mut self, route: &Arc<Route>) {
        if route.preferred.skill().is_some() {
            self.draft.action(&route.name);
        } else if route.action.is_none() {
            self.draft.action(route.request_type.as_str());
        }
        self.draft.capability(route.capability.as_str());
        self.lineage.set_provenance(route.provenance.clone());
        self.route = Some(route.clone());
    }
}
