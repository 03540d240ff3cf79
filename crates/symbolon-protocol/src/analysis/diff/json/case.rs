//! The ways in which a value can pass a schema.
//!
//! The cases of a schema cover at least all that it admits. What they leave out, such as `not`,
//! can cost a proof, but cannot make a wrong one.

use std::rc::Rc;

use serde_json::Value;

use super::schema::{Keywords, list, resolve};

/// A choice that would make more alternatives than this is left open.
const MOST_ALTERNATIVES: usize = 256;
/// No more schemas than this are unfolded for one value.
const MOST_UNFOLDED: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    String,
    Integer,
    /// A number that is no integer.
    Fraction,
    Boolean,
    Object,
    Array,
    Null,
}

/// The values of one kind that pass all of some schemas' own keywords.
#[derive(Clone)]
pub(super) struct Case<'a> {
    pub parts: Rc<[&'a Keywords]>,
    pub kind: Kind,
    /// The only value, if there is just one.
    pub constant: Option<&'a Value>,
}

/// A limit on numbers.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Bound {
    /// It is negated for an upper limit, so that the greater bound is always the tighter.
    pub value: f64,
    pub is_exclusive: bool,
}

impl Kind {
    const ALL: [Self; 7] = [
        Self::String,
        Self::Integer,
        Self::Fraction,
        Self::Boolean,
        Self::Object,
        Self::Array,
        Self::Null,
    ];

    fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(it) if it.as_f64().is_some_and(|it| it.fract() != 0.0) => Self::Fraction,
            Value::Number(_) => Self::Integer,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    /// Whether the value of a `type` keyword allows it.
    pub fn is_in(self, types: &Value) -> bool {
        let names: &[&str] = match self {
            Self::String => &["string"],
            Self::Integer => &["integer", "number"],
            Self::Fraction => &["number"],
            Self::Boolean => &["boolean"],
            Self::Object => &["object"],
            Self::Array => &["array"],
            Self::Null => &["null"],
        };
        names.iter().any(|name| types == name || list(Some(types)).iter().any(|it| it == name))
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Fraction)
    }
}

/// The cases of a value that passes all of these schemas.
pub(super) fn cases<'a>(root: &'a Value, schemas: &[&'a Value]) -> Vec<Case<'a>> {
    let (mut open, mut cases) = (vec![(Vec::new(), schemas.to_vec())], Vec::new());
    let (mut alternatives, mut unfolded) = (1, 0);
    while let Some((mut parts, mut pending)) = open.pop() {
        unfolded += 1;
        let Some(schema) = pending.pop().filter(|_| unfolded < MOST_UNFOLDED) else {
            add_by_kind(parts.into(), &mut cases);
            continue;
        };
        if *schema == false {
            continue;
        }
        let is_new = |part: &&Keywords| !parts.iter().any(|it: &&_| std::ptr::eq(*it, *part));
        let Some(part) = schema.as_object().filter(is_new) else {
            open.push((parts, pending));
            continue;
        };
        parts.push(part);
        pending.extend(part.get("$ref").and_then(|reference| resolve(root, reference)));
        pending.extend(list(part.get("allOf")));
        let branches = list(part.get("anyOf").or(part.get("oneOf")));
        if branches.is_empty() || alternatives + branches.len() > MOST_ALTERNATIVES {
            open.push((parts, pending));
            continue;
        }
        alternatives += branches.len();
        for branch in branches.iter().rev() {
            open.push((parts.clone(), [&pending[..], &[branch]].concat()));
        }
    }
    cases
}

fn add_by_kind<'a>(parts: Rc<[&'a Keywords]>, cases: &mut Vec<Case<'a>>) {
    static SMALL: [Value; 3] = [Value::Bool(true), Value::Bool(false), Value::Null];
    let types = || parts.iter().filter_map(|part| part.get("type"));
    let listed = parts.iter().filter_map(|part| match part.get("const") {
        Some(only) => Some(std::slice::from_ref(only)),
        None => part.get("enum")?.as_array().map(Vec::as_slice),
    });
    let constant = |value| (Kind::of(value), Some(value));
    let kinds: Vec<_> = match listed.min_by_key(|values| values.len()) {
        Some(values) => values.iter().map(constant).collect(),
        None => {
            let large =
                Kind::ALL.into_iter().filter(|it| !matches!(it, Kind::Boolean | Kind::Null));
            large.map(|kind| (kind, None)).chain(SMALL.iter().map(constant)).collect()
        }
    };
    let allowed = kinds.into_iter().filter(|(kind, _)| types().all(|types| kind.is_in(types)));
    cases.extend(allowed.map(|(kind, constant)| Case { parts: parts.clone(), kind, constant }));
}

