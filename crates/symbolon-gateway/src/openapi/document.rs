//! Reading an OpenAPI document, and following its references.

use std::fmt::Display;

use percent_encoding::percent_decode_str;
use serde_json::Value;
use symbolon_protocol::json::Dialect;
use symbolon_rdf::text;
use url::Url;

use super::yaml;

/// A longer chain of references is taken for a cycle.
const LONGEST_CHAIN: usize = 32;

/// An OpenAPI 3 document.
#[derive(Debug, Clone)]
pub struct Document {
    pub(super) root: Value,
    pub(super) dialect: Dialect,
    pub(super) url: Option<Url>,
}

/// Why nothing can be imported from a document.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct DocumentError(String);

impl DocumentError {
    pub(super) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

impl Document {
    /// The size of the largest document that is read: 64 MiB.
    pub const MAX_BYTES: usize = 64 << 20;

    /// Reads JSON or YAML, in UTF-8 or UTF-16. Nothing that it refers to is fetched.
    pub fn parse(bytes: &[u8]) -> Result<Self, DocumentError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(DocumentError::new("the document is over the limit of 64 MiB"));
        }
        let text = text::decode(bytes).map_err(DocumentError::new)?;
        let root = match serde_json::from_str(&text) {
            Ok(root) => root,
            // YAML may start with a brace too, but such a file was most likely meant as JSON.
            Err(error) if text.trim_start().starts_with('{') => yaml::parse(&text)
                .map_err(|_| DocumentError::new(format!("not valid JSON: {error}")))?,
            Err(_) => yaml::parse(&text)?,
        };
        Ok(Self { dialect: dialect(&root)?, root, url: None })
    }

    /// Says where it was fetched from, which is what relative `servers` resolve against.
    #[must_use]
    pub fn fetched_from(self, url: Url) -> Self {
        Self { url: Some(url), ..self }
    }

    /// The object itself or, if it is a `$ref`, what that leads to.
    pub(super) fn resolve<'a>(&'a self, mut object: &'a Value) -> Result<&'a Value, String> {
        for _ in 0..LONGEST_CHAIN {
            let Some(reference) = object["$ref"].as_str() else { return Ok(object) };
            let pointer = reference.strip_prefix('#').ok_or_else(|| {
                format!("{reference:?} is outside the document, and nothing else is read")
            })?;
            let target = self.root.pointer(&percent_decode_str(pointer).decode_utf8_lossy());
            object = target.ok_or_else(|| format!("{reference:?} is not in the document"))?;
        }
        Err("its references form a cycle".into())
    }
}

fn dialect(root: &Value) -> Result<Dialect, DocumentError> {
    let version = match &root["openapi"] {
        Value::String(version) => version.clone(),
        Value::Number(version) => version.to_string(),
        _ if root.get("swagger").is_some() => {
            return Err(DocumentError::new(
                "this is Swagger 2.0; convert it to OpenAPI 3 first, as swagger2openapi does",
            ));
        }
        _ => return Err(DocumentError::new("not an OpenAPI document: it has no `openapi` field")),
    };
    match version.trim().split('.').collect::<Vec<_>>()[..] {
        ["3"] | ["3", "0", ..] => Ok(Dialect::OpenApi30),
        ["3", "1" | "2", ..] => Ok(Dialect::Draft2020),
        _ => Err(DocumentError::new(format!("OpenAPI {version} cannot be read; 3.0 to 3.2 can"))),
    }
}

/// The members of a value that should be an object, without its `x-` extensions.
pub(super) fn entries(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    members(object).filter(|(name, _)| !name.starts_with("x-"))
}

/// The members of a value that should be an object.
pub(super) fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

/// The items of a value that should be an array.
pub(super) fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// A string that says something.
pub(super) fn prose(value: &Value) -> Option<&str> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty())
}

/// A string, or the number that YAML has made of one.
pub(super) fn label(value: &Value) -> Option<String> {
    prose(value).map(str::to_owned).or_else(|| value.as_number().map(ToString::to_string))
}
