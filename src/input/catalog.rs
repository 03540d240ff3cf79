//! Local copies of remote documents.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};

use quick_xml::events::Event;
use symbolon_rdf::{Limit, Limits};
use url::Url;

use super::Source;
use crate::failure::Failure;

type Entries = Result<Vec<(String, PathBuf)>, Box<dyn Error>>;

/// The file that stands for each URL. A final `/` or `#` makes no difference to a URL.
#[derive(Debug, Default)]
pub struct Catalog(BTreeMap<String, PathBuf>);

impl Catalog {
    /// The local copy of a document.
    pub fn resolve(&self, url: &str) -> Option<&Path> {
        self.0.get(key(url)).map(PathBuf::as_path)
    }

    /// Each URL, without a final `/` or `#`, and its file.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.0.iter().map(|(url, path)| (url.as_str(), path.as_path()))
    }

    pub(super) fn insert(&mut self, url: &str, path: PathBuf) {
        self.0.insert(key(url).to_owned(), path);
    }

    pub(super) fn remove(&mut self, url: &str) -> Option<PathBuf> {
        self.0.remove(key(url))
    }

    /// Adds the entries of a catalogue, whose relative paths start at its own folder.
    pub(super) fn load(&mut self, path: &Path, limits: &Limits) -> Result<(), Failure> {
        let source = Source::open(path, limits, Limit::DataBytes)?;
        let text = source.text()?;
        let entries = if text.trim_start().starts_with('<') {
            xml_entries(&text, source.base()?.as_str())
        } else {
            json_entries(&text, path.parent().unwrap_or(path))
        };
        let entries = entries.map_err(|error| {
            let forms = "a catalogue is a JSON object from URL to file, or an XML catalog";
            Failure::input(format!("{}: {error}; {forms}", source.name()))
        })?;
        entries.into_iter().for_each(|(url, path)| self.insert(&url, path));
        Ok(())
    }
}

fn key(url: &str) -> &str {
    url.strip_suffix(['/', '#']).unwrap_or(url)
}

fn json_entries(json: &str, folder: &Path) -> Entries {
    let files: BTreeMap<String, PathBuf> = serde_json::from_str(json)?;
    Ok(files.into_iter().map(|(url, file)| (url, folder.join(file))).collect())
}

/// The `uri` entries of an OASIS XML catalog, as Protégé writes one. One that leads to another
/// remote document is left out.
fn xml_entries(xml: &str, base: &str) -> Entries {
    let base = Url::parse(base)?;
    let (mut reader, mut entries) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event()? {
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == b"uri" => {
                let value = |name| -> Result<String, Box<dyn Error>> {
                    let attribute = tag.try_get_attribute(name)?;
                    let attribute = attribute.ok_or(format!("a uri entry has no {name:?}"))?;
                    Ok(attribute.decode_and_unescape_value(reader.decoder())?.into_owned())
                };
                let target = base.join(&value("uri")?)?;
                if let ("file", Ok(path)) = (target.scheme(), target.to_file_path()) {
                    entries.push((value("name")?, path));
                }
            }
            Event::Eof => return Ok(entries),
            _ => {}
        }
    }
}
