//! JSON in which no object has a key twice. Parsers differ on which value wins, so such a reply
//! has two readings.

use std::cell::RefCell;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use symbolon_rdf::{Budget, Limit, LimitExceeded, Limits};

/// An object takes at least as much memory as this many more values.
const OBJECT_VALUES: u64 = 4;

/// Why there is no value.
pub(super) enum Unread {
    Limit(LimitExceeded),
    Syntax(String),
}

pub(super) fn parse(text: &str, limits: &Limits) -> Result<Value, Unread> {
    let values = RefCell::new(Budget::new(Limit::DataValues, limits.get(Limit::DataValues) as u64));
    let mut parser = serde_json::Deserializer::from_str(text);
    let parsed = Unique(&values).deserialize(&mut parser);
    let parsed = parsed.and_then(|value| parser.end().map(|()| value));
    values.borrow_mut().spend(0).map_err(Unread::Limit)?;
    parsed.map_err(|error| Unread::Syntax(error.to_string()))
}

/// Reads a value, and counts it.
#[derive(Clone, Copy)]
struct Unique<'a>(&'a RefCell<Budget>);

impl<'de> DeserializeSeed<'de> for Unique<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.0.borrow_mut().spend(1).map_err(D::Error::custom)?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Unique<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = access.next_element_seed(self)? {
            members.push(member);
        }
        Ok(members.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut members = Map::new();
        self.0.borrow_mut().spend(OBJECT_VALUES).map_err(A::Error::custom)?;
        while let Some(key) = access.next_key::<String>()? {
            if members.contains_key(&key) {
                return Err(A::Error::custom(format!("the key {key:?} appears twice")));
            }
            members.insert(key, access.next_value_seed(self)?);
        }
        Ok(members.into())
    }
}
