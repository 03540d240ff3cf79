//! Subscribe.

use std::time::Duration;

use futures::StreamExt;
use futures::stream::BoxStream;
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
