//! YAML as the JSON that it stands for.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

use super::DocumentError;

/// This is ten times what a document of several megabytes has.
const MOST_NODES: usize = 5_000_000;

pub(super) fn parse(text: &str) -> Result<Value, DocumentError> {
    // These read a document as YAML 1.2 does, which OpenAPI asks for: `no` and `1_0` are strings.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        allow_numeric_underscores: false,
        leading_zero_numbers_as_strings: true,
        null_as_string: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        duplicate_keys: DuplicateKeyPolicy::Error,
        ignore_binary_tag_for_string: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_nodes: MOST_NODES,
            max_events: 2 * MOST_NODES,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_str_with_options(text, options)
        .map(|Node(value)| value)
        .map_err(|error| DocumentError::new(format!("not valid YAML: {error}")))
}

/// A value that is read as [`Value`] is, except that an integer beyond 64 bits is rounded, as it
/// is in a JSON document, and not refused.
struct Node(Value);

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor).map(Self)
    }
}

struct NodeVisitor;

macro_rules! visit_scalars {
    ($($method:ident($type:ty $(as $nearest:ty)?)),*) => {$(
        fn $method<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(Value::from(scalar $(as $nearest)?))
        }
    )*};
}

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    visit_scalars! {
        visit_bool(bool), visit_str(&str), visit_f64(f64), visit_i64(i64), visit_u64(u64),
        visit_i128(i128 as f64), visit_u128(u128 as f64)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Node(item)) = sequence.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut mapping: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        while let Some((key, Node(value))) = mapping.next_entry()? {
            members.insert(key, value);
        }
        Ok(members.into())
    }
}
