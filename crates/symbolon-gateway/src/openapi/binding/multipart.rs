//! Bodies of type `multipart/form-data`.

use bytes::Bytes;
use symbolon_agent::{Attachment, CallError};
use symbolon_rdf::Digest;
use symbolon_rdf::media_type::essence;

use super::body::{self, Content};
use super::form;
use super::request::Omissions;
use super::value::Members;
use crate::openapi::access::{Body, Field};
use crate::openapi::media;

struct Part {
    head: String,
    bytes: Bytes,
    summary: Option<String>,
}

pub(super) fn content(
    body: &Body,
    members: Members<'_>,
    attachment: Option<&Attachment>,
    omissions: &mut Omissions,
) -> Result<Content, CallError> {
    let mut parts = Vec::new();
    let mut open: Vec<_> = body.fields.iter().filter(|field| field.file).collect();
    for (name, value) in &members {
        let field = body.fields.iter().find(|field| field.name == *name);
        let values = form::values(name, value, field, omissions);
        for (text, is_json) in values.map_err(|fault| form::refusal(name, &fault))? {
            open.retain(|file| file.name != *name);
            let is_file = field.is_some_and(|field| field.file);
            let media_type = declared(field).into_iter().find(|it| !media::is_range(it));
            let media_type = media_type.or(is_json.then_some(media::JSON));
            let media_type = media_type.or(is_file.then_some("text/plain; charset=utf-8"));
            parts.push(Part {
                head: head(name, media_type, is_file)?,
                bytes: text.into(),
                summary: None,
            });
        }
    }
    if let Some(attachment) = attachment {
        let field = field_for_attachment(&open)?;
        open.retain(|file| file.name != field.name);
        let media_type = match &declared(Some(field))[..] {
            [] => attachment.media_type(),
            declared => body::media_type_for(attachment, declared)?,
        };
        let (bytes, summary) = (attachment.bytes().clone(), Some(body::summary(attachment)));
        parts.push(Part { head: head(&field.name, Some(media_type), true)?, bytes, summary });
    }
    match open.iter().find(|file| file.required) {
        Some(Field { name, .. }) => Err(body::incomplete(format!(
            "the operation needs the file `{name}`: attach it, or give its text as `body.{name}`"
        ))),
        None => Ok(join(&parts)),
    }
}

fn declared(field: Option<&Field>) -> Vec<&str> {
    let list = field.and_then(|field| field.media_type.as_deref());
    list.into_iter().flat_map(|list| list.split(',')).map(str::trim).collect()
}

/// The only file that is still to be given, or else the only one of them that is required.
fn field_for_attachment<'a>(open: &[&'a Field]) -> Result<&'a Field, CallError> {
    let required: Vec<_> = open.iter().copied().filter(|field| field.required).collect();
    match (open, &required[..]) {
        ([only], _) | (_, [only]) => Ok(only),
        ([], _) => {
            Err(CallError::unsupported("`body` gives every file, so the attachment has no place"))
        }
        _ => {
            let names: Vec<_> = open.iter().map(|field| field.name.as_str()).collect();
            Err(CallError::unsupported(format!(
                "the attachment could be any of: {}",
                names.join(", ")
            )))
        }
    }
}

fn head(name: &str, media_type: Option<&str>, is_file: bool) -> Result<String, CallError> {
    // Servers disagree on how these are escaped in a name.
    if name.contains(|letter: char| letter.is_control() || matches!(letter, '"' | '\\')) {
        return Err(form::refusal(name, "has a name that a multipart form cannot hold"));
    }
    let mut head = format!("Content-Disposition: form-data; name=\"{name}\"");
    if is_file {
        head += &format!("; filename=\"upload{}\"", extension(media_type.unwrap_or_default()));
    }
    match media_type {
        Some(text) if text.contains(char::is_control) => {
            Err(CallError::unsupported(format!("{text:?} is not a media type")))
        }
        Some(text) => Ok(format!("{head}\r\nContent-Type: {text}")),
        None => Ok(head),
    }
}

/// An attachment has no name, and many services tell a file's type by its extension.
fn extension(media_type: &str) -> String {
    match essence(media_type).split_once('/') {
        Some(("text", "plain")) => ".txt".into(),
        Some((_, subtype)) if subtype.chars().all(|it| it.is_ascii_alphanumeric()) => {
            format!(".{subtype}")
        }
        _ => String::new(),
    }
}

fn join(parts: &[Part]) -> Content {
    // No content holds its own hash, and a retry gets the same bytes.
    let hashes =
        parts.iter().flat_map(|it| [Digest::of_bytes(&it.head), Digest::of_bytes(&it.bytes)]);
    let boundary = Digest::of_bytes(hashes.map(|hash| hash.to_hex()).collect::<String>()).to_hex();
    let write = |content: fn(&Part) -> &[u8]| {
        let mut bytes = Vec::new();
        for part in parts {
            bytes.extend(format!("--{boundary}\r\n{}\r\n\r\n", part.head).bytes());
            bytes.extend_from_slice(content(part));
            bytes.extend(b"\r\n");
        }
        bytes.extend(format!("--{boundary}--\r\n").bytes());
        bytes
    };
    let summary = write(|part| part.summary.as_ref().map_or(&part.bytes[..], String::as_bytes));
    Content {
        media_type: format!("multipart/form-data; boundary={boundary}"),
        bytes: write(|part| &part.bytes[..]).into(),
        summary: Some(String::from_utf8_lossy(&summary).into_owned()),
    }
}