impl<'a> Case<'a> {
    /// Each value that its schemas give a keyword.
    pub fn values(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.parts.iter().filter_map(move |part| part.get(keyword))
    }

    /// The least and the most characters, items or members.
    pub fn sizes(&self) -> (u64, u64) {
        let (least, most) = match (self.constant, self.kind) {
            (Some(Value::String(text)), _) => return [text.chars().count() as u64; 2].into(),
            (_, Kind::Array) => ("minItems", "maxItems"),
            (_, Kind::Object) => ("minProperties", "maxProperties"),
            _ => ("minLength", "maxLength"),
        };
        let least = self.values(least).filter_map(Value::as_u64).max().unwrap_or(0);
        (least, self.values(most).filter_map(Value::as_u64).min().unwrap_or(u64::MAX))
    }

    /// The tightest limit from below or, with a `sign` of -1, from above.
    pub fn bound(&self, sign: f64) -> Option<Bound> {
        let [inclusive, exclusive] = if sign > 0.0 {
            ["minimum", "exclusiveMinimum"]
        } else {
            ["maximum", "exclusiveMaximum"]
        };
        let inclusive = self.values(inclusive).chain(self.constant).map(|it| (it, false));
        let limits = inclusive.chain(self.values(exclusive).map(|it| (it, true)));
        let bounds = limits.filter_map(|(limit, is_open)| self.as_bound(limit, sign, is_open));
        bounds.reduce(|first, second| if second > first { second } else { first })
    }

    /// A limit as it bears on this case. For integers it is moved to the nearest one within it.
    pub fn as_bound(&self, limit: &Value, sign: f64, is_exclusive: bool) -> Option<Bound> {
        let bound = Bound { value: limit.as_f64()? * sign, is_exclusive };
        if self.kind != Kind::Integer || !bound.is_exact() {
            return Some(bound);
        }
        let value = if is_exclusive { bound.value.floor() + 1.0 } else { bound.value.ceil() };
        Some(Bound { value, is_exclusive: false })
    }

    pub fn required(&self) -> impl Iterator<Item = &'a str> {
        self.values("required").flat_map(|names| list(Some(names))).filter_map(Value::as_str)
    }

    /// The names of the members that have schemas of their own.
    pub fn declared(&self) -> impl Iterator<Item = &'a str> {
        let properties = self.values("properties").filter_map(Value::as_object);
        properties.flat_map(|properties| properties.keys()).map(String::as_str)
    }

    /// The schemas of the member with this name, or of any that is not declared.
    pub fn member(&self, name: Option<&str>) -> Vec<&'a Value> {
        let of = |part: &&'a Keywords| {
            let own = name.and_then(|name| part.get("properties")?.get(name));
            let other = part.get("additionalProperties");
            own.or(other.filter(|_| !part.contains_key("patternProperties")))
        };
        self.parts.iter().filter_map(of).collect()
    }

    /// The schemas of the item at this index.
    pub fn item(&self, index: usize) -> Vec<&'a Value> {
        self.parts.iter().filter_map(|part| item_schema(part, index)).collect()
    }
}

pub(super) fn item_schema(schema: &Keywords, index: usize) -> Option<&Value> {
    list(schema.get("prefixItems")).get(index).or(schema.get("items"))
}

impl Bound {
    /// Whether no other integer is rounded to it.
    pub fn is_exact(self) -> bool {
        self.value.abs() < 2_f64.powi(53)
    }

    pub fn implies(self, other: Self) -> bool {
        if self.is_exact() { self >= other } else { self.value > other.value }
    }
}
