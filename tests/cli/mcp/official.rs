//! The official clients for Python and JavaScript, which `.ci/peers/mcp.sh` installs.

use std::process::Command;

use serde_json::{Value, json};

use crate::pod::agent::PodAgent;
use crate::pod::people::ALICE;
use crate::support::{Run, Sandbox, repository};

/// Has each client list the tools and make the calls, in both eras of MCP. `point` names the server.
fn sessions_with(calls: &Value, point: impl Fn(&mut Command)) -> Vec<Value> {
    let variable = |name| std::env::var(name).expect("source .ci/peers/mcp.sh");
    let python = (variable("MCP_PYTHON"), repository(".ci/peers/mcp/client.py"));
    let clients = [python, ("node".into(), variable("MCP_JS_CLIENT").into())];
    let runs = clients.iter().flat_map(|client| [(client, "auto"), (client, "legacy")]);
    runs.map(|((program, driver), mode)| {
        let mut client = Command::new(program);
        point(client.arg(driver).args([mode, &calls.to_string()]));
        Run::of(&mut client).exits(0).json()
    })
    .collect()
}

/// Sessions over stdio, each with a server of its own.
pub fn sessions(server: &Command, calls: &Value) -> Vec<Value> {
    sessions_with(calls, |client| {
        client.arg(server.get_program()).args(server.get_args());
        client.envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
        client.current_dir(server.get_current_dir().unwrap());
    })
}

/// Sessions over streamable HTTP with a folder that is served, as the caller `alice`.
pub fn http_sessions(sandbox: &Sandbox, folder: &str, calls: &Value) -> Vec<Value> {
    let token = sandbox.run(&["token", "new", folder, "alice"]).exits(0).stdout;
    let server = sandbox.start(&["serve", folder, "--listen", "127.0.0.1:0"]);
    sessions_with(calls, |client| {
        client.arg(format!("{}/mcp", server.url)).env("MCP_TOKEN", token.trim());
    })
}

#[test]
#[ignore = "needs .ci/peers/mcp.sh"]
fn it_lists_the_tools_and_classifies_a_pizza() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "agent"]).exits(0);
    let calls = json!([["classify", {"target": "pizza:AmericanHot"}], ["classify", {}]]);
    let over_stdio = sessions(&sandbox.command(&["mcp", "--local", "agent"]), &calls);
    for session in [over_stdio, http_sessions(&sandbox, "agent", &calls)].concat() {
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
        assert_eq!(session["tools"].as_array().unwrap().len(), 14, "{session}");
        let calls = session["calls"].as_array().unwrap();
        assert!(calls.iter().all(|call| call["fitsSchema"] == true), "{session}");
        let errors: Vec<_> = calls.iter().map(|call| call["isError"] == true).collect();
        assert_eq!(errors, [false, false, false, true], "{session}");
        assert!(calls[3]["text"].as_str().unwrap().starts_with("denied: "), "{session}");
        let read = calls[2]["text"].as_str().unwrap();
        assert!(read.starts_with("private") && read.matches("basil").count() == appended, "{read}");
    }
    let stored = ALICE.get(&note);
    assert!(stored.matches("basil").count() == 4 && !stored.contains("never"), "{stored}");
}
