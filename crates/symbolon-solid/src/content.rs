//! What is stored, and under which media type. A pod may store RDF that it cannot parse and then
//! fail on every read of it, so RDF is parsed here first. JSON-LD with a remote context is the
//! exception, since nothing is fetched.

use std::borrow::Cow;
use std::fmt;

use bytes::Bytes;
use http::HeaderValue;
use symbolon_agent::{Attachment, CallError, CallErrorKind};
use symbolon_rdf::media_type::essence;
use symbolon_rdf::{Graph, Limit, Limits, ReadError, ReadErrorKind, Reader, Syntax, text};

use crate::{Target, media_type_by_name};

const PLAIN_TEXT: &str = "text/plain";
const BYTES: &str = "application/octet-stream";
/// Nobody reviews a longer text.
pub const LONGEST_REVIEWED: usize = 1 << 20;

/// Content as the caller gave it.
#[derive(Clone, Copy)]
pub enum Body<'a> {
    Attached(&'a Attachment),
    Text(&'a str),
}

/// Content that is fit to store.
pub struct Content {
    /// It is in a file only if it is neither RDF nor short.
    pub body: Attachment,
    /// Its triples, if it is RDF.
    pub graph: Option<Graph>,
    /// That it could not be checked.
    pub warning: Option<String>,
}

impl Content {
    /// Itself, if it is a text to review.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        (!self.body.is_in_file()).then(|| reviewable(self.body.bytes(), self.body.media_type()))?
    }
}

impl Body<'_> {
    /// Prepares it for a target that has the media type `held` now, if it exists.
    pub fn prepare(
        self,
        target: &Target,
        held: Option<&str>,
        limits: &Limits,
    ) -> Result<Content, CallError> {
        let media_type = self.media_type_at(target, held)?;
        if HeaderValue::from_str(&media_type).is_err() || !essence(&media_type).contains('/') {
            return Err(CallError::unsupported(format!("{media_type:?} is not a media type")));
        }
        let body = match self {
            Self::Attached(attachment) => attachment.clone().with_media_type(media_type),
            Self::Text(text) => Attachment::new(text.to_owned(), media_type),
        };
        let Some(syntax) = rdf_syntax(body.media_type()) else {
            check_size(if body.is_in_file() { 0 } else { body.len() }, limits)?;
            return Ok(Content { body: in_memory_if_short(body)?, graph: None, warning: None });
        };
        let bytes = whole(&body, limits)?;
        let reader = Reader::data(limits).with_base(target.clone().into());
        let (graph, warning) = match reader.graph(&bytes, syntax) {
            Ok(graph) => (Some(graph), None),
            // The reader has found it to be JSON by then.
            Err(error) if matches!(error.kind(), ReadErrorKind::RemoteContext(_)) => {
                (None, Some(format!("It was checked only as JSON: {}.", error.kind())))
            }
            Err(error) => return Err(unreadable(syntax, &error)),
        };
        // Pods read UTF-8 with no mark. XML states its own encoding, so it stays as it is.
        let bytes = match text::decode(&bytes) {
            Ok(text) if syntax != Syntax::RdfXml => text.into_owned().into(),
            _ => bytes,
        };
        Ok(Content { body: Attachment::new(bytes, syntax.media_type()), graph, warning })
    }

    fn media_type_at(self, target: &Target, held: Option<&str>) -> Result<String, CallError> {
        let expected = held.or_else(|| media_type_by_name(target.as_str()));
        let clash = |expected: &str, given: &str| {
            Err(CallError::unsupported(format!(
                "{target} is for {expected}, but the content is {given}"
            )))
        };
        match (self, expected) {
            (Self::Text(_), None) => Ok(PLAIN_TEXT.to_owned()),
            (Self::Text(_), Some(expected)) if is_textual(expected) => Ok(essence(expected)),
            (Self::Text(_), Some(expected)) => clash(expected, "text"),
            (Self::Attached(attachment), Some(expected)) if rdf_syntax(expected).is_some() => {
                match attachment.media_type() {
                    given if rdf_syntax(given).is_some() => Ok(given.to_owned()),
                    given if [PLAIN_TEXT, BYTES].contains(&&*essence(given)) => {
                        Ok(expected.to_owned())
                    }
                    given => clash(expected, given),
                }
            }
            (Self::Attached(attachment), _) => Ok(attachment.media_type().to_owned()),
        }
    }
}

impl fmt::Display for Content {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&describe(&self.body))
    }
}

pub fn describe(content: &Attachment) -> String {
    format!("{} of {}", counted(content.len(), "byte"), essence(content.media_type()))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Pods parse N3 as RDF too, and its Turtle subset is all that can be checked here.
pub fn rdf_syntax(media_type: &str) -> Option<Syntax> {
    Syntax::from_media_type(media_type)
        .or((essence(media_type) == "text/n3").then_some(Syntax::Turtle))
}

pub fn is_textual(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence.starts_with("text/")
        || essence.ends_with("json")
        || essence.ends_with("xml")
        || rdf_syntax(media_type).is_some()
}

/// Content as a text to review, if it is one.
pub fn reviewable<'a>(bytes: &'a [u8], media_type: &str) -> Option<Cow<'a, str>> {
    let is_fit = is_textual(media_type) && bytes.len() <= LONGEST_REVIEWED;
    is_fit.then(|| text::decode(bytes).ok())?.filter(|text| !text.contains('\0'))
}

/// The bytes of content that has to be read whole.
pub fn whole(content: &Attachment, limits: &Limits) -> Result<Bytes, CallError> {
    check_size(content.len(), limits)?;
    Ok(load(content)?.bytes().clone())
}

/// Takes content out of its file, if it is short enough to review.
pub fn in_memory_if_short(content: Attachment) -> Result<Attachment, CallError> {
    if content.len() <= LONGEST_REVIEWED { load(&content) } else { Ok(content) }
}

fn load(content: &Attachment) -> Result<Attachment, CallError> {
    let unread = |error| format!("the content cannot be read back from its file: {error}");
    content.load().map_err(|error| CallError::new(CallErrorKind::Upstream, unread(error)))
}

pub fn check_size(bytes: usize, limits: &Limits) -> Result<(), CallError> {
    let checked = limits.check(Limit::DataBytes, bytes);
    checked.map_err(|exceeded| CallError::new(CallErrorKind::Limit, exceeded))
}

pub fn unreadable(syntax: Syntax, error: &ReadError) -> CallError {
    let is_limit = error.limit().is_some();
    let kind = if is_limit { CallErrorKind::Limit } else { CallErrorKind::Unsupported };
    CallError::new(
        kind,
        format!("the content cannot be stored as {}: {error}", syntax.media_type()),
    )
}
