//! What is learnt of a request on its way, for its receipt.

use std::sync::Arc;

use symbolon_agent::Lineage;
use symbolon_protocol::Intent;

use super::{Access, Route};
use crate::receipt::Draft;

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

    pub(super) fn understood(&mut self, intent: &Intent) {
        self.draft.action(intent.action().name());
        if let Some(target) = intent.target() {
            self.draft.target(target.as_str());
        }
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
