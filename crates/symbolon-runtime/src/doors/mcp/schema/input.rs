//! The `inputSchema` of a protocol from JSON Schema.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::super::raw::{Members, Raw, raw};
use super::keys::Aliases;
use super::{ANNOTATIONS, Split, into_object, listed, portable, properties};

/// The argument that holds a request which is no object.
const WRAPPER: &str = "value";

/// How a tool's arguments become the protocol's request.
pub(in super::super) struct Input {
    is_wrapped: bool,
    /// The aliases, if there are any, with the schema that says where they stand.
    aliased: Option<(Aliases, Split)>,
}

impl Input {
    /// Also gives the schema to show, whose root is a plain object.
    pub fn new(schema: Value) -> (Self, JsonObject) {
        let mut schema = portable::request(schema);
        let aliases = Aliases::introduce(&mut schema);
        let split = Split::new(schema);
        let is_wrapped = split.is_object() == Some(false);
        let root = if is_wrapped {
            json!({
                "type": "object", "properties": {WRAPPER: into_object(split.body.clone())},
                "required": [WRAPPER], "additionalProperties": false,
            })
        } else {
            flattened(&split)
        };
        let shown = split.rooted(root);
        (Self { is_wrapped, aliased: (!aliases.is_empty()).then_some((aliases, split)) }, shown)
    }

    /// The request that the arguments stand for, or why there is none.
    pub fn request(&self, mut arguments: Members, nesting: usize) -> Result<Raw, String> {
        let request = if self.is_wrapped {
            let value = arguments.0.remove(WRAPPER).filter(|_| arguments.0.is_empty());
            value.ok_or_else(|| format!("the request must be the one argument {WRAPPER:?}"))?
        } else {
            raw(&arguments)
        };
        match &self.aliased {
            Some((aliases, split)) => aliases.restore(&request, split, vec![&split.body], nesting),
            None => Ok(request),
        }
    }
}

/// One object with the properties of all the root's parts, as models' APIs refuse a combinator there.
fn flattened(split: &Split) -> Value {
    let mut parts = split.parts([&split.body]);
    parts.sort_by_key(|part| !part.is_certain);
    let (mut all, mut required) = (JsonObject::new(), Vec::new());
    let mut settled = Vec::new();
    for part in &parts {
        for (key, property) in properties(part.schema) {
            // The JavaScript SDK refuses a whole list in which one of these is `true` or `false`.
            let property = Value::Object(into_object(property.clone()));
            match all.get_mut(key) {
                None => drop(all.insert(key.clone(), property)),
                Some(known) if *known == property => {}
                Some(known) if part.is_certain => combine(known, "allOf", property),
                Some(known) if !settled.contains(&key) => combine(known, "anyOf", property),
                Some(_) => {}
            }
            settled.extend(part.is_certain.then_some(key));
        }
        for name in listed(part.schema, "required").filter(|_| part.is_certain) {
            if !required.contains(name) {
                required.push(name.clone());
            }
        }
    }
    let mut root = json!({"type": "object", "properties": all});
    if !required.is_empty() {
        root["required"] = required.into();
    }
    let has_patterns = parts.iter().any(|part| part.schema.contains_key("patternProperties"));
    for keyword in ANNOTATIONS.into_iter().chain((!has_patterns).then_some("additionalProperties"))
    {
        let mut certain = parts.iter().filter(|part| part.is_certain);
        if let Some(value) = certain.find_map(|part| part.schema.get(keyword)) {
            root[keyword] = value.clone();
        }
    }
    root
}

fn combine(known: &mut Value, combinator: &str, other: Value) {
    let is_alone = known.as_object().is_some_and(|schema| schema.len() == 1);
    match known.get_mut(combinator) {
        Some(Value::Array(all)) if is_alone => all.push(other),
        _ => *known = json!({combinator: [known.take(), other]}),
    }
}
