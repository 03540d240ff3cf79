//! Reading a folder's RDF.

use std::path::{Path, PathBuf};

use symbolon_agent::Entity;
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Digest, Graph, GraphBuilder, Limits, Reader, Syntax};

use super::{Folder, FolderError};

impl Folder {
    /// The files as one graph, and each as lineage names it.
    pub(super) fn read_model(
        &self,
        files: &[PathBuf],
    ) -> Result<(Graph, Vec<Entity>), FolderError> {
        let reader = Reader::data(&Limits::local());
        let (mut graph, mut sources) = (GraphBuilder::new(), Vec::new());
        for file in files {
            let (path, bytes) = self.read(file)?;
            let document =
                reader.read(&bytes, Syntax::detect(Some(&path), &bytes)).map_err(|error| {
                    FolderError::in_file(&path, &error).unless_limit(error.limit().is_some())
                })?;
            for warning in &document.warnings {
                tracing::warn!(file = ?path, ?warning);
            }
            graph.merge(&document.graph);
            sources.push(Entity::new(file.to_string_lossy(), Digest::of_bytes(&bytes)));
        }
        Ok((graph.build(), sources))
    }

    pub(super) fn read_protocol(&self, file: &Path) -> Result<PinnedProtocol, FolderError> {
        let (path, bytes) = self.read(file)?;
        PinnedProtocol::load(&bytes, Syntax::detect(Some(&path), &bytes), &self.config.limits.rdf)
            .map_err(|error| FolderError::in_file(&path, &error).unless_limit(error.is_limit()))
    }

    pub(super) fn read(&self, file: &Path) -> Result<(PathBuf, Vec<u8>), FolderError> {
        let path = self.path(file);
        let bytes = std::fs::read(&path).map_err(|error| FolderError::in_file(&path, error))?;
        Ok((path, bytes))
    }
}
