//! What is refused before any request, and what the pod's own refusals become.

use symbolon_agent::CallErrorKind::{
    Conflict, Denied, Incomplete, Rejected, Unsupported, Upstream,
};
use symbolon_agent::Effect;
use symbolon_protocol::Mode;
use symbolon_solid::Target;

use super::*;

#[tokio::test]
async fn bad_targets_fail_before_any_request() {
    let pod = MockPod::new();
    for target in [
        "notes/../a.txt",
        "notes/%2e%2E/a.txt",
        "notes/%252e%252e/a.txt",
        "notes/./a.txt",
        "notes//a.txt",
        "notes%2fa.txt",
        "notes%5Ca.txt",
        "notes/a%00.txt",
        "notes/%FF",
        "notes/a.txt?version=1",
        "notes/a.txt#part",
        "notes/*",
        "notes/%2A",
        "notes/*.ttl",
        "notes/a*",
        "notes/.acl",
        "notes/a.txt.ACL",
        "notes/a.txt%2Eacl",
        "notes/a.txt.acl.",
        "notes/a.txt.acl/b",
        "notes/a.txt.acr",
        "notes/a.txt.meta",
        "https://pod.example/alice-secret/a.txt",
        "https://pod.example/alice",
        "https://pod.example:8443/alice/a.txt",
        "http://pod.example/alice/a.txt",
        "https://other.example/alice/a.txt",
        "https://pod.example@other.example/alice/a.txt",
        "file:///alice/a.txt",
    ] {
        let create = with_text(Action::Create, target, "x");
        assert!(pod.binding().check(&create).is_err(), "{target}");
        pod.refuses(create, Denied, &url(target)).await;
    }
    pod.refuses(call(intent(Action::Delete, "")), Denied, "root").await;
    pod.refuses(call(intent(Action::Read, "hidden/")), Denied, "lists it").await;
    assert!(pod.requests().is_empty());
}

#[test]
fn a_target_has_one_spelling() {
    for (given, normal) in [
        ("HTTP://Pod.Example:80", "http://pod.example/"),
        ("https://pod.example/zoë/%7e%c3%a9", "https://pod.example/zo%C3%AB/~%C3%A9"),
        (
            "https://pod.example/a@b;c/100%25/.hidden",
            "https://pod.example/a%40b%3Bc/100%25/.hidden",
        ),
    ] {
        assert_eq!(Target::parse(given).unwrap().as_str(), normal);
        assert_eq!(Target::parse(normal).unwrap().as_str(), normal);
    }
    for refused in
        ["https:///pod.example/a", "https://pod.example/.account/", "https://pod.example/a/.\t./"]
    {
        assert!(Target::parse(refused).is_err(), "{refused}");
    }
}

#[tokio::test]
async fn what_cannot_be_honoured_is_refused() {
    let pod = MockPod::new();
    let named = |iri: &str| NamedNode::new(iri).unwrap();
    let grant = |to: &str| {
        intent(Action::Grant, "notes/").with_recipient(named(to)).with_modes([Mode::Read])
    };
    let create = || intent(Action::Create, "new.txt");
    for (call, said) in [
        (call(grant(BOB).with_parameter("expires", "Friday")), "expires"),
        (call(grant("mailto:bob@example.org")), "not a WebID"),
        (call(grant("http://xmlns.com/foaf/0.1/Agent")), "not a WebID"),
        (call(intent(Action::Read, "a").with_recipient(named(BOB))), "recipient"),
        (call(intent(Action::Delete, "a").with_modes([Mode::Write])), "access mode"),
        (with_text(Action::Delete, "a", "x"), "text"),
        (attached(Action::Read, "a", "text/plain", b"x"), "attachment"),
        (call(create().with_parameter("text", "a").with_parameter("text", "b")), "two bodies"),
        (with_text(Action::Create, "new/", "x"), "container"),
        (with_text(Action::Update, "notes/", "x"), "container"),
        (call(intent(Action::List, "notes")), "slash"),
        (call(intent(Action::Query, "notes/").with_parameter("limit", "few")), "limit"),
    ] {
        pod.refuses(call, Unsupported, said).await;
    }
    pod.refuses(call(create()), Incomplete, "attachment").await;
    pod.refuses(call(intent(Action::Query, "").with_target(None)), Incomplete, "target").await;
    assert!(pod.requests().is_empty());
}

#[tokio::test]
async fn each_refusal_of_the_pod_says_what_to_do() {
    for (status, kind, said) in [
        (302, Rejected, "never followed"),
        (401, Denied, "client credentials"),
        (403, Denied, "ask the pod's owner"),
        (404, Conflict, "check the URL"),
        (409, Conflict, "list its container"),
        (412, Conflict, "ask again"),
    ] {
        let pod = MockPod::new();
        pod.set_status("notes/a.txt", status);
        pod.refuses(with_text(Action::Update, "notes/a.txt", "x"), kind, said).await;
        assert_eq!(pod.requests().len(), 1);
    }
}

#[tokio::test]
async fn only_a_failed_write_leaves_the_outcome_in_doubt() {
    let pod = MockPod::new();
    pod.set_status("a.txt", 500);
    for (action, effect) in [(Action::Update, Effect::NotRun), (Action::Create, Effect::Unknown)] {
        assert_eq!(pod.run(with_text(action, "a.txt", "x")).await.unwrap_err().effect(), effect);
    }
}

#[tokio::test]
async fn a_link_to_another_origin_is_not_followed() {
    let pod = MockPod::new();
    pod.set_header("link", "<https://other.example/acl>; rel=\"acl\"");
    let revoke = intent(revoke_action(), "notes/").with_recipient(NamedNode::new(BOB).unwrap());
    pod.refuses(call(revoke), Upstream, "own origin").await;
    assert_eq!(pod.requests().len(), 1);
}
