//! The MCP doors, spoken to as a host would, in front of agents made of functions.

mod http;
mod json;
mod notes;
mod pod;
mod stdio;

use std::time::Duration;

use ::http::Request;
use axum::body::{Body, to_bytes};
use serde_json::{Value, json};
use symbolon_runtime::client::BearerToken;
use symbolon_runtime::engine::Caller;
use symbolon_runtime::mcp::Tools;
use symbolon_runtime::server::{Agent, AgentBuilder, StaticToken};
use tempfile::TempDir;
use tokio::io::{self, AsyncBufReadExt, AsyncWriteExt, BufStream, DuplexStream};
use tower::ServiceExt;

const URL: &str = "https://agent.example/";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Door {
    /// Stdio, in front of a client.
    Remote,
    /// Stdio, in front of the engine.
    Local,
    Http,
}

const DOORS: [Door; 3] = [Door::Remote, Door::Local, Door::Http];

/// An agent for which the token `alice` names the caller `alice`.
struct Served {
    agent: Agent,
    _state: TempDir,
}

impl Served {
    async fn new(configure: impl FnOnce(AgentBuilder) -> AgentBuilder) -> Self {
        let state = tempfile::tempdir().unwrap();
        let builder = Agent::builder("Notes", URL.parse().unwrap())
            .authenticator(StaticToken::new("alice", "alice"))
            .state_directory(state.path());
        Self { agent: configure(builder).build().await.unwrap(), _state: state }
    }

    async fn host(&self, door: Door) -> Host {
        self.host_as(door, Some("alice")).await
    }

    async fn host_as(&self, door: Door, caller: Option<&'static str>) -> Host {
        let tools = match door {
            Door::Remote => {
                let with_token = |client: symbolon_runtime::client::ClientBuilder, token| {
                    client.credentials(BearerToken::new(token))
                };
                let client = caller.into_iter().fold(self.agent.client(), with_token);
                Tools::new(client.connect().await.unwrap())
            }
            Door::Local => {
                let caller = caller.map_or(Caller::ANONYMOUS, Caller::named);
                Tools::local(&self.agent, caller, Duration::from_secs(60))
            }
            Door::Http => return Host::Http(self.agent.router(), caller).initialized().await,
        };
        Host::over_stdio(tools.unwrap()).initialized().await
    }
}

enum Host {
    Stdio(BufStream<DuplexStream>),
    Http(axum::Router, Option<&'static str>),
}

impl Host {
    fn over_stdio(tools: Tools) -> Self {
        let (ours, theirs) = io::duplex(1 << 16);
        let (input, output) = io::split(theirs);
        tokio::spawn(tools.serve(input, output));
        Self::Stdio(BufStream::new(ours))
    }

    async fn initialized(mut self) -> Self {
        let hello = json!({
            "protocolVersion": "2025-06-18", "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        });
        let result = self.request("initialize", hello).await["result"].take();
        assert_eq!(result["serverInfo"]["title"], "Notes");
        assert_eq!(result["protocolVersion"], "2025-06-18");
        self
    }

    /// Sends text, and gives the text that comes next.
    async fn exchange(&mut self, message: String) -> String {
        match self {
            Self::Stdio(stream) => {
                stream.write_all((message + "\n").as_bytes()).await.unwrap();
                stream.flush().await.unwrap();
                let mut line = String::new();
                stream.read_line(&mut line).await.unwrap();
                line
            }
            Self::Http(router, token) => {
                let mut request = Request::post("/mcp").header("content-type", "application/json");
                if let Some(token) = token {
                    request = request.header("authorization", format!("Bearer {token}"));
                }
                let request = request.body(Body::from(message)).unwrap();
                let body = router.clone().oneshot(request).await.unwrap().into_body();
                String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap()
            }
        }
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        serde_json::from_str(&self.exchange(message.to_string()).await).unwrap()
    }

    async fn tools(&mut self) -> Vec<Value> {
        let listing = self.request("tools/list", json!({})).await["result"]["tools"].take();
        serde_json::from_value(listing).unwrap()
    }

    async fn tool(&mut self, name: &str) -> Value {
        self.tools().await.into_iter().find(|tool| tool["name"] == name).expect(name)
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        let params = json!({"name": name, "arguments": arguments});
        self.request("tools/call", params).await["result"].take()
    }

    /// A call whose arguments and answer stay text.
    async fn call_text(&mut self, name: &str, arguments: &str) -> String {
        let params = format!(r#"{{"name":"{name}","arguments":{arguments}}}"#);
        self.exchange(format!(
            r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#
        ))
        .await
    }

    async fn success(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.call(name, arguments).await;
        assert_eq!(result["isError"], false, "{result}");
        result
    }
}

fn names(tools: &[Value]) -> Vec<&str> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap()).collect()
}

fn keys(schema: &Value) -> String {
    let mut keys: Vec<_> = schema["properties"].as_object().unwrap().keys().cloned().collect();
    keys.sort();
    keys.join(" ")
}
