//! Reading the files that commands are given.

mod catalog;
mod diagnostic;
mod origin;
mod source;

use std::path::PathBuf;
use std::time::Duration;

pub use catalog::Catalog;
use indicatif::{ProgressBar, ProgressStyle};
pub use origin::{Input, Open};
pub use source::{Source, file_iri};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{
    Dataset, Document, GraphBuilder, Limit, Limits, ReadError, ReadErrorKind, Reader, Syntax, text,
};

use crate::failure::Failure;
use crate::output;

/// A file this large takes long enough to be worth a sign of life.
const SLOW_BYTES: usize = 8 << 20;

/// `--input-format` alone, for input that takes no base and no context.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct SyntaxArg {
    /// The RDF syntax: turtle, ntriples, nquads, trig, jsonld or rdfxml [default: by extension, then content]
    #[arg(long, value_name = "SYNTAX")]
    pub input_format: Option<Syntax>,
}

/// How to read the user's RDF files.
#[derive(Debug, Clone, Default, clap::Args)]
#[group(id = "input_options")]
pub struct Options {
    /// The syntax of the data.
    #[command(flatten)]
    pub syntax: SyntaxArg,

    /// The IRI that relative IRIs are resolved against
    #[arg(long, value_name = "IRI", value_parser = |iri: &str| NamedNode::new(iri))]
    pub base: Option<NamedNode>,

    /// A local copy of a remote JSON-LD context, which is never fetched; repeatable
    #[arg(long = "context", value_name = "URL=FILE", value_parser = context)]
    pub contexts: Vec<(String, PathBuf)>,

    /// A catalogue of local copies of contexts and imports: a JSON object from URL to file, or an XML catalog; repeatable
    #[arg(long = "catalog", value_name = "FILE")]
    pub catalogs: Vec<PathBuf>,

    /// The value of `--lenient`, if the command has that flag.
    #[arg(skip)]
    pub lenient: Option<bool>,

    /// Whether to print no warnings and no progress.
    #[arg(skip)]
    pub is_quiet: bool,
}

impl Options {
    /// These options for a command that has `--lenient`, with that flag's value.
    pub fn lenient(self, lenient: bool) -> Self {
        Self { lenient: Some(lenient), ..self }
    }

    /// The local copies that `--catalog` and `--context` name. The later of two for a URL counts.
    pub fn catalog(&self, limits: &Limits) -> Result<Catalog, Failure> {
        let mut catalog = Catalog::default();
        for path in &self.catalogs {
            catalog.load(path, limits)?;
        }
        for (url, path) in &self.contexts {
            catalog.insert(url, path.clone());
        }
        Ok(catalog)
    }

    /// Reads a data file, and warns of what is dropped. Without `--base`, relative IRIs are
    /// resolved against the file.
    pub fn graph(&self, file: &impl Open, limits: &Limits) -> Result<Document, Failure> {
        let source = file.open(limits, Limit::DataBytes)?;
        let reader = Reader::data(limits).with_base(source.base()?);
        self.read(&source, reader, limits, Reader::read)
    }

    /// Reads several data files as one graph, keeping their blank nodes apart.
    pub fn merged(&self, files: &[impl Open], limits: &Limits) -> Result<Document, Failure> {
        let mut documents = files.iter().map(|file| self.graph(file, limits));
        let first = documents.next().ok_or_else(|| Failure::input("no file was given"))?;
        let mut merged = first?;
        if files.len() == 1 {
            return Ok(merged);
        }
        let mut builder = GraphBuilder::from(std::mem::take(&mut merged.graph));
        for document in documents {
            let document = document?;
            builder.merge(&document.graph);
            merged.prefixes.extend(document.prefixes.iter());
            merged.warnings.extend(document.warnings);
        }
        merged.graph = builder.build();
        Ok(merged)
    }

    /// Reads all that a file says or fails, and takes nothing from where the file lies.
    pub fn dataset(&self, file: &impl Open, limits: &Limits) -> Result<Dataset, Failure> {
        let source = file.open(limits, Limit::DataBytes)?;
        Ok(self.read(&source, Reader::data(limits).strict(), limits, Reader::dataset)?.graph)
    }

    /// Applies the options to `reader`, runs `read` on the source, and prints any warnings.
    pub fn read<G>(
        &self,
        source: &Source,
        mut reader: Reader,
        limits: &Limits,
        read: impl Fn(&Reader, &[u8], Syntax) -> Result<Document<G>, ReadError>,
    ) -> Result<Document<G>, Failure> {
        if let Some(base) = &self.base {
            reader = reader.with_base(base.clone());
        }
        if self.lenient == Some(true) {
            reader = reader.lenient();
        }
        for (url, path) in &self.contexts {
            let context = Source::open(path, limits, Limit::DataBytes)?;
            reader = reader.with_context(url, context.text()?);
        }
        let progress = if self.is_quiet { ProgressBar::hidden() } else { progress(source) };
        let counter = progress.clone();
        reader = reader
            .listing_faults()
            .with_progress(move |statements| counter.set_position(statements as u64));
        let (mut catalog, syntax) =
            (self.catalog(limits)?, source.syntax(self.syntax.input_format));
        // A catalogue may list many files, so one is loaded only when the reader asks for it.
        let outcome = loop {
            let outcome = read(&reader, source.bytes(), syntax);
            let Some(url) = outcome.as_ref().err().and_then(missing_context) else { break outcome };
            let Some(path) = catalog.remove(url) else { break outcome };
            reader =
                reader.with_context(url, Source::open(&path, limits, Limit::DataBytes)?.text()?);
        };
        progress.finish_and_clear();
        let mut document = outcome.map_err(|error| {
            source.explain_with(&error, diagnostic::remedy(&error, self.lenient.is_some()))
        })?;
        document.prefixes.extend(source.prefixes.iter());
        for warning in document.warnings.iter().filter(|_| !self.is_quiet) {
            output::note(format_args!(
                "warning: {}: {}",
                source.name(),
                text::printable_line(warning)
            ));
        }
        Ok(document)
    }
}

/// What to add to a mismatch of hashes, if release 0.1.0 may have hashed the document otherwise.
pub fn earlier_reading(bytes: &[u8], syntax: Syntax) -> Option<String> {
    let feature = symbolon_rdf::changed_reading(bytes, syntax)?;
    Some(format!(
        "; it has {feature}, which Symbolon 0.1.0 could misread, if the hash is from that release"
    ))
}

/// The URL of a context that a reader was not given.
fn missing_context(error: &ReadError) -> Option<&str> {
    [error].into_iter().chain(error.others()).find_map(|fault| match fault.kind() {
        ReadErrorKind::RemoteContext(url) => Some(url.as_str()),
        _ => None,
    })
}

/// A count of statements on stderr, which shows only on a terminal.
fn progress(source: &Source) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} reading {msg}: {human_pos} triples");
    match style {
        Ok(style) if source.bytes().len() >= SLOW_BYTES => {
            let spinner = ProgressBar::new_spinner().with_style(style);
            spinner.set_message(source.name().to_owned());
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        }
        _ => ProgressBar::hidden(),
    }
}

/// Splits `URL=FILE` at the last `=`, since a URL's query may hold one too.
fn context(argument: &str) -> Result<(String, PathBuf), &'static str> {
    match argument.rsplit_once('=') {
        Some((url, file)) if NamedNode::new(url).is_ok() && !file.is_empty() => {
            Ok((url.to_owned(), file.into()))
        }
        _ => Err("expected a URL, \"=\" and a file, as in https://schema.org/=schema.jsonld"),
    }
}
