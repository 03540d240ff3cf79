//! Running the reasoner within a budget, and owning up to what it left out.

use std::collections::HashSet;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use owl_dl_reasoner::{Classification, ClassificationStats, classify_with_budget};
use symbolon_rdf::text::printable_line;
use symbolon_rdf::vocab::owl;

use super::{disjointness, ontology};
use crate::StartError;
use crate::source::Source;

/// The OWL parsers recurse, with frames that are large in a debug build.
const STACK_BYTES: usize = 256 << 20;

/// The reasoner does not watch its budget while it converts axioms, so it gets this much more.
const GRACE: Duration = Duration::from_secs(60);

/// The entailed class hierarchy.
pub(super) struct Hierarchy {
    classification: Classification,
    unsatisfiable: HashSet<String>,
    inconsistent: bool,
    /// Each reason why an answer may lack a superclass.
    pub warnings: Vec<String>,
}

/// What the hierarchy says of a class.
pub(super) enum Standing<'a> {
    /// Its named superclasses and equivalents in order, without itself and `owl:Thing`.
    Below(Vec<&'a str>),
    Unsatisfiable,
    Unknown,
    Inconsistent,
}

impl Hierarchy {
    /// Parses and classifies on a thread of its own, which also contains a panic in either library.
    pub fn reason(source: Source, budget: Duration) -> Result<Self, StartError> {
        let path = source.path.clone();
        let (sender, receiver) = mpsc::channel();
        std::thread::Builder::new()
            .name("reasoner".into())
            .stack_size(STACK_BYTES)
            .spawn(move || sender.send(Self::classify(&source, budget)).is_ok())
            .map_err(|error| {
                StartError::limit(&path, format!("cannot start the reasoner: {error}"))
            })?;
        let hierarchy = match receiver.recv_timeout(budget.saturating_add(GRACE)) {
            Ok(hierarchy) => hierarchy?,
            Err(RecvTimeoutError::Timeout) => {
                let cause = format!("the reasoning budget of {budget:?} was spent with no result");
                return Err(StartError::limit(&path, cause));
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(StartError::file(&path, "the OWL parser or the reasoner failed on it"));
            }
        };
        if !hierarchy.inconsistent {
            for class in
                hierarchy.classes().filter(|class| hierarchy.unsatisfiable.contains(*class))
            {
                tracing::warn!("{}: {} is unsatisfiable", path.display(), printable_line(class));
            }
        }
        Ok(hierarchy)
    }

    fn classify(source: &Source, budget: Duration) -> Result<Self, StartError> {
        let (axioms, mut warnings) = ontology::read(source)?;
        // No single pair of classes may take the whole budget.
        let classification = classify_with_budget(&axioms, Some(budget / 4), Some(budget))
            .map_err(|error| {
                StartError::file(&source.path, format!("cannot be classified: {error}"))
            })?;
        if classification.classes().is_empty() {
            return Err(StartError::file(&source.path, "there is no OWL class in it"));
        }
        let stats = classification.stats();
        warnings.extend(shortfalls(&stats, budget));
        let unsatisfiable =
            classification.unsatisfiable_classes().into_iter().map(str::to_owned).collect();
        Ok(Self { classification, unsatisfiable, inconsistent: stats.inconsistent, warnings })
    }

    /// The ontology's own named classes.
    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.classification.classes().iter().map(String::as_str).filter(|class| is_reported(class))
    }

    pub fn standing(&self, class: &str) -> Standing<'_> {
        if self.inconsistent {
            return Standing::Inconsistent;
        }
        if class == owl::NOTHING.as_str() || self.unsatisfiable.contains(class) {
            return Standing::Unsatisfiable;
        }
        if class != owl::THING.as_str() && self.classification.equivalent_classes(class).is_empty()
        {
            return Standing::Unknown;
        }
        let is_above =
            |other: &&str| *other != class && self.classification.is_subclass(class, other);
        let mut superclasses: Vec<_> = self.classes().filter(is_above).collect();
        superclasses.sort_unstable();
        Standing::Below(superclasses)
    }
}

fn is_reported(class: &str) -> bool {
    class != owl::THING.as_str()
        && class != owl::NOTHING.as_str()
        && !disjointness::is_stand_in(class)
}

/// The reasoner's own `completeness_guaranteed` is false for most exact results and true with an
/// import missing, so the causes are read one by one.
fn shortfalls(stats: &ClassificationStats, budget: Duration) -> Vec<String> {
    let mut found = Vec::new();
    if stats.inconsistent {
        found.push("the ontology is inconsistent".to_owned());
    } else if stats.consistency_undetermined {
        found.push("the reasoner could not tell whether the ontology is consistent".to_owned());
    }
    if stats.timed_out_pairs > 0 || stats.prep_timed_out || stats.conversion_timed_out {
        found.push(format!(
            "the reasoning budget of {budget:?} was spent, so superclasses may be missing"
        ));
    }
    for (kind, count) in stats.dropped.by_kind() {
        found.push(format!(
            "the reasoner dropped {count} axiom(s), so superclasses may be missing: {kind}"
        ));
    }
    if stats.wedge_hierarchy_blind || stats.wedge_clauses_refused > 0 {
        found.push(
            "the reasoner could not use every axiom, so superclasses may be missing".to_owned(),
        );
    }
    found
}
