//! Single parts: RDF, a handshake, an attachment.

use a2a::{Part, PartContent};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use symbolon_agent::Attachment;
use symbolon_protocol::vocab::a2a::INTENT;
use symbolon_protocol::{Handshake, HandshakeError};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{Digest, Graph, Limit, LimitExceeded, Limits, Syntax, media_type};

use super::{ATTACHMENT, Dialect, ErrorCode, KIND, Metadata, PROTOCOL_HASH};

pub(super) const TURTLE: &str = "text/turtle";
pub(super) const JSON_LD: &str = "application/ld+json";
pub(super) const JSON: &str = "application/json";
const HAS_POLICY: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("http://www.w3.org/ns/odrl/2/hasPolicy");

/// Why a message cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WireError {
    /// Its parts do not have exactly one meaning.
    #[error("{0}")]
    Malformed(String),
    /// It names a protocol by something that is not a pin.
    #[error("the protocol hash is not \"sha256:\" and 64 lower-case hexadecimal digits")]
    Hash,
    /// Its offer, or its answer to one, is malformed.
    #[error(transparent)]
    Handshake(#[from] HandshakeError),
    /// A part is too large.
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// Its request has this media type, which is not that of words, RDF or JSON.
    #[error("a request travels as text/plain, {TURTLE}, {JSON_LD} or {JSON}, not {0}")]
    MediaType(String),
    /// It rests on a mandate, in the way that is named.
    #[error(
        "{0}, and credential chains are not verified here, so nothing shows that it is authorized"
    )]
    Authorization(&'static str),
}

impl WireError {
    pub(super) fn malformed(cause: impl Into<String>) -> Self {
        Self::Malformed(cause.into())
    }

    /// The code of the refusal that answers it.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Hash => ErrorCode::UnknownProtocol,
            Self::Limit(_) => ErrorCode::Limit,
            Self::Handshake(HandshakeError::Unreadable(error)) if error.limit().is_some() => {
                ErrorCode::Limit
            }
            Self::Authorization(_) => ErrorCode::Denied,
            Self::Malformed(_) | Self::Handshake(_) | Self::MediaType(_) => {
                ErrorCode::NotConforming
            }
        }
    }
}

/// Refuses an intent that names the ODRL policy which it exercises. That is a claim of a mandate,
/// and it must never be ignored.
pub fn refuse_policy(graph: &Graph) -> Result<(), WireError> {
    if graph.id(HAS_POLICY).is_some() && graph.id(INTENT).is_some() {
        return Err(WireError::Authorization("the intent names a policy with odrl:hasPolicy"));
    }
    Ok(())
}

/// What a part is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Offer,
    Answer,
    /// Either of those, as release 0.1 labelled them.
    Handshake,
    Intent,
    Response,
    Authorization,
}

/// The first label of a kind is the one that is written.
const LABELS: [(Kind, &str); 7] = [
    (Kind::Offer, "upgrade-offer"),
    (Kind::Answer, "upgrade-response"),
    (Kind::Intent, "intent"),
    (Kind::Response, "intent-response"),
    (Kind::Authorization, "authorization"),
    (Kind::Handshake, "handshake"),
    (Kind::Response, "response"),
];

impl Kind {
    fn as_str(self) -> &'static str {
        LABELS.iter().find(|(kind, _)| *kind == self).map_or("", |(_, label)| label)
    }

    pub(super) fn is_handshake(self) -> bool {
        matches!(self, Self::Offer | Self::Answer | Self::Handshake)
    }

    /// The part's label. An attachment has none, though a peer may call it what it is.
    pub(super) fn of(part: &Part) -> Result<Option<Self>, WireError> {
        let label = part.metadata.as_ref().and_then(|metadata| metadata.get(KIND));
        let Some(label) = label.filter(|label| *label != "attachment") else { return Ok(None) };
        let kind = LABELS.iter().find(|(_, known)| label == known).map(|(kind, _)| Some(*kind));
        kind.ok_or_else(|| WireError::malformed(format!("no part can be of kind {label}")))
    }

    fn label(self, mut part: Part, hash: Option<&Digest>) -> Part {
        part.metadata = super::metadata([
            (KIND, Some(self.as_str().into())),
            (PROTOCOL_HASH, hash.map(|hash| hash.to_string().into())),
        ]);
        part
    }
}

/// A request or a reply in RDF, before any gate has seen it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RdfPart {
    /// The document.
    pub text: String,
    /// Its syntax.
    #[serde(with = "crate::storage::syntax")]
    pub syntax: Syntax,
    /// The protocol that it says it is written under.
    pub protocol: Option<Digest>,
}

