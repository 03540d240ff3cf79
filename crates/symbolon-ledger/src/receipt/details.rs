//! Reading the facts of a call back from its receipt's graph.

use std::collections::BTreeSet;
use std::str::FromStr;

use chrono::{DateTime, Utc};
use serde::Serialize;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{prov, rdf};
use symbolon_rdf::{Digest, Graph};

use super::{Envelope, ReceiptError, Summary, vocab};

/// All that a receipt says, apart from its lineage.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Details {
    /// Who did what, when, and how it ended.
    #[serde(flatten)]
    pub summary: Summary,
    /// The sentence that a refused or failed call got.
    pub error: Option<String>,
    /// The agent that was called.
    pub agent: String,
    /// The capability that the request was routed to.
    pub capability: Option<String>,
    /// The id that the caller gave its message.
    pub message_id: Option<String>,
    /// The id of the task.
    pub task: Option<String>,
    /// The request in words, if it came so.
    pub words: Option<String>,
    /// `grammar`, or the model that translated the words.
    pub translated_by: Option<String>,
    /// Prose that came beside the request, and was not acted on.
    pub remark: Option<String>,
    /// Whether the caller asked only what would happen.
    pub dry_run: bool,
    /// Whom access was to be given to, or taken from.
    pub recipient: Option<String>,
    /// The modes of that access, such as `Read`.
    pub modes: Vec<String>,
    /// The documents that were read to make the reply, as by a query over a container.
    pub sources: Vec<String>,
    /// What the caller was warned of.
    pub warnings: Vec<String>,
    /// The protocol that the request came under.
    pub protocol_hash: Option<Digest>,
    /// The policy in force.
    pub policy_hash: Option<Digest>,
    /// The rule of that policy which allowed the request, counted from 1.
    pub rule: Option<usize>,
    /// If policy denied the request, the rule that came nearest to allowing it.
    pub nearest_rule: Option<usize>,
    /// The approval that the request waits for, or has waited for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<String>,
    /// Who approved it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    /// Who denied it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub denied_by: Option<String>,
    /// When they decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_at: Option<DateTime<Utc>>,
    /// Their reason for a denial.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What they were shown, in short.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown: Option<String>,
    /// The digest of all that they were shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shown_digest: Option<Digest>,
    /// The request as RDF.
    pub request: Option<Envelope>,
    /// The digest of what came with the request.
    pub request_attachment: Option<Digest>,
    /// The reply's envelope.
    pub reply: Option<Envelope>,
    /// The digest of what went with the reply.
    pub reply_attachment: Option<Digest>,
    /// The IRI of the `eska:Execution` in the graph.
    pub execution: Option<String>,
    /// The key that the receipt names as its signer.
    pub key_id: String,
}

