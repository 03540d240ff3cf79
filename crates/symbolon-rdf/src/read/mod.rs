//! Reading RDF within limits.

mod abbreviations;
mod brackets;
mod error;
mod findings;
mod iri;
mod json_ld;
mod sink;
mod turtle;
mod xml;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use oxrdf::NamedNode;

pub use error::{Location, ReadError, ReadErrorKind};
use findings::Findings;
use json_ld::Forms;
pub use json_ld::changed_reading;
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
    /// What the reader left out or let pass, a sentence each.
    pub warnings: Vec<String>,
}

/// Reads documents. Configure it once, then give it bytes. It never fetches anything.
///
/// A strict reader takes one graph, and refuses JSON-LD of which a statement would be dropped. A
/// reader of data merges named graphs, and warns of what is dropped. Both refuse a relative IRI that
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
    lists_faults: bool,
    forms: Forms,
    base: Option<NamedNode>,
    contexts: BTreeMap<String, Arc<str>>,
    progress: Option<Arc<dyn Fn(usize) + Send + Sync>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strictness {
    /// Some faults are let pass.
    Lenient,
    /// What does not reach the graph is warned of.
    Warns,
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

    /// A reader that warns of what it drops, within the limits of a file, an attachment or a service's reply.
    pub fn data(limits: &Limits) -> Self {
        Self::new(limits, Limit::DataBytes, Limit::DataTriples)
    }

    fn new(limits: &Limits, bytes: Limit, triples: Limit) -> Self {
        Self {
            limits: *limits,
            bytes,
            triples,
            strictness: Strictness::Warns,
            lists_faults: false,
            forms: Forms::Standard,
            base: None,
            contexts: BTreeMap::new(),
            progress: None,
        }
    }

    /// Lets two faults pass, with a warning that gives the line: an invalid IRI is kept as it is
    /// written, and a repeated JSON key has its last value. It has no effect on a strict reader.
    ///
    /// ```
    /// use symbolon_rdf::{Limits, Reader, Syntax};
    ///
    /// let turtle = b"<urn:a#b#c> a <urn:T> .";
    /// let document = Reader::data(&Limits::local()).lenient().read(turtle, Syntax::Turtle)?;
    /// assert!(document.warnings[0].starts_with("line 1: <urn:a#b#c> is not a valid IRI"));
    /// assert!(Reader::message(&Limits::peer()).lenient().read(turtle, Syntax::Turtle).is_err());
    /// # Ok::<_, symbolon_rdf::ReadError>(())
    /// ```
    #[must_use]
    pub fn lenient(mut self) -> Self {
        if !self.is_strict() {
            self.strictness = Strictness::Lenient;
        }
        self
    }

    /// Reads on past a fault, so that a refusal has the [others](ReadError::others) too, and gives
    /// each warning its line. It is for a file that a person will mend.
    #[must_use]
    pub fn listing_faults(mut self) -> Self {
        self.lists_faults = true;
        self
    }

    /// Spells the numbers and JSON literals of JSON-LD as release 0.1.0 did, with each double in
    /// its shortest exact form. Other processors then give another hash.
    #[must_use]
    pub fn with_legacy_literals(mut self) -> Self {
        self.forms = Forms::Legacy;
        self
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
        Ok(self.document(bytes, syntax, self.is_strict(), None)?.graph.into_union())
    }

    /// Reads a graph, with the document's prefixes and any warnings.
    pub fn read(&self, bytes: &[u8], syntax: Syntax) -> Result<Document, ReadError> {
        let Document { graph, prefixes, warnings } =
            self.document(bytes, syntax, self.is_strict(), Some(Prefixes::new()))?;
        Ok(Document { graph: graph.into_union(), prefixes, warnings })
    }

    /// Reads a dataset. Named graphs are kept apart, even by a strict reader.
    pub fn dataset(&self, bytes: &[u8], syntax: Syntax) -> Result<Document<Dataset>, ReadError> {
        self.document(bytes, syntax, false, Some(Prefixes::new()))
    }

    fn document(
        &self,
        bytes: &[u8],
        syntax: Syntax,
        one_graph: bool,
        prefixes: Option<Prefixes>,
    ) -> Result<Document<Dataset>, ReadError> {
        self.limits.check(self.bytes, bytes.len())?;
        let text = match syntax {
            Syntax::RdfXml => text::decode_xml(bytes)?,
            _ => text::decode(bytes)?,
        };
        let mut sink = Sink::new(self, &text, one_graph);
        sink.prefixes = prefixes;
        let outcome = match syntax {
            Syntax::JsonLd => json_ld::parse(&text, &mut sink),
            Syntax::RdfXml => xml::parse(&text, &mut sink),
            _ => turtle::parse(&text, syntax, &mut sink),
        };
        let warnings = sink.findings.finish(outcome)?;
        Ok(Document { graph: sink.dataset, prefixes: sink.prefixes.unwrap_or_default(), warnings })
    }

    fn is_strict(&self) -> bool {
        self.strictness > Strictness::Warns
    }

    fn is_lenient(&self) -> bool {
        self.strictness == Strictness::Lenient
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
