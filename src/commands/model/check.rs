//! `symbolon model check`.

use std::path::Path;

use serde_json::{Value, json};
use symbolon_agent::{Adapters, Model, ModelError};
use symbolon_rdf::Prefixes;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::vocab::sh;
use symbolon_runtime::folder::{Folder, FolderError};
use symbolon_shacl::{Report, ValidationResult};

use super::{Files, unusable};
use crate::failure::{Failure, Outcome};
use crate::output::{self, Format};
use crate::process;

struct Finding {
    is_error: bool,
    /// What follows the severity in text.
    text: String,
    json: Value,
}

pub fn run(mut files: Files, format: Format) -> Outcome {
    if let [directory] = &files.paths[..]
        && directory.is_dir()
    {
        let directory = directory.clone();
        return match Folder::open(&directory) {
            Ok(folder) => {
                files.paths = folder.model_files();
                process::run_once(of_folder(&folder, &files, format))
            }
            Err(error) => unopened(&directory, error, format),
        };
    }
    let document = files.read()?;
    let model = Model::new(document.graph);
    let report = model.check().map_err(unusable)?;
    if report.focus_nodes() == 0 {
        return Err(Failure::input(
            "there is nothing to check: the files hold no ESKA agent, capability, service or deployment",
        ));
    }
    let mut findings = broken_rules(&report, &document.prefixes);
    // A rule names a missing link better, and knows which ones a part of a model may lack.
    let is_new = |fault: &ModelError| report.conforms() || !matches!(fault, ModelError::Missing(_));
    let faults = model.start_up_faults(&Adapters::standard()).map_err(unusable)?;
    findings.extend(faults.iter().filter(|(_, fault)| is_new(fault)).map(|(capability, fault)| {
        Finding::refusal(Some((capability, &document.prefixes)), fault.to_string())
    }));
    print(findings, report.focus_nodes(), format)
}

/// Start-up alone decides what is an error, so the rules that it does not need only warn.
async fn of_folder(folder: &Folder, files: &Files, format: Format) -> Outcome {
    let mut findings = Vec::new();
    match folder.check().await {
        Err(error) if error.is_input() => findings.push(Finding::refusal(None, error.to_string())),
        other => other?,
    }
    let document = match files.read() {
        Err(_) if !findings.is_empty() => return print(findings, 0, format),
        document => document?,
    };
    let report = Model::new(document.graph).check().map_err(unusable)?;
    findings
        .extend(broken_rules(&report, &document.prefixes).into_iter().map(Finding::into_warning));
    print(findings, report.focus_nodes(), format)
}

fn unopened(directory: &Path, error: FolderError, format: Format) -> Outcome {
    if !directory.join(symbolon_runtime::folder::CONFIG_FILE).is_file() {
        return Err(error.into());
    }
    print(vec![Finding::refusal(None, error.to_string())], 0, format)
}

fn broken_rules(report: &Report, prefixes: &Prefixes) -> Vec<Finding> {
    let mut results: Vec<_> = report.results().iter().collect();
    results.sort_by_cached_key(|result| result.focus_node().to_string());
    results.into_iter().map(|result| Finding::of_rule(result, prefixes)).collect()
}

fn print(mut findings: Vec<Finding>, checked: usize, format: Format) -> Outcome {
    findings.sort_by_key(|finding| !finding.is_error);
    let errors = findings.iter().filter(|finding| finding.is_error).count();
    let warnings = findings.len() - errors;
    match format {
        Format::Json => {
            let findings: Vec<_> = findings.into_iter().map(|finding| finding.json).collect();
            output::json(&json!({ "errors": errors, "warnings": warnings, "findings": findings }))?;
        }
        Format::Text => {
            for Finding { is_error, text, .. } in findings {
                output::line(format_args!(
                    "{}: {text}",
                    if is_error { "error" } else { "warning" }
                ))?;
            }
            output::line(format_args!(
                "checked: {checked}, errors: {errors}, warnings: {warnings}"
            ))?;
        }
    }
    Ok((errors == 0).into())
}

impl Finding {
    fn of_rule(result: &ValidationResult, prefixes: &Prefixes) -> Self {
        let value = result.value().filter(|value| *value != result.focus_node());
        let value =
            value.map(|value| format!(" ({})", prefixes.display(value))).unwrap_or_default();
        Self {
            is_error: result.severity() == sh::VIOLATION,
            text: format!("{}: {}{value}", prefixes.display(result.focus_node()), result.message()),
            json: json!(result),
        }
    }

    fn refusal(about: Option<(&NamedNode, &Prefixes)>, message: String) -> Self {
        let name = about.map(|(node, prefixes)| prefixes.display(node) + ": ").unwrap_or_default();
        let json = json!({
            "focusNode": about.map(|(node, _)| node.as_str()),
            "message": message,
            "severity": sh::VIOLATION.as_str(),
        });
        Self { is_error: true, text: name + &message, json }
    }

    fn into_warning(mut self) -> Self {
        if std::mem::take(&mut self.is_error) {
            self.json["severity"] = sh::WARNING.as_str().into();
        }
        self
    }
}
