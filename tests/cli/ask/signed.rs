//! The card: its signatures, and what it says to each version of A2A.

use std::path::Path;
use std::process::Command;

use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use symbolon_runtime::client::Client;
use symbolon_runtime::wire::card_payload;

use super::mock::{Mock, fetch};
use super::peers::variable;
use super::{CLASSIFY, ask, pizzeria, serve};
use crate::support::{Run, Sandbox, Server};

const CARD: &str = "/.well-known/agent-card.json";
const KEY: &str = "a/.state/signing-key.pub.pem";
const PARAMS: &str = "/capabilities/extensions/0/params";

fn json_at(server: &Server, path: &str) -> Value {
    serde_json::from_slice(fetch(&format!("{}{path}", server.url), &[]).body()).unwrap()
}

fn serve_card(card: Value) -> Mock {
    Mock::start(|_| Router::new().route(CARD, get(Json(card))))
}

/// Asks the agent by way of a copy of its card.
fn ask_by(card: Value, sandbox: &Sandbox, server: &Server, key: &str) -> Run {
    let copy = serve_card(card);
    ask(sandbox, &copy.url, &[CLASSIFY, "--agent-key", key, "--allow-origin", &server.url])
}

#[test]
fn the_key_may_be_pem_a_jwk_or_a_set_and_another_key_is_refused() {
    let sandbox = pizzeria();
    let server = serve(&sandbox);
    let set = json_at(&server, "/.well-known/jwks.json");
    sandbox.write("set.json", set.to_string()).write("one.json", set["keys"][0].to_string());
    sandbox.write("windows.pem", format!("\u{feff}{}", sandbox.read(KEY).replace('\n', "\r\n")));
    let with = |key: &str| ask(&sandbox, &server.url, &[CLASSIFY, "--agent-key", key]);
    for key in [KEY, "windows.pem", "one.json", "set.json"] {
        with(key).exits(0).on_stdout("SpicyPizza");
    }
    with("a/agent.toml").exits(2).on_stderr("no Ed25519 or P-256 public key");

    sandbox.run(&["init", "b"]).exits(0);
    sandbox.run(&["key", "new", "b"]).exits(0);
    with("b/.state/signing-key.pub.pem").exits(1).on_stderr("not signed with a key that you gave");
}

#[test]
fn a_card_that_is_altered_anywhere_or_unsigned_is_refused() {
    let sandbox = pizzeria();
    let server = serve(&sandbox);
    let card = json_at(&server, CARD);
    ask_by(card.clone(), &sandbox, &server, KEY).exits(0);
    for (pointer, value, cause) in [
        ("/name", json!("Another"), "altered"),
        ("/supportedInterfaces/0/url", json!(format!("{}/other", server.url)), "altered"),
        (&format!("{PARAMS}/protocolDocuments") as &str, json!([]), "altered"),
        ("/url", json!(format!("{}/other", server.url)), "altered"),
        ("/x-solid/protocolSources", json!([]), "altered"),
        ("/signatures", json!([card["signatures"][0]]), "altered"),
        ("/signatures", json!([]), "it is not signed"),
    ] {
        let mut altered = card.clone();
        *altered.pointer_mut(pointer).unwrap() = value;
        ask_by(altered, &sandbox, &server, KEY).exits(1).on_stderr(cause);
    }
}

#[test]
fn the_payload_leaves_out_defaults_and_the_sdks_leave_out_more() {
    let card = json!({
        "name": "é\n", "description": "", "x": [1.0, 1e21], "signatures": [{}],
        "capabilities": {"streaming": false, "extensions": [{"uri": "u", "required": false}]},
        "skills": [{"id": "a", "tags": [], "examples": []}],
    });
    let capabilities = r#""capabilities":{"extensions":[{"uri":"u"}],"streaming":false}"#;
    let rest = r#""description":"","name":"é\n","skills":[{"id":"a","tags":[]}],"x":[1,1e+21]"#;
    assert_eq!(card_payload::whole(&card), format!("{{{capabilities},{rest}}}"));
    let rest = r#""name":"é\n","skills":[{"id":"a"}]"#;
    assert_eq!(card_payload::partial(&card), format!("{{{capabilities},{rest}}}"));
}

