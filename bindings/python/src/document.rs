//! RDF documents, how to read them, and their hashes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use symbolon::internal::{Input, ReadOptions, canonical_form};
use symbolon_protocol::iri;

use crate::error::{Error, Result};

/// A `symbolon._documents.Document`.
#[derive(FromPyObject)]
pub struct Document {
    path: PathBuf,
    content: Option<PyBackedBytes>,
    syntax: Option<String>,
    prefixes: BTreeMap<String, String>,
}

/// A `symbolon._documents.ReadOptions`.
#[derive(FromPyObject)]
pub struct Reading {
    base: Option<String>,
    contexts: BTreeMap<String, PathBuf>,
    catalogs: Vec<PathBuf>,
}

impl Document {
    pub fn input(&self) -> Result<Input> {
        let syntax = self.syntax.as_deref().map(|name| {
            name.parse().map_err(|error| Error::input(format!("format {name:?}: {error}")))
        });
        Ok(Input {
            path: self.path.clone(),
            content: self.content.as_deref().map(<[u8]>::to_vec),
            syntax: syntax.transpose()?,
            prefixes: self.prefixes.iter().collect(),
        })
    }
}

pub fn inputs(documents: &[Document]) -> Result<Vec<Input>> {
    documents.iter().map(Document::input).collect()
}

impl Reading {
    pub fn options(self) -> Result<ReadOptions> {
        Ok(ReadOptions {
            base: self.base.as_deref().map(iri).transpose().map_err(Error::input)?,
            contexts: self.contexts.into_iter().collect(),
            catalogs: self.catalogs,
            is_quiet: true,
            ..ReadOptions::default()
        })
    }
}

/// Gives a document's hash, and the canonical N-Quads that were hashed.
#[pyfunction]
pub fn canonicalize(
    py: Python<'_>,
    document: Document,
    reading: Reading,
) -> Result<(String, String)> {
    py.detach(|| {
        let canonical = canonical_form(&document.input()?, &reading.options()?)?;
        Ok((canonical.digest().to_string(), canonical.n_quads))
    })
}
