//! A transport that speaks as a logged-in agent.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use http::{Request, Response, StatusCode};
use symbolon_agent::{Attachment, ByteStream, Transport, TransportError};
use url::{Origin, Url};

use super::login::{self, Login, Token};

/// Signs each request with a [`Login`], and refuses to send to any but one origin.
///
/// A 401 means that nothing was done, so the request is sent once more, with the nonce that the
/// server asked for or else with a new token. A failure to log in is [`TransportError::NotSent`].
#[derive(Clone)]
pub struct SignedIn {
    login: Login,
    inner: Arc<dyn Transport>,
    origin: Origin,
}

impl SignedIn {
    pub(super) fn new(login: Login, inner: Arc<dyn Transport>, origin: Origin) -> Self {
        Self { login, inner, origin }
    }

    async fn exchange<B, F>(
        &self,
        request: Request<Bytes>,
        send: impl Fn(Request<Bytes>) -> F,
    ) -> Result<Response<B>, TransportError>
    where
        F: Future<Output = Result<Response<B>, TransportError>>,
    {
        let (signed, token) = self.sign(request.clone(), None).await?;
        let nonce = match send(signed).await? {
            response if response.status() == StatusCode::UNAUTHORIZED => login::nonce(&response),
            response => return Ok(response),
        };
        if nonce.is_none() {
            self.login.forget(&token).await;
        }
        send(self.sign(request, nonce.as_deref()).await?.0).await
    }

    async fn sign(
        &self,
        mut request: Request<Bytes>,
        nonce: Option<&str>,
    ) -> Result<(Request<Bytes>, Arc<Token>), TransportError> {
        let url =
            Url::parse(&request.uri().to_string()).ok().filter(|url| url.origin() == self.origin);
        let url = url.ok_or_else(|| {
            let origin = self.origin.ascii_serialization();
            TransportError::NotSent(format!(
                "credentials go only to {origin}, not to {}",
                request.uri()
            ))
        })?;
        let not_sent = |error: login::LoginError| TransportError::NotSent(error.to_string());
        let token = self.login.token().await.map_err(not_sent)?;
        let headers =
            self.login.headers_with(&token, request.method(), &url, nonce).map_err(not_sent)?;
        request.headers_mut().extend(headers);
        Ok((request, token))
    }
}

#[async_trait]
impl Transport for SignedIn {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        self.exchange(request, |signed| self.inner.send(signed)).await
    }

    async fn open(&self, request: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
        self.exchange(request, |signed| self.inner.open(signed)).await
    }

    async fn open_websocket(
        &self,
        request: Request<Bytes>,
    ) -> Result<Response<ByteStream>, TransportError> {
        self.exchange(request, |signed| self.inner.open_websocket(signed)).await
    }

    async fn upload(
        &self,
        request: Request<Bytes>,
        content: &Attachment,
    ) -> Result<Response<ByteStream>, TransportError> {
        self.exchange(request, |signed| self.inner.upload(signed, content)).await
    }
}
