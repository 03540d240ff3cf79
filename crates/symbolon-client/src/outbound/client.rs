//! The HTTP client.

use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures::future::BoxFuture;
use futures::{StreamExt, TryStreamExt, stream};
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::{Request, Response};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use symbolon_agent::{Attachment, ByteStream, Transport, TransportError};
use url::Url;

use super::origins::Reach;
use super::pools::Pools;
use super::websocket;
use super::{DEFAULT_TIMEOUT, Guarded, Origins, collect, not_sent, redacted, url_of, with_timeout};

/// The limit on an attachment, or on a reply from a service.
const DEFAULT_MAX_RESPONSE_BYTES: usize = 8 << 20;
/// An upload has a second more for each of these.
const UPLOAD_BYTES_PER_SECOND: usize = 1 << 20;

/// Is told a response's media type and its bytes so far. Reading goes on once it has finished.
pub type Meter = fn(&str, usize) -> BoxFuture<'static, Result<(), TransportError>>;

/// An HTTP client that follows no redirect, never retries, and caps time and size.
///
/// Making one costs nothing: trust roots are loaded at the first `https` request. Clones share
/// their connections. It goes wherever it is sent, so give a peer's URLs to [`Self::guarded`].
#[derive(Clone)]
pub struct Outbound {
    pools: Arc<Pools>,
    reach: Reach,
    timeout: Duration,
    max_response_bytes: usize,
    meter: Option<Meter>,
}

/// Configures an [`Outbound`].
#[derive(Debug, Clone)]
#[must_use]
pub struct OutboundBuilder {
    extra_roots: Vec<CertificateDer<'static>>,
    timeout: Duration,
    max_response_bytes: usize,
}

/// A CA file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("not a PEM file of CA certificates: {0}")]
pub struct CaError(String);

impl OutboundBuilder {
    /// The time allowed for a whole exchange, or for the head of a stream. The default is 30 s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The largest body that is read whole. The default is 8 MiB.
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.max_response_bytes = bytes;
        self
    }

    /// Trusts the certificates of a PEM file, beside the system's.
    pub fn ca_pem(mut self, pem: &[u8]) -> Result<Self, CaError> {
        let text = symbolon_rdf::text::decode(pem).map_err(|error| CaError(error.to_string()))?;
        let known = self.extra_roots.len();
        for certificate in CertificateDer::pem_slice_iter(text.as_bytes()) {
            let certificate = certificate.map_err(|error| CaError(error.to_string()))?;
            let trial = rustls::RootCertStore::empty().add(certificate.clone());
            trial.map_err(|error| CaError(error.to_string()))?;
            self.extra_roots.push(certificate);
        }
        if self.extra_roots.len() == known {
            return Err(CaError("it holds no certificate".into()));
        }
        Ok(self)
    }

    /// Makes the client.
    pub fn build(self) -> Outbound {
        let Self { extra_roots, timeout, max_response_bytes } = self;
        Outbound {
            pools: Arc::new(Pools::new(extra_roots)),
            reach: Reach::Anywhere,
            timeout,
            max_response_bytes,
            meter: None,
        }
    }
}

impl Outbound {
    /// A client with the default caps and the system's trust roots.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Starts from the defaults.
    pub fn builder() -> OutboundBuilder {
        OutboundBuilder {
            extra_roots: Vec::new(),
            timeout: DEFAULT_TIMEOUT,
            max_response_bytes: DEFAULT_MAX_RESPONSE_BYTES,
        }
    }

    /// The time allowed for an exchange.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// The same client with another time-out, as a slow peer such as a model needs.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// The same client, with a meter on each response that is read whole.
    #[must_use]
    pub fn with_meter(&self, meter: Meter) -> Self {
        Self { meter: Some(meter), ..self.clone() }
    }

    /// The same client, confined to these origins.
    pub fn guarded(&self, origins: Origins) -> Guarded {
        let checked = Self { reach: Reach::PublicOnly, ..self.clone() };
        Guarded::new(Arc::new(self.clone()), Arc::new(checked), origins, self.timeout)
    }

    /// Sends the request and waits for the response's head.
    async fn start(
        &self,
        request: Request<Bytes>,
        content: Option<&Attachment>,
        url: &Url,
    ) -> Result<Response<ByteStream>, TransportError> {
        let (head, body) = request.into_parts();
        let client = self.pools.client(url, self.reach).map_err(|cause| not_sent(url, &cause))?;
        let mut request = client.request(head.method, url.clone()).headers(head.headers);
        if let Some(content) = content {
            request = request.header(CONTENT_LENGTH, body.len() + content.len());
            let chunks = stream::iter([Ok(body)]).chain(content.chunks());
            request = request.body(reqwest::Body::wrap_stream(chunks));
        } else if !body.is_empty() {
            request = request.body(body);
        }
        let mut answer = request.send().await.map_err(|error| failure(url, &error))?;
        let (status, headers) = (answer.status(), std::mem::take(answer.headers_mut()));
        let url = url.clone();
        let body = answer.bytes_stream().map_err(move |error| failure(&url, &error));
        let mut response = Response::new(body.boxed());
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }
}

impl Default for Outbound {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Outbound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Outbound")
            .field("timeout", &self.timeout)
            .field("max_response_bytes", &self.max_response_bytes)
            .finish_non_exhaustive()
    }
}

#[async_trait]
impl Transport for Outbound {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        let url = url_of(&request)?;
        let whole = async {
            let (head, mut body) = self.start(request, None, &url).await?.into_parts();
            if let Some(meter) = self.meter {
                let media_type = head.headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok());
                body = metered(body, media_type.unwrap_or_default().to_owned(), meter);
            }
            Ok(Response::from_parts(head, collect(body, self.max_response_bytes, &url).await?))
        };
        with_timeout(self.timeout, &url, whole).await
    }

    async fn open(&self, request: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
        let url = url_of(&request)?;
        with_timeout(self.timeout, &url, self.start(request, None, &url)).await
    }

    async fn open_websocket(
        &self,
        request: Request<Bytes>,
    ) -> Result<Response<ByteStream>, TransportError> {
        let url = url_of(&request)?;
        let client = self.pools.client(&url, self.reach).map_err(|cause| not_sent(&url, &cause))?;
        with_timeout(self.timeout, &url, websocket::open(&client, request, &url)).await
    }

    async fn upload(
        &self,
        request: Request<Bytes>,
        content: &Attachment,
    ) -> Result<Response<ByteStream>, TransportError> {
        let url = url_of(&request)?;
        let earned = Duration::from_secs((content.len() / UPLOAD_BYTES_PER_SECOND) as u64);
        let timeout = self.timeout.saturating_add(earned);
        with_timeout(timeout, &url, self.start(request, Some(content), &url)).await
    }
}

fn metered(body: ByteStream, media_type: String, meter: Meter) -> ByteStream {
    let mut bytes = 0;
    let count = move |chunk: Bytes| {
        bytes += chunk.len();
        let room = meter(&media_type, bytes);
        async move { room.await.map(|()| chunk) }
    };
    body.and_then(count).boxed()
}

pub(super) fn failure(url: &Url, error: &reqwest::Error) -> TransportError {
    // The outer layers say only "error sending request", and repeat the URL with its query.
    let mut cause: &dyn Error = error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    if error.is_connect() || error.is_builder() {
        not_sent(url, &cause)
    } else {
        TransportError::Interrupted(format!("the connection to {} broke: {cause}", redacted(url)))
    }
}
