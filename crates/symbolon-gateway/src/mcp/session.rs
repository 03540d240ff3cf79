//! One conversation with a server, from its handshake on.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use symbolon_agent::TransportError;

use super::rpc::{Answer, Connection, Fault, Outgoing, too_large};
use super::tool::Tool;

/// The versions that start with `initialize`, newest first. They list and call tools alike.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/// The version that has no handshake, and in which each request names it.
const STATELESS_VERSION: &str = "2026-07-28";
/// It ends a list whose cursors never do.
const MOST_PAGES: usize = 1_000;
/// How long a server may take over a message that needs no work.
const BRIEF_TIMEOUT: Duration = Duration::from_secs(2);

/// What one request may cost.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    pub timeout: Duration,
    pub max_bytes: usize,
}

pub(super) struct Session {
    pub connection: Box<dyn Connection>,
    bounds: Bounds,
    next_id: AtomicU64,
    is_stateless: bool,
    /// Whether a request was given up, so that the server may hang.
    is_suspect: AtomicBool,
    in_flight: AtomicU64,
}

type Params = BTreeMap<&'static str, Box<RawValue>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Vec<Box<RawValue>>,
    next_cursor: Option<String>,
}

/// Counts a request, and cancels it if it is dropped before its answer.
struct InFlight<'a> {
    session: &'a Session,
    id: Option<u64>,
}

impl Session {
    pub fn new(connection: Box<dyn Connection>, bounds: Bounds) -> Self {
        let (next_id, is_suspect) = (AtomicU64::new(1), AtomicBool::new(false));
        Self { connection, bounds, next_id, is_stateless: false, is_suspect, in_flight: 0.into() }
    }

    /// Agrees on a version, and returns what the server says of itself: `name`, `title` and so on.
    pub async fn handshake(&mut self) -> Result<Value, Fault> {
        let params = [
            ("protocolVersion", json!(VERSIONS[0])),
            ("capabilities", json!({})),
            ("clientInfo", client_info()),
        ];
        let result: Value = match self.ask("initialize", params).await {
            Err(refusal @ (Fault::Rpc(_) | Fault::Status(400, _))) => {
                return self.discover().await.map_err(|_| refusal);
            }
            result => result?,
        };
        let version = &result["protocolVersion"];
        let Some(version) = VERSIONS.iter().find(|known| version == *known) else {
            return Err(Fault::not_sent(format!(
                "the MCP server speaks version {version} of MCP, which is not supported"
            )));
        };
        self.connection.set_version(version);
        let initialized = Outgoing::new(None, "notifications/initialized", "{}");
        self.in_time(self.connection.notify(initialized)).await?;
        if result["capabilities"]["tools"]["listChanged"] == true {
            self.connection.listen();
        }
        Ok(result["serverInfo"].clone())
    }

    async fn discover(&mut self) -> Result<Value, Fault> {
        self.is_stateless = true;
        self.connection.set_version(STATELESS_VERSION);
        let result: Value = self.ask("server/discover", []).await?;
        Ok(result["_meta"]["io.modelcontextprotocol/serverInfo"].clone())
    }

    /// Every tool, from all pages. Together they must fit the bounds of one request.
    pub async fn list_tools(&self) -> Result<Vec<Tool>, Fault> {
        let list = async {
            let (mut tools, mut cursor, mut size) = (Vec::new(), None, 0);
            for _ in 0..MOST_PAGES {
                let params = cursor.take().map(|cursor: String| ("cursor", json!(cursor)));
                let page: Page = match self.ask("tools/list", params).await {
                    Err(fault) if fault.is_unknown_method() => return Ok(tools),
                    page => page?,
                };
                size += page.tools.iter().map(|tool| tool.get().len()).sum::<usize>();
                if size > self.bounds.max_bytes {
                    return Err(too_large(self.bounds.max_bytes).into());
                }
                tools.extend(page.tools.iter().map(|tool| Tool::read(tool)));
                cursor = page.next_cursor.filter(|cursor| !cursor.is_empty());
                if cursor.is_none() {
                    return Ok(tools);
                }
            }
            Err(Fault::malformed("a list of tools", format!("it has over {MOST_PAGES} pages")))
        };
        self.in_time(list).await
    }

    pub async fn call_tool(&self, tool: &Tool, arguments: &RawValue) -> Answer {
        let params = [("name", raw(&json!(tool.name))?), ("arguments", arguments.to_owned())];
        let mut headers = Vec::new();
        if self.is_stateless {
            headers.push(("mcp-name".to_owned(), tool.name.clone()));
            headers.extend(tool.argument_headers(arguments));
        }
        self.request("tools/call", params.into(), headers).await
    }

    /// Whether the server can take a request. One that has left a request unanswered is pinged,
    /// unless it may just be busy with another.
    pub async fn is_usable(&self) -> bool {
        let is_idle = self.in_flight.load(Ordering::SeqCst) == 0;
        if is_idle && self.connection.is_open() && self.is_suspect.swap(false, Ordering::SeqCst) {
            let ping = self.request("ping", Params::new(), Vec::new());
            // An error is an answer too, and the newest version has no ping.
            if tokio::time::timeout(BRIEF_TIMEOUT, ping).await.is_err() {
                self.connection.abort();
            }
        }
        self.connection.is_open()
    }

    pub async fn close(&self) {
        let _ = tokio::time::timeout(BRIEF_TIMEOUT, self.connection.close()).await;
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        params: impl IntoIterator<Item = (&'static str, Value)>,
    ) -> Result<T, Fault> {
        let params = params.into_iter().map(|(name, value)| Ok((name, raw(&value)?)));
        let params = params.collect::<Result<_, Fault>>()?;
        let result = self.request(method, params, Vec::new()).await?;
        serde_json::from_str(result.get())
            .map_err(|error| Fault::malformed(&format!("an answer to {method}"), error))
    }

    async fn request(
        &self,
        method: &str,
        mut params: Params,
        mut headers: Vec<(String, String)>,
    ) -> Answer {
        if self.is_stateless {
            let meta = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
                "io.modelcontextprotocol/clientInfo": client_info(),
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            params.insert("_meta", raw(&meta)?);
            headers.push(("mcp-method".to_owned(), method.to_owned()));
        }
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let message = Outgoing { headers, ..Outgoing::new(Some(id), method, raw(&params)?.get()) };
        self.in_flight.fetch_add(1, Ordering::SeqCst);
        // MCP forbids cancelling the handshake.
        let mut in_flight = InFlight { session: self, id: (method != "initialize").then_some(id) };
        let answer = self.in_time(self.connection.request(id, message)).await;
        if !answer.as_ref().is_err_and(Fault::is_timeout) {
            in_flight.id = None;
        }
        answer
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        tokio::time::timeout(self.bounds.timeout, work).await.unwrap_or_else(|_| {
            let limit = humantime::format_duration(self.bounds.timeout);
            let why = format!("the MCP server did not answer within {limit}");
            Err(TransportError::TimedOut(why).into())
        })
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.session.in_flight.fetch_sub(1, Ordering::SeqCst);
        let Some(id) = self.id else { return };
        self.session.is_suspect.store(true, Ordering::SeqCst);
        let params = json!({ "requestId": id }).to_string();
        self.session.connection.try_notify(Outgoing::new(None, "notifications/cancelled", &params));
    }
}

fn client_info() -> Value {
    json!({ "name": "symbolon", "version": env!("CARGO_PKG_VERSION") })
}

fn raw(value: &impl serde::Serialize) -> Result<Box<RawValue>, Fault> {
    to_raw_value(value).map_err(|error| Fault::not_sent(error.to_string()))
}
