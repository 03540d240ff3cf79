//! An agent that is a folder: `agent.toml` beside its RDF.
//!
//! ```no_run
//! use symbolon_runtime::folder::Folder;
//!
//! # async fn run() -> Result<(), symbolon_runtime::folder::FolderError> {
//! let listening = Folder::open("examples/pizzeria")?.listen(None).await?;
//! println!("at {}", listening.agent().url());
//! listening.serve(std::future::pending()).await;
//! # Ok(()) }
//! ```

mod approvals;
mod assemble;
mod config;
mod error;
mod files;
mod hosted;
mod imported;
mod plan;
mod pod;
mod program;
mod reload;
mod start;
mod state;
mod upstream;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use error::FolderError;
pub use program::Program;
pub use reload::Reloader;
pub use start::{InProcessAgent, Listening, LocalAgent};

use crate::ledger::Location;
use crate::receipt::KEY_FILE;
use crate::server::Tokens;
use config::Config;

/// The file that makes a folder an agent.
pub const CONFIG_FILE: &str = "agent.toml";
const STATE_DIRECTORY: &str = ".state";

/// An agent's folder, of which only `agent.toml` has been read.
#[derive(Clone)]
pub struct Folder {
    root: PathBuf,
    config: Arc<Config>,
    program: Option<Arc<Program>>,
}

impl Folder {
    /// Reads the folder's `agent.toml`. A key that it does not know is an error.
    pub fn open(directory: impl Into<PathBuf>) -> Result<Self, FolderError> {
        let root = directory.into();
        let config = Arc::new(Config::load(&root.join(CONFIG_FILE))?);
        Ok(Self { root, config, program: None })
    }

    /// Where the folder keeps its ledger, signing key and token hashes.
    pub fn state_dir(&self) -> PathBuf {
        self.root.join(STATE_DIRECTORY)
    }

    /// The files of its architecture and its deployments.
    pub fn model_files(&self) -> Vec<PathBuf> {
        let model = &self.config.model;
        model.architecture.iter().chain(&model.deployments).map(|file| self.path(file)).collect()
    }

    /// The bearer tokens that were issued in this folder. See also [`shared_tokens`](Self::shared_tokens).
    pub fn tokens(&self) -> Tokens {
        Tokens::in_directory(self.state_dir().join("tokens"))
    }

    /// Whether any rule names the caller.
    pub fn names_caller(&self, caller: &str) -> bool {
        self.config.allow.iter().any(|rule| rule.named_callers().any(|name| name == caller))
    }

    /// The `[import]` table, which says where the folder's protocols came from.
    pub fn origin(&self) -> Option<&symbolon_gateway::Origin> {
        self.config.import.as_ref()
    }

    /// Where the ledger is.
    pub fn ledger_location(&self) -> Result<Location, FolderError> {
        match (&self.config.ledger.url, &self.config.ledger.url_env) {
            (None, None) => Ok(Location::Folder(self.state_dir())),
            (Some(url), None) => Ok(Location::Postgres(url.as_str().into())),
            (None, Some(variable)) => Ok(Location::Postgres(self.secret(variable)?.into())),
            (Some(_), Some(_)) => Err(self.misconfigured("[ledger] has both `url` and `url_env`")),
        }
    }

    /// The file of the key that signs receipts.
    pub fn signing_key_path(&self) -> PathBuf {
        match &self.config.ledger.signing_key {
            Some(file) => self.path(file),
            None => self.state_dir().join(KEY_FILE),
        }
    }

    fn path(&self, relative: &Path) -> PathBuf {
        self.root.join(relative)
    }

    fn secret(&self, variable: &str) -> Result<String, FolderError> {
        let value = std::env::var(variable).ok().filter(|value| !value.is_empty());
        value.ok_or_else(|| self.misconfigured(format!("the variable {variable} is not set")))
    }

    fn misconfigured(&self, cause: impl std::fmt::Display) -> FolderError {
        FolderError::in_file(&self.root.join(CONFIG_FILE), cause)
    }
}
