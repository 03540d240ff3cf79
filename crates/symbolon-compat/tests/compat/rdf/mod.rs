//! The released API of `symbolon_rdf`.

mod sparql;
mod text;
mod vocab;
mod write;

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use spareval::QueryableDataset;
use symbolon_rdf::oxrdf::{
    NamedNode, NamedNodeRef, NamedOrBlankNode, NamedOrBlankNodeRef, TermRef, Triple, TripleRef,
};
use symbolon_rdf::sparql::{QueryError, QueryTerm};
use symbolon_rdf::text::DecodeError;
use symbolon_rdf::{
    Budget, Canonical, Dataset, Digest, DigestError, Document, Graph, GraphBuilder, HashAlgorithm,
    IdTriple, Limit, LimitExceeded, Limits, ListError, Location, Prefixes, ReadError,
    ReadErrorKind, Reader, Syntax, TermId, TermKind, UnknownSyntax, canonicalize,
};

use crate::pin::{AutoTraits, sendable};

fn functions() {
    let _: fn(&Graph, &Limits) -> Result<String, LimitExceeded> = canonicalize;
}

fn budget() {
    implements!(Budget: AutoTraits + Debug + Clone);
    let _: fn(&mut Budget, u64) -> Result<(), LimitExceeded> = Budget::spend;
    const fn new(limit: Limit, steps: u64) -> Budget {
        Budget::new(limit, steps)
    }
    const fn spent(this: &Budget) -> u64 {
        Budget::spent(this)
    }
}

fn canonical() {
    implements!(Canonical: AutoTraits + Debug + Clone + Eq);
    some_fields! { Canonical { n_quads: String, labels: Vec<String> } }
    let _: fn(&Canonical) -> Digest = Canonical::digest;
}

fn dataset() {
    implements!(Dataset: AutoTraits + Debug + Clone + Default);
    let _: fn(&Dataset, HashAlgorithm, &Limits) -> Result<Canonical, LimitExceeded> =
        Dataset::canonicalize;
    let _: fn(Dataset) -> Graph = Dataset::into_union;
}

fn digest() {
    implements!(Digest: AutoTraits + Copy + Ord + Hash + From<[u8; 32]> + Display + Debug);
    implements!(Digest: FromStr<Err = DigestError> + Serialize + DeserializeOwned);
    let _: fn(&Graph, &Limits) -> Result<Digest, LimitExceeded> = Digest::of_graph;
    let _: fn(&Digest) -> String = Digest::to_hex;
    fn of_bytes(bytes: impl AsRef<[u8]>) -> Digest {
        Digest::of_bytes(bytes)
    }
    const fn as_bytes(this: &Digest) -> &[u8; 32] {
        Digest::as_bytes(this)
    }
}

fn digest_error() {
    implements!(DigestError: AutoTraits + Copy + Eq + Error);
}

fn document() {
    implements!(Document<Graph>: AutoTraits + Debug + Clone);
    some_fields! { Document { graph: Graph, prefixes: Prefixes, warnings: Vec<String> } }
}