#[test]
fn the_card_pairs_pins_with_skills_serves_0_3_and_can_be_revalidated() {
    let sandbox = pizzeria();
    let server = serve(&sandbox);
    let card = json_at(&server, CARD);
    let listed = card.pointer(PARAMS).unwrap()["protocolDocuments"].as_array().unwrap();
    for skill in ["classify", "validate"] {
        let hash = sandbox.run(&["hash", &format!("a/protocols/{skill}.ttl")]).stdout;
        let entry = listed.iter().find(|entry| entry["hash"] == hash.trim()).unwrap();
        assert_eq!(entry["skills"], json!([skill]));
    }

    let url = format!("{}/", server.url);
    let old = json!([card["protocolVersion"], card["url"], card["preferredTransport"]]);
    assert_eq!(old, json!(["0.3.0", url, "JSONRPC"]));
    let interface = json!({"url": url, "protocolBinding": "JSONRPC", "protocolVersion": "0.3"});
    assert_eq!(card["supportedInterfaces"][2], interface);
    let scheme = &card["securitySchemes"]["bearer"];
    assert_eq!(json!([scheme["type"], scheme["scheme"]]), json!(["http", "Bearer"]));

    let url = format!("{}{CARD}", server.url);
    let tag = fetch(&url, &[]).headers()["etag"].to_str().unwrap().to_owned();
    let status = |held: &str| fetch(&url, &[("if-none-match", held)]).status().as_u16();
    for held in [tag.clone(), format!("W/{tag}"), format!("\"a\", W/{tag}"), "*".into()] {
        assert_eq!(status(&held), 304, "{held}");
    }
    assert_eq!(status("\"a\", W/\"b\""), 200);
}

#[test]
fn a_card_of_0_3_is_read_into_interfaces() {
    let agent = Mock::start(|url| {
        let card = json!({
            "name": "Old", "protocolVersion": "0.3.0", "url": format!("{url}/rpc"),
            "securitySchemes": {"solid-oidc": {"type": "solid-oidc"}},
            "additionalInterfaces": [
                {"url": format!("{url}/rpc"), "transport": "JSONRPC"},
                {"url": format!("{url}/rest"), "transport": "HTTP+JSON"},
            ],
        });
        Router::new().route(CARD, get(Json(card)))
    });
    let connecting = Client::builder(agent.url.parse().unwrap()).connect();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let client = runtime.block_on(connecting).unwrap();
    let interfaces = client.card().supported_interfaces.iter();
    let found = interfaces.map(|it| format!("{} {}", it.protocol_binding, it.protocol_version));
    assert_eq!(Vec::from_iter(found), ["JSONRPC 0.3", "HTTP+JSON 0.3"]);
}

fn sdk(args: &[&str]) -> Run {
    let script = Path::new(&variable("A2A_JS_CLIENT")).with_file_name("cards.mjs");
    Run::of(Command::new("node").arg(script).args(args))
}

#[test]
#[ignore = "needs the JavaScript A2A SDK"]
fn the_official_sdk_verifies_our_card() {
    let sandbox = pizzeria();
    sandbox.edit("a/agent.toml", "public = true", "callers = ['alice']");
    let server = serve(&sandbox);
    sdk(&["verify", &server.url]).exits(0).on_stdout("verified");

    let mut card = json_at(&server, CARD);
    card["name"] = "Another".into();
    let copy = serve_card(card);
    sdk(&["verify", &copy.url]).exits(1).on_stderr("No valid signatures");
}

#[test]
#[ignore = "needs the JavaScript A2A SDK"]
fn we_verify_a_card_that_the_official_sdk_signed() {
    let sandbox = pizzeria();
    let server = serve(&sandbox);
    for algorithm in ["EdDSA", "ES256"] {
        let signed = sdk(&["sign", &server.url, algorithm]).exits(0).json();
        sandbox.write("key.json", signed["jwk"].to_string());
        sandbox.write("key.pem", signed["pem"].as_str().unwrap());
        let mut card = signed["card"].clone();
        for key in ["key.json", "key.pem"] {
            ask_by(card.clone(), &sandbox, &server, key).exits(0).on_stdout("SpicyPizza");
        }
        card["version"] = "2".into();
        ask_by(card, &sandbox, &server, "key.pem").exits(1).on_stderr("altered");
    }
}
