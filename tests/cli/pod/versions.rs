//! Versions, and what each server's validators allow.

use serde_json::json;

use super::agent::PodAgent;
use super::servers::{PodServer, on_every_server};

on_every_server!(
    another_persons_edit_is_not_lost,
    concurrent_appends_all_arrive_or_are_refused,
    what_exists_is_not_created_and_a_pattern_is_not_read,
    json_ld_with_a_remote_context_is_stored,
    json_is_stored_as_it_is_or_said_not_to_be,
);

/// Lets the agent write where the server cannot make that safe.
pub fn allow_unsafe_writes(agent: &PodAgent) {
    agent.sandbox.edit("a/agent.toml", "\n[pod]\n", "\n[pod]\nunsafe_writes = true\n");
}

fn another_persons_edit_is_not_lost(server: PodServer) {
    let agent = PodAgent::on(server, "versions");
    let note = agent.note("a.txt");
    let (update, delete) = (format!("update {note} with text=\"mine\""), format!("delete {note}"));
    let version = |words: &str, flags: &[&str]| {
        agent.result(words, flags)["version"].as_str().unwrap().to_owned()
    };
    let read = version(&format!("read {note}"), &[]);
    if server == PodServer::Node {
        for words in [&update, &delete] {
            agent.ask_with(words, &["--if-version", &read]).exits(1).on_stderr("unsafe_writes");
        }
        assert_eq!(agent.alice.get(&note), "private");
        allow_unsafe_writes(&agent);
    }
    agent.alice.put(&note, "text/plain", "private\ntheirs");
    for words in [&update, &delete] {
        agent.ask_with(words, &["--if-version", &read]).exits(1).on_stderr("has changed");
    }
    assert_eq!(agent.alice.get(&note), "private\ntheirs");

    let written = version(&update, &["--if-version", &version(&update, &["--dry-run"])]);
    assert_eq!(agent.alice.get(&note), "mine");
    let served = agent.serve();
    let remote = ["ask", "--agent", &served.url, "--token-file", "token", &delete, "--if-version"];
    agent.sandbox.run(&[&remote[..], &[&read]].concat()).exits(1).on_stderr("has changed");
    agent.sandbox.run(&[&remote[..], &[&written]].concat()).exits(0);
    assert_eq!(agent.alice.status(&note), 404);
}

fn concurrent_appends_all_arrive_or_are_refused(server: PodServer) {
    let agent = PodAgent::on(server, "appends");
    let (note, served) = (agent.note("a.txt"), agent.serve());
    let (sandbox, url) = (&agent.sandbox, &served.url);
    let is_safe = server != PodServer::Node;
    std::thread::scope(|scope| {
        for line in 0..6 {
            let words = format!("append text=\"{line}\" to {note}");
            scope.spawn(move || {
                let run = sandbox.run(&["ask", "--agent", url, "--token-file", "token", &words]);
                if is_safe {
                    run.exits(0)
                } else {
                    run.exits(1).on_stderr("unsafe_writes")
                };
            });
        }
    });
    let stored = agent.alice.get(&note);
    let mut lines = Vec::from_iter(stored.lines());
    lines.sort_unstable();
    assert_eq!(lines.concat(), if is_safe { "012345private" } else { "private" });
}

fn what_exists_is_not_created_and_a_pattern_is_not_read(server: PodServer) {
    let agent = PodAgent::on(server, "exists");
    let (note, mut host) = (agent.note("a.txt"), agent.host());
    for words in [format!("create {}", agent.container), format!("create {note} with text=\"x\"")] {
        agent.ask(&words).exits(1).on_stderr("already exists");
    }
    assert_eq!(
        host.call("create", json!({"target": agent.container}))["error"]["code"],
        "conflict"
    );
    assert_eq!(agent.alice.get(&note), "private");
    agent.ask(&format!("read <{}>", agent.url("*"))).exits(1).on_stderr("pattern");
    assert_eq!(host.call("read", json!({"target": agent.url("%2A")}))["error"]["code"], "denied");
    host.close();
}

fn json_ld_with_a_remote_context_is_stored(server: PodServer) {
    let agent = PodAgent::on(server, "context");
    // Nothing fetches it, and it would not be found if something did.
    let note = format!("{{ \"@context\": \"{}\",\n  \"n\": 1.50 }}\n", agent.url("context"));
    agent.sandbox.write("note.jsonld", &note);
    let (asked, called, mut host) = (agent.url("a.jsonld"), agent.url("b.jsonld"), agent.host());
    let run = agent.ask_with(&format!("create {asked}"), &["--attach", "note.jsonld"]);
    run.exits(0).on_stderr("only as JSON");
    host.call("create", json!({"target": called, "content": note}));
    assert_eq!([agent.alice.get(&asked), agent.alice.get(&called)], [&*note; 2]);
    host.close();
}

fn json_is_stored_as_it_is_or_said_not_to_be(server: PodServer) {
    let (agent, json) = (PodAgent::on(server, "json"), "{ \"id\": 12345678901234567890 }");
    agent.sandbox.write("a.json", json);
    let result = agent.result(&format!("create {}", agent.url("a.json")), &["--attach", "a.json"]);
    let is_kept = agent.alice.get(&agent.url("a.json")) == json;
    assert_eq!(is_kept, server != PodServer::Node);
    assert_eq!([result["warnings"].is_null(), result["version"].is_string()], [is_kept; 2]);
}
