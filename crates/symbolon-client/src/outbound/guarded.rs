//! Fetching what a peer pointed at.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{Request, Response, StatusCode};
use symbolon_agent::{Attachment, ByteStream, Transport, TransportError};
use url::{Position, Url};

use super::origins::{Forbidden, Origins, Reach};
use super::{collect, not_sent, redacted, url_of, with_timeout};

/// Enough for a permanent identifier that leads through a few hosts.
const MAX_REDIRECTS: usize = 5;

/// The HTTP client, confined to some [`Origins`].
#[derive(Clone)]
pub struct Guarded {
    anywhere: Arc<dyn Transport>,
    /// It connects only to public addresses.
    public_only: Arc<dyn Transport>,
    timeout: Duration,
    origins: Arc<Origins>,
}

/// A document that was fetched.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fetched {
    /// Where it was found, after redirects.
    pub url: Url,
    /// Its `Content-Type`.
    pub media_type: Option<String>,
    /// Its content.
    pub body: Bytes,
}

/// Why a document was not fetched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FetchError {
    /// The URL, or one that it redirects to, is not allowed.
    #[error("{url} is not fetched: {cause}")]
    Forbidden {
        /// The URL, without its credentials and query.
        url: String,
        /// The rule that it breaks.
        cause: Forbidden,
    },
    /// The server answered, but not with the document.
    #[error("{url} answered {status}")]
    Status {
        /// The URL, without its credentials and query.
        url: String,
        /// The answer.
        status: StatusCode,
    },
    /// The redirects did not end.
    #[error("{0} redirects more than {MAX_REDIRECTS} times")]
    Redirects(String),
    /// There was no whole answer.
    #[error(transparent)]
    Transport(#[from] TransportError),
}

impl Guarded {
    pub(crate) fn new(
        anywhere: Arc<dyn Transport>,
        public_only: Arc<dyn Transport>,
        origins: Origins,
        timeout: Duration,
    ) -> Self {
        Self { anywhere, public_only, timeout, origins: Arc::new(origins) }
    }

    /// Whether there is any origin that it may fetch from.
    pub fn allows_any(&self) -> bool {
        self.origins.allows_any()
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.timeout
    }

    /// Gets a document of at most `max_bytes`, with no credentials. Each redirect is checked as
    /// the URL itself is, and one time-out covers them all.
    pub async fn fetch(
        &self,
        url: &Url,
        accept: &str,
        max_bytes: usize,
    ) -> Result<Fetched, FetchError> {
        with_timeout(self.timeout, url, self.follow(url, accept, max_bytes)).await
    }

    async fn follow(
        &self,
        first: &Url,
        accept: &str,
        max_bytes: usize,
    ) -> Result<Fetched, FetchError> {
        let mut url = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let transport = self.transport(&url)?;
            let request = Request::get(&url[..Position::AfterQuery]).header(ACCEPT, accept);
            let request = request.body(Bytes::new());
            let request = request.map_err(|error| not_sent(&url, &error))?;
            let (head, body) = transport.open(request).await?.into_parts();
            let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
            if head.status == StatusCode::OK {
                let media_type = header(CONTENT_TYPE).map(str::to_owned);
                return Ok(Fetched {
                    body: collect(body, max_bytes, &url).await?,
                    media_type,
                    url,
                });
            }
            url = header(LOCATION)
                .filter(|_| head.status.is_redirection())
                .and_then(|location| url.join(location).ok())
                .ok_or_else(|| FetchError::Status { url: redacted(&url), status: head.status })?;
        }
        Err(FetchError::Redirects(redacted(first)))
    }

    /// Checks all that can be checked before a request.
    pub(crate) fn check(&self, url: &Url) -> Result<(), FetchError> {
        self.transport(url).map(drop)
    }

    fn transport(&self, url: &Url) -> Result<&dyn Transport, FetchError> {
        match self.origins.reach(url) {
            Ok(Reach::Anywhere) => Ok(&*self.anywhere),
            Ok(Reach::PublicOnly) => Ok(&*self.public_only),
            Err(cause) => Err(FetchError::Forbidden { url: redacted(url), cause }),
        }
    }

    fn transport_for(&self, request: &Request<Bytes>) -> Result<&dyn Transport, TransportError> {
        self.transport(&url_of(request)?)
            .map_err(|error| TransportError::NotSent(error.to_string()))
    }
}

impl fmt::Debug for Guarded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Guarded").field("origins", &self.origins).finish_non_exhaustive()
    }
}

#[async_trait]
impl Transport for Guarded {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        self.transport_for(&request)?.send(request).await
    }

    async fn open(&self, request: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
        self.transport_for(&request)?.open(request).await
    }

    async fn open_websocket(
        &self,
        request: Request<Bytes>,
    ) -> Result<Response<ByteStream>, TransportError> {
        self.transport_for(&request)?.open_websocket(request).await
    }

    async fn upload(
        &self,
        request: Request<Bytes>,
        content: &Attachment,
    ) -> Result<Response<ByteStream>, TransportError> {
        self.transport_for(&request)?.upload(request, content).await
    }
}
