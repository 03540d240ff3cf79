//! A request or a reply as it met the gate.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Serialize, Serializer};
use symbolon_rdf::oxrdf::{LiteralRef, NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{dcterms, rdf, xsd};
use symbolon_rdf::{Digest, Graph, GraphBuilder, Syntax};

use super::ReceiptError;
use super::details::Node;
use super::draft::LONGEST_TEXT;
use super::vocab::{ADMITTED_BY, DIGEST, REFUSED_BY};

pub(super) const JSON: &str = "application/json";

/// The very bytes of a request or a reply, and what each protocol's gate said of them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    media_type: String,
    #[serde(flatten)]
    content: Content,
    verdicts: Vec<Verdict>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Content {
    Text(String),
    #[serde(rename = "base64", serialize_with = "in_base64")]
    Bytes(Vec<u8>),
    Digest(Digest),
}

/// What one protocol's gate said.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verdict {
    /// The protocol's hash.
    pub protocol_hash: Digest,
    /// Whether its gate let the envelope through.
    pub admitted: bool,
}

impl Envelope {
    /// An envelope that no gate has judged yet.
    #[doc(hidden)]
    pub fn new(bytes: impl Into<Vec<u8>>, syntax: Syntax) -> Self {
        let content = String::from_utf8(bytes.into())
            .map_or_else(|error| Content::Bytes(error.into_bytes()), Content::Text);
        Self { media_type: syntax.media_type().to_owned(), content, verdicts: Vec::new() }
    }

    /// The same, for a request in plain JSON.
    #[doc(hidden)]
    pub fn json(text: String) -> Self {
        Self { media_type: JSON.to_owned(), content: Content::Text(text), verdicts: Vec::new() }
    }

    /// Adds the verdict of a protocol's gate, and of nothing else: verifying asks that gate again.
    /// A gate that reached a limit gave no verdict.
    #[must_use]
    #[doc(hidden)]
    pub fn gated(mut self, protocol: &Digest, admitted: bool) -> Self {
        self.verdicts.push(Verdict { protocol_hash: *protocol, admitted });
        self
    }

    /// Keeps only the digest, for an envelope that must not be stored, such as a pod's listing.
    #[must_use]
    #[doc(hidden)]
    pub fn withheld(self) -> Self {
        match self.bytes().map(Digest::of_bytes) {
            Some(digest) => Self { content: Content::Digest(digest), ..self },
            None => self,
        }
    }

    /// The media type that it came with.
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// Its bytes, unless only their digest was kept.
    pub fn bytes(&self) -> Option<&[u8]> {
        match &self.content {
            Content::Text(text) => Some(text.as_bytes()),
            Content::Bytes(bytes) => Some(bytes),
            Content::Digest(_) => None,
        }
    }

    /// What the gates said.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.verdicts
    }

    /// Something large that no gate judged is of no use to an auditor, and would fill the ledger.
    pub(super) fn bounded(self) -> Self {
        let large = self.bytes().is_some_and(|bytes| bytes.len() > LONGEST_TEXT);
        if large && self.verdicts.is_empty() { self.withheld() } else { self }
    }

    pub(super) fn write(&self, node: NamedNodeRef<'_>, graph: &mut GraphBuilder) {
        let text = LiteralRef::new_simple_literal;
        graph.add(node, dcterms::FORMAT, text(&self.media_type));
        match &self.content {
            Content::Text(content) => graph.add(node, rdf::VALUE, text(content)),
            Content::Bytes(bytes) => {
                let encoded = BASE64_STANDARD.encode(bytes);
                graph.add(
                    node,
                    rdf::VALUE,
                    LiteralRef::new_typed_literal(&encoded, xsd::BASE_64_BINARY),
                )
            }
            Content::Digest(digest) => {
                graph.add(node, DIGEST, LiteralRef::new_simple_literal(&digest.to_string()))
            }
        };
        for Verdict { protocol_hash, admitted } in &self.verdicts {
            let property = if *admitted { ADMITTED_BY } else { REFUSED_BY };
            graph.add(node, property, LiteralRef::new_simple_literal(&protocol_hash.to_string()));
        }
    }

    pub(super) fn read(graph: &Graph, term: TermRef<'_>) -> Result<Self, ReceiptError> {
        let node = Node { graph, term };
        let content = match node.value(rdf::VALUE)? {
            Some(TermRef::Literal(value)) if value.datatype() == xsd::BASE_64_BINARY => {
                let bytes = BASE64_STANDARD.decode(value.value());
                Content::Bytes(bytes.map_err(|_| Node::malformed(rdf::VALUE))?)
            }
            Some(_) => Content::Text(node.required(rdf::VALUE)?),
            None => Content::Digest(node.required(DIGEST)?),
        };
        let mut verdicts = Vec::new();
        for (property, admitted) in [(ADMITTED_BY, true), (REFUSED_BY, false)] {
            let hashes = node.all(property)?.into_iter();
            verdicts.extend(hashes.map(|protocol_hash| Verdict { protocol_hash, admitted }));
        }
        Ok(Self { media_type: node.required(dcterms::FORMAT)?, content, verdicts })
    }
}

fn in_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
}
