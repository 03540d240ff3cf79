//! MCP over streamable HTTP.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use futures::stream::{self, StreamExt, TryStreamExt};
use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{HeaderValue, Method, Request, Response, StatusCode};
use sse_stream::SseByteStream;
use symbolon_agent::{ByteStream, Secret, SecretHeader, Transport, TransportError};
use tokio::runtime::Handle;
use tokio::task::AbortHandle;
use url::Url;

use super::rpc::{Answer, Connection, Fault, Incoming, Outgoing, Received, too_large};

const SESSION_ID: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";
const EVENT_STREAM: &str = "text/event-stream";

/// Where a server is, and how it is reached.
#[derive(Clone)]
pub(super) struct Endpoint {
    pub url: Url,
    pub transport: Arc<dyn Transport>,
    pub secret: Option<(SecretHeader, Arc<Secret>)>,
}

pub(super) struct Http {
    shared: Arc<Shared>,
    listener: OnceLock<AbortHandle>,
}

struct Shared {
    endpoint: Endpoint,
    max_bytes: usize,
    session: OnceLock<HeaderValue>,
    version: OnceLock<String>,
    tools_changed: AtomicBool,
    is_closed: AtomicBool,
}

impl Http {
    pub fn new(endpoint: Endpoint, max_bytes: usize) -> Self {
        let shared = Shared {
            endpoint,
            max_bytes,
            session: OnceLock::new(),
            version: OnceLock::new(),
            tools_changed: AtomicBool::new(false),
            is_closed: AtomicBool::new(false),
        };
        Self { shared: Arc::new(shared), listener: OnceLock::new() }
    }
}

#[async_trait]
impl Connection for Http {
    async fn request(&self, id: u64, message: Outgoing) -> Answer {
        let response = self.shared.send(Method::POST, Some(message)).await?;
        self.shared.read(response, Some(id)).await
    }

    async fn notify(&self, message: Outgoing) -> Result<(), Fault> {
        self.shared.send(Method::POST, Some(message)).await.map(drop)
    }

    fn try_notify(&self, message: Outgoing) {
        let shared = self.shared.clone();
        spawn(async move { drop(shared.send(Method::POST, Some(message)).await) });
    }

    fn set_version(&self, version: &str) {
        let _ = self.shared.version.set(version.to_owned());
    }

    /// A server need not offer this stream, and the list of tools is read again in any case.
    fn listen(&self) {
        let shared = self.shared.clone();
        let task = spawn(async move {
            // A refusal here says nothing about the session, so its status is not judged.
            if let Ok(response) = shared.open(Method::GET, None).await {
                drop(shared.read(response, None).await);
            }
        });
        let _ = task.map(|task| self.listener.set(task));
    }

    fn take_tools_changed(&self) -> bool {
        self.shared.tools_changed.swap(false, Ordering::SeqCst)
    }

    fn is_open(&self) -> bool {
        !self.shared.is_closed.load(Ordering::SeqCst)
    }

    fn abort(&self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
    }

    async fn close(&self) {
        self.shared.close().await;
    }
}

impl Drop for Http {
    fn drop(&mut self) {
        self.listener.get().into_iter().for_each(AbortHandle::abort);
        let shared = self.shared.clone();
        spawn(async move { shared.close().await });
    }
}

impl Shared {
    async fn open(
        &self,
        method: Method,
        message: Option<Outgoing>,
    ) -> Result<Response<ByteStream>, Fault> {
        let mut request = Request::builder().method(method).uri(self.endpoint.url.as_str());
        request = request.header(ACCEPT, "application/json, text/event-stream");
        if let Some(session) = self.session.get() {
            request = request.header(SESSION_ID, session);
        }
        if let Some(version) = self.version.get() {
            request = request.header(VERSION, version);
        }
        let mut body = Bytes::new();
        if let Some(message) = message {
            request = request.header(CONTENT_TYPE, "application/json");
            for (name, value) in message.headers {
                request = request.header(name, header_text(value));
            }
            body = message.text.into();
        }
        let mut request = request.body(body).map_err(|error| Fault::not_sent(error.to_string()))?;
        if let Some((_, secret)) = &self.endpoint.secret {
            secret.add_to(request.headers_mut());
        }
        Ok(self.endpoint.transport.open(request).await?)
    }

