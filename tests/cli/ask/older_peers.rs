//! The official Python SDK for A2A 0.3, which `.ci/peers/a2a.sh` installs and starts.

use std::process::Command;

use super::peers::variable;
use super::{CLASSIFY, ask, configure, pizzeria, serve};
use crate::support::{Run, Sandbox, repository};

#[test]
#[ignore = "needs the Python SDK for A2A 0.3"]
fn a_0_3_client_sends_streams_gets_and_cancels() {
    let sandbox = pizzeria();
    configure(&sandbox, "[negotiation]\nrequire = [\"validate\"]");
    let server = serve(&sandbox);
    let mut client = Command::new(variable("A2A_0_3_PYTHON"));
    client.arg(repository(".ci/peers/a2a/v0_3/client.py"));
    client.args([server.url.as_str(), CLASSIFY, "validate the attached file"]);
    let tasks = Run::of(&mut client).exits(0).json();

    for name in ["blocking", "streaming", "read"] {
        let task = &tasks[name];
        assert_eq!(task["status"]["state"], "completed", "{name}: {task}");
        assert!(task["artifacts"].to_string().contains("SpicyPizza"), "{name}: {task}");
    }
    assert_eq!(tasks["read"]["id"], tasks["blocking"]["id"]);
    assert_eq!(tasks["paused"]["status"]["state"], "input-required");
    assert_eq!(tasks["canceled"]["status"]["state"], "canceled");
    assert_eq!(tasks["canceled"]["id"], tasks["paused"]["id"]);
}

#[test]
#[ignore = "needs the Python agent for A2A 0.3"]
fn a_0_3_agent_answers_a_read() {
    let read = "read https://alice.example/notes";
    let run = ask(&Sandbox::new(), &variable("A2A_0_3_AGENT"), &[read]).exits(0);
    assert_eq!(run.stdout, format!("Python 0.3 heard: {read}\n"));
}
