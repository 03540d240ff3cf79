//! What policy looks at in a request.

use serde::{Deserialize, Serialize};
use symbolon_protocol::{Intent, Mode};
use symbolon_rdf::Digest;

use super::document;
use crate::engine::Route;

/// All that policy looks at in a request. It is kept with the answer, so that a retry is judged
/// on what was done the first time, whatever its words would be taken to mean now.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Access {
    pub request_type: String,
    pub target: Option<String>,
    /// Where a copy, a move or a rename puts the target, or why that is no place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) destination: Option<Result<String, String>>,
    pub(super) modes: Vec<Mode>,
    pub(super) agent: Option<String>,
    /// The conditions that the request has met.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) conditions: Vec<Digest>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) needs_approval: bool,
}

impl Access {
    pub fn new(route: &Route, intent: Option<&Intent>) -> Self {
        let destination = intent.and_then(symbolon_solid::destination);
        Self {
            destination: destination
                .map(|to| to.map(|it| it.to_string()).map_err(|it| it.to_string())),
            request_type: route.request_type.as_str().to_owned(),
            target: intent.and_then(Intent::target).map(|iri| iri.as_str().to_owned()),
            modes: intent.map(|intent| intent.modes().to_vec()).unwrap_or_default(),
            agent: intent.and_then(Intent::agent).map(|iri| iri.as_str().to_owned()),
            conditions: Vec::new(),
            needs_approval: false,
        }
    }

    /// Whether it is allowed by a condition or an approval.
    pub fn is_conditional(&self) -> bool {
        self.needs_approval || !self.conditions.is_empty()
    }

    /// The same request for a target within its own, such as a member of a container that it lists.
    pub fn narrowed(&self, route: &Route, target: &str) -> Option<Self> {
        let is_within = self.request_type == route.request_type.as_str()
            && document(self.target.as_deref()?).ok()?.covers(&document(target).ok()?);
        is_within.then(|| Self { target: Some(target.to_owned()), ..self.clone() })
    }

    pub fn to_target(route: &Route, target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..Self::new(route, None) }
    }
}
