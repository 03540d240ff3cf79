//! SPARQL rules.

use serde_json::{Value, json};
use symbolon_rdf::Limits;
use symbolon_services::{Services, StartError};

use crate::support::{assert_fails, call, iri, start};

pub const RULE: &str = "CONSTRUCT { ?author :wrote ?book } WHERE { ?book :author ?author }";

fn with_rule(rule: &str) -> Result<Services, StartError> {
    let mut limits = Limits::peer();
    limits.steps = 10_000;
    start(|host, files| host.rule(files.prefixed("credits.rq", rule)).limits(limits))
}

async fn apply(rule: &str, records: Value) -> (u16, Value) {
    call(&with_rule(rule).unwrap(), "POST", "/v1/credits", json!({"records": records})).await
}

#[tokio::test]
async fn the_result_is_what_the_rule_constructs() {
    let (_, reply) =
        apply(RULE, json!({"@id": "urn:book:1", iri("author"): {"@id": "urn:author:1"}})).await;
    assert_eq!(
        reply["credits"],
        json!([{"@id": "urn:author:1", iri("wrote"): [{"@id": "urn:book:1"}]}])
    );
    assert_eq!(reply["rel"], iri("wrote"));
    let (status, reply) = apply(RULE, json!({"@type": iri("Book")})).await;
    assert_eq!((status, &reply["credits"]), (200, &json!([])));
}

#[tokio::test]
async fn a_cross_join_meets_the_limit_and_gives_no_part_of_a_result() {
    let rule = "CONSTRUCT { ?a :wrote ?b } WHERE { ?a a :Book . ?b a :Book }";
    let (status, reply) = apply(rule, vec![json!({"@type": iri("Book")}); 200].into()).await;
    assert_eq!((status, &reply["error"]), (422, &json!("limit")));
}

#[tokio::test]
async fn not_exists_costs_a_look_up_for_each_solution() {
    let rule = "CONSTRUCT { ?author :wrote ?book } WHERE { ?book :author ?author
        FILTER NOT EXISTS { ?book :editor ?editor . ?editor a :Ghost } }";
    let records = (0..60).map(|n| {
        let editor = json!({"@type": iri(if n == 0 { "Person" } else { "Ghost" })});
        json!({"@id": format!("urn:book:{n}"), iri("author"): {"@id": "urn:a"}, iri("editor"): editor})
    });
    let (status, reply) = apply(rule, records.collect()).await;
    let credits = json!([{"@id": "urn:a", iri("wrote"): [{"@id": "urn:book:0"}]}]);
    assert_eq!((status, &reply["credits"]), (200, &credits));
}

#[test]
fn only_a_local_construct_is_a_rule() {
    assert_fails(with_rule("SELECT * { ?s ?p ?o }"), "CONSTRUCT");
    assert_fails(with_rule("CONSTRUCT { ?s ?p ?o } FROM :other { ?s ?p ?o }"), "FROM");
    assert_fails(with_rule("CONSTRUCT { ?s ?p ?o } { SERVICE :other { ?s ?p ?o } }"), "SERVICE");
    assert_fails(with_rule("CONSTRUCT {"), "credits.rq");
}
