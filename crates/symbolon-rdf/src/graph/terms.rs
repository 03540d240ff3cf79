//! The dictionary of a graph: each distinct term once, with all text in one allocation.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use oxrdf::vocab::xsd;
use oxrdf::{BlankNodeRef, LiteralRef, NamedNodeRef, NamedOrBlankNodeRef, TermRef};

/// A term of one graph. It means nothing in another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TermId(u32);

impl TermId {
    /// A number below [`Graph::term_count`](super::Graph::term_count), for side tables.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What sort of term an identifier stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TermKind {
    /// An IRI.
    Iri,
    /// A blank node.
    Blank,
    /// A literal.
    Literal,
}

/// All of a term but its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Form {
    Iri,
    Blank,
    String,
    Typed(TermId),
    /// The language tag is kept as a string of the dictionary.
    Tagged(TermId),
}

#[derive(Debug, Clone, Copy)]
struct Entry {
    start: usize,
    end: usize,
    form: Form,
}

/// Half a hash. The table keeps it beside each identifier, so that it grows, and passes over other
/// terms, without a look at the entries.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Tag(u32);

impl Tag {
    /// The table reads both ends of a hash.
    #[inline]
    fn hash(self) -> u64 {
        u64::from(self.0).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Terms {
    text: String,
    entries: Vec<Entry>,
    table: HashTable<(Tag, TermId)>,
    /// Keyed at random, so that a sender cannot choose terms that collide.
    hasher: RandomState,
}

impl Terms {
    pub fn with_capacity(terms: usize, bytes: usize) -> Self {
        Self {
            text: String::with_capacity(bytes),
            entries: Vec::with_capacity(terms),
            table: HashTable::with_capacity(terms),
            hasher: RandomState::default(),
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The length of all their text.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = TermId> + use<> {
        (0..self.len() as u32).map(TermId)
    }

    pub fn intern(&mut self, term: TermRef<'_>) -> TermId {
        let literal = match term {
            TermRef::NamedNode(iri) => return self.add(Form::Iri, iri.as_str()),
            TermRef::BlankNode(node) => return self.add(Form::Blank, node.as_str()),
            TermRef::Literal(literal) => literal,
        };
        let form = match literal.language() {
            Some(language) => Form::Tagged(self.add(Form::String, language)),
            None if literal.datatype() == xsd::STRING => Form::String,
            None => Form::Typed(self.add(Form::Iri, literal.datatype().as_str())),
        };
        self.add(form, literal.value())
    }

    #[inline]
    pub fn id(&self, term: TermRef<'_>) -> Option<TermId> {
        let literal = match term {
            TermRef::NamedNode(iri) => return self.lookup(Form::Iri, iri.as_str()),
            TermRef::BlankNode(node) => return self.lookup(Form::Blank, node.as_str()),
            TermRef::Literal(literal) => literal,
        };
        let form = match literal.language() {
            Some(language) => Form::Tagged(self.lookup(Form::String, language)?),
            None if literal.datatype() == xsd::STRING => Form::String,
            None => Form::Typed(self.lookup(Form::Iri, literal.datatype().as_str())?),
        };
        self.lookup(form, literal.value())
    }

    /// Whether `id` stands for `node`; cheaper than a look-up.
    #[inline]
    pub fn is(&self, id: TermId, node: NamedOrBlankNodeRef<'_>) -> bool {
        match node {
            NamedOrBlankNodeRef::NamedNode(iri) => self.has(id, Form::Iri, iri.as_str()),
            NamedOrBlankNodeRef::BlankNode(node) => self.has(id, Form::Blank, node.as_str()),
        }
    }

    #[inline]
    pub fn term(&self, id: TermId) -> TermRef<'_> {
        let text = self.text(id);
        match self.form(id) {
            Form::Iri => NamedNodeRef::new_unchecked(text).into(),
            Form::Blank => BlankNodeRef::new_unchecked(text).into(),
            Form::String => LiteralRef::new_simple_literal(text).into(),
            Form::Typed(datatype) => {
                let datatype = NamedNodeRef::new_unchecked(self.text(datatype));
                LiteralRef::new_typed_literal(text, datatype).into()
            }
            Form::Tagged(language) => {
                LiteralRef::new_language_tagged_literal_unchecked(text, self.text(language)).into()
            }
        }
    }

    #[inline]
    pub fn kind(&self, id: TermId) -> TermKind {
        match self.form(id) {
            Form::Iri => TermKind::Iri,
            Form::Blank => TermKind::Blank,
            Form::String | Form::Typed(_) | Form::Tagged(_) => TermKind::Literal,
        }
    }

    #[inline]
    pub fn text(&self, id: TermId) -> &str {
        let entry = self.entries.get(id.index());
        entry.and_then(|entry| self.text.get(entry.start..entry.end)).unwrap_or_default()
    }

    #[inline]
    fn form(&self, id: TermId) -> Form {
        self.entries.get(id.index()).map_or(Form::String, |entry| entry.form)
    }

    #[inline]
    fn lookup(&self, form: Form, text: &str) -> Option<TermId> {
        self.find(self.tag(form, text), form, text)
    }

    #[inline]
    fn tag(&self, form: Form, text: &str) -> Tag {
        Tag(self.hasher.hash_one((form, text)) as u32)
    }

    #[inline]
    fn find(&self, tag: Tag, form: Form, text: &str) -> Option<TermId> {
        let found =
            self.table.find(tag.hash(), |&(own, id)| own == tag && self.has(id, form, text));
        found.map(|&(_, id)| id)
    }

    #[inline]
    fn has(&self, id: TermId, form: Form, text: &str) -> bool {
        self.entries.get(id.index()).is_some_and(|entry| {
            entry.form == form
                && self.text.as_bytes().get(entry.start..entry.end) == Some(text.as_bytes())
        })
    }

    fn add(&mut self, form: Form, text: &str) -> TermId {
        let tag = self.tag(form, text);
        if let Some(id) = self.find(tag, form, text) {
            return id;
        }
        let id = TermId(self.entries.len() as u32);
        let start = self.text.len();
        self.text.push_str(text);
        self.entries.push(Entry { start, end: self.text.len(), form });
        self.table.insert_unique(tag.hash(), (tag, id), |(tag, _)| tag.hash());
        id
    }
}
