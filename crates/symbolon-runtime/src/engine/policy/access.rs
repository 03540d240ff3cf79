//! What policy looks at in a request.

use serde::{Deserialize, Serialize};
use symbolon_protocol::{Intent, Mode};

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
        }
    }

    pub fn to_target(route: &Route, target: &str) -> Self {
        Self { target: Some(target.to_owned()), ..Self::new(route, None) }
    }
}