impl RdfPart {
    /// A document, and the protocol that it is written under if it names one.
    pub fn new(text: String, syntax: Syntax, protocol: Option<Digest>) -> Self {
        Self { text, syntax, protocol }
    }

    /// Turtle under a protocol.
    pub fn turtle(text: String, protocol: Digest) -> Self {
        Self::new(text, Syntax::Turtle, Some(protocol))
    }

    pub(super) fn read(part: &Part, limits: &Limits) -> Result<Self, WireError> {
        let text = match &part.content {
            PartContent::Text(text) => text.clone(),
            PartContent::Data(json) => json.to_string(),
            PartContent::Raw(bytes) => String::from_utf8(bytes.clone())
                .map_err(|_| WireError::malformed("the RDF part is not UTF-8"))?,
            PartContent::Url(_) => return Err(not_fetched()),
        };
        limits.check(Limit::MessageBytes, text.len())?;
        let syntax = match (rdf_syntax(part), essence(part).as_deref()) {
            (Some(syntax), _) => syntax,
            (None, None | Some("text/plain" | JSON)) if is_json(&text) => Syntax::JsonLd,
            (None, None | Some("text/plain")) => Syntax::Turtle,
            (None, Some(other)) => return Err(WireError::MediaType(other.to_owned())),
        };
        Ok(Self { text, syntax, protocol: protocol_hash(&part.metadata)? })
    }

    /// JSON-LD travels as data, and anything else as text.
    pub(super) fn into_part(self, kind: Kind, dialect: Dialect) -> Part {
        let is_data = self.syntax == Syntax::JsonLd && dialect == Dialect::Standard;
        let data = is_data.then(|| serde_json::from_str(&self.text).ok()).flatten();
        let part = data.map_or_else(|| Part::text(self.text), Part::data);
        let part = part.with_media_type(self.syntax.media_type());
        kind.label(part, self.protocol.as_ref())
    }
}

