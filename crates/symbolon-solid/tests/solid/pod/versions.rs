//! Versions, and servers whose validators fall short.

use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use chrono::DateTime;
use futures::future::join_all;
use http::{Method, Request, Response};
use symbolon_agent::CallErrorKind::{Conflict, Unsupported};
use symbolon_agent::{Transport, TransportError};
use tokio::time::Instant;

use super::intercept::{dry, expecting, is, run_on};
use super::*;

const NOTE: &str = "notes/a.txt";

async fn version_read(pod: &MockPod, path: &str) -> Option<String> {
    pod.run(call(intent(Action::Read, path))).await.unwrap().version
}

#[tokio::test]
async fn a_change_that_requires_a_version_keeps_another_persons_edit() {
    let pod = MockPod::new();
    let old = version_read(&pod, NOTE).await;
    pod.put(NOTE, "text/plain", "private\ntheirs");
    for change in [
        with_text(Action::Update, NOTE, "mine"),
        with_text(Action::Append, NOTE, "mine"),
        call(intent(Action::Delete, NOTE)),
    ] {
        pod.refuses(expecting(change.clone(), &old), Conflict, "has changed").await;
        pod.refuses(dry(expecting(change, &old)), Conflict, "has changed").await;
    }
    pod.refuses(expecting(call(intent(Action::Read, NOTE)), &old), Unsupported, "a version").await;

    let mut version = version_read(&pod, NOTE).await;
    for action in [Action::Update, Action::Append, Action::Update] {
        version =
            pod.run(expecting(with_text(action, NOTE, "mine"), &version)).await.unwrap().version;
        assert_eq!(version, version_read(&pod, NOTE).await);
    }
    pod.run(expecting(call(intent(Action::Delete, NOTE)), &version)).await.unwrap();
    assert_eq!(pod.get(NOTE), None);
}

#[tokio::test]
async fn an_append_to_content_that_the_caller_has_not_seen_gives_no_version() {
    let reply = MockPod::new().run(with_text(Action::Append, NOTE, "mine")).await.unwrap();
    assert_eq!(reply.version, None);
}

#[tokio::test]
async fn an_edit_between_the_check_and_the_write_survives() {
    for change in [with_text(Action::Update, NOTE, "mine"), call(intent(Action::Delete, NOTE))] {
        let pod = MockPod::new();
        let change = expecting(change, &version_read(&pod, NOTE).await);
        let binding = pod.intercepted(|pod, request| {
            if !request.method().is_safe() {
                pod.put(NOTE, "text/plain", "theirs");
            }
            None
        });
        assert_eq!(run_on(&binding, change).await.unwrap_err().kind(), Conflict);
        assert_eq!(pod.text(NOTE).unwrap(), "theirs");
    }
}

#[tokio::test]
async fn each_dry_run_gives_a_version_that_its_change_then_requires() {
    let triple = "<urn:a> <urn:b> <urn:c> .";
    for (change, path, texts) in [
        (with_text(Action::Create, "new.txt", "x"), "new.txt", Some(("", "x"))),
        (with_text(Action::Update, NOTE, "x"), NOTE, Some(("private", "x"))),
        (with_text(Action::Append, NOTE, "x"), NOTE, Some(("private", "private\nx\n"))),
        (with_text(Action::Append, "a.ttl", triple), "a.ttl", Some(("", &format!("{triple}\n")))),
        (call(intent(Action::Delete, NOTE)), NOTE, Some(("private", ""))),
        (attached(Action::Update, "a.png", "image/png", b"\x89"), "a.png", None),
        (call(intent(Action::Delete, "a.png")), "a.png", None),
    ] {
        for is_disturbed in [false, true] {
            let pod = MockPod::new();
            pod.put("a.ttl", "text/turtle", "");
            pod.put("a.png", "image/png", b"\x89PNG");
            let tried = pod.run(dry(change.clone())).await.unwrap();
            let shown = tried.text_change.as_ref().map(|it| (&*it.before, &*it.after));
            assert_eq!(shown, texts, "{}", tried.summary);
            let change = expecting(change.clone(), &tried.version);
            if is_disturbed {
                let media_type = pod.get(path).map_or("text/plain".into(), |it| it.media_type);
                pod.put(path, &media_type, "# theirs");
                pod.refuses(change, Conflict, &url(path)).await;
            } else {
                pod.run(change).await.unwrap();
            }
        }
    }
}

