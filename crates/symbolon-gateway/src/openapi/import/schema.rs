//! The little that the import must know of a schema. Compiling it is `symbolon_protocol::json`'s.

use serde_json::{Value, json};

use crate::openapi::Document;
use crate::openapi::document::{items, prose};

/// How far a file is looked for under `items`, `anyOf` and their like.
const DEEPEST_FILE: usize = 3;

/// The `schema` of a parameter or media type. With none, any value will do.
pub(super) fn of(object: &Value) -> Value {
    object.get("schema").filter(|schema| !schema.is_null()).cloned().unwrap_or_else(|| json!({}))
}

/// A schema with the description of the parameter or body that has it, unless it has its own.
pub(super) fn described(mut schema: Value, owner: &Value) -> Value {
    if let (Some(members), Some(text)) = (schema.as_object_mut(), prose(&owner["description"])) {
        members.entry("description").or_insert_with(|| text.into());
    }
    schema
}

impl Document {
    /// Whether a schema describes bytes, and no JSON value.
    pub(super) fn is_binary(&self, schema: &Value) -> bool {
        self.resolve(schema).is_ok_and(|schema| {
            schema["format"] == "binary"
                || schema["type"] == "file"
                || schema.get("contentEncoding").is_none_or(|encoding| encoding == "binary")
                    && schema["contentMediaType"]
                        .as_str()
                        .is_some_and(|it| !crate::openapi::media::holds_json(it))
        })
    }

    /// Whether a form's field is a file, several files, or optionally either.
    pub(super) fn is_file(&self, schema: &Value) -> bool {
        self.holds_file(schema, DEEPEST_FILE)
    }

    fn holds_file(&self, schema: &Value, depth: usize) -> bool {
        let Ok(schema) = self.resolve(schema) else { return false };
        let branches = ["anyOf", "oneOf", "allOf"].into_iter().flat_map(|it| items(&schema[it]));
        self.is_binary(schema)
            || depth > 0
                && branches.chain(schema.get("items")).any(|it| self.holds_file(it, depth - 1))
    }

    pub(super) fn is_string(&self, schema: &Value) -> bool {
        self.resolve(schema).is_ok_and(|schema| schema["type"] == "string")
    }

    /// Whether a schema asks for something other than plain text or bytes.
    pub(super) fn is_structured(&self, schema: &Value) -> bool {
        let is_empty = schema.as_object().is_none_or(serde_json::Map::is_empty);
        !is_empty && !self.is_string(schema) && !self.is_binary(schema)
    }
}
