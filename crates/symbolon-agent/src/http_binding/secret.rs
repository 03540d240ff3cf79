//! The secret that a service asks for.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

use crate::{ModelError, SecretHeader};

const MASK: &str = "[secret]";

/// Shorter text may be in a result by chance.
const SHORTEST_DISTINCT_KEY: usize = 12;

/// The value of a [`SecretHeader`], which can be sent and hidden, but not shown.
pub struct Secret {
    header: HeaderName,
    value: HeaderValue,
}

impl Secret {
    /// Reads the variable, which must be set.
    pub fn from_environment(source: &SecretHeader) -> Result<Self, ModelError> {
        let SecretHeader { header, variable } = source;
        let invalid = |fault| {
            ModelError::Invalid(format!(
                "the environment variable {variable}, which gives the header {header}, {fault}"
            ))
        };
        let text = std::env::var(variable).ok().filter(|text| !text.trim().is_empty());
        let text = text.ok_or_else(|| invalid("is not set"))?;
        let value = HeaderValue::try_from(text.trim()).ok().filter(|_| text.is_ascii());
        let mut value = value.ok_or_else(|| invalid("holds characters that a header cannot"))?;
        value.set_sensitive(true);
        Ok(Self { header: header.clone(), value })
    }

    /// Sets the header.
    pub fn add_to(&self, headers: &mut HeaderMap) {
        headers.insert(&self.header, self.value.clone());
    }

    /// Masks the secret in the text of an error.
    /// Services quote a key that they refuse, often without a scheme such as `Bearer`.
    pub fn hide_in(&self, text: &str) -> String {
        text.replace(self.key(), MASK)
    }

    /// Masks it in every string and key of a refusal's body, however JSON escaped it there.
    pub fn hide_in_json(&self, json: &Value) -> Value {
        match json {
            Value::String(text) => self.hide_in(text).into(),
            Value::Number(number) if number.to_string().contains(self.key()) => MASK.into(),
            Value::Array(members) => members.iter().map(|it| self.hide_in_json(it)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, it)| (self.hide_in(key), self.hide_in_json(it))).collect()
            }
            other => other.clone(),
        }
    }

    /// Masks the secret in a body, unless it is short enough to be there by chance.
    /// Some services echo the request in a result, which may be stored.
    pub fn hide_in_body(&self, body: &mut Bytes) {
        if self.key().len() >= SHORTEST_DISTINCT_KEY
            && let Ok(text) = str::from_utf8(body)
            && text.contains(self.key())
        {
            *body = self.hide_in(text).into();
        }
    }

    fn key(&self) -> &str {
        self.value
            .to_str()
            .ok()
            .and_then(|value| value.split_whitespace().next_back())
            .unwrap_or(MASK)
    }
}
