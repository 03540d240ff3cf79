//! Gathering the facts of a call, and signing them.

use std::sync::LazyLock;

use chrono::{DateTime, SecondsFormat, SubsecRound, Utc};
use symbolon_agent::Lineage;
use symbolon_rdf::oxrdf::{Literal, LiteralRef, NamedNode, NamedNodeRef, Term};
use symbolon_rdf::vocab::{dcterms, prov, rdf, xsd};
use symbolon_rdf::{Digest, Graph, GraphBuilder, Prefixes, write};

use super::id::{new_id, time_of_id};
use super::{Envelope, Receipt, ReceiptError, Signed, SigningKey, Summary, hash_of, vocab};

/// Longer text is cut, so that a refused caller cannot fill the ledger. No valid request has any.
pub(super) const LONGEST_TEXT: usize = 64 * 1024;

const USUAL_TRIPLES: usize = 96;

/// A reply can warn of each member of a container.
const MOST_WARNINGS: usize = 100;

/// Who translated words when no model did.
const GRAMMAR: &str = "grammar";

static PREFIXES: LazyLock<Prefixes> = LazyLock::new(|| {
    Prefixes::from_iter([
        ("dcterms", dcterms::NAMESPACE),
        ("eska", "https://w3id.org/eska#"),
        ("prov", prov::NAMESPACE),
        ("rdf", rdf::NAMESPACE),
        ("symbolon", vocab::NAMESPACE),
        ("xsd", xsd::NAMESPACE),
    ])
});

/// How a call ended.
#[doc(hidden)]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It was carried out.
    Completed,
    /// The caller was asked for more.
    InputRequired,
    /// The caller cancelled it.
    Canceled,
    /// It was refused, or it failed.
    Error {
        /// The code on the wire, such as `denied`.
        code: String,
        /// The sentence that the caller got.
        message: String,
    },
}

impl Outcome {
    fn name(&self, is_dry_run: bool) -> &str {
        match self {
            // In a list of calls, `completed` would say that it happened.
            Self::Completed if is_dry_run => "dry-run",
            Self::Completed => "completed",
            Self::InputRequired => "input-required",
            Self::Canceled => "canceled",
            Self::Error { code, .. } => code,
        }
    }
}

/// A receipt in the making. Setting a fact again replaces it.
#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct Draft {
    id: String,
    facts: Vec<(NamedNodeRef<'static>, Term)>,
    sources: Vec<String>,
    request: Option<Envelope>,
    reply: Option<Envelope>,
    lineage: Option<Lineage>,
}

impl Draft {
    /// Starts the receipt of a call that has just come in to the agent with this IRI.
    pub fn new(agent: impl AsRef<str>) -> Self {
        let facts = vec![(prov::WAS_ATTRIBUTED_TO, iri_or_text(agent.as_ref()))];
        Self { id: new_id(), facts, sources: Vec::new(), request: None, reply: None, lineage: None }
    }

    /// The id that the receipt will have.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The same facts under a new id.
    #[must_use]
    pub fn fork(&self) -> Self {
        Self { id: new_id(), ..self.clone() }
    }

    /// The authenticated caller.
    pub fn caller(&mut self, caller: impl AsRef<str>) -> &mut Self {
        self.set(vocab::CALLER, text(caller.as_ref()))
    }

    /// The id that the caller gave its message.
    pub fn message_id(&mut self, id: impl AsRef<str>) -> &mut Self {
        self.set(vocab::MESSAGE_ID, text(id.as_ref()))
    }

    /// The id of the task.
    pub fn task(&mut self, id: impl AsRef<str>) -> &mut Self {
        self.set(vocab::TASK, text(id.as_ref()))
    }

    /// The request's words, and the model that translated them if the grammar did not.
    pub fn words(&mut self, words: impl AsRef<str>, translator: Option<&str>) -> &mut Self {
        self.set(vocab::WORDS, text(words.as_ref()));
        self.set(vocab::TRANSLATED_BY, text(translator.unwrap_or(GRAMMAR)))
    }

    /// Prose that came beside the request, and was not acted on.
    pub fn remark(&mut self, remark: impl AsRef<str>) -> &mut Self {
        self.set(vocab::REMARK, text(remark.as_ref()))
    }

    /// One of the nine names, or a type IRI.
    pub fn action(&mut self, action: impl AsRef<str>) -> &mut Self {
        self.set(vocab::ACTION, iri_or_text(action.as_ref()))
    }

