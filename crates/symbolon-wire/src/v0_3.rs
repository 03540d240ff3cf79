//! A2A 0.3 over JSON-RPC, as a translation to and from the JSON of 1.0.
//!
//! What is malformed is passed on as it is, for the reader of 1.0 to refuse.

use a2a::methods;
use serde_json::{Map, Value, json};

/// The header that activates extensions in 0.3.
pub const EXTENSIONS_HEADER: &str = "x-a2a-extensions";

/// Text and data parts have no media type in 0.3, so theirs is kept in their metadata.
const MEDIA_TYPE: &str = "mimeType";
const STATE_PREFIX: &str = "TASK_STATE_";
const ROLE_PREFIX: &str = "ROLE_";

const METHODS: [(&str, &str); 10] = [
    ("message/send", methods::SEND_MESSAGE),
    ("message/stream", methods::SEND_STREAMING_MESSAGE),
    ("tasks/get", methods::GET_TASK),
    ("tasks/cancel", methods::CANCEL_TASK),
    ("tasks/resubscribe", methods::SUBSCRIBE_TO_TASK),
    ("tasks/pushNotificationConfig/set", methods::CREATE_PUSH_CONFIG),
    ("tasks/pushNotificationConfig/get", methods::GET_PUSH_CONFIG),
    ("tasks/pushNotificationConfig/list", methods::LIST_PUSH_CONFIGS),
    ("tasks/pushNotificationConfig/delete", methods::DELETE_PUSH_CONFIG),
    ("agent/getAuthenticatedExtendedCard", methods::GET_EXTENDED_AGENT_CARD),
];

/// Each kind of result, and the member that holds it in 1.0.
const RESULTS: [(&str, &str); 4] = [
    ("task", "task"),
    ("message", "message"),
    ("status-update", "statusUpdate"),
    ("artifact-update", "artifactUpdate"),
];

type Object = Map<String, Value>;

/// Which way to translate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum To {
    Old,
    New,
}

/// Turns a JSON-RPC request of 0.3 into one of 1.0. Says whether its method is one of 0.3.
pub fn upgrade_request(call: &mut Value) -> bool {
    request(call, To::New)
}

/// Turns a JSON-RPC request of 1.0 into one of 0.3.
pub fn downgrade_request(call: &mut Value) {
    request(call, To::Old);
}

/// Turns a `result` of 0.3 into a response or an event of 1.0. A task is then under `task`.
pub fn upgrade_result(mut result: Value) -> Value {
    let kind = result.get("kind").and_then(Value::as_str);
    let kind = kind.unwrap_or(if result.get("status").is_some() { "task" } else { "message" });
    let Some((kind, member)) = RESULTS.iter().find(|(known, _)| *known == kind) else {
        return result;
    };
    translate(&mut result, kind, To::New);
    json!({ *member: result })
}

/// Turns a `result` of 1.0, a bare task included, into one of 0.3.
pub fn downgrade_result(mut result: Value) -> Value {
    let held =
        RESULTS.iter().find_map(|(kind, member)| Some((*kind, result.get_mut(member)?.take())));
    let (kind, mut result) = held.unwrap_or(("task", result));
    translate(&mut result, kind, To::Old);
    result
}

fn request(call: &mut Value, to: To) -> bool {
    let names =
        METHODS.iter().map(|&(old, new)| if to == To::New { (old, new) } else { (new, old) });
    let Some(call) = call.as_object_mut() else { return false };
    let mut names =
        names.filter(|(from, _)| call.get("method").is_some_and(|method| method == from));
    let Some((_, method)) = names.next() else { return false };
    call.insert("method".into(), method.into());
    let Some(params) = object(call, "params") else { return true };
    params.retain(|name, _| {
        ["id", "historyLength", "message", "configuration", "metadata"].contains(&&**name)
    });
    match params.get_mut("message") {
        Some(message) => translate(message, "message", to),
        None => drop(params.remove("metadata")),
    }
    if let Some(configuration) = object(params, "configuration") {
        if to == To::Old {
            let returns_at_once = configuration.remove("returnImmediately") == Some(true.into());
            configuration.insert("blocking".into(), (!returns_at_once).into());
        } else {
            let returns_at_once = configuration.remove("blocking") == Some(false.into());
            configuration.insert("returnImmediately".into(), returns_at_once.into());
            // It is refused in any case, so only its presence matters.
            if configuration.remove("pushNotificationConfig").is_some_and(|it| !it.is_null()) {
                configuration.insert("taskPushNotificationConfig".into(), json!({}));
            }
        }
    }
    true
}