#[tokio::test]
async fn a_server_without_strong_etags_is_written_to_only_by_opting_in() {
    let pod = MockPod::new();
    pod.set_header("etag", "W/\"1\"");
    let version = version_read(&pod, NOTE).await;
    let update = expecting(with_text(Action::Update, NOTE, "mine"), &version);
    let delete = expecting(call(intent(Action::Delete, NOTE)), &version);
    for change in [update.clone(), with_text(Action::Append, NOTE, "mine"), delete.clone()] {
        pod.refuses(change, Unsupported, "unsafe_writes").await;
    }
    let binding = pod.binding().with_unsafe_writes(true);
    assert!(run_on(&binding, update).await.unwrap().warnings[0].contains("can be lost"));
    assert_eq!(run_on(&binding, delete).await.unwrap_err().kind(), Conflict);
    assert_eq!(pod.text(NOTE).unwrap(), "mine");
}

#[tokio::test]
async fn what_exists_is_not_created_even_if_the_server_ignores_the_condition() {
    let pod = MockPod::new();
    let binding = pod.intercepted(|_, request| {
        request.headers_mut().remove("if-none-match");
        None
    });
    for create in [call(intent(Action::Create, "notes/")), with_text(Action::Create, NOTE, "x")] {
        assert!(run_on(&binding, create).await.unwrap_err().to_string().contains("already exists"));
    }
    let blind = pod.intercepted(|_, request| is(request, "HEAD", "new.txt").then_some(403));
    run_on(&blind, with_text(Action::Create, "new.txt", "x")).await.unwrap();
}

/// One document, on a server whose ETag is the second of the last write.
struct WholeSeconds {
    started: Instant,
    etag: fn(i64) -> String,
    document: Mutex<(i64, Bytes)>,
}

impl WholeSeconds {
    const EPOCH: i64 = 1_700_000_000;
}

#[async_trait]
impl Transport for WholeSeconds {
    async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
        tokio::time::sleep(Duration::from_millis(7)).await;
        let now = Self::EPOCH + self.started.elapsed().as_secs() as i64;
        let mut document = self.document.lock().unwrap();
        let etag = (self.etag)(document.0);
        let date = DateTime::from_timestamp(now, 0).unwrap().format("%a, %d %b %Y %T GMT");
        let response = Response::builder().header("date", date.to_string());
        let response = match *request.method() {
            Method::PUT if request.headers()["if-match"] != etag => response.status(412),
            Method::PUT => {
                *document = (now, request.into_body());
                response.status(205)
            }
            _ => response.header("etag", etag).header("content-type", "text/plain"),
        };
        Ok(response.body(document.1.clone()).unwrap())
    }
}

#[tokio::test]
async fn concurrent_appends_all_survive_etags_that_count_whole_seconds() {
    let spellings: [fn(i64) -> String; 3] = [
        |second| format!("\"{second}000-text/plain\""),
        |second| format!("\"{second}\""),
        |second| format!("\"{second:x}-1f\""),
    ];
    let race = |etag| async move {
        let document = Mutex::new((WholeSeconds::EPOCH, Bytes::new()));
        let server = Arc::new(WholeSeconds { started: Instant::now(), etag, document });
        let binding = PodBinding::new(&ROOT.parse().unwrap(), server.clone()).unwrap();
        let append = |n: u8| run_on(&binding, with_text(Action::Append, NOTE, &n.to_string()));
        for reply in join_all((0..4).map(append)).await {
            reply.unwrap();
        }
        let stored = server.document.lock().unwrap().1.clone();
        let lines = str::from_utf8(&stored).unwrap().lines();
        let mut lines = Vec::from_iter(lines.map(|line| line.parse::<u8>().unwrap()));
        lines.sort_unstable();
        assert_eq!(lines, Vec::from_iter(0..4));
    };
    join_all(spellings.map(race)).await;
}

#[tokio::test]
async fn json_ld_with_a_remote_context_is_stored_as_it_is() {
    let pod = MockPod::new();
    let note = "{ \"@context\": \"https://vocab.example/context\",\n  \"n\": 1.50 }";
    let reply = pod.run(with_text(Action::Create, "a.jsonld", note)).await.unwrap();
    assert!(reply.warnings[0].contains("only as JSON"), "{reply:?}");
    assert_eq!(pod.text("a.jsonld").unwrap(), note);
    assert_eq!(pod.get("a.jsonld").unwrap().media_type, "application/ld+json");
    let unfinished = note.trim_end_matches('}');
    pod.refuses(with_text(Action::Update, "a.jsonld", unfinished), Unsupported, "ld+json").await;
    pod.refuses(with_text(Action::Append, "a.jsonld", note), Unsupported, "never fetched").await;
}
