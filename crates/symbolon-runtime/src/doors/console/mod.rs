//! Pages for people: requests that wait for approval, receipts, and skills.
//!
//! The console has a listener of its own. It decides nothing: what a person does there goes
//! through the engine, as the caller whom they signed in as.
//!
//! ```no_run
//! use symbolon_runtime::console::Console;
//! use symbolon_runtime::server::Agent;
//! use tokio::net::TcpListener;
//!
//! # async fn serve(agent: Agent) -> Result<(), Box<dyn std::error::Error>> {
//! let listener = TcpListener::bind("127.0.0.1:8081").await?;
//! let console = Console::new(listener, move || agent.clone())?;
//! println!("{}", console.operator_link()?);
//! console.serve(std::future::pending()).await;
//! # Ok(()) }
//! ```

mod assets;
mod form;
mod guard;
mod pages;
mod sessions;
mod view;
mod viewer;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{fmt, io};

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use url::Url;

use self::sessions::Sessions;
use crate::doors::http::listener;
use crate::server::Agent;

/// Sign-in attempts from one address, in a minute and at once.
const ATTEMPTS: NonZeroU32 = NonZeroU32::new(20).unwrap();
/// A browser opens six, and the agent's own listener needs most of the file descriptors.
const CONNECTIONS: NonZeroU32 = NonZeroU32::new(64).unwrap();
/// Each holds a thread for as long as its download takes.
const EXPORTS: usize = 2;
/// What open connections still get at the end. A call that one has started goes on without it.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);

/// An agent's console, which answers once it is [served](Self::serve).
pub struct Console {
    site: Arc<Site>,
    listener: TcpListener,
    address: SocketAddr,
}

/// Why a console cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConsoleError {
    /// Pages that shared its origin could act for whoever is signed in.
    #[error(
        "`console_url` must be http or https, and a host or port of its own with no path, such as \
         https://console.example/"
    )]
    Url,
    /// The system gave no address for the listener, or no random bytes.
    #[error("cannot start the console: {0}")]
    Io(#[from] io::Error),
}

type Announce = Box<dyn Fn(&Url) + Send + Sync>;

/// What the console's routes share.
struct Site {
    agent: Box<dyn Fn() -> Agent + Send + Sync>,
    url: Url,
    sessions: Sessions,
    attempts: DefaultKeyedRateLimiter<Option<IpAddr>>,
    exports: Arc<Semaphore>,
    announce_link: OnceLock<Announce>,
}

impl Console {
    /// A console on this listener. Requests that wait for approval link to it from now on.
    ///
    /// `agent` is asked at each request, so that the console can follow a reload. Behind a proxy,
    /// the agent's [`console_url`](crate::engine::ApprovalSettings::console_url) must say where
    /// people open it.
    pub fn new(
        listener: TcpListener,
        agent: impl Fn() -> Agent + Send + Sync + 'static,
    ) -> Result<Self, ConsoleError> {
        let address = listener.local_addr()?;
        let url = match agent().engine().approvals.configured_console() {
            Some(url) if url.as_str() == format!("{}/", url.origin().ascii_serialization()) => {
                url.clone()
            }
            Some(_) => return Err(ConsoleError::Url),
            None => listener::url_of(address).map_err(io::Error::other)?,
        };
        if !matches!(url.scheme(), "http" | "https") {
            return Err(ConsoleError::Url);
        }
        let is_secure = url.scheme() == "https";
        if !is_secure && !address.ip().is_loopback() {
            tracing::warn!(
                "the console listens beyond loopback in plain HTTP; put TLS in front, and set \
                 console_url"
            );
        }
        agent().approvals().link_to(url.clone());
        let site = Site {
            agent: Box::new(agent),
            url,
            sessions: Sessions::new(is_secure)?,
            attempts: RateLimiter::keyed(Quota::per_minute(ATTEMPTS)),
            exports: Arc::new(Semaphore::new(EXPORTS)),
            announce_link: OnceLock::new(),
        };
        Ok(Self { site: Arc::new(site), listener, address })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Where people open it.
    pub fn url(&self) -> &Url {
        &self.site.url
    }

    /// A link that signs the operator in, once and within an hour. The operator sees everything,
    /// and acts as the caller `local`.
    pub fn operator_link(&self) -> Result<Url, ConsoleError> {
        Ok(self.site.operator_link()?)
    }

    /// Lets the sign-in page ask for an [operator's link](Self::operator_link), which `announce`
    /// must show to the operator alone. Only the first that is given is used.
    #[must_use]
    pub fn on_link_request(self, announce: impl Fn(&Url) + Send + Sync + 'static) -> Self {
        self.site.announce_link.get_or_init(|| Box::new(announce));
        self
    }

    /// Serves until `stop` completes or the agent shuts down.
    pub async fn serve(self, stop: impl Future<Output = ()>) {
        let (mut capacity, stopping) = {
            let agent = self.site.agent();
            (agent.engine().capacity.clone(), agent.engine().stopping.clone())
        };
        capacity.connections = CONNECTIONS;
        let stop = async { stopping.run_until_cancelled(stop).await.unwrap_or_default() };
        let open = listener::accept(self.listener, pages::router(self.site), &capacity, stop).await;
        if tokio::time::timeout(SHUTDOWN_TIMEOUT, open.shutdown()).await.is_err() {
            tracing::debug!("the console stopped with connections open");
        }
    }
}

impl Site {
    fn agent(&self) -> Agent {
        (self.agent)()
    }

    fn operator_link(&self) -> io::Result<Url> {
        let mut link = self.url.clone();
        link.set_path("/sign-in");
        link.query_pairs_mut().append_pair("code", &self.sessions.link_code(Instant::now())?);
        Ok(link)
    }
}

impl fmt::Debug for Console {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Console").field("url", &self.url().as_str()).finish_non_exhaustive()
    }
}
