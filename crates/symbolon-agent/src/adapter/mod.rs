//! Adapters turn an input into JSON, and a service's JSON into a result.

mod graph;
mod iri_list;
mod json;
mod report;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value};
use symbolon_protocol::Admitted;
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{Graph, Limits};

use crate::{CallError, Contract, ModelError, Reply};

/// The key of the one adapter whose services need not name their capability and relation.
pub(crate) const JSON: &str = "json";
/// The key of the adapter whose result states its own relations.
pub(crate) const RDF_GRAPH: &str = "rdf-graph";

/// What an adapter takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// One IRI, such as an intent's target.
    Iri,
    /// A graph: an attachment, or the request itself.
    Graph,
}

/// The input of one invocation.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Input<'a> {
    /// One IRI.
    Iri(NamedNodeRef<'a>),
    /// A graph.
    Graph(&'a Graph),
}

impl<'a> Input<'a> {
    /// What to resolve an input file's relative IRIs against. The file's own IRI would tell the
    /// service where it lies, and an attachment has none.
    pub const BASE: NamedNodeRef<'static> = NamedNodeRef::new_unchecked("https://input.invalid/");

    /// The IRI, or a refusal.
    pub fn iri(self) -> Result<NamedNodeRef<'a>, CallError> {
        match self {
            Self::Iri(iri) => Ok(iri),
            Self::Graph(_) => {
                Err(CallError::unsupported("the capability takes an IRI, not a graph"))
            }
        }
    }

    /// The graph, or a refusal if there is none or it is empty.
    pub fn graph(self) -> Result<&'a Graph, CallError> {
        match self {
            Self::Graph(graph) if !graph.is_empty() => Ok(graph),
            Self::Graph(_) => Err(CallError::unsupported("the input graph has no triples")),
            Self::Iri(_) => Err(CallError::unsupported("the capability takes a graph, not an IRI")),
        }
    }
}

/// A service's result, as its adapter understood it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Interpretation {
    /// The result for callers and lineage.
    pub reply: Reply,
    /// What the adapter adds to `semanticResult` in the JSON of an invocation.
    pub fields: Map<String, Value>,
}

impl Interpretation {
    /// A result with no fields.
    pub fn new(reply: Reply) -> Self {
        Self { reply, fields: Map::new() }
    }

    /// Adds a field.
    #[must_use]
    pub fn with_field(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(name.to_owned(), value.into());
        self
    }
}

/// The representation of one contract's input and result. The binding does the rest: the
/// envelope, the request and the continuity check. [`Adapters`] has an example.
pub trait Adapter: Send + Sync {
    /// What [`Adapter::encode`] is to be given.
    fn takes(&self) -> InputKind;

    /// The value of the request field. It refuses an input that it cannot represent in full.
    fn encode(&self, input: Input<'_>, limits: &Limits) -> Result<Value, CallError>;

    /// [`Adapter::encode`], where the graph is a request whose shapes may say how to write it.
    fn encode_request(&self, request: &Admitted, limits: &Limits) -> Result<Value, CallError> {
        self.encode(Input::Graph(request.graph()), limits)
    }

    /// Whether [`Adapter::encode`] gives a graph as expanded JSON-LD. The binding then writes a large
    /// one itself, in a fraction of the memory.
    fn sends_json_ld(&self) -> bool {
        false
    }

    /// Reads the value of the result field.
    fn decode(&self, result: Value, limits: &Limits) -> Result<Interpretation, CallError>;
}

type Factory = dyn Fn(&Contract) -> Result<Box<dyn Adapter>, ModelError> + Send + Sync;

/// Adapters by key. The model chooses the key: it is the `dcterms:identifier` of the
/// `eska:SemanticInvocationAdapter` that supports a capability's types and relation.
///
/// ```
/// use serde_json::Value;
/// use symbolon_agent::{Adapter, Adapters, CallError, Input, InputKind, Interpretation, Reply};
/// use symbolon_rdf::Limits;
///
/// /// Sends an IRI and reads a count.
/// struct Count;
///
/// impl Adapter for Count {
///     fn takes(&self) -> InputKind {
///         InputKind::Iri
///     }
///
///     fn encode(&self, input: Input<'_>, _: &Limits) -> Result<Value, CallError> {
///         Ok(input.iri()?.as_str().into())
///     }
///
///     fn decode(&self, result: Value, _: &Limits) -> Result<Interpretation, CallError> {
///         let count = result.as_u64().ok_or_else(|| CallError::bad_reply("no count"))?;
///         Ok(Interpretation::new(Reply::new(format!("There are {count}."))).with_field("count", count))
///     }
/// }
///
/// // A model can now say: `:Counter a eska:SemanticInvocationAdapter ; dcterms:identifier "count"`.
/// let adapters = Adapters::standard().with("count", |_contract| Ok(Count));
/// assert!(adapters.keys().any(|key| key == "count"));
/// ```
#[derive(Clone)]
pub struct Adapters(BTreeMap<String, Arc<Factory>>);

impl Adapters {
    /// `iri-list`, `rdf-jsonld-shacl-report`, `rdf-graph` and `json`.
    pub fn standard() -> Self {
        Self(BTreeMap::new())
            .with("iri-list", |contract| Ok(iri_list::IriList::new(contract)))
            .with("rdf-jsonld-shacl-report", |_| Ok(report::ShaclReport))
            .with(RDF_GRAPH, |_| Ok(graph::RdfGraph))
            .with(JSON, json::PlainJson::new)
    }

    /// Adds an adapter, or replaces the one with that key. `make` runs once for each contract
    /// that is bound, and may refuse it.
    #[must_use]
    pub fn with<A: Adapter + 'static>(
        mut self,
        key: &str,
        make: impl Fn(&Contract) -> Result<A, ModelError> + Send + Sync + 'static,
    ) -> Self {
        self.0.insert(key.to_owned(), Arc::new(move |contract| Ok(Box::new(make(contract)?))));
        self
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub(crate) fn make(&self, contract: &Contract) -> Result<Box<dyn Adapter>, ModelError> {
        let declared = &contract.adapter;
        let make = self.0.get(&declared.key).ok_or_else(|| {
            ModelError::Invalid(format!(
                "the adapter {} has the key {:?}, which is none of {}",
                declared.iri,
                declared.key,
                self.keys().collect::<Vec<_>>().join(", ")
            ))
        })?;
        make(contract)
    }
}

/// "1 triple", "2 triples".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
