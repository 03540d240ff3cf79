//! Telling apart blank nodes that look alike, by what lies around them (4.7 and 4.8).
//!
//! The Recommendation recurses as deep as a chain of such nodes is long, so the calls are kept
//! here as frames on the heap.

use std::ops::Range;

use foldhash::HashMap;
use sha2::Digest as Hasher;
use sha2::digest::Output;

use super::BYTES_PER_STEP;
use super::issuer::{Issuer, Label};
use super::quads::{Blank, Quads};
use crate::digest::push_hex;
use crate::{Budget, LimitExceeded, TermId};

/// The steps that one use of the hash function costs, beside its input.
const HASH_STEPS: u64 = 4;
/// The steps of trying one more order of a group, beside its path.
const ORDER_STEPS: u64 = 8;
/// Frames fall out of the processor's cache, so a call costs more for each `DEEP` callers.
const DEEP: usize = 512;
const DEEP_STEPS: u64 = 12;

/// How one blank node is tied to another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tie {
    Subject(TermId),
    Object(TermId),
    Graph,
}

/// What is known of a related node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Known {
    Label(Label),
    FirstDegreeOf(Blank),
}

pub(super) struct Explorer<'a, H: Hasher> {
    neighbours: Neighbours<'a, H>,
    temporary: Issuer,
    /// Finished frames, kept for their allocations.
    #[expect(clippy::vec_box, reason = "a frame is moved at every call and return")]
    spare: Vec<Box<Frame<H>>>,
}

impl<'a, H: Hasher> Explorer<'a, H> {
    pub fn new(quads: &'a Quads, first_degree: &'a [(Blank, Output<H>)], terms: usize) -> Self {
        let mut ties = HashMap::<Blank, Vec<_>>::default();
        for &(node, (triple, graph)) in quads.mentions() {
            let ends = [
                (Tie::Subject(triple.predicate), triple.subject),
                (Tie::Object(triple.predicate), triple.object),
            ];
            let ends = ends.into_iter().chain(graph.map(|graph| (Tie::Graph, graph)));
            for end in ends.filter(|&(_, other)| other != node && quads.written(other).is_none()) {
                ties.entry(node).or_default().push(end);
            }
        }
        let neighbours = Neighbours { quads, first_degree, ties, hashes: HashMap::default() };
        Self { neighbours, temporary: Issuer::new(terms), spare: Vec::new() }
    }

    /// A node's n-degree hash, and the nodes that were labelled on the way, in order.
    pub fn explore(
        &mut self,
        node: Blank,
        canonical: &Issuer,
        budget: &mut Budget,
    ) -> Result<(Output<H>, Vec<Blank>), LimitExceeded> {
        self.temporary.issue(node);
        let mut labels = Labels { canonical, temporary: &mut self.temporary };
        let mut callers = Vec::new();
        let mut frame = self.spare.pop().unwrap_or_default();
        self.neighbours.relate(node, &labels, &mut frame.related, budget)?;
        loop {
            if let Some(next) = frame.advance(&mut labels, budget)? {
                budget.spend(DEEP_STEPS * (callers.len() / DEEP) as u64)?;
                callers.push(std::mem::replace(&mut frame, self.spare.pop().unwrap_or_default()));
                self.neighbours.relate(next, &labels, &mut frame.related, budget)?;
                continue;
            }
            let hash = frame.finish(budget)?;
            self.spare.push(frame);
            frame = match callers.pop() {
                Some(caller) => caller,
                None => {
                    let visited = labels.temporary.issued().to_vec();
                    labels.temporary.rewind(0);
                    return Ok((hash, visited));
                }
            };
            frame.receive(&hash);
        }
    }
}

struct Labels<'a> {
    canonical: &'a Issuer,
    temporary: &'a mut Issuer,
}

impl Labels<'_> {
    fn get(&self, node: Blank) -> Option<Label> {
        let canonical = self.canonical.get(node).map(Label::Canonical);
        canonical.or_else(|| self.temporary.get(node).map(Label::Temporary))
    }
}

struct Neighbours<'a, H: Hasher> {
    quads: &'a Quads,
    /// Sorted by node.
    first_degree: &'a [(Blank, Output<H>)],
    ties: HashMap<Blank, Vec<(Tie, Blank)>>,
    /// The same few hashes are asked for again and again.
    hashes: HashMap<(Tie, Known), Output<H>>,
}

impl<H: Hasher> Neighbours<'_, H> {
    /// Lists the nodes that share a quad with `node`, sorted by their hashes (4.8.3, step 3).
    fn relate(
        &mut self,
        node: Blank,
        labels: &Labels<'_>,
        related: &mut Vec<(Output<H>, Blank)>,
        budget: &mut Budget,
    ) -> Result<(), LimitExceeded> {
        let ties = self.ties.get(&node).map_or(&[][..], Vec::as_slice);
        budget.spend(ties.len() as u64 * u64::from(ties.len().max(2).ilog2()))?;
        for &(tie, other) in ties {
            let key = (tie, labels.get(other).map_or(Known::FirstDegreeOf(other), Known::Label));
            let hash = match self.hashes.get(&key) {
                Some(hash) => hash.clone(),
                None => {
                    let hash = hash::<H>(&self.describe(key), budget)?;
                    self.hashes.insert(key, hash.clone());
                    hash
                }
            };
            related.push((hash, other));
        }
        related
            .sort_unstable_by(|a, b| order_key(&a.0).cmp(&order_key(&b.0)).then_with(|| a.cmp(b)));
        Ok(())
    }

    /// The input of a related node's hash (4.7.3).
    fn describe(&self, (tie, known): (Tie, Known)) -> Vec<u8> {
        let mut text = match tie {
            Tie::Subject(predicate) => ["s", self.quads.written(predicate).unwrap_or("")].concat(),
            Tie::Object(predicate) => ["o", self.quads.written(predicate).unwrap_or("")].concat(),
            Tie::Graph => "g".to_owned(),
        }
        .into_bytes();
        match known {
            Known::Label(label) => label.write(&mut text),
            Known::FirstDegreeOf(node) => {
                let position = self.first_degree.partition_point(|&(other, _)| other < node);
                self.first_degree.get(position).inspect(|(_, hash)| push_hex(&mut text, hash));
            }
        }
        text
    }
}

