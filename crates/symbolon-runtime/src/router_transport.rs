//! HTTP exchanges with routes in this process, which need no socket.

use async_trait::async_trait;
use axum::Router;
use axum::body::{Body, to_bytes};
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use http::{Request, Response};
use symbolon_agent::{Attachment, ByteStream, Transport, TransportError};
use tower::ServiceExt;
use url::Url;

use crate::engine::meter;

const JSON: &str = "application/json";

/// Hands each request to a router.
pub(crate) struct RouterTransport {
    router: Router,
    /// The path of the base URL, which the router's own routes do not have.
    prefix: String,
    max_bytes: usize,
}

impl RouterTransport {
    /// `max_bytes` caps a response that is read whole.
    pub fn new(router: Router, base: &Url, max_bytes: usize) -> Self {
        Self { router, prefix: base.path().trim_end_matches('/').to_owned(), max_bytes }
    }

    async fn route(&self, mut request: Request<Body>) -> Result<Response<Body>, TransportError> {
        let path = request.uri().path_and_query().map(|path| path.as_str());
        let inner = path.and_then(|path| path.strip_prefix(&self.prefix)?.parse().ok());
        *request.uri_mut() = inner.ok_or_else(|| {
            TransportError::NotSent(format!("{} is outside the hosted service", request.uri()))
        })?;
        let Ok(response) = self.router.clone().oneshot(request).await;
        Ok(response)
    }
}

#[async_trait]
impl Transport for RouterTransport {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        let (head, body) = self.route(request.map(Body::from)).await?.into_parts();
        let body = to_bytes(body, self.max_bytes).await.map_err(|_| {
            let most = self.max_bytes;
            TransportError::TooLarge(format!(
                "the service's reply is over the limit of {most} bytes"
            ))
        })?;
        meter(JSON, body.len()).await?;
        Ok(Response::from_parts(head, body))
    }

    async fn open(&self, request: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
        Ok(self.route(request.map(Body::from)).await?.map(chunks))
    }

    async fn upload(
        &self,
        request: Request<Bytes>,
        content: &Attachment,
    ) -> Result<Response<ByteStream>, TransportError> {
        let whole = |start| Body::from_stream(stream::iter([Ok(start)]).chain(content.chunks()));
        Ok(self.route(request.map(whole)).await?.map(chunks))
    }

    fn is_in_process(&self) -> bool {
        true
    }
}

fn chunks(body: Body) -> ByteStream {
    let broke = |error| TransportError::Interrupted(format!("the answer broke off: {error}"));
    body.into_data_stream().map_err(broke).boxed()
}
