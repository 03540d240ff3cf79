//! WebSockets, which are upgrades of ordinary requests.

use axum::Router;
use axum::routing::get;
use futures::{SinkExt, StreamExt};
use http::StatusCode;
use symbolon_agent::{Transport, TransportError};
use symbolon_runtime::outbound::{Origins, Outbound};
use tokio::net::TcpListener;
use tokio_tungstenite::tungstenite::Message;
use url::Url;

use super::{request, serve};

/// A server that sends the messages to its first client, once that has answered a ping.
async fn sending(messages: Vec<Message>) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = Url::parse(&format!("http://{}/", listener.local_addr().unwrap())).unwrap();
    tokio::spawn(async move {
        let (connection, _) = listener.accept().await.unwrap();
        let mut socket = tokio_tungstenite::accept_async(connection).await.unwrap();
        socket.send(Message::Ping("there?".into())).await.unwrap();
        assert!(socket.next().await.unwrap().unwrap().is_pong());
        for message in messages.into_iter().chain([Message::Close(None)]) {
            drop(socket.send(message).await);
        }
        socket.next().await;
    });
    url
}

#[tokio::test]
async fn each_chunk_is_one_message_of_bounded_size() {
    let large = Message::text("x".repeat(70_000));
    let url = sending(vec![Message::text("one"), Message::binary("two"), large]).await;
    let response = Outbound::new().open_websocket(request(&url)).await.unwrap();
    assert_eq!(response.status(), StatusCode::SWITCHING_PROTOCOLS);
    let mut messages = response.into_body();
    assert_eq!(messages.next().await.unwrap().unwrap(), "one");
    assert_eq!(messages.next().await.unwrap().unwrap(), "two");
    assert!(matches!(messages.next().await, Some(Err(TransportError::TooLarge(_)))));
}

#[tokio::test]
async fn a_socket_has_the_guards_of_any_request() {
    let url = sending(vec![Message::text("one")]).await;
    let open = async |origins, url: &Url| {
        Outbound::new().guarded(origins).open_websocket(request(url)).await.map(|it| it.status())
    };
    assert!(matches!(open(Origins::none(), &url).await, Err(TransportError::NotSent(_))));
    let by_name = Url::parse(&format!("https://localhost:{}/", url.port().unwrap())).unwrap();
    let error = open(Origins::none().allow_any_public(), &by_name).await.unwrap_err();
    assert!(error.to_string().ends_with("localhost is not at a public address"), "{error}");
    // The server takes one connection, so neither of those reached it.
    assert_eq!(open(Origins::none().allow(&url), &url).await, Ok(StatusCode::SWITCHING_PROTOCOLS));
}

#[tokio::test]
async fn a_server_that_does_not_speak_websocket_opens_none() {
    let routes = Router::new()
        .route("/plain", get("a page"))
        .route("/other", get(StatusCode::SWITCHING_PROTOCOLS));
    let url = serve(|_| routes).await;
    let open = async |path| {
        let response = Outbound::new().open_websocket(request(&url.join(path).unwrap())).await;
        response.map(|it| it.status())
    };
    assert_eq!(open("plain").await, Ok(StatusCode::OK));
    assert!(open("other").await.unwrap_err().to_string().contains("not answer as a WebSocket"));
}
