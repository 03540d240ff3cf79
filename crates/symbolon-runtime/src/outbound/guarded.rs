//! Fetching what a peer pointed at.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use http::{Request, Response, StatusCode};
use symbolon_agent::{ByteStream, Transport, TransportError};
use url::Url;

use super::origins::{Forbidden, Origins, Reach};
use super::{Outbound, collect, not_sent, shown, url_of};

/// Enough for a permanent identifier that leads through a few hosts.
const MAX_REDIRECTS: usize = 5;

/// The HTTP client, confined to some [`Origins`].
#[derive(Debug, Clone)]
pub struct Guarded {
    outbound: Outbound,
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
    pub(super) fn new(outbound: Outbound, origins: Origins) -> Self {
        Self { outbound, origins: Arc::new(origins) }
    }

    /// Gets a document of at most `max_bytes`, with no credentials. Each redirect is checked as
    /// the URL itself is, and one time-out covers them all.
    pub async fn fetch(
        &self,
        url: &Url,
        accept: &str,
        max_bytes: usize,
    ) -> Result<Fetched, FetchError> {
        self.outbound.in_time(url, self.follow(url, accept, max_bytes)).await
    }

    async fn follow(
        &self,
        first: &Url,
        accept: &str,
        max_bytes: usize,
    ) -> Result<Fetched, FetchError> {
        let mut url = first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let reach = self.reach(&url)?;
            let request = Request::builder().header(ACCEPT, accept).body(Bytes::new());
            let request = request.map_err(|error| not_sent(&url, &error))?;
            let (head, body) = self.outbound.start(request, &url, reach).await?.into_parts();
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
                .ok_or_else(|| FetchError::Status { url: shown(&url), status: head.status })?;
        }
        Err(FetchError::Redirects(shown(first)))
    }

    /// Checks all that can be checked before a request.
    pub(crate) fn check(&self, url: &Url) -> Result<(), FetchError> {
        self.reach(url).map(drop)
    }

    fn reach(&self, url: &Url) -> Result<Reach, FetchError> {
        self.origins.reach(url).map_err(|cause| FetchError::Forbidden { url: shown(url), cause })
    }

    fn admit(&self, request: &Request<Bytes>) -> Result<(Url, Reach), TransportError> {
        let url = url_of(request)?;
        let reach = self.reach(&url).map_err(|error| TransportError::NotSent(error.to_string()))?;
        Ok((url, reach))
    }
}

#[async_trait]
impl Transport for Guarded {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        let (url, reach) = self.admit(&request)?;
        self.outbound.exchange(request, &url, reach).await
    }

    async fn open(&self, request: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
        let (url, reach) = self.admit(&request)?;
        self.outbound.in_time(&url, self.outbound.start(request, &url, reach)).await
    }
}
