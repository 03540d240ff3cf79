//! The caller's side.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::json;
use symbolon::internal::Source;
use symbolon_agent::Attachment;
use symbolon_rdf::{Limit, Limits};
use symbolon_runtime::client::{
    self, AgentKeys, Answer, Ask, BearerToken, ClientBuilder, Memory, StepKind,
};
use symbolon_runtime::outbound::{Origins, Outbound};
use symbolon_runtime::webid::CredentialSource;
use tokio::sync::OnceCell;
use url::Url;

use crate::error::{Error, Result, to_json};
use crate::protocol::Protocol;
use crate::runtime::{Runtime, Task};

/// A `symbolon._client.Settings`.
#[derive(FromPyObject)]
struct Settings {
    url: String,
    token: Option<String>,
    login_file: Option<PathBuf>,
    agent_key: Option<PathBuf>,
    ca_file: Option<PathBuf>,
    allow_origins: Vec<String>,
    timeout: f64,
    retries: u32,
    remember: bool,
    forget: bool,
    insecure_http: bool,
}

/// A `symbolon._client.Request`. Its text is JSON if it names a skill, and otherwise words.
#[derive(FromPyObject)]
struct Request {
    text: String,
    skill: Option<String>,
    protocol: Option<Py<Protocol>>,
    attachment: Option<(PyBackedBytes, String)>,
    message_id: Option<String>,
    if_version: Option<String>,
    dry_run: bool,
    wait_for_approval: bool,
    confirm: bool,
}

#[pyclass(frozen, module = "symbolon._native")]
pub struct Client {
    runtime: Py<Runtime>,
    connection: Arc<Connection>,
}

struct Connection {
    builder: ClientBuilder,
    client: OnceCell<client::Client>,
}

#[pymethods]
impl Client {
    #[new]
    fn new(runtime: Py<Runtime>, settings: Settings, warn: Py<PyAny>) -> Result<Self> {
        let warn = runtime.get().callback(warn);
        let builder = settings.builder()?.on_step(move |step| {
            if matches!(step.kind, StepKind::Downgrade | StepKind::Warning | StepKind::Approval) {
                warn.call(Ok(step.detail));
            }
        });
        Ok(Self { runtime, connection: Arc::new(Connection { builder, client: OnceCell::new() }) })
    }

    fn send(&self, request: Request, done: Py<PyAny>) -> Task {
        let (connection, confirms, ask) = (self.connection.clone(), request.confirm, request.ask());
        self.runtime.get().spawn(done, async move {
            let client = connection.client().await?;
            let prepared = client.prepare(ask).await?;
            if prepared.streams() {
                return Err(Error::input(
                    "a subscription has no single answer; use `symbolon ask`",
                ));
            }
            let prepared = if confirms { prepared.confirm() } else { prepared };
            Ok(fields(&client.send(prepared).await?))
        })
    }

    fn skills(&self, done: Py<PyAny>) -> Task {
        let connection = self.connection.clone();
        self.runtime.get().spawn(done, async move { to_json(&connection.client().await?.skills()) })
    }

    fn protocol(&self, skill: String, done: Py<PyAny>) -> Task {
        let connection = self.connection.clone();
        self.runtime.get().spawn(done, async move {
            Ok(Protocol(connection.client().await?.protocol_of(&skill)?.clone()))
        })
    }
}

impl Connection {
    /// Connects on first use. After a failure, the next use tries again.
    async fn client(&self) -> Result<&client::Client> {
        Ok(self.client.get_or_try_init(|| self.builder.clone().connect()).await?)
    }
}

impl Settings {
    fn builder(self) -> Result<ClientBuilder> {
        let (agent, outbound) = (url(&self.url)?, self.outbound()?);
        let allowed: Vec<_> = self.allow_origins.iter().map(|it| url(it)).collect::<Result<_>>()?;
        let memory = if self.remember { Memory::for_user() } else { Memory::none() };
        if self.forget {
            memory.forget(&agent).map_err(|it| Error::input(format!("cannot forget: {it}")))?;
        }
        let mut builder = client::Client::builder(agent)
            .outbound(outbound.clone())
            .origins(allowed.iter().fold(Origins::none(), Origins::allow))
            .memory(memory)
            .retries(self.retries)
            // A result is handed over as bytes, so none may be left in a file.
            .file_bytes(0);
        if let Some(token) = self.token {
            builder = builder.credentials(BearerToken::new(token));
        }
        if let Some(path) = self.login_file {
            let login = CredentialSource::File(path).login(&outbound, None);
            builder = builder.credentials(login.map_err(Error::input)?);
        }
        if let Some(path) = &self.agent_key {
            let keys = AgentKeys::parse(&open(path)?.text()?);
            builder = builder.agent_keys(keys.map_err(|error| unusable(path, error))?);
        }
        Ok(match self.insecure_http {
            true => builder.dangerously_send_credentials_over_http(),
            false => builder,
        })
    }

    fn outbound(&self) -> Result<Outbound> {
        let timeout = Duration::try_from_secs_f64(self.timeout).ok().filter(|it| !it.is_zero());
        let timeout = timeout.ok_or_else(|| Error::input("timeout must be positive and finite"))?;
        let builder = Outbound::builder().timeout(timeout);
        let Some(path) = &self.ca_file else { return Ok(builder.build()) };
        Ok(builder.ca_pem(open(path)?.bytes()).map_err(|error| unusable(path, error))?.build())
    }
}

impl Request {
    fn ask(self) -> Ask {
        let mut ask = match self.skill {
            Some(skill) => Ask::json(self.text).skill(skill),
            None => Ask::words(self.text),
        };
        ask = self.protocol.iter().fold(ask, |ask, it| ask.under(it.get().0.clone()));
        ask = self.message_id.into_iter().fold(ask, Ask::message_id);
        ask = self.if_version.into_iter().fold(ask, Ask::expected_version);
        if let Some((bytes, media_type)) = self.attachment {
            ask = ask.attach(Attachment::new(bytes.to_vec(), media_type));
        }
        ask.dry_run(self.dry_run).wait_for_approval(self.wait_for_approval)
    }
}

/// An answer's fields as JSON, and its attachment.
fn fields(answer: &Answer) -> (String, Option<Vec<u8>>) {
    let values: Vec<_> = answer.values().iter().map(|value| value.as_str()).collect();
    let pinned = answer.protocol().filter(|_| !answer.went_in_words());
    let fields = json!({
        "json_text": answer.json(),
        "receipt": answer.receipt(),
        "protocol_hash": pinned.map(|protocol| protocol.hash()),
        "summary": answer.summary(),
        "values": values,
        "conforms": answer.verdict(),
        "version": answer.version(),
        "warnings": answer.warnings(),
        "media_type": answer.attachment().map(Attachment::media_type),
    });
    (fields.to_string(), answer.attachment().map(|it| it.bytes().to_vec()))
}

fn url(text: &str) -> Result<Url> {
    text.parse().map_err(|error| Error::input(format!("{text:?} is not a URL: {error}")))
}

fn open(path: &Path) -> Result<Source> {
    Ok(Source::open(path, &Limits::peer(), Limit::DataBytes)?)
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("{}: {cause}", path.display()))
}
