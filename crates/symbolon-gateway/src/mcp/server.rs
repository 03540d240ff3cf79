//! A server that all of its tools share: started when it is needed, and again when it has ended.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;
use serde_json::value::RawValue;
use symbolon_agent::{
    CallError, CallErrorKind, Deployment, ModelError, Secret, SecretHeader, ServerCommand,
    Transport,
};
use symbolon_rdf::{Digest, Limits};
use tokio::sync::Mutex;
use url::Url;

use super::http::{Endpoint, Http};
use super::process::Launch;
use super::result::failed_call;
use super::rpc::{Connection, Fault};
use super::session::{Bounds, Session};
use super::stdio::Stdio;
use super::tool::Tool;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a list of tools is believed, since not every server says when its tools change.
const LIST_LIFETIME: Duration = Duration::from_secs(2);
/// The pause before the second restart in a row. It doubles with each further one.
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);
/// A call waits out a pause up to this long, and is refused during a longer one.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// An MCP server, reached over stdio or streamable HTTP. Nothing is started or sent until it is
/// used. Dropping it ends the server's process.
pub struct McpServer {
    pub(super) way: Way,
    bounds: Bounds,
    state: Mutex<State>,
    /// The sessions that were started since a call was last answered.
    starts: AtomicU32,
}

pub(super) enum Way {
    Stdio(Launch),
    Http(Endpoint),
}

#[derive(Default)]
struct State {
    session: Option<Arc<Session>>,
    started: Option<Instant>,
    listed: Option<Instant>,
    /// Each name's tools, of which there should be one.
    tools: HashMap<String, Vec<(Digest, Arc<Tool>)>>,
}

/// Why a server's tools cannot be listed. The message may quote the server's log.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum McpError {
    /// The command cannot be started, or another setting is wrong.
    #[error("{0}")]
    Input(String),
    /// The server failed, or does not speak MCP.
    #[error("{0}")]
    Server(String),
}

impl McpServer {
    /// A server that a command starts. A relative working directory is taken from `folder`.
    pub fn command(command: &ServerCommand, folder: &Path) -> Result<Self, ModelError> {
        Ok(Self::new(Way::Stdio(Launch::new(command, folder).map_err(ModelError::Invalid)?)))
    }

    /// A server at a URL. The secret, if there is one, is read from the environment now.
    pub fn url(
        url: Url,
        secret: Option<SecretHeader>,
        transport: Arc<dyn Transport>,
    ) -> Result<Self, ModelError> {
        let has_login = !url.username().is_empty() || url.password().is_some();
        let has_more = has_login || url.query().is_some() || url.fragment().is_some();
        if !matches!(url.scheme(), "http" | "https") || has_more {
            return Err(ModelError::Invalid(
                "an MCP server's URL must start with http:// or https://, and have no user name, \
                 password, query or fragment"
                    .into(),
            ));
        }
        let read = |source| Secret::from_environment(&source).map(|it| (source, Arc::new(it)));
        let secret = secret.map(read).transpose()?;
        Ok(Self::new(Way::Http(Endpoint { url, transport, secret })))
    }

    /// The server that a deployment names. Its secrets are read from the environment now.
    pub fn deployed(
        deployment: &Deployment,
        folder: &Path,
        transport: Arc<dyn Transport>,
    ) -> Result<Self, ModelError> {
        match &deployment.command {
            Some(command) => Self::command(command, folder),
            None if deployment.hosted => Err(ModelError::Invalid(format!(
                "the eska:baseURL of {} must start with http:// or https://",
                deployment.binding
            ))),
            None => Self::url(deployment.base_url.clone(), deployment.secret.clone(), transport),
        }
    }

    fn new(way: Way) -> Self {
        let bounds = Bounds { timeout: DEFAULT_TIMEOUT, max_bytes: Limits::peer().data_bytes };
        Self { way, bounds, state: Mutex::default(), starts: AtomicU32::new(0) }
    }

