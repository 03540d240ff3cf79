//! Published servers, which `.ci/peers/mcp-servers.sh` installs.

use std::process::Command;

use serde_json::json;

use super::Gateway;
use crate::mcp::official::sessions;
use crate::support::{Server, repository};

fn peer(variable: &str) -> String {
    std::env::var(variable).expect("source .ci/peers/mcp-servers.sh")
}

fn import(flag: &str, source: &str) -> Gateway {
    let gateway = Gateway::empty(&[]);
    gateway.sandbox.write("files/a.txt", "first");
    let report = gateway.sandbox.run(&["init", "agent", flag, source, "--format", "json"]);
    let report = report.exits(0).json();
    assert!(report["operations"].as_array().unwrap().iter().all(|it| it["imported"] == true));
    gateway.sandbox.run(&["sync", "agent", "--check"]).exits(0);
    gateway
}

#[test]
#[ignore = "needs .ci/peers/mcp-servers.sh and .ci/peers/mcp.sh"]
fn the_filesystem_server_reads_and_writes_what_was_sent() {
    let gateway =
        import("--mcp-command", &format!("node '{}' files", peer("MCP_FILESYSTEM_SERVER")));
    let sandbox = &gateway.sandbox;
    let path = |name: &str| sandbox.path("files").join(name);
    let read = gateway.ask("read_text_file", json!({"path": path("a.txt")})).exits(0).json();
    assert_eq!(read["result"]["json"], json!({"content": "first"}));
    let missing = gateway.ask("read_text_file", json!({"path": path("none.txt")})).exits(1);
    assert_eq!(missing.on_stdout("ENOENT").json()["error"]["details"]["isError"], true);
    sandbox.write("files/dot.png", [0, 1, 2, 255]);
    gateway.ask("read_media_file", json!({"path": path("dot.png")})).exits(0).on_stdout("AAEC/w==");

    let content = "caf\u{e9} \u{1f355}\r\n\t\"quoted\" \\ \u{0}\n";
    let write = json!({"path": path("b.txt"), "content": content});
    gateway.ask("write_file", &write).exits(1).on_stdout("denied");
    gateway.allow_anyone(&["write_file", "edit_file"]);
    gateway.ask("write_file", json!({"path": path("b.txt"), "content": 5})).exits(1);
    gateway.ask_with(&["--local", "agent", "--dry-run"], "write_file", &write).exits(0);
    assert!(!path("b.txt").exists());
    gateway.ask("write_file", &write).exits(0);
    assert_eq!(sandbox.read("files/b.txt"), content);

    let edit = json!({"oldText": "one", "newText": "two"});
    let calls = json!([
        ["write_file", {"path": path("c.txt"), "content": "one one one"}],
        ["edit_file", {"path": path("c.txt"), "edits": [edit, edit]}],
        ["edit_file", {"path": path("c.txt"), "edits": [edit], "dryRun": true}],
        ["read_text_file", {"path": path("c.txt")}],
        ["write_file", {"path": path("d.txt")}],
    ]);
    for session in sessions(&sandbox.command(&["mcp", "--local", "agent"]), &calls) {
        let calls = session["calls"].as_array().unwrap();
        let errors: Vec<_> = calls.iter().map(|call| call["isError"] == true).collect();
        assert_eq!(errors, [false, false, false, false, true], "{session}");
        assert!(calls[3]["text"].as_str().unwrap().contains("two two one"), "{session}");
    }
    assert_eq!(sandbox.read("files/c.txt"), "two two one");
    assert!(!path("d.txt").exists());
}

#[test]
#[ignore = "needs .ci/peers/mcp-servers.sh and .ci/peers/mcp.sh"]
fn the_time_server_converts_the_time_that_was_sent() {
    let command = format!("'{}' -m mcp_server_time --local-timezone UTC", peer("MCP_TIME_PYTHON"));
    let gateway = import("--mcp-command", &command);
    let noon =
        json!({"source_timezone": "UTC", "time": "12:00", "target_timezone": "Asia/Kolkata"});
    gateway.ask("convert_time", &noon).exits(0).on_stdout("T17:30:00+05:30");
    gateway
        .ask("get_current_time", json!({"timezone": "Mars/Base"}))
        .exits(1)
        .on_stdout("Mars/Base");
    gateway.ask("get_current_time", "{}").exits(1).on_stdout("timezone");

    let calls = json!([["convert_time", noon], ["convert_time", {"time": 12}]]);
    for session in sessions(&gateway.sandbox.command(&["mcp", "--local", "agent"]), &calls) {
        assert_eq!(session["tools"], json!(["convert_time", "get_current_time"]));
        let [converted, refused] = [&session["calls"][0], &session["calls"][1]];
        assert!(converted["text"].as_str().unwrap().contains("T17:30:00+05:30"), "{session}");
        assert_eq!([&converted["isError"], &refused["isError"]], [false, true]);
    }
}

#[test]
#[ignore = "needs .ci/peers/mcp-servers.sh"]
fn a_server_of_the_official_sdk_is_called_over_http() {
    for answers in ["json", "sse"] {
        let mut python = Command::new(peer("MCP_TIME_PYTHON"));
        let server =
            Server::of(python.arg(repository(".ci/peers/mcp-servers/notes.py")).arg(answers));
        let gateway = import("--mcp-url", &server.url);
        gateway.allow_anyone(&["add"]);
        gateway.ask("add", r#"{"numbers": [9007199254740993, 2, 2]}"#).exits(0);
        gateway.ask("add", r#"{"numbers": ["3"]}"#).exits(1);
        let all = gateway.ask("add", r#"{"numbers": []}"#).exits(0).json();
        assert_eq!(all["result"]["json"], json!({"result": [9_007_199_254_740_993_u64, 2, 2]}));
    }
}