/// Translates a message, a task, an event or an artifact, and all that it holds.
fn translate(json: &mut Value, kind: &str, to: To) {
    let Some(members) = json.as_object_mut() else { return };
    members.retain(|name, value| name != "kind" && name != "final" && !value.is_null());
    rename_value(members.get_mut("role"), ROLE_PREFIX, to);
    each(members.get_mut("parts")).filter_map(Value::as_object_mut).for_each(|part| match to {
        To::Old => downgrade_part(part),
        To::New => upgrade_part(part),
    });
    each(members.get_mut("history")).for_each(|message| translate(message, "message", to));
    each(members.get_mut("artifacts")).for_each(|artifact| translate(artifact, "artifact", to));
    members
        .get_mut("artifact")
        .into_iter()
        .for_each(|artifact| translate(artifact, "artifact", to));
    let mut is_final = false;
    if let Some(status) = object(members, "status") {
        rename_value(status.get_mut("state"), STATE_PREFIX, to);
        status.get_mut("message").into_iter().for_each(|message| translate(message, "message", to));
        is_final =
            status.get("state").is_some_and(|state| state != "submitted" && state != "working");
    }
    if to == To::Old && kind != "artifact" {
        members.insert("kind".into(), kind.into());
        members.extend((kind == "status-update").then(|| ("final".into(), is_final.into())));
    }
}

/// `TASK_STATE_INPUT_REQUIRED` is `input-required` in 0.3, and `ROLE_USER` is `user`.
fn rename_value(value: Option<&mut Value>, prefix: &str, to: To) {
    let Some(Value::String(name)) = value else { return };
    *name = match (to, name.strip_prefix(prefix)) {
        (To::Old, Some("UNSPECIFIED")) => "unknown".to_owned(),
        (To::Old, Some(rest)) => rest.to_lowercase().replace('_', "-"),
        (To::New, None) if name == "unknown" => format!("{prefix}UNSPECIFIED"),
        (To::New, None) => format!("{prefix}{}", name.to_uppercase().replace('-', "_")),
        _ => return,
    };
}

fn upgrade_part(part: &mut Object) {
    part.remove("kind");
    if let Some(Value::Object(mut file)) = part.remove("file") {
        move_members(&mut file, part, To::New);
    } else if let Some(media_type) = object(part, "metadata").and_then(|it| it.remove(MEDIA_TYPE)) {
        part.insert("mediaType".into(), media_type);
    }
}

fn downgrade_part(part: &mut Object) {
    let kind = ["text", "data"].into_iter().find(|kind| part.contains_key(*kind));
    if kind.is_none() {
        let mut file = Object::new();
        move_members(part, &mut file, To::Old);
        part.insert("file".into(), file.into());
    } else if let Some(media_type) = part.remove("mediaType")
        && let Value::Object(metadata) = part.entry("metadata").or_insert(json!({}))
    {
        metadata.insert(MEDIA_TYPE.into(), media_type);
    }
    // The data of 0.3 is always an object.
    if let Some(data) = part.get_mut("data").filter(|data| !data.is_object()) {
        *data = json!({ "value": data.take() });
    }
    part.remove("filename");
    part.insert("kind".into(), kind.unwrap_or("file").into());
}

/// Moves what a file of 0.3 holds to or from its part.
fn move_members(from: &mut Object, into: &mut Object, to: To) {
    for (old, new) in
        [("bytes", "raw"), ("uri", "url"), (MEDIA_TYPE, "mediaType"), ("name", "filename")]
    {
        let (name, renamed) = if to == To::New { (old, new) } else { (new, old) };
        let value = from.remove(name).filter(|value| !value.is_null());
        into.extend(value.map(|value| (renamed.to_owned(), value)));
    }
}

fn object<'a>(members: &'a mut Object, name: &str) -> Option<&'a mut Object> {
    members.get_mut(name)?.as_object_mut()
}

fn each(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    list.and_then(Value::as_array_mut).into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_goes_down_and_comes_back_whole() {
        let parts = json!([
            {"text": "[] a <urn:a> .", "mediaType": "text/turtle", "metadata": {"a": 1}},
            {"raw": "AP8=", "mediaType": "image/png", "filename": "a.png"},
        ]);
        let message = json!({"messageId": "m", "role": "ROLE_AGENT", "parts": parts});
        let status = json!({"state": "TASK_STATE_INPUT_REQUIRED", "message": message});
        let new = json!({"statusUpdate": {"taskId": "t", "contextId": "c", "status": status}});

        let old = downgrade_result(new.clone());
        assert_eq!((&old["kind"], &old["final"]), (&json!("status-update"), &json!(true)));
        assert_eq!(old["status"]["state"], "input-required");
        let file = json!({"bytes": "AP8=", "mimeType": "image/png", "name": "a.png"});
        assert_eq!(old["status"]["message"]["parts"][1], json!({"kind": "file", "file": file}));
        assert_eq!(upgrade_result(old), new);
    }
}
