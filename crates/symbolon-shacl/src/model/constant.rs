//! Terms that shapes mention.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Deref;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use symbolon_rdf::oxrdf::{NamedNode, Term, TermRef};

/// A term that a shape mentions. It dereferences to the term.
#[derive(Debug, Clone)]
pub struct Constant<T = Term> {
    term: T,
    /// Where a validation remembers the term's id in its data graph.
    pub(crate) slot: u32,
}

/// An IRI that a shape mentions.
pub type Iri = Constant<NamedNode>;

impl<T> Constant<T> {
    pub(crate) fn new(term: T, slot: u32) -> Self {
        Self { term, slot }
    }

    /// The term itself.
    pub fn term(&self) -> &T {
        &self.term
    }
}

impl<T> Deref for Constant<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.term
    }
}

impl<T: PartialEq> PartialEq for Constant<T> {
    fn eq(&self, other: &Self) -> bool {
        self.term == other.term
    }
}

impl<T: Eq> Eq for Constant<T> {}

impl<T: fmt::Display> fmt::Display for Constant<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.term.fmt(f)
    }
}

/// Distinct terms, in the order in which they were first given.
#[derive(Debug, Clone, Default)]
pub struct TermSet {
    members: Vec<Term>,
    positions: HashTable<usize>,
    hasher: RandomState,
}

impl TermSet {
    /// Whether the term is a member. Terms are compared as written, not by value.
    pub fn contains<'a>(&self, term: impl Into<TermRef<'a>>) -> bool {
        self.position(term.into()).is_some()
    }

    /// The members, in order.
    pub fn members(&self) -> &[Term] {
        &self.members
    }

    pub(crate) fn position(&self, term: TermRef<'_>) -> Option<usize> {
        let is_term = |&position: &usize| self.members[position].as_ref() == term;
        self.positions.find(self.hasher.hash_one(term), is_term).copied()
    }

    /// Adds the term unless it is there, and gives its position.
    pub(crate) fn insert(&mut self, term: TermRef<'_>) -> usize {
        self.position(term).unwrap_or_else(|| {
            let Self { members, positions, hasher } = self;
            let position = members.len();
            members.push(term.into_owned());
            let rehash = |&position: &usize| hasher.hash_one(members[position].as_ref());
            positions.insert_unique(hasher.hash_one(term), position, rehash);
            position
        })
    }
}

impl<'a> FromIterator<TermRef<'a>> for TermSet {
    fn from_iter<I: IntoIterator<Item = TermRef<'a>>>(terms: I) -> Self {
        let mut set = Self::default();
        for term in terms {
            set.insert(term);
        }
        set
    }
}

impl PartialEq for TermSet {
    fn eq(&self, other: &Self) -> bool {
        self.members.len() == other.members.len()
            && self.members.iter().all(|member| other.contains(member))
    }
}
