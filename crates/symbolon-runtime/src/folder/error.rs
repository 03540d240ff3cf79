//! Why a folder's agent cannot start.

use std::fmt::Display;
use std::path::Path;

use symbolon_agent::ModelError;
use symbolon_services::StartError;

/// Why a folder cannot be opened, or its agent started. The message names the file, if one is
/// at fault.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct FolderError {
    message: String,
    is_input: bool,
}

impl FolderError {
    /// Whether the folder's own files are at fault, rather than a limit, a port or a database.
    pub fn is_input(&self) -> bool {
        self.is_input
    }

    pub(super) fn input(cause: impl Display) -> Self {
        Self { message: cause.to_string(), is_input: true }
    }

    pub(super) fn unavailable(cause: impl Display) -> Self {
        Self { message: cause.to_string(), is_input: false }
    }

    pub(super) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::input(format!("{}: {cause}", path.display()))
    }

    pub(super) fn unless_limit(self, is_limit: bool) -> Self {
        Self { is_input: !is_limit, ..self }
    }
}

impl From<ModelError> for FolderError {
    fn from(error: ModelError) -> Self {
        Self::input(error)
    }
}

impl From<StartError> for FolderError {
    fn from(error: StartError) -> Self {
        Self::input(&error).unless_limit(error.is_limit())
    }
}
