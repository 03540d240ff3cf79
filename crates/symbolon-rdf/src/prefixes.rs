//! Short names for namespaces.

use std::collections::BTreeMap;

use oxrdf::{NamedNode, NamedNodeRef, TermRef};

use crate::vocab::{dcterms, owl, prov, rdf, rdfs, schema, sh, skos, xsd};

/// Prefixes and the namespaces that they stand for.
///
/// ```
/// use symbolon_rdf::{Prefixes, vocab::sh};
///
/// let prefixes = Prefixes::common().with("ex", "https://example.org/");
/// assert_eq!(prefixes.display(sh::MIN_COUNT), "sh:minCount");
/// assert_eq!(prefixes.expand("ex:a").unwrap().as_str(), "https://example.org/a");
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prefixes(BTreeMap<String, String>);

impl Prefixes {
    /// No prefixes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The usual prefix of each module in [`vocab`](crate::vocab).
    pub fn common() -> Self {
        Self::from_iter([
            ("dcterms", dcterms::NAMESPACE),
            ("owl", owl::NAMESPACE),
            ("prov", prov::NAMESPACE),
            ("rdf", rdf::NAMESPACE),
            ("rdfs", rdfs::NAMESPACE),
            ("schema", schema::NAMESPACE),
            ("sh", sh::NAMESPACE),
            ("skos", skos::NAMESPACE),
            ("xsd", xsd::NAMESPACE),
        ])
    }

    /// Binds a prefix, in place of any earlier binding. A name that Turtle could not declare, or a
    /// namespace that is no IRI, is left out.
    pub fn insert(&mut self, prefix: impl Into<String>, namespace: impl Into<String>) {
        let (prefix, namespace) = (prefix.into(), namespace.into());
        let starts_well = prefix.chars().next().is_none_or(is_name_start);
        if starts_well && is_name(&prefix) && NamedNodeRef::new(&namespace).is_ok() {
            self.0.insert(prefix, namespace);
        }
    }

    /// [`Prefixes::insert`], for chaining.
    #[must_use]
    pub fn with(mut self, prefix: impl Into<String>, namespace: impl Into<String>) -> Self {
        self.insert(prefix, namespace);
        self
    }

    /// The namespace of a prefix.
    pub fn get(&self, prefix: &str) -> Option<&str> {
        self.0.get(prefix).map(String::as_str)
    }

    /// Each prefix and its namespace, in alphabetical order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(prefix, namespace)| (prefix.as_str(), namespace.as_str()))
    }

    /// The IRI that a name such as `sh:path` stands for.
    pub fn expand(&self, name: &str) -> Option<NamedNode> {
        let (prefix, local) = name.split_once(':')?;
        NamedNode::new([self.get(prefix)?, local].concat()).ok()
    }

    /// The prefix and local name of an IRI, if Turtle can write them without escapes.
    pub fn split<'a>(&self, iri: &'a str) -> Option<(&str, &'a str)> {
        let splits = self.iter().filter_map(|(prefix, ns)| Some((prefix, iri.strip_prefix(ns)?)));
        splits.filter(|(_, local)| is_name(local)).min_by_key(|(_, local)| local.len())
    }

    /// A term as Turtle writes it.
    pub fn display<'a>(&self, term: impl Into<TermRef<'a>>) -> String {
        let mut text = String::new();
        crate::write::push_term(&mut text, term.into(), |iri| self.split(iri));
        text
    }
}

impl<P: Into<String>, N: Into<String>> Extend<(P, N)> for Prefixes {
    fn extend<I: IntoIterator<Item = (P, N)>>(&mut self, bindings: I) {
        for (prefix, namespace) in bindings {
            self.insert(prefix, namespace);
        }
    }
}

impl<P: Into<String>, N: Into<String>> FromIterator<(P, N)> for Prefixes {
    fn from_iter<I: IntoIterator<Item = (P, N)>>(bindings: I) -> Self {
        let mut prefixes = Self::new();
        prefixes.extend(bindings);
        prefixes
    }
}

/// The letters among Turtle's `PN_CHARS_BASE`.
fn is_name_start(c: char) -> bool {
    c.is_ascii_alphabetic()
        || c.is_alphabetic()
            && matches!(c, '\u{C0}'..='\u{2FF}' | '\u{370}'..='\u{1FFF}' | '\u{3001}'..='\u{D7FF}')
}

fn is_name(name: &str) -> bool {
    let allowed = |c: char| is_name_start(c) || c.is_ascii_digit() || matches!(c, '_' | '-' | '.');
    name.chars().all(allowed) && !name.starts_with(['-', '.']) && !name.ends_with('.')
}
