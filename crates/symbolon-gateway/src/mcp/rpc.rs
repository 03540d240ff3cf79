//! JSON-RPC as MCP uses it.
//!
//! Arguments and results stay text from end to end. The official SDK's client reads them into
//! values, which rounds long numbers, and it cannot say whether a failed request had left.

use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use symbolon_agent::TransportError;

const METHOD_NOT_FOUND: i64 = -32601;

/// A request, or a notification if it has no id.
pub(super) struct Outgoing {
    pub id: Option<u64>,
    /// The message, on one line.
    pub text: String,
    /// What HTTP repeats of it in headers.
    pub headers: Vec<(String, String)>,
}

/// A message from the server.
#[derive(Deserialize)]
pub(super) struct Incoming {
    id: Option<Value>,
    method: Option<String>,
    result: Option<Box<RawValue>>,
    pub error: Option<RpcError>,
}

/// The `error` of a response.
#[derive(Debug, Clone, Deserialize, serde::Serialize)]
pub(super) struct RpcError {
    pub code: i64,
    #[serde(default)]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Value>,
}

/// Why a request has no result.
#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Fault {
    /// The connection had already ended, so the request can be sent on a new one.
    #[error("{0}")]
    Closed(String),
    /// The server answered with an error.
    #[error("the MCP server answered with error {}: {}", .0.code, .0.message)]
    Rpc(RpcError),
    /// The server's HTTP layer turned the request away.
    #[error("the MCP server answered with HTTP status {0}{1}")]
    Status(u16, String),
    #[error(transparent)]
    Transport(#[from] TransportError),
}

pub(super) type Answer = Result<Box<RawValue>, Fault>;

/// What a message from the server asks of the client.
pub(super) enum Received {
    /// To hand this to whoever sent the request with this id.
    Answer(u64, Answer),
    /// To send this back.
    Reply(Outgoing),
    Nothing,
}

/// A way to one running server.
#[async_trait]
pub(super) trait Connection: Send + Sync {
    /// Sends a request and waits for its answer, for as long as the future is kept.
    async fn request(&self, id: u64, message: Outgoing) -> Answer;

    /// Sends a notification.
    async fn notify(&self, message: Outgoing) -> Result<(), Fault>;

    /// Sends a notification if that is possible at once, and does not wait.
    fn try_notify(&self, message: Outgoing);

    /// Notes the version of MCP that was agreed.
    fn set_version(&self, _version: &str) {}

    /// Starts to receive notifications that come outside any request.
    fn listen(&self) {}

    /// Whether the server has said, since this was last asked, that its tools changed.
    fn take_tools_changed(&self) -> bool;

    fn is_open(&self) -> bool;

    /// The last thing that the server wrote to its log. It is for the operator, not for callers.
    fn last_log_line(&self) -> Option<String> {
        None
    }

    /// Gives up on a server that does not answer.
    fn abort(&self);

    /// Tells the server that the session is over.
    async fn close(&self) {}
}

impl Outgoing {
    /// `params` is the text of a JSON object.
    pub fn new(id: Option<u64>, method: &str, params: &str) -> Self {
        let id_member = id.map(|id| format!(r#""id":{id},"#)).unwrap_or_default();
        // JSON has line ends only between tokens, and on stdio one would end the message.
        let (method, params) = (json!(method), params.replace(['\n', '\r'], " "));
        let text = format!(r#"{{"jsonrpc":"2.0",{id_member}"method":{method},"params":{params}}}"#);
        Self { id, text, headers: Vec::new() }
    }
}

impl Incoming {
    /// The messages in a text, which is one message or a batch. Anything else holds none.
    pub fn parse(text: &[u8]) -> Vec<Self> {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii();
        match text.first() {
            Some(b'[') => serde_json::from_slice(text).unwrap_or_default(),
            _ => serde_json::from_slice(text).into_iter().collect(),
        }
    }

    pub fn receive(self, tools_changed: &AtomicBool) -> Received {
        match (self.id, self.method.as_deref()) {
            (Some(id), None) => {
                let answer = match (self.error, self.result) {
                    (Some(error), _) => Err(Fault::Rpc(error)),
                    (None, Some(result)) => Ok(result),
                    (None, None) => Err(Fault::malformed("a response", "it has no result")),
                };
                id.as_u64().map_or(Received::Nothing, |id| Received::Answer(id, answer))
            }
            (Some(id), Some(method)) => {
                // The client declares no capability, so a ping is all that a server may ask.
                let reply = if method == "ping" {
                    json!({ "jsonrpc": "2.0", "id": id, "result": {} })
                } else {
                    let error = json!({ "code": METHOD_NOT_FOUND, "message": "Method not found" });
                    json!({ "jsonrpc": "2.0", "id": id, "error": error })
                };
                Received::Reply(Outgoing { id: None, text: reply.to_string(), headers: Vec::new() })
            }
            (None, Some("notifications/tools/list_changed")) => {
                tools_changed.store(true, Ordering::SeqCst);
                Received::Nothing
            }
            (None, _) => Received::Nothing,
        }
    }
}

impl Fault {
    pub fn not_sent(why: impl Into<String>) -> Self {
        TransportError::NotSent(why.into()).into()
    }

    pub fn interrupted(why: impl Into<String>) -> Self {
        TransportError::Interrupted(why.into()).into()
    }

    pub fn malformed(what: &str, why: impl std::fmt::Display) -> Self {
        Self::interrupted(format!("the MCP server sent {what} that cannot be read: {why}"))
    }

    pub fn is_unknown_method(&self) -> bool {
        matches!(self, Self::Rpc(error) if error.code == METHOD_NOT_FOUND)
    }

    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Transport(TransportError::TimedOut(_)))
    }
}

pub(super) fn too_large(max_bytes: usize) -> TransportError {
    TransportError::TooLarge(format!(
        "the MCP server sent more than the limit of {max_bytes} bytes"
    ))
}
