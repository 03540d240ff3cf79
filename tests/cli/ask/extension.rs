//! The extension's worked exchange, with a peer that was written from its text and shares no code
//! with Symbolon. `.ci/peers/a2a.sh` installs and starts it.

use std::process::Command;

use serde_json::Value;
use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;

use super::peers::variable;
use super::{ask, configure, serve};
use crate::support::{Run, Sandbox};

const READ: &str = "read https://alice.pod.example/notes/ferns";
const NOTE: &str = "Water the ferns.";

/// The URL of something on the peer's server, such as the agent of one mode.
fn peer(path: &str) -> String {
    format!("{}/{path}", variable("A2A_EXTENSION_AGENTS"))
}

/// A sandbox with the peer's grant protocol in `a`.
fn with_protocol() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a/grant.ttl", include_str!("../../../.ci/peers/a2a/extension/grant.ttl"));
    sandbox
}

/// A sandbox with an agent in `a` that grants access. Its card does not list the peer's protocol.
fn sharing() -> Sandbox {
    let sandbox = with_protocol();
    sandbox.write("a/agent.toml", include_str!("sharing/agent.toml"));
    sandbox.write("a/model.ttl", include_str!("sharing/model.ttl"));
    sandbox.write("a/share.rq", include_str!("sharing/share.rq"));
    // A caller grants only what it may do itself, so the protocol has those actions too.
    let new = "protocol new --id https://notes.example/protocols/grant \
        --action grant read list create update delete";
    let new: Vec<_> = new.split_whitespace().collect();
    sandbox.write("a/notes.ttl", sandbox.run(&new).exits(0).stdout);
    sandbox
}

fn list_the_peers_protocol(sandbox: &Sandbox) {
    sandbox.edit("a/agent.toml", r#"["notes.ttl"]"#, r#"["grant.ttl", "notes.ttl"]"#);
}

/// Serves the agent, and has the peer's client take all of its steps.
fn run_client(sandbox: &Sandbox, binding: &str) -> Run {
    let token = sandbox.run(&["token", "new", "a", "alice"]).exits(0).stdout;
    let pin = sandbox.run(&["hash", "a/grant.ttl"]).exits(0).stdout;
    let (server, source) = (serve(sandbox), peer("protocols/grant"));
    let mut client = Command::new("node");
    client.arg(variable("A2A_EXTENSION_CLIENT"));
    client.args([server.url.as_str(), binding, source.as_str(), pin.trim(), token.trim()]);
    let run = Run::of(&mut client).exits(0);

    // Of all its intents, one in each syntax and the first of a repeated pair may have run.
    let receipts = sandbox.run(&["receipts", "list", "a", "--format", "json"]).exits(0).json();
    let ran = |receipt: &&Value| receipt["action"] == "grant" && receipt["outcome"] == "completed";
    assert_eq!(receipts.as_array().unwrap().iter().filter(ran).count(), 3, "{receipts}");
    run
}

fn grant(target: &str) -> String {
    format!("grant https://bob.example/profile#me read and write access to {target}")
}

/// Asks one of the peer's agents for a grant, under a protocol that has to be offered first.
fn offer_grant(mode: &str, target: &str) -> Run {
    let (words, source) = (grant(target), peer("protocols/grant"));
    let args = [words.as_str(), "--protocol", "a/grant.ttl", "--protocol-source", source.as_str()];
    ask(&with_protocol(), &peer(mode), &args)
}

/// What one of the peer's agents did with each message that holds a text.
async fn outcomes(mode: &str, text: &str) -> Vec<Value> {
    let request = http::Request::get(peer(&format!("{mode}/heard"))).body(Default::default());
    let heard = Outbound::new().send(request.unwrap()).await.unwrap().into_body();
    let mut heard: Vec<Value> = serde_json::from_slice(&heard).unwrap();
    heard.retain(|entry| entry["message"].to_string().contains(text));
    heard.iter().map(|entry| entry["outcome"].clone()).collect()
}

#[test]
#[ignore = "needs the extension's JavaScript peer"]
fn the_peer_runs_the_worked_exchange_under_a_listed_protocol() {
    let sandbox = sharing();
    list_the_peers_protocol(&sandbox);
    run_client(&sandbox, "JSONRPC");
}

#[test]
#[ignore = "needs the extension's JavaScript peer"]
fn the_peer_runs_it_over_rest_under_a_protocol_that_the_agent_fetches() {
    let sandbox = sharing();
    configure(&sandbox, &format!("[negotiation]\noffer_origins = [\"{}\"]", peer("")));
    run_client(&sandbox, "HTTP+JSON");
}

#[test]
#[ignore = "needs the extension's JavaScript peer"]
fn the_peer_must_activate_the_extension_if_the_card_requires_it() {
    let sandbox = sharing();
    list_the_peers_protocol(&sandbox);
    configure(&sandbox, "[negotiation]\nrequire_extension = true");
    run_client(&sandbox, "JSONRPC").on_stdout("ok: words without the extension are refused");
}

#[tokio::test]
#[ignore = "needs the extension's JavaScript peer"]
async fn ask_runs_the_worked_exchange_and_takes_a_reply_in_prose() {
    let target = "https://alice.pod.example/offered/";
    offer_grant("negotiating", target).exits(0).on_stdout("is settled");
    assert_eq!(outcomes("negotiating", target).await, ["done"]);
}

#[test]
#[ignore = "needs the extension's JavaScript peer"]
fn ask_takes_any_reply_that_fits_the_response_shape() {
    for mode in ["listing", "json-ld", "required"] {
        ask(&Sandbox::new(), &peer(mode), &[READ]).exits(0).on_stdout(NOTE);
    }
}

#[test]
#[ignore = "needs the extension's JavaScript peer"]
fn ask_refuses_a_reply_that_breaks_the_response_shape() {
    ask(&Sandbox::new(), &peer("faulty"), &[READ]).exits(3).on_stderr("schema:text");
}

#[tokio::test]
#[ignore = "needs the extension's JavaScript peer"]
async fn ask_gives_up_a_grant_if_the_extension_is_not_echoed() {
    let target = "https://alice.pod.example/unechoed/";
    offer_grant("silent", target).exits(1).on_stderr("upgrade-required");
    assert!(outcomes("silent", "upgrade-offer").await.contains(&Value::from("accepted")));
    assert!(outcomes("silent", target).await.is_empty());
}
