//! The `agent.toml` of an import.

use toml::{Table, Value};

use super::{ARCHITECTURE_FILE, DEPLOYMENTS_FILE, ENVIRONMENT, PROTOCOLS_DIRECTORY};
use crate::{Import, Origin};

pub(super) fn text(import: &Import, origin: &Origin) -> String {
    let top = table([("listen", "127.0.0.1:8080".into()), ("environment", ENVIRONMENT.into())]);
    let model = table([
        ("architecture", vec![ARCHITECTURE_FILE].into()),
        ("deployments", vec![DEPLOYMENTS_FILE].into()),
        ("protocols", vec![PROTOCOLS_DIRECTORY].into()),
    ]);
    let origin = Origin { namespace: Some(import.namespace.clone()), ..origin.clone() };
    // A structure of strings is always a table.
    let origin = Table::from_iter(Value::try_from(origin).map(|it| ("import".to_owned(), it)));
    let mut text = format!(
        "{top}\n[model]\n{model}\n\
         # What `symbolon sync` imports again.\n\n{origin}\n\
         # What no rule allows is denied. `local` is whoever runs `symbolon ask --local` here.\n\
         # Other callers are WebIDs, or names from `symbolon token new`.\n"
    );
    let (reads, changes): (Vec<_>, Vec<_>) =
        import.operations.iter().partition(|operation| operation.is_read_only);
    if !reads.is_empty() {
        text.push('\n');
        text += &rule(reads.iter().map(|operation| operation.name.as_str()).collect());
    }
    if !changes.is_empty() {
        text +=
            "\n# Each of these changes something. Uncomment the rules for those that you allow.\n";
    }
    for change in changes {
        text.push('\n');
        text.extend(rule(vec![&change.name]).lines().flat_map(|line| ["# ", line, "\n"]));
    }
    text
}

fn rule(capabilities: Vec<&str>) -> String {
    let rule = table([("callers", vec!["local"].into()), ("capabilities", capabilities.into())]);
    // The pretty form gives each of several names a line of its own.
    format!("[[allow]]\n{}", toml::to_string_pretty(&rule).unwrap_or_else(|_| rule.to_string()))
}

fn table<const N: usize>(entries: [(&str, Value); N]) -> Table {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}
