//! Quads as canonical N-Quads (appendix A), and their first-degree hashes (4.6).

use std::ops::Range;

use oxrdf::TermRef;
use sha2::Digest as Hasher;
use sha2::digest::Output;

use super::issuer::{Issuer, Label};
use crate::graph::Terms;
use crate::vocab::xsd;
use crate::{IdTriple, TermId, TermKind};

/// A term that is a blank node.
pub(super) type Blank = TermId;
pub(super) type Quad = (IdTriple, Option<TermId>);

pub(super) struct Quads {
    quads: Vec<Quad>,
    /// Every term but the blank nodes, written once.
    text: String,
    /// By term index; empty for a blank node.
    spans: Vec<Range<usize>>,
    /// Each blank node beside each quad that it is in, sorted. A quad that has a node twice counts
    /// once, as in rdf-canonize.
    mentions: Vec<(Blank, Quad)>,
}

impl Quads {
    pub fn new(terms: &Terms, quads: Vec<Quad>) -> Self {
        let mut text = String::with_capacity(terms.len() * 48);
        let mut write = |id| {
            let start = text.len();
            write_term(terms.term(id), &mut text);
            start..text.len()
        };
        let is_blank = |&id: &TermId| terms.kind(id) == TermKind::Blank;
        let spans = terms.ids().map(|id| if is_blank(&id) { 0..0 } else { write(id) }).collect();
        let mut mentions = Vec::with_capacity(quads.len());
        for &quad in &quads {
            mentions.extend(components(quad).filter(is_blank).map(|node| (node, quad)));
        }
        mentions.sort_unstable();
        mentions.dedup();
        Self { quads, text, spans, mentions }
    }

    /// A term as it is written, or `None` for a blank node.
    pub fn written(&self, id: TermId) -> Option<&str> {
        let span = self.spans.get(id.index()).filter(|span| span.start < span.end)?;
        self.text.get(span.clone())
    }

    pub fn mentions(&self) -> &[(Blank, Quad)] {
        &self.mentions
    }

    /// Each blank node, in order, with its hash.
    pub fn first_degree_hashes<H: Hasher>(&self) -> Vec<(Blank, Output<H>)> {
        let mut lines = Lines::default();
        let hash = |mentions: &[(Blank, Quad)]| {
            let &(node, _) = mentions.first()?;
            let quads = mentions.iter().map(|&(_, quad)| quad);
            let label = |other, text: &mut Vec<u8>| {
                text.extend_from_slice(if other == node { b"_:a" } else { b"_:z" })
            };
            let mut hasher = H::new();
            lines.sorted(self, quads, label).for_each(|line| hasher.update(line));
            Some((node, hasher.finalize()))
        };
        self.mentions.chunk_by(|a, b| a.0 == b.0).filter_map(hash).collect()
    }

    pub fn canonical(&self, labels: &Issuer) -> String {
        let label = |node, text: &mut Vec<u8>| {
            Label::Canonical(labels.get(node).unwrap_or_default()).write(text);
        };
        let bytes = self.quads.iter().flat_map(|&quad| components(quad));
        let bytes = bytes.map(|id| self.written(id).map_or(12, str::len) + 2).sum();
        let mut lines = Lines { text: Vec::with_capacity(bytes), spans: Vec::new() };
        let mut document = Vec::with_capacity(bytes);
        lines
            .sorted(self, self.quads.iter().copied(), label)
            .for_each(|line| document.extend_from_slice(line));
        // Only whole strings went in.
        String::from_utf8(document).unwrap_or_default()
    }
}

fn components((triple, graph): Quad) -> impl Iterator<Item = TermId> {
    [triple.subject, triple.predicate, triple.object].into_iter().chain(graph)
}

/// Room in which to write and sort lines.
#[derive(Default)]
struct Lines {
    text: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Lines {
    /// The quads as lines in code point order, which is the order of their UTF-8.
    fn sorted(
        &mut self,
        source: &Quads,
        quads: impl Iterator<Item = Quad>,
        label: impl Fn(Blank, &mut Vec<u8>),
    ) -> impl Iterator<Item = &[u8]> {
        let Self { text, spans } = self;
        text.clear();
        spans.clear();
        spans.extend(quads.map(|quad| {
            let start = text.len();
            for id in components(quad) {
                match source.written(id) {
                    Some(term) => text.extend_from_slice(term.as_bytes()),
                    None => label(id, text),
                }
                text.push(b' ');
            }
            text.extend_from_slice(b".\n");
            start..text.len()
        }));
        spans.sort_unstable_by_key(|span| text.get(span.clone()));
        spans.iter().filter_map(|span| text.get(span.clone()))
    }
}

fn write_term(term: TermRef<'_>, text: &mut String) {
    match term {
        TermRef::NamedNode(iri) => text.extend(["<", iri.as_str(), ">"]),
        TermRef::BlankNode(_) => {}
        TermRef::Literal(literal) => {
            crate::write::push_quoted(text, literal.value());
            match literal.language() {
                Some(language) => text.extend(["@", &language.to_ascii_lowercase()]),
                None if literal.datatype() == xsd::STRING => {}
                None => text.extend(["^^<", literal.datatype().as_str(), ">"]),
            }
        }
    }
}
