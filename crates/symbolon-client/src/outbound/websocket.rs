//! A WebSocket, as the upgrade of an ordinary request. So it has the same checks on its address,
//! the same proxy and the same trust roots as any other.

use bytes::Bytes;
use futures::future::ready;
use futures::{StreamExt, TryStreamExt, stream};
use http::header::{
    CONNECTION, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, SEC_WEBSOCKET_VERSION, UPGRADE,
};
use http::{Request, Response, StatusCode, Version};
use symbolon_agent::{ByteStream, TransportError};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error, Message};
use url::Url;

use super::client::failure;
use super::redacted;

/// A socket stays open for long and carries notices, so its messages and buffers are small.
const MAX_MESSAGE_BYTES: usize = 64 << 10;
const READ_BUFFER_BYTES: usize = 4 << 10;

pub(super) async fn open(
    client: &reqwest::Client,
    request: Request<Bytes>,
    url: &Url,
) -> Result<Response<ByteStream>, TransportError> {
    let key = generate_key();
    let request = (client.get(url.clone()).version(Version::HTTP_11))
        .headers(request.into_parts().0.headers)
        .header(CONNECTION, "Upgrade")
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_VERSION, "13")
        .header(SEC_WEBSOCKET_KEY, &key);
    let answer = request.send().await.map_err(|error| failure(url, &error))?;
    let mut response = Response::new(stream::empty().boxed());
    (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
    if answer.status() != StatusCode::SWITCHING_PROTOCOLS {
        return Ok(response);
    }
    let (peer, accepted) = (redacted(url), derive_accept_key(key.as_bytes()));
    if answer.headers().get(SEC_WEBSOCKET_ACCEPT).is_none_or(|value| *value != *accepted) {
        return Err(TransportError::Interrupted(format!("{peer} did not answer as a WebSocket")));
    }
    let connection = answer.upgrade().await.map_err(|error| failure(url, &error))?;
    let config = WebSocketConfig::default()
        .read_buffer_size(READ_BUFFER_BYTES)
        .max_write_buffer_size(MAX_MESSAGE_BYTES)
        .write_buffer_size(0)
        .max_frame_size(Some(MAX_MESSAGE_BYTES))
        .max_message_size(Some(MAX_MESSAGE_BYTES));
    // The library answers pings as it reads.
    let socket = WebSocketStream::from_raw_socket(connection, Role::Client, Some(config)).await;
    let messages = socket.try_filter(|message| ready(message.is_text() || message.is_binary()));
    let messages = messages.map_ok(Message::into_data).map_err(move |error| match error {
        Error::Capacity(_) => TransportError::TooLarge(format!(
            "a message from {peer} is over the limit of {MAX_MESSAGE_BYTES} bytes"
        )),
        error => TransportError::Interrupted(format!("the connection to {peer} broke: {error}")),
    });
    Ok(response.map(|_| messages.boxed()))
}
