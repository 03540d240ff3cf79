//! The route at which an agent tells a caller its root and names.

use std::collections::BTreeMap;

use ::http::Method;
use serde::Deserialize;
use symbolon_protocol::words::{NameError, Names};

use super::{Channel, Fault, Outgoing};

#[derive(Deserialize)]
struct Listing {
    root: Option<String>,
    names: BTreeMap<String, String>,
}

impl Channel {
    /// Fetches `names`, beside the interface, with the caller's credentials.
    pub(crate) async fn names(&self) -> Result<Names, Fault> {
        let mut url = self.endpoint.url.clone();
        url.set_path(&format!("{}/names", url.path().trim_end_matches('/')));
        let outgoing =
            Outgoing { method: Method::GET, url, body: None, is_v0_3: self.endpoint.is_v0_3 };
        let listing: Listing =
            serde_json::from_value(self.with_timeout(self.http.json(outgoing)).await?.value)?;
        listing.into_names().map_err(|error| Fault::Lost(error.to_string()))
    }
}

impl Listing {
    fn into_names(self) -> Result<Names, NameError> {
        let rooted = self.root.iter().try_fold(Names::new(), |all, root| all.with_root(root))?;
        self.names.iter().try_fold(rooted, |all, (name, iri)| all.with_name(name, iri))
    }
}
