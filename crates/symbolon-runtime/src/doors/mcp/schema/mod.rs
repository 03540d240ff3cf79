//! A protocol's JSON Schemas, in the forms that hosts and their SDKs accept.
//!
//! What is shown may say less than the protocol does. The gate still decides.

mod input;
mod keys;
mod output;
mod pattern;
mod portable;

use std::collections::HashSet;

use rmcp::model::JsonObject;
use serde_json::Value;

pub(super) use input::Input;
pub(super) use output::{JsonOutput, fields_schema};

const DEFINITIONS: &str = "#/$defs/";
/// Keywords that say nothing of which values are valid.
const ANNOTATIONS: [&str; 3] = ["$schema", "title", "description"];
/// How many levels of alternatives are looked into to tell whether a schema is an object's.
const DEEPEST_ALTERNATIVE: usize = 3;

/// A schema apart from its definitions. A protocol's schemas refer only to those, so it can be
/// placed anywhere under a root that has them.
pub(crate) struct Split {
    pub body: Value,
    definitions: JsonObject,
}

/// A schema that applies to the same value as another.
pub(crate) struct Part<'a> {
    pub schema: &'a JsonObject,
    /// Whether it always applies, and not only as an alternative.
    pub is_certain: bool,
}

impl Split {
    pub fn new(mut body: Value) -> Self {
        let mut definitions = JsonObject::new();
        if let Some(body) = body.as_object_mut() {
            body.remove("$schema");
            definitions = body.remove("$defs").map(into_object).unwrap_or_default();
        }
        let mut split = Self { body, definitions };
        split.inline_root();
        split
    }

    /// Hosts look for `properties` at the root, and do not follow a reference there.
    fn inline_root(&mut self) {
        let Value::Object(body) = &self.body else { return };
        if body.keys().all(|key| key == "$ref" || ANNOTATIONS.contains(&key.as_str()))
            && let Some(Value::Object(target)) = self.resolve(body)
        {
            let annotations = body.clone().into_iter().filter(|(key, _)| key != "$ref");
            self.body = target.clone().into_iter().chain(annotations).collect();
        }
    }

    /// The root with the definitions that it refers to.
    fn rooted(&self, mut root: Value) -> JsonObject {
        let (mut used, mut pending) = (JsonObject::new(), references(&mut root));
        while let Some(name) = pending.pop() {
            if !used.contains_key(&name)
                && let Some(mut definition) = self.definitions.get(&name).cloned()
            {
                pending.extend(references(&mut definition));
                used.insert(name, definition);
            }
        }
        let mut root = into_object(root);
        root.extend((!used.is_empty()).then(|| ("$defs".to_owned(), used.into())));
        root
    }

    fn resolve(&self, schema: &JsonObject) -> Option<&Value> {
        self.definitions.get(reference(schema)?)
    }

    /// The schemas, and all that they bring to bear on the same value.
    pub fn parts<'a>(&'a self, schemas: impl IntoIterator<Item = &'a Value>) -> Vec<Part<'a>> {
        let mut pending: Vec<_> = schemas.into_iter().map(|schema| (schema, true)).collect();
        let (mut parts, mut seen) = (Vec::new(), HashSet::new());
        while let Some((value, is_certain)) = pending.pop() {
            let Value::Object(schema) = value else { continue };
            if !seen.insert((std::ptr::from_ref(value), is_certain)) {
                continue;
            }
            let conjuncts = self.resolve(schema).into_iter().chain(listed(schema, "allOf"));
            pending.extend(conjuncts.map(|it| (it, is_certain)));
            let branches = ["then", "else"].into_iter().filter_map(|keyword| schema.get(keyword));
            let alternatives = listed(schema, "anyOf").chain(listed(schema, "oneOf"));
            pending.extend(alternatives.chain(branches).map(|it| (it, false)));
            parts.push(Part { schema, is_certain });
        }
        parts
    }

    /// Whether its values are objects: all of them, none of them, or `None` if that is open.
    fn is_object(&self) -> Option<bool> {
        self.describes_object(&self.body, 0)
    }

    fn describes_object(&self, schema: &Value, depth: usize) -> Option<bool> {
        let parts = self.parts([schema]);
        let certain = || parts.iter().filter(|part| part.is_certain).map(|part| part.schema);
        let stated = certain().find_map(|schema| {
            let types = schema.get("type").map(|it| it.as_array().map_or(slice(it), Vec::as_slice));
            let by_type = types.and_then(|all| agreed(all.iter().map(|it| Some(it == "object"))));
            let values = schema.get("const").into_iter().chain(listed(schema, "enum"));
            let alternatives =
                ["anyOf", "oneOf"].into_iter().filter(|_| depth < DEEPEST_ALTERNATIVE);
            let mut by_alternatives = alternatives.filter_map(|keyword| {
                agreed(listed(schema, keyword).map(|it| self.describes_object(it, depth + 1)))
            });
            by_type
                .or_else(|| agreed(values.map(|it| Some(it.is_object()))))
                .or_else(|| by_alternatives.next())
        });
        // Documents often leave the type out where there are properties.
        let has = |keyword| certain().any(|schema| schema.contains_key(keyword));
        stated.or_else(|| (has("properties") && !has("type")).then_some(true))
    }
}

fn slice(value: &Value) -> &[Value] {
    std::slice::from_ref(value)
}

/// The answer that all give, if there are any.
fn agreed(mut answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let first = answers.next()??;
    answers.all(|answer| answer == Some(first)).then_some(first)
}

/// The name of the definition that a schema refers to.
fn reference(schema: &JsonObject) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix(DEFINITIONS)
}

fn references(schema: &mut Value) -> Vec<String> {
    let mut found = Vec::new();
    visit(schema, &mut |it| found.extend(reference(it).map(String::from)));
    found
}

fn listed<'a>(schema: &'a JsonObject, keyword: &str) -> std::slice::Iter<'a, Value> {
    schema.get(keyword).and_then(Value::as_array).map_or(&[][..], Vec::as_slice).iter()
}

fn properties(schema: &JsonObject) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("properties").and_then(Value::as_object).into_iter().flatten()
}

/// An object's members. The schemas `true` and `false` become objects that mean the same.
pub(super) fn into_object(schema: Value) -> JsonObject {
    match schema {
        Value::Object(members) => members,
        Value::Bool(false) => [("not".to_owned(), JsonObject::new().into())].into_iter().collect(),
        _ => JsonObject::new(),
    }
}

/// Calls `visitor` on the schema and then on each within it, but never on data such as an `enum`.
fn visit(schema: &mut Value, visitor: &mut impl FnMut(&mut JsonObject)) {
    let Value::Object(schema) = schema else { return };
    visitor(schema);
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "dependentSchemas" | "$defs",
                Value::Object(named),
            ) => named.values_mut().for_each(|it| visit(it, visitor)),
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(all)) => {
                all.iter_mut().for_each(|it| visit(it, visitor));
            }
            (
                "items"
                | "contains"
                | "additionalProperties"
                | "propertyNames"
                | "not"
                | "if"
                | "then"
                | "else"
                | "unevaluatedItems"
                | "unevaluatedProperties"
                | "contentSchema",
                one,
            ) => visit(one, visitor),
            _ => {}
        }
    }
}
