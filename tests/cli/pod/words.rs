//! The further actions, asked for as an owner would.

use super::agent::PodAgent;
use super::servers::{PodServer, on_every_server};

on_every_server!(a_file_ends_up_where_the_words_say, what_only_reads_needs_no_confirmation);

/// An agent whose root is its container, so that a file's name is enough.
fn rooted(server: PodServer, name: &str) -> PodAgent {
    let agent = PodAgent::on(server, name);
    let [pod, container] = [&agent.alice.pod, &agent.container].map(|url| format!("\"{url}\""));
    agent.sandbox.edit("a/deployments.ttl", &pod, &container);
    agent.allow("local", "capabilities = ['copy', 'move', 'rename', 'find', 'browse']");
    agent
}

fn a_file_ends_up_where_the_words_say(server: PodServer) {
    let agent = rooted(server, "words");
    for (words, from, to) in [
        ("move draft.md to the archive folder", "draft.md", "archive/draft.md"),
        ("rename notes.txt to ideas.txt", "notes.txt", "ideas.txt"),
        ("rename old/a.txt to \"b c.txt\"", "old/a.txt", "old/b%20c.txt"),
    ] {
        let (from, to) = (agent.note(from), agent.url(to));
        let statuses = || [&from, &to].map(|url| agent.alice.status(url));
        let unconfirmed = agent.ask(words);
        assert_ne!(unconfirmed.code, 0);
        unconfirmed.on_stderr(&format!("{from} to {to}"));
        assert_eq!(statuses(), [200, 404]);

        let run = agent.ask_with(words, &["--yes"]);
        if server == PodServer::Node {
            run.exits(1).on_stderr("strong ETag");
            assert_eq!(statuses(), [200, 404]);
        } else {
            run.exits(0);
            assert_eq!((statuses(), agent.alice.get(&to)), ([404, 200], "private".to_owned()));
        }
    }
}

fn what_only_reads_needs_no_confirmation(server: PodServer) {
    let agent = rooted(server, "looking");
    agent.note("papers/passport-scan.txt");
    for words in ["find my passport scan", "list the papers folder in detail"] {
        agent.ask(words).exits(0).on_stdout("passport-scan.txt");
    }
}