    /// The response, if its status is a success.
    async fn send(
        &self,
        method: Method,
        message: Option<Outgoing>,
    ) -> Result<Response<ByteStream>, Fault> {
        let response = self.open(method, message).await?;
        let status = response.status();
        if status.is_success() {
            if let Some(session) = response.headers().get(SESSION_ID) {
                let _ = self.session.set(session.clone());
            }
            return Ok(response);
        }
        // A server that has forgotten the session should say 404, and many say 400.
        let is_forgotten = matches!(status, StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST);
        if is_forgotten && self.session.get().is_some() {
            self.is_closed.store(true, Ordering::SeqCst);
            return Err(Fault::Closed(format!("the MCP server ended the session ({status})")));
        }
        let location = response.headers().get(LOCATION).and_then(|value| value.to_str().ok());
        let hint = match (status.as_u16(), location) {
            (300..=308, Some(location)) => {
                format!("; redirects are not followed, so use {location}")
            }
            (401 | 403, _) => "; it wants a secret that it was not given".into(),
            (404 | 405, _) => "; that URL does not speak streamable HTTP".into(),
            _ => String::new(),
        };
        let body = self.collect(response.into_body()).await.unwrap_or_default();
        match self.parse(body).pop().and_then(|message| message.error) {
            Some(error) if is_forgotten => Err(Fault::Rpc(error)),
            _ => Err(Fault::Status(status.as_u16(), hint)),
        }
    }

    /// Reads messages up to the answer to `id`.
    async fn read(&self, response: Response<ByteStream>, id: Option<u64>) -> Answer {
        let media_type = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
        let is_stream = media_type.is_some_and(|it| it.to_lowercase().starts_with(EVENT_STREAM));
        let body = response.into_body();
        let mut texts = if is_stream {
            // Some servers close the stream with no blank line after its last event.
            let end = stream::iter([Ok(Bytes::from_static(b"\n\n"))]);
            let events = SseByteStream::new(self.capped(body).chain(end));
            let data = events.map_ok(|event| event.data.unwrap_or_default().into_bytes());
            data.map_err(|error| {
                match std::error::Error::source(&error).and_then(|it| it.downcast_ref()) {
                    Some(cause) => Fault::Transport(TransportError::clone(cause)),
                    None => Fault::malformed("an event", error),
                }
            })
            .boxed()
        } else {
            stream::iter([self.collect(body).await]).boxed()
        };
        while let Some(text) = texts.try_next().await? {
            for message in self.parse(text) {
                match message.receive(&self.tools_changed) {
                    Received::Answer(to, answer) if Some(to) == id => return answer,
                    Received::Reply(reply) => drop(self.open(Method::POST, Some(reply)).await),
                    _ => {}
                }
            }
        }
        Err(Fault::interrupted("the MCP server's response ended with no answer in it"))
    }

    fn parse(&self, text: Vec<u8>) -> Vec<Incoming> {
        let mut text = Bytes::from(text);
        if let Some((_, secret)) = &self.endpoint.secret {
            secret.hide_in_body(&mut text);
        }
        Incoming::parse(&text)
    }

    fn capped(&self, body: ByteStream) -> ByteStream {
        let (max_bytes, mut size) = (self.max_bytes, 0_usize);
        let count = move |chunk: Result<Bytes, TransportError>| {
            size = size.saturating_add(chunk.as_ref().map_or(0, Bytes::len));
            if size > max_bytes { Err(too_large(max_bytes)) } else { chunk }
        };
        body.map(count).boxed()
    }

    async fn collect(&self, body: ByteStream) -> Result<Vec<u8>, Fault> {
        Ok(self.capped(body).map_ok(Vec::from).try_concat().await?)
    }

    async fn close(&self) {
        if !self.is_closed.swap(true, Ordering::SeqCst) && self.session.get().is_some() {
            // A server that does not hear of it lets the session expire.
            drop(self.open(Method::DELETE, None).await);
        }
    }
}

fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Option<AbortHandle> {
    Handle::try_current().ok().map(|runtime| runtime.spawn(work).abort_handle())
}

/// MCP wraps in Base64 any text that a header would not carry as it is.
fn header_text(text: String) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    if is_plain { text } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) }
}