/// One call of Hash N-Degree Quads. It takes the groups of related nodes that share a hash one by
/// one, and tries each order of a group for the least path.
struct Frame<H: Hasher> {
    related: Vec<(Output<H>, Blank)>,
    /// The group in hand, in the order being tried; empty between groups.
    group: Range<usize>,
    /// How many temporary labels there were before the group.
    mark: usize,
    /// Nodes of this order that are still to be explored, last first.
    pending: Vec<Blank>,
    path: Vec<u8>,
    /// The least path so far, and the nodes that it labelled.
    chosen: Option<(Vec<u8>, Vec<Blank>)>,
    data: Vec<u8>,
}

impl<H: Hasher> Default for Frame<H> {
    fn default() -> Self {
        let (related, pending, path, data) = Default::default();
        Self { related, group: 0..0, mark: 0, pending, path, chosen: None, data }
    }
}

impl<H: Hasher> Frame<H> {
    /// Works on until it needs the hash of another node, or is done.
    fn advance(
        &mut self,
        labels: &mut Labels<'_>,
        budget: &mut Budget,
    ) -> Result<Option<Blank>, LimitExceeded> {
        loop {
            if self.group.is_empty() {
                if !self.open_group(labels.temporary) {
                    return Ok(None);
                }
            } else if let Some(node) = self.next_pending() {
                Label::Temporary(labels.temporary.issue(node)).write(&mut self.path);
                return Ok(Some(node));
            } else if !self.next_order(labels.temporary, budget)? {
                continue;
            }
            budget.spend(self.group.len() as u64)?;
            self.start_path(labels);
        }
    }

    fn open_group(&mut self, temporary: &Issuer) -> bool {
        let rest = self.related.get(self.group.end..).unwrap_or_default();
        let Some((hash, _)) = rest.first() else { return false };
        push_hex(&mut self.data, hash);
        self.group.end += rest.iter().take_while(|(other, _)| other == hash).count();
        self.mark = temporary.issued().len();
        true
    }

    /// Labels the group's nodes in the present order (step 5.4.4).
    fn start_path(&mut self, labels: &mut Labels<'_>) {
        self.path.clear();
        self.pending.clear();
        for &(_, node) in self.related.get(self.group.clone()).unwrap_or_default() {
            let label = labels.get(node).unwrap_or_else(|| {
                self.pending.push(node);
                Label::Temporary(labels.temporary.issue(node))
            });
            label.write(&mut self.path);
        }
        self.pending.reverse();
    }

    /// The next node to explore, unless this path can no longer be the least.
    fn next_pending(&mut self) -> Option<Blank> {
        self.pending.pop().filter(|_| self.is_least())
    }

    fn is_least(&self) -> bool {
        self.chosen.as_ref().is_none_or(|(chosen, _)| self.path < *chosen)
    }

    fn receive(&mut self, hash: &[u8]) {
        self.path.push(b'<');
        push_hex(&mut self.path, hash);
        self.path.push(b'>');
    }

    /// Ends a path, and moves to the group's next order. After the last, closes the group.
    fn next_order(
        &mut self,
        temporary: &mut Issuer,
        budget: &mut Budget,
    ) -> Result<bool, LimitExceeded> {
        let more = self.related.get_mut(self.group.clone()).is_some_and(next_permutation);
        if more || self.chosen.is_some() {
            let labelled = temporary.issued_after(self.mark);
            budget.spend(
                ORDER_STEPS + (labelled.len() / 4 + self.path.len() / BYTES_PER_STEP) as u64,
            )?;
            if self.is_least() {
                self.chosen = Some((self.path.clone(), labelled.to_vec()));
            }
            temporary.rewind(self.mark);
        }
        if !more {
            if let Some((path, labelled)) = self.chosen.take() {
                self.path = path;
                labelled.into_iter().for_each(|node| _ = temporary.issue(node));
            }
            self.data.extend_from_slice(&self.path);
            self.group.start = self.group.end;
        }
        Ok(more)
    }

    /// Gives the result, and leaves the frame ready for another call.
    fn finish(&mut self, budget: &mut Budget) -> Result<Output<H>, LimitExceeded> {
        let result = hash::<H>(&self.data, budget);
        self.related.clear();
        self.data.clear();
        self.group = 0..0;
        result
    }
}

/// The start of a hash, which nearly always decides its order.
fn order_key(hash: &[u8]) -> Option<u64> {
    hash.first_chunk().copied().map(u64::from_be_bytes)
}

fn hash<H: Hasher>(text: &[u8], budget: &mut Budget) -> Result<Output<H>, LimitExceeded> {
    budget.spend(HASH_STEPS + (text.len() / BYTES_PER_STEP) as u64)?;
    Ok(H::digest(text))
}

/// Moves to the next order in lexicographic sequence, if there is one.
fn next_permutation<T: Ord>(items: &mut [T]) -> bool {
    let Some(pivot) = items.array_windows().rposition(|[a, b]| a < b) else { return false };
    let successor = items.iter().rposition(|item| Some(item) > items.get(pivot)).unwrap_or(pivot);
    items.swap(pivot, successor);
    items.split_at_mut(pivot + 1).1.reverse();
    true
}