    /// Sets how long the server may take over a request, in place of 30 seconds.
    #[must_use]
    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.bounds.timeout = timeout;
        self
    }

    /// Sets how much the server may send for one request, in place of 8 MiB.
    #[must_use]
    pub fn with_max_bytes(mut self, max_bytes: usize) -> Self {
        self.bounds.max_bytes = max_bytes;
        self
    }

    /// What the server says of itself, and its tools, from a session of their own.
    pub(super) async fn describe(&self) -> Result<(Value, Vec<Tool>), McpError> {
        let mut session = self.connect().map_err(|fault| McpError::Input(fault.to_string()))?;
        let described = async { Ok((session.handshake().await?, session.list_tools().await?)) };
        let described =
            described.await.map_err(|fault| McpError::Server(with_log(&fault, &session)));
        session.close().await;
        described
    }

    /// Calls a tool, if the server still lists it with this digest.
    pub(super) async fn call(
        &self,
        name: &str,
        digest: &Digest,
        arguments: &RawValue,
    ) -> Result<(Arc<Tool>, Box<RawValue>), CallError> {
        let mut may_retry = true;
        loop {
            let (session, tool) = match self.prepare(name, digest).await {
                Ok(prepared) => prepared?,
                Err(Fault::Closed(_)) if std::mem::take(&mut may_retry) => continue,
                Err(fault) => return Err(CallError::new(CallErrorKind::Upstream, fault)),
            };
            match session.call_tool(&tool, arguments).await {
                Ok(result) => {
                    self.starts.store(0, Ordering::Relaxed);
                    return Ok((tool, result));
                }
                // The server did not take the request, so even a change may be sent again.
                Err(Fault::Closed(_)) if std::mem::take(&mut may_retry) => {
                    session.connection.abort();
                }
                Err(fault) => {
                    if !session.connection.is_open() {
                        tracing::warn!("{}", with_log(&fault, &session));
                    }
                    return Err(failed_call(fault));
                }
            }
        }
    }

    /// A live session, and the tool or the reason to refuse it.
    async fn prepare(
        &self,
        name: &str,
        digest: &Digest,
    ) -> Result<Result<(Arc<Session>, Arc<Tool>), CallError>, Fault> {
        let mut state = self.state.lock().await;
        let session = match state.session.clone() {
            Some(session) if session.is_usable().await => session,
            _ => self.restart(&mut state).await?,
        };
        let is_stale = state.listed.is_none_or(|listed| listed.elapsed() > LIST_LIFETIME);
        if session.connection.take_tools_changed() || is_stale {
            state.listed = None;
            let tools = session.list_tools().await?;
            state.tools.clear();
            for tool in tools {
                let same_name = state.tools.entry(tool.name.clone()).or_default();
                same_name.push((tool.digest(), Arc::new(tool)));
            }
            state.listed = Some(Instant::now());
        }
        let what = match state.tools.get(name).map(Vec::as_slice) {
            Some([(listed, tool)]) if listed == digest => return Ok(Ok((session, tool.clone()))),
            Some(_) => "has changed on its MCP server since it was pinned",
            None => "is no longer offered by its MCP server",
        };
        let sentence = format!(
            "The tool {name} {what}, so it was not called. The agent's operator can review the \
             change with `symbolon sync`."
        );
        tracing::warn!("{}", symbolon_rdf::text::printable_line(&sentence));
        Ok(Err(CallError::new(CallErrorKind::Conflict, sentence)))
    }

    async fn restart(&self, state: &mut State) -> Result<Arc<Session>, Fault> {
        state.listed = None;
        if let Some(ended) = state.session.take() {
            ended.connection.abort();
        }
        let since = state.started.map_or(Duration::MAX, |started| started.elapsed());
        let pause = self.back_off().saturating_sub(since);
        if pause > LONGEST_WAIT {
            return Err(Fault::not_sent(format!(
                "the MCP server keeps failing, and will be started again in {} s",
                pause.as_secs()
            )));
        }
        tokio::time::sleep(pause).await;
        state.started = Some(Instant::now());
        self.starts.fetch_add(1, Ordering::Relaxed);
        let mut session = self.connect()?;
        if let Err(fault) = session.handshake().await {
            tracing::error!("{}", with_log(&fault, &session));
            session.connection.abort();
            return Err(fault);
        }
        Ok(state.session.insert(Arc::new(session)).clone())
    }

    /// The least time from one start of a process to the next. A connection costs little.
    fn back_off(&self) -> Duration {
        match (&self.way, self.starts.load(Ordering::Relaxed).checked_sub(1)) {
            (Way::Stdio(_), Some(doublings)) => {
                FIRST_BACK_OFF.saturating_mul(2_u32.saturating_pow(doublings)).min(LONGEST_BACK_OFF)
            }
            _ => Duration::ZERO,
        }
    }

    fn connect(&self) -> Result<Session, Fault> {
        let connection: Box<dyn Connection> = match &self.way {
            Way::Stdio(launch) => Box::new(Stdio::start(launch, self.bounds.max_bytes)?),
            Way::Http(endpoint) => Box::new(Http::new(endpoint.clone(), self.bounds.max_bytes)),
        };
        Ok(Session::new(connection, self.bounds))
    }
}

fn with_log(fault: &Fault, session: &Session) -> String {
    let fault = symbolon_rdf::text::printable_line(&fault.to_string()).into_owned();
    match session.connection.last_log_line() {
        Some(line) => format!("{fault}; its log says: {line}"),
        None => fault,
    }
}
