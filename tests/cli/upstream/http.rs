//! `init --mcp-url`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use axum::response::IntoResponse;
use http::{Method, StatusCode};
use serde_json::json;

use super::{Gateway, change, mock, read};
use crate::invoke::mock::Mock;
use crate::support::{Run, Server};

const SECRET: &str = "Bearer a-long-enough-secret";

/// A server that wants a secret, and knows only the session whose number is in the counter.
fn start(gateway: &Gateway, is_stream: bool) -> (Mock, Arc<AtomicU32>) {
    let (directory, session) = (gateway.sandbox.path("server"), Arc::new(AtomicU32::new(1)));
    let current = session.clone();
    let server = Mock::start(move |head, body| {
        let (text, id) =
            (str::from_utf8(body).unwrap(), current.load(Ordering::SeqCst).to_string());
        let has = |name, value: &str| head.headers.get(name).is_some_and(|it| it == value);
        let is_in_session = has("mcp-session-id", &id) && has("mcp-protocol-version", "2025-06-18");
        if !has("authorization", SECRET) {
            return StatusCode::UNAUTHORIZED.into_response();
        } else if head.method != Method::POST {
            return StatusCode::METHOD_NOT_ALLOWED.into_response();
        } else if !is_in_session && !text.contains(r#""initialize""#) {
            return StatusCode::NOT_FOUND.into_response();
        } else if text.contains(r#""crash""#) {
            return StatusCode::BAD_GATEWAY.into_response();
        }
        let (media_type, body) = match &mock::answer(&directory, text)[..] {
            [] => return StatusCode::ACCEPTED.into_response(),
            [only] if !is_stream => ("application/json", only.clone()),
            messages => {
                let events =
                    messages.iter().map(|it| format!("event: message\r\ndata: {it}\r\n\r\n"));
                (
                    "text/event-stream",
                    format!(": hello\n\nid: 1\ndata:\n\n{}", String::from_iter(events)),
                )
            }
        };
        ([("content-type", media_type), ("mcp-session-id", &id)], body).into_response()
    });
    (server, session)
}

#[test]
fn json_and_event_streams_sessions_and_a_secret_header() {
    for is_stream in [false, true] {
        let gateway = Gateway::empty(&[read("echo"), change("write"), change("crash")]);
        let (upstream, session) = start(&gateway, is_stream);
        let url = format!("{}/mcp/", upstream.url);
        let command = |args: &[&str]| {
            let mut command = gateway.sandbox.command(args);
            command.env("TOKEN", SECRET);
            command
        };
        gateway.sandbox.run(&["init", "agent", "--mcp-url", &url]).exits(3).on_stderr("401");
        let init = ["init", "agent", "--mcp-url", &url, "--mcp-header", "Authorization=TOKEN"];
        Run::of(&mut command(&init)).exits(0);
        assert!(upstream.requests().iter().any(|head| head.method == Method::DELETE));
        assert!(!gateway.sandbox.read("agent/deployments.ttl").contains("enough-secret"));
        Run::of(&mut command(&["sync", "agent", "--check"])).exits(0);

        gateway.allow_anyone(&["echo", "write", "crash"]);
        let agent = Server::of(&mut command(&["serve", "agent", "--listen", "127.0.0.1:0"]));
        let echoed = gateway.ask_at(&agent, "echo", json!({"a": SECRET})).exits(0).json();
        assert_eq!(echoed["result"]["json"], json!({"a": "Bearer [secret]"}));
        gateway.ask_at(&agent, "crash", "{}").exits(3).on_stdout("outcome-unknown");

        // A server that has forgotten the session may have been upgraded.
        session.fetch_add(1, Ordering::SeqCst);
        gateway.offer(&[change("echo"), change("write")]);
        gateway.ask_at(&agent, "write", "{}").exits(0);
        gateway.ask_at(&agent, "echo", "{}").exits(1).on_stdout("symbolon sync");
        assert_eq!(gateway.noted("calls")[1..], ["write {}"]);
        assert!(upstream.requests().iter().all(|head| head.uri == "/mcp/"));
    }
}

#[test]
fn a_url_that_is_no_mcp_server_is_explained() {
    let gateway = Gateway::empty(&[]);
    let page = Mock::start(|_, _| "<html>");
    let moved = Mock::start(|_, _| (StatusCode::TEMPORARY_REDIRECT, [("location", "/mcp/")]));
    for (url, code, message) in [
        (page.url.as_str(), 3, "no answer in it"),
        (&moved.url, 3, "use /mcp/"),
        (&format!("{}/?key=1", page.url), 2, "query"),
        ("server.py", 2, "http"),
    ] {
        gateway.sandbox.run(&["init", "a", "--mcp-url", url]).exits(code).on_stderr(message);
    }
}
