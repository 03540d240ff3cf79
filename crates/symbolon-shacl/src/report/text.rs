//! The report for people: grouped by focus node, and down to the innermost causes.

use std::fmt::{self, Display, Formatter};

use foldhash::HashMap;
use symbolon_rdf::Prefixes;
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::text::printable_line;
use symbolon_rdf::vocab::sh;

use super::sentence::{counted, show};
use super::{Report, ValidationResult};

/// The causes that a summary names.
const SUMMARY_CAUSES: usize = 3;

impl Report {
    /// The report for people, with these prefixes beside those of the shapes. It holds nothing
    /// that could drive a terminal, and leaves the warnings to the caller.
    pub fn display(&self, prefixes: &Prefixes) -> impl Display {
        let prefixes = self.known_prefixes(prefixes);
        fmt::from_fn(move |f| self.write(f, &prefixes))
    }

    /// The first few innermost causes on one line. It is empty if the data conforms.
    pub fn summary(&self, prefixes: &Prefixes) -> String {
        let prefixes = self.known_prefixes(prefixes);
        let mut causes = self.results.iter().flat_map(|result| Cause::all(result, &prefixes));
        let mut lines: Vec<_> =
            causes.by_ref().take(SUMMARY_CAUSES).map(|cause| cause.line).collect();
        lines.extend(causes.next().map(|_| "and more".to_owned()));
        printable_line(&lines.join("; ")).into_owned()
    }

    fn known_prefixes(&self, prefixes: &Prefixes) -> Prefixes {
        let of_shapes =
            self.results.iter().take(1).flat_map(|result| result.shapes.0.prefixes.iter());
        of_shapes.chain(prefixes.iter()).collect()
    }

    fn write(&self, f: &mut Formatter<'_>, prefixes: &Prefixes) -> fmt::Result {
        for group in self.by_focus_node() {
            writeln!(f, "{}", printable_line(&self.heading(group[0].focus_node(), prefixes)))?;
            for result in group {
                let label = format!("{}: ", severity_name(result, prefixes));
                write_causes(f, result, prefixes, (&label, 2))?;
            }
            writeln!(f)?;
        }
        self.write_verdict(f)
    }

    fn write_verdict(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let checked = counted(self.focus_nodes, "focus node");
        match self.results.len() {
            0 => write!(f, "Conforms ({checked})")?,
            results => write!(f, "Does not conform: {} ({checked})", counted(results, "result"))?,
        }
        if self.checks_not_run > 0 {
            let link = if self.conforms() { "but" } else { "and" };
            write!(f, ", {link} {} did not run", counted(self.checks_not_run, "check"))?;
        }
        if self.has_failing_result() {
            f.write_str(".")
        } else if self.has_denied_warning() {
            write!(f, ". It fails on {}.", counted(self.warnings.len(), "warning"))
        } else if self.conforms() {
            f.write_str(".")
        } else {
            f.write_str(". It passes, as no result is severe enough.")
        }
    }

    fn heading(&self, node: TermRef<'_>, prefixes: &Prefixes) -> String {
        let sketch = match node {
            TermRef::BlankNode(blank) => self.sketches.get(blank.as_str()),
            _ => None,
        };
        let Some(sketch) = sketch.filter(|sketch| !sketch.is_empty()) else {
            return prefixes.display(node);
        };
        let properties = sketch.iter().map(|(predicate, object)| {
            format!("{} {} ; ", show(prefixes, predicate.into()), show(prefixes, object.into()))
        });
        format!("[ {}… ]", properties.collect::<String>())
    }

    fn by_focus_node(&self) -> Vec<Vec<&ValidationResult>> {
        let mut groups = Vec::new();
        let mut positions = HashMap::<TermRef<'_>, usize>::default();
        for result in &self.results {
            let position = *positions.entry(result.focus_node()).or_insert(groups.len());
            groups.resize_with(positions.len(), Vec::new);
            groups[position].push(result);
        }
        groups
    }
}

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.display(&Prefixes::new()).fmt(f)
    }
}

fn severity_name(result: &ValidationResult, prefixes: &Prefixes) -> String {
    match result.severity() {
        sh::VIOLATION => "violation".to_owned(),
        sh::WARNING => "warning".to_owned(),
        sh::INFO => "info".to_owned(),
        other => show(prefixes, other.into()),
    }
}

/// Writes a line for each cause, and below a `sh:or` or `sh:xone` what each alternative lacks.
fn write_causes(
    f: &mut Formatter<'_>,
    result: &ValidationResult,
    prefixes: &Prefixes,
    (label, indent): (&str, usize),
) -> fmt::Result {
    for cause in Cause::all(result, prefixes) {
        writeln!(f, "{:indent$}{}", "", printable_line(&format!("{label}{}", cause.line)))?;
        for alternative in cause.result.details() {
            write_causes(f, alternative, prefixes, ("- ", indent + 2))?;
        }
    }
    Ok(())
}

/// An innermost result, worded with the way to it.
struct Cause<'r> {
    result: &'r ValidationResult,
    line: String,
}

impl<'r> Cause<'r> {
    fn all(result: &'r ValidationResult, prefixes: &Prefixes) -> Vec<Self> {
        let mut causes = Vec::new();
        for detail in result.passed_on() {
            let way = way(result, detail, prefixes);
            let within = |cause: Self| Self { line: format!("{way}{}", cause.line), ..cause };
            causes.extend(Self::all(detail, prefixes).into_iter().map(within));
        }
        if causes.is_empty() {
            causes.push(Self { result, line: result.sentence(prefixes) });
        }
        if let Some(message) = result.own_message() {
            causes.iter_mut().for_each(|cause| cause.line = format!("{message} ({})", cause.line));
        }
        causes
    }
}

/// How to get from a result's focus node to that of its detail.
fn way(result: &ValidationResult, detail: &ValidationResult, prefixes: &Prefixes) -> String {
    let mut steps = Vec::from_iter(result.written_path(prefixes));
    let node = detail.focus_node();
    if result.value() != Some(node) {
        steps.push("…".to_owned());
    }
    // A detail without a path names its node itself.
    if !steps.is_empty() && !node.is_blank_node() && detail.path().is_some() {
        steps.push(show(prefixes, node));
    }
    if steps.is_empty() { String::new() } else { format!("in {}, ", steps.join(" ")) }
}
