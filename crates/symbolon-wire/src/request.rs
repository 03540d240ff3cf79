//! What a caller sends.

use a2a::{Message, Part, Role};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use symbolon_agent::Attachment;
use symbolon_protocol::{Handshake, Offer, Response};
use symbolon_rdf::{Digest, Limit, Limits};

use super::json::{self, JsonPart, ReplyForm};
use super::parts::{self, Kind, RdfPart, WireError, only};
use super::{ATTACHMENT, DRY_RUN, Dialect, EXPECTED_VERSION, PROTOCOL_HASH, WORDS};

/// A caller's message, sorted by what each part is for. It has a body, a handshake, or both.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// What is asked, in words or RDF.
    pub body: Option<Body>,
    /// What is asked, in plain JSON. A request has this or a `body`.
    pub json: Option<JsonPart>,
    /// How the caller wants its reply. In A2A that travels beside the message.
    pub reply_form: ReplyForm,
    /// Whether the reply's attachment may be [in a file](Attachment::is_in_file). In A2A that
    /// travels beside the message too.
    pub accepts_file: bool,
    /// The caller's offer of a protocol.
    pub offer: Option<Offer>,
    /// The caller's answer to the agent's offer.
    pub response: Option<Response>,
    /// The graph to validate, or the bytes to store.
    pub attachment: Option<Attachment>,
    /// Whether the caller only wants to know what would happen.
    pub dry_run: bool,
    /// The version that the target must still have, from an earlier reply.
    pub expected_version: Option<String>,
    /// The words that the caller says it made its RDF from.
    pub words: Option<Wording>,
    /// Prose beside an offer or an RDF request. It is for the receipt, and is never acted on.
    pub remarks: Vec<String>,
    /// Whether the attachment is plain text that its sender did not mark as one. It is a remark
    /// unless the action takes it.
    pub attachment_may_be_remark: bool,
}

/// A caller's account of how its RDF came to be. It is for the receipt, and is never acted on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wording {
    /// What a person said.
    pub text: String,
    /// The model that read it, or `None` if the grammar did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub translator: Option<String>,
}

impl Wording {
    /// Words, and the model that read them if the grammar did not.
    pub fn new(text: impl Into<String>, translator: Option<String>) -> Self {
        Self { text: text.into(), translator }
    }
}

/// What a caller asks.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Body {
    /// In words.
    Words(String),
    /// In RDF. Its protocol is the one that its part or else the message names, or else the one
    /// that the same message offers or accepts.
    Rdf(RdfPart),
}

impl From<Body> for Request {
    fn from(body: Body) -> Self {
        Self { body: Some(body), ..Self::default() }
    }
}

impl From<JsonPart> for Request {
    fn from(json: JsonPart) -> Self {
        Self { json: Some(json), ..Self::default() }
    }
}

impl Request {
    /// Sorts a message's parts.
    ///
    /// The request is the part that is labelled as one, or else the first that is words or RDF.
    /// Prose beside an offer or an RDF request is a remark, and a further part is the attachment.
    pub fn read(message: &Message, limits: &Limits) -> Result<Self, WireError> {
        Self::read_in(Dialect::of_parts(&message.parts), message, limits)
    }

