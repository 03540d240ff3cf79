//! What a translator is told.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::analysis::RequestSchema;
use crate::words::Grammar;
use crate::{Action, Limits, PinnedProtocol};

static BUILT_IN: LazyLock<Vec<(Action, Value)>> = LazyLock::new(|| {
    let with_schema = |action: Action| {
        let schema = draft_schema(&PinnedProtocol::for_action(action.clone()).ok()?)?;
        Some((action, schema))
    };
    Action::BUILT_IN.into_iter().filter_map(with_schema).collect()
});

/// A request that the grammar does not know, with the vocabulary and shapes that a draft must fit.
#[derive(Debug, Clone, Copy)]
pub struct Prompt<'a> {
    text: &'a str,
    grammar: &'a Grammar,
}

impl<'a> Prompt<'a> {
    pub(super) fn new(text: &'a str, grammar: &'a Grammar) -> Self {
        Self { text, grammar }
    }

    /// The request, exactly as it was written.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The loaded protocols, whose request shapes the intent must pass.
    pub fn protocols(&self) -> &'a [PinnedProtocol] {
        &self.grammar.vocabulary.protocols
    }

    /// A line for each action that may be drafted, with a request that means it.
    pub fn vocabulary_hint(&self) -> String {
        let line = |action: &Action| match self.grammar.examples(action).first() {
            Some(example) => format!("{action}, as in: {example}\n"),
            None => format!("{action}\n"),
        };
        self.actions().iter().map(line).collect()
    }

    /// A line for each IRI that the request gives by a name or a path; empty if there is none. It
    /// tells of no name that the request does not use.
    pub fn address_hint(&self) -> String {
        let names = &self.grammar.vocabulary.names;
        let line = |iri: &String| match names.iter().find(|(_, known)| known.as_str() == iri) {
            Some((name, _)) => format!("{name} is {iri}\n"),
            None => format!("The message may refer to {iri}\n"),
        };
        self.iris().iter().filter(|iri| !self.text.contains(iri.as_str())).map(line).collect()
    }

    /// A JSON Schema for the answer: `null`, or a [`Draft`](super::Draft) that fits the request
    /// shapes of a loaded protocol or of a built-in action, and names only the text's own IRIs.
    pub fn schema(&self) -> Value {
        let mut options: Vec<_> = self.protocols().iter().filter_map(draft_schema).collect();
        let is_loaded = |action| self.protocols().iter().any(|it| it.actions().contains(action));
        let others = BUILT_IN.iter().filter(|(action, _)| !is_loaded(action));
        options.extend(others.map(|(_, schema)| schema.clone()));
        if !self.grammar.allows_invented_iris {
            let iris = self.iris();
            options.retain_mut(|option| confine(option, &iris));
        }
        options.push(json!({"type": "null"}));
        json!({"anyOf": options})
    }

    fn iris(&self) -> BTreeSet<String> {
        let sentence = self.grammar.sentence(self.text);
        sentence
            .iris
            .iter()
            .chain(&sentence.named)
            .map(|(_, iri)| iri.as_str().to_owned())
            .collect()
    }

    fn actions(&self) -> Vec<Action> {
        let mut actions = Action::BUILT_IN.to_vec();
        for action in self.protocols().iter().flat_map(PinnedProtocol::actions) {
            if !actions.contains(action) {
                actions.push(action.clone());
            }
        }
        actions
    }
}

/// Makes these IRIs the only choices, and tells whether a draft can still fit.
fn confine(schema: &mut Value, iris: &BTreeSet<String>) -> bool {
    for field in ["target", "recipient"] {
        let is_required =
            schema["required"].as_array().is_some_and(|all| all.contains(&json!(field)));
        let Some(properties) = schema["properties"].as_object_mut() else { continue };
        if properties.remove(field).is_some() && !iris.is_empty() {
            properties.insert(field.to_owned(), json!({"type": "string", "enum": iris}));
        } else if is_required {
            return false;
        }
    }
    true
}

/// The part of a protocol's request schema that a draft can hold.
fn draft_schema(protocol: &PinnedProtocol) -> Option<Value> {
    let schema = RequestSchema::of(protocol, &Limits::peer()).ok();
    let schema = schema.as_ref().filter(|_| !protocol.actions().is_empty())?.json_schema();
    let mut properties = json!({"action": {"type": "string", "enum": protocol.actions()}});
    let mut required = vec!["action"];
    for field in ["target", "recipient", "modes", "parameters"] {
        let Some(mut form) = schema["properties"].get(field).cloned() else { continue };
        let is_required = schema["required"].as_array()?.iter().any(|name| name == field);
        if field == "modes" {
            // A model that had to give a mode would make one up.
            form.as_object_mut()?.remove("minItems");
        } else if is_required {
            required.push(field);
        }
        // Definitions stay behind with the root that holds them.
        properties[field] = if form.to_string().contains("\"$ref\"") { json!({}) } else { form };
    }
    Some(json!({
        "type": "object", "properties": properties, "required": required,
        "additionalProperties": false,
    }))
}
