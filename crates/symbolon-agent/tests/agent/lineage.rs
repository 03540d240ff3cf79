//! What a run leaves behind.

use serde_json::json;
use symbolon_agent::vocab::{eska, symbolon};
use symbolon_agent::{Binding, CallError, Effect, Entity, Lineage, Reply};
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{dcterms, prov};
use symbolon_rdf::{Digest, Graph};

use crate::support::{Fixture, Service, iri};

fn record(end: impl FnOnce(&mut Lineage)) -> Graph {
    let mut lineage = Lineage::start();
    lineage
        .set_provenance(Fixture::new().bind(&Service::answering(json!([]))).unwrap().provenance());
    lineage.set_input(Entity::new("in.ttl", Digest::of_bytes("content")));
    end(&mut lineage);
    lineage.triples().into_iter().collect()
}

fn values(graph: &Graph, property: NamedNodeRef<'_>) -> Vec<String> {
    let text = |term: TermRef<'_>| graph.text(graph.id(term).unwrap()).to_owned();
    graph.triples_of(property).map(|triple| text(triple.object)).collect()
}

#[test]
fn a_success_names_operation_endpoint_times_and_hashes() {
    let graph = record(|lineage| lineage.succeed(&Reply::new("").with_values([iri("v")])));
    assert_eq!(values(&graph, symbolon::OUTCOME), ["succeeded"]);
    assert_eq!(values(&graph, symbolon::OPERATION), ["urn:t:Op"]);
    assert_eq!(values(&graph, symbolon::ENDPOINT), ["http://service.test/v1/ask"]);
    assert_eq!(values(&graph, symbolon::CONTINUITY_ATTESTED), ["false"]);
    assert_eq!(values(&graph, dcterms::HAS_PART), ["urn:t:v"]);
    assert!(values(&graph, prov::STARTED_AT_TIME)[0] <= values(&graph, prov::ENDED_AT_TIME)[0]);
    let hashes = ["content", "urn:t:v\n"].map(|content| Digest::of_bytes(content).to_string());
    assert_eq!(values(&graph, symbolon::CONTENT_HASH), hashes);
    assert!(
        graph
            .iter()
            .all(|triple| !triple.subject.is_blank_node() && !triple.object.is_blank_node())
    );
}

#[test]
fn a_failure_has_an_execution_and_no_result() {
    let failed = |effect| {
        record(|lineage| lineage.fail(&CallError::bad_reply("why").with_effect(effect), false))
    };
    let graph = failed(Effect::Ran);
    assert_eq!(values(&graph, symbolon::OUTCOME), ["failed"]);
    assert_eq!(values(&graph, symbolon::ERROR_MESSAGE), ["why"]);
    assert_eq!(values(&graph, symbolon::ACTION_RAN), ["true"]);
    assert_eq!(values(&graph, eska::EXECUTES_CAPABILITY), ["urn:t:Cap"]);
    assert!(values(&graph, eska::GENERATES_RESULT).is_empty());
    assert_eq!(values(&failed(Effect::Unknown), symbolon::OUTCOME), ["unknown"]);
}

#[test]
fn private_content_leaves_only_its_hash() {
    let reply = Reply::new("").with_values([iri("diary")]).with_warning("diary is long").private();
    let graph = record(|lineage| lineage.succeed(&reply));
    assert!(graph.iter().all(|triple| !triple.to_string().contains("diary")));
    assert_eq!(values(&graph, symbolon::CONTENT_HASH).len(), 2);
}

#[test]
fn equal_runs_have_different_identities() {
    assert_ne!(Lineage::start().execution(), Lineage::start().execution());
}
