//! Why services cannot start.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use symbolon_agent::ModelError;
use symbolon_rdf::ReadError;

/// Why a [`Host`](crate::Host) cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The model cannot be read as contracts.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The contracts and the files that were given do not fit together.
    #[error("{0}")]
    Contract(String),
    /// A file is not well-formed RDF.
    #[error("{}: {error}", path.display())]
    Rdf {
        /// The file.
        path: PathBuf,
        /// The fault and its position.
        error: ReadError,
    },
    /// An ontology, a shapes graph or a rule cannot be used.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A file is past a limit, or reasoning over it did not end.
    #[error("{}: {cause}", path.display())]
    Limit {
        /// The file.
        path: PathBuf,
        /// The limit.
        cause: String,
    },
}

impl StartError {
    /// Whether a limit was reached, rather than the input being wrong.
    pub fn is_limit(&self) -> bool {
        match self {
            Self::Limit { .. } => true,
            Self::Rdf { error, .. } => error.limit().is_some(),
            _ => false,
        }
    }

    pub(crate) fn file(path: &Path, cause: impl Display) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }

    pub(crate) fn limit(path: &Path, cause: impl Display) -> Self {
        Self::Limit { path: path.to_owned(), cause: cause.to_string() }
    }
}
