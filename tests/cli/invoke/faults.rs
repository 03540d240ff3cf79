//! Services and inputs that would lead a careless agent to a wrong answer.

use std::net::TcpListener;

use http::StatusCode;
use serde_json::{Value, json};
use symbolon_agent::vocab::{eska, symbolon};
use symbolon_rdf::vocab::{prov, sh};
use symbolon_rdf::{Digest, GraphBuilder};

use super::garden::{ALMANAC_URL, Garden, NAMESPACE, TOMATO};
use super::mock::Mock;
use super::values;
use crate::support::Run;

fn garden_with(service: &str) -> Garden {
    let garden = Garden::new();
    garden.move_service(ALMANAC_URL, service);
    garden
}

fn replying(reply: Value) -> Mock {
    Mock::start(move |_, _| reply.to_string())
}

#[test]
fn a_broken_continuity_fails_and_is_recorded() {
    let service = replying(json!({ "skill": "urn:other", "link": "urn:other", "kinds": [] }));
    let garden = garden_with(&service.url);
    let run = garden.invoke("Identification", TOMATO).exits(3).on_stderr("continuity is broken");
    assert_eq!(run.stdout, "");
    let lineage = garden.lineage();
    assert_eq!(values(&lineage, symbolon::OUTCOME), ["failed"]);
    assert_eq!(values(&lineage, symbolon::ENDPOINT), [format!("{}/plants/kinds", service.url)]);
    assert_eq!(values(&lineage, prov::STARTED_AT_TIME).len(), 1);
    assert!(values(&lineage, eska::GENERATES_RESULT).is_empty());
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = replying(json!({}));
    for status in [StatusCode::FOUND, StatusCode::TEMPORARY_REDIRECT] {
        let location = elsewhere.url.clone();
        let service = Mock::start(move |_, _| (status, [("location", location.clone())]));
        garden_with(&service.url)
            .invoke("Identification", TOMATO)
            .exits(3)
            .on_stderr("not followed");
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_remote_context_is_not_fetched() {
    let context = replying(json!({ "@context": { "@vocab": sh::NAMESPACE } }));
    let service = replying(json!({
        "skill": format!("{NAMESPACE}Assessment"),
        "link": sh::CONFORMS.as_str(),
        "verdict": { "@context": context.url, "@type": "ValidationReport", "conforms": true },
    }));
    garden_with(&service.url)
        .invoke("Assessment", "samples/south-bed.ttl")
        .exits(3)
        .on_stderr("context");
    assert!(context.requests().is_empty());
}

#[test]
fn a_silent_or_endless_service_is_given_up_on() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let garden = garden_with(&format!("http://{}", silent.local_addr().unwrap()));
    let run = Run::of(garden.command("Identification", TOMATO).args(["--timeout", "100ms"]));
    run.exits(3).on_stderr("100ms");

    let endless = Mock::start(|_, _| " ".repeat(9 << 20));
    garden_with(&endless.url).invoke("Identification", TOMATO).exits(3).on_stderr("limit");
}

#[test]
fn an_edited_file_is_another_run_with_another_hash() {
    let garden = Garden::new();
    let _almanac = garden.start_almanac();
    let mut merged = GraphBuilder::new();
    for (sample, code) in [("samples/south-bed.ttl", 0), ("samples/shady-bed.ttl", 1)] {
        let content = garden.0.read(sample);
        garden.0.write("in.ttl", &content);
        garden.invoke("Assessment", "in.ttl").exits(code);
        let hashes = values(&garden.lineage(), symbolon::CONTENT_HASH);
        for content in
            [content, garden.0.read("architecture.ttl"), garden.0.read("deployments.ttl")]
        {
            assert!(hashes.contains(&Digest::of_bytes(content).to_string()));
        }
        merged.merge(&garden.lineage());
    }
    let merged = merged.build();
    let verdicts: Vec<_> = merged.triples_of(sh::CONFORMS).collect();
    assert!(verdicts.len() == 2 && verdicts[0].subject != verdicts[1].subject);
}

#[test]
fn data_cannot_pass_unchecked_in_silence() {
    let garden = Garden::new();
    let _almanac = garden.start_almanac();
    garden.0.write("named.trig", format!("<urn:g> {{ <urn:bed> a <{NAMESPACE}Bed> }}"));
    garden.invoke("Assessment", "named.trig").exits(1);

    garden.0.write("typo.ttl", format!("<urn:bed> a <{NAMESPACE}Bedd> ."));
    let run = garden.invoke("Assessment", "typo.ttl").exits(0);
    assert_eq!(run.stderr.matches("nothing was checked").count(), 1, "{run:?}");
    assert_eq!(run.json()["semanticResult"]["focusNodes"], 0);
}

#[test]
fn a_root_class_and_an_unknown_one_get_different_answers() {
    let garden = Garden::new();
    let _almanac = garden.start_almanac();
    let root = garden.invoke("Identification", &TOMATO.replace("Tomato", "Plant")).exits(0);
    assert_eq!(root.json()["semanticResult"]["values"], json!([]));
    garden.invoke("Identification", &TOMATO.replace("Tomato", "Triffid")).exits(1).on_stderr("404");
    assert_eq!(values(&garden.lineage(), symbolon::OUTCOME), ["failed"]);
}

#[test]
fn relative_iris_do_not_tell_the_service_where_the_file_lies() {
    let garden = Garden::new();
    let _almanac = garden.start_almanac();
    garden.0.write("in.ttl", format!("<#bed> a <{NAMESPACE}Bed> ."));
    let run = garden.invoke("Assessment", "in.ttl").exits(1).on_stderr("relative IRIs");
    assert!(run.stdout.contains("https://input.invalid/#bed"), "{run:?}");

    let run = Run::of(garden.command("Assessment", "in.ttl").args(["--base", "urn:plan"])).exits(1);
    assert!(run.stdout.contains("urn:plan#bed") && run.stderr.is_empty(), "{run:?}");
}

#[test]
fn a_hosted_service_that_declines_is_named_by_its_iri() {
    let run = Garden::new().0.run(&["ask", "--local", ".", "identify plant:Triffid"]);
    let run = run.on_stderr("garden:Almanac answered 404");
    assert!(!run.stderr.contains("/plants/kinds"), "{run:?}");
}
