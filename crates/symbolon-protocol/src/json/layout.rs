//! How one side of a protocol has JSON laid out as triples.

use foldhash::HashSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use symbolon_rdf::oxrdf::{Literal, LiteralRef, NamedNode, NamedNodeRef, TermRef};
use symbolon_rdf::{Graph, GraphBuilder};
use symbolon_shacl::{ShapeId, Shapes};

use crate::ProtocolError;
use crate::vocab::json;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'_').remove(b'-');

/// What a document says of the JSON in its requests, or in its replies.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    /// The shape of the whole value.
    pub shape: ShapeId,
    /// The JSON Schema that the shapes were made from.
    pub schema: String,
    pub keys: Keys,
    /// Whether a reply may hold no JSON.
    pub is_optional: bool,
}

/// Where the keys of an object go.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Keys {
    /// SHACL Core cannot range over predicates. So where shapes constrain the members that they do
    /// not name, only these keys are predicates, and any other member is a node of its own.
    pub named: Option<HashSet<String>>,
    /// Whether an object also lists its keys, for shapes that count or constrain them.
    pub are_listed: bool,
}

impl Keys {
    pub fn is_predicate(&self, key: &str) -> bool {
        self.named.as_ref().is_none_or(|named| named.contains(key))
    }

    pub fn write(&self, node: &NamedNode, graph: &mut GraphBuilder) {
        if let Some(named) = &self.named {
            graph.add(node, json::HAS_MEMBER_NODES, &Literal::from(true));
            for key in named {
                graph.add(node, json::NAMED_KEY, LiteralRef::new_simple_literal(key));
            }
        }
        if self.are_listed {
            graph.add(node, json::LISTS_KEYS, &Literal::from(true));
        }
    }
}

impl Layout {
    /// The layout that a document links with `link`, if it has one.
    pub fn read(
        graph: &Graph,
        document: TermRef<'_>,
        link: NamedNodeRef<'_>,
        shapes: &Shapes,
    ) -> Result<Option<Self>, ProtocolError> {
        if graph.objects_of(document, link).next().is_none() {
            return Ok(None);
        }
        let only = |node, predicate: NamedNodeRef<'_>| {
            let mut values = graph.objects_of(node, predicate);
            values.next().filter(|_| values.next().is_none())
        };
        let text = |term| match term {
            TermRef::Literal(literal) => Some(literal.value().to_owned()),
            _ => None,
        };
        let read = || {
            let node = only(document, link)?;
            let is_set = |flag| graph.has(node, flag, &Literal::from(true));
            let named = graph.objects_of(node, json::NAMED_KEY).filter_map(text);
            Some(Self {
                shape: shapes.find(only(node, json::SHAPE)?)?,
                schema: text(only(node, json::SCHEMA)?)?,
                keys: Keys {
                    named: is_set(json::HAS_MEMBER_NODES).then(|| named.collect()),
                    are_listed: is_set(json::LISTS_KEYS),
                },
                is_optional: is_set(json::OPTIONAL),
            })
        };
        read().map(Some).ok_or_else(|| {
            ProtocolError::IllFormed(format!(
                "its {link} must be one node with a shape and a schema"
            ))
        })
    }
}

/// The predicate that stands for a key.
pub(super) fn predicate_of(key: &str) -> NamedNode {
    NamedNode::new_unchecked(format!("{}{}", json::KEYS, utf8_percent_encode(key, ESCAPED)))
}

/// The key that a predicate stands for. Another spelling of it would slip past the shapes.
pub(super) fn key_of(predicate: &str) -> Option<String> {
    let written = predicate.strip_prefix(json::KEYS)?;
    let key = percent_decode_str(written).decode_utf8().ok()?;
    let is_canonical = utf8_percent_encode(&key, ESCAPED).flat_map(str::bytes).eq(written.bytes());
    is_canonical.then(|| key.into_owned())
}
