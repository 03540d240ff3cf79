//! The official Python client, which `.ci/peers/mcp.sh` installs.

use std::process::Command;

use serde_json::{Value, json};

use crate::pod::agent::PodAgent;
use crate::pod::people::ALICE;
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

#[test]
#[ignore = "needs .ci/peers/mcp.sh and .ci/peers/pod.sh"]
fn it_reads_and_appends_to_a_note_on_the_pod() {
    let agent = PodAgent::new("mcp");
    let note = agent.note("note.txt");
    let calls = json!([
        ["append", {"target": note, "content": "never", "dryRun": true}],
        ["append", {"target": note, "content": "basil"}],
        ["read", {"target": note}],
        ["delete", {"target": format!("{}outside-the-policy.txt", ALICE.pod)}],
    ]);
    let sessions = sessions(&agent.sandbox.command(&["mcp", "--local", "a"]), &calls);
    for (appended, session) in (1..).zip(sessions) {
        assert_eq!(session["tools"].as_array().unwrap().len(), 10, "{session}");
        let calls = session["calls"].as_array().unwrap();
        assert!(calls.iter().all(|call| call["fitsSchema"] == true), "{session}");
        let errors: Vec<_> = calls.iter().map(|call| call["isError"] == true).collect();
        assert_eq!(errors, [false, false, false, true], "{session}");
        assert!(calls[3]["text"].as_str().unwrap().starts_with("denied: "), "{session}");
        let read = calls[2]["text"].as_str().unwrap();
        assert!(read.starts_with("private") && read.matches("basil").count() == appended, "{read}");
    }
    let stored = ALICE.get(&note);
    assert!(stored.matches("basil").count() == 2 && !stored.contains("never"), "{stored}");
}
