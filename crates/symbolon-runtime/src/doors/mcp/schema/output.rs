//! A tool's `outputSchema`. The SDKs refuse a result that has no structured content to fit it, and
//! one of them checks errors too, so it has room for every result that the tool can give.

use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::super::names::unused;
use super::{ANNOTATIONS, Split, into_object, portable};

/// How the replies of a protocol from JSON Schema are shown as structured content.
pub(in super::super) struct JsonOutput {
    /// Whether the reply goes under [`RESULT`](Self::RESULT), or `None` if no schema says, so
    /// that any reply but an object does.
    pub is_wrapped: Option<bool>,
    /// The one member of a result that is not a whole reply.
    pub notice: String,
    /// The keys that the reply's own schema describes, which an error's fields must not use.
    pub reserved: Vec<String>,
}

impl JsonOutput {
    pub const RESULT: &str = "result";

    /// Also gives the schema to show, if the protocol has one for its replies.
    pub fn new(reply: Option<Value>, unchecked: &[String]) -> (Self, Option<JsonObject>) {
        let mut output = Self { is_wrapped: None, notice: "notice".into(), reserved: Vec::new() };
        let Some(reply) = reply else { return (output, None) };
        let split = Split::new(portable::reply(reply, unchecked));
        let is_wrapped = split.is_object() != Some(true);
        let mut whole = into_object(match is_wrapped {
            true => json!({"properties": {Self::RESULT: split.body}, "required": [Self::RESULT]}),
            false => split.body.clone(),
        });
        // The properties stay at the root, where hosts look. All else holds only of a whole reply.
        let properties = whole.remove("properties").map(into_object).unwrap_or_default();
        let properties: JsonObject =
            properties.into_iter().map(|(key, it)| (key, into_object(it).into())).collect();
        if whole.contains_key("additionalProperties") || whole.contains_key("unevaluatedProperties")
        {
            let known = properties.keys().map(|key| (key.clone(), json!({})));
            whole.insert("properties".into(), known.collect());
        }
        whole.remove("type");
        output.is_wrapped = Some(is_wrapped);
        output.notice = unused(&output.notice, |name| properties.contains_key(name));
        output.reserved = properties.keys().cloned().collect();
        let mut root = json!({"type": "object", "properties": properties});
        for (keyword, value) in ANNOTATIONS.iter().filter_map(|it| whole.remove_entry(*it)) {
            root[keyword] = value;
        }
        let mut forms = vec![whole.into(), only_with(&output.notice, "No whole reply, and why.")];
        forms.extend(output.has_room_for("error").then(|| only_with("error", "A refusal.")));
        root["anyOf"] = forms.into();
        (output, Some(split.rooted(root)))
    }

    pub fn has_room_for(&self, key: &str) -> bool {
        !self.reserved.iter().any(|reserved| reserved == key)
    }
}

fn only_with(key: &str, description: &str) -> Value {
    json!({"properties": {key: {"type": "object", "description": description}}, "required": [key]})
}

/// The fields of a hand-written protocol's result. `reply` is the schema of its data as JSON.
pub(in super::super) fn fields_schema(reply: Option<Value>) -> JsonObject {
    let (text, texts) =
        (json!({"type": "string"}), json!({"type": "array", "items": {"type": "string"}}));
    let mut root = json!({"type": "object", "properties": {
        "summary": text, "values": texts, "warnings": texts, "protocolHash": text, "receipt": text,
        "content": text, "mediaType": text, "reply": text, "version": text,
        "conforms": {"type": "boolean"}, "truncated": {"type": "boolean"},
        "error": {"type": "object"}, "results": {"type": "array"},
    }});
    let Some(reply) = reply else { return into_object(root) };
    let split = Split::new(portable::reply(reply, &[]));
    root["properties"]["json"] = into_object(split.body.clone()).into();
    split.rooted(root)
}
