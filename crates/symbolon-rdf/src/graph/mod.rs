//! The interned graph.

mod builder;
mod by_term;
mod dataset;
mod index;
mod list;
mod terms;

use std::fmt;
use std::sync::OnceLock;

use oxrdf::{NamedNodeRef, NamedOrBlankNodeRef, TermRef, TripleRef};

pub use builder::GraphBuilder;
pub use dataset::Dataset;
use index::{Index, SMALL, run};
pub use list::ListError;
pub(crate) use terms::Terms;
pub use terms::{TermId, TermKind};

/// A triple of one graph's identifiers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IdTriple {
    /// An IRI or a blank node.
    pub subject: TermId,
    /// An IRI.
    pub predicate: TermId,
    /// Any term.
    pub object: TermId,
}

/// An immutable set of triples, whose terms are interned.
///
/// Methods that take a [`TermId`] are the fast ones; each has a twin, ending in `_of`, that takes
/// terms. Results follow the order in which terms were first seen, so they are the same each run.
///
/// ```
/// use symbolon_rdf::vocab::{owl, rdf};
/// use symbolon_rdf::{GraphBuilder, oxrdf::NamedNodeRef};
///
/// let pizza = NamedNodeRef::new("https://example.org/Pizza")?;
/// let mut builder = GraphBuilder::new();
/// builder.add(pizza, rdf::TYPE, owl::CLASS);
/// let graph = builder.build();
/// assert_eq!(graph.subjects_of(rdf::TYPE, owl::CLASS).next(), Some(pizza.into()));
/// # Ok::<_, Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct Graph {
    terms: Terms,
    /// Sorted by subject, predicate, object.
    by_subject: Index,
    /// Sorted by object, predicate, subject. Built when first needed.
    by_object: OnceLock<Box<Index>>,
    /// Sorted by predicate, subject, object. Built when first needed.
    by_predicate: OnceLock<Box<[IdTriple]>>,
}

impl Graph {
    pub(crate) fn from_parts(terms: Terms, triples: Vec<IdTriple>) -> Self {
        let by_subject = Index::by_subject(triples, terms.len());
        Self { terms, by_subject, by_object: OnceLock::new(), by_predicate: OnceLock::new() }
    }

    pub(crate) fn terms(&self) -> &Terms {
        &self.terms
    }

    /// The number of triples.
    #[inline]
    pub fn len(&self) -> usize {
        self.by_subject.triples.len()
    }

    /// Whether there are no triples.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of identifiers. Datatypes and language tags have one too.
    #[inline]
    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// The bytes of text in its triples, with each term in full every time that it is used.
    pub fn text_bytes(&self) -> usize {
        let length = |id| match self.term(id) {
            TermRef::Literal(literal) if crate::write::is_typed(literal) => {
                literal.value().len() + literal.datatype().as_str().len()
            }
            TermRef::Literal(literal) => {
                literal.value().len() + literal.language().map_or(0, str::len)
            }
            _ => self.text(id).len(),
        };
        self.ids().iter().flat_map(|it| [it.subject, it.predicate, it.object]).map(length).sum()
    }

    /// Every identifier, in order.
    pub fn term_ids(&self) -> impl ExactSizeIterator<Item = TermId> + use<> {
        self.terms.ids()
    }

    /// The identifier of a term. Without one, the term is in no triple.
    #[inline]
    pub fn id<'a>(&self, term: impl Into<TermRef<'a>>) -> Option<TermId> {
        self.terms.id(term.into())
    }

    /// The term that an identifier of this graph stands for.
    #[inline]
    pub fn term(&self, id: TermId) -> TermRef<'_> {
        self.terms.term(id)
    }

    /// The sort of a term; cheaper than [`Graph::term`].
    #[inline]
    pub fn kind(&self, id: TermId) -> TermKind {
        self.terms.kind(id)
    }

    /// The IRI, label or lexical form of a term; cheaper than [`Graph::term`].
    #[inline]
    pub fn text(&self, id: TermId) -> &str {
        self.terms.text(id)
    }

    /// The terms of one of this graph's triples.
    pub fn triple(&self, triple: IdTriple) -> TripleRef<'_> {
        let iri = |id| NamedNodeRef::new_unchecked(self.text(id));
        let subject: NamedOrBlankNodeRef<'_> = match self.term(triple.subject) {
            TermRef::BlankNode(node) => node.into(),
            _ => iri(triple.subject).into(),
        };
        TripleRef::new(subject, iri(triple.predicate), self.term(triple.object))
    }

    /// Every triple as identifiers, sorted by subject, predicate and object.
    #[inline]
    pub fn ids(&self) -> &[IdTriple] {
        &self.by_subject.triples
    }

    /// Every triple as terms, grouped by subject and predicate.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = TripleRef<'_>> + Clone {
        self.ids().iter().map(|&triple| self.triple(triple))
    }

    /// Whether the graph holds this triple.
    #[inline]
    pub fn contains(&self, subject: TermId, predicate: TermId, object: TermId) -> bool {
        self.outgoing(subject).binary_search(&IdTriple { subject, predicate, object }).is_ok()
    }

    /// The triples about a subject, sorted by predicate and object.
    #[inline]
    pub fn outgoing(&self, subject: TermId) -> &[IdTriple] {
        self.by_subject.group(subject, |triple| triple.subject)
    }

    /// The values of a property, each once.
    #[inline]
    pub fn objects(
        &self,
        subject: TermId,
        predicate: TermId,
    ) -> impl ExactSizeIterator<Item = TermId> + Clone + '_ {
        let triples = run(self.outgoing(subject), predicate, |triple| triple.predicate);
        triples.iter().map(|triple| triple.object)
    }

    /// The triples that point to an object.
    pub fn incoming(&self, object: TermId) -> impl Iterator<Item = IdTriple> + Clone + '_ {
        let candidates = self.indexed_incoming(object).unwrap_or(self.ids());
        candidates.iter().copied().filter(move |triple| triple.object == object)
    }

    /// The subjects that have this value for a property, each once.
    pub fn subjects(
        &self,
        predicate: TermId,
        object: TermId,
    ) -> impl Iterator<Item = TermId> + Clone + '_ {
        let indexed = self.indexed_incoming(object);
        let candidates = indexed.map_or(self.ids(), |all| run(all, predicate, |t| t.predicate));
        let matching = move |t: &&IdTriple| t.predicate == predicate && t.object == object;
        candidates.iter().filter(matching).map(|triple| triple.subject)
    }

    /// The triples that use a predicate, sorted by subject and object.
    pub fn with_predicate(&self, predicate: TermId) -> impl Iterator<Item = IdTriple> + Clone + '_ {
        let mut candidates = self.ids();
        if self.len() > SMALL {
            let sorted = self.by_predicate.get_or_init(|| {
                Index::new(self.ids(), self.term_count(), |triple| triple.predicate).triples.into()
            });
            candidates = run(sorted, predicate, |triple| triple.predicate);
        }
        candidates.iter().copied().filter(move |triple| triple.predicate == predicate)
    }

    /// The triples that point to an object, unless the graph is too small to index.
    fn indexed_incoming(&self, object: TermId) -> Option<&[IdTriple]> {
        let build = || Box::new(Index::by_object(self.ids(), self.term_count()));
        (self.len() > SMALL).then(|| self.by_object.get_or_init(build).group(object, |t| t.object))
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(|triple| triple.to_string())).finish()
    }
}
