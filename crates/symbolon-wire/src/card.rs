//! What an agent's card says about the extension.

use a2a::{AgentCard, AgentExtension};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbolon_protocol::Offer;
use symbolon_rdf::Digest;

use super::parts::{JSON_LD, TURTLE};
use super::{Dialect, EXT, WireError};

/// How every agent of release 0.1 describes the extension, and the one thing that marks its card.
const LEGACY_DESCRIPTION: &str = "Requests and replies in RDF, under hash-pinned SHACL shapes";

/// The `params` of the extension's entry on a card.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct CardParams {
    /// The media types in which the agent takes requests.
    pub formats: Vec<String>,
    /// Whether the agent can take a protocol that its card does not list.
    pub nl_negotiation: bool,
    /// The protocols that need no handshake. Of those for one action, the first is preferred.
    pub protocol_documents: Vec<ListedProtocol>,
    /// Whether the agent honours [`DRY_RUN`](super::DRY_RUN). One that does not would act.
    pub dry_run: bool,
    /// Whether the agent honours [`EXPECTED_VERSION`](super::EXPECTED_VERSION), or refuses it.
    pub versions: bool,
    /// Whether the agent takes requests in plain JSON.
    pub json: bool,
    /// Whether the agent serves checkpoints and proofs of a log of its receipts.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub log: bool,
    /// The size of the largest [file](crate::file) that the agent takes or gives, if it knows that form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_bytes: Option<usize>,
    /// Whether every request must activate the extension.
    #[serde(skip)]
    pub is_required: bool,
    /// The dialect that the agent must be sent.
    #[serde(skip)]
    pub dialect: Dialect,
}

/// A Protocol Document that a card lists.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListedProtocol {
    /// Its pin.
    pub hash: Digest,
    /// Where it is served.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Its name, for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether the agent refuses to carry out its actions from words.
    #[serde(default)]
    pub required: bool,
    /// The ids of the card's skills that take requests under it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<String>,
}

impl From<&Offer> for ListedProtocol {
    fn from(offer: &Offer) -> Self {
        Self {
            hash: *offer.hash(),
            source: Some(offer.source().to_owned()),
            name: offer.name().map(str::to_owned),
            required: offer.is_required(),
            skills: Vec::new(),
        }
    }
}

impl CardParams {
    /// The params of an agent that takes words, Turtle, JSON-LD, plain JSON and dry runs.
    pub fn new(protocol_documents: Vec<ListedProtocol>) -> Self {
        let formats = vec![TURTLE.to_owned(), JSON_LD.to_owned()];
        Self {
            formats,
            nl_negotiation: true,
            protocol_documents,
            dry_run: true,
            versions: true,
            json: true,
            ..Self::default()
        }
    }

    /// The params on a card, or `None` if it does not declare the extension.
    pub fn read(card: &AgentCard) -> Result<Option<Self>, WireError> {
        let mut declared = card.capabilities.extensions.iter().flatten();
        let Some(AgentExtension { params, description, required, .. }) =
            declared.find(|entry| entry.uri == EXT)
        else {
            return Ok(None);
        };
        // Skipping a malformed list could hide a requirement, so it is an error.
        let listed = params.as_ref().and_then(|params| params.get("protocolDocuments"));
        let protocol_documents = listed
            .map(Vec::deserialize)
            .transpose()
            .map_err(|error| WireError::malformed(format!("`protocolDocuments`: {error}")))?;
        Ok(Some(Self {
            formats: super::entry(params, "formats").unwrap_or_default(),
            nl_negotiation: super::entry(params, "nlNegotiation").unwrap_or(true),
            protocol_documents: protocol_documents.unwrap_or_default(),
            dry_run: super::entry(params, "dryRun").unwrap_or(false),
            versions: super::entry(params, "versions").unwrap_or(false),
            json: super::entry(params, "json").unwrap_or(false),
            log: super::entry(params, "log").unwrap_or(false),
            // A relay may have made a double of it.
            file_bytes: super::entry::<f64>(params, "fileBytes").map(|bytes| bytes as usize),
            is_required: *required == Some(true),
            dialect: match description.as_deref() {
                Some(LEGACY_DESCRIPTION) => Dialect::Legacy,
                _ => Dialect::Standard,
            },
        }))
    }

    /// The entry for a card's `capabilities.extensions`.
    pub fn to_extension(&self) -> AgentExtension {
        let params = match serde_json::to_value(self) {
            Ok(Value::Object(params)) => Some(params.into_iter().collect()),
            _ => None,
        };
        AgentExtension {
            uri: EXT.to_owned(),
            description: Some(
                "Takes RDF requests under SHACL protocols that are pinned by hash".into(),
            ),
            required: Some(self.is_required),
            params,
        }
    }
}
