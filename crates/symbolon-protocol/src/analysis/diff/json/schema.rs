//! Reading a standalone JSON Schema.

use foldhash::HashSet;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

pub(super) type Keywords = Map<String, Value>;

/// The keywords whose value is one schema.
const ONE_SCHEMA: [&str; 10] = [
    "additionalProperties",
    "contains",
    "else",
    "if",
    "items",
    "not",
    "propertyNames",
    "then",
    "unevaluatedItems",
    "unevaluatedProperties",
];
/// Those whose value is an array or an object of schemas.
const SCHEMAS: [&str; 7] = [
    "allOf",
    "anyOf",
    "dependentSchemas",
    "oneOf",
    "patternProperties",
    "prefixItems",
    "properties",
];
const ANNOTATIONS: [&str; 15] = [
    "$comment",
    "$defs",
    "$schema",
    "contentEncoding",
    "contentMediaType",
    "default",
    "definitions",
    "deprecated",
    "description",
    "example",
    "examples",
    "externalDocs",
    "readOnly",
    "title",
    "writeOnly",
];
const CHECKED_FORMATS: [&str; 3] = ["date", "date-time", "uuid"];

/// Whether a keyword is known to refuse nothing.
pub(super) fn is_annotation(keyword: &str, value: &Value) -> bool {
    match keyword {
        "format" => !CHECKED_FORMATS.iter().any(|format| value == format),
        "uniqueItems" => *value == false,
        _ => keyword.starts_with("x-") || ANNOTATIONS.contains(&keyword),
    }
}

pub(super) fn resolve<'a>(root: &'a Value, reference: &Value) -> Option<&'a Value> {
    let pointer = percent_decode_str(reference.as_str()?.strip_prefix('#')?).decode_utf8().ok()?;
    root.pointer(&pointer)
}

/// The members of an array, or none.
pub(super) fn list(value: Option<&Value>) -> &[Value] {
    value.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// A JSON Pointer with one more step in front.
pub(super) fn under(step: &str, pointer: &str) -> String {
    format!("/{}{pointer}", step.replace('~', "~0").replace('/', "~1"))
}

/// Tells whether parts of two schemas say the same, annotations aside.
pub(super) struct Sameness<'a> {
    roots: [&'a Value; 2],
    pending: Vec<[&'a Value; 2]>,
    seen: HashSet<[*const Value; 2]>,
}

impl<'a> Sameness<'a> {
    pub fn new(roots: [&'a Value; 2]) -> Self {
        Self { roots, pending: Vec::new(), seen: HashSet::default() }
    }

    /// How many pairs of schemas were compared.
    pub fn steps(&self) -> u64 {
        self.seen.len() as u64 + 1
    }

    pub fn of_schemas(&mut self, first: &'a Value, second: &'a Value) -> bool {
        self.pending.push([first, second]);
        self.settle()
    }

    pub fn of_keyword(&mut self, keyword: &str, first: &'a Keywords, second: &'a Keywords) -> bool {
        self.add(keyword, first, second) && self.settle()
    }

    /// A pair that comes round again is taken to be the same, which ends a recursive schema.
    fn settle(&mut self) -> bool {
        while let Some(pair) = self.pending.pop() {
            let is_same = match pair {
                _ if !self.seen.insert(pair.map(std::ptr::from_ref)) => true,
                [Value::Object(first), Value::Object(second)] => {
                    let only_second = second.keys().filter(|key| !first.contains_key(*key));
                    first.keys().chain(only_second).all(|key| self.add(key, first, second))
                }
                [first, second] => first == second,
            };
            if !is_same {
                return false;
            }
        }
        true
    }

    /// Queues the schemas under a keyword, unless it is already plain that it differs.
    fn add(&mut self, keyword: &str, first: &'a Keywords, second: &'a Keywords) -> bool {
        let [first, second] =
            [first, second].map(|it| it.get(keyword).filter(|it| !is_annotation(keyword, it)));
        let (Some(first), Some(second)) = (first, second) else { return first == second };
        match (first, second) {
            _ if keyword == "$ref" => {
                let targets = resolve(self.roots[0], first).zip(resolve(self.roots[1], second));
                self.pending.extend(targets.map(<[_; 2]>::from));
                targets.is_some()
            }
            _ if keyword == "$dynamicRef" => false,
            _ if ONE_SCHEMA.contains(&keyword) => {
                self.pending.push([first, second]);
                true
            }
            (Value::Array(first), Value::Array(second)) if SCHEMAS.contains(&keyword) => {
                self.pending.extend(first.iter().zip(second).map(<[_; 2]>::from));
                first.len() == second.len()
            }
            (Value::Object(first), Value::Object(second)) if SCHEMAS.contains(&keyword) => {
                let pairs = first.iter().filter_map(|(key, it)| Some([it, second.get(key)?]));
                self.pending.extend(pairs);
                first.len() == second.len() && first.keys().all(|key| second.contains_key(key))
            }
            _ => first == second,
        }
    }
}
