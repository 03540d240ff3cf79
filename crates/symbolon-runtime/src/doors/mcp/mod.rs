//! An agent's protocols as MCP tools.
//!
//! A call meets the same gate, policy and receipts as any other request. [`Tools`] serves a host
//! over a pair of byte streams, and [`Agent::router`] serves the same tools over HTTP at `/mcp`.
//!
//! ```no_run
//! use symbolon_runtime::client::Client;
//! use symbolon_runtime::mcp::Tools;
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::builder("http://127.0.0.1:8080".parse()?).connect().await?;
//! Tools::new(client)?.serve(tokio::io::stdin(), tokio::io::stdout()).await?;
//! # Ok(())
//! # }
//! ```

mod catalog;
mod cut;
mod elicitation;
mod extras;
pub(crate) mod http;
mod local;
mod names;
mod pod;
mod raw;
mod refusal;
mod remote;
mod result;
mod rpc;
pub(super) mod schema;
mod server;
mod stdio;
mod tool;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use symbolon_rdf::{LimitExceeded, Limits};
use tokio::io::{AsyncRead, AsyncWrite};

use self::catalog::Catalog;
use self::local::Local;
use self::server::{Backend, ToolServer};
pub(super) use self::tool::takes_content;
use crate::client::Client;
use crate::engine::{Caller, Capacity};
use crate::server::Agent;

/// An MCP server with a tool for each of an agent's protocols that its caller may use.
pub struct Tools {
    server: ToolServer,
    backend: Backend,
}

/// Why tools could not be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum McpError {
    /// The card lists no protocol, or none whose pin holds.
    #[error("the agent offers no verified protocol, so there is no tool to serve")]
    NoProtocols,
    /// A protocol is too intricate to have a schema.
    #[error("no schema could be made for one of the agent's protocols: {0}")]
    Schema(#[from] LimitExceeded),
    /// The host did not keep to MCP.
    #[error("the MCP session failed: {0}")]
    Session(String),
}

impl Tools {
    /// Calls go out as the client's caller. The tools are those of the card that it has read.
    ///
    /// The card's word that an action of the agent's own only reads is not believed.
    pub fn new(client: Client) -> Result<Self, McpError> {
        Self::of_client(client, false)
    }

    /// As [`new`](Self::new), for an agent that you run: what its card tags `read-only` is marked so.
    pub fn trusting(client: Client) -> Result<Self, McpError> {
        Self::of_client(client, true)
    }

    /// Calls enter an agent in this process, as a caller whom the program has authenticated.
    ///
    /// A call that has no answer within `timeout` is given up, though its work goes on.
    pub fn local(agent: &Agent, caller: Caller, timeout: Duration) -> Result<Self, McpError> {
        let engine = agent.engine().clone();
        let server = ToolServer::of_engine(&engine, agent.name());
        Self::checked(server, Backend::Local(Local::in_process(engine, caller, timeout)))
    }

    /// The size past which a result's text or JSON is cut, unless the call names its own.
    #[must_use]
    pub fn max_result_bytes(mut self, bytes: usize) -> Self {
        self.server.max_result_bytes = bytes;
        self
    }

    /// Serves a host, one JSON-RPC message a line, until it closes its side.
    pub async fn serve(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), McpError> {
        let served = stdio::serve(Arc::new(self), input, output).await;
        served.map_err(|error| McpError::Session(error.to_string()))
    }

    fn of_client(client: Client, trusts_card: bool) -> Result<Self, McpError> {
        let server = ToolServer {
            title: client.card().name.clone(),
            catalog: Catalog::of_client(&client, trusts_card),
            limits: Limits::peer(),
            max_result_bytes: Capacity::default().tool_result_bytes,
            versions: Default::default(),
            questions: Default::default(),
        };
        Self::checked(server, Backend::Remote(Box::new(client)))
    }

    fn checked(server: ToolServer, backend: Backend) -> Result<Self, McpError> {
        if server.catalog.tools().is_empty() {
            return Err(McpError::NoProtocols);
        }
        for tool in server.catalog.tools() {
            tool.interface(&server.limits)?;
        }
        Ok(Self { server, backend })
    }
}

impl fmt::Debug for Tools {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Tools").field("agent", &self.server.title).finish_non_exhaustive()
    }
}