fn graph() {
    implements!(Graph: AutoTraits + Clone + Default + Debug);
    implements!(GraphBuilder: From<Graph>);
    implements! { &'static Graph:
        QueryableDataset<'static, InternalTerm = QueryTerm, Error = LimitExceeded>
    }
    let _: fn(&Graph, TermId) -> Result<Vec<TermId>, ListError> = Graph::list;
    let _: fn(&Graph) -> usize = Graph::len;
    let _: fn(&Graph) -> bool = Graph::is_empty;
    let _: fn(&Graph) -> usize = Graph::term_count;
    let _: fn(&Graph, TermId) -> TermRef<'_> = Graph::term;
    let _: fn(&Graph, TermId) -> TermKind = Graph::kind;
    let _: fn(&Graph, TermId) -> &str = Graph::text;
    let _: fn(&Graph, IdTriple) -> TripleRef<'_> = Graph::triple;
    let _: fn(&Graph) -> &[IdTriple] = Graph::ids;
    let _: fn(&Graph, TermId, TermId, TermId) -> bool = Graph::contains;
    let _: fn(&Graph, TermId) -> &[IdTriple] = Graph::outgoing;
    fn has<'a>(
        this: &Graph,
        subject: impl Into<TermRef<'a>>,
        predicate: NamedNodeRef<'_>,
        object: impl Into<TermRef<'a>>,
    ) -> bool {
        Graph::has(this, subject, predicate, object)
    }
    fn objects_of<'g, 'a, S: Into<TermRef<'a>>>(
        this: &'g Graph,
        subject: S,
        predicate: NamedNodeRef<'_>,
    ) -> impl Iterator<Item = TermRef<'g>> + Clone + use<'g, S> {
        sendable(Graph::objects_of(this, subject, predicate))
    }
    fn subjects_of<'g, 'a, O: Into<TermRef<'a>>>(
        this: &'g Graph,
        predicate: NamedNodeRef<'_>,
        object: O,
    ) -> impl Iterator<Item = TermRef<'g>> + Clone + use<'g, O> {
        sendable(Graph::subjects_of(this, predicate, object))
    }
    fn outgoing_of<'g, 'a, S: Into<TermRef<'a>>>(
        this: &'g Graph,
        subject: S,
    ) -> impl Iterator<Item = TripleRef<'g>> + Clone + use<'g, S> {
        sendable(Graph::outgoing_of(this, subject))
    }
    fn triples_of<'g>(
        this: &'g Graph,
        predicate: NamedNodeRef<'_>,
    ) -> impl Iterator<Item = TripleRef<'g>> + Clone + use<'g> {
        sendable(Graph::triples_of(this, predicate))
    }
    fn list_of<'this, 'a>(
        this: &'this Graph,
        head: impl Into<TermRef<'a>>,
    ) -> Result<Vec<TermRef<'this>>, ListError> {
        Graph::list_of(this, head)
    }
    fn term_ids(this: &Graph) -> impl ExactSizeIterator<Item = TermId> + use<> {
        sendable(Graph::term_ids(this))
    }
    fn id<'a>(this: &Graph, term: impl Into<TermRef<'a>>) -> Option<TermId> {
        Graph::id(this, term)
    }
    fn iter(this: &Graph) -> impl ExactSizeIterator<Item = TripleRef<'_>> + Clone {
        sendable(Graph::iter(this))
    }
    fn objects(
        this: &Graph,
        subject: TermId,
        predicate: TermId,
    ) -> impl ExactSizeIterator<Item = TermId> + Clone + '_ {
        sendable(Graph::objects(this, subject, predicate))
    }
    fn incoming(this: &Graph, object: TermId) -> impl Iterator<Item = IdTriple> + Clone + '_ {
        sendable(Graph::incoming(this, object))
    }
    fn subjects(
        this: &Graph,
        predicate: TermId,
        object: TermId,
    ) -> impl Iterator<Item = TermId> + Clone + '_ {
        sendable(Graph::subjects(this, predicate, object))
    }
    fn with_predicate(
        this: &Graph,
        predicate: TermId,
    ) -> impl Iterator<Item = IdTriple> + Clone + '_ {
        sendable(Graph::with_predicate(this, predicate))
    }
}

fn graph_builder() {
    implements!(GraphBuilder: AutoTraits + Debug + Clone + Default + From<Graph>);
    implements!(GraphBuilder: Extend<TripleRef<'static>> + Extend<Triple>);
    let _: fn() -> GraphBuilder = GraphBuilder::new;
    let _: for<'this> fn(&'this mut GraphBuilder, &Graph) -> &'this mut GraphBuilder =
        GraphBuilder::merge;
    let _: fn(GraphBuilder) -> Graph = GraphBuilder::build;
    fn add<'this, 'a>(
        this: &'this mut GraphBuilder,
        subject: impl Into<NamedOrBlankNodeRef<'a>>,
        predicate: impl Into<NamedNodeRef<'a>>,
        object: impl Into<TermRef<'a>>,
    ) -> &'this mut GraphBuilder {
        GraphBuilder::add(this, subject, predicate, object)
    }
    fn insert<'this, 'a>(
        this: &'this mut GraphBuilder,
        triple: impl Into<TripleRef<'a>>,
    ) -> &'this mut GraphBuilder {
        GraphBuilder::insert(this, triple)
    }
    fn list<'a>(
        this: &mut GraphBuilder,
        members: impl IntoIterator<Item = impl Into<TermRef<'a>>>,
    ) -> NamedOrBlankNode {
        GraphBuilder::list(this, members)
    }
}

