//! A translator for OpenAI-compatible endpoints.
//!
//! ```no_run
//! use symbolon_protocol::words::Grammar;
//! use symbolon_runtime::outbound::Outbound;
//! use symbolon_runtime::translator::{Config, OpenAiTranslator};
//!
//! # async fn translate() -> Result<(), Box<dyn std::error::Error>> {
//! let config = Config::new("http://127.0.0.1:8081/v1".parse()?, "my-model");
//! let translator = OpenAiTranslator::new(&config, &Outbound::new())?;
//! let reading = Grammar::new().parse_or_translate("Lies https://alice.pod/x", &translator).await;
//! # Ok(())
//! # }
//! ```

mod chat;
mod config;

use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use http::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use http::{Request, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use symbolon_agent::Transport;
use symbolon_protocol::translate::{Draft, Prompt, Translator, TranslatorError};
use tokio::time::Instant;
use url::Url;

pub use self::config::{Config, ConfigError};
use crate::outbound::Outbound;

/// The waits before each retry, where the endpoint names none.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];

/// Asks a chat-completions endpoint for a draft, constrained by a JSON Schema.
pub struct OpenAiTranslator {
    outbound: Outbound,
    endpoint: Url,
    model: String,
    key: Option<SecretString>,
    timeout: Duration,
}

impl OpenAiTranslator {
    /// Reads the key from the environment. Nothing is sent yet.
    pub fn new(config: &Config, outbound: &Outbound) -> Result<Self, ConfigError> {
        Ok(Self {
            outbound: outbound.with_timeout(config.timeout),
            endpoint: config.endpoint()?,
            model: config.model.clone(),
            key: config.key()?,
            timeout: config.timeout,
        })
    }

    /// Sends the request, again after a 429 while there is time for it.
    async fn post(&self, body: Bytes) -> Result<Response<Bytes>, TranslatorError> {
        let started = Instant::now();
        for pause in PAUSES {
            let response = self.post_once(body.clone()).await?;
            let pause = retry_after(&response).unwrap_or(pause);
            let has_time = started.elapsed().saturating_add(pause) < self.timeout;
            if response.status() != StatusCode::TOO_MANY_REQUESTS || !has_time {
                return Ok(response);
            }
            tokio::time::sleep(pause).await;
        }
        self.post_once(body).await
    }

    async fn post_once(&self, body: Bytes) -> Result<Response<Bytes>, TranslatorError> {
        let mut request = Request::post(self.endpoint.as_str());
        request = request.header(CONTENT_TYPE, "application/json");
        if let Some(key) = &self.key {
            let mut bearer =
                http::HeaderValue::try_from(format!("Bearer {}", key.expose_secret()))?;
            bearer.set_sensitive(true);
            request = request.header(AUTHORIZATION, bearer);
        }
        Ok(self.outbound.send(request.body(body)?).await?)
    }

    /// Endpoints quote a key that they reject, whole or in part.
    fn refusal(&self, response: &Response<Bytes>) -> String {
        let status = response.status();
        if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return format!("it answered {status}; check its key");
        }
        let holds_key =
            |text: &String| self.key.as_ref().is_some_and(|key| text.contains(key.expose_secret()));
        match chat::complaint(response.body()).filter(|text| !holds_key(text)) {
            Some(complaint) => format!("it answered {status}: {complaint:.200}"),
            None => format!("it answered {status}"),
        }
    }
}

fn retry_after(response: &Response<Bytes>) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim().parse().ok()?;
    Duration::try_from_secs_f64(seconds).ok()
}

#[async_trait]
impl Translator for OpenAiTranslator {
    async fn translate(&self, prompt: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
        let body = chat::request(&self.model, prompt).to_string();
        let response =
            tokio::time::timeout(self.timeout, self.post(body.into())).await.map_err(|_| {
                format!("no answer within {}", humantime::format_duration(self.timeout))
            })??;
        if !response.status().is_success() {
            return Err(self.refusal(&response).into());
        }
        chat::draft(response.body())
    }

    fn name(&self) -> &str {
        &self.model
    }
}
