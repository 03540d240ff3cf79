//! Where the agent is, by the caller's word and not the card's.

use url::Url;

use super::ClientError;
use crate::outbound::{is_loopback, redacted};
use symbolon_wire::ErrorCode;

const CARD_PATH: &str = ".well-known/agent-card.json";

/// The URL of the agent's card.
#[derive(Debug, Clone)]
pub(super) struct Address(Url);

impl Address {
    pub(super) fn new(mut url: Url) -> Result<Self, ClientError> {
        let has_secret = !url.username().is_empty() || url.password().is_some();
        if !matches!(url.scheme(), "http" | "https") || has_secret {
            let rule = "an agent's URL starts with http:// or https:// and holds no password";
            return Err(ClientError::input(
                ErrorCode::Denied,
                format!("{}: {rule}", redacted(&url)),
            ));
        }
        if !url.path().ends_with(".json") {
            url.set_path(&format!("{}/{CARD_PATH}", url.path().trim_end_matches('/')));
        }
        Ok(Self(url))
    }

    pub(super) fn card(&self) -> &Url {
        &self.0
    }

    /// Whether the URL is on the agent's own origin.
    pub(super) fn owns(&self, url: &Url) -> bool {
        url.origin() == self.0.origin()
    }

    /// Reads a URL that the agent gave. One that calls this machine by another of its names, at
    /// the agent's port, is moved to the name that the caller used.
    pub(super) fn resolve(&self, given: &str) -> Result<Url, ClientError> {
        let invalid = |error| ClientError::upstream(format!("{given:?} is not a URL: {error}"));
        let mut url = self.0.join(given).map_err(invalid)?;
        let is_local = is_loopback(&url) || matches!(url.host_str(), Some("0.0.0.0" | "[::]"));
        if is_local && (url.scheme(), url.port()) == (self.0.scheme(), self.0.port()) {
            url.set_host(self.0.host_str()).map_err(invalid)?;
        }
        Ok(url)
    }

    /// The name under which the agent is remembered, the same however its URL was spelled.
    pub(super) fn key(&self) -> String {
        let host = if is_loopback(&self.0) { Some("localhost") } else { self.0.host_str() };
        let host = host.unwrap_or_default().trim_end_matches('.');
        // The scheme is left out, or plain HTTP would be a way to be forgotten.
        let port = self.0.port().map(|port| format!(":{port}")).unwrap_or_default();
        format!("{host}{port}{}", self.0.path().trim_end_matches(CARD_PATH))
    }
}