    /// What the action is aimed at.
    pub fn target(&mut self, iri: impl AsRef<str>) -> &mut Self {
        self.set(vocab::TARGET, iri_or_text(iri.as_ref()))
    }

    /// Whom access is to be given to, or taken from.
    pub fn recipient(&mut self, iri: impl AsRef<str>) -> &mut Self {
        self.set(vocab::RECIPIENT, iri_or_text(iri.as_ref()))
    }

    /// The modes of that access.
    pub fn modes(&mut self, modes: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.set_all(vocab::MODE, modes.into_iter().map(|mode| text(mode.as_ref())))
    }

    /// The documents that were read to make the reply.
    pub fn sources(&mut self, iris: impl IntoIterator<Item = impl Into<String>>) -> &mut Self {
        self.sources = iris.into_iter().map(Into::into).collect();
        self
    }

    /// What the caller is warned of. Past the first hundred, warnings are only counted.
    pub fn warnings(&mut self, warnings: &[String]) -> &mut Self {
        let more = warnings.len().saturating_sub(MOST_WARNINGS);
        let more = (more > 0).then(|| format!("{more} further warnings are not recorded."));
        let kept = warnings.iter().take(MOST_WARNINGS).chain(&more);
        self.set_all(vocab::WARNING, kept.map(|warning| text(warning)))
    }

    /// The capability that the request was routed to.
    pub fn capability(&mut self, iri: impl AsRef<str>) -> &mut Self {
        self.set(vocab::CAPABILITY, iri_or_text(iri.as_ref()))
    }

    /// The hash of the protocol that the request came under.
    pub fn protocol(&mut self, hash: &Digest) -> &mut Self {
        self.set_digest(vocab::PROTOCOL_HASH, hash)
    }

    /// The hash of the policy in force.
    pub fn policy(&mut self, hash: &Digest) -> &mut Self {
        self.set_digest(vocab::POLICY_HASH, hash)
    }

    /// The rule that allowed the request, counted from 1.
    pub fn rule(&mut self, number: usize) -> &mut Self {
        self.set(vocab::RULE, Literal::from(number as u64).into())
    }

    /// The rule that came nearest to allowing a request that was denied, counted from 1.
    pub fn nearest_rule(&mut self, number: usize) -> &mut Self {
        self.set(vocab::NEAREST_RULE, Literal::from(number as u64).into())
    }

    /// Notes that the caller asked only what would happen.
    pub fn dry_run(&mut self) -> &mut Self {
        self.set(vocab::DRY_RUN, Literal::from(true).into())
    }

    /// The request as RDF.
    pub fn request(&mut self, envelope: Envelope) -> &mut Self {
        self.request = Some(envelope.bounded());
        self
    }

    /// Keeps only the digest of the request, if it is longer than this.
    pub fn withhold_request_over(&mut self, bytes: usize) -> &mut Self {
        let long = self.request.take_if(|it| it.bytes().is_some_and(|text| text.len() > bytes));
        self.request = long.map(Envelope::withheld).or(self.request.take());
        self
    }

    /// The reply's envelope.
    pub fn reply(&mut self, envelope: Envelope) -> &mut Self {
        self.reply = Some(envelope.bounded());
        self
    }

    /// The digest of what came with the request.
    pub fn request_attachment(&mut self, digest: &Digest) -> &mut Self {
        self.set_digest(vocab::REQUEST_ATTACHMENT, digest)
    }

    /// The digest of what went with the reply.
    pub fn reply_attachment(&mut self, digest: &Digest) -> &mut Self {
        self.set_digest(vocab::REPLY_ATTACHMENT, digest)
    }

    /// The PROV-O record of the run.
    pub fn lineage(&mut self, lineage: &Lineage) -> &mut Self {
        self.lineage = Some(lineage.clone());
        self
    }

    /// Ends the call now, and signs its receipt.
    pub fn sign(&self, outcome: Outcome, key: &SigningKey) -> Result<Receipt, ReceiptError> {
        let started = time_of_id(&self.id).unwrap_or_default();
        let summary = Summary {
            id: self.id.clone(),
            started,
            // The wall clock can step back.
            ended: Utc::now().trunc_subsecs(6).max(started),
            caller: self.get(vocab::CALLER).map(str::to_owned),
            action: self.get(vocab::ACTION).map(str::to_owned),
            target: self.get(vocab::TARGET).map(str::to_owned),
            outcome: outcome.name(self.get(vocab::DRY_RUN).is_some()).to_owned(),
        }
        .as_stored();
        let key_id = key.public().id();
        let graph = self.graph(&summary, &outcome, key_id);
        let hash = hash_of(&graph)?;
        let signed = Signed {
            hash,
            key_id: key_id.to_owned(),
            signature: key.sign(&hash.to_string()),
            turtle: write::turtle(&graph, &self.prefixes()),
        };
        Ok(Receipt { summary, signed })
    }

