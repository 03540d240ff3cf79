//! One HTTP exchange with the agent: credentials on the way out, and a cap on the way in.

use std::error::Error;
use std::future::ready;
use std::sync::Arc;

use bytes::Bytes;
use futures::stream::{self, BoxStream, StreamExt, TryStreamExt};
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderValue, Method, Request, Response};
use serde_json::Value;
use sse_stream::SseByteStream;
use symbolon_agent::{Attachment, ByteStream, Spool, Transport, TransportError};
use symbolon_wire::{EXT, file, v0_3};
use url::{Position, Url};

use super::Fault;
use crate::outbound::{Guarded, collect};
use crate::{ClientError, Credentials, credentials};

const JSON: &str = "application/json";
const EVENT_STREAM: &str = "text/event-stream";

/// The way to the agent.
pub(crate) struct Http {
    pub guarded: Guarded,
    pub credentials: Option<Arc<dyn Credentials>>,
    /// Whether requests activate the extension.
    pub uses_extension: bool,
    /// The largest answer, or event of a stream.
    pub max_bytes: usize,
    /// Where a reply's file goes, if the agent can send one.
    pub spool: Option<Spool>,
}

/// An operation as its binding puts it.
pub(super) struct Outgoing {
    pub method: Method,
    pub url: Url,
    pub body: Option<Value>,
    /// What follows the JSON.
    pub file: Option<Attachment>,
    pub is_v0_3: bool,
}

/// What came back, and whether the agent said that it activated the extension.
pub(crate) struct Incoming<T> {
    pub value: T,
    pub is_activated: bool,
    /// What followed the JSON.
    pub file: Option<Attachment>,
}

fn is_activated(response: &Response<ByteStream>) -> bool {
    let names = [a2a::SVC_PARAM_EXTENSIONS, v0_3::EXTENSIONS_HEADER];
    let values = names.into_iter().flat_map(|name| response.headers().get_all(name));
    let mut uris =
        values.filter_map(|value| value.to_str().ok()).flat_map(|value| value.split(','));
    uris.any(|uri| uri.trim() == EXT)
}

impl Http {
    pub(super) async fn json(&self, outgoing: Outgoing) -> Result<Incoming<Value>, Fault> {
        let url = outgoing.url.clone();
        let response = self.open(outgoing, "*/*").await?;
        let is_activated = is_activated(&response);
        let length = response.headers().get(file::JSON_LENGTH);
        let length = length.and_then(|it| it.to_str().ok()?.parse::<usize>().ok());
        let (Some(length), Some(spool)) = (length, &self.spool) else {
            let value = self.read_json(response, &url).await?;
            return Ok(Incoming { value, is_activated, file: None });
        };
        let (json, rest) = split(response.into_body(), length.min(self.max_bytes)).await?;
        let value = serde_json::from_slice(&json)?;
        let file = Some(spool.receive(rest, file::MEDIA_TYPE).await?);
        Ok(Incoming { value, is_activated, file })
    }

    /// The data of each event. An agent that refuses to start a stream answers with one document.
    pub(super) async fn events(
        &self,
        outgoing: Outgoing,
    ) -> Result<Incoming<BoxStream<'static, Result<Value, Fault>>>, Fault> {
        let url = outgoing.url.clone();
        let response = self.open(outgoing, EVENT_STREAM).await?;
        let is_activated = is_activated(&response);
        let media_type = response.headers().get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        if !media_type.is_some_and(|it| it.starts_with(EVENT_STREAM.as_bytes())) {
            let value = stream::iter([self.read_json(response, &url).await]).boxed();
            return Ok(Incoming { value, is_activated, file: None });
        }
        // Some agents close the stream with no blank line after its last event.
        let end = stream::iter([Ok(Bytes::from_static(b"\n\n"))]);
        let events =
            SseByteStream::new(cap_events(response.into_body(), self.max_bytes).chain(end));
        let data = events.filter_map(|event| {
            ready(match event {
                Ok(event) => {
                    let data = event.data.filter(|data| !data.is_empty());
                    data.map(|data| Ok(serde_json::from_str(&data)?))
                }
                Err(error) => {
                    let cause = error.source().map_or(error.to_string(), ToString::to_string);
                    Some(Err(Fault::Lost(format!("the agent gave no usable answer: {cause}"))))
                }
            })
        });
        Ok(Incoming { value: data.boxed(), is_activated, file: None })
    }

    async fn read_json(&self, response: Response<ByteStream>, url: &Url) -> Result<Value, Fault> {
        Ok(serde_json::from_slice(&collect(response.into_body(), self.max_bytes, url).await?)?)
    }

    /// The response, if its status is a success.
    async fn open(&self, outgoing: Outgoing, accept: &str) -> Result<Response<ByteStream>, Fault> {
        let Outgoing { method, url, body, file, is_v0_3 } = outgoing;
        let (version, extensions) = match is_v0_3 {
            true => ("0.3", v0_3::EXTENSIONS_HEADER),
            false => (a2a::VERSION, a2a::SVC_PARAM_EXTENSIONS),
        };
        let mut request = Request::builder()
            .method(&method)
            .uri(&url[..Position::AfterQuery])
            .header(ACCEPT, accept)
            .header(a2a::SVC_PARAM_VERSION, version);
        if self.uses_extension {
            request = request.header(extensions, EXT);
        }
        if self.spool.is_some() {
            request = request.header(file::ACCEPT_FILE, "true");
        }
        let body = body.map(|json| json.to_string()).unwrap_or_default();
        if file.is_some() {
            request = request.header(CONTENT_TYPE, file::MEDIA_TYPE);
            request = request.header(file::JSON_LENGTH, body.len());
        } else if !body.is_empty() {
            request = request.header(CONTENT_TYPE, JSON);
        }
        let request = request.body(body.into());
        let mut request = request.map_err(|error| {
            Fault::Known(ClientError::upstream(format!("cannot make the request: {error}")))
        })?;
        if let Some(credentials) = &self.credentials {
            let proof = credentials.headers(&method, &url).await;
            let proof = proof
                .map_err(|error| Fault::new(credentials::code_of(&*error), error.to_string()))?;
            request.headers_mut().extend(proof);
        }
        let authorization = request.headers().get(AUTHORIZATION).cloned();
        let response = match &file {
            Some(file) => self.guarded.upload(request, file).await?,
            None => self.guarded.open(request).await?,
        };
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let page = collect(response.into_body(), self.max_bytes, &url).await?;
        Err(Fault::of_status(status, &without_token(&page, authorization.as_ref())))
    }
}

/// The first bytes of a body, and the rest of it.
async fn split(mut body: ByteStream, length: usize) -> Result<(Vec<u8>, ByteStream), Fault> {
    let mut start = Vec::new();
    while start.len() < length {
        let short = || Fault::Lost("the agent's answer is shorter than it says".into());
        start.extend_from_slice(&body.try_next().await?.ok_or_else(short)?);
    }
    let more = start.split_off(length);
    Ok((start, stream::iter([Ok(more.into())]).chain(body).boxed()))
}

/// An error page may quote the request's headers.
fn without_token(page: &[u8], authorization: Option<&HeaderValue>) -> String {
    let page = String::from_utf8_lossy(page);
    match authorization.and_then(|value| value.to_str().ok()?.split_whitespace().last()) {
        Some(token) => page.replace(token, "[token]"),
        None => page.into_owned(),
    }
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
