//! Serving Python's functions from a folder.

use std::path::PathBuf;
use std::sync::Arc;

use futures::future::{OptionFuture, pending};
use pyo3::prelude::*;
use symbolon::internal::{flush_logs, start_logs};
use symbolon_runtime::engine::Capability;
use symbolon_runtime::folder::{Folder, Program, Reloader};
use tokio::sync::{Mutex, Notify};
use tokio::task::JoinHandle;

use crate::error::{Error, Result};
use crate::function::Function;
use crate::protocol::Protocol;
use crate::runtime::{Runtime, Task};

/// A `symbolon._server.Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    folder: PathBuf,
    listen: Option<String>,
    console: Option<String>,
    name: String,
    iri: String,
    description: Option<String>,
    version: Option<String>,
    /// A JSON array of `[[allow]]` tables.
    rules: String,
    log_filter: String,
}

/// A `symbolon._handler.Handler`.
#[derive(FromPyObject)]
pub struct Handler {
    protocol: Py<Protocol>,
    older: Vec<Py<Protocol>>,
    read_only: bool,
    run: Py<PyAny>,
    preview: Py<PyAny>,
}

/// An agent that is serving.
#[pyclass(frozen, module = "symbolon._native")]
pub struct Server {
    #[pyo3(get)]
    url: String,
    #[pyo3(get)]
    address: String,
    #[pyo3(get)]
    mcp_url: String,
    #[pyo3(get)]
    console_url: Option<String>,
    #[pyo3(get)]
    console_link: Option<String>,
    reloader: Reloader,
    stop: Arc<Notify>,
    serving: Arc<Mutex<Option<JoinHandle<()>>>>,
}

impl Handler {
    fn capability(self, runtime: &Runtime) -> Capability {
        let (run, preview) = (runtime.callback(self.run), runtime.callback(self.preview));
        let preferred = self.protocol.get().0.clone();
        let capability = Capability::new(preferred, Arc::new(Function { run, preview }));
        let capability = self.older.iter().fold(capability, |all, it| all.also(it.get().0.clone()));
        if self.read_only { capability.read_only() } else { capability }
    }
}

/// Starts the agent, and gives `done` its [`Server`]. `on_link` gets each further console link.
#[pyfunction]
pub fn start(
    runtime: &Runtime,
    settings: Settings,
    handlers: Vec<Handler>,
    on_link: Py<PyAny>,
    done: Py<PyAny>,
) -> Result<Task> {
    start_logs(&settings.log_filter);
    let mut program = Program::new(settings.name, settings.iri);
    (program.description, program.version) = (settings.description, settings.version);
    program.rules = serde_json::from_str(&settings.rules).map_err(Error::input)?;
    program.capabilities = handlers.into_iter().map(|it| it.capability(runtime)).collect();
    let (folder, on_link) =
        (Folder::open_with(settings.folder, program)?, runtime.callback(on_link));
    Ok(runtime.spawn(done, async move {
        let listening = folder.listen(settings.listen.as_deref()).await?;
        let console =
            OptionFuture::from(settings.console.as_deref().map(|at| listening.console(at)));
        let console = match console.await.transpose() {
            Ok(console) => console,
            // The process goes on, so the ledger must be closed.
            Err(error) => {
                listening.agent().shutdown().await;
                return Err(error.into());
            }
        };
        let console =
            console.map(|it| it.on_link_request(move |url| on_link.call(Ok(url.to_string()))));
        let link = console.as_ref().map(|it| it.operator_link()).transpose();
        let (agent, stop) = (listening.agent(), Arc::new(Notify::new()));
        Ok(Server {
            url: agent.url().to_string(),
            address: listening.address().to_string(),
            mcp_url: agent.mcp_url().into(),
            console_url: console.as_ref().map(|it| it.url().to_string()),
            console_link: link.map_err(Error::undecided)?.map(Into::into),
            reloader: listening.reloader(),
            stop: stop.clone(),
            serving: Arc::new(Mutex::new(Some(tokio::spawn(async move {
                // The console stops when the agent does.
                let console = OptionFuture::from(console.map(|it| it.serve(pending())));
                tokio::join!(listening.serve(stop.notified()), console);
            })))),
        })
    }))
}

#[pymethods]
impl Server {
    fn reload(&self, runtime: &Runtime, done: Py<PyAny>) -> Task {
        let reloader = self.reloader.clone();
        runtime.spawn(done, async move { Ok(reloader.reload().await?) })
    }

    fn stop(&self, runtime: &Runtime, done: Py<PyAny>) -> Task {
        self.stop.notify_one();
        let serving = self.serving.clone();
        runtime.spawn(done, async move {
            let mut serving = serving.lock().await;
            let ended = OptionFuture::from(serving.as_mut()).await;
            *serving = None;
            tokio::task::spawn_blocking(flush_logs).await.map_err(Error::undecided)?;
            ended.transpose().map(drop).map_err(Error::undecided)
        })
    }
}
