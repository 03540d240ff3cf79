//! Who the agent is to the pod, and who its callers are.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use http::Method;

use super::agent::PodAgent;
use super::people::{ALICE, BOB, CAROL, server, status_with};
use crate::support::Run;

#[test]
#[ignore = "needs a pod"]
fn a_webid_that_may_only_read_can_do_nothing_else() {
    let agent = PodAgent::new("reader");
    let (note, bob) = (agent.note("a.txt"), &BOB.webid);
    agent.allow(bob, "capabilities = ['read']");
    agent.configure(&format!("[outbound]\nprivate_origins = ['{}']", server()));
    agent.save_credentials(&BOB, "bob.json");
    agent.save_credentials(&CAROL, "carol.json");
    let served = agent.serve();
    let ask = |login: &str, words: String| {
        agent.sandbox.run(&["ask", "--agent", &served.url, "--login-file", login, &words])
    };
    ask("bob.json", format!("read {note}")).exits(0).on_stdout("private");
    ask("carol.json", format!("read {note}")).exits(1).on_stderr("denied");
    for words in [
        format!("share read access to {note} with {bob}"),
        format!("create {note}.acl with text=\"\""),
        format!("read {note}.acl"),
        format!("read {}", agent.container),
        format!("read {}../profile/card", agent.container),
    ] {
        ask("bob.json", words).exits(1).on_stderr("denied");
    }
    assert_eq!([BOB.status(&note), ALICE.status(&format!("{note}.acl"))], [403, 404]);
    agent.sandbox.run(&["receipts", "list", "a", "--caller", bob]).exits(0).on_stdout("read");

    let receipt = format!("{}/receipts/none", served.url);
    let proof = BOB.proof(&Method::GET, &receipt);
    assert_eq!([status_with(&receipt, &proof), status_with(&receipt, &proof)], [404, 401]);
}

#[test]
#[ignore = "needs a pod"]
fn the_agents_secret_comes_from_a_private_file_or_the_environment() {
    let agent = PodAgent::new("secret");
    let read = format!("read {}", agent.note("a.txt"));
    let file = agent.sandbox.path("a/credentials.json");
    fs::set_permissions(file, Permissions::from_mode(0o644)).unwrap();
    agent.ask(&read).exits(2).on_stderr("chmod 600");

    agent.sandbox.edit("a/agent.toml", "credentials_file = 'credentials.json'", "");
    agent.ask(&read).exits(1).on_stderr("401").on_stderr("client credentials");
    let as_person = |credentials: &serde_json::Value| {
        let mut command = agent.sandbox.command(&["ask", "--local", "a", &read]);
        command.env("SYMBOLON_POD_CLIENT_ID", credentials["id"].as_str().unwrap());
        Run::of(command.env("SYMBOLON_POD_CLIENT_SECRET", credentials["secret"].as_str().unwrap()))
    };
    as_person(&ALICE.credentials).exits(0).on_stdout("private");
    as_person(&BOB.credentials).exits(1).on_stderr("403").on_stderr("ask the pod's owner");
}
