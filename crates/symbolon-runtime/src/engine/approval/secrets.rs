//! Masking the values that a request's schema marks `writeOnly`, or of the format `password`.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;
use serde_json::value::RawValue;

const MASK: &str = r#""(secret)""#;

/// The JSON with every member masked whose name any secret has. So it may mask too much, never
/// too little.
pub(super) fn masked(json: &str, schema: &Value) -> String {
    if is_secret(schema, schema) {
        return MASK.to_owned();
    }
    let (mut names, mut pending) = (HashSet::new(), vec![schema]);
    while let Some(next) = pending.pop() {
        let properties = next["properties"].as_object().into_iter().flatten();
        names.extend(properties.filter(|(_, it)| is_secret(it, schema)).map(|(name, _)| &**name));
        pending.extend(next.as_object().into_iter().flat_map(|members| members.values()));
        pending.extend(next.as_array().into_iter().flatten());
    }
    mask(json, &names)
}

/// Whether a value of this schema is a secret, or holds one that has no property's name.
fn is_secret(schema: &Value, root: &Value) -> bool {
    let (mut followed, mut pending) = (HashSet::new(), vec![schema]);
    while let Some(next) = pending.pop() {
        if next["writeOnly"] == true || next["format"] == "password" {
            return true;
        }
        let reference = next["$ref"].as_str().filter(|reference| followed.insert(*reference));
        pending.extend(reference.and_then(|it| root.pointer(it.strip_prefix('#')?)));
        let members = next.as_object().into_iter().flatten();
        let unnamed = members.filter(|(keyword, _)| !matches!(&***keyword, "properties" | "$defs"));
        pending.extend(unnamed.map(|(_, value)| value));
        pending.extend(next.as_array().into_iter().flatten());
    }
    false
}

/// Values stay text, so that no number is rounded. The gate has bounded the depth.
fn mask(json: &str, names: &HashSet<&str>) -> String {
    let parts = match json.trim_start().as_bytes().first() {
        Some(b'{') => serde_json::from_str::<BTreeMap<String, &RawValue>>(json).map(|members| {
            let members = members.into_iter().map(|(name, value)| {
                let is_secret = names.contains(name.as_str());
                let value = if is_secret { MASK.to_owned() } else { mask(value.get(), names) };
                format!("{}:{value}", Value::String(name))
            });
            ('{', members.collect::<Vec<_>>(), '}')
        }),
        Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(json)
            .map(|items| ('[', items.iter().map(|it| mask(it.get(), names)).collect(), ']')),
        _ => return json.to_owned(),
    };
    parts.map_or(MASK.to_owned(), |(open, all, close)| format!("{open}{}{close}", all.join(",")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_are_masked_wherever_the_schema_puts_them() {
        let schema = json!({
            "properties": {
                "users": {"items": {"$ref": "#/$defs/User"}},
                "keys": {"additionalProperties": {"anyOf": [{"$ref": "#/$defs/Key"}]}},
            },
            "$defs": {
                "User": {"properties": {"pin": {"writeOnly": true}, "boss": {"$ref": "#/$defs/User"}}},
                "Key": {"format": "password"},
            },
        });
        let json = r#"{"keys":{"a":"k"},"users":[{"boss":{"pin":1},"id":9007199254740993.10}]}"#;
        assert_eq!(
            masked(json, &schema),
            r#"{"keys":"(secret)","users":[{"boss":{"pin":"(secret)"},"id":9007199254740993.10}]}"#
        );
        assert_eq!(masked(r#""k""#, &json!({"format": "password"})), MASK);
    }
}
