//! `symbolon parse`.

use axum::{Json, Router, routing};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repository};

const GRANT: &str =
    "share read and write access to https://alice.pod/notes.ttl with https://bob.pod/me";

fn lines(run: &Run) -> Vec<Value> {
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_grant_is_printed_in_every_format() {
    let sandbox = Sandbox::new();
    let parse =
        |format| sandbox.run(&["parse", GRANT, "--base", "urn:x:", "--format", format]).exits(0);
    let mut found = lines(&parse("json")).remove(0);
    let id = found["intent"].as_object_mut().unwrap().remove("id").unwrap();
    let intent = json!({
        "action": "grant", "target": "https://alice.pod/notes.ttl",
        "recipient": "https://bob.pod/me", "modes": ["Read", "Write"],
    });
    assert_eq!(found, json!({"resolved": true, "source": "deterministic", "intent": intent}));
    assert!(id.as_str().unwrap().starts_with("urn:x:"));
    parse("text").on_stdout("modes      Read, Write");

    sandbox.write("a.ttl", parse("turtle").stdout).write("a.jsonld", parse("jsonld").stdout);
    let hash = |file| sandbox.run(&["hash", file]).exits(0).stdout;
    assert_eq!(hash("a.ttl"), hash("a.jsonld"));

    let piped =
        sandbox.run_with_stdin(&["parse", "-", "--base", "urn:x:"], format!("\u{feff}{GRANT}\r\n"));
    assert_eq!(piped.exits(0).stdout, parse("text").stdout);
}

#[test]
fn exit_codes_tell_no_from_bad_usage_and_from_a_limit() {
    let sandbox = Sandbox::new();
    let refused =
        sandbox.run(&["parse", "Don't delete urn:a:b", "--format", "json"]).exits(1).json();
    assert_eq!((&refused["resolved"], &refused["outcome"]), (&json!(false), &json!("refused")));
    assert!(refused["reason"].as_str().unwrap().contains("Don't"));
    assert_eq!(sandbox.run(&["parse", "ponder", "--format", "turtle"]).exits(1).stdout, "");
    sandbox.run(&["parse", ""]).exits(1);
    sandbox.run(&["parse"]).exits(2);
    sandbox.run(&["parse", GRANT, "--base", "no base"]).exits(2);
    sandbox.run(&["parse", GRANT, "--protocol", "absent.ttl"]).exits(2).on_stderr("absent.ttl");
    sandbox
        .run(&["parse", GRANT, "--translator", "http://127.0.0.1"])
        .exits(2)
        .on_stderr("--model");
    sandbox.run(&["parse", &"read ".repeat(4000)]).exits(3);
}

#[test]
fn a_likely_change_is_marked_or_else_not_printed() {
    let sandbox = Sandbox::new();
    let parse = |format| sandbox.run(&["parse", "Remove the song at urn:a:b", "--format", format]);
    let found = parse("json").exits(0).json();
    assert_eq!(
        (&found["needsConfirmation"], &found["sentence"]),
        (&json!(true), &json!("delete urn:a:b"))
    );
    parse("text").exits(0).on_stdout("“the song” was set aside");
    for format in ["turtle", "jsonld"] {
        assert_eq!(parse(format).exits(1).on_stderr("suggestion: delete urn:a:b").stdout, "");
    }
}

#[test]
fn a_root_and_names_stand_for_urls() {
    let sandbox = Sandbox::new();
    let texts = ["let Bob read /a.txt", "let Dave read /a.txt", "delete /a.txt at noon"];
    let batch = texts.map(|text| json!({"text": text}).to_string()).join("\n");
    let known = ["--root", "https://alice.pod/", "--name", "Bob=https://bob.pod/me"];
    let args = [&["parse", "--batch", "-", "--format", "json"], &known[..]].concat();
    let results = lines(&sandbox.run_with_stdin(&args, batch).exits(0));
    assert_eq!(results[0]["intent"]["target"], "https://alice.pod/a.txt");
    assert_eq!(results[0]["intent"]["recipient"], "https://bob.pod/me");
    assert_eq!(results[1]["cause"], "unknown-name");
    assert_eq!(results[2]["suggestion"], "delete https://alice.pod/a.txt");
    sandbox.run(&["parse", GRANT, "--name", "Bob"]).exits(2).on_stderr("NAME=IRI");
    sandbox.run(&["parse", GRANT, "--root", "notes"]).exits(2).on_stderr("notes");
}

#[test]
fn a_protocol_brings_its_words() {
    let protocol = repository("examples/pizzeria/protocols/classify.ttl").display().to_string();
    let sandbox = Sandbox::new();
    sandbox.run(&["parse", "classify pizza:AmericanHot"]).exits(1);
    let run = sandbox.run(&["parse", "classify pizza:AmericanHot", "--protocol", &protocol]);
    run.exits(0).on_stdout("ClassifyAction").on_stdout("pizza.owl#AmericanHot");
}

#[test]
fn a_batch_gives_a_line_for_each_request_or_nothing() {
    let sandbox = Sandbox::new();
    let texts = [GRANT, "never read urn:a:b", &"x".repeat(20_000), "read\nurn:a:b"];
    let batch = texts.map(|text| json!({"text": text, "kind": "any"}).to_string()).join("\r\n");
    sandbox.write("batch.jsonl", format!("\u{feff}{batch}\r\n\r\n"));
    let run = sandbox.run(&["parse", "--batch", "batch.jsonl", "--format", "json"]).exits(0);
    let resolved: Vec<_> = lines(&run).iter().map(|line| line["resolved"] == true).collect();
    assert_eq!(resolved, [true, false, false, true]);
    assert_eq!(
        sandbox.run(&["parse", "--batch", "batch.jsonl"]).exits(0).stdout.lines().count(),
        4
    );

    let broken =
        sandbox.run_with_stdin(&["parse", "--batch", "-"], format!("{batch}\n{{\"txt\": 1}}"));
    assert_eq!(broken.exits(2).on_stderr("line 5").stdout, "");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_translator_gets_the_key_and_its_change_is_marked() {
    let answer = async |headers: HeaderMap| {
        let draft = json!({"request": {"action": "delete", "target": "urn:a:b"}}).to_string();
        match headers["authorization"].to_str().unwrap() {
            "Bearer right" => Ok(Json(json!({"choices": [{"message": {"content": draft}}]}))),
            other => Err((StatusCode::BAD_REQUEST, Json(json!({"error": format!("bad {other}")})))),
        }
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let router = Router::new().route("/v1/chat/completions", routing::post(answer));
    tokio::spawn(async { axum::serve(listener, router).await });

    let sandbox = Sandbox::new();
    let args = ["parse", "zap urn:a:b", "--translator", &url, "--model", "m", "--format", "json"];
    let run = |key| Run::of(sandbox.command(&args).env("SYMBOLON_TRANSLATOR_KEY", key));
    let found = run("right").exits(0).json();
    assert_eq!(
        (&found["source"], &found["needsConfirmation"]),
        (&json!("translated"), &json!(true))
    );
    let rejected = run("s3cret").exits(1).on_stdout("400");
    assert!(!format!("{rejected:?}").contains("s3cret"));
}
