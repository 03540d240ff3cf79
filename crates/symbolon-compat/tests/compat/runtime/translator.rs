//! The released API of `symbolon_runtime::translator`.

use std::error::Error;
use std::fmt::Debug;
use std::time::Duration;

use serde::de::DeserializeOwned;
use symbolon_protocol::translate::Translator;
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::translator::{Config, ConfigError, OpenAiTranslator};
use url::Url;

use crate::pin::AutoTraits;

fn config() {
    implements!(Config: AutoTraits + Debug + Clone + DeserializeOwned);
    some_fields! { Config { url: Url, model: String, key_env: Option<String>, timeout: Duration } }
    fn new(url: Url, model: impl Into<String>) -> Config {
        Config::new(url, model)
    }
}

fn config_error() {
    implements!(ConfigError: AutoTraits + Error);
    let _ = [ConfigError::Url, ConfigError::Unencrypted];
    let _: fn(String) -> ConfigError = ConfigError::Key;
}

fn open_ai_translator() {
    implements!(OpenAiTranslator: Send + Sync + Unpin + Translator);
    let _: fn(&Config, &Outbound) -> Result<OpenAiTranslator, ConfigError> = OpenAiTranslator::new;
}
