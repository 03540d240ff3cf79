//! Repeats in a reply's arrays, which RDF would merge.

use std::collections::HashSet;

use serde_json::Value;

use super::context::Context;
use crate::CallError;

/// Refuses a result that has a value twice in an array that the context reads as a set.
pub(super) fn check(result: &Value, context: &Context) -> Result<(), CallError> {
    let Some(mut steps) = find(result, context, Some(&mut HashSet::new())) else { return Ok(()) };
    steps.reverse();
    let escape = |step: &String| format!("/{}", step.replace('~', "~0").replace('/', "~1"));
    Err(CallError::bad_reply(format!(
        "the service's result repeats a value at {}, and RDF would merge the two; a term with \
         \"@container\": \"@list\" in the symbolon:jsonContext keeps repeats",
        steps.iter().map(escape).collect::<String>()
    )))
}

/// The steps to the first repeat, innermost first. `seen` holds the earlier members of the set
/// that the value is in, if it is in one. JSON-LD flattens an array within another.
fn find(
    value: &Value,
    context: &Context,
    mut seen: Option<&mut HashSet<String>>,
) -> Option<Vec<String>> {
    let within = |mut steps: Vec<String>, step: String| {
        steps.push(step);
        steps
    };
    if seen.as_mut().zip(identity(value, context)).is_some_and(|(seen, it)| !seen.insert(it)) {
        return Some(Vec::new());
    }
    match value {
        Value::Array(members) => members.iter().enumerate().find_map(|(index, member)| {
            Some(within(find(member, context, seen.as_deref_mut())?, index.to_string()))
        }),
        Value::Object(members) => members.iter().find_map(|(key, member)| {
            let definition = context.definition(key)?;
            if definition["@type"] == "@json" {
                return None;
            }
            let container = &definition["@container"];
            let is_list = key == "@list" || container == "@list" || container[0] == "@list";
            let mut seen = (!is_list && member.is_array()).then(HashSet::new);
            Some(within(find(member, context, seen.as_mut())?, key.clone()))
        }),
        _ => None,
    }
}

/// What makes two members one term. An object with no name is a node of its own.
fn identity(value: &Value, context: &Context) -> Option<String> {
    match value {
        Value::Null | Value::Array(_) => None,
        Value::Object(members) if members.contains_key("@value") => Some(value.to_string()),
        Value::Object(members) => {
            let name = context.alias("@id").and_then(|alias| members.get(alias));
            name.or(members.get("@id")).map(Value::to_string)
        }
        // Rust writes 2.0 as 2, which is the integer that JSON-LD reads.
        Value::Number(number) if number.is_f64() => number.as_f64().map(|it| it.to_string()),
        _ => Some(value.to_string()),
    }
}
