//! An A2A 1.0 agent: card, handshake, gate, policy and receipts around your capabilities.
//!
//! ```
//! use symbolon_agent::Reply;
//! use symbolon_protocol::{Action, PinnedProtocol};
//! use symbolon_runtime::path::{Capability, Rule};
//! use symbolon_runtime::server::Agent;
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let state = tempfile::tempdir()?;
//! let list = PinnedProtocol::for_action(Action::List)?;
//! let agent = Agent::builder("Shelf", "https://shelf.example/".parse()?)
//!     .capability(Capability::function(list, async |_call| Ok(Reply::new("It is empty."))))
//!     .policy([Rule::public(["list"])])
//!     .state_directory(state.path())
//!     .build()
//!     .await?;
//! let router: axum::Router = agent.router();
//! # agent.shutdown().await;
//! # Ok(()) }
//! ```

mod builder;
mod state;

use std::sync::Arc;
use std::time::Duration;

use axum::{Router, middleware};
use tokio::net::TcpListener;
use url::Url;

pub(crate) use builder::base_url;
pub use builder::{AgentBuilder, BuildError};
pub use secrecy::{ExposeSecret, SecretString};
pub(crate) use state::StateFiles;

pub use crate::doors::http::auth::{AuthError, Authenticator, Credentials, StaticToken};
pub use crate::doors::http::shared_tokens::SharedTokens;
pub(crate) use crate::doors::http::tokens::random_token;
pub use crate::doors::http::tokens::{TokenError, TokenInfo, Tokens};
use crate::doors::http::{Server, admission, documents, listener, log};
use crate::doors::{a2a, mcp};
pub use crate::engine::Capacity;
use crate::engine::{Approvals, Engine};

/// How often an agent that serves looks for the work of dead processes.
const RECOVERY_INTERVAL: Duration = Duration::from_secs(5);

/// An agent that is ready to serve: an engine and its doors. Clones are the same agent.
#[derive(Clone)]
pub struct Agent {
    server: Arc<Server>,
    a2a: a2a::Settings,
}

impl Agent {
    /// Starts on an agent that callers will reach at `public_url`.
    pub fn builder(name: impl Into<String>, public_url: Url) -> AgentBuilder {
        AgentBuilder::new(name.into(), public_url)
    }

    /// Where callers reach the agent.
    pub fn url(&self) -> &Url {
        &self.server.url
    }

    /// Where MCP hosts reach it, over streamable HTTP.
    pub fn mcp_url(&self) -> Url {
        let mut url = self.url().clone();
        url.set_path(&format!("{}{}", self.url().path().trim_end_matches('/'), mcp::http::PATH));
        url
    }

    /// The agent's routes for A2A and MCP, to serve or nest at its public URL. Call
    /// [`shutdown`](Self::shutdown) as the server stops. Limits on connections are then the server's
    /// own business.
    pub fn router(&self) -> Router {
        let server = &self.server;
        a2a::router(server.engine.clone(), self.a2a.clone())
            .merge(mcp::http::router(server.clone()))
            .merge(documents::private(server.clone()))
            .merge(log::private(server.clone()))
            .route_layer(middleware::from_fn_with_state(server.clone(), admission::admit))
            .merge(documents::public(server.clone()))
            .merge(log::public(server.clone()))
    }

    /// The requests that wait for approval. Decisions made through this are carried out at once.
    pub fn approvals(&self) -> Approvals {
        Approvals::of_engine(self.engine())
    }

    /// Serves until `stop` completes, then shuts down.
    pub async fn serve(&self, listener: TcpListener, stop: impl Future<Output = ()>) {
        serve(|| self.engine().clone(), self.router(), listener, stop).await;
    }

    /// Refuses new requests, ends subscriptions, lets calls finish, and closes the ledger.
    pub async fn shutdown(&self) {
        self.engine().shutdown(async {}).await;
    }

    pub(crate) fn name(&self) -> &str {
        &self.server.name
    }

    pub(crate) fn server(&self) -> &Server {
        &self.server
    }

    pub(crate) fn engine(&self) -> &Arc<Engine> {
        &self.server.engine
    }
}

/// Serves a router until `stop` completes, then shuts down the engine that is current.
pub(crate) async fn serve(
    engine: impl Fn() -> Arc<Engine>,
    router: Router,
    listener: TcpListener,
    stop: impl Future<Output = ()>,
) {
    let capacity = engine().capacity.clone();
    let recover = async {
        loop {
            engine().report_recovered().await;
            tokio::time::sleep(RECOVERY_INTERVAL).await;
        }
    };
    let open = tokio::select! {
        open = listener::accept(listener, router, &capacity, stop) => open,
        never = recover => never,
    };
    engine().shutdown(open.shutdown()).await;
}
