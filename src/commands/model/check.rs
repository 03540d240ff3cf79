//! `symbolon model check`.

use serde_json::json;
use symbolon_agent::Model;
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{Document, Prefixes};
use symbolon_shacl::ValidationResult;

use super::unusable;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Format};

pub fn run(document: Document, format: Format) -> Outcome {
    let report = Model::new(document.graph).check().map_err(unusable)?;
    if report.focus_nodes() == 0 {
        return Err(Failure::input(
            "there is nothing to check: the files hold no ESKA agent, capability, service or deployment",
        ));
    }
    let mut findings: Vec<_> = report.results().iter().collect();
    findings.sort_by_cached_key(|found| (!is_error(found), found.focus_node().to_string()));
    let errors = findings.iter().filter(|found| is_error(found)).count();
    let warnings = findings.len() - errors;
    match format {
        Format::Json => {
            output::json(&json!({ "errors": errors, "warnings": warnings, "findings": findings }))?;
        }
        Format::Text => {
            for finding in findings {
                output::line(line(finding, &document.prefixes))?;
            }
            let checked = report.focus_nodes();
            output::line(format_args!(
                "checked: {checked}, errors: {errors}, warnings: {warnings}"
            ))?;
        }
    }
    Ok((errors == 0).into())
}

fn is_error(finding: &ValidationResult) -> bool {
    finding.severity() == sh::VIOLATION
}

fn line(finding: &ValidationResult, prefixes: &Prefixes) -> String {
    let severity = if is_error(finding) { "error" } else { "warning" };
    let value = finding.value().filter(|value| *value != finding.focus_node());
    let value = value.map(|value| format!(" ({})", prefixes.display(value))).unwrap_or_default();
    format!("{severity}: {}: {}{value}", prefixes.display(finding.focus_node()), finding.message())
}