    /// As [`read`](Self::read). In the legacy dialect, any text after the request is its attachment.
    pub fn read_in(
        dialect: Dialect,
        message: &Message,
        limits: &Limits,
    ) -> Result<Self, WireError> {
        if message.parts.iter().any(|part| matches!(Kind::of(part), Ok(Some(Kind::Authorization))))
        {
            return Err(WireError::Authorization("the message has an authorization part"));
        }
        let words: Option<Wording> = super::entry(&message.metadata, WORDS);
        for text in words.iter().flat_map(|words| words.translator.iter().chain([&words.text])) {
            limits.check(Limit::TextBytes, text.len())?;
        }
        let mut request = Self { dry_run: dry_run(message)?, words, ..Self::default() };
        request.expected_version = expected_version(message)?;
        let has_label = message.parts.iter().any(is_labelled_request);
        let (mut first, mut later) = (None, Vec::new());
        let in_json = json::request_part(message);
        request.json = in_json.map(|part| JsonPart::read(part, message, limits)).transpose()?;
        for part in
            message.parts.iter().filter(|&part| !in_json.is_some_and(|it| std::ptr::eq(it, part)))
        {
            let is_marked = parts::is_marked_attachment(part) || is_labelled_request(part);
            match parts::prose(part).filter(|_| !is_marked) {
                Some(text) if request.body.is_none() && first.is_none() => first = Some(text),
                Some(text) => later.push((part, text)),
                None => {
                    request.take(part, has_label || first.is_some() || in_json.is_some(), limits)?
                }
            }
        }
        request.take_prose(dialect, first, &later, limits)?;
        let (offered, accepted) = (request.offer.as_ref(), request.response.as_ref());
        let accepted = accepted.filter(|response| response.is_accepted()).map(Response::hash);
        let agreed: Option<Digest> = offered.map(Offer::hash).or(accepted).copied();
        let has_handshake = request.offer.is_some() || request.response.is_some();
        if let Some(json) = &mut request.json {
            json.protocol = json.protocol.or(agreed);
        }
        match &mut request.body {
            Some(_) if request.json.is_some() => {
                return Err(WireError::malformed("the message holds more than one request"));
            }
            None if request.json.is_some() => {}
            Some(Body::Rdf(rdf)) if rdf.protocol.is_none() => {
                rdf.protocol = parts::protocol_hash(&message.metadata)?.or(agreed);
            }
            None if !has_handshake || request.attachment.is_some() => {
                let media_type = message.parts.iter().find_map(parts::essence);
                let no_request =
                    || WireError::malformed("the message holds no request in words, RDF or JSON");
                return Err(media_type
                    .filter(|_| !has_handshake)
                    .map_or_else(no_request, WireError::MediaType));
            }
            _ => {}
        }
        Ok(request)
    }

    /// As [`read_in`](Self::read_in), for a message that [a file](crate::file) came after.
    pub fn read_with_file(
        dialect: Dialect,
        message: &Message,
        file: Option<Attachment>,
        limits: &Limits,
    ) -> Result<Self, WireError> {
        let Some(file) = file else { return Self::read_in(dialect, message, limits) };
        let mut rest = message.clone();
        let file = crate::file::take(&mut rest.parts, file)?;
        let mut request = Self::read_in(dialect, &rest, limits)?;
        if request.body.is_none() && request.json.is_none() {
            return Err(WireError::malformed("the message holds a file and no request"));
        }
        only(&mut request.attachment, file, "attachment")?;
        request.dry_run = dry_run(message)?;
        Ok(request)
    }

    /// Whether the message uses the extension, for a server that passes other messages on.
    pub fn uses_extension(message: &Message) -> bool {
        let is_ours = |key: &String| key.starts_with(super::EXT) || key == super::SKILL;
        let has_ours = |part: &Part| part.metadata.iter().any(|map| map.contains_key(super::SKILL));
        let is_handshake = |part| !matches!(parts::read_handshake(part, &Limits::peer()), Ok(None));
        message.extensions.iter().flatten().any(is_ours)
            || message.metadata.iter().flat_map(|metadata| metadata.keys()).any(is_ours)
            || message
                .parts
                .iter()
                .any(|part| is_labelled_request(part) || is_handshake(part) || has_ours(part))
    }

    /// `has_other` says that the request is another part: a labelled one, or words ahead of this.
    fn take(&mut self, part: &Part, has_other: bool, limits: &Limits) -> Result<(), WireError> {
        let may_be_request = self.body.is_none() && !has_other;
        let handshake = parts::read_handshake(part, limits)?
            .or_else(|| may_be_request.then(|| parts::unlabelled_handshake(part, limits))?);
        match handshake {
            Some(Handshake::Offer(offer)) => return only(&mut self.offer, offer, "offer"),
            Some(Handshake::Response(response)) => {
                return only(&mut self.response, response, "answer to an offer");
            }
            None => {}
        }
        if Kind::of(part)? == Some(Kind::Response) {
            return Err(WireError::malformed("a reply was sent as a request"));
        }
        if is_labelled_request(part) || may_be_request && parts::rdf_syntax(part).is_some() {
            return only(&mut self.body, Body::Rdf(RdfPart::read(part, limits)?), "request");
        }
        only(&mut self.attachment, parts::read_attachment(part, limits)?, "attachment")
    }

