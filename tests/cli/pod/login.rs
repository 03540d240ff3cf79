//! `init --pod --email`, from an account to a working login.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::servers::{PodServer, on_every_server};
use crate::support::{Run, Sandbox};

on_every_server!(an_account_is_enough_to_read_a_private_note);

fn init(sandbox: &Sandbox, pod: &str, password: &str, flags: &[&str]) -> Run {
    let args = [&["init", "a", "--pod", pod, "--email", "alice@example.org"], flags].concat();
    Run::of(sandbox.command(&args).env("SYMBOLON_POD_PASSWORD", password))
}

fn an_account_is_enough_to_read_a_private_note(server: PodServer) {
    let (sandbox, [alice, ..]) = (Sandbox::new(), server.people());
    let note = format!("{}a.txt", alice.new_container("login"));
    alice.put(&note, "text/plain", "private");
    let mut run = init(&sandbox, &alice.pod, "alice-pw", &[]);
    if server == PodServer::Node {
        run.exits(1).on_stderr("no account API").on_stderr("--issuer");
        run = init(&sandbox, &alice.pod, "alice-pw", &["--issuer", &PodServer::Wac.url()]);
    }
    run.exits(0).on_stdout(&format!("Logged in as {}", alice.webid));
    for file in fs::read_dir(sandbox.path("a")).unwrap() {
        assert!(!fs::read_to_string(file.unwrap().path()).unwrap().contains("alice-pw"));
    }
    let credentials = fs::metadata(sandbox.path("a/credentials.json")).unwrap();
    assert_eq!(credentials.permissions().mode() & 0o777, 0o600);

    let ask = |words: String| sandbox.run(&["ask", "--local", "a", &words]);
    ask(format!("read {note}")).exits(0).on_stdout("private");
    ask(format!("delete {note}")).exits(1).on_stderr("denied");
}

#[test]
#[ignore = "needs a pod"]
fn a_login_that_fails_says_why_and_writes_nothing() {
    let (sandbox, [alice, bob, _]) = (Sandbox::new(), PodServer::Wac.people());
    let pod = &alice.pod;
    init(&sandbox, pod, "wrong", &[]).exits(1).on_stderr("Invalid email/password");
    init(&sandbox, pod, "", &[]).exits(2).on_stderr("set SYMBOLON_POD_PASSWORD");
    init(&sandbox, pod, "alice-pw", &["--webid", &bob.webid]).exits(2).on_stderr(&alice.webid);
    let run = init(&sandbox, &bob.new_container("closed"), "alice-pw", &[]).exits(1);
    run.on_stderr("403 Forbidden").on_stderr(&format!("own pods are: {pod}"));
    assert!(!sandbox.path("a").exists());

    sandbox.write("a/credentials.json", "mine");
    let run = init(&sandbox, pod, "alice-pw", &[]).exits(2).on_stderr("already exists");
    assert!(!run.stderr.contains("unused client credentials"), "{run:?}");
    assert_eq!(fs::read_dir(sandbox.path("a")).unwrap().count(), 1);
}
