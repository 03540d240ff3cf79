//! Copy, move and rename.

use http::Request;
use serde_json::{Value, json};

use super::agent::PodAgent;
use super::servers::{PodServer, on_every_server};
use super::versions::allow_unsafe_writes;

on_every_server!(
    a_document_is_copied_moved_and_renamed,
    an_assistant_copies_moves_and_renames_a_container,
    a_move_that_changes_access_waits_to_be_accepted,
);

fn mover(server: PodServer, name: &str) -> PodAgent {
    let agent = PodAgent::on(server, name);
    agent.allow("local", "capabilities = ['copy', 'move', 'rename']");
    agent
}

pub fn to(source: &str, destination: &str) -> Value {
    json!({"target": source, "parameters": [{"key": "destination", "value": destination}]})
}

fn a_document_is_copied_moved_and_renamed(server: PodServer) {
    let agent = mover(server, "transfer");
    let (alice, note, copy) = (agent.alice, agent.note("a.txt"), agent.url("b.txt"));
    let words = |verb, from: &str, to: &str| format!("{verb} {from} to {to}");
    agent.ask_with(&words("copy", &note, &copy), &["--dry-run"]).exits(0).on_stdout("Would copy");
    assert_eq!(alice.status(&copy), 404);
    agent.ask(&words("copy", &note, &copy)).exits(0).on_stdout("Copied");
    assert_eq!([alice.get(&note), alice.get(&copy)], ["private"; 2]);
    agent.ask(&words("copy", &note, &copy)).exits(1).on_stderr("never overwrites");

    let (archive, moved) = (agent.url("archive/"), agent.url("archive/a.txt"));
    if server == PodServer::Node {
        agent.ask(&words("move", &note, &archive)).exits(1).on_stderr("unsafe_writes");
        assert_eq!([alice.status(&note), alice.status(&moved)], [200, 404]);
        allow_unsafe_writes(&agent);
    }
    agent.ask(&words("move", &note, &copy)).exits(1).on_stderr("never overwrites");
    agent.ask(&words("move", &note, &archive)).exits(0);
    let no_slash = words("move", &copy, &agent.url("archive"));
    let cause = if server == PodServer::Node { "301 Moved" } else { "add the slash" };
    agent.ask_with(&no_slash, &["--dry-run"]).exits(1).on_stderr(cause);
    agent.ask(&format!("rename {moved} with destination=\"café 100%.txt\"")).exits(0);
    assert_eq!([alice.status(&note), alice.status(&moved)], [404, 404]);
    assert_eq!(alice.get(&agent.url("archive/caf%C3%A9%20100%25.txt")), "private");
}

fn an_assistant_copies_moves_and_renames_a_container(server: PodServer) {
    let agent = mover(server, "tree");
    let (alice, bytes) = (agent.alice, Vec::from_iter(0..=u8::MAX));
    alice.put(&agent.url("one/deep/photo.png"), "image/png", bytes.clone());
    alice.put(&agent.url("one/card"), "text/turtle", "<#me> <urn:says> 'hi' . # kept");
    alice.put(&agent.url("one/empty/"), "text/turtle", "");
    let mut host = agent.host();
    let copied = host.call("copy", to(&agent.url("one/"), &agent.url("two/")));
    assert_eq!(copied["values"], json!([agent.url("two/")]), "{copied}");
    if server == PodServer::Node {
        let refused = host.call("rename", to(&agent.url("two/"), "three"));
        assert!(refused["error"]["message"].as_str().unwrap().contains("unsafe_writes"));
        assert_eq!(alice.status(&agent.url("three/")), 404);
        allow_unsafe_writes(&agent);
        std::mem::replace(&mut host, agent.host()).close();
    }
    for (tool, from, destination) in
        [("rename", "two/", "three".to_owned()), ("move", "three/", agent.url("old/four/"))]
    {
        let result = host.call(tool, to(&agent.url(from), &destination));
        assert_eq!(alice.status(&agent.url(from)), 404, "{result}");
    }
    host.close();
    for root in ["one/", "old/four/"].map(|path| agent.url(path)) {
        let photo = alice.send(Request::get(format!("{root}deep/photo.png")), "");
        assert!(photo.headers()["content-type"] == "image/png" && *photo.body() == bytes);
        assert!(alice.get(&format!("{root}card")).ends_with("# kept"));
        assert_eq!(alice.status(&format!("{root}empty/")), 200);
    }
}

fn a_move_that_changes_access_waits_to_be_accepted(server: PodServer) {
    let (agent, [alice, bob, carol]) = (mover(server, "exposed"), server.people());
    if server == PodServer::Node {
        allow_unsafe_writes(&agent);
    }
    let (note, shared, moved) = (agent.note("a.txt"), agent.url("s/"), agent.url("s/a.txt"));
    alice.put(&shared, "text/turtle", "");
    agent.ask(&format!("share read access to {shared} with {}", bob.webid)).exits(0);
    agent.ask(&format!("share read access to {note} with {}", carol.webid)).exits(0);

    let words = format!("move {note} with destination=\"{shared}\"");
    let refused = agent.ask(&words).exits(1).on_stderr(&format!("{} would gain Read", bob.webid));
    refused.on_stderr(&format!("{} would lose Read", carol.webid));
    let mut host = agent.host();
    let refused = host.call("move", to(&note, &shared));
    host.close();
    assert_eq!([carol.status(&note), alice.status(&moved)], [200, 404]);

    let code = refused["error"]["details"]["accept"].as_str().unwrap();
    agent.ask(&format!("{words} accept=\"{code}\"")).exits(0);
    assert_eq!([bob.status(&moved), carol.status(&moved), alice.status(&note)], [200, 403, 404]);
}

#[test]
#[ignore = "needs a pod"]
fn a_description_is_not_dropped_in_silence() {
    let agent = mover(PodServer::Wac, "described");
    let note = agent.note("a.txt");
    let patch =
        Request::patch(format!("{note}.meta")).header("content-type", "application/sparql-update");
    assert!(
        agent.alice.send(patch, "INSERT DATA { <a.txt> <urn:tag> 'tax' }").status().is_success()
    );
    agent.ask(&format!("rename {note} with destination=\"b.txt\"")).exits(1).on_stderr(".meta");
    assert_eq!(agent.alice.status(&agent.url("b.txt")), 404);
}
