//! The routes at which an agent tells a caller its root and names, and what it may use.

use std::collections::{BTreeMap, HashSet};

use ::http::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use symbolon_protocol::words::{NameError, Names};
use symbolon_rdf::Digest;
use symbolon_wire::Coverage;

use super::{Channel, Fault, Outgoing, beside};

#[derive(Deserialize)]
struct Listing {
    root: Option<String>,
    names: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Permissions {
    protocols: HashSet<Digest>,
    #[serde(default)]
    rules: Vec<Coverage>,
}

impl Channel {
    pub(crate) async fn names(&self) -> Result<Names, Fault> {
        let listing: Listing = self.get_beside("names").await?;
        listing.into_names().map_err(|error| Fault::Lost(error.to_string()))
    }

    /// The pins of the protocols that the caller may use.
    pub(crate) async fn permissions(&self) -> Result<HashSet<Digest>, Fault> {
        Ok(self.get_beside::<Permissions>("permissions").await?.protocols)
    }

    pub(crate) async fn coverage(&self) -> Result<Vec<Coverage>, Fault> {
        Ok(self.get_beside::<Permissions>("permissions").await?.rules)
    }

    /// Fetches a route beside the interface, with the caller's credentials.
    async fn get_beside<T: DeserializeOwned>(&self, route: &str) -> Result<T, Fault> {
        let url = beside(&self.endpoint.url, route);
        let outgoing = Outgoing {
            method: Method::GET,
            url,
            body: None,
            file: None,
            is_v0_3: self.endpoint.is_v0_3,
        };
        Ok(serde_json::from_value(self.with_timeout(self.http.json(outgoing)).await?.value)?)
    }
}

impl Listing {
    fn into_names(self) -> Result<Names, NameError> {
        let rooted = self.root.iter().try_fold(Names::new(), |all, root| all.with_root(root))?;
        self.names.iter().try_fold(rooted, |all, (name, iri)| all.with_name(name, iri))
    }
}
