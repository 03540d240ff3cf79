//! Notifications, relayed as a streaming task.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use http::Request;
use serde_json::Value;

use super::agent::PodAgent;
use super::people::{ALICE, BOB};
use crate::support::Server;

/// A running `ask`, and the lines that it prints.
struct Watcher {
    command: Server,
    lines: Receiver<Value>,
}

impl Watcher {
    /// Calls `change` until an event shows that the subscription is open.
    fn start(agent: &PodAgent, place: &[&str], topic: &str, mut change: impl FnMut()) -> Self {
        let words = format!("notify me of changes to {topic}");
        let mut command =
            agent.sandbox.command(&[&["ask", &words, "--format", "json"], place].concat());
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (process.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut lines = BufReader::new(stdout).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let watcher = Self { command: Server { url: String::new(), process }, lines };
        let first = (0..240).find_map(|_| {
            change();
            watcher.lines.recv_timeout(Duration::from_millis(500)).ok()
        });
        assert!(first.as_ref().is_some_and(|line: &Value| line["result"].is_object()), "{first:?}");
        watcher
    }

    /// The lines up to the first that holds the text.
    #[track_caller]
    fn until(&self, text: &str) -> String {
        let mut seen = String::new();
        while !seen.contains(text) {
            let line = self.lines.recv_timeout(Duration::from_secs(120));
            seen += &line.unwrap_or_else(|_| panic!("no {text:?} in {seen}")).to_string();
        }
        seen
    }
}

#[test]
#[ignore = "needs a pod"]
fn a_containers_changes_arrive_over_a2a_without_its_acls() {
    let agent = PodAgent::new("watch");
    let (served, mut names) = (agent.serve(), 0..);
    let place = ["--agent", &served.url, "--token-file", "token"];
    let mut watcher = Watcher::start(&agent, &place, &agent.container, || {
        agent.note(&format!("early-{}.txt", names.next().unwrap()));
    });
    let note = agent.note("late.txt");
    watcher.until(&format!("Added {note}"));
    agent.ask(&format!("share read access to {note} with {}", BOB.webid)).exits(0);
    ALICE.send(Request::delete(&note), "");
    let seen = watcher.until(&format!("Removed {note}\""));
    assert!(!seen.contains(".acl"), "{seen}");
    assert!(watcher.command.process.try_wait().unwrap().is_none());
}

#[test]
#[ignore = "needs a pod"]
fn events_end_when_the_agent_loses_its_access() {
    let (owner, reader) = (PodAgent::new("watched"), PodAgent::new("watcher"));
    let (note, bob) = (owner.note("a.txt"), &BOB.webid);
    owner.ask(&format!("share read access to {note} with {bob}")).exits(0);
    reader.save_credentials(&BOB, "a/credentials.json");
    let change = || ALICE.put(&note, "text/plain", "changed");
    let mut watcher = Watcher::start(&reader, &["--local", "a"], &note, change);

    owner.ask(&format!("stop sharing {note} with {bob}")).exits(0);
    change();
    watcher.until("403 Forbidden");
    assert_eq!(watcher.command.process.wait().unwrap().code(), Some(1));
}

#[test]
#[ignore = "needs a pod"]
fn the_ledger_does_not_name_the_members_that_changed() {
    let (agent, mut names) = (PodAgent::new("unnamed"), 0..);
    let mut members = Vec::new();
    let mut watcher = Watcher::start(&agent, &["--local", "a"], &agent.container, || {
        members.push(agent.note(&format!("diagnosis-{}.txt", names.next().unwrap())));
    });
    for url in members.iter().chain([&agent.container]) {
        ALICE.send(Request::delete(url), "");
    }
    watcher.until(&format!("Deleted {}\"", agent.container));
    assert!(watcher.command.process.wait().unwrap().success());

    let files = fs::read_dir(agent.sandbox.path("a/.state")).unwrap().map(|it| it.unwrap().path());
    let stored = files.filter(|path| path.is_file()).flat_map(|path| fs::read(path).unwrap());
    let stored = String::from_utf8_lossy(&Vec::from_iter(stored)).into_owned();
    assert!(stored.contains(&agent.container), "the request is kept");
    assert!(!stored.contains("diagnosis"));
}
