//! What an agent tells a caller of its own rules.

use serde::{Deserialize, Serialize};
use symbolon_protocol::Mode;
use symbolon_rdf::Digest;

/// One of a caller's rules that confines it to some places. Only the answer to a request is certain.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Coverage {
    /// The pins of the protocols that it allows.
    pub protocols: Vec<Digest>,
    /// The URLs that it covers. One that ends in `/` covers all that is below it.
    pub within: Vec<String>,
    /// The modes that it lets a grant give.
    pub grant_modes: Vec<Mode>,
}