fn hash_algorithm() {
    implements!(HashAlgorithm: AutoTraits + Debug + Copy + Default + Eq);
    let _ = [HashAlgorithm::Sha256, HashAlgorithm::Sha384];
}

fn id_triple() {
    implements!(IdTriple: AutoTraits + Debug + Copy + Ord + Hash);
    all_fields! { IdTriple { subject: TermId, predicate: TermId, object: TermId } }
}

fn limit() {
    implements!(Limit: AutoTraits + Debug + Copy + Eq + Hash + Display);
    let _ = [
        Limit::TextBytes,
        Limit::MessageBytes,
        Limit::MessageTriples,
        Limit::ProtocolBytes,
        Limit::ProtocolTriples,
        Limit::DataBytes,
        Limit::DataTriples,
        Limit::Nesting,
        Limit::ReadingSteps,
        Limit::ValidationSteps,
        Limit::CanonicalizationSteps,
    ];
}

fn limit_exceeded() {
    implements!(LimitExceeded: AutoTraits + Copy + Eq + Error);
    implements!(ReadError: From<LimitExceeded>);
    implements!(QueryError: From<LimitExceeded>);
    some_fields! { LimitExceeded { limit: Limit, maximum: u64 } }
    const fn new(limit: Limit, maximum: u64) -> LimitExceeded {
        LimitExceeded::new(limit, maximum)
    }
}

fn limits() {
    implements!(Limits: AutoTraits + Debug + Copy + Eq + Serialize + DeserializeOwned + Default);
    some_fields! { Limits {
        text_bytes: usize,
        message_bytes: usize,
        message_triples: usize,
        protocol_bytes: usize,
        protocol_triples: usize,
        data_bytes: usize,
        nesting: usize,
        steps: u64,
        steps_per_triple: u64,
    }}
    let _: fn(&Limits, Limit) -> usize = Limits::get;
    let _: fn(&Limits, Limit, usize) -> Result<(), LimitExceeded> = Limits::check;
    let _: fn(&Limits, Limit, usize) -> Budget = Limits::budget;
    const fn peer() -> Limits {
        Limits::peer()
    }
    const fn local() -> Limits {
        Limits::local()
    }
}

fn list_error() {
    implements!(ListError: AutoTraits + Copy + Eq + Error);
    let _ = [ListError::Malformed, ListError::Cyclic];
}

fn location() {
    implements!(Location: AutoTraits + Debug + Clone + Eq);
    some_fields! { Location { line: usize, column: usize, span: Range<usize> } }
}

fn prefixes() {
    implements!(Prefixes: AutoTraits + Debug + Clone + Default + Eq);
    let _: fn() -> Prefixes = Prefixes::new;
    let _: fn() -> Prefixes = Prefixes::common;
    let _: for<'this> fn(&'this Prefixes, &str) -> Option<&'this str> = Prefixes::get;
    let _: fn(&Prefixes, &str) -> Option<NamedNode> = Prefixes::expand;
    fn insert(this: &mut Prefixes, prefix: impl Into<String>, namespace: impl Into<String>) {
        Prefixes::insert(this, prefix, namespace)
    }
    fn with(this: Prefixes, prefix: impl Into<String>, namespace: impl Into<String>) -> Prefixes {
        Prefixes::with(this, prefix, namespace)
    }
    fn iter(this: &Prefixes) -> impl Iterator<Item = (&str, &str)> {
        sendable(Prefixes::iter(this))
    }
    fn split<'this, 'a>(this: &'this Prefixes, iri: &'a str) -> Option<(&'this str, &'a str)> {
        Prefixes::split(this, iri)
    }
    fn display<'a>(this: &Prefixes, term: impl Into<TermRef<'a>>) -> String {
        Prefixes::display(this, term)
    }
}

