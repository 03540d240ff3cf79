//! Where an import came from.

use serde::{Deserialize, Serialize};

/// The `[import]` table of `agent.toml`: all that is needed to import the same service again.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Origin {
    /// The OpenAPI document: an `http` or `https` URL, or a path relative to the folder.
    pub openapi: Option<String>,
    /// The base URL that was given in place of the document's `servers`.
    pub base_url: Option<String>,
    /// The operations to import, by name. With no `operations` and no `tags`, all are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub operations: Vec<String>,
    /// The tags whose operations are imported too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// The start of the folder's IRIs. It is kept, so that a new title changes no pin.
    pub namespace: Option<String>,
}
