//! What is served, and where, as the model says.

use serde_json::json;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_services::Host;

use crate::rule::RULE;
use crate::support::{Files, MODEL, assert_fails, call, iri, model, start};
use crate::validation::SHAPES;

fn node(local: &str) -> NamedNode {
    NamedNode::new(iri(local)).unwrap()
}

#[tokio::test]
async fn one_host_serves_and_describes_several_capabilities() {
    let services = start(|host, files| {
        host.shapes(files.prefixed("s.ttl", SHAPES)).rule(files.prefixed("r.rq", RULE))
    })
    .unwrap();
    let get = |path| call(&services, "GET", path, "");
    assert_eq!(get("/health").await, (200, json!({"status": "ok", "service": iri("Desk")})));
    assert_eq!(get("/capabilities").await.1.as_array().unwrap().len(), 2);
    assert_eq!(get("/capabilities/record-check").await.1["path"], "/v1/check");
    assert_eq!(get("/v1/check").await, (404, json!({"error": "not-found", "path": "/v1/check"})));
    assert_eq!(get("/v1/genres").await.0, 404);
    assert_eq!(call(&services, "PUT", "/v1/check", "{}").await.0, 405);
}

#[test]
fn files_and_operations_must_fit() {
    assert_fails(start(|host, _| host), "#check> needs shapes");
    assert_fails(start(|host, _| host.service(node("Cafe"))), "no HTTP operation of");
    assert_fails(start(|host, _| host.shapes("absent.ttl")), "absent.ttl");
    assert_fails(start(|host, _| host.rule_for(node("Loans"), "r.rq")), "r.rq has no use");
}

#[test]
fn two_candidates_need_a_choice() {
    let files = Files::new();
    let rule = files.prefixed("r.rq", RULE);
    let model = model(&format!(
        "{MODEL}
        :Annex a eska:KnowledgeService ; eska:exposesCapability :RecordCheck , :Loans ; eska:hasOperation :check , :lend .
        :Loans a eska:SemanticCapability ; eska:inputType :Records ; eska:outputType :Records ; eska:producesRelation :due .
        :lend a eska:ServiceOperation ; eska:realizesCapability :Loans ; eska:hasAccessBinding :creditByPost ."
    ));
    let checker = || Host::new(&model).shapes(files.prefixed("s.ttl", SHAPES));
    assert_fails(checker().start(), "are at POST /v1/check");
    assert_eq!(checker().service(node("Annex")).start().unwrap().operations().count(), 1);

    assert_fails(Host::new(&model).rule(&rule).start(), "could be the rule of any of");
    let lender = Host::new(&model).rule_for(node("Loans"), &rule).start().unwrap();
    assert_eq!(lender.operations().map(|found| &found.iri).collect::<Vec<_>>(), [&node("lend")]);
}
