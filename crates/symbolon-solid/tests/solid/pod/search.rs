//! Find and browse.

use serde_json::{Value, json};
use symbolon_agent::CallErrorKind::{Incomplete, Unsupported};
use symbolon_solid::Entries;

use super::intercept::{SILENCE, TIMEOUT, further, is, run_on};
use super::*;

fn entries(reply: &Reply) -> Entries {
    assert!(!reply.storable);
    Entries::read(reply.attachment.as_ref().unwrap()).unwrap()
}

fn names(reply: &Reply) -> Vec<String> {
    entries(reply).entries.into_iter().map(|entry| entry.name).collect()
}

fn with_notes() -> MockPod {
    let pod = MockPod::new();
    let utf16 = Vec::from_iter("\u{FEFF}buy basil".encode_utf16().flat_map(u16::to_le_bytes));
    pod.put("notes/Caf%C3%A9%20list.md", "text/markdown", "# Today\r\nBuy\r\n  BASIL, and thyme");
    pod.put("notes/old/", "text/turtle", "");
    pod.put("notes/old/list.txt", "text/plain", utf16);
    pod.put("notes/old/rdf", "text/turtle", r#"<#a> <#says> "buy b\u0061sil" ."#);
    pod.put("notes/old/scan", "application/pdf", "buy basil");
    pod.put("notes/old/hidden-list.txt", "text/plain", "buy basil");
    pod
}

#[tokio::test]
async fn names_and_text_are_found_through_inner_containers() {
    let pod = with_notes();
    for (parameters, expected) in [
        (&[("name", "LIST café")][..], &["Café list.md"][..]),
        (&[("name", "*.txt")], &["a.txt", "old/list.txt"]),
        (&[("name", "old")], &["old/"]),
        (&[("text", "Buy basil")], &["Café list.md", "old/list.txt", "old/rdf"]),
        (&[("text", "basil"), ("name", "list")], &["Café list.md", "old/list.txt"]),
        (&[("text", "basil"), ("limit", "1")], &["Café list.md"]),
        (&[("text", "says")], &[]),
    ] {
        let reply = pod.run(further(PodAction::FIND, "notes/", parameters)).await.unwrap();
        assert_eq!(names(&reply), expected, "{parameters:?}");
    }
    assert!(pod.requests().iter().all(|request| !request.uri().path().contains("hidden")));
    pod.refuses(further(PodAction::FIND, "notes/", &[("name", " ")]), Incomplete, "empty").await;
    pod.refuses(further(PodAction::FIND, "notes/", &[("limit", "3")]), Incomplete, "name=").await;
    pod.refuses(further(PodAction::FIND, "notes", &[("name", "a")]), Unsupported, "slash").await;
}

#[tokio::test]
async fn an_excerpt_holds_the_match_whatever_comes_before_it() {
    let pod = MockPod::new();
    pod.put("notes/long", "text/plain", format!("{} ΟΔΟΣ {}", "İ".repeat(500), "é".repeat(500)));
    let reply = pod.run(further(PodAction::FIND, "notes/", &[("text", "οδος")])).await.unwrap();
    let expected = format!("…{} ΟΔΟΣ {}…", "İ".repeat(59), "é".repeat(95));
    assert_eq!(entries(&reply).entries[0].excerpt, Some(expected));
}

#[tokio::test]
async fn a_search_says_what_it_did_not_search() {
    let pod = with_notes();
    pod.put("notes/large", "text/plain", vec![b'a'; (2 << 20) + 1]);
    pod.put("notes/locked/", "text/turtle", "");
    pod.put("notes/old/slow", "text/plain", "basil");
    let binding = pod.intercepted(|_, request| {
        let locked = is(request, "GET", "notes/locked/").then_some(403);
        locked.or(is(request, "GET", "notes/old/slow").then_some(SILENCE))
    });
    let binding = binding.with_call_timeout(TIMEOUT);
    let reply =
        run_on(&binding, further(PodAction::FIND, "notes/", &[("text", "basil")])).await.unwrap();
    assert_eq!(names(&reply).len(), 3);
    assert_eq!(
        Vec::from_iter(reply.warnings.iter().map(|it| it.replace(&url("notes/"), ""))),
        [
            "Not searched: what is not text (old/scan).",
            "Not searched: what is too large (large).",
            "Not searched: what could not be read (locked/).",
            "Not searched: the members that policy does not cover (in old/).",
            "Not searched: what lies past the limits of one call (old/slow).",
        ]
    );
    assert_eq!(entries(&reply).not_searched.len(), 5);

    let query = call(intent(Action::Query, "notes/old/").with_parameter("says", "basil"));
    let warnings = pod.run(query).await.unwrap().warnings.concat();
    assert!(warnings.contains("not RDF") && warnings.contains("old/scan"), "{warnings}");
    assert!(warnings.contains("policy") && !warnings.contains("hidden"), "{warnings}");
}

#[tokio::test]
async fn no_more_documents_are_fetched_than_the_limit() {
    let pod = MockPod::new();
    (0..520).for_each(|n| pod.put(&format!("notes/{n}"), "text/plain", "basil"));
    let reply = pod.run(further(PodAction::FIND, "notes/", &[("text", "basil")])).await.unwrap();
    assert_eq!((entries(&reply).total, names(&reply).len(), pod.requests().len()), (500, 50, 501));
    assert!(reply.warnings[0].ends_with("and 11 more).") && reply.warnings[1].contains("cut off"));
}

#[tokio::test]
async fn each_document_that_a_search_reads_is_recorded_though_it_does_not_match() {
    let query = call(intent(Action::Query, "notes/").with_parameter("text", "sage"));
    for search in [query, further(PodAction::FIND, "notes/", &[("text", "sage")])] {
        let reply = MockPod::new().run(search).await.unwrap();
        assert!(reply.values.is_empty());
        assert_eq!(reply.sources, [NamedNode::new(url("notes/a.txt")).unwrap()]);
    }
}

#[tokio::test]
async fn pages_hold_each_member_once_while_others_come() {
    let pod = MockPod::new();
    for name in ["B", "b", "%C3%A9", "c/", "hidden", "D%20d"] {
        pod.put(&format!("notes/{name}"), "text/plain", "");
    }
    let (mut seen, mut after) = (Vec::new(), Some(String::new()));
    while let Some(name) = after {
        let page = further(PodAction::BROWSE, "notes/", &[("limit", "2"), ("after", &name)]);
        let reply = pod.run(page).await.unwrap();
        seen.push(names(&reply).join("|"));
        after = entries(&reply).next;
        pod.put("notes/0", "text/plain", "");
    }
    assert_eq!(seen, ["a.txt|B", "b|c/", "D d|é"]);
    for limit in ["0", "1001", "ten"] {
        pod.refuses(
            further(PodAction::BROWSE, "notes/", &[("limit", limit)]),
            Unsupported,
            "1 to 1000",
        )
        .await;
    }
}

#[tokio::test]
async fn type_size_and_date_are_read_as_each_server_states_them() {
    let pod = MockPod::new();
    pod.tamper(|request, response| {
        if is(request, "GET", "notes/") {
            *response.body_mut() = r#"
                PREFIX dc: <http://purl.org/dc/terms/> PREFIX posix: <http://www.w3.org/ns/posix/stat#>
                <> <http://www.w3.org/ns/ldp#contains> <a.txt>, <b>, <c%40>, <d/> .
                <b> <http://www.w3.org/ns/ma-ont#format> "image/png" ; posix:size "7" ; dc:modified "2027-01-02T03:04:05.000Z" .
                <c%40> a <http://www.w3.org/ns/iana/media-types/text/csv#Resource> ; posix:size -1 ; dc:modified "soon" .
                <d/> posix:size 4096 ."#.into();
        }
    });
    let reply = pod.run(further(PodAction::BROWSE, "notes/", &[])).await.unwrap();
    let json: Value = serde_json::from_slice(reply.attachment.unwrap().bytes()).unwrap();
    let expected = json!([
        {"name": "a.txt", "url": url("notes/a.txt"), "type": "text/plain"},
        {"name": "b", "url": url("notes/b"), "type": "image/png", "size": 7, "modified": "2027-01-02T03:04:05Z"},
        {"name": "c@", "url": url("notes/c%40"), "type": "text/csv"},
        {"name": "d/", "url": url("notes/d/"), "type": "container"},
    ]);
    assert_eq!(json, json!({"entries": expected, "total": 4}));
}
