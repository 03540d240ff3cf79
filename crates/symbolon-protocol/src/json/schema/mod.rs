//! From JSON Schema to shapes, in three passes: a standalone schema in one dialect, rules, SHACL.

mod bundle;
mod keywords;
mod pattern;
mod references;
mod rules;
mod shapes;

use std::collections::BTreeSet;

use serde_json::Value;
use symbolon_rdf::GraphBuilder;
use symbolon_rdf::oxrdf::NamedNode;

use super::layout::Keys;
use crate::ProtocolError;

/// A dialect of JSON Schema.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// Draft 2020-12, as in OpenAPI 3.1. The keywords of earlier drafts are read too.
    #[default]
    Draft2020,
    /// That of OpenAPI 3.0 and of drafts 4 to 7, in which what stands beside `$ref` is ignored.
    OpenApi30,
}

/// Why a JSON Schema gives no protocol.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SchemaError {
    /// It is not a schema, or refers to something that is not there.
    #[error("the schema cannot be used: {0}")]
    Unusable(String),
    /// It has these keywords, which the gate could not check.
    #[error("SHACL Core cannot say what the schema asks with: {}", .0.join(", "))]
    Unchecked(Vec<String>),
    /// Its shapes do not make a protocol, as when they exceed a limit.
    #[error(transparent)]
    Protocol(#[from] ProtocolError),
}

/// Which way a message goes, which gives `readOnly` and `writeOnly` their meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Request,
    Response,
}

/// A schema, and how to read it.
pub(super) struct Source<'a> {
    pub schema: &'a Value,
    pub document: Option<&'a Value>,
    pub dialect: Dialect,
    pub direction: Direction,
    /// Whether the far parts of a very large schema may go unchecked.
    pub may_abridge: bool,
}

/// What a schema has become.
pub(super) struct Made {
    pub schema: Value,
    pub shape: NamedNode,
    pub keys: Keys,
    pub unchecked: BTreeSet<String>,
}

/// Adds a schema's shapes to the graph, with IRIs that start with `stem`.
pub(super) fn to_shapes(
    source: &Source<'_>,
    stem: &str,
    graph: &mut GraphBuilder,
) -> Result<Made, SchemaError> {
    let (schema, mut unchecked) = bundle::bundle(source)?;
    let (mut rules, root, keys) = keywords::read(&schema, &mut unchecked)?;
    let shape = shapes::write(&mut rules, root, stem, graph, &mut unchecked)?;
    Ok(Made { schema, shape, keys, unchecked })
}

fn unusable(cause: impl Into<String>) -> SchemaError {
    SchemaError::Unusable(cause.into())
}
