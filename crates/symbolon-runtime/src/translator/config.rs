//! Where the translator is, and how to reach it.

use std::env::{self, VarError};
use std::time::Duration;

use secrecy::SecretString;
use serde::{Deserialize, Deserializer};
use url::Url;

use crate::outbound::is_loopback;

/// Our own variable, so that a key meant for one provider is never sent to another by default.
const KEY_VARIABLE: &str = "SYMBOLON_TRANSLATOR_KEY";
const OPERATION: &str = "/chat/completions";

/// The `[translator]` table of `agent.toml`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Config {
    /// The API's base, such as `https://host/v1`, or the whole address of its chat completions.
    pub url: Url,
    /// The model's name.
    pub model: String,
    /// The variable that holds the key. By default `SYMBOLON_TRANSLATOR_KEY`, which may be unset.
    pub key_env: Option<String>,
    /// The time for one translation, retries included. By default a minute.
    #[serde(default = "default_timeout", deserialize_with = "duration")]
    pub timeout: Duration,
}

/// Why a translator cannot be set up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// The URL is not HTTP, or holds credentials.
    #[error("the translator's URL must be http or https, with no user name or password in it")]
    Url,
    /// The named variable holds no key.
    #[error("the variable {0} does not hold the translator's key")]
    Key(String),
    /// The key would cross the network unencrypted.
    #[error("the translator's key is sent only over https, or to this machine")]
    Unencrypted,
}

impl Config {
    /// With the default key variable and time-out.
    pub fn new(url: Url, model: impl Into<String>) -> Self {
        Self { url, model: model.into(), key_env: None, timeout: default_timeout() }
    }

    pub(super) fn endpoint(&self) -> Result<Url, ConfigError> {
        let mut url = self.url.clone();
        let has_credentials = !url.username().is_empty() || url.password().is_some();
        if has_credentials || !matches!(url.scheme(), "http" | "https") {
            return Err(ConfigError::Url);
        }
        let base = match self.url.path().trim_end_matches('/') {
            "" => "/v1",
            path => path.strip_suffix(OPERATION).unwrap_or(path),
        };
        url.set_path(&format!("{base}{OPERATION}"));
        Ok(url)
    }

    pub(super) fn key(&self) -> Result<Option<SecretString>, ConfigError> {
        let variable = self.key_env.as_deref().unwrap_or(KEY_VARIABLE);
        let value = env::var(variable);
        match value.as_deref().map(str::trim) {
            Ok("") | Err(VarError::NotPresent) if self.key_env.is_none() => Ok(None),
            Ok("") | Err(_) => Err(ConfigError::Key(variable.to_owned())),
            Ok(key) if self.url.scheme() == "https" || is_loopback(&self.url) => {
                Ok(Some(key.into()))
            }
            Ok(_) => Err(ConfigError::Unencrypted),
        }
    }
}

fn default_timeout() -> Duration {
    Duration::from_secs(60)
}

fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    humantime::parse_duration(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
