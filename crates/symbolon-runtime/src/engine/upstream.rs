//! What a caller is told when a binding's call fails.

use symbolon_agent::{CallError, CallErrorKind, Effect};
use url::Url;

use super::{Refusal, Route};

impl Refusal {
    /// Lets a call that never left be retried, and keeps the service's address for the log.
    pub(super) fn at_service(mut self, error: &CallError, route: &Route) -> Self {
        if !matches!(error.kind(), CallErrorKind::Upstream | CallErrorKind::Limit) {
            return self;
        }
        self.is_unsent = error.kind() == CallErrorKind::Upstream
            && error.effect() == Effect::NotRun
            && error.status().is_none();
        // A pod's URLs are the caller's own targets.
        let endpoint = route.provenance.endpoint.as_deref().filter(|_| !route.traits.is_confined);
        if let Some(endpoint) = endpoint.and_then(|url| Url::parse(url).ok()) {
            // Before the request leaves, any URL is the operator's, such as that of a token's issuer.
            let is_internal = |url: &Url| self.is_unsent || url.origin() == endpoint.origin();
            let (text, address) = without_urls(&self.status.text, is_internal);
            if let Some(address) = address {
                tracing::warn!(capability = route.name, address, "the service failed");
            }
            self.status.text = text;
        }
        if self.is_unsent {
            self.is_transient = true;
            let cause = self.status.text.trim_end_matches('.');
            self.status.text =
                format!("{cause}. The action did not run; try again with the same message id.");
        }
        self
    }
}

/// The text with "the service" for each internal URL, and the origin of the last of those.
fn without_urls(text: &str, is_internal: impl Fn(&Url) -> bool) -> (String, Option<String>) {
    let (mut shown, mut address) = (String::new(), None);
    for word in text.split_inclusive(char::is_whitespace) {
        let (before, rest) = word.split_at(word.find("http").unwrap_or_default());
        let written = rest.trim_end().trim_end_matches([':', ',', ';', '.', ')', '"', '>']);
        let url = Url::parse(written).ok().filter(|url| url.has_host() && is_internal(url));
        match url {
            Some(url) => {
                address = Some(url.origin().ascii_serialization());
                shown.extend([before, "the service", &rest[written.len()..]]);
            }
            None => shown.push_str(word),
        }
    }
    (shown, address)
}
