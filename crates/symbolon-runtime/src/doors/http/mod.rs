//! What any door over HTTP needs: connections, credentials, limits, and the agent's documents.

pub(crate) mod admission;
mod approval_page;
pub(crate) mod auth;
pub(crate) mod body;
mod connections;
pub(crate) mod count;
pub(crate) mod documents;
mod files;
pub(crate) mod listener;
pub(crate) mod log;
mod response;
pub(crate) mod shared_tokens;
pub(crate) mod tokens;

use std::sync::Arc;

use url::Url;

use crate::engine::Engine;

/// What the agent's HTTP routes share.
pub(crate) struct Server {
    pub name: String,
    /// The public URL, ending in `/`.
    pub url: Url,
    pub engine: Arc<Engine>,
    /// Whether there is anything for an anonymous caller.
    pub is_public: bool,
    pub authenticators: auth::Authenticators,
    /// It outlives a reload, since requests under way hold parts of it.
    pub admission: Arc<admission::Admission>,
    pub documents: documents::Documents,
}
