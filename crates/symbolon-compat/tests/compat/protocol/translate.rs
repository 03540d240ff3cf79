//! The released API of `symbolon_protocol::translate`.

use std::fmt::Debug;

use async_trait::async_trait;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use symbolon_protocol::translate::{Draft, Prompt, Translator, TranslatorError};
use symbolon_protocol::{Parameter, PinnedProtocol};

use crate::pin::{AutoTraits, same, sendable};

fn draft() {
    implements!(Draft: AutoTraits + Debug + Clone + Default + Eq + Serialize + DeserializeOwned);
    some_fields! { Draft {
        action: String,
        target: Option<String>,
        recipient: Option<String>,
        modes: Vec<String>,
        parameters: Vec<Parameter>,
        agent: Option<String>,
    }}
    fn new(action: impl Into<String>) -> Draft {
        Draft::new(action)
    }
}

fn prompt() {
    implements!(Prompt<'static>: AutoTraits + Debug + Copy);
    fn text<'a>(this: &Prompt<'a>) -> &'a str {
        Prompt::text(this)
    }
    fn protocols<'a>(this: &Prompt<'a>) -> &'a [PinnedProtocol] {
        Prompt::protocols(this)
    }
    fn vocabulary_hint<'a>(this: &Prompt<'a>) -> String {
        Prompt::vocabulary_hint(this)
    }
    fn schema<'a>(this: &Prompt<'a>) -> Value {
        Prompt::schema(this)
    }
}

fn translator() {
    implements!(dyn Translator: Send + Sync);
    struct Required;
    #[async_trait]
    impl Translator for Required {
        async fn translate(&self, _: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
            unreachable!()
        }
    }
    struct Overriding;
    #[async_trait]
    impl Translator for Overriding {
        async fn translate(&self, _: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
            unreachable!()
        }
        fn name(&self) -> &str {
            unreachable!()
        }
    }
    async fn translate(
        this: &dyn Translator,
        prompt: &Prompt<'_>,
    ) -> Result<Option<Draft>, TranslatorError> {
        sendable(Translator::translate(this, prompt)).await
    }
    fn name(this: &dyn Translator) -> &str {
        Translator::name(this)
    }
}

fn translator_error() {
    same::<TranslatorError, Box<dyn std::error::Error + Send + Sync>>();
}
