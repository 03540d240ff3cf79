//! What a translator is told.

use serde_json::{Value, json};

use crate::words::Grammar;
use crate::{Action, Mode, PinnedProtocol};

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

    /// A JSON Schema for the answer: a [`Draft`](super::Draft), or `null`.
    pub fn schema(&self) -> Value {
        let text = json!({"type": "string"});
        json!({"anyOf": [{"type": "null"}, {
            "type": "object", "additionalProperties": false, "required": ["action"],
            "properties": {"action": {"enum": self.actions()}, "target": text, "recipient": text,
                "modes": {"type": "array", "items": {"enum": Mode::ALL}}},
        }]})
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
