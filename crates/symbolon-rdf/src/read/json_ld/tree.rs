//! JSON as it was written: keys in order, repeats kept, text borrowed so that it can be located.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use crate::read::ReadError;
use crate::{Limit, LimitExceeded, Limits, Syntax};

pub(super) type Member<'t> = (Cow<'t, str>, Json<'t>);

pub(super) enum Json<'t> {
    Null,
    /// A number or a boolean.
    Scalar,
    String(Cow<'t, str>),
    Array(Vec<Json<'t>>),
    Object(Vec<Member<'t>>),
}

impl<'t> Json<'t> {
    pub fn parse(text: &'t str, limits: &Limits) -> Result<Self, ReadError> {
        let overrun = Cell::new(None);
        let mut parser = serde_json::Deserializer::from_str(text);
        let json = Seed { depth: 1, limits, overrun: &overrun }.deserialize(&mut parser);
        json.and_then(|json| parser.end().map(|()| json)).map_err(|error| {
            let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let message = error.to_string();
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            let error =
                overrun.get().map_or_else(|| ReadError::syntax(Syntax::JsonLd, cause), Into::into);
            error.at(text, offset..offset + 1)
        })
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// An object's members; nothing else has any.
    pub fn members(&self) -> &[Member<'t>] {
        match self {
            Self::Object(members) => members,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    /// An array's items, or else the value alone.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            other => std::slice::from_ref(other),
        }
    }

    /// The first key, at any depth, that its object holds twice.
    pub fn repeated_key(&self) -> Option<&str> {
        if let Self::Array(items) = self {
            return items.iter().find_map(Self::repeated_key);
        }
        let mut keys: smallvec::SmallVec<[&str; 16]> =
            self.members().iter().map(|(key, _)| &**key).collect();
        keys.sort();
        let repeat = keys.array_windows().find(|[a, b]| a == b).map(|&[_, second]| second);
        repeat.or_else(|| self.members().iter().find_map(|(_, value)| value.repeated_key()))
    }
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    depth: usize,
    limits: &'a Limits,
    /// Serde's errors are only text, so an overrun is handed back here.
    overrun: &'a Cell<Option<LimitExceeded>>,
}

impl Seed<'_> {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        self.overrun.set(self.limits.check(Limit::Nesting, self.depth).err());
        self.overrun.get().map_or(Ok(Self { depth: self.depth + 1, ..self }), |e| Err(E::custom(e)))
    }
}

impl<'t> DeserializeSeed<'t> for Seed<'_> {
    type Value = Json<'t>;

    fn deserialize<D: de::Deserializer<'t>>(self, parser: D) -> Result<Json<'t>, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'t> Visitor<'t> for Seed<'_> {
    type Value = Json<'t>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json<'t>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Json<'t>, E> {
        Ok(Json::Scalar)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Json<'t>, E> {
        Ok(Json::Scalar)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Json<'t>, E> {
        Ok(Json::Scalar)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Json<'t>, E> {
        Ok(Json::Scalar)
    }

    fn visit_borrowed_str<E>(self, text: &'t str) -> Result<Json<'t>, E> {
        Ok(Json::String(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Json<'t>, E> {
        Ok(Json::String(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut array: A) -> Result<Json<'t>, A::Error> {
        let (inner, mut items) = (self.inner()?, Vec::new());
        while let Some(item) = array.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Json::Array(items))
    }

    fn visit_map<A: MapAccess<'t>>(self, mut object: A) -> Result<Json<'t>, A::Error> {
        let (inner, mut members) = (self.inner()?, Vec::new());
        while let Some((Json::String(key), value)) = object.next_entry_seed(inner, inner)? {
            members.push((key, value));
        }
        Ok(Json::Object(members))
    }
}
