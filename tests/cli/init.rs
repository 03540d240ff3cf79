//! `symbolon init`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Sandbox, repository};

fn files_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    let mut pending = vec![folder.to_owned()];
    while let Some(path) = pending.pop() {
        if path.is_file() {
            let name = path.strip_prefix(folder).unwrap().to_owned();
            files.insert(name, fs::read_to_string(&path).unwrap());
        } else if !path.ends_with(".state") {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        }
    }
    files
}

#[test]
fn writes_every_file_of_the_example() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "new/agent"]).exits(0);
    assert_eq!(files_in(&sandbox.path("new/agent")), files_in(&repository("examples/pizzeria")));
}

#[test]
fn a_clash_leaves_the_folder_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("a/deployments.ttl", "mine");
    sandbox.run(&["init", "a"]).exits(2).on_stderr("deployments.ttl already exists");
    assert_eq!(files_in(&sandbox.path("a")), [("deployments.ttl".into(), "mine".into())].into());
}

#[test]
fn the_suggested_command_quotes_the_folder() {
    Sandbox::new().run(&["init", "Zoë's $agent"]).exits(0).on_stdout(r"--local 'Zoë'\''s $agent' ");
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        Sandbox::new()
            .run(&["completions", shell])
            .exits(0)
            .on_stdout("receipts")
            .on_stdout("attach");
    }
}

#[test]
fn a_pod_agent_has_a_sound_model_and_nothing_public() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&["init", "a", "--pod", "http://LOCALHOST:1/zoë"]).exits(0);
    run.on_stdout("'list http://localhost:1/zo%C3%AB/'");
    let check = ["model", "check", "a/architecture.ttl", "a/deployments.ttl", "--format", "json"];
    assert_eq!(sandbox.run(&check).exits(0).json()["findings"], serde_json::json!([]));

    let write = "create http://localhost:1/zo%C3%AB/a.txt text=\"hello\"";
    sandbox.run(&["ask", "--local", "a", write]).exits(1).on_stderr("denied");
    let server = sandbox.start(&["serve", "a", "--listen", "127.0.0.1:0"]);
    let read = "read http://localhost:1/zo%C3%AB/a.txt";
    sandbox.run(&["ask", "--agent", &server.url, read]).exits(1).on_stderr("denied");
}

#[test]
fn an_older_pod_folder_gains_just_the_actions_that_its_rules_name() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "a", "--pod", "http://localhost:1/"]).exits(0);
    sandbox
        .write("a/architecture.ttl", include_str!("../../src/commands/init/pod/architecture.ttl"));
    let files = "[model]\narchitecture = ['architecture.ttl']\ndeployments = ['deployments.ttl']";
    for (named, expected) in [("'read'", &["read"][..]), ("'read', 'move'", &["move", "read"])] {
        let rule = format!(
            "callers = ['local']\nwithin = ['http://localhost:1/']\ncapabilities = [{named}]"
        );
        sandbox.write("a/agent.toml", format!("environment = 'live'\n{files}\n[[allow]]\n{rule}"));
        let skills = sandbox.run(&["skills", "--local", "a"]).exits(0).stdout;
        let has = |name: &&str| skills.lines().any(|line| line.split(' ').next() == Some(name));
        assert_eq!(
            Vec::from_iter(["copy", "find", "move", "read"].into_iter().filter(has)),
            expected
        );
    }
}

#[test]
fn a_url_that_is_no_pod_writes_nothing() {
    let sandbox = Sandbox::new();
    for (url, cause) in [
        ("alice.pod.example", "not an http or https URL"),
        ("http://alice.pod.example/", "needs https"),
        ("https://alice.pod.example/profile/card#me", "a query or a fragment"),
        ("https://alice:secret@pod.example/", "user name or password"),
    ] {
        sandbox.run(&["init", "a", "--pod", url]).exits(2).on_stderr(cause);
        assert!(!sandbox.path("a").exists());
    }
}
