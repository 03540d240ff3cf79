//! Carries the A2A SDK's requests through our own HTTP client.
//!
//! The SDK sends with a `reqwest::Client` that offers no hook: it reads a body of any size, and
//! drops the HTTP status and whether the request left. So it is pointed at this relay, on loopback
//! and behind an unguessable path, which adds the credentials, applies the guard and the caps, and
//! words each failure as an A2A error.

use std::error::Error;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router, serve::ListenerExt};
use bytes::Bytes;
use futures::StreamExt;
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, StatusCode};
use serde::Deserialize;
use serde_json::Value;
use subtle::ConstantTimeEq;
use symbolon_agent::{ByteStream, Transport, TransportError};
use symbolon_rdf::text::printable_line;
use symbolon_solid::oidc::LoginError;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::Credentials;
use crate::outbound::{Guarded, collect};
use crate::wire::{ErrorCode, http_refusal};

const EVENT_STREAM: &str = "text/event-stream";
const FORWARDED: [&str; 4] = ["accept", "content-type", "a2a-version", "a2a-extensions"];
/// How much of an error page is quoted.
const QUOTED_CHARS: usize = 300;

/// The one interface that a relay leads to.
pub(super) struct Upstream {
    pub(super) url: Url,
    pub(super) guarded: Guarded,
    pub(super) credentials: Option<Arc<dyn Credentials>>,
    /// The largest answer, or event of a stream.
    pub(super) max_bytes: usize,
}

/// It listens until it is dropped.
pub(super) struct Relay {
    pub(super) url: String,
    _server: AbortOnDropHandle<std::io::Result<()>>,
}

/// The code is `OutcomeUnknown` wherever the agent may have acted.
struct Failure(ErrorCode, String);

impl Relay {
    pub(super) async fn start(upstream: Upstream) -> std::io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let key = format!("/{}", uuid::Uuid::new_v4().simple());
        let url = format!("http://{}{key}", listener.local_addr()?);
        // Nagle's algorithm would hold an event back; failing to turn it off only costs time.
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let router = Router::new().fallback(handle).with_state(Arc::new((key, upstream)));
        let server = tokio::spawn(axum::serve(listener, router).into_future());
        Ok(Self { url, _server: AbortOnDropHandle::new(server) })
    }
}

async fn handle(State(state): State<Arc<(String, Upstream)>>, request: Request) -> Response {
    let (key, upstream) = &*state;
    let split = request.uri().path().split_at_checked(key.len());
    let Some((_, path)) = split.filter(|(given, _)| given.as_bytes().ct_eq(key.as_bytes()).into())
    else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let mut url = upstream.url.clone();
    if !path.is_empty() {
        url.set_path(&format!("{}{path}", upstream.url.path().trim_end_matches('/')));
        url.set_query(request.uri().query());
    }
    upstream.forward(request, &url).await.unwrap_or_else(|Failure(code, sentence)| {
        let status = StatusCode::BAD_GATEWAY;
        (status, Json(http_refusal(status, code, &sentence))).into_response()
    })
}

impl Upstream {
    async fn forward(&self, request: Request, url: &Url) -> Result<Response, Failure> {
        let wants_events = request.headers().get(ACCEPT).is_some_and(|it| it == EVENT_STREAM);
        let outgoing = self.outgoing(request, url).await?;
        let authorization = outgoing.headers().get(AUTHORIZATION).cloned();
        let (head, body) = self.guarded.open(outgoing).await?.into_parts();
        let media_type = head.headers.get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        let has_events = media_type.is_some_and(|it| it.starts_with(EVENT_STREAM.as_bytes()));
        if head.status.is_success() && wants_events && has_events {
            let events = Body::from_stream(cap_events(body, self.max_bytes));
            return Ok(([(CONTENT_TYPE, EVENT_STREAM)], events).into_response());
        }
        let body = collect(body, self.max_bytes, url).await?;
        if !head.status.is_success() {
            return Err(refusal(head.status, &without_token(&body, authorization.as_ref())));
        }
        Ok(([(CONTENT_TYPE, "application/json")], body).into_response())
    }

