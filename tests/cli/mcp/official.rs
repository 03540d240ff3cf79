//! The official Python client, which `.ci/peers/mcp.sh` installs.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, repository};

/// Has the client start `server`, list its tools and make the calls, in both eras of MCP.
fn sessions(server: &Command, calls: &Value) -> [Value; 2] {
    let python = std::env::var("MCP_PYTHON").expect("source .ci/peers/mcp.sh");
    ["auto", "legacy"].map(|mode| {
        let mut client = Command::new(&python);
        client.arg(repository(".ci/peers/mcp/client.py")).args([mode, &calls.to_string()]);
        client.arg(server.get_program()).args(server.get_args());
        client.envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Run::of(client.current_dir(server.get_current_dir().unwrap())).exits(0).json()
    })
}

#[test]
#[ignore = "needs .ci/peers/mcp.sh"]
fn it_lists_the_tools_and_classifies_a_pizza() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "agent"]).exits(0);
    let calls = json!([["classify", {"target": "pizza:AmericanHot"}], ["classify", {}]]);
    for session in sessions(&sandbox.command(&["mcp", "--local", "agent"]), &calls) {
        assert_eq!(session["tools"], json!(["classify", "validate"]));
        let [classes, refusal] = [&session["calls"][0], &session["calls"][1]];
        assert!(classes["text"].as_str().unwrap().contains("#SpicyPizza"), "{classes}");
        assert_eq!((&classes["fitsSchema"], &classes["isError"]), (&json!(true), &json!(false)));
        assert_eq!((&refusal["fitsSchema"], &refusal["isError"]), (&json!(false), &json!(true)));
    }
}
