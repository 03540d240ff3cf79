//! `symbolon protocol lint`.

use serde_json::json;
use symbolon_protocol::analysis;
use symbolon_rdf::{Limit, Limits};

use super::{OneFile, explain};
use crate::failure::Outcome;
use crate::input::Source;
use crate::output::{self, Format};

pub fn run(args: &OneFile) -> Outcome {
    let limits = Limits::local();
    let source = Source::open(&args.file, &limits, Limit::DataBytes)?;
    let findings = analysis::lint(source.bytes(), source.syntax(args.syntax.input_format), &limits);
    let findings = findings.map_err(|error| explain(&source, &error))?;
    match args.format {
        Format::Json => output::json(&json!({ "findings": findings }))?,
        Format::Text if findings.is_empty() => output::line("No findings.")?,
        Format::Text => findings
            .iter()
            .try_for_each(|finding| output::line(format_args!("{}: {finding}", source.name())))?,
    }
    Ok(findings.is_empty().into())
}
