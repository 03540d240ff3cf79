//! The peak memory of a served agent, under the worst requests that its limits let in.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::thread;

use serde_json::{Value, json};

use crate::support::{Sandbox, Server, repository};

const DATA_BYTES: usize = 8 << 20;
const GARDEN: &str = "@prefix : <urn:symbolon:example:garden:> .\n";
const NODE: &str = r#"{"@context":{"@vocab":"urn:p:"},"@id":"urn:a","p":["#;
const JSON_LD: &str = "application/ld+json";
const CALLERS: [&str; 4] = ["ann", "ben", "cat", "dan"];

/// The garden with its default limits on size, and time enough for a build that is not optimised.
fn garden() -> (Sandbox, Server) {
    let sandbox = Sandbox::new();
    let mut copy = Command::new("cp");
    assert!(
        copy.arg("-r")
            .arg(repository("examples/garden"))
            .arg(sandbox.path("a"))
            .status()
            .unwrap()
            .success()
    );
    let limits = "[limits]\ncall_timeout = '1h'\nread_timeout = '1h'\n";
    sandbox.write("a/agent.toml", sandbox.read("a/agent.toml") + limits);
    let server = sandbox.start(&["serve", "a", "--listen", "127.0.0.1:0"]);
    (sandbox, server)
}

/// Up to `count` pieces between a start and an end, within the limit on data.
fn filled(start: &str, count: usize, piece: impl Fn(usize) -> String, end: &str) -> String {
    let mut text = start.to_owned();
    for piece in (0..count).map(piece) {
        if text.len() + piece.len() + end.len() > DATA_BYTES {
            break;
        }
        text += &piece;
    }
    text + end
}

fn body(parts: Value) -> String {
    let message = json!({ "messageId": "m", "role": "ROLE_USER", "parts": parts });
    json!({ "jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": { "message": message } })
        .to_string()
}

fn assess(text: String, media_type: &str) -> String {
    body(json!([{ "text": "assess" }, { "text": text, "mediaType": media_type }]))
}

fn turtle(start: &str, count: usize, piece: impl Fn(usize) -> String, end: &str) -> String {
    assess(filled(&[GARDEN, start].concat(), count, piece, end), "text/turtle")
}

fn nested() -> Value {
    (0..20).fold(json!(0), |inner, _| json!({ "a": inner }))
}

/// As many objects as a body may have, beside as much text as the SDK takes.
fn many_objects() -> String {
    body(json!([{ "data": vec![nested(); 3300] }, { "text": "x".repeat(9_000_000) }]))
}

fn deep_json_ld() -> String {
    assess(filled(NODE, 4900, |_| format!("{},", nested()), "1]}"), JSON_LD)
}

/// The head and the body of the answer.
fn post(server: &Server, token: Option<&str>, body: &str) -> String {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let credential = token.map(|it| format!("authorization: Bearer {it}\r\n")).unwrap_or_default();
    let head = "POST / HTTP/1.0\r\na2a-version: 1.0\r\ncontent-type: application/json";
    let request = format!("{head}\r\n{credential}content-length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[track_caller]
fn takes_under_300_mb(body: &str, says: &str) {
    let (_sandbox, server) = garden();
    // An unoptimised program is twice as large at rest, which is no part of what a request takes.
    let at_rest = server.peak_memory();
    let answer = post(&server, None, body);
    assert!(answer.contains(says), "no {says:?} in {answer:.2000}");
    let peak = server.peak_memory() - at_rest;
    println!("{} MB: {says}", peak / 1_000_000);
    assert!(peak < 300_000_000, "{peak} bytes: {says}");
}

#[test]
#[ignore = "takes a minute"]
fn a_hosted_service_validates_8_mib_to_the_last_triple() {
    let bed = |n| format!(":b{n} a :Bed; :hoursOfSun 8; :grows :p{n}.\n");
    let beds = turtle("", usize::MAX, bed, ":last a :Bed; :hoursOfSun 8.");
    takes_under_300_mb(&beds, "does not conform: 1 validation result");
    let lines = turtle("", 400_000, |n| format!("<a:{n}> a <a:b>.\n"), "");
    takes_under_300_mb(&lines, "The data conforms");
}

#[test]
#[ignore = "takes a minute"]
fn no_request_takes_300_mb() {
    takes_under_300_mb(&many_objects(), "bytes of request text");
    takes_under_300_mb(&deep_json_ld(), "The data conforms");
    takes_under_300_mb(
        &turtle(":b a :Bed; :grows 0", 990_000, |n| format!(",{n}"), "."),
        "only the first",
    );
    takes_under_300_mb(&turtle(":a :p ", usize::MAX, |_| "[:p".into(), ""), "levels of brackets");
    let numbers = filled(NODE, usize::MAX, |_| "1,".into(), "1]}");
    takes_under_300_mb(&assess(numbers, JSON_LD), "values in JSON data");
}

#[test]
#[ignore = "takes a minute"]
fn sixteen_of_the_worst_at_once_stay_under_1_gib_and_another_caller_is_served() {
    let (sandbox, server) = garden();
    let token = |name| sandbox.run(&["token", "new", "a", name]).exits(0).stdout.trim().to_owned();
    let (tokens, alice) = (CALLERS.map(token), token("alice"));
    let wide = turtle("", 200_000, |n| format!("<a:{n:031}> a [].\n"), "");
    let worst = [many_objects(), deep_json_ld(), many_objects(), wide];
    let answers: Vec<_> = thread::scope(|scope| {
        let flood = Vec::from_iter((0..16).map(|n| {
            // Half are anonymous, and each caller has a share of its own.
            let token = tokens.get(n % 8).map(String::as_str);
            let body =
                worst[n / 4].replacen(r#""messageId":"m""#, &format!(r#""messageId":"{n}""#), 1);
            let server = &server;
            scope.spawn(move || post(server, token, &body))
        }));
        for n in 0.. {
            let small = assess(format!("{GARDEN} :a a :Bed."), "text/turtle");
            let small = small.replacen(r#""messageId":"m""#, &format!(r#""messageId":"{n}""#), 1);
            let answer = post(&server, Some(&alice), &small);
            assert!(answer.contains("2 validation results"), "{answer}");
            if flood.iter().all(|request| request.is_finished()) {
                break;
            }
            thread::sleep(std::time::Duration::from_millis(500));
        }
        flood.into_iter().map(|request| request.join().unwrap()).collect()
    });
    for answer in &answers {
        assert!(answer.contains("TASK_STATE_") || answer.contains("share of memory"), "{answer}");
    }
    assert!(answers.iter().any(|answer| answer.contains("The data conforms")));
    let peak = server.peak_memory();
    println!("{} MB", peak / 1_000_000);
    assert!(peak < 1 << 30, "{peak} bytes");
}
