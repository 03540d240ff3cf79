//! The client's transport, over the host's `fetch`. Its other half is `lib/fetch.ts`.

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{self, StreamExt, TryStreamExt};
use http::{Request, Response};
use js_sys::{Promise, Uint8Array};
use send_wrapper::SendWrapper;
use serde::Deserialize;
use serde_json::json;
use symbolon_agent::{ByteStream, Transport, TransportError};
use symbolon_rdf::{Limit, Limits};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    /// Starts requests.
    pub type Fetcher;

    #[wasm_bindgen(method)]
    fn start(this: &Fetcher, head: &str, body: Uint8Array) -> Exchange;

    /// One request and its response. Its promises are rejected with the JSON text of a `Fault`.
    type Exchange;

    /// Promises the JSON text of a `Head`.
    #[wasm_bindgen(method)]
    fn head(this: &Exchange) -> Promise;

    /// Promises the next bytes of the body, or `undefined` at its end.
    #[wasm_bindgen(method)]
    fn read(this: &Exchange) -> Promise;

    #[wasm_bindgen(method)]
    fn abort(this: &Exchange);
}

#[derive(Deserialize)]
struct Head {
    status: u16,
    headers: Vec<(String, String)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fault {
    may_have_left: bool,
    message: String,
}

pub struct Fetch(SendWrapper<Fetcher>);

/// An exchange that is aborted when nobody waits for it any more.
struct Open(Exchange);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl Fetch {
    pub fn new(fetcher: Fetcher) -> Self {
        Self(SendWrapper::new(fetcher))
    }

    async fn exchange(
        &self,
        request: Request<Bytes>,
    ) -> Result<Response<ByteStream>, TransportError> {
        let headers = request.headers().iter();
        let headers: Vec<_> = headers
            .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
            .collect();
        let (method, url) = (request.method().as_str(), request.uri().to_string());
        let head = json!({ "method": method, "url": url, "headers": headers }).to_string();
        let open = Open(self.0.start(&head, request.body().as_ref().into()));

        let head = settled(open.0.head()).await?.as_string().unwrap_or_default();
        let Head { status, headers } = serde_json::from_str(&head).map_err(malformed)?;
        let mut response = Response::builder().status(status);
        for (name, value) in headers {
            response = response.header(name, value);
        }
        let body = stream::try_unfold(open, |open| async {
            let chunk = settled(open.0.read()).await?.dyn_into::<Uint8Array>().ok();
            Ok(chunk.map(|chunk| (Bytes::from(chunk.to_vec()), open)))
        });
        response.body(SendWrapper::new(body).boxed()).map_err(malformed)
    }
}

#[async_trait]
impl Transport for Fetch {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        let (head, mut chunks) = self.open(request).await?.into_parts();
        let mut body = Vec::new();
        while let Some(chunk) = chunks.try_next().await? {
            body.extend_from_slice(&chunk);
            let size = Limits::peer().check(Limit::DataBytes, body.len());
            size.map_err(|limit| TransportError::TooLarge(limit.to_string()))?;
        }
        Ok(Response::from_parts(head, body.into()))
    }

    async fn open(&self, request: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
        SendWrapper::new(self.exchange(request)).await
    }
}

async fn settled(promise: Promise) -> Result<JsValue, TransportError> {
    JsFuture::from(promise).await.map_err(|fault| {
        match serde_json::from_str(&fault.as_string().unwrap_or_default()) {
            Ok(Fault { may_have_left: false, message }) => TransportError::NotSent(message),
            Ok(Fault { message, .. }) => TransportError::Interrupted(message),
            Err(error) => malformed(error),
        }
    })
}

fn malformed(cause: impl std::fmt::Display) -> TransportError {
    TransportError::Interrupted(format!("fetch gave no usable response: {cause}"))
}
