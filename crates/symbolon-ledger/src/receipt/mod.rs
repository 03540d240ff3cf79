//! Signed records of calls, their keys, and exports that can be checked offline.
//!
//! A receipt is an RDF graph. Its signature is Ed25519 over the text of its RDFC-1.0 hash.
//!
//! ```
//! use symbolon_ledger::receipt::verify;
//!
//! let found = verify(&b"not an export"[..], None)?;
//! assert!(!found.verified);
//! # Ok::<_, std::io::Error>(())
//! ```

mod approval;
mod details;
mod diagram;
mod draft;
mod envelope;
mod execution;
pub(crate) mod export;
pub(crate) mod id;
mod public_key;
mod signing_key;
mod verify;
mod vocab;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use symbolon_log::Leaf;
use symbolon_rdf::{Digest, Graph, Limits, Reader, Syntax};

pub use self::details::Details;
pub use self::draft::{Draft, Outcome};
pub use self::envelope::{Envelope, Verdict};
pub use self::execution::Execution;
pub use self::export::Selection;
pub use self::public_key::{KeySet, PublicKey};
pub use self::signing_key::{KEY_FILE, KeyError, SigningKey};
pub use self::verify::{LogSummary, Problem, Verification, read_export, verify, verify_since};

/// The signed record of one call. As JSON it is its [`Summary`] and its signed form.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Receipt {
    #[serde(flatten)]
    pub(crate) summary: Summary,
    #[serde(flatten)]
    pub(crate) signed: Signed,
}

/// Who did what, when, and how it ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// A UUID; ids sort by the start of the call.
    pub id: String,
    /// When the call came in.
    pub started: DateTime<Utc>,
    /// When the receipt was signed.
    pub ended: DateTime<Utc>,
    /// The caller, unless it was anonymous.
    pub caller: Option<String>,
    /// One of the nine names, or a type IRI.
    pub action: Option<String>,
    /// What the action was aimed at.
    pub target: Option<String>,
    /// `completed`, `dry-run`, `input-required`, `canceled`, or an error code.
    pub outcome: String,
}

/// The graph and its signature. All else about a receipt is read from these.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Signed {
    pub hash: Digest,
    pub key_id: String,
    pub signature: String,
    pub turtle: String,
}

/// Why a receipt could not be signed or read.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct ReceiptError(String);

impl Receipt {
    /// The receipt's id.
    pub fn id(&self) -> &str {
        &self.summary.id
    }

    /// The caller, unless it was anonymous.
    pub fn caller(&self) -> Option<&str> {
        self.summary.caller.as_deref()
    }

    /// Who did what, when, and how it ended.
    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    /// The graph that was signed, as Turtle.
    pub fn turtle(&self) -> &str {
        &self.signed.turtle
    }

    /// The graph's RDFC-1.0 hash.
    pub fn hash(&self) -> &Digest {
        &self.signed.hash
    }

    /// The id of the key that signed it.
    pub fn key_id(&self) -> &str {
        &self.signed.key_id
    }

    /// The signature, in base64url.
    pub fn signature(&self) -> &str {
        &self.signed.signature
    }

    /// Its leaf in the agent's log.
    pub fn leaf(&self) -> Leaf {
        Leaf::new(self.summary.started.timestamp_millis(), self.signed.hash)
    }

    /// Reads the facts of the call from the graph.
    pub fn details(&self) -> Result<Details, ReceiptError> {
        Details::read(&self.signed.graph()?)
    }

    /// The call and its lineage as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> Result<String, ReceiptError> {
        let graph = self.signed.graph()?;
        Ok(diagram::flowchart(&Details::read(&graph)?, &graph))
    }
}

impl Summary {
    /// The summary as the ledger's columns hold it. PostgreSQL's text cannot hold U+0000.
    pub(crate) fn as_stored(&self) -> Self {
        let [caller, action, target] = [&self.caller, &self.action, &self.target]
            .map(|text| text.as_ref().map(|text| text.replace('\0', "\u{FFFD}")));
        Self { caller, action, target, ..self.clone() }
    }
}

impl Signed {
    /// What the graph says, and whether it has the hash and names the key that come with it.
    pub(crate) fn read_checked(&self) -> Result<(Details, bool), ReceiptError> {
        let graph = self.graph()?;
        let details = Details::read(&graph)?;
        let has_hash = hash_of(&graph).is_ok_and(|hash| hash == self.hash);
        let is_intact = has_hash && details.key_id == self.key_id;
        Ok((details, is_intact))
    }

    fn graph(&self) -> Result<Graph, ReceiptError> {
        let graph =
            Reader::data(&Limits::local()).strict().graph(self.turtle.as_bytes(), Syntax::Turtle);
        graph.map_err(|error| ReceiptError(format!("the receipt is not Turtle: {error}")))
    }
}

fn hash_of(graph: &Graph) -> Result<Digest, ReceiptError> {
    Digest::of_graph(graph, &Limits::local())
        .map_err(|error| ReceiptError(format!("the receipt cannot be hashed: {error}")))
}
