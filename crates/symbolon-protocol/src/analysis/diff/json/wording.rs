//! Changes to what a schema tells its reader. They refuse nothing, but a language model obeys them.

use foldhash::HashSet;
use serde_json::Value;

use super::schema::{list, resolve, under};

const KEYWORDS: [&str; 3] = ["title", "description", "default"];

/// The path and a sentence for each annotation that differs between places that both schemas have.
pub(super) fn changes(old_root: &Value, new_root: &Value) -> Vec<(String, String)> {
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    let mut pending = std::collections::VecDeque::from([(String::new(), old_root, new_root)]);
    while let Some((path, old, new)) = pending.pop_front() {
        if !seen.insert([old, new].map(std::ptr::from_ref)) {
            continue;
        }
        for keyword in KEYWORDS {
            let sentence = sentence(keyword, old.get(keyword), new.get(keyword));
            found.extend(sentence.map(|sentence| (path.clone(), sentence)));
        }
        let mut add = |step: Option<&str>, old: Option<_>, new: Option<_>| {
            let path = step.map_or(path.clone(), |step| path.clone() + &under(step, ""));
            pending.extend(old.zip(new).map(|(old, new)| (path, old, new)));
        };
        add(None, resolve(old_root, &old["$ref"]), resolve(new_root, &new["$ref"]));
        for (name, schema) in new["properties"].as_object().into_iter().flatten() {
            add(Some(name), old["properties"].get(name), Some(schema));
        }
        for keyword in ["items", "additionalProperties"] {
            add(Some("*"), old.get(keyword), new.get(keyword));
        }
        for keyword in ["allOf", "anyOf", "oneOf"] {
            for (old, new) in list(old.get(keyword)).iter().zip(list(new.get(keyword))) {
                add(None, Some(old), Some(new));
            }
        }
    }
    found
}

pub(super) fn sentence(what: &str, old: Option<&Value>, new: Option<&Value>) -> Option<String> {
    match (old, new) {
        (Some(old), Some(new)) if old != new => {
            Some(format!("the {what} was {old}, and is now {new}"))
        }
        (Some(_), None) => Some(format!("no longer has a {what}")),
        (None, Some(new)) => Some(format!("now has the {what} {new}")),
        _ => None,
    }
}
