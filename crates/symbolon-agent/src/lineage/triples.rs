//! Lineage as RDF.

use chrono::{DateTime, SecondsFormat, Utc};
use symbolon_rdf::oxrdf::{Literal, NamedNode, NamedNodeRef, Term, Triple};
use symbolon_rdf::vocab::{dcterms, prov, rdf, sh, xsd};

use super::{Entity, Finding, Lineage, Outcome, Provenance};
use crate::Effect;
use crate::vocab::{eska, symbolon};

/// Enough for a run with one input, two models and a few values.
const USUAL_TRIPLES: usize = 64;

pub(super) fn of(lineage: &Lineage) -> Vec<Triple> {
    let mut record = Record { lineage, triples: Vec::with_capacity(USUAL_TRIPLES) };
    let execution = lineage.execution();
    record.types(&execution, [eska::EXECUTION, prov::ACTIVITY]);
    record.add(&execution, prov::STARTED_AT_TIME, time(lineage.started));
    if let Some(provenance) = &lineage.provenance {
        record.route(&execution, provenance);
    }
    if let Some(input) = &lineage.input {
        record.used(&execution, lineage.node("input"), input);
    }
    if let Some((ended, outcome)) = &lineage.end {
        record.add(&execution, prov::ENDED_AT_TIME, time(*ended));
        match outcome {
            Outcome::Succeeded(finding) => {
                record.add(&execution, symbolon::OUTCOME, Literal::from("succeeded"));
                let result = record.result(&execution, finding);
                record.verification(&execution, &result, finding.attested, *ended);
            }
            Outcome::Failed { code, message, effect } => {
                record.failure(&execution, code, message, *effect);
            }
        }
    }
    record.triples
}

struct Record<'a> {
    lineage: &'a Lineage,
    triples: Vec<Triple>,
}

impl Record<'_> {
    fn route(&mut self, execution: &NamedNode, provenance: &Provenance) {
        self.each(execution, eska::EXECUTES_CAPABILITY, provenance.capability.clone());
        self.each(execution, prov::USED, provenance.used.iter().cloned());
        self.each(execution, symbolon::OPERATION, provenance.operation.clone());
        let endpoint = provenance.endpoint.as_ref();
        let endpoint = endpoint.map(|url| Literal::new_typed_literal(url, xsd::ANY_URI));
        self.each(execution, symbolon::ENDPOINT, endpoint);
        self.models(execution, "architecture", &provenance.architecture);
        self.models(execution, "deployment-model", &provenance.deployment_model);
        if let Some(agent) = &provenance.agent {
            self.add(execution, prov::WAS_ASSOCIATED_WITH, agent.clone());
            self.types(agent, [prov::SOFTWARE_AGENT]);
            self.texts(agent, dcterms::TITLE, &provenance.agent_title);
            self.texts(agent, dcterms::IDENTIFIER, &provenance.agent_identifier);
        }
    }

    fn models(&mut self, execution: &NamedNode, role: &str, files: &[Entity]) {
        for (index, file) in files.iter().enumerate() {
            let node = match index {
                0 => self.lineage.node(role),
                _ => self.lineage.node(format_args!("{role}-{}", index + 1)),
            };
            self.used(execution, node, file);
        }
    }

    fn used(&mut self, execution: &NamedNode, node: NamedNode, entity: &Entity) {
        self.types(&node, [prov::ENTITY]);
        self.texts(&node, dcterms::IDENTIFIER, [&entity.identifier]);
        self.add(&node, symbolon::CONTENT_HASH, Literal::from(entity.digest.to_string()));
        self.add(execution, prov::USED, node);
    }

    fn result(&mut self, execution: &NamedNode, finding: &Finding) -> NamedNode {
        let Lineage { provenance, input, .. } = self.lineage;
        let result = self.lineage.node("result");
        self.add(execution, eska::GENERATES_RESULT, result.clone());
        self.add(execution, prov::GENERATED, result.clone());
        self.types(&result, [eska::RESULT, prov::ENTITY]);
        self.add(&result, prov::WAS_GENERATED_BY, execution.clone());
        let input = input.as_ref().map(|_| self.lineage.node("input"));
        self.each(&result, prov::WAS_DERIVED_FROM, input);
        let relation = provenance.as_ref().and_then(|provenance| provenance.relation.clone());
        self.each(&result, dcterms::RELATION, relation);
        self.add(&result, symbolon::CONTENT_HASH, Literal::from(finding.digest.to_string()));
        self.each(&result, dcterms::HAS_PART, finding.values.iter().cloned());
        self.texts(&result, symbolon::WARNING, &finding.warnings);
        if let Some(conforms) = finding.conforms {
            self.types(&result, [sh::VALIDATION_REPORT]);
            self.add(&result, sh::CONFORMS, Literal::from(conforms));
        }
        result
    }

    fn verification(
        &mut self,
        execution: &NamedNode,
        result: &NamedNode,
        attested: bool,
        ended: DateTime<Utc>,
    ) {
        let verification = self.lineage.node("verification");
        self.types(&verification, [eska::VERIFICATION, prov::ACTIVITY]);
        self.add(&verification, eska::VERIFIES_EXECUTION, execution.clone());
        self.add(&verification, eska::VERIFIES_RESULT, result.clone());
        self.add(&verification, prov::USED, result.clone());
        self.add(&verification, prov::ENDED_AT_TIME, time(ended));
        self.add(&verification, symbolon::CONTINUITY_ATTESTED, Literal::from(attested));
    }

    fn failure(&mut self, execution: &NamedNode, code: &str, message: &str, effect: Effect) {
        let outcome = if code == "outcome-unknown" { "unknown" } else { "failed" };
        self.add(execution, symbolon::OUTCOME, Literal::from(outcome));
        self.add(execution, symbolon::ERROR_CODE, Literal::from(code));
        self.add(execution, symbolon::ERROR_MESSAGE, Literal::from(message));
        if effect != Effect::Unknown {
            self.add(execution, symbolon::ACTION_RAN, Literal::from(effect == Effect::Ran));
        }
    }

    fn add(&mut self, subject: &NamedNode, predicate: NamedNodeRef<'_>, object: impl Into<Term>) {
        self.triples.push(Triple::new(subject.clone(), predicate, object));
    }

    fn each(
        &mut self,
        subject: &NamedNode,
        predicate: NamedNodeRef<'_>,
        objects: impl IntoIterator<Item: Into<Term>>,
    ) {
        for object in objects {
            self.add(subject, predicate, object);
        }
    }

    fn types<const N: usize>(&mut self, subject: &NamedNode, types: [NamedNodeRef<'_>; N]) {
        self.each(subject, rdf::TYPE, types);
    }

    fn texts<'a>(
        &mut self,
        subject: &NamedNode,
        predicate: NamedNodeRef<'_>,
        texts: impl IntoIterator<Item = &'a String>,
    ) {
        self.each(subject, predicate, texts.into_iter().map(Literal::new_simple_literal));
    }
}

fn time(time: DateTime<Utc>) -> Literal {
    Literal::new_typed_literal(time.to_rfc3339_opts(SecondsFormat::Millis, true), xsd::DATE_TIME)
}
