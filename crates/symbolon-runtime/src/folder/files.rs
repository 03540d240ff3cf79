//! Reading a folder's RDF.

use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use symbolon_agent::Entity;
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Digest, Graph, GraphBuilder, Limits, Reader, Syntax};

use super::{Folder, FolderError};

/// What a directory of protocols is searched for. Notes and editors' backups are passed over.
const RDF_EXTENSIONS: [&str; 4] = ["ttl", "jsonld", "nt", "rdf"];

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

    /// The files that `[model] protocols` names, in order of preference.
    pub(super) fn protocol_files(&self) -> Result<Vec<PathBuf>, FolderError> {
        let mut files = Vec::new();
        for entry in &self.config.model.protocols {
            if self.path(entry).is_dir() {
                self.add_rdf_files(entry, &mut files)?;
            } else {
                files.push(entry.clone());
            }
        }
        Ok(files)
    }

    /// A directory's own files come first, so that older versions can be kept in one below it.
    fn add_rdf_files(&self, directory: &Path, files: &mut Vec<PathBuf>) -> Result<(), FolderError> {
        let path = self.path(directory);
        let list = || -> io::Result<Vec<_>> {
            let entries = fs::read_dir(&path)?;
            let describe = |entry: DirEntry| Ok((entry.file_type()?.is_dir(), entry.file_name()));
            entries.map(|entry| describe(entry?)).collect()
        };
        let mut entries = list().map_err(|error| FolderError::in_file(&path, error))?;
        entries.retain(|(_, name)| !name.as_encoded_bytes().starts_with(b"."));
        entries.sort();
        for (is_directory, name) in entries {
            let entry = directory.join(name);
            if is_directory {
                self.add_rdf_files(&entry, files)?;
            } else if entry.extension().is_some_and(|end| RDF_EXTENSIONS.iter().any(|e| end == *e))
            {
                files.push(entry);
            }
        }
        Ok(())
    }

    pub(super) fn read_protocol(&self, file: &Path) -> Result<PinnedProtocol, FolderError> {
        let (path, bytes) = self.read(file)?;
        let load = |syntax| PinnedProtocol::load(&bytes, syntax, &self.config.limits.rdf);
        // Detecting the syntax costs as much as reading, and a folder may hold hundreds of these.
        if let Some(Ok(protocol)) = Syntax::from_path(&path).map(load) {
            return Ok(protocol);
        }
        load(Syntax::detect(Some(&path), &bytes))
            .map_err(|error| FolderError::in_file(&path, &error).unless_limit(error.is_limit()))
    }

    pub(super) fn read(&self, file: &Path) -> Result<(PathBuf, Vec<u8>), FolderError> {
        let path = self.path(file);
        let bytes = fs::read(&path).map_err(|error| FolderError::in_file(&path, error))?;
        Ok((path, bytes))
    }
}
