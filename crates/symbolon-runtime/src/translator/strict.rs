//! A JSON Schema in the subset that every endpoint's strict mode takes.
//!
//! OpenAI wants each member required and each object closed. Anthropic refuses `not`, bounds on
//! lengths and numbers, and an `anyOf` beside other keywords. The gate checks what is left out.

use serde_json::{Map, Value, json};

/// The schema of an answer. It wraps the draft, since endpoints demand an object at the root.
pub(super) fn answer(draft: &Value) -> Value {
    closed(Map::from_iter([("request".to_owned(), strict(draft))]))
}

fn strict(schema: &Value) -> Value {
    if let Some(options) = schema["anyOf"].as_array() {
        return json!({"anyOf": options.iter().map(strict).collect::<Vec<_>>()});
    }
    let mut kept = match schema["type"].as_str() {
        Some("object") => object(schema),
        Some("array") => json!({"type": "array", "items": strict(&schema["items"])}),
        Some("null") => json!({"type": "null"}),
        // Every other value of a draft is a string.
        _ => match schema["enum"].as_array().filter(|all| all.iter().all(Value::is_string)) {
            Some(choices) => json!({"type": "string", "enum": choices}),
            None => json!({"type": "string"}),
        },
    };
    if let Some(description) = schema.get("description") {
        kept["description"] = description.clone();
    }
    kept
}

/// An optional member may be null, unless it is a list, which may be empty.
fn object(schema: &Value) -> Value {
    let is_required =
        |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
    let members = schema["properties"].as_object().into_iter().flatten().map(|(name, member)| {
        let member = match (name.as_str(), strict(member)) {
            (_, list) if list["type"] == "array" => list,
            // A draft has lists here, even where a protocol takes one value or leaves it open.
            ("modes", one) => json!({"type": "array", "items": one}),
            ("parameters", one) if one["type"] == "string" => {
                let pair = ["key", "value"].map(|it| (it.to_owned(), json!({"type": "string"})));
                json!({"type": "array", "items": closed(Map::from_iter(pair))})
            }
            ("parameters", one) => json!({"type": "array", "items": one}),
            (name, member) if is_required(name) => member,
            (_, member) => json!({"anyOf": [member, {"type": "null"}]}),
        };
        (name.clone(), member)
    });
    closed(members.collect())
}

fn closed(properties: Map<String, Value>) -> Value {
    let required: Vec<_> = properties.keys().cloned().collect();
    json!({
        "type": "object", "properties": properties, "required": required,
        "additionalProperties": false,
    })
}
