//! Where a document comes from: a path, or a program's memory.

use std::path::PathBuf;

use symbolon_rdf::{Limit, Limits, Prefixes, Syntax};

use super::Source;
use crate::failure::Failure;

/// Something that can be loaded as a [`Source`].
pub trait Open {
    /// Loads it, and fails if it is over `limit`.
    fn open(&self, limits: &Limits, limit: Limit) -> Result<Source, Failure>;
}

/// A document, with what its caller knows of it.
#[derive(Debug, Clone, Default)]
pub struct Input {
    /// Its file. With `content`, this is only what messages call it.
    pub path: PathBuf,
    /// Its bytes, if they are in memory.
    pub content: Option<Vec<u8>>,
    /// Its syntax, if that is not to be detected.
    pub syntax: Option<Syntax>,
    /// Prefixes that its syntax has no place for.
    pub prefixes: Prefixes,
}

impl Input {
    /// A file, or stdin for `-`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }
}

impl Open for Input {
    fn open(&self, limits: &Limits, limit: Limit) -> Result<Source, Failure> {
        let mut source = match &self.content {
            Some(bytes) => Source::in_memory(&self.path, bytes, limits, limit)?,
            None => Source::open(&self.path, limits, limit)?,
        };
        (source.syntax, source.prefixes) = (self.syntax, self.prefixes.clone());
        Ok(source)
    }
}

impl Open for PathBuf {
    fn open(&self, limits: &Limits, limit: Limit) -> Result<Source, Failure> {
        Source::open(self, limits, limit)
    }
}
