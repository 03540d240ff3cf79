//! Turtle for people. Terms are escaped by `oxrdf`; only their arrangement is decided here, since
//! `oxttl` cannot nest blank nodes or write lists.

use std::collections::BTreeSet;

use oxrdf::{LiteralRef, NamedNodeRef, TermRef};

use super::layout::{Labels, Property, READABLE_DEPTH, Value, trees};
use crate::vocab::{rdf, xsd};
use crate::{Graph, Prefixes, TermId, TermKind};

const INDENT: &str = "    ";

/// Writes Turtle, with nested blank nodes and lists. Only prefixes that are used are declared.
pub fn turtle(graph: &Graph, prefixes: &Prefixes) -> String {
    let (labels, used, text) = Default::default();
    let mut writer = Writer { graph, prefixes, labels, used, text };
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
    let header: String =
        declared.map(|(name, iri)| format!("@prefix {name}: <{iri}> .\n")).collect();
    if header.is_empty() { writer.text.trim_start().to_owned() } else { header + &writer.text }
}

/// Writes one term, with the prefixed names that `split` offers.
pub(crate) fn term<'t, 'p>(
    term: TermRef<'t>,
    mut split: impl FnMut(&'t str) -> Option<(&'p str, &'t str)>,
) -> String {
    let mut name = |iri: NamedNodeRef<'t>| match split(iri.as_str()) {
        Some((prefix, local)) => format!("{prefix}:{local}"),
        None => iri.to_string(),
    };
    match term {
        TermRef::NamedNode(iri) => name(iri),
        TermRef::Literal(literal) if needs_no_quotes(literal) => literal.value().to_owned(),
        TermRef::Literal(literal) if super::is_typed(literal) => {
            let value = LiteralRef::new_simple_literal(literal.value());
            format!("{value}^^{}", name(literal.datatype()))
        }
        _ => term.to_string(),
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
    text: String,
}

impl Writer<'_> {
    fn term(&mut self, id: TermId) {
        self.text += &match self.graph.kind(id) {
            TermKind::Blank => self.labels.get(id),
            _ => term(self.graph.term(id), |iri| {
                self.prefixes.split(iri).inspect(|&(prefix, _)| _ = self.used.insert(prefix))
            }),
        };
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
