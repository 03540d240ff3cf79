//! JSON as it was written, with the place of each key and value.

use std::borrow::Cow;
use std::ops::Range;

use json_event_parser::{JsonEvent, LowLevelJsonParser};
use json_ld_syntax::{Number, Value};
use smallvec::SmallVec;

use crate::read::ReadError;
use crate::{Limit, LimitExceeded, Limits, Syntax};

/// An object takes the processor as much memory as this many other values.
const OBJECT_VALUES: usize = 5;

pub(super) struct Json<'t> {
    pub kind: Kind<'t>,
    pub span: Range<usize>,
}

pub(super) enum Kind<'t> {
    Null,
    Boolean(bool),
    Number(&'t Number),
    String(Cow<'t, str>),
    Array(Box<[Json<'t>]>),
    Object(Box<[Member<'t>]>),
}

pub(super) struct Member<'t> {
    pub key: Cow<'t, str>,
    /// The place of the key.
    pub span: Range<usize>,
    pub value: Json<'t>,
}

/// A whole JSON text.
pub(super) struct Tree<'t> {
    pub root: Json<'t>,
    /// The most objects and arrays that lie within one another.
    pub depth: usize,
    /// Each key that its object already had, and its place. The tree has only the last value.
    pub repeats: Vec<(Cow<'t, str>, Range<usize>)>,
}

impl<'t> Tree<'t> {
    pub fn parse(text: &'t str, limits: &Limits) -> Result<Self, ReadError> {
        let events = LowLevelJsonParser::new();
        let (span, depth, values, repeats) = Default::default();
        let mut parser = Parser { events, text, limits, span, depth, values, repeats };
        let first = parser.next()?;
        let root = parser.value(first, 1)?;
        // Anything but the end of the text is an error here.
        parser.next()?;
        Ok(Self { root, depth: parser.depth, repeats: parser.repeats })
    }
}

impl<'t> Json<'t> {
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    pub fn is_object(&self) -> bool {
        matches!(self.kind, Kind::Object(_))
    }

    /// An object's members; nothing else has any.
    pub fn members(&self) -> &[Member<'t>] {
        match &self.kind {
            Kind::Object(members) => members,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.members().iter().find(|member| member.key == key).map(|member| &member.value)
    }

    /// An array's items, or else the value alone.
    pub fn items(&self) -> &[Self] {
        match &self.kind {
            Kind::Array(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Visits this value and every value within it.
    pub fn walk<'j>(&'j self, visit: &mut dyn FnMut(&'j Self)) {
        visit(self);
        match &self.kind {
            Kind::Array(items) => items.iter().for_each(|item| item.walk(visit)),
            _ => self.members().iter().for_each(|member| member.value.walk(visit)),
        }
    }

    /// Fails if it is too large for the processor to hold at once.
    pub fn check_size(&self, limits: &Limits) -> Result<(), LimitExceeded> {
        let mut values = 0;
        // No text has more values than twice its bytes, so few need counting.
        if self.span.len() > limits.get(Limit::NodeValues) / 2 {
            self.walk(&mut |json| values += if json.is_object() { OBJECT_VALUES } else { 1 });
        }
        limits.check(Limit::NodeValues, values)
    }

    /// A copy in the processor's form.
    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Null,
            Kind::Boolean(value) => Value::from(*value),
            Kind::Number(number) => Value::from(*number),
            Kind::String(text) => Value::from(&**text),
            Kind::Array(items) => Value::Array(items.iter().map(Self::to_value).collect()),
            Kind::Object(members) => {
                let mut object = json_ld_syntax::Object::new();
                for Member { key, value, .. } in members {
                    object.push((**key).into(), value.to_value());
                }
                Value::Object(object)
            }
        }
    }
}

struct Parser<'t, 'l> {
    events: LowLevelJsonParser,
    text: &'t str,
    limits: &'l Limits,
    /// The place of the latest event.
    span: Range<usize>,
    depth: usize,
    values: usize,
    repeats: Vec<(Cow<'t, str>, Range<usize>)>,
}

impl<'t> Parser<'t, '_> {
    fn next(&mut self) -> Result<JsonEvent<'t>, ReadError> {
        let rest = self.text.as_bytes().get(self.span.end..).unwrap_or_default();
        let gap = rest.iter().take_while(|byte| b" \t\r\n,:".contains(byte)).count();
        let result = self.events.parse_next(rest, true);
        self.span = self.span.end + gap..self.span.end + result.consumed_bytes;
        result.event.unwrap_or(Ok(JsonEvent::Eof)).map_err(|error| {
            let Range { start, end } = error.location();
            ReadError::syntax(Syntax::JsonLd, error.message())
                .at(self.text, start.offset as usize..end.offset as usize)
        })
    }

    fn value(&mut self, event: JsonEvent<'t>, depth: usize) -> Result<Json<'t>, ReadError> {
        let start = self.span.start;
        self.values += 1;
        self.limits.check(Limit::DataValues, self.values)?;
        let kind = match event {
            JsonEvent::Null => Kind::Null,
            JsonEvent::Boolean(value) => Kind::Boolean(value),
            JsonEvent::String(text) => Kind::String(text),
            JsonEvent::Number(_) => Kind::Number(self.number()?),
            JsonEvent::StartArray => Kind::Array(self.array(depth)?),
            JsonEvent::StartObject => Kind::Object(self.object(depth)?),
            _ => return Err(self.error("a value was expected")),
        };
        Ok(Json { kind, span: start..self.span.end })
    }

    fn number(&self) -> Result<&'t Number, ReadError> {
        let text = self.text.get(self.span.clone()).unwrap_or_default();
        let number = Number::new(text).ok().filter(|_| text.parse().is_ok_and(f64::is_finite));
        number.ok_or_else(|| self.error("the number is out of range"))
    }

    fn array(&mut self, depth: usize) -> Result<Box<[Json<'t>]>, ReadError> {
        self.descend(depth)?;
        let mut items = Vec::new();
        loop {
            match self.next()? {
                JsonEvent::EndArray => return Ok(items.into()),
                event => items.push(self.value(event, depth + 1)?),
            }
        }
    }

    fn object(&mut self, depth: usize) -> Result<Box<[Member<'t>]>, ReadError> {
        self.descend(depth)?;
        let mut members = Vec::new();
        while let JsonEvent::ObjectKey(key) = self.next()? {
            let (span, event) = (self.span.clone(), self.next()?);
            members.push(Member { key, span, value: self.value(event, depth + 1)? });
        }
        let mut sorted: SmallVec<[&Member<'t>; 16]> = members.iter().collect();
        sorted.sort_by(|a, b| a.key.cmp(&b.key));
        let mut replaced = Vec::new();
        for [earlier, later] in sorted.array_windows().filter(|[a, b]| a.key == b.key) {
            replaced.push(earlier.span.start);
            self.repeats.push((later.key.clone(), later.span.clone()));
        }
        drop(sorted);
        replaced.sort_unstable();
        members.retain(|member| replaced.binary_search(&member.span.start).is_err());
        Ok(members.into())
    }

    fn descend(&mut self, depth: usize) -> Result<(), ReadError> {
        self.depth = self.depth.max(depth);
        let within = self.limits.check(Limit::Nesting, depth);
        within.map_err(|limit| ReadError::from(limit).at(self.text, self.span.clone()))
    }

    fn error(&self, cause: &str) -> ReadError {
        ReadError::syntax(Syntax::JsonLd, cause).at(self.text, self.span.clone())
    }
}
