//! Copy, move and rename.

use serde_json::json;
use symbolon_agent::CallErrorKind::{Conflict, Denied, Limit, Unsupported, Upstream};
use symbolon_agent::Effect;

use super::intercept::{SILENCE, TIMEOUT, dry, expecting, further, is, run_on};
use super::*;

const NOTE: &str = "notes/a.txt";

fn to(action: PodAction, from: &str, destination: &str) -> Call {
    further(action, from, &[("destination", &url(destination))])
}

/// `notes/` holds `a.txt`, and `deep/` with `b é.png`.
fn with_tree() -> MockPod {
    let pod = MockPod::new();
    pod.put("notes/deep/", "text/turtle", "");
    pod.put("notes/deep/b%20%C3%A9.png", "image/png", b"\x89PNG");
    pod
}

fn paths(pod: &MockPod) -> Vec<String> {
    let all = pod.snapshot().into_keys().map(|it| it.replace(ROOT, ""));
    all.filter(|path| !path.is_empty() && !path.ends_with(".acl")).collect()
}

#[tokio::test]
async fn a_document_keeps_its_bytes_and_its_type() {
    let pod = MockPod::new();
    pod.put("broken", "text/turtle", "\u{FEFF}no Turtle\r\n");
    let reply = pod.run(to(PodAction::COPY, "broken", "notes/")).await.unwrap();
    assert_eq!(reply.values, [NamedNode::new(url("notes/broken")).unwrap()]);
    pod.run(further(PodAction::RENAME, "notes/broken", &[("destination", "50% off?")]))
        .await
        .unwrap();
    pod.run(to(PodAction::MOVE, "notes/50%25%20off%3F", "back")).await.unwrap();
    assert_eq!(paths(&pod), ["back", "broken", "notes/", NOTE]);
    let [copy, original] = ["back", "broken"].map(|path| pod.get(path).unwrap());
    assert_eq!((copy.body, copy.media_type), (original.body, original.media_type));
}

#[tokio::test]
async fn a_container_goes_with_all_that_is_in_it() {
    let pod = with_tree();
    let before = pod.snapshot();
    let tried = pod.run(dry(to(PodAction::MOVE, "notes/", "old"))).await.unwrap();
    assert!(tried.summary.ends_with("old/ (2 documents and 1 inner container)."), "{tried:?}");
    assert_eq!(pod.snapshot(), before);
    pod.run(expecting(to(PodAction::MOVE, "notes/", "old/"), &tried.version)).await.unwrap();
    assert_eq!(paths(&pod), ["old/", "old/a.txt", "old/deep/", "old/deep/b%20%C3%A9.png"]);

    for (from, changed) in
        [("old/", "old/deep/new"), ("old/", "old/a.txt"), ("old/a.txt", "old/a.txt")]
    {
        let version = pod.run(dry(to(PodAction::MOVE, from, "x"))).await.unwrap().version;
        pod.put(changed, "text/plain", from);
        pod.refuses(expecting(to(PodAction::MOVE, from, "x"), &version), Conflict, "has changed")
            .await;
    }
}