    async fn outgoing(&self, request: Request, url: &Url) -> Result<http::Request<Bytes>, Failure> {
        let unsent = |cause: &dyn std::fmt::Display| {
            Failure(ErrorCode::UpstreamFailed, format!("cannot make the request: {cause}"))
        };
        let (head, body) = request.into_parts();
        let body = to_bytes(body, usize::MAX).await.map_err(|error| unsent(&error))?;
        let outgoing = http::Request::builder().method(&head.method).uri(url.as_str()).body(body);
        let mut outgoing = outgoing.map_err(|error| unsent(&error))?;
        let forwarded = head.headers.iter().filter(|(name, _)| FORWARDED.contains(&name.as_str()));
        outgoing.headers_mut().extend(forwarded.map(|(name, value)| (name.clone(), value.clone())));
        if let Some(credentials) = &self.credentials {
            let proof = credentials.headers(&head.method, url).await;
            outgoing.headers_mut().extend(proof.map_err(|error| no_proof(&*error))?);
        }
        Ok(outgoing)
    }
}

impl From<TransportError> for Failure {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::TooLarge(cause) => {
                Self(ErrorCode::Limit, format!("{cause}; the action may have run"))
            }
            _ if error.may_have_run() => Self(ErrorCode::OutcomeUnknown, error.to_string()),
            _ => Self(ErrorCode::UpstreamFailed, error.to_string()),
        }
    }
}

/// An issuer that cannot be reached has not said no.
fn no_proof(error: &(dyn Error + 'static)) -> Failure {
    let is_undecided = matches!(error.downcast_ref(), Some(LoginError::Failed(_)));
    let code = if is_undecided { ErrorCode::UpstreamFailed } else { ErrorCode::Denied };
    Failure(code, error.to_string())
}

/// An error page may quote the request's headers.
fn without_token(page: &[u8], authorization: Option<&HeaderValue>) -> String {
    let page = String::from_utf8_lossy(page);
    match authorization.and_then(|value| value.to_str().ok()?.split_whitespace().last()) {
        Some(token) => page.replace(token, "[token]"),
        None => page.into_owned(),
    }
}

/// What an error status means, from the agent or from a proxy in front of it.
fn refusal(status: StatusCode, body: &str) -> Failure {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let details = json.pointer("/error/details").and_then(|it| Vec::deserialize(it).ok());
    let code =
        ErrorCode::in_details(&details.unwrap_or_default()).unwrap_or(match status.as_u16() {
            401 | 403 => ErrorCode::Denied,
            413 | 429 => ErrorCode::Limit,
            400..500 | 301 | 307 | 308 => ErrorCode::UpstreamFailed,
            _ => ErrorCode::OutcomeUnknown,
        });
    let said = match json.pointer("/error/message").and_then(Value::as_str) {
        Some(message) => message.to_owned(),
        None => body.trim().chars().take(QUOTED_CHARS).collect(),
    };
    let colon = if said.is_empty() { "" } else { ": " };
    Failure(code, format!("the agent answered {status}{colon}{}", printable_line(&said)))
}

/// Breaks the stream once an event is too large. An event ends at a blank line.
fn cap_events(body: ByteStream, max_bytes: usize) -> ByteStream {
    let (mut size, mut last) = (0, [0; 4]);
    let check = move |chunk: Result<Bytes, TransportError>| {
        for &byte in chunk.iter().flatten() {
            let [_, a, b, c] = last;
            last = [a, b, c, byte];
            let is_end = matches!(&last, [.., b'\n', b'\n'] | [.., b'\r', b'\r'] | b"\r\n\r\n");
            size = if is_end { 0 } else { size + 1 };
            if size > max_bytes {
                let cause = format!("an event is over the limit of {max_bytes} bytes");
                return Err(TransportError::TooLarge(cause));
            }
        }
        chunk
    };
    body.map(check).boxed()
}
