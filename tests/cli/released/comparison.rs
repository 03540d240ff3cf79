//! Whether today's JSON holds all that the release's did.

use std::collections::{BTreeSet, HashMap};

use chrono::DateTime;
use serde_json::{Value, json};
use symbolon_rdf::{Limits, Reader, Syntax};

/// Lists that may gain members. Any other list keeps its length.
const GROWING: &[&str] = &[
    "defaultInputModes",
    "defaultOutputModes",
    "examples",
    "extensions",
    "findings",
    "formats",
    "parts",
    "supportedInterfaces",
    "tools",
    "warnings",
];

/// Strings that differ between runs or versions. A digest follows the layout of what it covers.
const UNSTABLE: &[&str] = &["digest", "token", "version"];

/// Compares a released value with today's. An object may always have gained fields.
#[derive(Clone, Default)]
pub struct Comparison {
    is_exact: bool,
    /// Today's id for each released one.
    ids: HashMap<String, String>,
}

impl Comparison {
    /// For what is made anew. Times and the wording of sentences may differ, and so may ids, if
    /// the same ones still agree with each other.
    pub fn fresh() -> Self {
        Self::default()
    }

    /// For what was stored, in which no value may differ.
    pub fn exact() -> Self {
        Self { is_exact: true, ..Self::default() }
    }

    #[track_caller]
    pub fn assert(&mut self, what: &str, released: &Value, today: &Value) {
        if let Err(difference) = self.compare("", released, today) {
            panic!("{what}: {difference}\ntoday: {today:#}");
        }
    }

    /// Whether today's value holds the released one. Ids are paired only if it does.
    pub fn holds(&mut self, released: &Value, today: &Value) -> bool {
        let mut trial = self.clone();
        trial.compare("", released, today).map(|()| *self = trial).is_ok()
    }

    /// The released value, with today's ids where they are known.
    pub fn with_todays_ids(&self, released: &Value) -> Value {
        let text =
            self.ids.iter().fold(released.to_string(), |it, (old, new)| it.replace(old, new));
        serde_json::from_str(&text).unwrap()
    }

    fn compare(&mut self, path: &str, released: &Value, today: &Value) -> Result<(), String> {
        let key = path.rsplit('/').next().unwrap_or_default();
        let holds = match (released, today) {
            (Value::Object(old), Value::Object(new)) => {
                return old.iter().try_for_each(|(name, old)| match new.get(name) {
                    Some(new) => self.compare(&format!("{path}/{name}"), old, new),
                    None => Err(format!("{path}/{name} is gone")),
                });
            }
            (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
                return old.iter().zip(new).enumerate().try_for_each(|(index, (old, new))| {
                    self.compare(&format!("{path}/{index}"), old, new)
                });
            }
            (Value::Array(old), Value::Array(new)) if !self.is_exact && GROWING.contains(&key) => {
                let mut rest = new.iter();
                old.iter().all(|old| rest.any(|new| self.holds(old, new)))
            }
            (Value::String(old), Value::String(new)) if !self.is_exact => {
                self.is_equivalent(key, old, new)
            }
            _ => released == today,
        };
        if holds { Ok(()) } else { Err(format!("{path} was {released}, and is {today}")) }
    }

    fn is_equivalent(&mut self, key: &str, old: &str, new: &str) -> bool {
        if is_id(old) {
            let is_taken = self.ids.iter().any(|(other, paired)| other != old && paired == new);
            let paired = self.ids.entry(old.to_owned()).or_insert_with(|| new.to_owned());
            !new.is_empty() && !is_taken && paired == new
        } else if old.starts_with("_:") {
            new.starts_with("_:")
        } else if DateTime::parse_from_rfc3339(old).is_ok() {
            DateTime::parse_from_rfc3339(new).is_ok()
        } else if let Some(old) = triples(old).filter(|_| matches!(key, "text" | "content")) {
            triples(new).is_some_and(|new| old.is_subset(&new))
        } else if old.contains(' ') || UNSTABLE.contains(&key) {
            !new.is_empty()
        } else {
            old == new
        }
    }
}

/// Whether the text is a UUID or a task's id.
fn is_id(text: &str) -> bool {
    let digits = text.trim_start_matches("urn:uuid:").replace('-', "");
    matches!(digits.len(), 32 | 44) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The triples of a Turtle document, without the labels of blank nodes or attachments' digests.
fn triples(text: &str) -> Option<BTreeSet<String>> {
    let graph = Reader::data(&Limits::peer()).graph(text.as_bytes(), Syntax::Turtle).ok()?;
    let plain = |term: String| match term.split_once(':') {
        Some((start @ ("_" | "<sha256"), _)) => start.to_owned(),
        _ => term,
    };
    let lines = graph.iter().map(|it| {
        [it.subject.to_string(), it.predicate.to_string(), it.object.to_string()]
            .map(plain)
            .join(" ")
    });
    (!graph.is_empty()).then(|| lines.collect())
}

#[test]
fn a_comparison_allows_additions_and_nothing_else() {
    let [a, b, c] = ["a", "b", "c"].map(|digit| digit.repeat(32));
    let cases = [
        (json!({"a": 1}), json!({"a": 1, "b": 2}), true),
        (json!({"a": null}), json!({}), false),
        (json!({"a": 1}), json!({"a": "1"}), false),
        (json!({"code": "denied"}), json!({"code": "limit"}), false),
        (json!({"values": []}), json!({"values": [1]}), false),
        (json!({"tools": [1, 2]}), json!({"tools": [1, 3, 2]}), true),
        (json!({"tools": [1, 2]}), json!({"tools": [2, 3, 1]}), false),
        (json!("A sentence."), json!("Another."), true),
        (json!([a, a]), json!([b, b]), true),
        (json!([a, a]), json!([b, c]), false),
        (json!([a, b]), json!([c, c]), false),
        (json!({"text": "[] a <urn:a> ."}), json!({"text": "_:b a <urn:a>, <urn:b> ."}), true),
        (json!({"text": "[] a <urn:a> ."}), json!({"text": "[] a <urn:b> ."}), false),
    ];
    for (released, today, holds) in cases {
        assert_eq!(Comparison::fresh().holds(&released, &today), holds, "{released} {today}");
    }
    assert!(!Comparison::exact().holds(&json!("A sentence."), &json!("Another.")));
}
