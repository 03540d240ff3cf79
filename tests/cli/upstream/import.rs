//! `init --mcp-command`.

use serde_json::json;

use super::{Gateway, change, mock, read, taking};
use crate::support::Run;

#[test]
fn every_page_is_imported_and_a_bad_tool_costs_only_itself() {
    let remote = taking("remote", json!({"a": {"$ref": "http://127.0.0.1:9/a.json"}}), &[]);
    let gateway = Gateway::empty(&[
        read("list"),
        remote,
        json!({"name": "bare"}),
        read("twin"),
        read("twin"),
        json!(7),
        change("../Write it"),
    ]);
    let command = mock::command("server");
    let init = ["init", "agent", "--mcp-command", &command, "--format", "json"];
    let report = gateway.sandbox.run(&init).exits(0).json();
    let operations = report["operations"].as_array().unwrap();
    let named = |name: &str| operations.iter().find(|it| it["name"] == name).unwrap();
    assert_eq!(operations.iter().filter(|it| it["imported"] == true).count(), 2, "{report}");
    for (name, reason) in [("remote", "a.json"), ("bare", "inputSchema"), ("twin", "several")] {
        assert!(named(name)["reason"].as_str().unwrap().contains(reason), "{report}");
    }
    let models = ["model", "check", "agent/architecture.ttl", "agent/deployments.ttl"];
    gateway.sandbox.run(&models).exits(0);

    gateway.ask("list", "{}").exits(0);
    gateway.ask("../Write it", "{}").exits(1).on_stdout("denied");
    gateway.allow_anyone(&["../Write it"]);
    gateway.ask("../Write it", "{}").exits(0);
    assert_eq!(gateway.noted("calls"), ["list {}", "../Write it {}"]);
}

#[test]
fn relative_paths_work_from_another_directory() {
    let gateway = Gateway::new(&[read("list")]);
    gateway.sandbox.write("elsewhere/arguments.json", "{}");
    let ask = ["ask", "--local", "../agent", "--skill", "list", "--json", "arguments.json"];
    Run::of(gateway.sandbox.command(&ask).current_dir(gateway.sandbox.path("elsewhere"))).exits(0);
    assert_eq!(gateway.noted("calls"), ["list {}"]);
}

#[test]
fn the_server_gets_only_the_variables_that_are_named() {
    let gateway = Gateway::empty(&[read("env")]);
    let run = |args: &[&str]| {
        Run::of(gateway.sandbox.command(args).env("NAMED", "yes").env("UNNAMED", "secret"))
    };
    let command = mock::command("server");
    run(&["init", "agent", "--mcp-command", &command, "--mcp-env", "NAMED"]).exits(0);
    gateway.sandbox.write("none.json", "{}");
    let ask = ["ask", "--local", "agent", "--skill", "env", "--json", "none.json", "--format=json"];
    let variables = &run(&ask).exits(0).json()["result"]["json"];
    assert!(variables["NAMED"] == "yes" && variables["PATH"].is_string(), "{variables}");
    assert!(variables.get("UNNAMED").is_none(), "{variables}");
    gateway.sandbox.run(&ask).exits(2).on_stderr("NAMED, which the MCP server takes, is not set");
}

#[test]
fn a_command_that_is_no_server_is_explained_and_nothing_is_written() {
    let gateway = Gateway::empty(&[]);
    for (command, code, message) in [
        ("no-such-program-here", 2, "cannot start the MCP server no-such-program-here"),
        ("server 'open", 2, "unclosed quote"),
        (" ", 2, "is empty"),
        ("TOKEN=abc server", 2, "--mcp-env"),
        (&mock::command("missing"), 3, "its log says"),
    ] {
        gateway
            .sandbox
            .run(&["init", "a", "--mcp-command", command])
            .exits(code)
            .on_stderr(message);
        assert!(!gateway.sandbox.path("a").exists());
    }
}

#[test]
fn a_server_that_refuses_the_handshake_is_spoken_to_statelessly() {
    let gateway = Gateway::empty(&[read("list")]);
    gateway.sandbox.write("server/stateless", "");
    gateway.sandbox.run(&["init", "agent", "--mcp-command", &mock::command("server")]).exits(0);
    assert_eq!(
        gateway.ask("list", r#"{"a":1}"#).exits(0).json()["result"]["json"],
        json!({"a": 1})
    );
}
