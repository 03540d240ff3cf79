//! `symbolon sync`.

use std::path::PathBuf;

use serde_json::{Value, json};
use symbolon_gateway::sync::{Difference, DifferenceKind};
use symbolon_rdf::text::printable_line;
use symbolon_runtime::folder::Folder;

use super::init::import::from_origin;
use crate::failure::{Failure, Outcome};
use crate::output::{self, Format};
use crate::process;

#[derive(clap::Args)]
pub struct Args {
    /// A folder that `init` wrote from an OpenAPI document or an MCP server
    dir: PathBuf,

    /// Write nothing, and exit 1 if anything differs
    #[arg(long)]
    check: bool,

    /// How to print what differs
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Outcome {
    process::start_logs("error");
    let folder = Folder::open(&args.dir)?;
    let Some(origin) = folder.origin() else {
        let dir = args.dir.display();
        return Err(Failure::input(format!("{dir} was not imported: agent.toml has no [import]")));
    };
    process::run_once(async {
        let import = match origin.openapi {
            Some(_) => from_origin(origin, &args.dir).await?,
            None => folder.import_mcp_server().await?,
        };
        // A server that has lost its login or its plug-ins must not empty the folder.
        if import.operations.is_empty() {
            let first = import.skipped.first().map(|it| format!(" ({}: {})", it.name, it.reason));
            return Err(Failure::undecided(format!(
                "the service has no operation that can be imported{}, so nothing was written",
                first.unwrap_or_default()
            )));
        }
        let plan = folder.plan_sync(&import)?;
        if !args.check {
            plan.apply().map_err(Failure::input)?;
        }
        let differences = plan.differences();
        let is_written = !args.check && !differences.is_empty();
        match args.format {
            Format::Json => {
                let operations: Value = differences.iter().map(|it| as_json(it, &folder)).collect();
                output::json(&json!({ "operations": operations, "written": is_written }))?;
            }
            Format::Text => {
                let lines = differences.iter().flat_map(|it| as_lines(it, &folder));
                lines.into_iter().try_for_each(|line| output::line(printable_line(&line)))?;
                output::line(match (differences.is_empty(), args.check) {
                    (true, _) => "Nothing has changed.",
                    (false, true) => {
                        "\nNothing was written. Run this without --check to accept it."
                    }
                    (false, false) => "\nWritten. Restart the agent if it is running.",
                })?;
            }
        }
        Ok(differences.iter().all(|it| !args.check && !it.is_conflict).into())
    })
}

fn as_json(difference: &Difference, folder: &Folder) -> Value {
    let mut json = json!({
        "name": difference.name,
        "change": difference.kind,
        "verdict": difference.verdict(),
        "changes": difference.diff.as_ref().map_or(&[][..], |diff| &diff.changes),
        "oldPin": difference.old_pin,
        "pins": difference.pins,
        "rules": folder.rules_naming(&difference.name),
        "conflict": difference.is_conflict,
        "notes": notes(difference, folder),
    });
    if let Some(witness) = difference.diff.as_ref().and_then(|diff| diff.witness.as_ref()) {
        json["witness"] = json!(witness);
    }
    json
}

fn as_lines(difference: &Difference, folder: &Folder) -> Vec<String> {
    let Difference { name, kind, diff, pins, .. } = difference;
    let mut details = Vec::new();
    if let Some(diff) = diff {
        details.extend(diff.changes.iter().map(ToString::to_string));
        let example = diff.witness.as_ref().and_then(|it| Some((it.side, it.json.as_ref()?)));
        let example = example.filter(|(_, json)| !json.is_empty());
        details.extend(example.map(|(side, json)| format!("for example, the {side} {json}")));
    }
    details.extend(pins.iter().skip(1).map(|pin| format!("The old pin {pin} stays served.")));
    if diff.is_some() && pins.len() == 1 {
        details.push("The old pin is no longer served, so callers must take the new one.".into());
    }
    details.extend(notes(difference, folder));
    let heading = format!("{kind:8} {name}: {}", difference.verdict());
    [heading].into_iter().chain(details.iter().map(|detail| format!("  {detail}"))).collect()
}

/// The import's notes, and what the change means for the operator's rules.
fn notes(difference: &Difference, folder: &Folder) -> Vec<String> {
    let (mut notes, rules) = (difference.notes.clone(), folder.rules_naming(&difference.name));
    let consequence = match difference.kind {
        DifferenceKind::Added if rules.is_empty() => {
            notes.push("To allow it, name it in an [[allow]] rule in agent.toml.".into());
            return notes;
        }
        DifferenceKind::Added => "already names it, so it is allowed",
        DifferenceKind::Removed => "still names it; take the name out",
        DifferenceKind::Changed if difference.is_no_longer_read_only => {
            "names it, and so now allows a change; check that you want this"
        }
        DifferenceKind::Changed => return notes,
    };
    notes.extend(
        rules.iter().map(|rule| format!("In agent.toml, allow rule {rule} {consequence}.")),
    );
    notes
}
