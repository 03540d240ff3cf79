//! The requests that open a notification channel.

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, Request, StatusCode};
use serde_json::Value;
use symbolon_agent::{ByteStream, CallError, Effect};
use symbolon_rdf::Syntax;

use super::{Answer, Pod};

const JSON_LD: &str = Syntax::JsonLd.media_type();

impl Pod {
    /// Posts a subscription request. It changes no resource, so a failure leaves nothing in doubt.
    pub async fn subscribe(&self, service: &str, request: &Value) -> Result<Answer, CallError> {
        let head = Request::post(service).header(CONTENT_TYPE, JSON_LD).header(ACCEPT, JSON_LD);
        let answer = self.send(head, request.to_string().into()).await.and_then(Answer::ok);
        answer.map_err(|error| error.with_effect(Effect::NotRun))
    }

    /// Opens the WebSocket at an `http` or `https` URL. Each chunk is one message.
    pub async fn open_websocket(&self, url: &str) -> Result<ByteStream, CallError> {
        let request = self.build(Request::get(url), Bytes::new())?;
        let (head, messages) = self.transport.open_websocket(request).await?.into_parts();
        if head.status == StatusCode::SWITCHING_PROTOCOLS {
            return Ok(messages);
        }
        let answer = Answer::new(Method::GET, url.to_owned(), head, Bytes::new());
        let status = answer.status;
        Err(answer.fault(&format!("answered {status}, and opened no WebSocket")))
    }
}
