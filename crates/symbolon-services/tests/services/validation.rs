//! Validation, and the graphs that requests carry.

use serde_json::{Value, json};
use symbolon_rdf::Limits;
use symbolon_services::{Services, ValidationOptions};

use crate::support::{assert_fails, call, iri, start};

pub const SHAPES: &str =
    ":BookShape sh:targetClass :Book ; sh:property [ sh:path :author ; sh:minCount 1 ] .";

fn services() -> Services {
    start(|host, files| host.shapes(files.prefixed("shapes.ttl", SHAPES))).unwrap()
}

async fn check(records: Value) -> (Value, Value) {
    let (status, reply) = call(&services(), "POST", "/v1/check", json!({"records": records})).await;
    assert_eq!(status, 200, "{reply}");
    let mut nodes = reply["verdict"].as_array().unwrap().iter();
    let conforms = nodes.find_map(|node| node.get("http://www.w3.org/ns/shacl#conforms")).unwrap();
    (conforms[0]["@value"].to_string().replace('"', "").into(), reply["focusNodes"].clone())
}

#[tokio::test]
async fn the_report_comes_with_the_number_of_focus_nodes() {
    let credited = json!({"@type": iri("Book"), iri("author"): "Anonymous"});
    assert_eq!(check(json!([credited, credited])).await, (json!("true"), json!(2)));
    assert_eq!(check(json!({"@type": iri("Book")})).await, (json!("false"), json!(1)));
    assert_eq!(check(json!({"@type": iri("Boook")})).await, (json!("true"), json!(0)));
}

#[tokio::test]
async fn a_named_graph_hides_nothing() {
    let records = json!({"@id": "urn:shelf:1", "@graph": [{"@type": iri("Book")}]});
    assert_eq!(check(records).await, (json!("false"), json!(1)));
}

#[tokio::test]
async fn a_bad_request_gets_a_named_client_error() {
    let deep = format!(r#"{{"records": {}1{}}}"#, r#"{"urn:p":"#.repeat(5000), "}".repeat(5000));
    let cases = [
        ("{", 400, "invalid-json"),
        ("nothing", 400, "invalid-json"),
        ("[]", 400, "request-must-be-json-object"),
        ("", 400, "missing-jsonld-data"),
        (r#"{"records": "<a> <b> <c> ."}"#, 400, "missing-jsonld-data"),
        (r#"{"records": []}"#, 422, "invalid-rdf-input"),
        (r#"{"records": {"urn:p": {"\u0040context": {}, "urn:q": 1}}}"#, 422, "invalid-rdf-input"),
        (r#"{"records": {"@id": "urn:b", "@reverse": 5}}"#, 422, "invalid-rdf-input"),
        (
            r#"{"records": [{"@id": "b1", "@type": "urn:T"}, {"@type": "urn:T"}]}"#,
            422,
            "invalid-rdf-input",
        ),
        (r#"{"records": {"@type": "urn:T", "title": "dropped"}}"#, 422, "invalid-rdf-input"),
        (&deep, 422, "limit"),
    ];
    let services = services();
    for (body, status, code) in cases {
        let (found, reply) = call(&services, "POST", "/v1/check", body).await;
        assert_eq!((found, &reply["error"]), (status, &json!(code)), "{body:.80}: {reply}");
    }
}

#[tokio::test]
async fn a_large_body_is_refused_by_name() {
    let mut limits = Limits::peer();
    limits.data_bytes = 100;
    let services = start(|host, files| host.shapes(files.prefixed("s.ttl", SHAPES)).limits(limits));
    let (status, reply) = call(&services.unwrap(), "POST", "/v1/check", " ".repeat(101)).await;
    assert_eq!((status, &reply["error"]), (413, &json!("limit")));
}

#[test]
fn shapes_that_could_never_fail_stop_the_start() {
    let with = |shapes: &str| start(|host, files| host.shapes(files.prefixed("s.ttl", shapes)));
    assert_fails(with(":a :b :c ."), "no SHACL shape");
    assert_fails(with(&SHAPES.replace('1', "'one'")), "minCount");
}

#[tokio::test]
async fn the_settings_of_the_command_apply() {
    let mut options = ValidationOptions::default();
    (options.lenient, options.advanced) = (true, true);
    let imported = ":Book a owl:Class, sh:NodeShape ;
        sh:rule [ sh:subject sh:this ; sh:predicate :shelf ; sh:object :A ] ;
        sh:property [ sh:path :shelf ; sh:maxCount 0 ] .";
    let services = start(|host, files| {
        host.shapes(files.prefixed("s.ttl", "[] owl:imports <https://library.example/more#> ."))
            .import("https://library.example/more", files.prefixed("more.ttl", imported))
            .shapes_ontology(files.prefixed("o.ttl", ":Novel rdfs:subClassOf :Book ."))
            .validation(options)
    });
    let services = services.unwrap();
    let request = json!({"records": {"@type": iri("Novel")}});
    let (_, reply) = call(&services, "POST", "/v1/check", request).await;
    assert_eq!((&reply["focusNodes"], &reply["passes"]), (&json!(1), &json!(false)), "{reply}");

    let repeated = r#"{"records": {"@type": "urn:T", "urn:p": 1, "urn:p": 2}}"#;
    assert_eq!(call(&services, "POST", "/v1/check", repeated).await.0, 422);
}

#[tokio::test]
async fn a_report_too_large_for_a_reply_is_cut_and_keeps_its_verdict() {
    let mut limits = Limits::peer();
    limits.data_bytes = 20_000;
    let records = json!({"records": vec![json!({"@type": iri("Book")}); 200]});
    let cut = start(|host, files| host.shapes(files.prefixed("s.ttl", SHAPES)).limits(limits));
    let (status, reply) = call(&cut.unwrap(), "POST", "/v1/check", &records).await;
    assert_eq!((status, &reply["focusNodes"]), (200, &json!(200)), "{reply}");
    assert!(reply["warnings"][0].as_str().unwrap().contains("only the first"));
    assert!(reply["verdict"].to_string().contains(r#""@value":"false""#));

    // Results that do not count may come ahead of one that does.
    let (mild, mut options) = (
        SHAPES.replace("; sh:min", "; sh:severity sh:Info ; sh:min"),
        ValidationOptions::default(),
    );
    options.fail_on = "violation".parse().unwrap();
    let unsure = start(|host, files| {
        host.shapes(files.prefixed("s.ttl", &mild)).limits(limits).validation(options)
    });
    let (status, reply) = call(&unsure.unwrap(), "POST", "/v1/check", &records).await;
    assert_eq!((status, &reply["error"]), (422, &json!("limit")));
}
