//! Collects the warnings about shapes, and counts those that it leaves out.

use foldhash::{HashMap, HashSet};
use symbolon_rdf::TermId;

use crate::Warning;

/// More shapes with one cause would bury the other warnings.
const MOST_WITHOUT_EFFECT: usize = 20;
/// Published shapes take one liberty hundreds of times, and nothing needs mending.
const MOST_LIBERTIES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    NoEffect,
    Liberty,
}

#[derive(Default)]
pub(super) struct Warnings {
    /// The kind and the shapes of each cause, in the order in which the causes were met.
    causes: Vec<(String, Kind, Vec<TermId>)>,
    positions: HashMap<String, usize>,
    seen: HashSet<(usize, TermId)>,
}

impl Warnings {
    pub(super) fn add(&mut self, kind: Kind, shape: TermId, cause: String) {
        let position = *self.positions.entry(cause).or_insert_with_key(|cause| {
            self.causes.push((cause.clone(), kind, Vec::new()));
            self.causes.len() - 1
        });
        if self.seen.insert((position, shape)) {
            self.causes[position].2.push(shape);
        }
    }

    pub(super) fn list(&self, name: impl Fn(TermId) -> String) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (cause, kind, shapes) in &self.causes {
            let most = if *kind == Kind::Liberty { MOST_LIBERTIES } else { MOST_WITHOUT_EFFECT };
            warnings.extend(shapes.iter().take(most).map(|&shape| {
                let (shape, cause) = (name(shape), cause.clone());
                match kind {
                    Kind::NoEffect => Warning::NoEffect { shape, cause },
                    Kind::Liberty => Warning::Liberty { shape, cause },
                }
            }));
            if let count @ 1.. = shapes.len().saturating_sub(most) {
                warnings.push(Warning::More { count, cause: cause.clone() });
            }
        }
        warnings
    }
}
