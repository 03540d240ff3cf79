//! Secrets reach the service, and nobody else.

use std::sync::atomic::{AtomicUsize, Ordering};

use http::StatusCode;
use serde_json::{Value, json};

use super::{Api, document};
use crate::support::{Run, Server};

const KEY: &str = "k3y/of+the=service";

fn secured(schemes: Value, paths: Value) -> Value {
    let mut api = document(paths);
    api["components"] = json!({ "securitySchemes": schemes });
    api
}

#[test]
fn each_kind_is_sent_where_it_is_needed_and_never_shown() {
    let schemes = json!({
        "one": { "type": "apiKey", "in": "header", "name": "X-One" },
        "two": { "type": "apiKey", "in": "header", "name": "X-Two" },
        "url": { "type": "apiKey", "in": "query", "name": "key" },
        "jwt": { "type": "http", "scheme": "bearer" },
        "login": { "type": "http", "scheme": "basic" },
    });
    let needs = |security| json!({ "get": { "security": security } });
    let mut paths = json!({
        "/keys": needs(json!([{ "one": [], "two": [], "url": [] }])),
        "/refuse": needs(json!([{ "url": [] }])),
        "/bearer": needs(json!([{ "jwt": [] }])),
        "/basic": needs(json!([{ "login": [] }])),
        "/implied": { "get": { "parameters": [{ "name": "authorization", "in": "header", "required": true }] } },
        "/open": needs(json!([])),
    });
    paths["/keys"]["parameters"] = json!([{ "name": "free", "in": "query" }]);
    let mut api = Api::answering(secured(schemes, paths), |head, _| {
        let status =
            if head.uri.path() == "/v1/refuse" { StatusCode::UNAUTHORIZED } else { StatusCode::OK };
        (status, format!("{} {:?}", head.uri, head.headers))
    });
    api.ask("get_refuse", "{}").exits(1).on_stdout("SYMBOLON_API_TEST_URL");
    api.take();
    api.env = vec![
        ("SYMBOLON_API_TEST_ONE", KEY),
        ("SYMBOLON_API_TEST_AUTHORIZATION", "Token t"),
        ("SYMBOLON_API_TEST_TWO", "2"),
        ("SYMBOLON_API_TEST_URL", KEY),
        ("SYMBOLON_API_TEST_JWT", KEY),
        ("SYMBOLON_API_TEST_LOGIN_USER", "me"),
        ("SYMBOLON_API_TEST_LOGIN_PASSWORD", "pw"),
    ];
    let sent = api.sends("get_keys", "{}", &[]);
    assert_eq!(sent.line, "GET /v1/keys?key=k3y%2Fof%2Bthe%3Dservice");
    assert_eq!([&sent.headers["x-one"], &sent.headers["x-two"]], [KEY, "2"]);
    assert_eq!(
        api.sends("get_bearer", "{}", &[]).headers["authorization"],
        format!("Bearer {KEY}")
    );
    assert_eq!(api.sends("get_implied", "{}", &[]).headers["authorization"], "Token t");
    assert_eq!(api.sends("get_basic", "{}", &[]).headers["authorization"], "Basic bWU6cHc=");
    assert!(!format!("{:?}", api.sends("get_open", "{}", &[])).contains("k3y"));
    api.refuses("get_keys", json!({ "free": { "key": "mine" } }), "set by the agent");

    for run in [
        api.ask("get_keys", "{}").exits(0),
        api.ask_with("get_keys", "{}", &["--dry-run"]).exits(0),
        api.ask("get_refuse", "{}").exits(1),
        api.sandbox.run(&["receipts", "export", "a"]).exits(0),
    ] {
        assert!(!format!("{run:?}").contains("k3y"), "{run:?}");
    }
}

#[test]
fn a_token_is_cached_until_the_service_refuses_it() {
    let flows = json!({ "clientCredentials": { "tokenUrl": "/token", "scopes": {} } });
    let schemes = json!({ "oauth": { "type": "oauth2", "flows": flows } });
    let paths = json!({ "/a": { "get": { "security": [{ "oauth": ["read", "list"] }] } } });
    let count = AtomicUsize::new(0);
    let api = Api::answering(secured(schemes, paths), move |head, _| {
        match (head.uri.path(), count.fetch_add(1, Ordering::Relaxed)) {
            ("/token", at) => (
                StatusCode::OK,
                json!({ "access_token": format!("t{at}"), "expires_in": 3600 }).to_string(),
            ),
            (_, 3) => (StatusCode::UNAUTHORIZED, String::new()),
            _ => (StatusCode::NO_CONTENT, String::new()),
        }
    });
    api.sandbox.edit("a/agent.toml", r#"callers = ["local"]"#, "public = true");
    let mut serve = api.sandbox.command(&["serve", "a", "--listen", "127.0.0.1:0"]);
    serve
        .env("SYMBOLON_API_TEST_OAUTH_CLIENT_ID", "me")
        .env("SYMBOLON_API_TEST_OAUTH_CLIENT_SECRET", "pw");
    let server = Server::of(&mut serve);
    api.sandbox.write("none.json", "{}");
    for _ in 0..3 {
        let ask = ["ask", "--agent", &server.url, "--skill", "get_a", "--json", "none.json"];
        Run::of(&mut api.sandbox.command(&ask)).exits(0);
    }
    let received = api.take();
    assert_eq!(received[0].body, b"grant_type=client_credentials&scope=read+list");
    let shown: Vec<_> = received.iter().map(|request| &request.headers["authorization"]).collect();
    let login = "Basic bWU6cHc=";
    assert_eq!(shown, [login, "Bearer t0", "Bearer t0", "Bearer t0", login, "Bearer t4"]);
}
