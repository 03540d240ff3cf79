//! The request that is sent, and which responses count as its answer.

use serde_json::{Value, json};
use symbolon_agent::{CallErrorKind as Kind, Effect, Input, TransportError};
use symbolon_rdf::Limits;

use crate::support::{Fixture, Service, envelope, fails_with, iri};

fn reply_with(field: &str, value: Value) -> Value {
    let mut reply = envelope(json!([]));
    reply[field] = value;
    reply
}

#[tokio::test]
async fn post_sends_the_input_in_the_body() {
    let service = Service::answering(json!([]));
    assert!(Fixture::new().on_iri(&service).await.unwrap().reply.attested);
    let request = &service.requests()[0];
    assert_eq!(
        (request.method().as_str(), request.uri().to_string().as_str()),
        ("POST", "http://service.test/v1/ask")
    );
    assert_eq!(request.headers()["content-type"], "application/json");
    assert_eq!(service.received(), json!({ "q": "urn:t:x" }));
}

#[tokio::test]
async fn get_sends_the_input_in_the_query() {
    let service = Service::answering(json!([]));
    let binding = Fixture::new().edit("POST", "get").bind(&service).unwrap();
    binding.invoke(Input::Iri(iri("a&b=c#d").as_ref())).await.unwrap();
    let request = &service.requests()[0];
    assert_eq!(request.uri(), "http://service.test/v1/ask?q=urn%3At%3Aa%26b%3Dc%23d");
    assert!(request.method() == "GET" && request.body().is_empty());
}

#[test]
fn a_contract_that_cannot_be_carried_out_is_not_bound() {
    for (old, new, problem) in [
        ("POST", "TRACE", "PATCH and DELETE"),
        ("application/json", "text/csv", "not JSON"),
        ("/ask", "/../admin", "under the base URL"),
        ("iri-list", "csv", "none of iri-list, json, rdf-graph, rdf-jsonld-shacl-report"),
        ("eska:capabilityField \"cap\"", "symbolon:jsonContext '{}'", "for the json adapter"),
    ] {
        fails_with(Fixture::new().edit(old, new).bind(&Service::answering(json!([]))), problem);
    }
}

#[tokio::test]
async fn a_reply_that_names_anything_else_breaks_continuity() {
    for (field, role) in [
        ("cap", "capability"),
        ("rel", "relation"),
        ("service", "service"),
        ("operation", "operation"),
        ("input", "input"),
    ] {
        let service = Service::responding(200, reply_with(field, json!("urn:t:Wrong")));
        let error = fails_with(
            Fixture::new().on_iri(&service).await,
            &format!("names the {role} \"urn:t:Wrong\""),
        );
        assert_eq!((error.kind(), error.effect()), (Kind::Continuity, Effect::Ran));
    }
    for (field, right) in
        [("service", "urn:t:Service"), ("operation", "urn:t:Op"), ("input", "urn:t:x")]
    {
        Fixture::new()
            .on_iri(&Service::responding(200, reply_with(field, json!(right))))
            .await
            .unwrap();
    }
}

#[tokio::test]
async fn a_malformed_reply_is_an_error() {
    for (body, problem) in [
        (r#"{"rel": "urn:t:rel", "a": []}"#, "does not name its capability"),
        (r#"{"cap": "urn:t:Cap", "rel": "urn:t:rel"}"#, "no field \"a\""),
        (
            r#"{"cap": "urn:t:Wrong", "cap": "urn:t:Cap", "rel": "urn:t:rel", "a": []}"#,
            "appears twice",
        ),
        ("[]", "not a JSON object"),
        ("<html>", "not usable JSON"),
        (&"[".repeat(100_000), "not usable JSON"),
    ] {
        let error =
            fails_with(Fixture::new().on_iri(&Service::responding(200, body)).await, problem);
        assert_eq!(error.effect(), Effect::Ran);
    }
}

#[tokio::test]
async fn a_status_says_whose_fault_it_is_and_whether_the_action_ran() {
    for (status, code, kind, effect) in [
        (302, "moved", Kind::Upstream, Effect::Unknown),
        (403, "forbidden", Kind::Rejected, Effect::NotRun),
        (404, "class-not-found", Kind::Rejected, Effect::NotRun),
        (404, "not-found", Kind::Upstream, Effect::NotRun),
        (409, "taken", Kind::Conflict, Effect::NotRun),
        (422, "inconsistent-ontology", Kind::Upstream, Effect::NotRun),
        (429, "slow-down", Kind::Limit, Effect::NotRun),
        (500, "broken", Kind::Upstream, Effect::Unknown),
    ] {
        let service = Service::responding(status, json!({ "error": code, "message": "why" }));
        let error = fails_with(Fixture::new().on_iri(&service).await, &format!("{code}: why"));
        assert_eq!((error.kind(), error.effect(), service.requests().len()), (kind, effect, 1));
    }
}

#[tokio::test]
async fn only_a_change_that_may_have_left_has_an_unknown_outcome() {
    for (failure, code) in [
        (TransportError::NotSent("down".into()), "upstream-failed"),
        (TransportError::TimedOut("down".into()), "outcome-unknown"),
    ] {
        let error = fails_with(Fixture::new().on_iri(&Service::giving(Err(failure))).await, "down");
        assert_eq!((error.code(false), error.code(true)), (code, "upstream-failed"));
    }
}

#[tokio::test]
async fn replies_and_quotations_are_capped() {
    let mut limits = Limits::peer();
    limits.data_bytes = 10;
    let binding = Fixture::new().bind(&Service::answering(json!([]))).unwrap().with_limits(limits);
    let error = fails_with(binding.invoke(Input::Iri(iri("x").as_ref())).await, "limit");
    assert_eq!((error.code(true), error.code(false)), ("limit", "upstream-failed"));

    let wordy = Service::responding(400, json!({ "message": "é".repeat(50_000) }));
    assert!(fails_with(Fixture::new().on_iri(&wordy).await, "é…").to_string().len() < 2_100);
}

#[tokio::test]
async fn warnings_reach_the_user_and_an_empty_check_earns_one() {
    let service = Service::responding(200, reply_with("warnings", json!(["an import is missing"])));
    assert_eq!(
        Fixture::new().on_iri(&service).await.unwrap().reply.warnings,
        ["an import is missing"]
    );
    for (count, warnings) in [(0, 1), (3, 0)] {
        let service = Service::responding(200, reply_with("focusNodes", json!(count)));
        let found = Fixture::new().on_iri(&service).await.unwrap();
        assert_eq!(
            (&found.fields["focusNodes"], found.reply.warnings.len()),
            (&json!(count), warnings)
        );
    }
}

#[tokio::test]
async fn only_a_graph_may_come_under_another_of_the_capabilitys_relations() {
    let second = ":Cap eska:producesRelation :second .";
    let naming = |relation| Service::responding(200, reply_with("rel", json!(relation)));
    fails_with(Fixture::new().with(second).on_iri(&naming("urn:t:second")).await, "continuity");
    let mapping = Fixture::for_graphs("rdf-graph").with(second);
    mapping.on_graph(&naming("urn:t:second"), ":a :b :c .").await.unwrap();
    fails_with(mapping.on_graph(&naming("urn:t:third"), ":a :b :c .").await, "continuity");
}
