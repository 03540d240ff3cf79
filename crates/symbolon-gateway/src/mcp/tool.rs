//! A tool, as its server lists it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use symbolon_rdf::Digest;

#[derive(Clone)]
pub(super) struct Tool {
    /// It is empty if the server gave none.
    pub name: String,
    /// The whole entry, or why it cannot be read.
    pub definition: Result<Value, String>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

impl Tool {
    /// Each entry is read by itself, so that a bad one costs only its own tool.
    pub fn read(entry: &RawValue) -> Self {
        let name = serde_json::from_str(entry.get()).map(|Named { name }| name).unwrap_or_default();
        let definition = serde_json::from_str(entry.get());
        Self { name, definition: definition.map_err(|error| format!("it cannot be read: {error}")) }
    }

    /// The member at a JSON Pointer, unless it is absent or null.
    pub fn get(&self, pointer: &str) -> Option<&Value> {
        self.definition.as_ref().ok()?.pointer(pointer).filter(|value| !value.is_null())
    }

    pub fn title(&self) -> Option<&str> {
        self.get("/title").or_else(|| self.get("/annotations/title"))?.as_str()
    }

    pub fn description(&self) -> Option<&str> {
        self.get("/description")?.as_str()
    }

    pub fn is_read_only(&self) -> bool {
        self.get("/annotations/readOnlyHint") == Some(&Value::Bool(true))
    }

    /// The hash of all that an import takes from the tool. Folders store it, so it must not change.
    pub fn digest(&self) -> Digest {
        let mut taken = json!([
            self.name,
            self.title(),
            self.description(),
            self.get("/inputSchema"),
            self.get("/outputSchema"),
            self.is_read_only(),
        ]);
        taken.sort_all_objects();
        Digest::of_bytes(taken.to_string())
    }

    /// The arguments that the schema marks `x-mcp-header`, which HTTP repeats in headers.
    pub fn argument_headers(&self, arguments: &RawValue) -> Vec<(String, String)> {
        let mut headers = Vec::new();
        let mut pending = Vec::from_iter(self.get("/inputSchema").map(|it| (it, arguments)));
        while let Some((schema, value)) = pending.pop() {
            if let Some(header) = schema["x-mcp-header"].as_str() {
                if value.get() != "null" {
                    let text = serde_json::from_str(value.get());
                    let text = text.unwrap_or_else(|_| value.get().to_owned());
                    headers.push((format!("mcp-param-{header}"), text));
                }
            } else if let Some(properties) = schema["properties"].as_object() {
                let members: BTreeMap<String, &RawValue> =
                    serde_json::from_str(value.get()).unwrap_or_default();
                for (name, value) in members {
                    pending.extend(properties.get(&name).map(|schema| (schema, value)));
                }
            }
        }
        headers
    }
}
