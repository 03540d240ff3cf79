//! The HTTP client, against servers on loopback.

mod guard;
mod tls;
mod websocket;

use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::response::Redirect;
use axum::routing::{any, get};
use bytes::Bytes;
use futures::{StreamExt, stream};
use http::{Request, StatusCode};
use symbolon_agent::{Transport, TransportError};
use symbolon_runtime::outbound::Outbound;
use tokio::net::{TcpListener, TcpSocket};
use url::Url;

/// Serves the routes that `router` makes for the server's own URL, until the test ends.
pub async fn serve(router: impl FnOnce(&Url) -> Router) -> Url {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = Url::parse(&format!("http://{}/", listener.local_addr().unwrap())).unwrap();
    tokio::spawn(axum::serve(listener, router(&url)).into_future());
    url
}

fn request(url: &Url) -> Request<Bytes> {
    Request::get(url.as_str()).body(Bytes::new()).unwrap()
}

pub fn endless() -> Body {
    Body::from_stream(stream::repeat(Ok::<_, String>(Bytes::from(vec![b'x'; 1024]))))
}

#[tokio::test]
async fn a_request_arrives_whole_and_every_status_is_a_response() {
    let echo = async |request: Request<Body>| {
        let seen = format!("{} {:?}", request.method(), request.headers()["x-test"]);
        (StatusCode::CONFLICT, [("x-seen", seen)], request.into_body())
    };
    let url = serve(|_| Router::new().route("/", any(echo))).await;
    let request = Request::put(url.as_str()).header("x-test", "yes").body("\0body".into()).unwrap();
    let response = Outbound::new().send(request).await.unwrap();
    assert_eq!(response.status(), StatusCode::CONFLICT);
    assert_eq!(response.headers()["x-seen"], "PUT \"yes\"");
    assert_eq!(response.body(), "\0body");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let url = serve(|_| Router::new().route("/", get(Redirect::temporary("/other")))).await;
    let response = Outbound::new().send(request(&url)).await.unwrap();
    assert_eq!(response.status(), StatusCode::TEMPORARY_REDIRECT);
}

#[tokio::test]
async fn the_size_cap_is_exact_and_stops_an_endless_body() {
    let routes = Router::new().route("/five", get("12345")).route("/", get(async || endless()));
    let url = serve(|_| routes).await;
    let send = async |cap, path| {
        let outbound = Outbound::builder().max_response_bytes(cap).build();
        outbound.send(request(&url.join(path).unwrap())).await
    };
    assert_eq!(send(5, "five").await.unwrap().body(), "12345");
    assert!(matches!(send(4, "five").await, Err(TransportError::TooLarge(_))));
    assert!(matches!(send(100_000, "/").await, Err(TransportError::TooLarge(_))));
}

#[tokio::test]
async fn a_stream_is_not_capped() {
    let url = serve(|_| Router::new().route("/", get(async || endless()))).await;
    let outbound = Outbound::builder().max_response_bytes(10).build();
    let mut body = outbound.open(request(&url)).await.unwrap().into_body();
    let mut read = 0;
    while read < 100_000 {
        read += body.next().await.unwrap().unwrap().len();
    }
}

#[tokio::test]
async fn a_body_that_stalls_times_out_and_may_have_run() {
    let stall = async || Body::from_stream(stream::pending::<Result<Bytes, String>>());
    let url = serve(|_| Router::new().route("/", get(stall))).await;
    let outbound = Outbound::builder().timeout(Duration::from_millis(50)).build();
    let error = outbound.send(request(&url)).await.unwrap_err();
    assert!(matches!(error, TransportError::TimedOut(_)), "{error}");
    assert!(error.may_have_run());
}

#[tokio::test]
async fn a_refused_connection_did_not_run_and_its_error_holds_no_secret() {
    // A socket that is bound but does not listen refuses, and keeps the port ours.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    let url = Url::parse(&format!("http://me:secret@{address}/path?key=secret")).unwrap();
    let error = Outbound::new().send(request(&url)).await.unwrap_err();
    assert!(!error.may_have_run());
    assert!(error.to_string().starts_with(&format!("cannot reach http://{address}/path: ")));
    assert!(!error.to_string().contains("secret"), "{error}");
}