pub(super) fn protocol_hash(metadata: &Metadata) -> Result<Option<Digest>, WireError> {
    let hash = metadata.as_ref().and_then(|metadata| metadata.get(PROTOCOL_HASH));
    let parse = |hash: &Value| hash.as_str().and_then(|hash| hash.parse().ok());
    hash.map(|hash| parse(hash).ok_or(WireError::Hash)).transpose()
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// The part's media type, in lower case and without parameters.
pub(super) fn essence(part: &Part) -> Option<String> {
    part.media_type.as_deref().map(media_type::essence).filter(|essence| !essence.is_empty())
}

/// The syntax of a part that shows itself to be RDF.
pub(super) fn rdf_syntax(part: &Part) -> Option<Syntax> {
    match (essence(part).as_deref(), &part.content) {
        (Some(TURTLE), _) => Some(Syntax::Turtle),
        (Some("application/n-triples"), _) => Some(Syntax::NTriples),
        (Some(JSON_LD), _) => Some(Syntax::JsonLd),
        (None | Some(JSON), PartContent::Data(json)) => {
            let node = json.get(0).unwrap_or(json).as_object()?;
            node.keys().any(|key| key.starts_with('@')).then_some(Syntax::JsonLd)
        }
        _ => None,
    }
}

/// The text of a part that is meant for people.
pub(super) fn prose(part: &Part) -> Option<&str> {
    let is_prose = matches!(essence(part).as_deref(), None | Some("text/plain" | "text/markdown"));
    part.as_text().filter(|_| is_prose && matches!(Kind::of(part), Ok(None)))
}

/// Whether the sender says that the part is content, and not something said.
pub(super) fn is_marked_attachment(part: &Part) -> bool {
    let entry = |key| part.metadata.as_ref().and_then(|metadata| metadata.get(key));
    part.filename.as_ref().is_some_and(|name| !name.is_empty())
        || entry(ATTACHMENT).is_some_and(|flag| flag == true)
        || entry(KIND).is_some_and(|label| label == "attachment")
}

/// Whether a part of a refusal is its SHACL report, which has no label.
pub(super) fn is_report(part: &Part) -> bool {
    rdf_syntax(part) == Some(Syntax::Turtle) && matches!(Kind::of(part), Ok(None))
}

/// The handshake in a part that is labelled as one, or that holds an offer's or response's JSON.
pub(super) fn read_handshake(part: &Part, limits: &Limits) -> Result<Option<Handshake>, WireError> {
    let kind = Kind::of(part)?;
    let is_labelled = kind.is_some_and(Kind::is_handshake);
    let handshake = match &part.content {
        PartContent::Data(json) if rdf_syntax(part).is_none() => {
            let named = json.get("kind").and_then(Value::as_str);
            let is_named =
                kind.is_none() && matches!(named, Some("upgrade-offer" | "upgrade-response"));
            if !is_labelled && !is_named {
                return Ok(None);
            }
            handshake_from_json(json)?
        }
        _ if !is_labelled => return Ok(None),
        _ => {
            let RdfPart { text, syntax, .. } = RdfPart::read(part, limits)?;
            match serde_json::from_str(&text).ok().filter(|_| rdf_syntax(part).is_none()) {
                Some(json) => handshake_from_json(&json)?,
                None => Handshake::from_rdf(text.as_bytes(), syntax, limits)?,
            }
        }
    };
    if kind.is_some_and(|kind| kind != Kind::Handshake && kind != kind_of(&handshake)) {
        return Err(WireError::malformed(
            "a handshake's label and its content disagree on its kind",
        ));
    }
    Ok(Some(handshake))
}

/// A missing flag that was taken for `false` would allow words in place of the protocol.
fn handshake_from_json(json: &Value) -> Result<Handshake, WireError> {
    match Handshake::from_json(json)? {
        Handshake::Offer(_) if json.get("required").is_none() => {
            Err(WireError::malformed("an offer must say whether it is `required`"))
        }
        handshake => Ok(handshake),
    }
}

fn kind_of(handshake: &Handshake) -> Kind {
    match handshake {
        Handshake::Offer(_) => Kind::Offer,
        Handshake::Response(_) => Kind::Answer,
    }
}

/// The handshake in an RDF part that has no label. Any other RDF is left for the gate to judge.
pub(super) fn unlabelled_handshake(part: &Part, limits: &Limits) -> Option<Handshake> {
    if rdf_syntax(part).is_none() || !matches!(Kind::of(part), Ok(None)) {
        return None;
    }
    // The search spares requests from being parsed twice.
    let rdf = RdfPart::read(part, limits).ok().filter(|rdf| rdf.text.contains("Upgrade"))?;
    Handshake::from_rdf(rdf.text.as_bytes(), rdf.syntax, limits).ok()
}

pub(super) fn handshake_part(handshake: impl Into<Handshake>) -> Part {
    let handshake = handshake.into();
    let hash = match &handshake {
        Handshake::Offer(offer) => offer.hash(),
        Handshake::Response(response) => response.hash(),
    };
    let json = serde_json::to_value(&handshake).unwrap_or_default();
    kind_of(&handshake).label(Part::data(json).with_media_type(JSON), Some(hash))
}

/// The content of a part, as an attachment. A part that is a URL is never fetched.
pub fn read_attachment(part: &Part, limits: &Limits) -> Result<Attachment, WireError> {
    let (bytes, default_type) = match &part.content {
        PartContent::Text(text) => (text.clone().into_bytes(), "text/plain"),
        PartContent::Raw(bytes) => (bytes.clone(), "application/octet-stream"),
        PartContent::Data(json) => {
            (json.to_string().into_bytes(), if rdf_syntax(part).is_some() { JSON_LD } else { JSON })
        }
        PartContent::Url(_) => return Err(not_fetched()),
    };
    limits.check(Limit::DataBytes, bytes.len())?;
    Ok(Attachment::new(bytes, media_type_of(part, default_type)?))
}

pub(super) fn media_type_of<'a>(part: &'a Part, default: &'a str) -> Result<&'a str, WireError> {
    let media_type = part.media_type.as_deref().filter(|given| !given.is_empty());
    let media_type = media_type.unwrap_or(default);
    // It may become a header.
    if !media_type.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !media_type.contains('/') {
        return Err(WireError::malformed(format!("{media_type:?} is not a media type")));
    }
    Ok(media_type)
}

/// Text stays readable. Bytes go raw, as does text that JSON escapes would swell sixfold.
pub(super) fn attachment_part(attachment: &Attachment) -> Part {
    if attachment.is_in_file() {
        return crate::file::part(attachment);
    }
    let is_control = |byte: u8| byte < b' ' && !byte.is_ascii_whitespace();
    let part = match str::from_utf8(attachment.bytes()) {
        Ok(text) if !text.bytes().any(is_control) => Part::text(text),
        _ => Part::raw(attachment.bytes().to_vec()),
    };
    part.with_media_type(attachment.media_type())
}

fn not_fetched() -> WireError {
    WireError::malformed("a part that is a URL is never fetched; send its content")
}

/// Fills a slot that a message has only one of.
pub(super) fn only<T>(slot: &mut Option<T>, value: T, what: &str) -> Result<(), WireError> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(WireError::malformed(format!("the message holds more than one {what}"))),
    }
}
