//! Ordinary JSON services.

use serde_json::json;
use symbolon_agent::{CallErrorKind, Effect, Input};
use symbolon_rdf::oxrdf::NamedNodeRef;

use crate::support::{Fixture, Service, fails_with, iri};

const FIELDS: &str = r#"eska:requestField "q" ; eska:resultField "a" ; eska:relationField "rel" ; eska:capabilityField "cap""#;

fn plain(fixture: Fixture, fields: &str) -> Fixture {
    let context = json!({
        "@base": "https://shop.test/items/",
        "id": "@id",
        "note": "urn:t:note",
        "count": "urn:t:count",
        "due": { "@id": "urn:t:due", "@type": "http://www.w3.org/2001/XMLSchema#date" },
        "price": { "@id": "urn:t:price", "@type": "http://www.w3.org/2001/XMLSchema#decimal" },
        "lines": { "@id": "urn:t:line", "@container": "@set" },
        "item": { "@id": "urn:t:rel", "@type": "@id" },
        "debug": null,
    });
    fixture.edit(FIELDS, &format!("{fields} symbolon:jsonContext '{context}'"))
}

fn for_iris(fields: &str) -> Fixture {
    plain(Fixture::new().edit("iri-list", "json"), &format!("eska:requestField 'q' ; {fields}"))
}

#[tokio::test]
async fn a_reply_gets_its_meaning_from_the_context_and_is_not_attested() {
    let body =
        json!({ "id": "1", "item": "2", "count": 3, "debug": 0, "note": null, "service": "shop" });
    let found = for_iris("").on_iri(&Service::responding(200, body)).await.unwrap();
    assert_eq!(found.reply.values, [NamedNodeRef::new("https://shop.test/items/2").unwrap()]);
    assert_eq!((found.reply.attested, &found.fields["tripleCount"]), (false, &json!(2)));
    let [warning] = &found.reply.warnings[..] else { panic!("{:?}", found.reply.warnings) };
    assert!(warning.contains("service"), "{warning}");
}

#[tokio::test]
async fn prices_and_names_with_spaces_keep_their_meaning() {
    let name = NamedNodeRef::new("https://shop.test/items/a%20b").unwrap();
    let service =
        Service::responding(200, json!({ "id": "c d", "item": "a b", "price": [19.9, 1e21] }));
    let binding =
        for_iris("").edit("POST", "GET").edit("/ask", "/items/{q}").bind(&service).unwrap();
    let found = binding.invoke(Input::Iri(name)).await.unwrap();
    assert_eq!(service.requests()[0].uri().path(), "/v1/items/a%20b");
    assert_eq!(found.reply.values, [name]);
    let graph = found.fields["graph"].to_string();
    assert!(graph.contains("\"19.9\"") && graph.contains("\"1000000000000000000000\""), "{graph}");
}

#[tokio::test]
async fn a_service_may_answer_with_a_status_alone() {
    for status in [201, 202, 204] {
        let found = for_iris("").on_iri(&Service::responding(status, "")).await.unwrap();
        assert_eq!(found.fields["tripleCount"], 0);
    }
}

#[tokio::test]
async fn an_echo_that_the_binding_declares_is_checked() {
    let fixture =
        for_iris("eska:resultField 'a' ; eska:capabilityField 'cap' ; eska:relationField 'rel' ;");
    assert!(
        fixture.on_iri(&Service::answering(json!({ "item": "2" }))).await.unwrap().reply.attested
    );
    let error = fails_with(
        fixture.on_iri(&Service::responding(200, json!({ "a": {} }))).await,
        "capability",
    );
    assert_eq!(error.kind(), CallErrorKind::Continuity);
}

#[tokio::test]
async fn a_reply_cannot_bring_its_own_meaning() {
    let body = json!({ "lines": [{ "@context": { "note": "urn:t:rel" }, "note": "x" }] });
    fails_with(for_iris("").on_iri(&Service::responding(200, body)).await, "@context");
    fails_with(for_iris("").on_iri(&Service::responding(200, "3")).await, "JSON objects");
}

