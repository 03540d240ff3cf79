//! The translator seam.

use std::sync::Mutex;

use async_trait::async_trait;
use futures::executor::block_on;
use serde_json::{Value, json};
use symbolon_protocol::translate::{Draft, Prompt, Translator, TranslatorError};
use symbolon_protocol::words::{Grammar, Reading, Source};

use crate::words::{classification, expand, summary};

/// Gives one answer, and remembers what it was told.
struct Scripted {
    answer: Value,
    told: Mutex<Vec<String>>,
}

impl Scripted {
    fn new(answer: Value) -> Self {
        Self { answer, told: Mutex::default() }
    }

    fn read(&self, grammar: &Grammar, text: &str) -> Reading {
        block_on(grammar.parse_or_translate(&expand(text), self))
    }
}

#[async_trait]
impl Translator for Scripted {
    async fn translate(&self, prompt: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
        let told =
            [prompt.text().to_owned(), prompt.vocabulary_hint(), prompt.schema().to_string()];
        self.told.lock().unwrap().extend(told);
        Ok(serde_json::from_str(&expand(&self.answer.to_string()))?)
    }
}

#[test]
fn only_unknown_words_are_translated() {
    let translator = Scripted::new(json!({"action": "delete", "target": "$D"}));
    for text in ["read $D", "don't obliterate $D", "obliterate $D later", "who zapped $D?", " "] {
        assert_eq!(translator.read(&Grammar::new(), text), Grammar::new().parse(&expand(text)));
    }
    assert!(translator.told.lock().unwrap().is_empty());
}

#[test]
fn a_translated_change_needs_confirming_and_a_read_does_not() {
    for (action, changes) in [("delete", true), ("read", false), ("urn:test:Classify", true)] {
        let translator = Scripted::new(json!({"action": action, "target": "$D"}));
        let grammar = Grammar::new().with_protocol(&classification());
        let found = translator.read(&grammar, "please zap $D").into_result().unwrap();
        assert_eq!((found.source(), found.needs_confirmation()), (Source::Translated, changes));
        let told = translator.told.lock().unwrap();
        assert_eq!(told[0], expand("please zap $D"));
        assert!(told[1].contains("urn:test:Classify, as in: "), "{}", told[1]);
    }
    let spoken = Grammar::new().parse(&expand("delete $D")).into_result().unwrap();
    assert!(!spoken.needs_confirmation());
}

#[test]
fn the_schema_has_every_action_and_forces_no_mode() {
    let translator = Scripted::new(Value::Null);
    translator.read(&Grammar::new().with_protocol(&classification()), "zap $D");
    let schema: Value = serde_json::from_str(&translator.told.lock().unwrap()[2]).unwrap();
    let options = schema["anyOf"].as_array().unwrap();
    let of =
        |action| options.iter().find(|it| it["properties"]["action"]["enum"][0] == action).unwrap();
    assert_eq!((options.len(), &options[10]), (11, &json!({"type": "null"})));
    assert_eq!(of("urn:test:Classify")["required"], json!(["action", "target"]));
    assert_eq!(of("grant")["required"], json!(["action", "target", "recipient"]));
    let modes = &of("grant")["properties"]["modes"];
    assert!(modes["items"].to_string().contains("Control") && modes.get("minItems").is_none());
    assert!(of("read")["properties"].get("modes").is_none());
    assert_eq!(of("read")["properties"]["target"]["enum"], json!([expand("$D")]));

    translator.read(&Grammar::new(), "zap it");
    let without_iris = translator.told.lock().unwrap().pop().unwrap();
    assert!(without_iris.contains("query") && !without_iris.contains("target"), "{without_iris}");
}

#[test]
fn every_field_of_a_good_draft_is_kept() {
    let translator = Scripted::new(json!({
        "action": "grant", "target": "$D", "recipient": "$B", "modes": ["Write", "Read"],
        "parameters": [{"key": "note", "value": "hi"}], "agent": "urn:agent:1",
    }));
    let reading = translator.read(&Grammar::new(), "urn:agent:1 teilt $D mit $B note=hi");
    assert_eq!(summary(&reading), expand("grant $D $B Read Write note=hi as urn:agent:1"));
}

#[test]
fn a_draft_may_name_a_value_that_the_request_gives_in_words() {
    let author = json!([{"key": "author", "value": "Le Guin"}]);
    let translator =
        Scripted::new(json!({"action": "query", "target": "$D", "parameters": author}));
    let reading = translator.read(&Grammar::new(), "durchsuche $D nach le guin");
    assert_eq!(summary(&reading), expand("query $D author=Le Guin"));
}

#[test]
fn a_bad_draft_is_unknown_with_the_reason() {
    let link = json!([{"key": "see", "value": "$E"}]);
    let title = json!([{"key": "title", "value": "Today"}]);
    for (text, draft, complaint) in [
        ("zap $D", json!({"action": "read", "target": "$D", "parameters": title}), "\"Today\""),
        ("zap $D", json!(null), "found no request"),
        ("zap $D", json!({"action": "zap", "target": "$D"}), "not an action"),
        ("zap $D", json!({"action": "urn:test:Classify", "target": "$D"}), "not an action"),
        ("zap $D", json!({"action": "delete", "target": "$E"}), "does not occur"),
        ("zap $D", json!({"action": "delete", "target": "$C"}), "does not occur"),
        ("zap $D", json!({"action": "delete", "target": "plan.ttl"}), "not an absolute IRI"),
        ("zap $D", json!({"action": "read", "target": "$D", "agent": "$B"}), "does not occur"),
        ("zap $D", json!({"action": "read", "target": "$D", "parameters": link}), "does not occur"),
        ("zap $D", json!({"action": "delete"}), "no target"),
        ("zap $D", json!({"action": "grant", "target": "$D"}), "no recipient"),
        ("zap $D", json!({"action": "read", "target": "$D", "modes": ["All"]}), "not a mode"),
        ("zap $D", json!({"action": "read", "target": "$D", "modes": ["Read"]}), "only a grant"),
        ("zap $D", json!({"action": "delete", "target": "$D", "if": "empty"}), "unknown field"),
        ("zap $D", json!({"action": "x".repeat(20_000)}), "longer"),
        ("move $D to $E", json!({"action": "delete", "target": "$D"}), "leaves out"),
        ("zap $D k=v", json!({"action": "delete", "target": "$D"}), "leaves out the parameter"),
    ] {
        let Reading::Unknown(reason) = Scripted::new(draft).read(&Grammar::new(), text) else {
            panic!("the draft that should say {complaint:?} passed");
        };
        assert!(reason.to_string().contains(complaint), "{reason}");
    }
}

#[test]
fn invented_iris_pass_only_when_they_are_allowed() {
    let translator = Scripted::new(json!({"action": "read", "target": "$D"}));
    assert_eq!(summary(&translator.read(&Grammar::new(), "open my plan")), "unknown");
    let trusting = Grammar::new().dangerously_allow_invented_iris();
    assert_eq!(summary(&translator.read(&trusting, "open my plan")), expand("read $D"));
}
