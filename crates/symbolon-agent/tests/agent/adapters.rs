//! The adapters of Knowledge Services, and one from outside the crate.

use serde_json::{Value, json};
use symbolon_agent::{
    Adapter, Adapters, CallError, Effect, HttpBinding, Input, InputKind, Interpretation, Reply,
};
use symbolon_rdf::Limits;

use crate::support::{Fixture, Service, fails_with, iri};

#[tokio::test]
async fn iri_list_takes_any_valid_iri_and_keeps_the_order() {
    let values = json!(["urn:t:b", "tag:example.org,2026:a", "https://example.org/é"]);
    let found = Fixture::new().on_iri(&Service::answering(values.clone())).await.unwrap();
    assert_eq!(
        json!(found.reply.values.iter().map(|iri| iri.as_str()).collect::<Vec<_>>()),
        values
    );
    for result in [json!(["http://bad iri"]), json!(["relative"]), json!([1]), json!("urn:t:a")] {
        fails_with(Fixture::new().on_iri(&Service::answering(result)).await, "IRI");
    }
}

async fn validate(report: Value) -> Result<Interpretation, CallError> {
    let result =
        json!({ "@context": { "@vocab": "http://www.w3.org/ns/shacl#" }, "@graph": report });
    Fixture::for_graphs("rdf-jsonld-shacl-report")
        .on_graph(&Service::answering(result), ":a :b :c .")
        .await
}

fn report(conforms: Value, results: usize) -> Value {
    json!({ "@type": "ValidationReport", "conforms": conforms, "result": vec![json!({ "@type": "ValidationResult" }); results] })
}

#[tokio::test]
async fn a_report_gives_its_verdict_and_count() {
    for (conforms, results) in [(true, 0), (false, 2)] {
        let found = validate(report(json!(conforms), results)).await.unwrap();
        assert_eq!(found.reply.conforms, Some(conforms));
        assert_eq!(found.fields["validationResultCount"], results);
        assert_eq!(found.reply.attachment.unwrap().media_type(), "text/turtle");
    }
}

#[tokio::test]
async fn a_report_with_no_single_reading_is_an_error() {
    for (report, problem) in [
        (report(json!("false"), 0), "not a boolean"),
        (report(json!([true, false]), 0), "contradicts itself"),
        (report(json!(true), 1), "contradicts itself"),
        (report(json!(false), 0), "contradicts itself"),
        (
            json!({ "@type": "ValidationReport", "conforms": true, "result": {} }),
            "contradicts itself",
        ),
        (report(json!([]), 0), "no sh:conforms"),
        (json!([report(json!(true), 0), report(json!(true), 0)]), "2 sh:ValidationReport"),
        (json!([]), "0 sh:ValidationReport"),
        (
            json!({ "@context": "http://service.test/context", "@type": "ValidationReport" }),
            "context",
        ),
        (json!({ "@id": "urn:t:g", "@graph": report(json!(true), 0) }), "graph"),
    ] {
        assert_eq!(fails_with(validate(report).await, problem).effect(), Effect::Ran);
    }
}

#[tokio::test]
async fn rdf_graph_sends_and_reads_json_ld() {
    let result = json!([{ "@id": "urn:t:d", "urn:t:rel": [{ "@id": "urn:t:e" }] }]);
    let (fixture, service) = (Fixture::for_graphs("rdf-graph"), Service::answering(result.clone()));
    let found = fixture.on_graph(&service, ":a :b :c .").await.unwrap();
    assert_eq!(
        service.received(),
        json!({ "q": [{ "@id": "urn:t:a", "urn:t:b": [{ "@id": "urn:t:c" }] }] })
    );
    assert_eq!((&found.fields["graph"], &found.fields["tripleCount"]), (&result, &json!(1)));

    fails_with(fixture.on_graph(&service, "").await, "no triples");
    fails_with(fixture.on_iri(&service).await, "takes a graph");
    assert_eq!(service.requests().len(), 1);
}

struct Shout;

impl Adapter for Shout {
    fn takes(&self) -> InputKind {
        InputKind::Iri
    }

    fn encode(&self, input: Input<'_>, _: &Limits) -> Result<Value, CallError> {
        Ok(input.iri()?.as_str().to_uppercase().into())
    }

    fn decode(&self, result: Value, _: &Limits) -> Result<Interpretation, CallError> {
        Ok(Interpretation::new(Reply::new(result.to_string())))
    }
}

#[tokio::test]
async fn the_model_chooses_a_registered_adapter_by_key() {
    let (fixture, service) =
        (Fixture::new().edit("iri-list", "shout"), Service::answering(json!(7)));
    let adapters = Adapters::standard().with("shout", |_| Ok(Shout));
    let (contract, deployment) = (fixture.contract().unwrap(), fixture.deployment().unwrap());
    let binding = HttpBinding::new(contract, deployment, &adapters, service.clone()).unwrap();
    assert_eq!(binding.invoke(Input::Iri(iri("x").as_ref())).await.unwrap().reply.summary, "7");
    assert_eq!(service.received(), json!({ "q": "URN:T:X" }));
}

#[tokio::test]
async fn a_large_graph_reaches_a_remote_service_whole() {
    let numbers: Vec<_> = (0..12_000).map(|n| n.to_string()).collect();
    let service = Service::answering(json!([]));
    let graph = format!(":a :b {} .", numbers.join(","));
    Fixture::for_graphs("rdf-graph").on_graph(&service, &graph).await.unwrap();
    let received = service.received();
    let nodes = received["q"].as_array().unwrap().iter();
    assert_eq!(nodes.map(|node| node["urn:t:b"].as_array().unwrap().len()).sum::<usize>(), 12_000);
}

#[tokio::test]
async fn a_reply_s_values_are_counted_as_it_is_read() {
    let mut limits = Limits::peer();
    limits.data_triples = 100;
    let service = Service::answering(json!(vec![json!({}); 20]));
    let binding = Fixture::new().bind(&service).unwrap().with_limits(limits);
    let error =
        fails_with(binding.invoke(Input::Iri(iri("x").as_ref())).await, "100 values in JSON");
    assert_eq!(error.effect(), Effect::Ran);
}