#[tokio::test]
async fn an_input_fills_exactly_one_segment_of_the_path() {
    let service = Service::responding(200, "{}");
    let binding =
        for_iris("").edit("POST", "GET").edit("/ask", "/items/{q}.json").bind(&service).unwrap();
    for input in ["https://shop.test/items/7", "urn:t:../a?b"] {
        binding.invoke(Input::Iri(NamedNodeRef::new(input).unwrap())).await.unwrap();
    }
    let paths: Vec<_> =
        service.requests().iter().map(|request| request.uri().to_string()).collect();
    assert_eq!(
        paths,
        [
            "http://service.test/v1/items/7.json",
            "http://service.test/v1/items/urn%3At%3A..%2Fa%3Fb.json"
        ]
    );
}

#[tokio::test]
async fn every_placeholder_of_the_path_is_filled() {
    let input = "[] :note '{count}/b' ; :count 2 .";
    for (path, sent) in [
        ("/{note}-{count}.json", "/v1/%7Bcount%7D%2Fb-2.json"),
        ("/{count}{count}", "/v1/22?note=%7Bcount%7D%2Fb"),
        ("/{count}/of/{count}/{note}", "/v1/2/of/2/%7Bcount%7D%2Fb"),
    ] {
        let service = Service::responding(200, "{}");
        let fixture = plain(Fixture::for_graphs("json"), "").edit("POST", "GET").edit("/ask", path);
        fixture.on_graph(&service, input).await.unwrap();
        assert_eq!(service.requests()[0].uri().path_and_query().unwrap(), sent);
    }
}

#[tokio::test]
async fn a_placeholder_may_have_any_name_but_needs_a_value() {
    let service = Service::responding(200, "{}");
    let fixture = || plain(Fixture::for_graphs("json"), "").edit("\"count\"", "\"größe cm\"");
    fixture().edit("/ask", "/{größe cm}").on_graph(&service, "[] :count 2 .").await.unwrap();
    assert_eq!(service.requests()[0].uri().path(), "/v1/2");

    let lacking = fixture().edit("/ask", "/{größe cm}-{note}");
    fails_with(lacking.on_graph(&service, "[] :count 2 .").await, "one plain value for \"note\"");
    assert_eq!(service.received(), json!({}));
}

