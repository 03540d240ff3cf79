//! JSON values whose numbers keep every digit.

use std::collections::BTreeMap;
use std::fmt;

use json_event_parser::{JsonEvent, SliceJsonParser};
use serde_json::Value;
use symbolon_rdf::{Limit, Limits};

use super::pointer::Pointer;
use crate::GateError;
use crate::analysis::Bounded;

/// Beyond this, a reader of doubles may already have rounded an integer.
const EXACT: f64 = (1_u64 << 53) as f64;

pub(super) type Members = BTreeMap<String, Json>;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Json {
    Null,
    Bool(bool),
    Number(String),
    /// A number whose last digits another reader may have lost.
    Rounded(String),
    String(String),
    Array(Vec<Json>),
    Object(Members),
}

impl Json {
    /// Refuses a repeated key, since readers differ on which of its values counts.
    pub fn parse(text: &str, limits: &Limits) -> Result<Self, GateError> {
        let parser = SliceJsonParser::new(text.as_bytes());
        let mut reader = Reader { parser, limits, pointer: Pointer::default() };
        let first = reader.next()?;
        let value = reader.value(first)?;
        reader.next().map(|_end| value)
    }

    pub fn from_value(value: &Value, limits: &Limits, depth: usize) -> Bounded<Self> {
        limits.check(Limit::Nesting, depth)?;
        let inner = |value| Self::from_value(value, limits, depth + 1);
        Ok(match value {
            Value::Array(values) => Self::Array(values.iter().map(inner).collect::<Bounded<_>>()?),
            Value::Object(members) => {
                let members = members.iter().map(|(key, value)| Ok((key.clone(), inner(value)?)));
                Self::Object(members.collect::<Bounded<_>>()?)
            }
            scalar => Self::from_scalar(scalar),
        })
    }

    pub fn from_scalar(value: &Value) -> Self {
        match value {
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number)
                if number.is_f64() && number.as_f64().is_some_and(|it| it.abs() >= EXACT) =>
            {
                Self::Rounded(number.to_string())
            }
            Value::Number(number) => Self::Number(number.to_string()),
            Value::String(text) => Self::String(text.clone()),
            _ => Self::Null,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The digits, if it is a number.
    pub fn as_number(&self) -> Option<&str> {
        if let Self::Number(text) | Self::Rounded(text) = self { Some(text) } else { None }
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Number(text) | Self::Rounded(text) => f.write_str(text),
            Self::String(text) => write!(f, "{}", Value::from(text.as_str())),
            Self::Array(values) => {
                f.write_str("[")?;
                for (index, value) in values.iter().enumerate() {
                    write!(f, "{}{value}", comma(index))?;
                }
                f.write_str("]")
            }
            Self::Object(members) => {
                f.write_str("{")?;
                for (index, (key, value)) in members.iter().enumerate() {
                    write!(f, "{}{}:{value}", comma(index), Value::from(key.as_str()))?;
                }
                f.write_str("}")
            }
        }
    }
}

struct Reader<'a> {
    parser: SliceJsonParser<'a>,
    limits: &'a Limits,
    pointer: Pointer,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<JsonEvent<'a>, GateError> {
        let event = self.parser.parse_next();
        event.map_err(|error| GateError::NotJson(error.to_string()))
    }

    fn value(&mut self, first: JsonEvent<'a>) -> Result<Json, GateError> {
        self.limits.check(Limit::Nesting, self.pointer.depth())?;
        Ok(match first {
            JsonEvent::Null => Json::Null,
            JsonEvent::Boolean(flag) => Json::Bool(flag),
            JsonEvent::Number(text) => Json::Number(text.into_owned()),
            JsonEvent::String(text) => Json::String(text.into_owned()),
            JsonEvent::StartArray => Json::Array(self.array()?),
            JsonEvent::StartObject => Json::Object(self.object()?),
            _ => return Err(GateError::NotJson("a value is missing".into())),
        })
    }

    fn array(&mut self) -> Result<Vec<Json>, GateError> {
        let mut values = Vec::new();
        loop {
            let event = self.next()?;
            if event == JsonEvent::EndArray {
                return Ok(values);
            }
            self.pointer.push(values.len());
            values.push(self.value(event)?);
            self.pointer.pop();
        }
    }

    fn object(&mut self) -> Result<Members, GateError> {
        let mut members = Members::new();
        while let JsonEvent::ObjectKey(key) = self.next()? {
            self.pointer.push(&key);
            let event = self.next()?;
            if members.insert(key.into_owned(), self.value(event)?).is_some() {
                return Err(self.pointer.unfit("is given twice").into());
            }
            self.pointer.pop();
        }
        Ok(members)
    }
}
