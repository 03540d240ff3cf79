//! The rules of the streamable HTTP transport.

use axum::body::{Body, to_bytes};
use http::{HeaderMap, Method, Request};
use serde_json::{Value, json};
use symbolon_agent::Reply;
use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_runtime::path::{Capability, Rule};
use tower::ServiceExt;

use super::notes::{NOTE, Notes};
use super::{Served, URL};

const VERSION: (&str, &str) = ("mcp-protocol-version", "2026-07-28");
const ALICE: (&str, &str) = ("authorization", "Bearer alice");

async fn send(
    served: &Served,
    method: Method,
    headers: &[(&str, &str)],
    body: impl ToString,
) -> (u16, HeaderMap, Value) {
    let request = Request::builder().method(method).uri("/mcp");
    let headers = headers.iter().chain([&("content-type", "application/json")]);
    let request = headers.fold(request, |request, (name, value)| request.header(*name, *value));
    let request = request.body(Body::from(body.to_string())).unwrap();
    let (head, body) = served.agent.router().oneshot(request).await.unwrap().into_parts();
    let body = serde_json::from_slice(&to_bytes(body, usize::MAX).await.unwrap());
    (head.status.as_u16(), head.headers, body.unwrap_or_default())
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": "a", "method": method, "params": params})
}

/// A request of the version that has no `initialize`.
fn standing_alone(method: &str, mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": VERSION.1,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    request(method, params)
}

#[tokio::test]
async fn a_request_that_stands_alone_is_answered_with_no_session() {
    let served = Notes::start().await.served;
    let discover = standing_alone("server/discover", json!({}));
    let (status, headers, body) =
        send(&served, Method::POST, &[VERSION, ("mcp-method", "server/discover")], discover).await;
    assert_eq!((status, &body["id"]), (200, &json!("a")));
    assert_eq!(headers["content-type"], "application/json");
    assert!(!headers.contains_key("mcp-session-id"));
    assert!(body["result"]["supportedVersions"].as_array().unwrap().contains(&VERSION.1.into()));
    assert_eq!(body["result"]["cacheScope"], "private");

    let read = standing_alone("tools/call", json!({"name": "read", "arguments": {"target": NOTE}}));
    let headers =
        [VERSION, ALICE, ("mcp-method", "tools/call"), ("mcp-name", "=?base64?cmVhZA==?=")];
    let result = send(&served, Method::POST, &headers, read).await.2["result"].take();
    assert_eq!(result["resultType"], "complete");
    assert_eq!(result["content"][0]["text"], "crème");
    assert_eq!(result["_meta"]["io.modelcontextprotocol/serverInfo"]["title"], "Notes");
}

#[tokio::test]
async fn what_breaks_the_transports_rules_has_its_status_and_code_and_does_not_run() {
    let notes = Notes::start().await;
    let params = json!({"name": "create", "arguments": {"target": NOTE, "content": ""}});
    let (old, new) = (request("tools/call", params.clone()), standing_alone("tools/call", params));
    let (method, name) = (("mcp-method", "tools/call"), ("mcp-name", "create"));
    let changed = |key: &str, value: Value| {
        let mut message = old.clone();
        message[key] = value;
        message.to_string()
    };
    let cases: [(&[_], String, u16, i32); 17] = [
        (&[("origin", "https://other.example")], old.to_string(), 403, -32600),
        (&[("origin", "http://localhost")], old.to_string(), 403, -32600),
        (&[("origin", "null")], old.to_string(), 403, -32600),
        (&[(VERSION.0, "1999-01-01")], old.to_string(), 400, -32022),
        (&[VERSION, method, name], old.to_string(), 400, -32602),
        (&[("mcp-name", "read")], old.to_string(), 400, -32020),
        (&[method, name], new.to_string(), 400, -32020),
        (&[(VERSION.0, "2025-11-25"), method, name], new.to_string(), 400, -32020),
        (&[VERSION, name], new.to_string(), 400, -32020),
        (&[VERSION, method, ("mcp-name", "read")], new.to_string(), 400, -32020),
        (
            &[VERSION, ("mcp-method", "zap")],
            standing_alone("zap", json!({})).to_string(),
            404,
            -32601,
        ),
        (&[], changed("method", "zap".into()), 200, -32601),
        (&[], changed("id", Value::Null), 400, -32600),
        (&[], changed("jsonrpc", "1.0".into()), 400, -32600),
        (&[], changed("params", json!([])), 400, -32602),
        (&[], json!([old]).to_string(), 400, -32600),
        (&[], "{".into(), 400, -32700),
    ];
    for (headers, body, status, code) in cases {
        let (found, _, answer) = send(&notes.served, Method::POST, headers, &body).await;
        assert_eq!((found, &answer["error"]["code"]), (status, &json!(code)), "{headers:?} {body}");
    }
    assert!(notes.calls.lock().unwrap().is_empty());

    let own = [("origin", URL.trim_end_matches('/'))];
    assert_eq!(send(&notes.served, Method::POST, &own, old).await.2["result"]["isError"], false);
}

#[tokio::test]
async fn a_notification_is_accepted_and_only_post_is_allowed() {
    let served = Notes::start().await.served;
    let initialized = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let (status, _, body) = send(&served, Method::POST, &[], initialized).await;
    assert_eq!((status, body), (202, Value::Null));
    for method in [Method::GET, Method::DELETE] {
        let (status, headers, _) = send(&served, method, &[], "").await;
        assert_eq!((status, headers["allow"].to_str().unwrap()), (405, "POST"));
    }
}

#[tokio::test]
async fn a_closed_agent_asks_for_a_credential() {
    let list = PinnedProtocol::for_action(Action::List).unwrap();
    let list = Capability::function(list, async |_| Ok(Reply::new("Empty.")));
    let served =
        Served::new(|it| it.capability(list).policy([Rule::callers(["alice"], ["list"])])).await;
    let listing = request("tools/list", json!({}));
    for headers in [&[][..], &[("authorization", "Bearer wrong")]] {
        let (status, headers, _) = send(&served, Method::POST, headers, &listing).await;
        assert_eq!((status, headers["www-authenticate"].to_str().unwrap()), (401, "Bearer"));
    }
    assert_eq!(send(&served, Method::POST, &[ALICE], listing).await.0, 200);
    assert_eq!(served.agent.mcp_url().as_str(), "https://agent.example/mcp");
    assert!(served.host_as(super::Door::Remote, None).await.tools().await.is_empty());
}

#[tokio::test]
async fn content_as_large_as_an_attachment_may_be_arrives_whole() {
    let notes = Notes::start().await;
    let content = "AAAA".repeat((8 << 20) / 3);
    let arguments = json!({"target": NOTE, "content": content, "contentEncoding": "base64"});
    notes.served.host(super::Door::Http).await.success("create", arguments).await;
    let call = notes.calls.lock().unwrap().pop().unwrap();
    assert_eq!(call.attachment.unwrap().bytes().len(), (8 << 20) / 3 * 3);
}
