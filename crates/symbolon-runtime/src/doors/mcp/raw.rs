//! JSON that stays text, since a `Value` rounds long numbers and hides a repeated key.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::{RawValue, to_raw_value};

pub(super) type Raw = Box<RawValue>;

/// An object's members, sorted by key, each value as it was written. A repeated key is refused.
#[derive(Debug, Default, Serialize)]
pub(super) struct Members(pub BTreeMap<String, Raw>);

impl Members {
    pub fn parse(json: &RawValue) -> serde_json::Result<Self> {
        serde_json::from_str(json.get())
    }

    /// A member, if it is there and of this type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.0.get(key)?.get()).ok()
    }

    /// Takes a member out. One that is `null` counts as absent.
    pub fn take(&mut self, key: &str) -> Option<Raw> {
        self.0.remove(key).filter(|value| value.get() != "null")
    }

    /// Takes out a member that is an object. One that is absent has no members.
    pub fn take_object(&mut self, key: &str) -> serde_json::Result<Self> {
        self.take(key).map_or_else(|| Ok(Self::default()), |value| Self::parse(&value))
    }

    /// Sets a member, unless the value is `null`.
    pub fn set(&mut self, key: &str, value: impl Serialize) {
        let value = raw(&value);
        if value.get() != "null" {
            self.0.insert(key.to_owned(), value);
        }
    }
}

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor)
    }
}

struct MembersVisitor;

impl<'de> Visitor<'de> for MembersVisitor {
    type Value = Members;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Members, A::Error> {
        let mut members = BTreeMap::new();
        while let Some((key, value)) = map.next_entry::<String, Raw>()? {
            if members.contains_key(&key) {
                return Err(de::Error::custom(format_args!("the key {key:?} is repeated")));
            }
            members.insert(key, value);
        }
        Ok(Members(members))
    }
}

/// A value as JSON text. Only a map whose keys are not strings could fail, and this door has none.
pub(super) fn raw(value: &impl Serialize) -> Raw {
    to_raw_value(value).unwrap_or_default()
}

/// The JSON without its layout, as a message over stdio is one line; or `None` if it is not JSON.
pub(super) fn compact(text: &str) -> Option<Raw> {
    let json: &RawValue = serde_json::from_str(text).ok()?;
    let (mut in_string, mut is_escaped) = (false, false);
    let mut compacted = json.get().to_owned();
    compacted.retain(|character| {
        in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        in_string || !character.is_ascii_whitespace()
    });
    RawValue::from_string(compacted).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn compacting_drops_layout_and_nothing_else() {
        let text = "{\r\n \"a b\": [ 1.10 , \"\\\" \\\\\" ,\t\"c d\" ]\n}\n";
        assert_eq!(compact(text).unwrap().get(), r#"{"a b":[1.10,"\" \\","c d"]}"#);
        assert!(compact("1 2").is_none());
    }
}
