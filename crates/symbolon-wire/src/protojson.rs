//! Reading an agent's answers, which A2A writes in ProtoJSON.
//!
//! ProtoJSON leaves out defaults, and allows a field's name in snake case, an enum by its number
//! and either alphabet of base64. The SDK's types read one spelling, and its own converter needs
//! gRPC, so answers are brought to that spelling here.

use a2a::{SendMessageResponse, StreamResponse, Task};
use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// The largest whole number that a double holds exactly.
const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;

/// The type of a field.
#[derive(Clone, Copy)]
enum Type {
    /// It is read as it is, and may be absent.
    Optional,
    /// A string that is empty if it is absent.
    Text,
    Bytes,
    /// Any JSON, whose numbers have travelled as doubles.
    Json,
    /// An enum with these names, in the order of their numbers.
    Enum(&'static [&'static str]),
    Message(Fields),
    Repeated(Fields),
}

/// The fields of a message: each one's name in JSON, its name in the proto file, and its type.
type Fields = &'static [(&'static str, &'static str, Type)];

const ROLES: &[&str] = &["ROLE_UNSPECIFIED", "ROLE_USER", "ROLE_AGENT"];
const STATES: &[&str] = &[
    "TASK_STATE_UNSPECIFIED",
    "TASK_STATE_SUBMITTED",
    "TASK_STATE_WORKING",
    "TASK_STATE_COMPLETED",
    "TASK_STATE_FAILED",
    "TASK_STATE_CANCELED",
    "TASK_STATE_INPUT_REQUIRED",
    "TASK_STATE_REJECTED",
    "TASK_STATE_AUTH_REQUIRED",
];

const PART: Fields = &[
    ("raw", "raw", Type::Bytes),
    ("data", "data", Type::Json),
    ("mediaType", "media_type", Type::Optional),
    ("metadata", "metadata", Type::Json),
];
const MESSAGE: Fields = &[
    ("messageId", "message_id", Type::Text),
    ("contextId", "context_id", Type::Optional),
    ("taskId", "task_id", Type::Optional),
    ("role", "role", Type::Enum(ROLES)),
    ("parts", "parts", Type::Repeated(PART)),
    ("metadata", "metadata", Type::Json),
];
const ARTIFACT: Fields = &[
    ("artifactId", "artifact_id", Type::Text),
    ("parts", "parts", Type::Repeated(PART)),
    ("metadata", "metadata", Type::Json),
];
const STATUS: Fields =
    &[("state", "state", Type::Enum(STATES)), ("message", "message", Type::Message(MESSAGE))];
const TASK: Fields = &[
    ("id", "id", Type::Text),
    ("contextId", "context_id", Type::Text),
    ("status", "status", Type::Message(STATUS)),
    ("artifacts", "artifacts", Type::Repeated(ARTIFACT)),
    ("history", "history", Type::Repeated(MESSAGE)),
    ("metadata", "metadata", Type::Json),
];
const UPDATE: Fields = &[
    ("taskId", "task_id", Type::Text),
    ("contextId", "context_id", Type::Text),
    ("status", "status", Type::Message(STATUS)),
    ("artifact", "artifact", Type::Message(ARTIFACT)),
    ("lastChunk", "last_chunk", Type::Optional),
    ("metadata", "metadata", Type::Json),
];
const RESPONSE: Fields = &[
    ("task", "task", Type::Message(TASK)),
    ("message", "message", Type::Message(MESSAGE)),
    ("statusUpdate", "status_update", Type::Message(UPDATE)),
    ("artifactUpdate", "artifact_update", Type::Message(UPDATE)),
];

/// Reads the result of `SendMessage`.
pub fn response(json: Value) -> serde_json::Result<SendMessageResponse> {
    read(json, RESPONSE)
}

/// Reads one event of a stream.
pub fn event(json: Value) -> serde_json::Result<StreamResponse> {
    read(json, RESPONSE)
}

