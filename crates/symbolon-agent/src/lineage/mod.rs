//! The PROV-O record of one run.

mod provenance;
mod triples;

use std::fmt::Display;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use symbolon_rdf::Digest;
use symbolon_rdf::oxrdf::{NamedNode, Triple};
use uuid::Uuid;

pub use provenance::{Entity, Provenance};

use crate::{CallError, Effect, Reply};

/// The lineage of one run, whether it succeeds or fails. Every run has its own identity, and its
/// graph has no blank nodes, so it hashes cheaply and merges safely with others.
///
/// ```
/// use symbolon_agent::{Entity, Lineage, Reply};
/// use symbolon_rdf::Digest;
///
/// let mut lineage = Lineage::start();
/// lineage.set_input(Entity::new("order.ttl", Digest::of_bytes(b"...")));
/// lineage.succeed(&Reply::new("The order is placed."));
/// assert!(lineage.triples().iter().any(|triple| triple.object == lineage.execution().into()));
/// ```
#[derive(Debug, Clone)]
pub struct Lineage {
    id: Uuid,
    started: DateTime<Utc>,
    provenance: Option<Arc<Provenance>>,
    input: Option<Entity>,
    end: Option<(DateTime<Utc>, Outcome)>,
}

#[derive(Debug, Clone)]
enum Outcome {
    Succeeded(Finding),
    Failed { code: String, message: String, effect: Effect },
}

/// What lineage keeps of a reply.
#[derive(Debug, Clone)]
struct Finding {
    values: Vec<NamedNode>,
    digest: Digest,
    conforms: Option<bool>,
    warnings: Vec<String>,
    attested: bool,
}

impl Lineage {
    /// Starts a run now.
    pub fn start() -> Self {
        Self { id: Uuid::now_v7(), started: Utc::now(), provenance: None, input: None, end: None }
    }

    /// The run's identity, which is part of the IRI of each of its nodes.
    pub fn id(&self) -> Uuid {
        self.id
    }

    /// When the run started.
    pub fn started(&self) -> DateTime<Utc> {
        self.started
    }

    /// The `eska:Execution`, to which a receipt adds its own facts.
    pub fn execution(&self) -> NamedNode {
        self.node("execution")
    }

    /// Records the binding that the request was routed to.
    pub fn set_provenance(&mut self, provenance: Arc<Provenance>) {
        self.provenance = Some(provenance);
    }

    /// Records what the result is derived from.
    pub fn set_input(&mut self, input: Entity) {
        self.input = Some(input);
    }

    /// Ends the run with a result. Of a reply that is not storable, only the hash is kept.
    pub fn succeed(&mut self, reply: &Reply) {
        let digest = match &reply.attachment {
            Some(attachment) => attachment.digest(),
            None => {
                let lines: String =
                    reply.values.iter().flat_map(|iri| [iri.as_str(), "\n"]).collect();
                Digest::of_bytes(lines.as_bytes())
            }
        };
        self.finish(Outcome::Succeeded(Finding {
            values: if reply.storable { reply.values.clone() } else { Vec::new() },
            digest,
            conforms: reply.conforms,
            warnings: if reply.storable { reply.warnings.clone() } else { Vec::new() },
            attested: reply.attested,
        }));
    }

    /// Ends the run with a binding's failure.
    pub fn fail(&mut self, error: &CallError, read_only: bool) {
        self.fail_with(error.code(read_only), error, error.effect());
    }

    /// Ends the run with any failure, such as a refusal before the call.
    pub fn fail_with(&mut self, code: &str, message: impl Display, effect: Effect) {
        self.finish(Outcome::Failed { code: code.into(), message: message.to_string(), effect });
    }

    /// The record as RDF. A run that has not ended has no outcome and no end time.
    pub fn triples(&self) -> Vec<Triple> {
        triples::of(self)
    }

    fn finish(&mut self, outcome: Outcome) {
        // The wall clock can step back.
        self.end = Some((Utc::now().max(self.started), outcome));
    }

    fn node(&self, name: impl Display) -> NamedNode {
        NamedNode::new_unchecked(format!("urn:symbolon:run:{}:{name}", self.id))
    }
}
