//! MCP's JSON-RPC messages, and its protocol versions.
//!
//! The SDK's server reads arguments into a `Value`, so messages are read and written here.

use rmcp::ErrorData;
use rmcp::model::ProtocolVersion;
use serde::Serialize;
use serde_json::Value;
use serde_json::error::Category;

use super::elicitation::shows_forms;
use super::raw::{Members, raw};

const VERSION: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES: &str = "io.modelcontextprotocol/clientCapabilities";

/// What a host sends.
pub(super) enum Incoming {
    Message(Message),
    /// The response to this server's request with this id. An error has `null` for a result.
    Response {
        id: String,
        result: Value,
    },
    /// A blank line, or a response to nothing that this server asks.
    Nothing,
}

/// A request or a notification.
pub(super) struct Message {
    /// A notification has none.
    pub id: Option<Value>,
    pub method: String,
    pub params: Members,
    /// The `_meta` of its params.
    pub meta: Members,
}

/// The answer to a request.
#[derive(Serialize)]
pub(super) struct Response {
    jsonrpc: &'static str,
    id: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Members>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<ErrorData>,
}

impl Response {
    pub fn new(id: Option<Value>, answer: Result<Members, ErrorData>) -> Box<Self> {
        let (result, error) = match answer {
            Ok(result) => (Some(result), None),
            Err(error) => (None, Some(error)),
        };
        Box::new(Self { jsonrpc: "2.0", id, result, error })
    }

    pub fn to_json(&self) -> String {
        Box::<str>::from(raw(self)).into()
    }
}

impl Incoming {
    pub fn parse(bytes: &[u8]) -> Result<Self, Box<Response>> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut members: Members = serde_json::from_slice(bytes).map_err(|error| {
            let error = match error.classify() {
                Category::Data => ErrorData::invalid_request(
                    format!("a message is one JSON object, never a batch: {error}"),
                    None,
                ),
                _ => ErrorData::parse_error(format!("the message is not JSON: {error}"), None),
            };
            Response::new(None, Err(error))
        })?;
        let id = members.get::<Value>("id").filter(|id| id.is_string() || id.is_number());
        let invalid = |cause: &'static str| {
            Err(Response::new(id.clone(), Err(ErrorData::invalid_request(cause, None))))
        };
        let has = |key| members.0.contains_key(key);
        let Some(method) = members.get("method") else {
            if !has("result") && !has("error") {
                return invalid("the message names no method");
            }
            let result = members.get("result").unwrap_or_default();
            return Ok(members.get("id").map_or(Self::Nothing, |id| Self::Response { id, result }));
        };
        if members.get::<String>("jsonrpc").as_deref() != Some("2.0") {
            return invalid("jsonrpc must be \"2.0\"");
        }
        if has("id") && id.is_none() {
            return invalid("an id is a string or a number");
        }
        let unreadable = |error| {
            let cause = format!("the params cannot be read: {error}");
            Response::new(id.clone(), Err(ErrorData::invalid_params(cause, None)))
        };
        let mut params = members.take_object("params").map_err(unreadable)?;
        let meta = params.take_object("_meta").map_err(unreadable)?;
        Ok(Self::Message(Message { id, method, params, meta }))
    }
}

impl Message {
    /// Whether it says that its host can ask the user: as `initialize`, or as one that stands alone.
    pub fn offers_forms(&self) -> bool {
        shows_forms(match self.method.as_str() {
            "initialize" => self.params.get("capabilities"),
            _ => self.meta.get(CAPABILITIES).filter(|_| self.stands_alone()),
        })
    }

    /// The protocol version that the message itself names.
    pub fn version(&self) -> Option<ProtocolVersion> {
        self.meta.get(VERSION)
    }

    /// Whether it is of a version that has no `initialize`, where each request stands alone.
    pub fn stands_alone(&self) -> bool {
        self.method == "server/discover"
            || self.method != "initialize" && self.version().is_some_and(|it| !it.has_initialize())
    }

    /// Checks what such a request must say of itself.
    pub fn check_meta(&self) -> Result<(), ErrorData> {
        self.version().as_ref().map_or(Ok(()), check_version)?;
        let has_capabilities =
            self.meta.0.get(CAPABILITIES).is_some_and(|it| it.get().starts_with('{'));
        if self.stands_alone() && (self.version().is_none() || !has_capabilities) {
            return Err(incomplete_meta());
        }
        Ok(())
    }
}

pub(super) fn incomplete_meta() -> ErrorData {
    ErrorData::invalid_params(format!("_meta must have {VERSION} and {CAPABILITIES}"), None)
}

/// The versions whose rules this door keeps. A later release of the SDK may know more.
pub(super) fn versions() -> &'static [ProtocolVersion] {
    ProtocolVersion::known_up_to(&ProtocolVersion::V_2026_07_28)
}

pub(super) fn check_version(version: &ProtocolVersion) -> Result<(), ErrorData> {
    match versions().contains(version) {
        true => Ok(()),
        false => Err(ErrorData::unsupported_protocol_version(version.clone(), versions())),
    }
}