#[tokio::test]
async fn what_cannot_be_done_whole_is_not_begun() {
    let pod = with_tree();
    pod.put("b.txt", "text/plain", "b");
    for (from, destination, kind, said) in [
        (NOTE, "b.txt", Conflict, "never overwrites"),
        ("notes/deep/", "notes/", Conflict, "to put it inside"),
        ("missing", "x", Conflict, "does not exist"),
        (NOTE, "notes/", Unsupported, "is the source"),
        ("notes/", "notes/deep/x/", Unsupported, "inside it"),
        ("", "x/", Unsupported, "inside it"),
        (NOTE, "https://pod.example/bob/a.txt", Denied, "not in this agent's pod"),
        (NOTE, "b.txt.acl", Denied, ".acl"),
        (NOTE, "notes/../../bob/x", Denied, "dot segment"),
        ("notes/", "hidden/", Denied, "policy"),
    ] {
        for action in [PodAction::COPY, PodAction::MOVE] {
            pod.refuses(to(action, from, destination), kind, said).await;
        }
    }
    pod.refuses(to(PodAction::RENAME, NOTE, "x"), Unsupported, "use move").await;
    for name in ["..", "", "a.acl", "x/y"] {
        pod.refuses(
            further(PodAction::RENAME, NOTE, &[("destination", name)]),
            Denied,
            "cannot be used",
        )
        .await;
    }
    let twice = [("destination", &*url("x")), ("destination", &url("hidden"))];
    pod.refuses(further(PodAction::COPY, NOTE, &twice), Unsupported, "more than once").await;

    for (member, kind, said) in
        [("notes/deep/hidden", Denied, "policy"), ("notes/*", Unsupported, "names")]
    {
        let pod = with_tree();
        pod.put(member, "text/plain", "");
        pod.refuses(to(PodAction::MOVE, "notes/", "old/"), kind, said).await;
    }
    (0..198).for_each(|n| pod.put(&format!("notes/{n}"), "text/plain", ""));
    pod.refuses(to(PodAction::COPY, "notes/", "old/"), Limit, "200 members").await;
}

#[tokio::test]
async fn a_server_without_strong_etags_copies_but_moves_only_by_opting_in() {
    let pod = MockPod::new();
    pod.set_header("etag", "W/\"1\"");
    pod.run(to(PodAction::COPY, NOTE, "b.txt")).await.unwrap();
    pod.refuses(to(PodAction::MOVE, NOTE, "c.txt"), Unsupported, "unsafe_writes").await;
    let edited = pod.intercepted(|pod, request| {
        if is(request, "PUT", "c.txt") {
            pod.put(NOTE, "text/plain", "theirs");
        }
        None
    });
    let edited = edited.with_unsafe_writes(true);
    assert_eq!(
        run_on(&edited, to(PodAction::MOVE, NOTE, "c.txt")).await.unwrap_err().kind(),
        Conflict
    );
    run_on(&edited, to(PodAction::MOVE, NOTE, "d.txt")).await.unwrap();
    assert_eq!((pod.text(NOTE), pod.text("d.txt")), (None, Some("theirs".into())));
}

#[tokio::test]
async fn the_source_stays_unless_the_copy_is_verified_and_it_is_unchanged() {
    type Before = fn(&MockPod, &mut http::Request<bytes::Bytes>);
    let cases: [(Before, _, _); 3] = [
        (|_, request| *request.body_mut() = "priv".into(), Upstream, Some("copyNotVerified")),
        (|pod, _| pod.put(NOTE, "text/plain", "theirs"), Conflict, Some("atBoth")),
        (|pod, _| pod.put("b.txt", "text/plain", "theirs"), Conflict, None),
    ];
    for (before_put, kind, place) in cases {
        let pod = MockPod::new();
        let binding = pod.intercepted(move |pod, request| {
            is(request, "PUT", "b.txt").then(|| before_put(pod, request)).and(None)
        });
        let error = run_on(&binding, to(PodAction::MOVE, NOTE, "b.txt")).await.unwrap_err();
        let details = place.map(|place| json!({place: [{"from": url(NOTE), "to": url("b.txt")}]}));
        assert_eq!((error.kind(), error.details()), (kind, details.as_ref()), "{error}");
        assert_eq!(error.effect(), if place.is_some() { Effect::Ran } else { Effect::NotRun });
        assert!(pod.get(NOTE).is_some());
        assert!(place.is_some() || pod.text("b.txt").unwrap() == "theirs");
    }
}

