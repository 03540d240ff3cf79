//! `ask` against agents that are scripted to misbehave, or to answer for ever.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use axum::body::Body;
use axum::response::IntoResponse;
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use futures::{StreamExt, stream};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use symbolon_protocol::{Action, Digest, PinnedProtocol};
use symbolon_runtime::wire::EXT;

use super::ask;
use super::mock::Mock;
use crate::support::{Run, Sandbox};

const READ: &str = "read https://alice.example/notes";

/// An agent whose card pins one action's protocol, and whose source has that of `served`.
fn agent(pinned: Action, served: Action, operations: MethodRouter) -> Mock {
    let [pinned, served] = [pinned, served].map(|it| PinnedProtocol::for_action(it).unwrap());
    Mock::start(|url| {
        let documents = json!([{"hash": pinned.hash(), "source": format!("{url}/protocol")}]);
        let card = json!({
            "name": "\u{1b}[2JMock\npin        forged",
            "version": "1",
            "supportedInterfaces": [{"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0"}],
            "capabilities": {"extensions": [{"uri": EXT, "params": {"protocolDocuments": documents}}]},
        });
        Router::new()
            .route("/.well-known/agent-card.json", get(Json(card)))
            .route("/protocol", get(served.to_turtle()))
            .route("/", operations)
    })
}

/// A JSON-RPC result with a task, whose one reply has a result and maybe an attachment.
fn task(state: &str, action: &Action, result: &str, attachment: Option<Value>) -> Value {
    let envelope = format!(
        "PREFIX s: <https://schema.org/>
         [] a {} ; s:actionStatus s:CompletedActionStatus ; s:result <{result}> .",
        action.type_iri()
    );
    let envelope = json!({"text": envelope, "mediaType": "text/turtle"});
    let parts: Vec<_> = [envelope].into_iter().chain(attachment).collect();
    let task = json!({
        "id": "t",
        "contextId": "c",
        "status": {"state": format!("TASK_STATE_{state}")},
        "artifacts": [{"artifactId": "a", "description": "\u{1b}[2JDone.", "parts": parts}],
    });
    json!({"jsonrpc": "2.0", "id": "1", "result": {"task": task}})
}

fn reader(content: &[u8], part: Value) -> Mock {
    let done = task("COMPLETED", &Action::Read, &Digest::of_bytes(content).to_string(), Some(part));
    agent(Action::Read, Action::Read, post(Json(done)))
}

#[test]
fn an_altered_protocol_is_a_pin_mismatch_with_no_fall_back_to_words() {
    let agent = agent(Action::Read, Action::Delete, post(""));
    let json = ask(&Sandbox::new(), &agent.url, &[READ, "--format", "json"]).exits(1).json();
    assert_eq!(json["error"]["code"], "pin-mismatch");
    assert!(agent.posts().is_empty());
}

#[test]
fn an_agents_text_cannot_drive_the_terminal_but_is_saved_exactly() {
    let text = "one\r\n\u{1b}]0;two\u{7}";
    let (sandbox, agent) = (Sandbox::new(), reader(text.as_bytes(), json!({"text": text})));
    let run = ask(&sandbox, &agent.url, &[READ]).exits(0);
    assert_eq!(run.stdout, "one\n\\u001B]0;two\\u0007\n");
    assert!(
        !run.stderr.contains('\u{1b}') && !run.stderr.contains("\npin        forged"),
        "{run:?}"
    );
    assert_eq!(ask(&sandbox, &agent.url, &[READ, "--output", "-"]).exits(0).stdout, text);
}

#[test]
fn binary_content_is_saved_or_encoded_and_never_printed() {
    let (sandbox, agent) = (Sandbox::new(), reader(b"\0\0\xFF", json!({"raw": "AAD/"})));
    assert_eq!(ask(&sandbox, &agent.url, &[READ]).exits(0).on_stderr("--output").stdout, "");
    let json =
        ask(&sandbox, &agent.url, &[READ, "-o", "saved", "--format", "json"]).exits(0).json();
    assert_eq!(json["result"]["content"], "AAD/");
    assert_eq!(json["result"]["contentEncoding"], "base64");
    assert_eq!(std::fs::read(sandbox.path("saved")).unwrap(), b"\0\0\xFF");
}

#[test]
fn a_login_sends_a_bound_token_and_a_proof_for_the_agents_url() {
    let issuer = Mock::start(|url| {
        let configuration =
            json!({"issuer": url, "token_endpoint": format!("{url}/token"), "jwks_uri": url});
        let token = json!({"access_token": "bound", "token_type": "DPoP", "expires_in": 600});
        Router::new()
            .route("/.well-known/openid-configuration", get(Json(configuration)))
            .route("/token", post(Json(token)))
    });
    let echo = post(async |headers: HeaderMap| {
        let claims = headers["dpop"].to_str().unwrap().split('.').nth(1).unwrap();
        let claims: Value =
            serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap()).unwrap();
        let is_bound = headers["authorization"] == "DPoP bound";
        let seen = format!("{is_bound} {} {}", claims["htm"], claims["htu"]);
        (StatusCode::FORBIDDEN, seen)
    });
    let (sandbox, agent) = (Sandbox::new(), agent(Action::Read, Action::Read, echo));
    let mut command = sandbox.command(&["ask", "--agent", &agent.url, READ, "--login"]);
    let variables = [("CLIENT_ID", "me"), ("CLIENT_SECRET", "hunter2"), ("ISSUER", &issuer.url)];
    let run = Run::of(
        command.envs(variables.map(|(name, value)| (format!("SYMBOLON_SOLID_{name}"), value))),
    );
    run.exits(1).on_stderr("denied").on_stderr(&format!(r#"true "POST" "{}/""#, agent.url));
}

#[test]
#[cfg(unix)]
fn a_subscription_prints_events_until_ctrl_c_cancels_its_task() {
    let operations = post(async |Json(call): Json<Value>| {
        let mut answer = task("WORKING", &Action::Subscribe, "urn:event", None);
        if call["method"] == "CancelTask" {
            answer["result"] = answer["result"]["task"].take();
            return Json(answer).into_response();
        }
        let events = stream::iter([Ok::<_, String>(format!("data: {answer}\n\n"))]);
        let body = Body::from_stream(events.chain(stream::pending()));
        ([("content-type", "text/event-stream")], body).into_response()
    });
    let (sandbox, agent) =
        (Sandbox::new(), agent(Action::Subscribe, Action::Subscribe, operations));
    let args =
        ["ask", "--agent", &agent.url, "--format", "json", "subscribe to https://alice.example/"];
    let mut child = sandbox.command(&args).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let event: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();

    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(event["result"]["values"], json!(["urn:event"]));
    let cancel = agent.posts().pop().unwrap();
    assert_eq!((&cancel["method"], &cancel["params"]["id"]), (&json!("CancelTask"), &json!("t")));
}
