//! A JSON-LD context, turned round: from properties to keys.

use std::borrow::Cow;
use std::collections::HashMap;

use percent_encoding::{percent_decode_str, percent_encode_byte};
use serde_json::{Map, Value, json};
use symbolon_rdf::oxrdf::{NamedNodeRef, Term};
use symbolon_rdf::vocab::xsd;
use symbolon_rdf::{Graph, Limits, ReadError, Reader, Syntax};

/// A subject and a value that no context gives another meaning.
const PROBE: &str = "urn:symbolon:probe";

pub(super) struct Context {
    definitions: Map<String, Value>,
    keys: HashMap<String, Key>,
    /// What a string under each key is read as.
    samples: HashMap<String, Term>,
}

/// How a property is written.
pub(super) struct Key {
    pub name: String,
    /// What a string under this key is read as: an IRI, or a literal's datatype and language.
    pub sample: Term,
    pub always_array: bool,
}

impl Context {
    /// Reads a context, alone or as the `@context` of a document.
    pub fn parse(text: &str) -> Result<Self, String> {
        let json: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let Some(definitions) = json.get("@context").unwrap_or(&json).as_object() else {
            return Err("it must be one JSON object; a remote context is never fetched".into());
        };
        let mut context = Self {
            definitions: definitions.clone(),
            keys: HashMap::new(),
            samples: HashMap::new(),
        };
        context.probe(PROBE).map_err(|error| error.to_string())?;
        for name in definitions.keys().filter(|name| !name.starts_with('@')) {
            if let Some((property, key)) = context.key_named(name) {
                context.samples.insert(name.clone(), key.sample.clone());
                context.keys.entry(property).or_insert(key);
            }
        }
        if let Some(id) = context.alias("@id").map(str::to_owned) {
            context.samples.insert(id, NamedNodeRef::new_unchecked(PROBE).into());
        }
        Ok(context)
    }

    pub fn json(&self) -> &Map<String, Value> {
        &self.definitions
    }

    /// The key of a property.
    pub fn key(&self, property: NamedNodeRef<'_>) -> Option<&Key> {
        self.keys.get(property.as_str())
    }

    /// How a key is defined, here or in a scoped context; `None` if it has no meaning.
    pub fn definition(&self, key: &str) -> Option<&Value> {
        let (mut pending, mut has_meaning) = (vec![&self.definitions], key.contains([':', '@']));
        while let Some(definitions) = pending.pop() {
            if let Some(found) = definitions.get(key) {
                return Some(found);
            }
            has_meaning |= definitions.get("@vocab").is_some_and(Value::is_string);
            pending.extend(definitions.values().filter_map(|term| term["@context"].as_object()));
        }
        has_meaning.then_some(&Value::Null)
    }

    /// The key that stands for `@id` or `@type`.
    pub fn alias(&self, keyword: &str) -> Option<&str> {
        let stands_for = |value: &Value| value.get("@id").unwrap_or(value) == keyword;
        self.definitions.iter().find(|(_, value)| stands_for(value)).map(|(name, _)| name.as_str())
    }

    /// An IRI as the service's own name for it, if it is one plain segment under the `@base`.
    pub fn relative<'a>(&self, iri: NamedNodeRef<'a>) -> Cow<'a, str> {
        let base = self.definitions.get("@base").and_then(Value::as_str);
        let rest = base
            .filter(|base| base.ends_with('/'))
            .and_then(|base| iri.as_str().strip_prefix(base));
        let name = rest.and_then(|rest| percent_decode_str(rest).decode_utf8().ok());
        name.filter(|name| is_plain_name(name)).unwrap_or(iri.as_str().into())
    }

    /// Respells a reply's value where JSON-LD would misread it: it writes the decimal 19.9 as
    /// `1.99E1`, which is none, and drops a name that has a space.
    pub fn respell(&self, key: &str, value: &mut Value) {
        let sample = self.samples.get(key);
        let is_decimal = matches!(sample, Some(Term::Literal(it)) if it.datatype() == xsd::DECIMAL);
        let is_name = sample.is_some_and(Term::is_named_node);
        match value {
            Value::Array(members) => {
                members.iter_mut().for_each(|member| self.respell(key, member))
            }
            Value::Number(number) if is_decimal && number.is_f64() => {
                *value = number.as_f64().map(|decimal| decimal.to_string()).into();
            }
            Value::String(name) if is_name && is_plain_name(name) => *name = escaped(name),
            _ => {}
        }
    }

    /// Asks the JSON-LD parser what a key means. Aliases, lists and reverse properties give none.
    fn key_named(&self, name: &str) -> Option<(String, Key)> {
        let graph = self.probe(name).ok()?;
        let triple = graph.iter().next().filter(|_| graph.len() == 1)?;
        let definition = self.definitions.get(name)?;
        let container = definition.get("@container");
        let forward = definition.get("@reverse").is_none() && self.alias("@type") != Some(name);
        let key = Key {
            name: name.to_owned(),
            sample: triple.object.into_owned(),
            always_array: container.is_some(),
        };
        (forward && container.is_none_or(|container| container == "@set"))
            .then(|| (triple.predicate.as_str().to_owned(), key))
    }

    fn probe(&self, key: &str) -> Result<Graph, ReadError> {
        let document = json!({ "@context": self.definitions, "@id": PROBE, key: PROBE });
        Reader::data(&Limits::local()).graph(document.to_string().as_bytes(), Syntax::JsonLd)
    }
}

fn is_plain_name(name: &str) -> bool {
    !name.contains([':', '/', '?', '#', '%']) && !matches!(name, "" | "." | "..")
}

/// Escapes only what an IRI cannot hold.
fn escaped(name: &str) -> String {
    let mut escaped = String::new();
    for character in name.chars() {
        match character {
            '\0'..=' ' | '"' | '<' | '>' | '['..='^' | '`' | '{'..='}' => {
                escaped += percent_encode_byte(character as u8);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}
