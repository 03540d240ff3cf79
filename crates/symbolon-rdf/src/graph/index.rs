//! Triples grouped by one of their terms.

use super::{IdTriple, TermId};

#[derive(Debug, Clone, Default)]
pub(super) struct Index {
    pub triples: Vec<IdTriple>,
    /// Where each term's group begins. Small graphs do without, and search.
    starts: Vec<u32>,
}

/// Up to this many triples, a scan is cheaper than building an index.
pub(super) const SMALL: usize = 24;

impl Index {
    /// Indexes triples that are already sorted by `key`.
    pub fn new(triples: Vec<IdTriple>, terms: usize, key: impl Fn(&IdTriple) -> TermId) -> Self {
        let mut starts = Vec::new();
        if triples.len() > SMALL {
            starts.reserve_exact(terms + 1);
            for (position, triple) in triples.iter().enumerate() {
                starts.resize(key(triple).index() + 1, position as u32);
            }
            starts.resize(terms + 1, triples.len() as u32);
        }
        Self { triples, starts }
    }

    /// The triples whose `key` is `term`.
    #[inline]
    pub fn group(&self, term: TermId, key: impl Fn(&IdTriple) -> TermId) -> &[IdTriple] {
        match self.starts.get(term.index()..term.index() + 2) {
            Some(&[start, end]) => self.triples.get(start as usize..end as usize).unwrap_or(&[]),
            _ => run(&self.triples, term, key),
        }
    }
}

/// The triples whose `key` is `term`, among triples sorted by it.
#[inline]
pub(super) fn run(
    triples: &[IdTriple],
    term: TermId,
    key: impl Fn(&IdTriple) -> TermId,
) -> &[IdTriple] {
    let (_, rest) = triples.split_at(triples.partition_point(|triple| key(triple) < term));
    rest.split_at(rest.partition_point(|triple| key(triple) == term)).0
}
