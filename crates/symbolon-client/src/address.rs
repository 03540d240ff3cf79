//! Where the agent is, by the caller's word and not the card's.

use url::Url;

use super::ClientError;
use crate::outbound::{is_loopback, redacted};
use symbolon_wire::ErrorCode;

const CARD_PATH: &str = ".well-known/agent-card.json";

/// The URL of the agent's card, and how the caller came by it.
#[derive(Debug, Clone)]
pub(super) struct Address {
    card: Url,
    key: String,
    /// Whether the card's signature has been verified.
    is_signed: bool,
}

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
        Ok(Self { key: key_of(&url), card: url, is_signed: false })
    }

    /// The agent that this WebID names. It is remembered under the WebID, so that a profile which
    /// points elsewhere cannot shed what was once required.
    pub(super) fn leading_to(&self, agent: Url) -> Result<Self, ClientError> {
        Ok(Self { key: self.key(), ..Self::new(agent)? })
    }

    pub(super) fn signed(self) -> Self {
        Self { is_signed: true, ..self }
    }

    pub(super) fn card(&self) -> &Url {
        &self.card
    }

    /// Whether the URL is on the agent's own origin.
    pub(super) fn owns(&self, url: &Url) -> bool {
        url.origin() == self.card.origin()
    }

    /// Reads a URL that the agent gave. One that calls this machine by another of its names, at
    /// the agent's port, is moved to the name that the caller used.
    pub(super) fn resolve(&self, given: &str) -> Result<Url, ClientError> {
        let invalid = |error| ClientError::upstream(format!("{given:?} is not a URL: {error}"));
        let mut url = self.card.join(given).map_err(invalid)?;
        let is_local = is_loopback(&url) || matches!(url.host_str(), Some("0.0.0.0" | "[::]"));
        // Anyone can serve a copy of a signed card, and must not get its requests by that.
        let may_move = !self.is_signed || is_loopback(&self.card);
        if is_local
            && may_move
            && (url.scheme(), url.port()) == (self.card.scheme(), self.card.port())
        {
            url.set_host(self.card.host_str()).map_err(invalid)?;
        }
        Ok(url)
    }

    /// The name under which the agent is remembered, the same however its URL was spelled.
    pub(super) fn key(&self) -> String {
        self.key.clone()
    }
}

fn key_of(card: &Url) -> String {
    let host = if is_loopback(card) { Some("localhost") } else { card.host_str() };
    let host = host.unwrap_or_default().trim_end_matches('.');
    // The scheme is left out, or plain HTTP would be a way to be forgotten.
    let port = card.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{host}{port}{}", card.path().trim_end_matches(CARD_PATH))
}