    fn graph(&self, summary: &Summary, outcome: &Outcome, key_id: &str) -> Graph {
        let root = NamedNode::new_unchecked([vocab::ID_PREFIX, &self.id].concat());
        let mut graph = GraphBuilder::with_capacity(USUAL_TRIPLES);
        graph
            .add(&root, rdf::TYPE, vocab::RECEIPT)
            .add(&root, vocab::RECEIPT_VERSION, LiteralRef::new_simple_literal(vocab::VERSION))
            .add(&root, vocab::KEY_ID, LiteralRef::new_simple_literal(key_id))
            .add(&root, vocab::RECEIVED_AT, &time(summary.started))
            .add(&root, prov::GENERATED_AT_TIME, &time(summary.ended))
            .add(&root, vocab::OUTCOME, LiteralRef::new_simple_literal(&summary.outcome));
        if let Outcome::Error { message, .. } = outcome {
            graph.add(&root, vocab::ERROR, &text(message));
        }
        for (property, value) in &self.facts {
            graph.add(&root, *property, value);
        }
        for source in &self.sources {
            graph.add(&root, vocab::SOURCE, &iri_or_text(source));
        }
        for (property, name, envelope) in
            [(vocab::REQUEST, "#request", &self.request), (vocab::REPLY, "#reply", &self.reply)]
        {
            if let Some(envelope) = envelope {
                let node = NamedNode::new_unchecked([root.as_str(), name].concat());
                envelope.write(node.as_ref(), graph.add(&root, property, &node));
            }
        }
        if let Some(lineage) = &self.lineage {
            graph.add(&root, vocab::LINEAGE, &lineage.execution());
            for triple in &lineage.triples() {
                graph.insert(triple);
            }
        }
        graph.build()
    }

    /// The nodes of the lineage share a long start, which would be a sixth of the text.
    fn prefixes(&self) -> Prefixes {
        let execution = self.lineage.as_ref().map(Lineage::execution);
        match execution.as_ref().and_then(|iri| iri.as_str().rsplit_once(':')) {
            Some((run, _)) => PREFIXES.clone().with("run", [run, ":"].concat()),
            None => PREFIXES.clone(),
        }
    }

    pub(super) fn set(&mut self, property: NamedNodeRef<'static>, value: Term) -> &mut Self {
        self.set_all(property, [value])
    }

    fn set_all(
        &mut self,
        property: NamedNodeRef<'static>,
        values: impl IntoIterator<Item = Term>,
    ) -> &mut Self {
        self.facts.retain(|(other, _)| *other != property);
        self.facts.extend(values.into_iter().map(|value| (property, value)));
        self
    }

    fn set_digest(&mut self, property: NamedNodeRef<'static>, digest: &Digest) -> &mut Self {
        self.set(property, Literal::from(digest.to_string()).into())
    }

    /// What the receipt is found under, beside its summary.
    #[cfg(feature = "sql")]
    pub(crate) fn message_id_and_sources(&self) -> (Option<&str>, &[String]) {
        (self.get(vocab::MESSAGE_ID), &self.sources)
    }

    pub(super) fn get(&self, property: NamedNodeRef<'_>) -> Option<&str> {
        let (_, value) = self.facts.iter().find(|(other, _)| *other == property)?;
        Some(super::details::text_of(value.as_ref()))
    }
}

pub(super) fn text(text: &str) -> Term {
    if text.len() <= LONGEST_TEXT {
        return Literal::from(text).into();
    }
    let start: String = text.chars().take(1024).collect();
    Literal::from(format!("{start}… ({} bytes, {})", text.len(), Digest::of_bytes(text))).into()
}

fn iri_or_text(value: &str) -> Term {
    match NamedNodeRef::new(value) {
        Ok(iri) if value.len() <= LONGEST_TEXT => iri.into(),
        _ => text(value),
    }
}

pub(super) fn time(time: DateTime<Utc>) -> Literal {
    Literal::new_typed_literal(time.to_rfc3339_opts(SecondsFormat::AutoSi, true), xsd::DATE_TIME)
}