    /// Sorts the prose: any that came ahead of a request, and the rest.
    fn take_prose(
        &mut self,
        dialect: Dialect,
        first: Option<&str>,
        later: &[(&Part, &str)],
        limits: &Limits,
    ) -> Result<(), WireError> {
        let is_request = self.body.is_none() && self.json.is_none() && self.offer.is_none();
        if let Some(text) = first {
            limits.check(Limit::TextBytes, text.len())?;
            match is_request {
                true => self.body = Some(Body::Words(text.to_owned())),
                false => self.remarks.push(text.to_owned()),
            }
        }
        for (part, text) in later {
            let is_content = is_request || dialect == Dialect::Legacy;
            let may_be_content = (self.body.is_some() || self.json.is_some())
                && self.attachment.is_none()
                && parts::essence(part).is_some();
            if is_content || may_be_content {
                only(&mut self.attachment, parts::read_attachment(part, limits)?, "attachment")?;
                self.attachment_may_be_remark = !is_content;
            } else {
                self.remarks.push((*text).to_owned());
            }
        }
        Ok(limits.check(Limit::TextBytes, self.remarks.iter().map(|text| text.len() + 1).sum())?)
    }

    /// The message that carries the request. Equal requests give equal messages.
    pub fn into_message(self, message_id: String) -> Message {
        self.into_message_in(Dialect::Standard, message_id)
    }

    /// As [`into_message`](Self::into_message), for a peer that reads this dialect.
    pub fn into_message_in(self, dialect: Dialect, message_id: String) -> Message {
        let is_plain = matches!(self.body, Some(Body::Words(_)))
            && self.offer.is_none()
            && self.response.is_none()
            && self.expected_version.is_none()
            && !self.dry_run;
        let remarks = self.remarks.into_iter().map(Part::text);
        let parts = [
            self.response.map(parts::handshake_part),
            self.offer.map(parts::handshake_part),
            self.body.map(|body| match body {
                Body::Words(words) => Part::text(words),
                Body::Rdf(rdf) => rdf.into_part(Kind::Intent, dialect),
            }),
            self.json.map(JsonPart::into_part),
            self.attachment.as_ref().map(|attachment| {
                let mut part = parts::attachment_part(attachment);
                let is_marked = parts::prose(&part).is_some() && !self.attachment_may_be_remark;
                part.metadata = super::metadata([(ATTACHMENT, is_marked.then_some(true.into()))]);
                part
            }),
        ];
        let mut message = Message {
            message_id,
            metadata: super::metadata([
                (DRY_RUN, self.dry_run.then_some(Value::Bool(true))),
                (EXPECTED_VERSION, self.expected_version.map(Value::String)),
                (WORDS, self.words.map(|words| json!(words))),
            ]),
            extensions: super::extensions().filter(|_| !is_plain),
            ..Message::new(Role::User, parts.into_iter().flatten().chain(remarks).collect())
        };
        dialect.rewrite_message(&mut message);
        message
    }
}

pub(super) fn is_labelled_request(part: &Part) -> bool {
    let names_protocol = part.metadata.as_ref().is_some_and(|map| map.contains_key(PROTOCOL_HASH));
    match Kind::of(part) {
        Ok(Some(kind)) => kind == Kind::Intent,
        _ => names_protocol && part.metadata.iter().all(|map| !map.contains_key(super::KIND)),
    }
}

/// A version that cannot be read is an error: left out, it would let the change through unchecked.
fn expected_version(message: &Message) -> Result<Option<String>, WireError> {
    const LONGEST: usize = 256;
    let mut version = None;
    for value in entries(message, EXPECTED_VERSION) {
        let text = value.as_str().filter(|text| (1..=LONGEST).contains(&text.len()));
        if text.is_none() || version.is_some_and(|other| Some(other) != text) {
            let rule = format!("{EXPECTED_VERSION} must be one string of 1 to {LONGEST} bytes");
            return Err(WireError::malformed(rule));
        }
        version = text;
    }
    Ok(version.map(str::to_owned))
}

/// A flag of the wrong type is an error: read as false, it would have the action carried out.
fn dry_run(message: &Message) -> Result<bool, WireError> {
    entries(message, DRY_RUN).try_fold(false, |any, flag| match flag {
        Value::Bool(flag) => Ok(any || *flag),
        _ => Err(WireError::malformed(format!("{DRY_RUN} must be true or false"))),
    })
}

/// The values of a key in the metadata of a message and of its parts.
fn entries<'a>(message: &'a Message, key: &'a str) -> impl Iterator<Item = &'a Value> {
    let of_parts = message.parts.iter().map(|part| &part.metadata);
    of_parts.chain([&message.metadata]).filter_map(move |map| map.as_ref()?.get(key))
}
