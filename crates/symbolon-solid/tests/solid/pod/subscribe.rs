//! Subscribe.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
use http::{HeaderValue, Method};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::*;

type Events = BoxStream<'static, Result<Reply, CallError>>;

async fn subscribe(pod: &MockPod, path: &str) -> Events {
    match pod.binding().call(&call(intent(Action::Subscribe, path))).await.unwrap() {
        Replies::Stream(events) => events,
        Replies::One(reply) => panic!("{reply:?}"),
    }
}

async fn next(events: &mut Events) -> String {
    let event = timeout(Duration::from_secs(60), events.next()).await.expect("no event came");
    let event = event.unwrap().unwrap();
    assert!(!event.storable, "the ledger could keep {event:?}");
    event.summary.replace(ROOT, "")
}

fn notification(activity: &str, path: &str, version: usize) -> String {
    format!(
        "@prefix as: <https://www.w3.org/ns/activitystreams#> .\n[] a as:{activity};\n as:object <{}>;\n \
         <http://www.w3.org/ns/solid/notifications#state> '\"{version}\"'.\n",
        url(path)
    )
}

#[tokio::test]
async fn events_are_filtered_wherever_the_stream_is_cut() {
    let pod = MockPod::new();
    let stream = [
        notification("Update", "notes/", pod.get("notes/").unwrap().version),
        notification("Add", "notes/hidden.txt", 10),
        notification("Add", "notes/b.txt.acl", 11),
        notification("Add", "elsewhere.txt", 12),
        notification("Add", "notes/b.txt", 13),
        notification("Remove", "notes/a.txt", 14),
        notification("Delete", "notes/", 15),
    ]
    .concat();
    for size in [1, 100, stream.len()] {
        let channel = pod.next_channel();
        for chunk in stream.as_bytes().chunks(size) {
            channel.unbounded_send(Ok(chunk.to_vec().into())).unwrap();
        }
        let mut events = subscribe(&pod, "notes/").await;
        for expected in ["Added notes/b.txt", "Removed notes/a.txt", "Deleted notes/"] {
            assert_eq!(next(&mut events).await, expected, "in chunks of {size}");
        }
        assert!(events.next().await.is_none());
    }
}

#[tokio::test]
async fn a_change_while_disconnected_is_reported_and_lost_access_ends_the_events() {
    let (pod, note) = (MockPod::new(), "notes/a.txt");
    let update = |version| Ok(notification("Update", note, version).into());
    let version = pod.get(note).unwrap().version;
    for _ in 0..2 {
        pod.next_channel().unbounded_send(update(version)).unwrap();
    }
    let last = pod.next_channel();
    last.unbounded_send(update(version + 1)).unwrap();
    let mut events = subscribe(&pod, note).await;
    assert_eq!(next(&mut events).await, "Updated notes/a.txt");
    assert_eq!(pod.requests().len(), 4, "one look for each connection, and one for the event");

    pod.set_status(note, 403);
    last.unbounded_send(update(version + 2)).unwrap();
    assert_eq!(events.next().await.unwrap().unwrap_err().kind(), CallErrorKind::Denied);
    assert!(events.next().await.is_none());
}

const SERVICE: &str = "https://pod.example/.notifications/";

/// A pod whose storage description has one subscription service, which answers with `channel`.
fn with_service(channel_type: &str, channel: Value, keeps_link: bool) -> MockPod {
    let pod = MockPod::new();
    let description = format!(
        "PREFIX : <http://www.w3.org/ns/solid/notifications#>
         <{ROOT}> :subscription <{SERVICE}>, <hooks> . <hooks> :channelType :WebhookChannel2023 .
         <{SERVICE}> :channelType :{channel_type} ."
    );
    pod.put("https://pod.example/storage", "text/turtle", description);
    pod.tamper(move |request, response| {
        if *request.uri() == *SERVICE {
            *response = http::Response::new(channel.to_string().into());
        }
        if !keeps_link {
            response.headers_mut().remove("link");
        }
        let link = "</storage>; rel=\"http://www.w3.org/ns/solid/terms#storageDescription\"";
        response.headers_mut().append("link", HeaderValue::from_static(link));
    });
    pod
}

