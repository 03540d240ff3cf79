//! Starting a folder's agent.

use std::io::ErrorKind;
use std::net::SocketAddr;

use secrecy::SecretString;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use super::{Folder, FolderError, Reloader};
use crate::client::{BearerToken, ClientBuilder};
use crate::console::{Console, ConsoleError};
use crate::doors::http::listener::url_of;
use crate::engine::Caller;
use crate::server::{self, Agent, AgentBuilder, BuildError, StateFiles, StaticToken, random_token};

const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";
/// The URL of an agent that has no port. No name under `.invalid` ever resolves.
pub(super) const IN_PROCESS_URL: &str = "https://local.invalid/";
/// An agent that a process starts for one call must not wait for a large ledger to be read.
const LOCAL_CHECKED_BYTES: u64 = 8 << 20;

/// A folder's agent that has its port, and answers once it is [served](Self::serve).
pub struct Listening {
    agent: Agent,
    listener: TcpListener,
    address: Url,
    reloader: Reloader,
}

/// A folder's agent that has no port, for this process to call as `local`.
pub struct InProcessAgent {
    agent: Agent,
    token: SecretString,
}

/// A folder's agent on a loopback port, for this process to call as `local`.
pub struct LocalAgent {
    url: Url,
    token: SecretString,
    stop: DropGuard,
    server: JoinHandle<()>,
}

impl Folder {
    /// Starts the agent at `address`, or else where `agent.toml` says.
    pub async fn listen(&self, address: Option<&str>) -> Result<Listening, FolderError> {
        let address = address.or(self.config.listen.as_deref()).unwrap_or(DEFAULT_ADDRESS);
        let (listener, bound) = bind(address).await?;
        if !bound.ip().is_loopback() && self.config.public_url.is_none() {
            tracing::warn!(
                "listening beyond loopback in plain HTTP; put TLS in front, and set public_url"
            );
        }
        let address = url_of(bound).map_err(FolderError::input)?;
        let url = self.config.public_url.clone().unwrap_or_else(|| address.clone());
        let agent = self.build(self.builder(url).await?).await?;
        let reloader = Reloader::new(self.clone(), &agent);
        Ok(Listening { agent, listener, address, reloader })
    }

    /// Starts the agent for this process alone. It opens no port.
    pub async fn start_in_process(&self) -> Result<InProcessAgent, FolderError> {
        self.build_local(IN_PROCESS_URL.parse().map_err(FolderError::input)?).await
    }

    /// Runs the agent on a free loopback port until the result is stopped or dropped.
    pub async fn start_local(&self) -> Result<LocalAgent, FolderError> {
        let (listener, bound) = bind("127.0.0.1:0").await?;
        let url = url_of(bound).map_err(FolderError::input)?;
        let InProcessAgent { agent, token } = self.build_local(url.clone()).await?;
        let stop = CancellationToken::new();
        let stopped = stop.clone().cancelled_owned();
        let server = tokio::spawn(async move { agent.serve(listener, stopped).await });
        Ok(LocalAgent { url, token, stop: stop.drop_guard(), server })
    }

    async fn build_local(&self, url: Url) -> Result<InProcessAgent, FolderError> {
        let token = random_token().map_err(FolderError::unavailable)?;
        let local = StaticToken::new(Caller::LOCAL, token.clone());
        let state = StateFiles { checked_bytes: LOCAL_CHECKED_BYTES, ..self.state_files()? };
        let agent = self.build(self.builder_on(url, state).await?.authenticator(local)).await?;
        Ok(InProcessAgent { agent, token })
    }

    pub(super) async fn build(&self, builder: AgentBuilder) -> Result<Agent, FolderError> {
        builder.build().await.map_err(|error| match error {
            BuildError::Invalid(cause) => self.misconfigured(cause),
            error => error.into(),
        })
    }
}

impl Listening {
    /// The agent as it started.
    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// Where it can be reached from this machine, whatever its public URL.
    pub fn address(&self) -> &Url {
        &self.address
    }

    /// What reloads the agent while it serves, and gives it as it then is.
    pub fn reloader(&self) -> Reloader {
        self.reloader.clone()
    }

    /// Its console, at an address of its own. It follows reloads.
    pub async fn console(&self, address: &str) -> Result<Console, FolderError> {
        let ((listener, _), reloader) = (bind(address).await?, self.reloader());
        Console::new(listener, move || reloader.agent()).map_err(|error| match error {
            ConsoleError::Url => FolderError::input(error),
            error => FolderError::unavailable(error),
        })
    }

    /// Serves until `stop` completes, then lets calls finish.
    pub async fn serve(self, stop: impl Future<Output = ()>) {
        let Self { agent, listener, reloader, .. } = self;
        // The first engine holds its services, which must end once it is replaced.
        drop(agent);
        server::serve(|| reloader.agent().engine().clone(), reloader.router(), listener, stop)
            .await;
    }
}

impl InProcessAgent {
    /// The agent, to [call](Agent::call) as any caller, and to [shut down](Agent::shutdown).
    pub fn agent(&self) -> &Agent {
        &self.agent
    }

    /// The caller `local`.
    pub fn caller(&self) -> Caller {
        Caller::local()
    }

    /// A client that calls it as `local`.
    pub fn client(&self) -> ClientBuilder {
        self.agent.client().credentials(BearerToken::new(self.token.clone()))
    }
}

impl LocalAgent {
    /// Its address.
    pub fn url(&self) -> &Url {
        &self.url
    }

    /// The bearer token of the caller `local`. It is random, and never leaves this process's memory.
    pub fn token(&self) -> &SecretString {
        &self.token
    }

    /// Stops the agent, and waits until its calls are recorded.
    pub async fn stop(self) {
        drop(self.stop);
        if let Err(error) = self.server.await {
            tracing::error!(%error, "the agent did not stop cleanly");
        }
    }
}

async fn bind(address: &str) -> Result<(TcpListener, SocketAddr), FolderError> {
    let bound = async {
        let listener = TcpListener::bind(address).await?;
        listener.local_addr().map(|bound| (listener, bound))
    };
    bound.await.map_err(|error| match error.kind() {
        ErrorKind::InvalidInput => {
            FolderError::input(format!("{address:?} is not an address such as {DEFAULT_ADDRESS}"))
        }
        _ => FolderError::unavailable(format!("cannot listen on {address}: {error}")),
    })
}
