//! A folder's files, and the changes that are planned for them.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::{Graph, Limits, Reader, Syntax};

use super::SyncError;

pub(super) struct Files {
    folder: PathBuf,
    /// Each file's new content, or none if it is to be deleted, in the order of the changes.
    planned: Vec<(String, Option<Vec<u8>>)>,
}

impl Files {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), planned: Vec::new() }
    }

    pub fn exists(&self, file: &str) -> bool {
        self.folder.join(file).exists()
    }

    /// The protocol in a file, with the file's bytes, unless there is no such file.
    pub fn protocol(
        &self,
        file: &str,
        limits: &Limits,
    ) -> Result<Option<(PinnedProtocol, Vec<u8>)>, SyncError> {
        let bytes = match fs::read(self.folder.join(file)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| self.error(file, error))?,
        };
        let protocol = PinnedProtocol::load(&bytes, Syntax::Turtle, limits);
        Ok(Some((protocol.map_err(|error| self.error(file, error))?, bytes)))
    }

    pub fn graph(&self, file: &str) -> Result<Graph, SyncError> {
        let bytes = fs::read(self.folder.join(file)).map_err(|error| self.error(file, error))?;
        let document = Reader::data(&Limits::local()).read(&bytes, Syntax::Turtle);
        Ok(document.map_err(|error| self.error(file, error))?.graph)
    }

    pub fn write(&mut self, file: &str, content: impl Into<Vec<u8>>) {
        self.planned.push((file.to_owned(), Some(content.into())));
    }

    pub fn delete(&mut self, file: &str) {
        self.planned.push((file.to_owned(), None));
    }

    pub fn is_deleted(&self, file: &str) -> bool {
        let is_it = |planned: &str| planned.eq_ignore_ascii_case(file);
        self.planned.iter().any(|(planned, content)| content.is_none() && is_it(planned))
    }

    pub fn apply(&self) -> Result<(), SyncError> {
        self.planned.iter().try_for_each(|(file, content)| {
            let path = self.folder.join(file);
            let done = match content {
                Some(content) => replace(&path, content),
                None if path.exists() => fs::remove_file(&path),
                None => Ok(()),
            };
            done.map_err(|error| self.error(file, error))
        })
    }

    pub fn error(&self, file: &str, cause: impl std::fmt::Display) -> SyncError {
        SyncError::new(&self.folder.join(file), cause)
    }
}

/// No reader sees half a file, and a crash leaves the old one.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    if let Some(directory) = path.parent() {
        fs::create_dir_all(directory)?;
    }
    let partial = path.with_added_extension("partial");
    fs::write(&partial, content)?;
    fs::rename(partial, path)
}