#[tokio::test]
async fn a_graph_is_sent_as_nested_objects_or_as_a_query() {
    let service = Service::responding(201, "{}");
    let order = ":o a :Order ; :note 'ring' ; :due '2026-01-02'^^xsd:date ;
        :line [ :rel <https://shop.test/items/7> ; :count 2.5 ] .";
    plain(Fixture::for_graphs("json"), "").on_graph(&service, order).await.unwrap();
    let lines = json!([{ "item": "7", "count": 2.5 }]);
    assert_eq!(
        service.received(),
        json!({ "id": iri("o").as_str(), "note": "ring", "due": "2026-01-02", "lines": lines })
    );

    let by_get = plain(Fixture::for_graphs("json"), "").edit("POST", "GET");
    by_get.on_graph(&service, "[] :count 1 , 2 .").await.unwrap();
    assert_eq!(service.requests()[1].uri().query(), Some("count=1&count=2"));
    fails_with(by_get.on_graph(&service, order).await, "nested");
}

#[tokio::test]
async fn nothing_in_the_input_is_dropped() {
    let (fixture, service) =
        (plain(Fixture::for_graphs("json"), ""), Service::responding(200, "{}"));
    for (input, problem) in [
        (":o :colour 'red' .", "no key for <urn:t:colour>"),
        (":o :note 'rouge'@fr .", "exactly"),
        (":o :due 'Friday' .", "exactly"),
        (":o :count 0.12345678901234567890 .", "exactly"),
        (":o :count 99999999999999999999 .", "exactly"),
        (":o :note 'a' . :p :note 'b' .", "one tree"),
        (":o :note 'a' . :p :line :p .", "one tree"),
        (":o :line _:l ; :rel _:l .", "one tree"),
        (&(0..100).map(|i| format!(":n{i} :line :n{} .\n", i + 1)).collect::<String>(), "limit"),
    ] {
        fails_with(fixture.on_graph(&service, input).await, problem);
    }
    assert!(service.requests().is_empty());
}

#[test]
fn a_context_is_local_and_checked_when_it_is_bound() {
    let service = Service::responding(200, "{}");
    let fixture = || Fixture::new().edit("iri-list", "json");
    fails_with(fixture().bind(&service), "no symbolon:jsonContext");
    for context in [
        r#""http://service.test/c""#,
        r#"{"@import": "http://service.test/c"}"#,
        r#"{"a": 1}"#,
        "{",
    ] {
        fails_with(
            fixture().with(&format!(":Http symbolon:jsonContext '{context}' .")).bind(&service),
            "unusable",
        );
    }
}

#[tokio::test]
async fn each_method_sends_the_input_where_it_belongs() {
    for (method, target, body) in [
        ("PUT", "/v1/7", r#"{"note":"a b"}"#),
        ("patch", "/v1/7", r#"{"note":"a b"}"#),
        ("DELETE", "/v1/7?note=a+b", ""),
    ] {
        let service = Service::responding(200, "");
        let fixture = plain(Fixture::for_graphs("json"), "eska:resultField 'a' ;");
        let fixture = fixture.edit("POST", method).edit("/ask", "/{count}");
        fixture.on_graph(&service, "[] :count 7 ; :note 'a b' .").await.unwrap();
        let request = &service.requests()[0];
        assert_eq!(request.method().as_str(), method.to_uppercase());
        assert_eq!(request.uri().path_and_query().unwrap(), target);
        assert_eq!(request.body(), body);
    }
}

#[tokio::test]
async fn a_4xx_is_a_refusal_with_its_status_and_body() {
    for (status, body, details) in [
        (401, "Log in", Some(json!("Log in"))),
        (404, "", None),
        (422, r#"{"detail": [1]}"#, Some(json!({ "detail": [1] }))),
        (429, "{}", Some(json!({}))),
    ] {
        let error = for_iris("").on_iri(&Service::responding(status, body)).await.unwrap_err();
        assert_eq!((error.kind(), error.effect()), (CallErrorKind::Rejected, Effect::NotRun));
        assert_eq!((error.status(), error.details()), (Some(status), details.as_ref()));
    }
    let wordy = for_iris("").on_iri(&Service::responding(400, "é".repeat(50_000))).await;
    assert!(wordy.unwrap_err().details().unwrap().to_string().len() < 17_000);
    let outage = for_iris("").on_iri(&Service::responding(503, "{}")).await.unwrap_err();
    assert_eq!((outage.kind(), outage.status()), (CallErrorKind::Upstream, None));
}

#[tokio::test]
async fn repeats_in_a_reply_are_kept_or_refused() {
    for (body, pointer) in [
        (json!({ "lines": [{ "count": [1, 2, 1.0] }] }), "/lines/0/count/2"),
        (json!({ "note": [["a"], ["a"]] }), "/note/1/0"),
        (json!({ "item": ["7", { "id": "7" }] }), "/item/1"),
        (json!([{ "id": "1", "count": 1 }, { "id": "1", "count": 2 }]), "at /1,"),
    ] {
        let error = fails_with(for_iris("").on_iri(&Service::responding(200, body)).await, pointer);
        assert_eq!(error.effect(), Effect::Ran);
    }
    let twins =
        json!({ "lines": [{ "count": 1 }, { "count": 1 }], "debug": [1, 1], "other": [1, 1] });
    let found = for_iris("").on_iri(&Service::responding(200, twins)).await.unwrap();
    assert_eq!(found.fields["tripleCount"], 4);
    let listed = for_iris("").edit("@set", "@list");
    let found = listed.on_iri(&Service::responding(200, json!({ "lines": [1, 1] }))).await.unwrap();
    assert_eq!(found.fields["tripleCount"], 5);
}
