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

mod admission;
mod answer;
mod auth;
mod body;
mod builder;
mod capacity;
mod card;
mod content;
mod documents;
mod exchange;
mod handler;
mod listener;
mod live;
mod metrics;
mod record;
mod relay;
mod run;
mod tasks;
mod tokens;
mod wrapped;

use std::sync::Arc;
use std::time::Duration;

use a2a_server::AgentExecutor;
use axum::{Router, middleware};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;

pub use auth::{AuthError, Authenticator, Credentials, StaticToken};
pub(crate) use builder::base_url;
pub use builder::{AgentBuilder, BuildError};
pub use capacity::Capacity;
pub(crate) use capacity::duration;
pub use secrecy::{ExposeSecret, SecretString};
pub(crate) use tokens::random_token;
pub use tokens::{TokenError, TokenInfo, Tokens};

use crate::ledger::Ledger;
use crate::path::Path;
use crate::receipt::SigningKey;

/// What a shutdown allows, beyond a call's own time, for its receipt and its reply.
const SHUTDOWN_MARGIN: Duration = Duration::from_secs(5);

/// An agent that is ready to serve. Clones are the same agent.
#[derive(Clone)]
pub struct Agent(Arc<Core>);

struct Core {
    /// The public URL, ending in `/`.
    url: Url,
    /// The agent's IRI in receipts.
    iri: String,
    path: Arc<Path>,
    executor: Option<Arc<dyn AgentExecutor>>,
    ledger: Ledger,
    key: SigningKey,
    capacity: Capacity,
    admission: admission::Admission,
    documents: documents::Documents,
    metrics: metrics::Metrics,
    live: live::LiveTasks,
    streams: Arc<Semaphore>,
    /// Calls run apart from their connections, so that a caller who leaves aborts nothing.
    calls: TaskTracker,
    stopping: CancellationToken,
}

impl Agent {
    /// Starts on an agent that callers will reach at `public_url`.
    pub fn builder(name: impl Into<String>, public_url: Url) -> AgentBuilder {
        AgentBuilder::new(name.into(), public_url)
    }

    /// Where callers reach the agent.
    pub fn url(&self) -> &Url {
        &self.0.url
    }

    /// The agent's routes, to serve or nest at its public URL. Call [`shutdown`](Self::shutdown)
    /// as the server stops. Limits on connections are then the server's own business.
    pub fn router(&self) -> Router {
        let handler = Arc::new(handler::Handler(self.0.clone()));
        a2a_server::jsonrpc::jsonrpc_router(handler.clone())
            .merge(a2a_server::rest::rest_router(handler))
            .merge(documents::private(self.0.clone()))
            .route_layer(middleware::from_fn_with_state(self.0.clone(), admission::admit))
            .merge(documents::public(self.0.clone()))
    }

    /// Serves until `stop` completes, then shuts down.
    pub async fn serve(&self, listener: TcpListener, stop: impl Future<Output = ()>) {
        let open = listener::accept(listener, self.router(), &self.0.capacity, stop).await;
        self.drain(open.shutdown()).await;
    }

    /// Refuses new requests, ends subscriptions, lets calls finish, and closes the ledger.
    pub async fn shutdown(&self) {
        self.drain(async {}).await;
    }

    async fn drain(&self, connections: impl Future<Output = ()>) {
        let core = &self.0;
        core.stopping.cancel();
        core.calls.close();
        let patience = core.capacity.call_timeout + SHUTDOWN_MARGIN;
        let finished = async {
            connections.await;
            core.calls.wait().await;
        };
        if tokio::time::timeout(patience, finished).await.is_err() {
            tracing::warn!(calls = core.calls.len(), "stopping with work unfinished");
        }
        core.ledger.close().await;
    }
}
