//! From words to an intent, with a JavaScript function as the translator.

use async_trait::async_trait;
use js_sys::{Function, Promise};
use send_wrapper::SendWrapper;
use serde_json::{Value, json};
use symbolon_protocol::translate::{Draft, Prompt, Translator, TranslatorError};
use symbolon_protocol::words::{Grammar, Reading};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::failure::Outcome;
use crate::task::Task;

/// Reads a request. `translate` takes no argument, and promises a draft as JSON text.
#[wasm_bindgen(js_name = parseIntent)]
pub fn parse_intent(
    text: String,
    base: Option<String>,
    translate: Option<Function>,
) -> Outcome<Task> {
    let grammar = base.as_deref().into_iter().try_fold(Grammar::new(), Grammar::with_base)?;
    Ok(Task::new(async move {
        // Programs for solid-a2a act on whatever resolves, so the grammar's guesses must not.
        let reading = match (grammar.parse(&text), translate) {
            (Reading::Unknown(_), Some(translate)) => {
                grammar.parse_or_translate(&text, &Callback(SendWrapper::new(translate))).await
            }
            (reading, _) => reading,
        };
        Ok(json!(reading).to_string())
    }))
}

struct Callback(SendWrapper<Function>);

#[async_trait]
impl Translator for Callback {
    async fn translate(&self, _: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
        let answer = SendWrapper::new(async {
            let promise = Promise::resolve(&self.0.call0(&JsValue::UNDEFINED).ok()?);
            JsFuture::from(promise).await.ok()?.as_string()
        });
        let draft: Value = serde_json::from_str(&answer.await.ok_or("it threw")?)?;
        Ok(serde_json::from_value(draft)?)
    }
}
