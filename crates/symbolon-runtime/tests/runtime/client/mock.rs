//! An agent that says what a test tells it to, in JSON written by hand, and records what it hears.

use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::State;
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode, Uri};
use serde_json::{Value, json};
use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_runtime::client::{Answer, Ask, Client, ClientBuilder, ClientError};
use symbolon_runtime::wire::{ERROR, EXT, KIND};
use url::Url;

use crate::outbound::{endless, serve};

pub struct Agent {
    pub url: Url,
    state: Arc<Mutex<Script>>,
}

#[derive(Default)]
pub struct Script {
    pub card: Value,
    /// Documents by path.
    pub files: Vec<(String, String)>,
    /// The results of the next operations, in order. An array is a stream of events, a number
    /// is a bare status, and null is a body with no end.
    pub results: Vec<Value>,
    /// Whether it leaves the extension out of its responses' headers, as a baseline peer does.
    pub is_baseline: bool,
    pub fetched: Vec<String>,
    pub heard: Vec<Heard>,
}

pub struct Heard {
    /// The method and the path.
    pub target: String,
    pub headers: HeaderMap,
    pub params: Value,
}

impl Agent {
    /// An agent without the extension.
    pub async fn plain() -> Self {
        let state = Arc::<Mutex<Script>>::default();
        let router = Router::new().fallback(respond).with_state(state.clone());
        let url = serve(|_| router).await;
        let interface = |it| json!({"url": url, "protocolBinding": it, "protocolVersion": "1.0"});
        state.lock().unwrap().card = json!({
            "name": "Mock",
            "version": "1",
            "capabilities": {},
            "supportedInterfaces": [interface("JSONRPC"), interface("HTTP+JSON")],
        });
        Self { url, state }
    }

    /// An agent that lists these protocols, each required or not.
    pub async fn with(protocols: &[(&PinnedProtocol, bool)]) -> Self {
        let agent = Self::plain().await;
        agent.list(protocols);
        agent
    }

    pub fn list(&self, protocols: &[(&PinnedProtocol, bool)]) {
        let entry = |&(protocol, required): &(&PinnedProtocol, bool)| json!({"hash": protocol.hash(), "source": self.host(protocol), "required": required});
        let documents: Vec<_> = protocols.iter().map(entry).collect();
        let extension = json!({"uri": EXT, "params": {"protocolDocuments": documents}});
        self.script().card["capabilities"] = json!({"extensions": [extension]});
    }

    /// Serves the document, and gives its URL.
    pub fn host(&self, protocol: &PinnedProtocol) -> Url {
        let path = format!("/{}.ttl", protocol.hash().to_hex());
        self.script().files.push((path.clone(), protocol.to_turtle()));
        self.url.join(&path).unwrap()
    }

    pub fn script(&self) -> MutexGuard<'_, Script> {
        self.state.lock().unwrap()
    }

    pub fn will(&self, results: impl IntoIterator<Item = Value>) -> &Self {
        self.script().results.extend(results);
        self
    }

    pub fn client(&self) -> ClientBuilder {
        Client::builder(self.url.clone())
    }

    pub async fn ask(&self, ask: Ask) -> Result<Answer, ClientError> {
        self.client().connect().await?.ask(ask).await
    }

    /// For each message heard, the kinds of its parts; a part with no kind is `plain`.
    pub fn kinds(&self) -> Vec<String> {
        let kinds = |heard: &Heard| {
            let parts = heard.params["message"]["parts"].as_array()?.iter();
            let kinds = parts.map(|part| part["metadata"][KIND].as_str().unwrap_or("plain"));
            Some(kinds.collect::<Vec<_>>().join("+"))
        };
        self.script().heard.iter().filter_map(kinds).collect()
    }
}

async fn respond(
    State(script): State<Arc<Mutex<Script>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let mut script = script.lock().unwrap();
    if uri.path().ends_with("agent-card.json") {
        assert!(!headers.contains_key("authorization"));
        return Json(script.card.clone()).into_response();
    }
    if let Some((_, text)) = script.files.iter().find(|(path, _)| path == uri.path()).cloned() {
        assert!(!headers.contains_key("authorization"));
        script.fetched.push(uri.path().to_owned());
        return text.into_response();
    }
    let body: Value = serde_json::from_slice(&body).unwrap_or_default();
    let is_rpc = uri.path() == "/";
    let params = if is_rpc { body["params"].clone() } else { body.clone() };
    script.heard.push(Heard { target: format!("{method} {}", uri.path()), headers, params });
    if script.results.is_empty() {
        return StatusCode::BAD_GATEWAY.into_response();
    }
    let wrap = |result: Value| match result.get("error") {
        None if is_rpc => json!({"jsonrpc": "2.0", "id": body["id"], "result": result}),
        _ => result,
    };
    let mut response = match script.results.remove(0) {
        Value::Null => ([("content-type", "text/event-stream")], endless()).into_response(),
        Value::Number(status) => status.to_string().parse::<StatusCode>().unwrap().into_response(),
        Value::Array(events) => {
            let text: String =
                events.into_iter().map(|it| format!("data: {}\n\n", wrap(it))).collect();
            ([("content-type", "text/event-stream")], text).into_response()
        }
        result if result.get("error").is_some() => {
            (StatusCode::BAD_REQUEST, Json(result)).into_response()
        }
        result => Json(wrap(result)).into_response(),
    };
    if !script.is_baseline {
        response.headers_mut().insert("a2a-extensions", EXT.parse().unwrap());
    }
    response
}

pub fn protocol(action: Action) -> PinnedProtocol {
    PinnedProtocol::for_action(action).unwrap()
}

/// A task in a state, such as `REJECTED`, whose status message has these parts.
pub fn task(state: &str, parts: Value) -> Value {
    let message = json!({"messageId": "m", "role": "ROLE_AGENT", "parts": parts});
    let status = json!({"state": format!("TASK_STATE_{state}"), "message": message});
    json!({"task": {"id": "t/1", "contextId": "c", "status": status}})
}

pub fn refusal(state: &str, code: &str, parts: Value) -> Value {
    let mut refusal = task(state, parts);
    refusal["task"]["status"]["message"]["metadata"] = json!({ERROR: code});
    refusal
}

/// A completed task whose artifact has these parts.
pub fn completed(parts: Value) -> Value {
    let mut completed = task("COMPLETED", json!([{"text": "Done."}]));
    completed["task"]["artifacts"] = json!([{"artifactId": "a", "parts": parts}]);
    completed
}

/// The envelope of a completed action of a schema.org type, with one result.
pub fn envelope(action: &str, result: &str) -> Value {
    let text = format!(
        "PREFIX s: <https://schema.org/>
         [] a s:{action} ; s:actionStatus s:CompletedActionStatus ; s:result <{result}> ."
    );
    json!({"text": text, "mediaType": "text/turtle", "metadata": {KIND: "intent-response"}})
}

/// A completed read whose result is `urn:result`.
pub fn was_read() -> Value {
    completed(json!([envelope("ReadAction", "urn:result")]))
}
