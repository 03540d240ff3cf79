//! A folder whose capabilities come from the program that serves it.

use std::path::PathBuf;
use std::sync::Arc;

use super::config::Config;
use super::{CONFIG_FILE, Folder, FolderError};
use crate::engine::{Capability, Rule};

/// What a program brings to a folder, which then needs no `[model]`. The commands for tokens,
/// approvals, receipts and the ledger work on such a folder as on any other.
#[derive(Clone)]
#[non_exhaustive]
pub struct Program {
    /// The name on the card, unless `agent.toml` has one.
    pub name: String,
    /// The agent's IRI in receipts, unless a model gives it.
    pub iri: String,
    /// The description on the card, unless `agent.toml` has one.
    pub description: Option<String>,
    /// The version on the card, unless `agent.toml` has one.
    pub version: Option<String>,
    /// They are served beside those of any model.
    pub capabilities: Vec<Capability>,
    /// They apply beside those of `agent.toml`.
    pub rules: Vec<Rule>,
}

impl Program {
    /// A program with no capabilities and no rules yet.
    pub fn new(name: impl Into<String>, iri: impl Into<String>) -> Self {
        let (name, iri) = (name.into(), iri.into());
        let (capabilities, rules) = (Vec::new(), Vec::new());
        Self { name, iri, description: None, version: None, capabilities, rules }
    }
}

impl Folder {
    /// As [`open`](Self::open), with what a program adds. A reload keeps those additions.
    pub fn open_with(directory: impl Into<PathBuf>, program: Program) -> Result<Self, FolderError> {
        let root = directory.into();
        let config = Config::load(&root.join(CONFIG_FILE))?;
        Ok(Self::of(root, config, Some(Arc::new(program))))
    }

    /// Whether it has a model. One with none is served only by a [`Program`], with rules of its own.
    pub fn has_model(&self) -> bool {
        self.config.has_model()
    }

    pub(super) fn of(root: PathBuf, mut config: Config, program: Option<Arc<Program>>) -> Self {
        if let Some(program) = &program {
            config.name.get_or_insert_with(|| program.name.clone());
            config.description = config.description.or_else(|| program.description.clone());
            config.version = config.version.or_else(|| program.version.clone());
            config.allow.extend(program.rules.iter().cloned());
        }
        Self { root, config: Arc::new(config), program }
    }
}

// A `Folder` holds one, and must stay unwind-safe. It only clones the capabilities, and calls none.
impl std::panic::UnwindSafe for Program {}
impl std::panic::RefUnwindSafe for Program {}
