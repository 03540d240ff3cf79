//! Reading a standalone JSON Schema.

use foldhash::{HashMap, HashSet};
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
    /// The pairs that an earlier question has shown to be the same.
    settled: HashSet<[*const Value; 2]>,
    answers: HashMap<[*const Keywords; 2], bool>,
    steps: u64,
}

impl<'a> Sameness<'a> {
    pub fn new(roots: [&'a Value; 2]) -> Self {
        let (pending, seen, settled, answers) = Default::default();
        Self { roots, pending, seen, settled, answers, steps: 0 }
    }

    /// How many pairs of schemas were compared since this was last asked.
    pub fn take_steps(&mut self) -> u64 {
        std::mem::take(&mut self.steps)
    }

    pub fn of_schemas(&mut self, first: &'a Value, second: &'a Value) -> bool {
        match (first, second) {
            (Value::Object(first), Value::Object(second)) => self.of_keywords(first, second),
            _ => first == second,
        }
    }

    pub fn of_keywords(&mut self, first: &'a Keywords, second: &'a Keywords) -> bool {
        let pair = [first, second].map(std::ptr::from_ref);
        if let Some(&answer) = self.answers.get(&pair) {
            return answer;
        }
        self.pending.clear();
        let answer = self.add_all(first, second) && self.settle();
        self.answers.insert(pair, answer);
        answer
    }

    pub fn of_keyword(&mut self, keyword: &str, first: &'a Keywords, second: &'a Keywords) -> bool {
        self.pending.clear();
        self.add(keyword, first, second) && self.settle()
    }

    /// A pair that comes round again is taken to be the same, which ends a recursive schema.
    fn settle(&mut self) -> bool {
        self.seen.clear();
        while let Some(pair) = self.pending.pop() {
            self.steps += 4;
            let key = pair.map(std::ptr::from_ref);
            let is_same = match pair {
                _ if self.settled.contains(&key) || !self.seen.insert(key) => true,
                [Value::Object(first), Value::Object(second)] => self.add_all(first, second),
                [first, second] => first == second,
            };
            if !is_same {
                return false;
            }
        }
        self.settled.extend(self.seen.drain());
        true
    }

    fn add_all(&mut self, first: &'a Keywords, second: &'a Keywords) -> bool {
        let only_second = second.keys().filter(|key| !first.contains_key(*key));
        first.keys().chain(only_second).all(|key| self.add(key, first, second))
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
