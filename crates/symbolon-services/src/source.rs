//! The operator's files: ontologies, shapes and rules.

use std::path::{Path, PathBuf};

use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Document, Limits, Reader, Syntax, text};
use symbolon_shacl::SourceFile;
use url::Url;

use crate::StartError;

/// A file's bytes, with the path to name in errors.
pub(crate) struct Source {
    pub path: PathBuf,
    bytes: Vec<u8>,
}

impl Source {
    pub fn open(path: &Path) -> Result<Self, StartError> {
        let bytes = std::fs::read(path).map_err(|error| StartError::file(path, error))?;
        Ok(Self { path: path.to_owned(), bytes })
    }

    /// The same file with other content.
    #[cfg(feature = "reasoner")]
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self { path: self.path.clone(), bytes }
    }

    /// What replies call the file. Its folder is left out: callers need not learn the server's layout.
    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn text(&self) -> Result<std::borrow::Cow<'_, str>, StartError> {
        text::decode(&self.bytes).map_err(|error| StartError::file(&self.path, error))
    }

    #[cfg(feature = "reasoner")]
    pub fn rdf(&self) -> Result<Document, StartError> {
        self.read(Reader::data(&Limits::local()))
    }

    /// The file as shapes or as their ontology.
    pub fn for_validation(&self, lenient: bool) -> Result<SourceFile, StartError> {
        let reader = Reader::data(&Limits::local());
        let document = self.read(if lenient { reader.lenient() } else { reader })?;
        let file = SourceFile::new(self.name(), document);
        // Only RDF/XML may be in an encoding that this cannot decode, and it has no lines to give.
        let file = file.with_text(self.text().unwrap_or_default(), self.base());
        Ok(self.base().into_iter().fold(file, SourceFile::located_at))
    }

    fn read(&self, mut reader: Reader) -> Result<Document, StartError> {
        if let Some(base) = self.base() {
            reader = reader.with_base(base);
        }
        reader
            .read(&self.bytes, Syntax::detect(Some(&self.path), &self.bytes))
            .map_err(|error| StartError::Rdf { path: self.path.clone(), error })
    }

    fn base(&self) -> Option<NamedNode> {
        let url = Url::from_file_path(std::path::absolute(&self.path).ok()?).ok()?;
        NamedNode::new(url).ok()
    }
}