/// Reads the result of `GetTask` or `CancelTask`.
pub fn task(json: Value) -> serde_json::Result<Task> {
    read(json, TASK)
}

fn read<T: DeserializeOwned>(mut json: Value, fields: Fields) -> serde_json::Result<T> {
    normalize(&mut json, fields);
    serde_json::from_value(json)
}

/// Whatever is malformed is left as it is, for the SDK's type to refuse.
fn normalize(json: &mut Value, fields: Fields) {
    let Some(members) = json.as_object_mut() else { return };
    for &(name, proto_name, kind) in fields {
        let value = match take(members, name).or_else(|| take(members, proto_name)) {
            Some(value) => Some(spelled(value, kind)),
            None => default(kind),
        };
        members.extend(value.map(|value| (name.to_owned(), value)));
    }
}

/// Null stands for a field's default, except in `data`, where it is a value.
fn take(members: &mut Map<String, Value>, name: &str) -> Option<Value> {
    members.remove(name).filter(|value| !value.is_null() || name == "data")
}

fn default(kind: Type) -> Option<Value> {
    match kind {
        Type::Text => Some("".into()),
        Type::Enum(names) => names.first().map(|&name| name.into()),
        Type::Repeated(_) => Some(Value::Array(Vec::new())),
        Type::Optional | Type::Bytes | Type::Json | Type::Message(_) => None,
    }
}

fn spelled(mut value: Value, kind: Type) -> Value {
    match (kind, &mut value) {
        (Type::Message(fields), message) => normalize(message, fields),
        (Type::Repeated(fields), Value::Array(items)) => {
            items.iter_mut().for_each(|item| normalize(item, fields));
        }
        (Type::Json, json) => restore_integers(json),
        (Type::Enum(names), Value::Number(number)) => {
            let name = number.as_u64().and_then(|index| names.get(usize::try_from(index).ok()?));
            return name.map_or(value, |&name| name.into());
        }
        (Type::Bytes, Value::String(text)) if text.contains(['-', '_']) || text.len() % 4 != 0 => {
            let standard = text.trim_end_matches('=').replace('-', "+").replace('_', "/");
            if let Ok(bytes) = BASE64_STANDARD_NO_PAD.decode(standard) {
                *text = BASE64_STANDARD.encode(bytes);
            }
        }
        _ => {}
    }
    value
}

/// Writes each whole double as an integer. An SDK writes 42 as `42.0`, since a
/// `google.protobuf.Value` has only doubles.
pub fn restore_integers(json: &mut Value) {
    match json {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(members) => members.values_mut().for_each(restore_integers),
        Value::Number(number) if number.is_f64() => {
            let is_whole = |double: &f64| double.fract() == 0.0 && double.abs() <= LARGEST_EXACT;
            if let Some(whole) = number.as_f64().filter(is_whole) {
                *json = (whole as i64).into();
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_spelling_of_a_task_reads_alike() {
        let usual = json!({"task": {
            "id": "t", "contextId": "", "status": {"state": "TASK_STATE_COMPLETED"},
            "artifacts": [{"artifactId": "a", "parts": [
                {"raw": "+/8=", "mediaType": "image/png"}, {"data": {"n": 42, "x": 0.5}},
            ]}],
        }});
        let other = json!({"message": null, "task": {
            "id": "t", "status": {"state": 3, "message": null},
            "artifacts": [{"artifact_id": "a", "parts": [
                {"raw": "-_8", "media_type": "image/png"}, {"data": {"n": 42.0, "x": 0.5}},
            ]}],
        }});
        assert_eq!(response(other).unwrap(), response(usual).unwrap());
    }

    #[test]
    fn a_state_that_a2a_does_not_have_is_an_error() {
        for state in [json!(99), json!("DONE"), json!(-1)] {
            assert!(task(json!({"id": "t", "status": {"state": state}})).is_err());
        }
    }
}
