//! Turtle for people. It is written here since `oxttl` cannot nest blank nodes or write lists.

use std::collections::BTreeSet;
use std::ops::Range;

use oxrdf::{LiteralRef, NamedNodeRef, TermRef};

use super::layout::{Labels, Property, READABLE_DEPTH, Value, trees};
use crate::vocab::{rdf, xsd};
use crate::{Graph, Prefixes, TermId, TermKind};

const INDENT: &str = "    ";
/// A guess, which saves most of the growing.
const BYTES_PER_TRIPLE: usize = 64;

/// Writes Turtle, with nested blank nodes and lists. Only prefixes that are used are declared.
pub fn turtle(graph: &Graph, prefixes: &Prefixes) -> String {
    let (labels, used) = Default::default();
    let text = String::with_capacity(graph.ids().len() * BYTES_PER_TRIPLE);
    let written = vec![None; graph.term_count()];
    let mut writer = Writer { graph, prefixes, labels, used, written, text };
    for tree in trees(graph, READABLE_DEPTH) {
        writer.text.push('\n');
        match tree.subject {
            Some(subject) => writer.term(subject),
            None => writer.text.push_str("[]"),
        }
        writer.text.push(' ');
        writer.properties(&tree.properties, 1);
        writer.text.push_str(" .\n");
    }
    let declared = prefixes.iter().filter(|(prefix, _)| writer.used.contains(prefix));
    let mut header: String =
        declared.flat_map(|(name, iri)| ["@prefix ", name, ": <", iri, "> .\n"]).collect();
    header.push_str(if header.is_empty() { writer.text.trim_start() } else { &writer.text });
    header
}

/// Appends one term, with the prefixed names that `split` offers.
pub(crate) fn push_term<'t, 'p>(
    text: &mut String,
    term: TermRef<'t>,
    mut split: impl FnMut(&'t str) -> Option<(&'p str, &'t str)>,
) {
    let mut push_name = |text: &mut String, iri: NamedNodeRef<'t>| match split(iri.as_str()) {
        Some((prefix, local)) => text.extend([prefix, ":", local]),
        None => text.extend(["<", iri.as_str(), ">"]),
    };
    match term {
        TermRef::NamedNode(iri) => push_name(text, iri),
        TermRef::BlankNode(node) => text.extend(["_:", node.as_str()]),
        TermRef::Literal(literal) if needs_no_quotes(literal) => text.push_str(literal.value()),
        TermRef::Literal(literal) => {
            super::push_quoted(text, literal.value());
            if let Some(language) = literal.language() {
                text.extend(["@", language]);
            } else if super::is_typed(literal) {
                text.push_str("^^");
                push_name(text, literal.datatype());
            }
        }
    }
}

/// Whether the bare lexical form reads back as this very literal.
fn needs_no_quotes(literal: LiteralRef<'_>) -> bool {
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = literal.value().strip_prefix(['+', '-']).unwrap_or(literal.value());
    match literal.datatype() {
        xsd::BOOLEAN => matches!(literal.value(), "true" | "false"),
        xsd::INTEGER => digits(unsigned),
        xsd::DECIMAL => unsigned.split_once('.').is_some_and(|(a, b)| digits(a) && digits(b)),
        _ => false,
    }
}

struct Writer<'a> {
    graph: &'a Graph,
    prefixes: &'a Prefixes,
    labels: Labels,
    used: BTreeSet<&'a str>,
    /// Where in the text each term was first written, by its index.
    written: Vec<Option<Range<usize>>>,
    text: String,
}

impl Writer<'_> {
    fn term(&mut self, id: TermId) {
        let Some(written) = self.written.get_mut(id.index()) else { return };
        if let Some(span) = written {
            return self.text.extend_from_within(span.clone());
        }
        let start = self.text.len();
        match self.graph.kind(id) {
            TermKind::Blank => self.text.push_str(&self.labels.get(id)),
            _ => push_term(&mut self.text, self.graph.term(id), |iri| {
                self.prefixes.split(iri).inspect(|&(prefix, _)| _ = self.used.insert(prefix))
            }),
        }
        *written = Some(start..self.text.len());
    }

    fn properties(&mut self, properties: &[Property], depth: usize) {
        for (position, Property { predicate, values }) in properties.iter().enumerate() {
            if position > 0 {
                self.text.push_str(" ;");
                self.new_line(depth);
            }
            if self.graph.text(*predicate) == rdf::TYPE.as_str() {
                self.text.push('a');
            } else {
                self.term(*predicate);
            }
            for (position, value) in values.iter().enumerate() {
                self.text.push_str(if position > 0 { ", " } else { " " });
                self.value(value, depth);
            }
        }
    }

    fn value(&mut self, value: &Value, depth: usize) {
        match value {
            Value::Term(id) => self.term(*id),
            Value::Node(properties) => self.node(properties, depth),
            Value::List(members) => {
                self.text.push('(');
                for member in members {
                    self.text.push(' ');
                    self.value(member, depth);
                }
                self.text.push_str(" )");
            }
        }
    }

    fn node(&mut self, properties: &[Property], depth: usize) {
        self.text.push('[');
        match properties {
            [] => {}
            [only] if matches!(only.values[..], [Value::Term(_)]) => {
                self.text.push(' ');
                self.properties(properties, depth);
                self.text.push(' ');
            }
            _ => {
                self.new_line(depth + 1);
                self.properties(properties, depth + 1);
                self.new_line(depth);
            }
        }
        self.text.push(']');
    }

    fn new_line(&mut self, depth: usize) {
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n(INDENT, depth));
    }
}
