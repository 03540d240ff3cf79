//! Requests to a pod.

mod answer;
mod files;
mod headers;
mod listing;
mod notifications;
mod validators;

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, IF_MATCH, IF_NONE_MATCH};
use http::{Method, Request, StatusCode, request};
use symbolon_agent::{ByteStream, CallError, CallErrorKind, Effect, Spool, Transport};
use symbolon_rdf::{Limits, Syntax};
use url::Url;

pub use answer::Answer;
pub use listing::{Listing, Member};

use crate::Target;
use crate::access::Elsewhere;

const TURTLE: &str = Syntax::Turtle.media_type();
/// Within the minute that an agent gives a call by default.
const TIME_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub struct Pod {
    pub root: Target,
    pub limits: Limits,
    /// Whether the operator accepts writes that the server cannot make conditional.
    pub allows_unsafe_writes: bool,
    /// How long an action on many resources may go on before it must answer.
    pub time_limit: Duration,
    /// Where one call puts a large document, if it may.
    pub spool: Option<Spool>,
    transport: Arc<dyn Transport>,
    pub elsewhere: Elsewhere,
}

/// What must hold for a change to be made.
#[derive(Clone, Copy)]
pub enum Only<'a> {
    Always,
    IfAbsent,
    IfPresent,
    /// If the resource still has this ETag.
    IfStill(&'a str),
}

impl Pod {
    pub fn new(root: Target, transport: Arc<dyn Transport>) -> Self {
        Self {
            root,
            limits: Limits::peer(),
            allows_unsafe_writes: false,
            time_limit: TIME_LIMIT,
            spool: None,
            transport,
            elsewhere: Elsewhere::default(),
        }
    }

    /// Asks for the resource as it is stored, since converting it could fail.
    pub async fn head(&self, target: &Target) -> Result<Answer, CallError> {
        self.send(Request::head(target.as_str()).header(ACCEPT, "*/*"), Bytes::new()).await
    }

    pub async fn get(&self, url: &str, accept: &str) -> Result<Answer, CallError> {
        self.send(Request::get(url).header(ACCEPT, accept), Bytes::new()).await
    }

    pub async fn get_turtle(&self, url: &str) -> Result<Answer, CallError> {
        self.get(url, TURTLE).await
    }

    /// Sends a PUT, POST or PATCH.
    pub async fn write(
        &self,
        method: Method,
        url: &str,
        only: Only<'_>,
        (media_type, body): (&str, Bytes),
    ) -> Result<Answer, CallError> {
        self.send(conditional(method, url, only).header(CONTENT_TYPE, media_type), body).await
    }

    pub async fn delete(&self, url: &str, only: Only<'_>) -> Result<Answer, CallError> {
        self.send(conditional(Method::DELETE, url, only), Bytes::new()).await
    }

    /// Opens a stream of Turtle.
    pub async fn open(&self, url: &str) -> Result<(Answer, ByteStream), CallError> {
        let request = self.build(Request::get(url).header(ACCEPT, TURTLE), Bytes::new())?;
        let (head, body) = self.transport.open(request).await?.into_parts();
        Ok((Answer::new(Method::GET, url.to_owned(), head, Bytes::new()), body))
    }

    async fn send(&self, request: request::Builder, body: Bytes) -> Result<Answer, CallError> {
        let request = self.build(request, body)?;
        let (method, url) = (request.method().clone(), request.uri().to_string());
        let sent = tokio::time::Instant::now();
        let response = self.transport.send(request).await.map_err(|error| match error {
            // A read on the way to a change leaves no doubt that the change was not made.
            _ if method.is_safe() => CallError::from(error).with_effect(Effect::NotRun),
            _ => error.into(),
        })?;
        let (head, body) = response.into_parts();
        Ok(Answer::new(method, url, head, body).asked_at(sent))
    }

    /// Links come from the pod, so every request is confined here, whatever the transport does.
    fn build(&self, request: request::Builder, body: Bytes) -> Result<Request<Bytes>, CallError> {
        let request = request.body(body).map_err(|error| {
            CallError::unsupported(format!("no request to the pod can be made of this: {error}"))
        })?;
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        let url = request.uri().to_string();
        if origin(&url) != origin(self.root.as_str()) {
            let why = format!("the pod points to {url}, but requests go only to its own origin");
            return Err(CallError::new(CallErrorKind::Upstream, why));
        }
        Ok(request)
    }
}

fn conditional(method: Method, url: &str, only: Only<'_>) -> request::Builder {
    let request = Request::builder().method(method).uri(url);
    match only {
        Only::Always => request,
        Only::IfAbsent => request.header(IF_NONE_MATCH, "*"),
        Only::IfPresent => request.header(IF_MATCH, "*"),
        Only::IfStill(etag) => request.header(IF_MATCH, etag),
    }
}

/// The retries of a read followed by a conditional write.
#[derive(Default)]
pub struct Race {
    lost: u32,
}

impl Race {
    /// Each round has a winner, so at least this many writers at once all succeed.
    const ROUNDS: u32 = 16;
    const PAUSE_MILLISECONDS: u32 = 20;

    /// Whether the write was made. If another came first, this waits for the next round.
    pub async fn is_won(&mut self, written: Answer) -> Result<bool, CallError> {
        let is_lost = written.status == StatusCode::PRECONDITION_FAILED || written.is_missing();
        if !is_lost || self.lost + 1 == Self::ROUNDS {
            return written.ok().map(|_| true);
        }
        self.lost += 1;
        let pause = getrandom::u32().unwrap_or_default() % (Self::PAUSE_MILLISECONDS * self.lost);
        tokio::time::sleep(Duration::from_millis(pause.into())).await;
        Ok(false)
    }
}
