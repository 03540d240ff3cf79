//! A request's body, from the argument `body` and the attachment.

use bytes::Bytes;
use serde_json::value::RawValue;
use symbolon_agent::{Attachment, CallError, CallErrorKind};
use symbolon_rdf::media_type::essence;

use super::request::Omissions;
use super::value::{Level, Members};
use super::{form, multipart};
use crate::openapi::access::{Body, Encoding};
use crate::openapi::media;

pub(super) struct Content {
    pub media_type: String,
    pub bytes: Bytes,
    /// What a dry run says in place of bytes that hold an attachment.
    pub summary: Option<String>,
}

impl Content {
    fn text(media_type: &str, text: String) -> Self {
        Self { media_type: media_type.to_owned(), bytes: text.into(), summary: None }
    }

    pub fn is_json(&self) -> bool {
        self.summary.is_none() && media::holds_json(&self.media_type)
    }

    pub fn describe(&self) -> String {
        self.summary.clone().unwrap_or_else(|| String::from_utf8_lossy(&self.bytes).into_owned())
    }
}

pub(super) fn is_argument(body: &Body) -> bool {
    body.encoding != Encoding::Bytes
}

pub(super) fn content(
    declared: Option<&Body>,
    argument: Option<&RawValue>,
    attachment: Option<&Attachment>,
    omissions: &mut Omissions,
) -> Result<Option<Content>, CallError> {
    let takes_attachment = |body: &Body| !is_argument(body) || body.fields.iter().any(|it| it.file);
    if attachment.is_some() && !declared.is_some_and(takes_attachment) {
        return Err(CallError::unsupported("the operation takes no attachment"));
    }
    let Some(body) = declared else { return Ok(None) };
    let media_type = body.media_types.first().map_or(media::BYTES, String::as_str);
    let content = match (body.encoding, argument, attachment) {
        (_, None, None) if !body.required => return Ok(None),
        (Encoding::Multipart, ..) => {
            multipart::content(body, fields(argument)?, attachment, omissions)?
        }
        (Encoding::Bytes, _, Some(attachment)) => bytes(body, attachment)?,
        (Encoding::Bytes, ..) => {
            let types = body.media_types.join(" or ");
            return Err(incomplete(format!("the operation needs an attachment: {types}")));
        }
        (_, None, _) => return Err(incomplete("the operation needs `body`".into())),
        (Encoding::Json, Some(json), _) => Content::text(media_type, json.get().to_owned()),
        (Encoding::Form, ..) => {
            Content::text(media_type, form::text(body, &fields(argument)?, omissions)?)
        }
        (Encoding::Text, Some(json), _) => {
            let text: String = serde_json::from_str(json.get()).map_err(|_| {
                CallError::unsupported("`body` is sent as text, so it must be a string")
            })?;
            // Servers often take text that names no character set for Latin-1.
            let needs_charset = !text.is_ascii() && !media_type.contains("charset");
            let charset = if needs_charset { "; charset=utf-8" } else { "" };
            Content::text(&format!("{media_type}{charset}"), text)
        }
    };
    Ok(Some(content))
}

pub(super) fn incomplete(message: String) -> CallError {
    CallError::new(CallErrorKind::Incomplete, message)
}

/// Names an attachment without showing it.
pub(super) fn summary(attachment: &Attachment) -> String {
    format!("[the attachment: {} bytes, {}]", attachment.bytes().len(), attachment.digest())
}

fn fields(argument: Option<&RawValue>) -> Result<Members<'_>, CallError> {
    match argument.map(Level::of) {
        None => Ok(Members::new()),
        Some(Ok(Level::Object(members))) => Ok(members),
        Some(_) => Err(CallError::unsupported("`body` is sent as a form, so it must be an object")),
    }
}

fn bytes(body: &Body, attachment: &Attachment) -> Result<Content, CallError> {
    let declared: Vec<_> = body.media_types.iter().map(String::as_str).collect();
    Ok(Content {
        media_type: media_type_for(attachment, &declared)?.to_owned(),
        bytes: attachment.bytes().clone(),
        summary: Some(summary(attachment)),
    })
}

/// The media type under which an attachment is sent to a service that takes those `declared`.
pub(super) fn media_type_for<'a>(
    attachment: &'a Attachment,
    declared: &[&'a str],
) -> Result<&'a str, CallError> {
    let own = attachment.media_type();
    match declared {
        _ if declared.iter().any(|declared| media::covers(declared, own)) => Ok(own),
        _ if declared.iter().any(|declared| essence(declared) == media::BYTES) => Ok(media::BYTES),
        // The sender did not know the type, and the service takes only one.
        [only] if essence(own) == media::BYTES && !media::is_range(only) => Ok(only),
        _ => Err(CallError::unsupported(format!(
            "the attachment is {own}, but the operation takes {}",
            declared.join(" or ")
        ))),
    }
}
