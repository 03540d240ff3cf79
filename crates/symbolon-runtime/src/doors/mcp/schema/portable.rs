//! Leaving out what an SDK would fail on, or would judge more strictly than the gate.

use rmcp::model::JsonObject;
use serde_json::Value;

use super::{pattern, visit};

/// The formats that the gate checks. The JavaScript SDK checks many more.
const CHECKED_FORMATS: [&str; 3] = ["date", "date-time", "uuid"];
/// Keywords under which a schema that accepts more makes the whole accept less.
const INVERTING: [&str; 5] = ["not", "if", "then", "else", "maxContains"];

/// A request's schema, as a host can compile it, without the properties that only replies have.
pub(super) fn request(mut schema: Value) -> Value {
    visit(&mut schema, &mut |schema| {
        if let Some(Value::Object(properties)) = schema.get_mut("properties") {
            properties.retain(|_, it| !(it["readOnly"] == true && it.get("not").is_some()));
        }
    });
    relax(schema, |_| false)
}

/// A reply's schema, which accepts all that the reply gate does. An SDK that refused a result
/// would hide from its caller that the action ran.
pub(super) fn reply(schema: Value, unchecked: &[String]) -> Value {
    relax(schema, |schema| {
        let before = schema.len();
        let is_tuple = schema.contains_key("prefixItems");
        schema.retain(|keyword, value| match keyword.as_str() {
            "format" => CHECKED_FORMATS.iter().any(|format| value == format),
            // It stands where a constraint has been left out.
            "$comment" => false,
            // A validator of draft 7 applies it to the tuple's own items too.
            "items" => !is_tuple,
            keyword => !unchecked.iter().any(|it| it == keyword),
        });
        schema.len() < before
    })
}

/// `drop_more` says whether it dropped a constraint.
fn relax(mut root: Value, drop_more: impl Fn(&mut JsonObject) -> bool) -> Value {
    let mut is_relaxed = false;
    visit(&mut root, &mut |schema| {
        let had_patterns = schema.contains_key("patternProperties");
        is_relaxed |= drop_more(schema) | mend_patterns(schema);
        if had_patterns && !schema.contains_key("patternProperties") {
            schema.remove("additionalProperties");
        }
        if schema.get("enum").and_then(Value::as_array).is_some_and(Vec::is_empty) {
            is_relaxed |= schema.remove("enum").is_some();
        }
    });
    if is_relaxed {
        visit(&mut root, &mut |schema| {
            schema.retain(|keyword, _| {
                !INVERTING.contains(&&**keyword) && !keyword.starts_with("unevaluated")
            });
            // Two alternatives may now accept the same value.
            if let Some(alternatives) = schema.remove("oneOf") {
                schema.entry("anyOf").or_insert(alternatives);
            }
        });
    }
    root
}

/// Says whether it dropped one.
fn mend_patterns(schema: &mut JsonObject) -> bool {
    let before = schema.len();
    if let Some(Value::String(own)) = schema.remove("pattern")
        && let Some(portable) = pattern::portable(&own)
    {
        schema.insert("pattern".into(), portable.into());
    }
    if let Some(Value::Object(own)) = schema.remove("patternProperties") {
        let mended = own.into_iter().map(|(key, value)| Some((pattern::portable(&key)?, value)));
        if let Some(mended) = mended.collect::<Option<JsonObject>>() {
            schema.insert("patternProperties".into(), mended.into());
        }
    }
    schema.len() < before
}
