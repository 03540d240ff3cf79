//! The bytes of one file, or of stdin.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Limit, Limits, Prefixes, ReadError, Syntax, text};
use url::Url;

use super::diagnostic::Located;
use crate::failure::Failure;

const STDIN: &str = "-";

/// A file that has been loaded.
pub struct Source {
    path: PathBuf,
    name: String,
    bytes: Vec<u8>,
    pub(super) syntax: Option<Syntax>,
    pub(super) prefixes: Prefixes,
}

impl Source {
    /// Loads a file, or stdin for `-`, and stops as soon as it is over `limit`.
    pub fn open(path: &Path, limits: &Limits, limit: Limit) -> Result<Self, Failure> {
        let is_stdin = path == Path::new(STDIN);
        let name = if is_stdin { "stdin".into() } else { path.to_string_lossy() };
        let name = text::printable_line(&name).into_owned();
        let most = (limits.get(limit) as u64).saturating_add(1);
        let bytes = if is_stdin { load_stdin(most) } else { load_file(path, most) };
        let bytes =
            bytes.map_err(|error| Failure::input(format!("cannot read {name}: {error}")))?;
        Self::new(path, name, bytes, limits, limit)
    }

    /// Takes bytes as if they were a file of this name in the working folder.
    pub(super) fn in_memory(
        name: &Path,
        bytes: &[u8],
        limits: &Limits,
        limit: Limit,
    ) -> Result<Self, Failure> {
        let shown = text::printable_line(&name.to_string_lossy()).into_owned();
        Self::new(name, shown, bytes.to_vec(), limits, limit)
    }

    fn new(
        path: &Path,
        name: String,
        bytes: Vec<u8>,
        limits: &Limits,
        limit: Limit,
    ) -> Result<Self, Failure> {
        let within = limits.check(limit, bytes.len());
        within.map_err(|overrun| Failure::undecided(format!("{name}: {overrun}")))?;
        Ok(Self { path: path.to_owned(), name, bytes, syntax: None, prefixes: Prefixes::new() })
    }

    /// What to call it in a message.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The content.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The content as text, from UTF-8 or UTF-16.
    pub fn text(&self) -> Result<Cow<'_, str>, Failure> {
        text::decode(&self.bytes).map_err(|error| Failure::input(format!("{}: {error}", self.name)))
    }

    /// The syntax that the user chose, or else the one that its extension and content suggest.
    pub fn syntax(&self, chosen: Option<Syntax>) -> Syntax {
        chosen.or(self.syntax).unwrap_or_else(|| Syntax::detect(Some(&self.path), &self.bytes))
    }

    /// The file's own IRI; for stdin, that of a file named `-` in the working folder.
    pub fn base(&self) -> Result<NamedNode, Failure> {
        file_iri(&self.path).ok_or_else(|| {
            Failure::input(format!("cannot make an IRI from the path {}", self.name))
        })
    }

    /// The failure to report when these bytes could not be read as RDF: exit 3 for a limit, and
    /// otherwise exit 2, showing the place.
    pub fn explain(&self, error: &ReadError) -> Failure {
        self.explain_with(error, None)
    }

    pub(super) fn explain_with(&self, error: &ReadError, remedy: Option<String>) -> Failure {
        match error.limit() {
            Some(_) => Failure::undecided(format!("{}: {error}", self.name)),
            None => Failure::located(Located::new(self, error, remedy)),
        }
    }
}

/// The `file:` IRI of a path.
pub fn file_iri(path: &Path) -> Option<NamedNode> {
    let url = std::path::absolute(path).ok().and_then(|p| Url::from_file_path(p).ok());
    // Parsing again removes "..", so that two ways to one folder give one IRI.
    let url = url.and_then(|url| Url::parse(url.as_str()).ok());
    url.and_then(|url| NamedNode::new(escape_for_iri(url.as_str())).ok())
}

/// Escapes what a URL's path may hold but an IRI's may not.
fn escape_for_iri(url: &str) -> String {
    let escape = |url: String, c: char| url.replace(c, &format!("%{:02X}", u32::from(c)));
    ['[', ']', '|', '^', '\\'].into_iter().fold(url.to_owned(), escape)
}

fn load_file(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(file.metadata()?.len().min(most)).unwrap_or(0))?;
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn load_stdin(most: u64) -> io::Result<Vec<u8>> {
    static TAKEN: AtomicBool = AtomicBool::new(false);
    // A second reading would be empty, and an empty graph conforms to anything.
    if TAKEN.swap(true, Ordering::Relaxed) {
        return Err(io::Error::other("\"-\" can stand for only one of the files"));
    }
    let mut bytes = Vec::new();
    io::stdin().lock().take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
