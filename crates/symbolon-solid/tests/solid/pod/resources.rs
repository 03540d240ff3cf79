//! Reading and changing resources.

use futures::future::join_all;
use symbolon_agent::CallErrorKind::{Conflict, Denied, Limit, Unsupported};

use super::intercept::dry;
use super::*;

#[tokio::test]
async fn content_is_private_and_a_listing_holds_only_visible_members() {
    let pod = MockPod::new();
    for path in ["notes/hidden.txt", "notes/a.txt.acl", "notes/deep/b.txt"] {
        pod.put(path, "text/plain", "");
    }
    let listing = pod.run(call(intent(Action::List, "notes/"))).await.unwrap();
    assert_eq!(listing.values, [NamedNode::new(url("notes/a.txt")).unwrap()]);
    let read = pod.run(call(intent(Action::Read, "notes/a.txt?v=é#part"))).await.unwrap();
    assert_eq!(read.attachment.unwrap().bytes(), "private");
    assert_eq!(pod.requests()[1].uri().query(), Some("v=%C3%A9"));
    assert!(!read.storable && !listing.storable);
}

#[tokio::test]
async fn rdf_is_parsed_whatever_it_is_called_and_stored_as_utf8() {
    let pod = MockPod::new();
    pod.put("card", "text/turtle", "");
    for call in [
        with_text(Action::Create, "a.TTL", "no Turtle"),
        with_text(Action::Update, "card", "no Turtle"),
        with_text(Action::Append, "card", "} ; solid:deletes { ?s ?p ?o"),
        attached(Action::Create, "a.ttl", "text/plain", b"no Turtle"),
        attached(Action::Create, "a.ttl", "image/png", b"\x89PNG"),
        attached(Action::Create, "a", "Text/Turtle; charset=utf-8", b"no Turtle"),
        attached(Action::Append, "notes/", "text/n3", b"no Turtle"),
    ] {
        pod.refuses(call, Unsupported, "text/turtle").await;
    }
    let named_graph = attached(Action::Append, "card", "application/trig", b"<g> { <a> <b> <c> }");
    pod.refuses(named_graph, Unsupported, "graph").await;

    let turtle = "<#é> <urn:p> 1 .";
    let utf16 =
        Vec::from_iter(format!("\u{FEFF}{turtle}").encode_utf16().flat_map(u16::to_le_bytes));
    pod.run(attached(Action::Create, "a.ttl", "text/turtle", &utf16)).await.unwrap();
    assert_eq!(pod.get("a.ttl").unwrap().body, turtle);
}

#[tokio::test]
async fn text_takes_the_type_that_its_name_implies() {
    let pod = MockPod::new();
    for (name, media_type) in
        [("a.HTML", "text/html"), ("a.svg", "image/svg+xml"), ("v1.json/a", "text/plain")]
    {
        pod.run(with_text(Action::Create, name, "<svg/>")).await.unwrap();
        assert_eq!(pod.get(name).unwrap().media_type, media_type);
    }
    pod.refuses(with_text(Action::Create, "a.png", "x"), Unsupported, "image/png").await;
}

#[tokio::test]
async fn concurrent_lines_all_arrive_with_the_documents_line_ends() {
    let pod = MockPod::new();
    pod.put("log", "text/csv", "head\r\nfirst");
    let lines = ["a", "b", "c", "d"];
    for reply in join_all(lines.map(|line| pod.run(with_text(Action::Append, "log", line)))).await {
        reply.unwrap();
    }
    let log = pod.get("log").unwrap();
    let mut stored = Vec::from_iter(str::from_utf8(&log.body).unwrap().split_terminator("\r\n"));
    stored[2..].sort_unstable();
    assert_eq!(
        (&*log.media_type, &*stored),
        ("text/csv", &["head", "first", "a", "b", "c", "d"][..])
    );
}

#[tokio::test]
async fn of_two_racing_updates_one_is_refused() {
    let pod = MockPod::new();
    let updates = ["a", "b"].map(|text| pod.run(with_text(Action::Update, "notes/a.txt", text)));
    let errors = Vec::from_iter(join_all(updates).await.into_iter().filter_map(Result::err));
    assert_eq!(Vec::from_iter(errors.iter().map(CallError::kind)), [Conflict]);
}

#[tokio::test]
async fn changes_that_could_lose_data_are_refused() {
    let pod = MockPod::new();
    pod.put("photo", "image/png", b"\x89PNG");
    pod.put("latin.txt", "text/plain", b"caf\xE9");
    pod.refuses(with_text(Action::Create, "photo", "x"), Conflict, "never overwrites").await;
    pod.refuses(with_text(Action::Update, "photo", "x"), Unsupported, "image/png").await;
    pod.refuses(with_text(Action::Append, "photo", "x"), Unsupported, "image/png").await;
    pod.refuses(with_text(Action::Append, "latin.txt", "é"), Unsupported, "UTF-8").await;
    pod.refuses(call(intent(Action::Delete, "notes/")), Conflict, "never recursive").await;
    let large = vec![0; Limits::peer().data_bytes + 1];
    pod.refuses(attached(Action::Create, "large", "image/png", &large), Limit, "limit").await;
    pod.set_header("etag", "W/\"1\"");
    pod.refuses(with_text(Action::Update, "notes/a.txt", "x"), Unsupported, "ETag").await;
}

#[tokio::test]
async fn dry_runs_only_read() {
    let pod = MockPod::new();
    pod.put("a.ttl", "text/turtle", "");
    let _channel = pod.next_channel();
    let bare = [Action::List, Action::Read, Action::Query, Action::Subscribe];
    for call in bare.map(|action| call(intent(action, "notes/"))).into_iter().chain([
        with_text(Action::Create, "new.txt", "x"),
        with_text(Action::Update, "notes/a.txt", "x"),
        with_text(Action::Append, "notes/a.txt", "x"),
        with_text(Action::Append, "notes/", "x"),
        with_text(Action::Append, "a.ttl", "<a> <b> <c> ."),
        call(intent(Action::Delete, "notes/a.txt")),
    ]) {
        let reply = pod.run(dry(call)).await.unwrap();
        assert!(reply.summary.starts_with("Would ") && reply.attachment.is_none(), "{reply:?}");
    }
    pod.refuses(dry(with_text(Action::Create, "a.ttl", "")), Conflict, "exists").await;
    pod.set_header("wac-allow", "public=\"write\",user=\"read\"");
    pod.refuses(dry(call(intent(Action::Delete, "a.ttl"))), Denied, "no Write").await;
    assert!(pod.requests().iter().all(|request| request.method().is_safe()));
}