impl Details {
    pub(super) fn read(graph: &Graph) -> Result<Self, ReceiptError> {
        let root = root(graph)?;
        let version: String = root.required(vocab::RECEIPT_VERSION)?;
        if version != vocab::VERSION {
            return Err(ReceiptError(format!(
                "a receipt of version {version} needs a newer Symbolon"
            )));
        }
        let envelope =
            |property| root.value(property)?.map(|node| Envelope::read(graph, node)).transpose();
        let sorted = |property| {
            root.all::<String>(property).map(|all| Vec::from_iter(BTreeSet::from_iter(all)))
        };
        Ok(Self {
            summary: Summary {
                id: text_of(root.term).trim_start_matches(vocab::ID_PREFIX).to_owned(),
                started: root.required(vocab::RECEIVED_AT)?,
                ended: root.required(prov::GENERATED_AT_TIME)?,
                caller: root.optional(vocab::CALLER)?,
                action: root.optional(vocab::ACTION)?,
                target: root.optional(vocab::TARGET)?,
                outcome: root.required(vocab::OUTCOME)?,
            },
            error: root.optional(vocab::ERROR)?,
            agent: root.required(prov::WAS_ATTRIBUTED_TO)?,
            capability: root.optional(vocab::CAPABILITY)?,
            message_id: root.optional(vocab::MESSAGE_ID)?,
            task: root.optional(vocab::TASK)?,
            words: root.optional(vocab::WORDS)?,
            translated_by: root.optional(vocab::TRANSLATED_BY)?,
            remark: root.optional(vocab::REMARK)?,
            dry_run: root.optional(vocab::DRY_RUN)?.unwrap_or(false),
            recipient: root.optional(vocab::RECIPIENT)?,
            modes: sorted(vocab::MODE)?,
            sources: sorted(vocab::SOURCE)?,
            warnings: sorted(vocab::WARNING)?,
            protocol_hash: root.optional(vocab::PROTOCOL_HASH)?,
            policy_hash: root.optional(vocab::POLICY_HASH)?,
            rule: root.optional(vocab::RULE)?,
            nearest_rule: root.optional(vocab::NEAREST_RULE)?,
            approval: root.optional(vocab::APPROVAL)?,
            approved_by: root.optional(vocab::APPROVED_BY)?,
            denied_by: root.optional(vocab::DENIED_BY)?,
            decided_at: root.optional(vocab::DECIDED_AT)?,
            reason: root.optional(vocab::REASON)?,
            shown: root.optional(vocab::SHOWN)?,
            shown_digest: root.optional(vocab::SHOWN_DIGEST)?,
            request: envelope(vocab::REQUEST)?,
            request_attachment: root.optional(vocab::REQUEST_ATTACHMENT)?,
            reply: envelope(vocab::REPLY)?,
            reply_attachment: root.optional(vocab::REPLY_ATTACHMENT)?,
            execution: root.optional(vocab::LINEAGE)?,
            key_id: root.required(vocab::KEY_ID)?,
        })
    }

    /// Every protocol that the receipt names.
    #[cfg(feature = "sql")]
    pub(crate) fn protocols(&self) -> impl Iterator<Item = Digest> {
        let verdicts = self.request.iter().chain(&self.reply).flat_map(Envelope::verdicts);
        self.protocol_hash.into_iter().chain(verdicts.map(|verdict| verdict.protocol_hash))
    }
}

fn root(graph: &Graph) -> Result<Node<'_>, ReceiptError> {
    let mut roots = graph.subjects_of(rdf::TYPE, vocab::RECEIPT);
    match (roots.next(), roots.next()) {
        (Some(term), None) => Ok(Node { graph, term }),
        _ => Err(ReceiptError("the graph does not hold exactly one receipt".to_owned())),
    }
}

/// A node whose properties must each have one reading.
pub(super) struct Node<'a> {
    pub graph: &'a Graph,
    pub term: TermRef<'a>,
}

impl<'a> Node<'a> {
    pub fn value(&self, property: NamedNodeRef<'_>) -> Result<Option<TermRef<'a>>, ReceiptError> {
        let mut values = self.graph.objects_of(self.term, property);
        match (values.next(), values.next()) {
            (value, None) => Ok(value),
            _ => Err(Self::malformed(property)),
        }
    }

    pub fn optional<T: FromStr>(
        &self,
        property: NamedNodeRef<'_>,
    ) -> Result<Option<T>, ReceiptError> {
        self.value(property)?.map(|value| Self::parse(property, value)).transpose()
    }

    pub fn required<T: FromStr>(&self, property: NamedNodeRef<'_>) -> Result<T, ReceiptError> {
        self.optional(property)?.ok_or_else(|| Self::malformed(property))
    }

    pub fn all<T: FromStr>(&self, property: NamedNodeRef<'_>) -> Result<Vec<T>, ReceiptError> {
        self.graph
            .objects_of(self.term, property)
            .map(|value| Self::parse(property, value))
            .collect()
    }

    pub fn malformed(property: NamedNodeRef<'_>) -> ReceiptError {
        ReceiptError(format!("the receipt's {property} is missing, repeated or malformed"))
    }

    fn parse<T: FromStr>(
        property: NamedNodeRef<'_>,
        value: TermRef<'_>,
    ) -> Result<T, ReceiptError> {
        text_of(value).parse().map_err(|_| Self::malformed(property))
    }
}

/// An IRI, a label or a lexical form.
pub(super) fn text_of(term: TermRef<'_>) -> &str {
    match term {
        TermRef::NamedNode(iri) => iri.as_str(),
        TermRef::BlankNode(node) => node.as_str(),
        TermRef::Literal(literal) => literal.value(),
    }
}