fn read_error() {
    implements!(ReadError: AutoTraits + Clone + Eq + Error + From<ReadErrorKind>);
    implements!(ReadError: From<LimitExceeded> + From<DecodeError>);
    let _: fn(&ReadError) -> &ReadErrorKind = ReadError::kind;
    let _: fn(&ReadError) -> Option<&Location> = ReadError::location;
    let _: fn(&ReadError) -> Option<LimitExceeded> = ReadError::limit;
}

fn read_error_kind() {
    implements!(ReadErrorKind: AutoTraits + Clone + Eq + Error);
    implements!(ReadError: From<ReadErrorKind>);
    let _: fn(LimitExceeded) -> ReadErrorKind = ReadErrorKind::Limit;
    let _: fn(DecodeError) -> ReadErrorKind = ReadErrorKind::Encoding;
    all_variant_fields! { ReadErrorKind::Syntax { syntax: Syntax, cause: String } }
    let _: fn(String) -> ReadErrorKind = ReadErrorKind::RelativeIri;
    let _: fn(String) -> ReadErrorKind = ReadErrorKind::NamedGraph;
    let _: fn(String) -> ReadErrorKind = ReadErrorKind::RemoteContext;
    let _: fn(String) -> ReadErrorKind = ReadErrorKind::Dropped;
}

fn reader() {
    implements!(Reader: Send + Sync + Unpin + Clone + Debug);
    let _: fn(&Limits) -> Reader = Reader::message;
    let _: fn(&Limits) -> Reader = Reader::protocol;
    let _: fn(&Limits) -> Reader = Reader::data;
    let _: fn(Reader) -> Reader = Reader::strict;
    let _: fn(Reader, NamedNode) -> Reader = Reader::with_base;
    let _: fn(&Reader) -> usize = Reader::max_bytes;
    let _: fn(&Reader, &[u8], Syntax) -> Result<Graph, ReadError> = Reader::graph;
    let _: fn(&Reader, &[u8], Syntax) -> Result<Document, ReadError> = Reader::read;
    let _: fn(&Reader, &[u8], Syntax) -> Result<Document<Dataset>, ReadError> = Reader::dataset;
    fn with_context(this: Reader, url: impl Into<String>, json: impl Into<Arc<str>>) -> Reader {
        Reader::with_context(this, url, json)
    }
    fn with_progress(this: Reader, report: impl Fn(usize) + Send + Sync + 'static) -> Reader {
        Reader::with_progress(this, report)
    }
}

fn syntax() {
    implements!(Syntax: AutoTraits + Debug + Copy + Eq + Hash + Display);
    implements!(Syntax: FromStr<Err = UnknownSyntax>);
    let _ = [
        Syntax::Turtle,
        Syntax::NTriples,
        Syntax::NQuads,
        Syntax::TriG,
        Syntax::JsonLd,
        Syntax::RdfXml,
    ];
    let _: &[Syntax] = Syntax::ALL;
    let _: fn(&str) -> Option<Syntax> = Syntax::from_media_type;
    let _: fn(&Path) -> Option<Syntax> = Syntax::from_path;
    let _: fn(Option<&Path>, &[u8]) -> Syntax = Syntax::detect;
    const fn media_type(this: Syntax) -> &'static str {
        Syntax::media_type(this)
    }
}

fn term_id() {
    implements!(TermId: AutoTraits + Debug + Copy + Ord + Hash);
    const fn index(this: TermId) -> usize {
        TermId::index(this)
    }
}

fn term_kind() {
    implements!(TermKind: AutoTraits + Debug + Copy + Eq + Hash);
    let _ = |value: TermKind| match value {
        TermKind::Iri | TermKind::Blank | TermKind::Literal => {}
    };
}

fn unknown_syntax() {
    implements!(UnknownSyntax: AutoTraits + Copy + Eq + Error);
}
