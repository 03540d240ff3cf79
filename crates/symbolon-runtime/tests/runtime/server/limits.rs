//! Rate, concurrency, size and slowness.

use std::num::NonZeroU32;
use std::time::Duration;

use base64::Engine;
use futures::future::join_all;
use serde_json::json;
use symbolon_protocol::Action;
use symbolon_runtime::server::Capacity;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use super::bounds::silent_upload;
use super::support::*;

const ONE: NonZeroU32 = NonZeroU32::MIN;

pub async fn limited(set: impl FnOnce(&mut Capacity)) -> Served {
    let mut capacity = Capacity::default();
    set(&mut capacity);
    Served::with(|builder| builder.capacity(capacity)).await
}

pub async fn connect(agent: &Served, sends: &str) -> TcpStream {
    let mut stream = TcpStream::connect(agent.url.authority()).await.unwrap();
    stream.write_all(sends.as_bytes()).await.unwrap();
    stream
}

pub async fn until_closed(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    answer
}

#[tokio::test]
async fn one_caller_s_rate_does_not_count_against_another() {
    let agent = limited(|capacity| capacity.requests_per_second = ONE).await;
    let alice = agent.alice();
    let responses = join_all((0..30).map(|_| alice.get("tasks"))).await;
    let refused = responses.iter().find(|response| response.status() == 429).unwrap();
    assert!(refused.headers().contains_key("retry-after") && refused.body().contains("\"limit\""));
    assert_eq!(agent.bob().get("tasks").await.status(), 200);
}

#[tokio::test]
async fn a_call_holds_its_place_even_after_it_has_been_acknowledged() {
    let agent = limited(|capacity| capacity.concurrent_requests = ONE).await;
    let params = json!({ "message": request(Action::Delete, SLOW) });
    let mut events = agent.alice().stream("SendStreamingMessage", params).await;
    agent.notes.arrival().await;
    let refused = agent.bob().get("tasks").await;
    assert!(refused.status() == 503 && refused.body().contains("concurrent"), "{refused:?}");
    assert_eq!(agent.bob().get("health").await.status(), 200);
    agent.notes.release();
    while events.next().await.is_some() {}
    agent.bob().send(request(Action::Read, NOTE)).await.is("COMPLETED");
}

#[tokio::test]
async fn subscriptions_have_a_limit_of_their_own() {
    let agent =
        limited(|capacity| (capacity.streams, capacity.concurrent_requests) = (ONE, ONE)).await;
    let alice = agent.alice();
    let first = alice.send(request(Action::Subscribe, NOTE)).await;
    let second = request(Action::Subscribe, NOTE);
    alice.send(second.clone()).await.has_code("limit");
    alice.rpc("CancelTask", json!({ "id": first.id() })).await;
    alice.send(second).await.is("WORKING");
}

#[tokio::test]
async fn a_slow_sender_is_let_go() {
    let agent = limited(|capacity| capacity.read_timeout = Duration::from_millis(100)).await;
    let no_end_of_headers = connect(&agent, "POST / HTTP/1.1\r\nhost: a\r\n").await;
    let no_body = connect(&agent, "POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 9\r\n\r\n{").await;
    assert!(until_closed(no_body).await.starts_with("HTTP/1.1 408"));
    assert!(!until_closed(no_end_of_headers).await.contains("200"));
}

#[tokio::test]
async fn a_connection_too_many_is_told_so_unless_it_checks_health() {
    let agent = limited(|capacity| {
        (capacity.connections, capacity.read_timeout) = (ONE, Duration::from_secs(600))
    })
    .await;
    let mut silent = vec![silent_upload(&agent, 9).await];
    for _ in 0..80 {
        silent.push(connect(&agent, "").await);
    }
    for path in ["health", "ready"] {
        assert_eq!(agent.anonymous().get(path).await.status(), 200);
    }
    let refused = agent.anonymous().get("tasks").await;
    assert_eq!(refused.status(), 503);
    assert_eq!(json_of(&refused)["error"]["message"], "The limit on connections has been hit.");
}

#[tokio::test]
async fn a_caller_that_stops_reading_is_let_go() {
    let agent = limited(|capacity| capacity.read_timeout = Duration::from_millis(100)).await;
    let requests = "GET /.well-known/agent-card.json HTTP/1.1\r\nhost: a\r\n\r\n".repeat(1000);
    let mut stream = connect(&agent, &requests).await;
    let until_reset = async { while stream.write_all(requests.as_bytes()).await.is_ok() {} };
    // Were the setting ignored, the default would outlast this wait.
    tokio::time::timeout(Capacity::default().read_timeout, until_reset).await.unwrap();
}

#[tokio::test]
async fn a_refusal_reaches_a_caller_who_is_still_sending() {
    let agent = Served::start().await;
    let head = "POST / HTTP/1.1\r\nhost: a\r\nauthorization: Bearer wrong\r\nconnection: close\r\n";
    let request = format!("{head}content-length: 8000000\r\n\r\n{}", " ".repeat(8_000_000));
    assert!(until_closed(connect(&agent, &request).await).await.starts_with("HTTP/1.1 401"));
}

#[tokio::test]
async fn a_body_that_is_too_large_is_refused_before_it_is_sent() {
    let agent = Served::start().await;
    let head = "POST / HTTP/1.1\r\nhost: a\r\ncontent-length: 99999999\r\n\r\n";
    let answer = until_closed(connect(&agent, head).await).await;
    assert!(answer.starts_with("HTTP/1.1 413") && answer.contains("\"limit\""), "{answer}");
}

#[tokio::test]
async fn the_largest_attachment_fits_and_one_byte_more_does_not() {
    let agent = Served::start().await;
    let attaching = |size| {
        let raw = base64::prelude::BASE64_STANDARD.encode(vec![7; size]);
        message(json!([request(Action::Create, NOTE)["parts"][0], { "raw": raw }]))
    };
    let largest = Capacity::default().rdf.data_bytes;
    agent.alice().send(attaching(largest)).await.is("COMPLETED");
    assert!(*agent.notes.calls()[0].attachment.as_ref().unwrap().bytes() == vec![7; largest]);
    agent.alice().send(attaching(largest + 1)).await.has_code("limit");
}

#[tokio::test]
async fn a_web_page_cannot_post_a_form() {
    let agent = Served::start().await;
    let head = "POST /?A2A-Version=1.0 HTTP/1.1\r\nhost: a\r\norigin: https://page.example\r\n\
        content-type: text/plain\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";
    assert!(until_closed(connect(&agent, head).await).await.starts_with("HTTP/1.1 415"));
}
