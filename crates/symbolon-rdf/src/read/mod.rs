//! Reading RDF within limits.

mod abbreviations;
mod error;
mod json_ld;
mod sink;
mod turtle;
mod xml;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use oxrdf::NamedNode;

pub use error::{Location, ReadError, ReadErrorKind};
use sink::Sink;

use crate::{Dataset, Graph, Limit, Limits, Prefixes, Syntax, text};

/// What a document holds.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Document<G = Graph> {
    /// Its statements.
    pub graph: G,
    /// The prefixes that it declares.
    pub prefixes: Prefixes,
    /// What a lenient reader left out, a sentence each.
    pub warnings: Vec<String>,
}

/// Reads documents. Configure it once, then give it bytes. It never fetches anything.
///
/// A strict reader takes one graph, and refuses JSON-LD of which a statement would be dropped. A
/// lenient one merges named graphs, and warns of what is dropped. Both refuse a relative IRI that
/// has no base. A `null` or an index states nothing, and is refused only in a message.
///
/// ```
/// use symbolon_rdf::{Limits, Reader, Syntax};
///
/// let json = br#"{"@id": "urn:a", "urn:name": "A", "unmapped": 1}"#;
/// assert!(Reader::message(&Limits::peer()).read(json, Syntax::JsonLd).is_err());
///
/// let document = Reader::data(&Limits::local()).read(json, Syntax::JsonLd)?;
/// assert_eq!((document.graph.len(), document.warnings.len()), (1, 1));
/// # Ok::<_, symbolon_rdf::ReadError>(())
/// ```
#[derive(Clone)]
pub struct Reader {
    limits: Limits,
    bytes: Limit,
    triples: Limit,
    strictness: Strictness,
    base: Option<NamedNode>,
    contexts: BTreeMap<String, Arc<str>>,
    progress: Option<Arc<dyn Fn(usize) + Send + Sync>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strictness {
    Lenient,
    /// Every statement must reach the graph.
    Statements,
    /// So must every key, though it states nothing.
    Keys,
}

impl Reader {
    /// A strict reader, within the limits of a message.
    pub fn message(limits: &Limits) -> Self {
        let reader = Self::new(limits, Limit::MessageBytes, Limit::MessageTriples);
        Self { strictness: Strictness::Keys, ..reader }
    }

    /// A strict reader, within the limits of a Protocol Document.
    pub fn protocol(limits: &Limits) -> Self {
        Self::new(limits, Limit::ProtocolBytes, Limit::ProtocolTriples).strict()
    }

    /// A lenient reader, within the limits of a file, an attachment or a service's reply.
    pub fn data(limits: &Limits) -> Self {
        Self::new(limits, Limit::DataBytes, Limit::DataTriples)
    }

    fn new(limits: &Limits, bytes: Limit, triples: Limit) -> Self {
        let (limits, strictness, contexts) = (*limits, Strictness::Lenient, BTreeMap::new());
        Self { limits, bytes, triples, strictness, base: None, contexts, progress: None }
    }

    /// Refuses named graphs, and JSON-LD of which a statement would be dropped.
    #[must_use]
    pub fn strict(mut self) -> Self {
        self.strictness = self.strictness.max(Strictness::Statements);
        self
    }

    /// Resolves relative IRIs against `base`, unless the document states its own.
    #[must_use]
    pub fn with_base(mut self, base: NamedNode) -> Self {
        self.base = Some(base);
        self
    }

    /// Supplies the JSON-LD document that a remote context's URL stands for.
    #[must_use]
    pub fn with_context(mut self, url: impl Into<String>, json: impl Into<Arc<str>>) -> Self {
        self.contexts.insert(url.into(), json.into());
        self
    }

    /// Calls `report` with the number of statements so far, after every few thousand.
    #[must_use]
    pub fn with_progress(mut self, report: impl Fn(usize) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// The most bytes that a document may have, so that a caller can stop loading one.
    pub fn max_bytes(&self) -> usize {
        self.limits.get(self.bytes)
    }

    /// Reads a graph alone, which is fastest.
    pub fn graph(&self, bytes: &[u8], syntax: Syntax) -> Result<Graph, ReadError> {
        let mut sink = Sink::new(self, bytes.len(), self.is_strict());
        self.parse(bytes, syntax, &mut sink)?;
        Ok(sink.dataset.into_union())
    }

    /// Reads a graph, with the document's prefixes and any warnings.
    pub fn read(&self, bytes: &[u8], syntax: Syntax) -> Result<Document, ReadError> {
        let Document { graph, prefixes, warnings } =
            self.document(bytes, syntax, self.is_strict())?;
        Ok(Document { graph: graph.into_union(), prefixes, warnings })
    }

    /// Reads a dataset. Named graphs are kept apart, even by a strict reader.
    pub fn dataset(&self, bytes: &[u8], syntax: Syntax) -> Result<Document<Dataset>, ReadError> {
        self.document(bytes, syntax, false)
    }

    fn document(
        &self,
        bytes: &[u8],
        syntax: Syntax,
        one_graph: bool,
    ) -> Result<Document<Dataset>, ReadError> {
        let mut sink = Sink::new(self, bytes.len(), one_graph);
        sink.prefixes = Some(Prefixes::new());
        self.parse(bytes, syntax, &mut sink)?;
        let prefixes = sink.prefixes.unwrap_or_default();
        Ok(Document { graph: sink.dataset, prefixes, warnings: sink.warnings })
    }

    fn parse(&self, bytes: &[u8], syntax: Syntax, sink: &mut Sink<'_>) -> Result<(), ReadError> {
        self.limits.check(self.bytes, bytes.len())?;
        match syntax {
            Syntax::JsonLd => json_ld::parse(&text::decode(bytes)?, sink),
            Syntax::RdfXml => xml::parse(&text::decode_xml(bytes)?, sink),
            _ => turtle::parse(&text::decode(bytes)?, syntax, sink),
        }
    }

    fn is_strict(&self) -> bool {
        self.strictness > Strictness::Lenient
    }

    fn base(&self) -> Option<&str> {
        self.base.as_ref().map(NamedNode::as_str)
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("max_bytes", &self.max_bytes())
            .field("strictness", &self.strictness)
            .field("base", &self.base)
            .finish_non_exhaustive()
    }
}