#[tokio::test]
async fn a_failure_half_way_says_what_is_where() {
    for (method, path, status, effect, places) in [
        ("PUT", "old/deep/", 507, Effect::Ran, json!({"atBoth": 2, "onlyAtSource": 2})),
        (
            "PUT",
            "old/a.txt",
            SILENCE,
            Effect::Unknown,
            json!({"atBoth": 1, "maybeCopied": 1, "onlyAtSource": 2}),
        ),
        ("DELETE", NOTE, 403, Effect::Ran, json!({"onlyAtDestination": 2, "atBoth": 2})),
        (
            "DELETE",
            NOTE,
            500,
            Effect::Unknown,
            json!({"onlyAtDestination": 2, "maybeStillAtSource": 1, "atBoth": 1}),
        ),
    ] {
        let pod = with_tree();
        let binding =
            pod.intercepted(move |_, request| is(request, method, path).then_some(status));
        let binding = binding.with_call_timeout(TIMEOUT);
        let error = run_on(&binding, to(PodAction::MOVE, "notes/", "old/")).await.unwrap_err();
        assert!(error.to_string().contains("a.txt") && error.effect() == effect, "{error}");
        let mut counts = json!({});
        for (place, items) in error.details().unwrap().as_object().unwrap() {
            counts[place] = items.as_array().unwrap().len().into();
            for item in items.as_array().unwrap().iter().filter(|_| !place.starts_with("maybe")) {
                let exist =
                    ["from", "to"].map(|end| pod.get(item[end].as_str().unwrap()).is_some());
                assert_eq!(
                    exist,
                    [place != "onlyAtDestination", place != "onlyAtSource"],
                    "{item}"
                );
            }
        }
        assert_eq!(counts, places, "{error}");
    }
}

#[tokio::test]
async fn a_member_that_arrives_during_a_move_is_kept() {
    let pod = MockPod::new();
    let binding = pod.intercepted(|pod, request| {
        is(request, "DELETE", NOTE).then(|| pod.put("notes/new", "text/plain", "theirs")).and(None)
    });
    let error = run_on(&binding, to(PodAction::MOVE, "notes/", "old/")).await.unwrap_err();
    assert!(error.to_string().contains("Only at the destination: a.txt."), "{error}");
    assert_eq!(paths(&pod), ["notes/", "notes/new", "old/", "old/a.txt"]);
}

#[tokio::test]
async fn a_move_that_changes_access_waits_until_just_that_is_accepted() {
    let pod = with_tree();
    let reads = |who: &str| {
        format!(
            "<#r> a acl:Authorization ; acl:agent <{who}> ; acl:accessTo <./> ; acl:default <./> ; acl:mode acl:Read ."
        )
    };
    pod.put("shared/", "text/turtle", "");
    pod.put_acl("shared/", &reads(BOB));
    pod.put_acl("notes/deep/", &reads(CAROL));
    let accepting = |code: &str| {
        further(
            PodAction::MOVE,
            "notes/",
            &[("destination", &url("shared/notes/")), ("accept", code)],
        )
    };
    pod.refuses(accepting("true"), Conflict, "accept=").await;
    let error = pod.run(to(PodAction::MOVE, "notes/", "shared/notes/")).await.unwrap_err();
    for said in [format!("{BOB} would gain Read"), format!("{CAROL} would lose Read")] {
        assert!(error.to_string().contains(&said), "{error}");
    }
    let code = error.details().unwrap()["accept"].as_str().unwrap();
    pod.put_acl("shared/", &reads("https://id.example/dave"));
    pod.refuses(accepting(code), Conflict, "dave would gain").await;
    pod.put_acl("shared/", &reads(BOB));

    let mut mover = to(PodAction::MOVE, NOTE, "shared/");
    mover.scope =
        Arc::new(|action: &Action, _: NamedNodeRef<'_>| *action == PodAction::MOVE.action());
    let said = pod.run(mover).await.unwrap_err().to_string();
    assert!(said.contains("would change") && !said.contains(BOB), "{said}");

    let copied = pod.run(to(PodAction::COPY, NOTE, "shared/")).await.unwrap();
    assert!(copied.warnings[0].contains(BOB), "{copied:?}");
    assert!(pod.run(accepting(code)).await.unwrap().warnings.concat().contains(CAROL));
    assert_eq!(pod.text("shared/notes/a.txt").unwrap(), "private");
}

#[tokio::test]
async fn rules_that_cannot_be_read_are_not_taken_to_be_the_same() {
    let pod = MockPod::new();
    pod.set_status(".acl", 403);
    pod.refuses(to(PodAction::MOVE, NOTE, "b.txt"), Conflict, "may change").await;
}
