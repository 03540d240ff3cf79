//! `symbolon serve` and `symbolon token`.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use crate::support::{Sandbox, Server};

const SERVE: [&str; 4] = ["serve", "a", "--listen", "127.0.0.1:0"];
const CLASSIFY: &str = "classify pizza:AmericanHot";

fn pizzeria() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "a"]).exits(0);
    sandbox
}

fn get(server: &Server, path: &str) -> String {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n").unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn two_agents_run_from_one_folder_and_a_taken_port_is_named() {
    let sandbox = pizzeria();
    let (first, second) = (sandbox.start(&SERVE), sandbox.start(&SERVE));
    for server in [&first, &second] {
        assert!(get(server, "/.well-known/agent-card.json").contains(&server.url));
        sandbox.run(&["ask", "--agent", &server.url, CLASSIFY]).exits(0).on_stdout("SpicyPizza");
    }
    let taken = first.url.trim_start_matches("http://");
    sandbox.run(&["serve", "a", "--listen", taken]).exits(3).on_stderr(taken);
}

#[test]
fn wrong_usage_exits_2_and_says_what_is_wrong() {
    let sandbox = pizzeria();
    sandbox.run(&["serve", "nowhere"]).exits(2).on_stderr("symbolon init");
    sandbox.run(&["serve", "a", "--listen", "8080"]).exits(2).on_stderr("127.0.0.1:8080");
    sandbox.run(&["token", "new", "a", "local"]).exits(2).on_stderr("cannot name a caller");
    sandbox.edit("a/agent.toml", "listen =", "lisen =");
    sandbox.run(&SERVE).exits(2).on_stderr("unknown key `lisen`").on_stderr("agent.toml:");
}

#[test]
fn a_token_works_at_once_until_it_is_revoked_and_is_never_logged() {
    let sandbox = pizzeria();
    sandbox.edit("a/agent.toml", "public = true", r#"callers = ["alice"]"#);
    let log = std::fs::File::create(sandbox.path("log")).unwrap();
    let server = Server::of(sandbox.command(&SERVE).env("SYMBOLON_LOG", "trace").stderr(log));
    let ask = || sandbox.run(&["ask", "--agent", &server.url, "--token-file", "token", CLASSIFY]);

    let bob = sandbox.run(&["token", "new", "a", "bob"]).exits(0).on_stderr("No [[allow]] rule");
    sandbox.write("token", bob.stdout);
    ask().exits(1).on_stderr("denied");
    let alice = sandbox.run(&["token", "new", "a", "alice", "--expires-in", "1h"]).exits(0);
    assert_eq!(alice.stdout.lines().count(), 1);
    sandbox.write("token", &alice.stdout);
    ask().exits(0).on_stdout("SpicyPizza");

    let listed = sandbox.run(&["token", "list", "a", "--format", "json"]).json();
    assert_eq!([&listed[0]["caller"], &listed[1]["caller"]], ["alice", "bob"]);
    sandbox.run(&["token", "revoke", "a", "alice"]).exits(0);
    sandbox.run(&["token", "revoke", "a", "alice"]).exits(1);
    ask().exits(1).on_stderr("Not authenticated");
    let log = sandbox.read("log");
    assert!(log.contains("a call ended") && !log.contains(alice.stdout.trim()));
}

#[cfg(unix)]
#[test]
fn sigterm_stops_the_agent_cleanly() {
    let sandbox = pizzeria();
    let mut server = Server::of(sandbox.command(&SERVE).stderr(Stdio::null()));
    assert!(get(&server, "/ready").contains("200 OK"));
    let kill = format!("kill -TERM {}", server.process.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    assert_eq!(server.process.wait().unwrap().code(), Some(0));
}

#[test]
fn a_stderr_that_is_unread_or_closed_stops_no_call() {
    let sandbox = pizzeria();
    for is_closed in [false, true] {
        let mut command = sandbox.command(&SERVE);
        let mut server = Server::of(command.env("SYMBOLON_LOG", "debug").stderr(Stdio::piped()));
        server.process.stderr.take_if(|_| is_closed);
        // Each is refused with a line of the log, and together they are more than a pipe holds.
        for _ in 0..1000 {
            let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
            stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
            stream.write_all(b"GET /tasks HTTP/1.0\r\nauthorization: Bearer no\r\n\r\n").unwrap();
            assert!(std::io::read_to_string(stream).unwrap().contains("401"));
        }
        sandbox.run(&["ask", "--agent", &server.url, CLASSIFY]).exits(0).on_stdout("SpicyPizza");
    }
}

#[test]
fn json_output_escapes_what_could_drive_a_terminal() {
    let sandbox = pizzeria();
    let (server, id) = (sandbox.start(&SERVE), "a\u{9b}b\u{202e}c");
    let message =
        serde_json::json!({ "messageId": id, "role": "ROLE_USER", "parts": [{ "text": id }] });
    let body = serde_json::json!({ "message": message }).to_string();
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let head = "POST /message:send HTTP/1.0\r\na2a-version: 1.0\r\ncontent-type: application/json";
    write!(stream, "{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    assert!(std::io::read_to_string(stream).unwrap().contains("200 OK"));

    let listed = sandbox.run(&["receipts", "list", "a", "--format", "json"]).json();
    let receipt = listed[0]["id"].as_str().unwrap();
    let shown = sandbox.run(&["receipts", "show", "a", receipt, "--format", "json"]);
    assert!(!shown.stdout.contains(['\u{9b}', '\u{202e}']), "{}", shown.stdout);
    assert_eq!(shown.json()["messageId"], id);
}
