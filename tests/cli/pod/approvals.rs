//! Changes to a pod that wait for a person.

use serde_json::Value;

use super::agent::PodAgent;
use super::large::photo;
use super::servers::PodServer;
use crate::support::{Run, Server};

/// A served agent whose caller `bot` needs the approval of `local` for everything.
struct Guarded {
    agent: PodAgent,
    server: Server,
}

impl Guarded {
    fn new(name: &str) -> Self {
        let agent = PodAgent::new(name);
        agent.allow("bot", "capabilities = ['read']");
        let changes = "capabilities = ['create', 'update', 'delete', 'move', 'grant']";
        agent.allow("bot", &format!("{changes}\ngrant_modes = ['Read']\napprovers = ['local']"));
        let server = agent.serve();
        agent.sandbox.write("bot", agent.sandbox.run(&["token", "new", "a", "bot"]).stdout);
        Self { agent, server }
    }

    /// Asks, and gives the id of the approval that the request waits for.
    fn hold(&self, words: &str, flags: &[&str]) -> String {
        let ask = ["ask", "--agent", &self.server.url, "--token-file", "bot", "--format", "json"];
        let waiting = self.agent.sandbox.run(&[&ask[..], &[words], flags].concat()).exits(3);
        waiting.json()["error"]["approval"].as_str().unwrap().to_owned()
    }

    fn approvals(&self, command: &str, id: &str) -> Run {
        self.agent.sandbox.run(&["approvals", command, "a", id, "--format", "json"]).exits(0)
    }

    /// Approves, and gives the outcome of the call.
    fn approve(&self, id: &str) -> Value {
        self.approvals("approve", id).json()["outcome"].take()
    }
}

#[test]
#[ignore = "needs a pod"]
fn an_approval_covers_only_the_version_that_the_approver_saw() {
    let pod = Guarded::new("reviewed");
    let (alice, note) = (pod.agent.alice, pod.agent.note("a.txt"));
    let (update, moved) = (format!("update {note} with text=\"public\""), pod.agent.url("b.txt"));
    let changes = [update.clone(), format!("delete {note}"), format!("move {note} to {moved}")];
    let stale = changes.map(|words| pod.hold(&words, &[]));
    pod.approvals("show", &stale[0]).on_stdout("private").on_stdout("public");
    alice.put(&note, "text/plain", "edited");
    assert_eq!(stale.map(|id| pod.approve(&id)), ["conflict"; 3]);
    assert_eq!((alice.get(&note), alice.status(&moved)), ("edited".to_owned(), 404));

    assert_eq!(pod.approve(&pod.hold(&update, &[])), "completed");
    assert_eq!(pod.approve(&pod.hold(&format!("move {note} to {moved}"), &[])), "completed");
    assert_eq!((alice.get(&moved), alice.status(&note)), ("public".to_owned(), 404));
}

#[test]
#[ignore = "needs a pod"]
fn a_grant_gives_access_only_once_it_is_approved() {
    let (pod, [_, bob, _]) = (Guarded::new("granted"), PodServer::Wac.people());
    let note = pod.agent.note("a.txt");
    let id = pod.hold(&format!("share read access to {note} with {}", bob.webid), &[]);
    assert_eq!(bob.status(&note), 403);
    assert_eq!(pod.approve(&id), "completed");
    assert_eq!(bob.status(&note), 200);
}

#[test]
#[ignore = "needs a pod"]
fn a_photo_larger_than_what_is_read_whole_waits_and_arrives_unchanged() {
    let pod = Guarded::new("held-photo");
    let (url, content) = (pod.agent.url("photo.jpg"), photo(9_500_000));
    pod.agent.sandbox.write("photo.jpg", &content);
    let id = pod.hold(&format!("create {url}"), &["--attach", "photo.jpg"]);
    assert_eq!(pod.agent.alice.status(&url), 404);
    assert_eq!(pod.approve(&id), "completed");
    pod.agent.ask_with(&format!("read {url}"), &["--output", "back.jpg"]).exits(0);
    assert!(std::fs::read(pod.agent.sandbox.path("back.jpg")).unwrap() == content);
}
