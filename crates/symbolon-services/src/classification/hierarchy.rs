//! Running the reasoner within a budget, and owning up to what it left out.

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use owl_dl_reasoner::{
    Classification, ClassificationStats, FragmentClassification, classify_saturation_only,
    classify_with_budget,
};
use symbolon_rdf::text::printable_line;
use symbolon_rdf::vocab::owl;

use super::{INCOMPLETE, ontology};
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
        let full = || classify_with_budget(&axioms, Some(budget / 4), Some(budget));
        let classification = match catch_unwind(AssertUnwindSafe(full)) {
            Ok(Ok(classification)) => classification,
            _ => {
                warnings.push(format!(
                    "the reasoner gave up on the full logic and used OWL 2 EL's rules, {INCOMPLETE}"
                ));
                classify_saturation_only(&axioms).map_err(|_| {
                    StartError::file(&source.path, "the reasoner cannot classify it")
                })?
            }
        };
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
    class != owl::THING.as_str() && class != owl::NOTHING.as_str()
}

/// The causes for which the reasoner's `completeness_guaranteed` is false, each in a sentence.
fn shortfalls(stats: &ClassificationStats, budget: Duration) -> Vec<String> {
    if stats.inconsistent {
        return vec!["the ontology is inconsistent".to_owned()];
    }
    let mut found = Vec::new();
    if stats.consistency_undetermined {
        found.push(format!(
            "the reasoner could not tell whether the ontology is consistent, {INCOMPLETE}"
        ));
    }
    if stats.timed_out_pairs > 0 || stats.prep_timed_out || stats.conversion_timed_out {
        found.push(format!("the reasoning budget of {budget:?} was spent, {INCOMPLETE}"));
    }
    // A label is the axiom's name in OWL 2, a colon, and a cause in the reasoner's own terms.
    let mut dropped = BTreeMap::<_, u64>::new();
    for (label, count) in stats.dropped.by_kind() {
        *dropped.entry(label.split(':').next().unwrap_or(label)).or_default() += count;
    }
    if !dropped.is_empty() {
        let counts: Vec<_> =
            dropped.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
        found.push(format!(
            "the reasoner dropped axioms that it does not support ({}), {INCOMPLETE}",
            counts.join(", ")
        ));
    }
    if stats.fragment != FragmentClassification::PureEl
        || stats.wedge_hierarchy_blind
        || stats.wedge_clauses_refused > 0
    {
        found.push(format!(
            "the ontology goes beyond what the reasoner decides completely, {INCOMPLETE}"
        ));
    }
    found
}