fn sent(pod: &MockPod, method: Method) -> Vec<String> {
    let requests = pod.requests().into_iter().filter(|it| it.method() == method);
    requests.map(|it| it.uri().to_string()).collect()
}

#[tokio::test]
async fn a_websocket_is_discovered_requested_and_replaced_when_it_expires() {
    let channel = json!({"id": format!("{SERVICE}1"), "receiveFrom": "wss://pod.example/socket?1"});
    let pod = with_service("WebSocketChannel2023", channel, false);
    let (first, _second) = (pod.next_channel(), pod.next_channel());
    for message in [
        json!({"type": "Add", "object": url("notes/hidden.txt")}).to_string(),
        json!({"type": "Announce", "object": url("notes/")}).to_string(),
        json!({"type": ["Add"], "object": {"id": url("notes/b.txt")}, "state": "s"}).to_string(),
        "Notification channel has expired".to_owned(),
    ] {
        first.unbounded_send(Ok(message.into())).unwrap();
    }
    let mut events = subscribe(&pod, "notes/").await;
    let request = pod.requests().into_iter().find(|it| it.method() == Method::POST).unwrap();
    let expected = json!({
        "@context": ["https://www.w3.org/ns/solid/notification/v1"],
        "type": "http://www.w3.org/ns/solid/notifications#WebSocketChannel2023",
        "topic": url("notes/"),
    });
    assert_eq!(serde_json::from_slice::<Value>(request.body()).unwrap(), expected);
    assert!(sent(&pod, Method::GET).contains(&"https://pod.example/socket?1".to_owned()));
    assert_eq!(next(&mut events).await, "Added notes/b.txt");

    pod.put("notes/", "text/turtle", "");
    assert_eq!(next(&mut events).await, "Updated notes/");
    assert_eq!(sent(&pod, Method::POST), [SERVICE, SERVICE]);
    assert_eq!(sent(&pod, Method::DELETE), [format!("{SERVICE}1")]);
}

#[tokio::test]
async fn a_streaming_channel_is_requested_and_no_resource_is_deleted_in_its_place() {
    let channel = json!({"id": url("notes/a.txt"), "receiveFrom": "https://pod.example/events"});
    let pod = with_service("StreamingHTTPChannel2023", channel, false);
    pod.next_channel().unbounded_send(Ok(notification("Delete", "notes/", 9).into())).unwrap();
    let mut events = subscribe(&pod, "notes/").await;
    assert_eq!(next(&mut events).await, "Deleted notes/");
    assert!(events.next().await.is_none());
    pod.run(call(intent(Action::List, "notes/"))).await.unwrap();
    assert_eq!((sent(&pod, Method::POST).len(), sent(&pod, Method::DELETE).len()), (1, 0));
}

#[tokio::test]
async fn a_socket_on_another_origin_is_not_opened_but_the_servers_own_link_still_is() {
    let channel = json!({"receiveFrom": "wss://other.example/"});
    let pod = with_service("WebSocketChannel2023", channel.clone(), false);
    let watch = || call(intent(Action::Subscribe, "notes/"));
    pod.refuses(watch(), CallErrorKind::Upstream, "https://other.example/").await;

    let pod = with_service("WebSocketChannel2023", channel, true);
    pod.next_channel().unbounded_send(Ok(notification("Add", "notes/b", 9).into())).unwrap();
    assert_eq!(next(&mut subscribe(&pod, "notes/").await).await, "Added notes/b");
}

#[tokio::test]
async fn a_dry_run_makes_no_channel_and_a_pod_with_none_is_refused_by_name() {
    let mut dry_run = call(intent(Action::Subscribe, "notes/"));
    dry_run.dry_run = true;
    let pod = with_service("WebSocketChannel2023", json!({}), false);
    assert!(pod.run(dry_run).await.unwrap().summary.starts_with("Would watch"));
    assert!(sent(&pod, Method::POST).is_empty());

    let pod = with_service("LDNChannel2023", json!({}), false);
    let watch = call(intent(Action::Subscribe, "notes/"));
    pod.refuses(watch, CallErrorKind::Unsupported, "no WebSocketChannel2023").await;
}
