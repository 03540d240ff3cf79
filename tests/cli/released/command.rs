//! The released flags, variables, exit codes and JSON fields.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;

use axum::Router;
use http::{HeaderMap, StatusCode};

use super::comparison::Comparison;
use super::fixture::{Fixture, data, list};
use crate::ask::mock::Mock;
use crate::support::{Run, Sandbox};

#[test]
fn every_flag_and_value_is_accepted() {
    let sandbox = Sandbox::new();
    // What comes before `--help` is parsed, and nothing is run.
    let parse = |line: &str| Run::of(sandbox.command(&[]).args(line.split(' ')).arg("--help"));
    for line in fs::read_to_string(data("flags.txt")).unwrap().lines() {
        let run = parse(line.trim());
        assert_eq!(run.code, 0, "{line}: {}", run.stderr);
    }
    for line in ["absent", "ask --absent", "ask --binding absent", "hash --input-format absent"] {
        parse(line).exits(2);
    }
}

/// Runs a group of recorded commands in order, in one folder.
fn rerun(group: &str) -> Fixture {
    let fixture = Fixture::new();
    let mut comparison = Comparison::fresh();
    for case in list(&fixture.recording("commands.json", "")[group]) {
        fixture.rerun(case, &mut comparison);
    }
    fixture
}

#[test]
fn commands_on_files_end_and_print_as_they_did() {
    rerun("files");
}

#[test]
fn commands_on_folders_end_and_print_as_they_did() {
    rerun("folders");
}

#[test]
fn a_local_agent_answers_as_it_did() {
    // The first request, the stream, the one under the offer, and Alice's.
    assert_eq!(rerun("local").runs(), 4);
}

#[test]
fn the_variables_are_still_read() {
    rerun("variables");

    let (keys, heard) = mpsc::channel();
    let translator = Mock::start(|_| {
        Router::new().fallback(move |headers: HeaderMap| {
            keys.send(headers.get("authorization").cloned()).unwrap();
            std::future::ready(StatusCode::BAD_REQUEST)
        })
    });
    let sandbox = Sandbox::new();
    let mut parse = sandbox.command(&["parse", "Lies https://alice.pod/notes.ttl"]);
    parse.args(["--translator", &translator.url, "--model", "any"]);
    Run::of(parse.env("SYMBOLON_TRANSLATOR_KEY", "key"));
    assert_eq!(heard.try_recv().unwrap().unwrap(), "Bearer key");
}

#[test]
fn local_mcp_lists_and_answers_as_it_did() {
    let fixture = Fixture::new();
    let mut command = fixture.sandbox.command(&["mcp", "--local", "kitchen"]);
    let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = process.stdin.take().unwrap();
    let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
    let mut comparison = Comparison::fresh();
    let mut session = fixture.recording("mcp.json", "");
    // The release marked `validate` as destructive, though the kitchen's model says that it only reads.
    session[2]["response"]["result"]["tools"][1]["annotations"] =
        serde_json::json!({"readOnlyHint": true, "destructiveHint": false});
    for turn in list(&session) {
        writeln!(input, "{}", turn["request"]).unwrap();
        if !turn["response"].is_null() {
            let today = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            comparison.assert(&turn["request"].to_string(), &turn["response"], &today);
        }
    }
    drop(input);
    assert!(process.wait().unwrap().success());
    assert_eq!(fixture.runs(), 1);
}
