//! `symbolon sync`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Gateway, change, read, taking};
use crate::invoke::mock::Mock;
use crate::support::Run;

fn order(sizes: &[&str]) -> Value {
    taking("order", json!({"size": {"enum": sizes}}), &["size"])
}

fn sync(gateway: &Gateway, flags: &[&str]) -> Run {
    gateway.sandbox.run(&[&["sync", "agent", "--format", "json"], flags].concat())
}

/// Each operation's name, change and verdict.
fn summary(run: &Run) -> Vec<String> {
    let line =
        |it: &Value| ["name", "change", "verdict"].map(|key| it[key].as_str().unwrap()).join(" ");
    run.json()["operations"].as_array().unwrap().iter().map(line).collect()
}

fn snapshot(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, bytes)]),
        Err(_) => snapshot(&path),
    };
    paths.flat_map(read).collect()
}

#[test]
fn check_writes_nothing_and_sync_grants_nothing() {
    let gateway = Gateway::new(&[order(&["S", "L"]), read("old"), read("same")]);
    let before = snapshot(&gateway.sandbox.path("agent"));
    assert!(summary(&sync(&gateway, &[]).exits(0)).is_empty());
    gateway.offer(&[order(&["S"]), read("new"), read("same")]);
    let expected = ["new added compatible", "old removed breaking", "order changed breaking"];
    let check = sync(&gateway, &["--check"]).exits(1);
    assert_eq!(summary(&check), expected);
    assert_eq!(check.json()["operations"][1]["rules"], json!([1]));
    assert_eq!(snapshot(&gateway.sandbox.path("agent")), before);

    let config = gateway.sandbox.read("agent/agent.toml");
    let run = gateway.sandbox.run(&["sync", "agent"]).exits(0);
    run.on_stdout(r#"/size: no longer allows "L""#).on_stdout("rule 1");
    assert_eq!(gateway.sandbox.read("agent/agent.toml"), config);
    sync(&gateway, &["--check"]).exits(0);
    gateway.ask("same", "{}").exits(0);
    gateway.ask("order", r#"{"size":"S"}"#).exits(0);
    gateway.ask("order", r#"{"size":"L"}"#).exits(1);
    gateway.ask("new", "{}").exits(1).on_stdout("denied");
    assert_ne!(gateway.ask("old", "{}").code, 0);
    assert_eq!(gateway.noted("calls").len(), 2);
}

#[test]
fn an_old_pin_is_served_for_as_long_as_the_newest_admits_all_that_it_does() {
    let gateway = Gateway::new(&[order(&["S"])]);
    gateway.allow_anyone(&["order"]);
    gateway.sandbox.write("first.ttl", gateway.sandbox.read("agent/protocols/order.ttl"));
    let step = |sizes: &[&str]| {
        gateway.offer(&[order(sizes)]);
        sync(&gateway, &[]).exits(0).json()["operations"][0].take()
    };
    let wider = step(&["S", "M"]);
    let (first, second) = (&wider["oldPin"], &wider["pins"][0]);
    assert_eq!((&wider["verdict"], &wider["pins"][1]), (&json!("compatible"), first));
    assert_eq!(
        step(&["S", "M", "L"])["pins"].as_array().unwrap()[1..],
        [second.clone(), first.clone()]
    );
    assert_eq!(step(&["S", "L"])["pins"].as_array().unwrap()[1..], *std::slice::from_ref(first));

    let server = gateway.serve();
    let ask =
        ["ask", "--agent", &server.url, "--protocol", "first.ttl", "--json=-", "--format=json"];
    let run = gateway.sandbox.run_with_stdin(&ask, r#"{"size":"S"}"#);
    run.exits(0).on_stdout(first.as_str().unwrap());
    assert_eq!(snapshot(&gateway.sandbox.path("agent/protocols/previous")).len(), 1);
    gateway.ask("order", r#"{"size":"L"}"#).exits(0);
    assert_eq!(step(&["S"])["pins"], json!([first]));
    gateway.ask("order", r#"{"size":"S"}"#).exits(0);
}

#[test]
fn edits_are_kept_and_a_clash_waits_for_the_operator() {
    let gateway = Gateway::new(&[order(&["S", "M"]), change("lookup")]);
    let (sandbox, protocol) = (&gateway.sandbox, "agent/protocols/order.ttl");
    sandbox.edit(protocol, "A tool.", "Orders a pizza.");
    sandbox.edit("agent/architecture.ttl", "symbolon:readOnly false", "symbolon:readOnly true");
    let edited = sandbox.read(protocol);
    sync(&gateway, &["--check"]).exits(0);

    gateway.offer(&[order(&["S", "M", "L"]), change("lookup"), read("new")]);
    sync(&gateway, &[]).exits(0).on_stdout("so it is kept");
    assert!(!sandbox.read("agent/architecture.ttl").contains("readOnly false"));
    gateway.ask("order", r#"{"size":"M"}"#).exits(0);

    gateway.offer(&[order(&["S"]), change("lookup"), read("new")]);
    for _ in 0..2 {
        assert_eq!(sync(&gateway, &[]).exits(1).json()["operations"][0]["conflict"], true);
    }
    gateway.ask("order", r#"{"size":"S"}"#).exits(1).on_stdout("symbolon sync");
    fs::remove_file(sandbox.path("agent/protocols/order.ttl.new")).unwrap();
    sync(&gateway, &[]).exits(0);
    gateway.ask("order", r#"{"size":"S"}"#).exits(0);
    assert_eq!(sandbox.read(protocol), edited);

    gateway.offer(&[read("new")]);
    sync(&gateway, &[]).exits(0);
    assert_eq!(sandbox.read("agent/protocols/order.ttl.removed"), edited);
}

#[test]
fn a_rule_is_pointed_out_when_its_read_becomes_a_change() {
    let gateway = Gateway::new(&[read("list")]);
    gateway.offer(&[change("list")]);
    let run = gateway.sandbox.run(&["sync", "agent"]).exits(0);
    run.on_stdout("no longer read-only").on_stdout("rule 1");
}

#[test]
fn a_source_with_nothing_to_import_changes_nothing() {
    let gateway = Gateway::new(&[read("list")]);
    let before = snapshot(&gateway.sandbox.path("agent"));
    gateway.offer(&[]);
    sync(&gateway, &[]).exits(3).on_stderr("nothing was written");
    assert_eq!(snapshot(&gateway.sandbox.path("agent")), before);
    gateway.sandbox.run(&["init", "pizzeria"]).exits(0);
    gateway.sandbox.run(&["sync", "pizzeria"]).exits(2).on_stderr("was not imported");
}

#[test]
fn an_openapi_folder_follows_its_document_and_keeps_its_deployment() {
    let document = |path: &str, parameters: &[(&str, bool)]| {
        let parameter = |(name, required): &(&str, bool)| json!({"name": name, "in": "query", "required": required, "schema": {"type": "integer"}});
        let get = json!({
            "operationId": "list",
            "parameters": Vec::from_iter(parameters.iter().map(parameter)),
            "responses": {"204": {"description": "None."}},
        });
        let info = json!({"title": format!("Shop at {path}"), "version": "1"});
        json!({"openapi": "3.1.0", "info": info, "paths": {path: {"get": get}}}).to_string()
    };
    let (gateway, service) =
        (Gateway::empty(&[]), Mock::start(|_, _| http::StatusCode::NO_CONTENT));
    let sandbox = &gateway.sandbox;
    sandbox.write("api.json", document("/a", &[("page", false)]));
    let first = format!("{}/first", service.url);
    sandbox.run(&["init", "agent", "--openapi", "api.json", "--base-url", &first]).exits(0);
    sandbox.edit("agent/deployments.ttl", "/first", "/edited");
    sync(&gateway, &["--check"]).exits(0);

    sandbox.write("api.json", document("/a", &[("page", false), ("size", false)]));
    let wider = sync(&gateway, &[]).exits(0);
    assert_eq!(summary(&wider), ["list changed compatible"]);
    assert_eq!(wider.json()["operations"][0]["pins"].as_array().unwrap().len(), 2);
    gateway.ask("list", r#"{"size":5}"#).exits(0);

    sandbox.write("api.json", document("/b", &[("size", true)]));
    assert_eq!(summary(&sync(&gateway, &[]).exits(0)), ["list changed breaking"]);
    gateway.ask("list", "{}").exits(1);
    gateway.ask("list", r#"{"size":6}"#).exits(0);
    let sent: Vec<_> = service.requests().iter().map(|head| head.uri.to_string()).collect();
    assert_eq!(sent, ["/edited/a?size=5", "/edited/b?size=6"]);
}
