//! JSON-LD. A literal is always a JSON string, since numbers would lose their spelling.

use std::collections::BTreeSet;

use oxrdf::{LiteralRef, TermRef};
use serde_json::{Map, Value as Json, json};

use super::layout::{Labels, Property, READABLE_DEPTH, Value, trees};
use crate::vocab::rdf;
use crate::{Graph, Prefixes, TermId, TermKind};

/// The most triples that are held as JSON values at once. Each takes a kilobyte or two.
const TRIPLES_AT_ONCE: usize = 4096;

/// Writes JSON-LD with nested nodes, and an inline context of the prefixes that it uses.
pub fn json_ld(graph: &Graph, prefixes: &Prefixes) -> String {
    format!("{:#}\n", json_ld_value(graph, prefixes))
}

/// Writes JSON-LD in expanded form: an array of nodes, with full IRIs and no context.
pub fn expanded_json_ld(graph: &Graph) -> String {
    format!("{:#}\n", expanded_json_ld_value(graph))
}

/// Writes the expanded form with no white space, unless that takes more than `max_bytes`. It needs
/// little memory beyond the text, since a subject with many triples is written as several nodes.
pub fn expanded_json_ld_within(graph: &Graph, max_bytes: usize) -> Option<String> {
    let subjects = graph.ids().chunk_by(|a, b| a.subject == b.subject);
    let is_within = |text: &String| text.len() <= max_bytes;
    // Terms repeat, so even a few triples can be long.
    if graph.len() <= TRIPLES_AT_ONCE && graph.text_bytes() <= max_bytes {
        return Some(expanded_json_ld_value(graph).to_string()).filter(is_within);
    }
    let (mut writer, mut text) = (Writer::new(graph, None), String::from("["));
    for triples in subjects.flat_map(|triples| triples.chunks(TRIPLES_AT_ONCE)) {
        let objects: usize = triples.iter().map(|triple| graph.text(triple.object).len()).sum();
        if text.len() + objects > max_bytes {
            return None;
        }
        let properties =
            triples.chunk_by(|a, b| a.predicate == b.predicate).filter_map(|triples| {
                let values = triples.iter().map(|triple| Value::Term(triple.object)).collect();
                Some(Property { predicate: triples.first()?.predicate, values })
            });
        let subject = triples.first().map(|triple| triple.subject);
        let node = Json::from(writer.node(subject, &Vec::from_iter(properties)));
        text.extend([if text.len() > 1 { "," } else { "" }, &node.to_string()]);
    }
    Some(text + "]").filter(is_within)
}

/// As [`json_ld`], for use inside other JSON.
pub fn json_ld_value(graph: &Graph, prefixes: &Prefixes) -> Json {
    let prefixes = usable(prefixes, graph);
    let mut writer = Writer::new(graph, Some(&prefixes));
    let mut document = match <[_; 1]>::try_from(writer.nodes(READABLE_DEPTH)) {
        Ok([only]) => only,
        Err(nodes) => Map::from_iter([("@graph".to_owned(), nodes.into())]),
    };
    let used = prefixes.iter().filter(|(prefix, _)| writer.used.contains(prefix));
    document.insert("@context".to_owned(), used.collect());
    document.sort_keys();
    document.into()
}

/// As [`expanded_json_ld`], for use inside other JSON.
pub fn expanded_json_ld_value(graph: &Graph) -> Json {
    Writer::new(graph, None).nodes(0).into()
}

/// The prefixes that JSON-LD treats as such, less any that would capture the scheme of an IRI.
fn usable(prefixes: &Prefixes, graph: &Graph) -> Prefixes {
    let iris = graph.term_ids().filter(|&id| graph.kind(id) == TermKind::Iri);
    let iris = iris.map(|id| graph.text(id));
    let schemes: BTreeSet<_> = iris.filter_map(|iri| Some(iri.split_once(':')?.0)).collect();
    let safe = |&(prefix, namespace): &(&str, &str)| {
        !prefix.is_empty() && !schemes.contains(prefix) && namespace.ends_with([':', '/', '#', '?'])
    };
    prefixes.iter().filter(safe).collect()
}

struct Writer<'a> {
    graph: &'a Graph,
    /// `None` for the expanded form.
    prefixes: Option<&'a Prefixes>,
    labels: Labels,
    used: BTreeSet<&'a str>,
}

impl<'a> Writer<'a> {
    fn new(graph: &'a Graph, prefixes: Option<&'a Prefixes>) -> Self {
        Self { graph, prefixes, labels: Labels::default(), used: BTreeSet::new() }
    }

    fn nodes(&mut self, depth: usize) -> Vec<Map<String, Json>> {
        let trees = trees(self.graph, depth);
        trees.iter().map(|tree| self.node(tree.subject, &tree.properties)).collect()
    }

    fn node(&mut self, subject: Option<TermId>, properties: &[Property]) -> Map<String, Json> {
        let mut node = Map::new();
        if let Some(subject) = subject {
            node.insert("@id".to_owned(), self.identifier(subject).into());
        }
        for Property { predicate, values } in properties {
            let predicate = self.graph.text(*predicate);
            let (key, mut values): (_, Vec<Json>) = match self.types(predicate, values) {
                Some(types) => ("@type".to_owned(), types),
                None => (self.name(predicate), values.iter().map(|v| self.value(v)).collect()),
            };
            let single =
                if self.prefixes.is_some() && values.len() == 1 { values.pop() } else { None };
            node.insert(key, single.unwrap_or(Json::Array(values)));
        }
        node
    }

    /// The values of `rdf:type`, if `@type` can hold them all.
    fn types(&mut self, predicate: &str, values: &[Value]) -> Option<Vec<Json>> {
        let class = |value: &Value| match *value {
            Value::Term(id) if self.graph.kind(id) == TermKind::Iri => {
                Some(self.identifier(id).into())
            }
            _ => None,
        };
        (predicate == rdf::TYPE.as_str()).then(|| values.iter().map(class).collect())?
    }

    fn value(&mut self, value: &Value) -> Json {
        match value {
            Value::Node(properties) => self.node(None, properties).into(),
            Value::List(members) => {
                json!({ "@list": members.iter().map(|m| self.value(m)).collect::<Json>() })
            }
            Value::Term(id) => match self.graph.term(*id) {
                TermRef::Literal(literal) => self.literal(literal),
                _ => json!({ "@id": self.identifier(*id) }),
            },
        }
    }

    fn literal(&mut self, literal: LiteralRef<'_>) -> Json {
        let value = literal.value();
        match literal.language() {
            Some(language) => json!({ "@value": value, "@language": language }),
            None if super::is_typed(literal) => {
                json!({ "@value": value, "@type": self.name(literal.datatype().as_str()) })
            }
            None if self.prefixes.is_some() => value.into(),
            None => json!({ "@value": value }),
        }
    }

    fn identifier(&mut self, id: TermId) -> String {
        match self.graph.kind(id) {
            TermKind::Blank => self.labels.get(id),
            _ => self.name(self.graph.text(id)),
        }
    }

    fn name(&mut self, iri: &str) -> String {
        match self.prefixes.and_then(|prefixes| prefixes.split(iri)) {
            Some((prefix, local)) if !local.is_empty() => {
                self.used.insert(prefix);
                format!("{prefix}:{local}")
            }
            _ => iri.to_owned(),
        }
    }
}
