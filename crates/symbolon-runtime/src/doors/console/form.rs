//! The fields of a posted form, or of a query.

use std::collections::BTreeMap;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use http::StatusCode;
use url::form_urlencoded;

use super::view::Page;

#[derive(Clone, Default)]
pub(super) struct Form(BTreeMap<String, String>);

impl Form {
    /// Browsers send every line end as CRLF, whatever was typed.
    pub fn parse(encoded: &[u8]) -> Self {
        let fields = form_urlencoded::parse(encoded);
        Self(fields.map(|(name, value)| (name.into(), value.replace("\r\n", "\n"))).collect())
    }

    pub fn of_query(query: Option<&str>) -> Self {
        Self::parse(query.unwrap_or_default().as_bytes())
    }

    pub async fn read(body: Body, most_bytes: usize, timeout: Duration) -> Result<Self, Page> {
        match tokio::time::timeout(timeout, to_bytes(body, most_bytes)).await {
            Ok(Ok(bytes)) => Ok(Self::parse(&bytes)),
            Ok(Err(_)) => Err(Page::error(
                StatusCode::PAYLOAD_TOO_LARGE,
                "The form is too large",
                &format!("It can have {most_bytes} bytes. Nothing was done."),
            )),
            Err(_) => Err(Page::error(
                StatusCode::REQUEST_TIMEOUT,
                "The form did not arrive",
                "Nothing was done. Go back, and send it again.",
            )),
        }
    }

    /// A field, unless it was left empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The fields that are not empty.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let fields = self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        fields.filter(|(_, value)| !value.is_empty())
    }

    /// A link to `path` with these fields as its query, some changed. An empty value removes one.
    pub fn link(&self, path: &str, changes: &[(&str, &str)]) -> String {
        let mut fields = self.clone();
        fields.0.extend(changes.iter().map(|&(name, value)| (name.into(), value.into())));
        let query =
            form_urlencoded::Serializer::new(String::new()).extend_pairs(fields.iter()).finish();
        if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
    }
}
