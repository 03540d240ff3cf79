//! Validation reports: for code, as the W3C graph, as JSON, and as text.

mod graph;
mod json;
mod result;
mod sentence;
mod text;

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{NamedNode, Term};

use crate::{Options, Severity, Warning};
pub(crate) use result::Finding;
pub use result::ValidationResult;
pub(crate) use sentence::show;

/// The outcome of a validation. It displays as text for people, and serializes as JSON.
#[derive(Debug, Clone)]
pub struct Report {
    pub(crate) results: Vec<ValidationResult>,
    pub(crate) focus_nodes: usize,
    pub(crate) warnings: Vec<Warning>,
    pub(crate) checks_not_run: usize,
    pub(crate) options: Options,
    pub(crate) is_cut: bool,
    /// By the label of each blank focus node that has results.
    pub(crate) sketches: HashMap<String, Sketch>,
}

/// A few properties and values, by which people can find a blank node in their file.
pub(crate) type Sketch = Vec<(NamedNode, Term)>;

impl Report {
    /// Whether there are no results, of any severity.
    pub fn conforms(&self) -> bool {
        self.results.is_empty()
    }

    /// Whether the report is good enough for the compiler's [`Options`]: no result is as severe as
    /// `fail_on`, and under `deny_warnings` there is no warning. By default it is [`Report::conforms`].
    pub fn passes(&self) -> bool {
        !self.has_failing_result() && !self.has_denied_warning()
    }

    fn has_failing_result(&self) -> bool {
        self.results.iter().any(|result| Severity::of(result.severity()) >= self.options.fail_on)
    }

    fn has_denied_warning(&self) -> bool {
        self.options.deny_warnings && !self.warnings.is_empty()
    }

    /// How many constraints, targets and rules of the shapes were left out. The warnings name them.
    pub fn checks_not_run(&self) -> usize {
        self.checks_not_run
    }

    /// Whether it stopped at a [size](crate::Shapes::validate_within), so that there may be more
    /// results, of any severity.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// How many distinct nodes the shapes targeted.
    pub fn focus_nodes(&self) -> usize {
        self.focus_nodes
    }

    /// The results, by targeted shape and then by focus node.
    pub fn results(&self) -> &[ValidationResult] {
        &self.results
    }

    /// Reasons why less may have been checked than was meant.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
