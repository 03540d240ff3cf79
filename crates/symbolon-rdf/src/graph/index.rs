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
    /// Groups triples by `key` in linear time, and keeps their order within each group.
    pub fn new(unsorted: &[IdTriple], terms: usize, key: impl Fn(&IdTriple) -> TermId) -> Self {
        let mut starts = group_ends(unsorted, terms, &key);
        let mut triples = unsorted.to_vec();
        // Each group is filled from its end, which leaves its start behind.
        for triple in unsorted.iter().rev() {
            let Some(start) = starts.get_mut(key(triple).index()) else { continue };
            *start -= 1;
            if let Some(slot) = triples.get_mut(*start as usize) {
                *slot = *triple;
            }
        }
        Self { triples, starts }
    }

    /// Sorts triples by subject, predicate and object, and drops repeats.
    pub fn by_subject(mut triples: Vec<IdTriple>, terms: usize) -> Self {
        if triples.len() <= SMALL {
            triples.sort_unstable();
            triples.dedup();
            return Self { triples, starts: Vec::new() };
        }
        let mut index = Self::new(&triples, terms, |triple| triple.subject);
        index.triples.chunk_by_mut(|a, b| a.subject == b.subject).for_each(<[_]>::sort_unstable);
        index.triples.dedup();
        if index.triples.len() < triples.len() {
            return Self::new(&index.triples, terms, |triple| triple.subject);
        }
        index
    }

    /// Sorts by object, predicate and subject triples that were sorted by subject.
    pub fn by_object(by_subject: &[IdTriple], terms: usize) -> Self {
        let mut index = Self::new(by_subject, terms, |triple| triple.object);
        for group in index.triples.chunk_by_mut(|a, b| a.object == b.object) {
            group.sort_by_key(|triple| triple.predicate);
        }
        index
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

/// Where each term's group will end, and then the number of triples.
fn group_ends(triples: &[IdTriple], terms: usize, key: impl Fn(&IdTriple) -> TermId) -> Vec<u32> {
    let mut ends = vec![0; terms + 1];
    for triple in triples {
        if let Some(count) = ends.get_mut(key(triple).index()) {
            *count += 1;
        }
    }
    let mut total = 0;
    for end in &mut ends {
        total += *end;
        *end = total;
    }
    ends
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
