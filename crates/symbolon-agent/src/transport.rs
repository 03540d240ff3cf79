//! The seam to the network. This crate opens no socket itself.

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{self, BoxStream, StreamExt};
use http::{Request, Response};

use crate::Attachment;

/// The body of a response that is read as it arrives.
pub type ByteStream = BoxStream<'static, Result<Bytes, TransportError>>;

/// Sends HTTP requests. An implementation never follows a redirect and never retries, and every
/// status is a response, not an error.
#[async_trait]
pub trait Transport: Send + Sync {
    /// Sends a request and reads the whole response, within a time-out and a size cap.
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError>;

    /// Sends a request whose response may stay open; only the wait for its head is timed.
    /// By default the whole response arrives as one chunk.
    async fn open(&self, request: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
        Ok(self.send(request).await?.map(|body| stream::iter([Ok(body)]).boxed()))
    }

    /// Opens a WebSocket that only listens, with a GET of its `http` or `https` URL. If the status
    /// is 101, each chunk of the body is one whole message. By default nothing is sent.
    async fn open_websocket(
        &self,
        request: Request<Bytes>,
    ) -> Result<Response<ByteStream>, TransportError> {
        let host = request.uri().host().unwrap_or_default();
        Err(TransportError::NotSent(format!("this transport cannot open a WebSocket to {host}")))
    }

    /// As [`open`](Self::open), with `content` after the request's own body. By default the content
    /// is read into memory first.
    async fn upload(
        &self,
        request: Request<Bytes>,
        content: &Attachment,
    ) -> Result<Response<ByteStream>, TransportError> {
        let unread = |error| TransportError::NotSent(format!("cannot read the file: {error}"));
        let content = content.load().map_err(unread)?;
        self.open(request.map(|body| [&body[..], &content.bytes()[..]].concat().into())).await
    }

    /// Whether the peer is in this process, and so gets a request's extensions too.
    fn is_in_process(&self) -> bool {
        false
    }
}

/// Why there is no response. Each message is a whole sentence that names the peer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TransportError {
    /// The request never left: no connection, no TLS session, or a forbidden address.
    #[error("{0}")]
    NotSent(String),
    /// The time ran out after the request may have left.
    #[error("{0}")]
    TimedOut(String),
    /// The connection broke after the request may have left.
    #[error("{0}")]
    Interrupted(String),
    /// The response is larger than the size cap.
    #[error("{0}")]
    TooLarge(String),
}

impl TransportError {
    /// Whether the peer may have acted on the request.
    pub fn may_have_run(&self) -> bool {
        !matches!(self, Self::NotSent(_))
    }
}
