//! What `init` prints of an import.

use std::path::Path;

use serde_json::{Value, json};
use symbolon_gateway::{Import, Operation, Skipped};
use symbolon_rdf::text::printable_line;

use super::quoted;
use crate::failure::Failure;
use crate::output::{self, Format};

pub(super) fn print(import: &Import, folder: &Path, format: Format) -> Result<(), Failure> {
    match format {
        Format::Json => output::json(&json(import, folder)),
        Format::Text => output::line(text(import, &folder.to_string_lossy())),
    }
}

fn json(import: &Import, folder: &Path) -> Value {
    let imported =
        import.operations.iter().map(|Operation { name, protocol, is_read_only, .. }| {
            json!({
                "name": name,
                "imported": true,
                "readOnly": is_read_only,
                "protocolHash": protocol.hash(),
                "unchecked": protocol.unchecked(),
            })
        });
    let skipped = import.skipped.iter().map(
        |Skipped { name, reason, .. }| json!({ "name": name, "imported": false, "reason": reason }),
    );
    let mut operations: Vec<_> = imported.chain(skipped).collect();
    operations.sort_by(|a, b| a["name"].as_str().cmp(&b["name"].as_str()));
    let variables =
        import.variables.iter().map(|it| json!({ "name": it.name, "purpose": it.purpose }));
    json!({
        "folder": (!import.operations.is_empty()).then(|| folder.to_string_lossy()),
        "operations": operations,
        "variables": variables.collect::<Value>(),
    })
}

fn text(import: &Import, folder: &str) -> String {
    let (count, title) = (import.operations.len(), printable_line(&import.title));
    let reads = import.operations.iter().filter(|operation| operation.is_read_only).count();
    let total = count + import.skipped.len();
    let mut text = match count {
        0 => format!("No operation of {title} could be imported, so nothing was written."),
        _ => format!("Wrote an agent for {title} to {folder}, with {count} of {total} operations."),
    };
    let skipped = import.skipped.iter().map(|it| (it.name.as_str(), it.reason.clone()));
    text += &section("Not imported:", skipped);
    let unchecked = import.operations.iter().filter(|it| !it.protocol.unchecked().is_empty());
    let unchecked = unchecked.map(|it| (it.name.as_str(), it.protocol.unchecked().join(", ")));
    text += &section("Imported, but the gate does not check these keywords:", unchecked);
    if count == 0 {
        return text;
    }
    let variables = import.variables.iter().map(|it| (it.name.as_str(), it.purpose.clone()));
    text += &section("Set the environment variables for the secrets that you use:", variables);
    text += &format!(
        "\n\nReads, which you may use now: {reads}. Changes, each denied until you uncomment its \
         rule in agent.toml: {}.\nList them:\n\n    symbolon skills --local {}",
        count - reads,
        quoted(folder),
    );
    text
}

/// A heading with a line for each item, or nothing if there is no item.
fn section<'a>(heading: &str, items: impl Iterator<Item = (&'a str, String)>) -> String {
    let line = |(name, text): (&str, String)| {
        format!("\n  {}: {}", printable_line(name), printable_line(&text))
    };
    let lines: String = items.map(line).collect();
    if lines.is_empty() { lines } else { format!("\n\n{heading}{lines}") }
}
