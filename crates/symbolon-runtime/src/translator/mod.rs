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
mod strict;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use chrono::{DateTime, Utc};
use http::header::{AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use http::{Request, Response, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;
use symbolon_agent::Transport;
use symbolon_protocol::translate::{Draft, Prompt, Translator, TranslatorError};
use symbolon_rdf::text::printable_line;
use tokio::time::Instant;
use url::Url;

pub use self::config::{Config, ConfigError};
use crate::outbound::Outbound;

/// The waits before each retry, where the endpoint names none.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(500), Duration::from_secs(1), Duration::from_secs(2)];

/// The statuses of an endpoint that is busy or starting. 529 is Anthropic's "overloaded".
const TRANSIENT: [u16; 5] = [429, 502, 503, 504, 529];

/// Asks a chat-completions endpoint for a draft, constrained by a JSON Schema.
pub struct OpenAiTranslator {
    outbound: Outbound,
    endpoint: Url,
    model: String,
    key: Option<SecretString>,
    timeout: Duration,
    /// Whether the model has yet to refuse a temperature.
    takes_temperature: AtomicBool,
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
            takes_temperature: AtomicBool::new(true),
        })
    }

    /// Asks at temperature 0, so that equal words tend to get equal drafts. Reasoning models refuse
    /// any temperature, and no list of them would stay true, so the refusal itself tells.
    async fn complete(&self, request: Value) -> Result<Response<Bytes>, TranslatorError> {
        let started = Instant::now();
        if self.takes_temperature.load(Ordering::Relaxed) {
            let mut request = request.clone();
            request["temperature"] = 0.into();
            let response = self.post(&request, started).await?;
            let is_refused = response.status() == StatusCode::BAD_REQUEST
                && chat::complaint(response.body()).is_some_and(|it| it.contains("temperature"));
            if !is_refused {
                return Ok(response);
            }
            self.takes_temperature.store(false, Ordering::Relaxed);
        }
        self.post(&request, started).await
    }

    /// Sends the request, again after a transient failure while there is time for it.
    async fn post(
        &self,
        request: &Value,
        started: Instant,
    ) -> Result<Response<Bytes>, TranslatorError> {
        let body = Bytes::from(request.to_string());
        for pause in PAUSES {
            let response = self.post_once(body.clone()).await?;
            let pause = retry_after(&response).unwrap_or(pause);
            let has_time = started.elapsed().saturating_add(pause) < self.timeout;
            if !TRANSIENT.contains(&response.status().as_u16()) || !has_time {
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

    /// A cause that quotes the endpoint, as one short line without the key.
    fn redacted(&self, mut cause: String) -> TranslatorError {
        if let Some(key) = &self.key {
            cause = cause.replace(key.expose_secret(), "[key]");
        }
        printable_line(&format!("{cause:.250}")).into_owned().into()
    }
}

fn refusal(response: &Response<Bytes>) -> String {
    let status = response.status();
    match chat::complaint(response.body()) {
        // Endpoints quote a part of a key that they reject.
        _ if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            format!("it answered {status}; check its key")
        }
        Some(complaint) => format!("it answered {status}: {complaint}"),
        None => format!("it answered {status}"),
    }
}

/// The wait that a response asks for, in seconds or until a date.
fn retry_after(response: &Response<Bytes>) -> Option<Duration> {
    let value = response.headers().get(RETRY_AFTER)?.to_str().ok()?.trim();
    match DateTime::parse_from_rfc2822(value) {
        Ok(date) => Some((date.to_utc() - Utc::now()).to_std().unwrap_or_default()),
        Err(_) => Duration::try_from_secs_f64(value.parse().ok()?).ok(),
    }
}

#[async_trait]
impl Translator for OpenAiTranslator {
    async fn translate(&self, prompt: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
        let completion = self.complete(chat::request(&self.model, prompt));
        let response = tokio::time::timeout(self.timeout, completion).await.map_err(|_| {
            format!("no answer within {}", humantime::format_duration(self.timeout))
        })??;
        if !response.status().is_success() {
            return Err(self.redacted(refusal(&response)));
        }
        chat::draft(response.body()).map_err(|cause| self.redacted(cause))
    }

    fn name(&self) -> &str {
        &self.model
    }
}
