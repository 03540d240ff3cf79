//! A pod's response, and what its refusals mean.

use bytes::Bytes;
use http::header::{AsHeaderName, CONTENT_LENGTH, CONTENT_TYPE, LINK};
use http::{HeaderMap, Method, StatusCode, response};
use symbolon_agent::{Attachment, CallError, CallErrorKind, Effect};
use symbolon_protocol::Mode;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Graph, Limits, Reader};
use url::Url;

use super::headers;
use crate::content::rdf_syntax;

pub struct Answer {
    pub status: StatusCode,
    pub body: Bytes,
    /// The earliest second, by the server's clock, in which it can have read the resource.
    pub(super) read_after: i64,
    pub(super) file: Option<Attachment>,
    method: Method,
    url: String,
    headers: HeaderMap,
}

impl Answer {
    pub(super) fn new(method: Method, url: String, head: response::Parts, body: Bytes) -> Self {
        Self {
            status: head.status,
            body,
            read_after: 0,
            file: None,
            method,
            url,
            headers: head.headers,
        }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Itself if it is a success, or else an error that says what to do.
    pub fn ok(self) -> Result<Self, CallError> {
        if self.status.is_success() { Ok(self) } else { Err(self.refusal()) }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.status, StatusCode::NOT_FOUND | StatusCode::GONE)
    }

    pub fn is_forbidden(&self) -> bool {
        self.status == StatusCode::FORBIDDEN
    }

    pub fn header(&self, name: impl AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn media_type(&self) -> &str {
        self.header(CONTENT_TYPE).unwrap_or("application/octet-stream")
    }

    pub fn content_length(&self) -> Option<u64> {
        self.header(CONTENT_LENGTH)?.parse().ok()
    }

    /// The absolute targets of its links with this relation.
    pub fn links(&self, relation: &str) -> impl Iterator<Item = Url> {
        let values = self.headers.get_all(LINK).iter().filter_map(|value| value.to_str().ok());
        let targets = values.flat_map(move |value| headers::links(value, relation));
        targets.filter_map(|target| self.resolve(target))
    }

    pub fn has_type(&self, class: &str) -> bool {
        self.links("type").any(|found| found.as_str() == class)
    }

    pub fn resolve(&self, reference: &str) -> Option<Url> {
        Url::parse(&self.url).and_then(|base| base.join(reference)).ok()
    }

    /// Fails if the pod says that the agent lacks this mode here. Not every pod says.
    pub fn require(&self, mode: Mode) -> Result<(), CallError> {
        match self.header("wac-allow").map(headers::allowed) {
            Some(held) if !held.allows(mode) => Err(CallError::new(
                CallErrorKind::Denied,
                format!(
                    "the agent itself has no {mode} access to {}: ask the pod's owner for it",
                    self.url
                ),
            )),
            _ => Ok(()),
        }
    }

    pub fn graph(&self, limits: &Limits) -> Result<Graph, CallError> {
        let syntax = rdf_syntax(self.media_type()).ok_or_else(|| self.fault("is not RDF"))?;
        let base = NamedNode::new(&self.url).map_err(|_| self.fault("is not an IRI"))?;
        Reader::data(limits).with_base(base).graph(&self.body, syntax).map_err(|error| {
            // A syntax error quotes the content, which must stay out of a stored refusal.
            match error.limit() {
                Some(limit) => {
                    CallError::new(CallErrorKind::Limit, format!("{}: {limit}", self.url))
                }
                None => self.fault(&format!("cannot be read as {}", syntax.media_type())),
            }
        })
    }

    /// Something about the resource that the pod is to blame for.
    pub fn fault(&self, what: &str) -> CallError {
        CallError::new(CallErrorKind::Upstream, format!("{} {what}", self.url))
    }

    pub fn refusal(&self) -> CallError {
        use CallErrorKind as Kind;
        let (kind, advice) = match self.status.as_u16() {
            300..=399 => (
                Kind::Rejected,
                "redirects are never followed, so name the resource by its own URL",
            ),
            401 => (
                Kind::Denied,
                "the request was made with no login, so give client credentials for this pod",
            ),
            403 => (Kind::Denied, "the agent's WebID lacks access, so ask the pod's owner for it"),
            404 | 410 => (
                Kind::Conflict,
                "it does not exist, so check the URL (a container's ends in a slash) or create it",
            ),
            409 => (
                Kind::Conflict,
                "this clashes with what is there, such as a container that has members or a document and a container of one name, so list its container first",
            ),
            412 => (Kind::Conflict, "somebody else changed it meanwhile, so read it and ask again"),
            413 | 429 | 507 => (Kind::Limit, "the request is over one of the pod's own limits"),
            400..=499 | 501 => {
                (Kind::Rejected, "the pod does not take this request for this resource")
            }
            _ => (Kind::Upstream, "the pod failed, so look at its log or try later"),
        };
        let Self { status, method, url, .. } = self;
        let error =
            CallError::new(kind, format!("the pod answered {status} to {method} {url}: {advice}"));
        let may_have_run = kind == Kind::Upstream && !method.is_safe();
        if may_have_run { error.with_effect(Effect::Unknown) } else { error }
    }
}
