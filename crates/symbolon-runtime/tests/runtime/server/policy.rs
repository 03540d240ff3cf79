//! What rules allow, and where.

use symbolon_protocol::{Action, Mode, iri};
use symbolon_runtime::path::Rule;
use symbolon_runtime::server::StaticToken;

use super::support::*;

const NOTES: &str = "https://alice.pod/notes/";
const POD: &str = "https://alice.pod/";
const WRITING: [&str; 3] = ["create", "update", "delete"];

fn grant(target: &str, mode: Mode) -> serde_json::Value {
    let bob = iri("https://bob.pod/me").unwrap();
    pinned(&intent(Action::Grant, target).with_recipient(bob).with_modes([mode]))
}

#[tokio::test]
async fn whatever_no_rule_allows_is_denied() {
    let agent = Served::under([Rule::callers(["alice"], ["read"]), Rule::public(["list"])]).await;
    agent.alice().send(request(Action::Read, NOTE)).await.is("COMPLETED");
    agent.bob().send(request(Action::List, NOTES)).await.is("COMPLETED");
    agent.bob().send(request(Action::Read, NOTE)).await.is("REJECTED").has_code("denied");
    agent.anonymous().say(&format!("read {NOTE}")).await.has_code("denied");
    agent.alice().send(request(Action::Delete, NOTE)).await.has_code("denied");
    agent.alice().say(&format!("delete {NOTE}")).await.has_code("denied");
    assert_eq!(agent.runs(), 2);
}

#[tokio::test]
async fn a_target_must_lie_within_a_rule_however_it_is_spelled() {
    let within = [NOTES, "https://alice.pod/one", "https://alice.pod/café/"];
    let agent = Served::under([Rule::callers(["alice"], ["read"]).within(within)]).await;
    for outside in [
        "https://alice.pod/notes-secret/a",
        "https://alice.pod/notes",
        "https://alice.pod/notes/../secret",
        "https://alice.pod/notes/%2e%2E/secret",
        "https://alice.pod/notes/.%2e/secret",
        "https://alice.pod/secret/../notes/a",
        "https://alice.pod/notes/..%2fsecret",
        "https://alice.pod/notes/..%5Csecret",
        "https://alice.pod/notes/a%00",
        "https://alice.pod/notes//a",
        "https://alice.pod/notes/%252e%252e/secret",
        "https://alice.pod/notes/a.ttl.acl",
        "https://alice.pod/secret?/notes/",
        "https://alice.pod/one/more",
        "https://alice.pod/ones",
        "https://alice.pod.evil.example/notes/a",
        "https://alice.pod@evil.example/notes/a",
        "https://alice.pod:8443/notes/a",
        "http://alice.pod/notes/a",
        "urn:alice:notes",
    ] {
        agent.alice().send(request(Action::Read, outside)).await.has_code("denied");
    }
    assert_eq!(agent.runs(), 0);
    for inside in [
        NOTES,
        "https://ALICE.pod:443/notes/deep/a..b",
        "https://alice.pod/%6Eotes/a",
        "https://alice.pod/one#it",
        "https://alice.pod/caf%C3%A9/menu",
    ] {
        agent.alice().send(request(Action::Read, inside)).await.is("COMPLETED");
    }
}

#[tokio::test]
async fn rules_are_not_combined_into_a_wider_one() {
    let agent = Served::under([
        Rule::callers(["alice"], ["read"]).within([POD]),
        Rule::callers(["alice"], ["delete"]).within([NOTES]),
        Rule::callers(["alice"], ["update"]).within([""; 0]),
    ])
    .await;
    agent.alice().send(request(Action::Delete, NOTE)).await.is("COMPLETED");
    agent.alice().send(request(Action::Delete, "https://alice.pod/a")).await.has_code("denied");
    agent.alice().send(request(Action::Update, NOTE)).await.has_code("denied");
}

#[tokio::test]
async fn a_grant_gives_only_modes_that_are_named_and_held() {
    let modes = [Mode::Read, Mode::Write];
    let agent = Served::under([
        Rule::callers(["alice", "bob"], ["read", "grant"]).within([POD]).grant_modes(modes),
        Rule::callers(["alice"], WRITING).within([NOTES]),
    ])
    .await;
    let alice = agent.alice();
    alice.send(grant(NOTE, Mode::Write)).await.is("COMPLETED");
    agent.bob().send(grant(NOTE, Mode::Read)).await.is("COMPLETED");
    agent.bob().send(grant(NOTE, Mode::Write)).await.has_code("denied").says("does not hold Write");
    alice.send(grant("https://alice.pod/a", Mode::Write)).await.says("does not hold Write");
    // Reading a container lists it.
    alice.send(grant(NOTES, Mode::Read)).await.says("does not hold Read");
    alice.send(grant(NOTE, Mode::Append)).await.says("no rule lets it grant Append");
    alice.send(grant(NOTE, Mode::Control)).await.says("no rule lets it grant Control");
    assert_eq!(agent.runs(), 2);
}

#[tokio::test]
async fn control_needs_the_opt_in_and_all_that_control_gives() {
    let agent = Served::under([
        Rule::callers(["alice", "bob"], ["read", "grant"]).within([NOTES]).grant_control(),
        Rule::callers(["alice"], WRITING).within([NOTES]),
    ])
    .await;
    agent.alice().send(grant(NOTE, Mode::Control)).await.is("COMPLETED");
    agent.bob().send(grant(NOTE, Mode::Control)).await.has_code("denied");
}

#[tokio::test]
async fn a_webid_document_is_changed_only_where_a_rule_names_it() {
    let (card, own) = ("https://alice.pod/profile/card", "https://alice.pod/people/carol");
    let rule =
        |caller| Rule::callers([caller], ALL).within([POD]).grant_modes([Mode::Read, Mode::Append]);
    let agent = Served::under([
        rule("alice"),
        rule("bob").webid_documents([own]),
        Rule::callers([format!("{own}#me")], ["read"]),
    ])
    .await;
    let alice = agent.alice();
    for change in [
        request(Action::Update, card),
        request(Action::Append, "https://alice.pod/profile/%63ard#me"),
        request(Action::Delete, own),
        grant(own, Mode::Append),
        grant("https://alice.pod/people/", Mode::Append),
        grant("https://alice.pod/profile/", Mode::Append),
    ] {
        alice.send(change).await.has_code("denied").says("WebID document");
    }
    agent.bob().send(request(Action::Update, card)).await.has_code("denied");
    assert_eq!(agent.runs(), 0);
    alice.send(request(Action::Read, card)).await.is("COMPLETED");
    alice.send(grant("https://alice.pod/people/", Mode::Read)).await.is("COMPLETED");
    agent.bob().send(request(Action::Update, own)).await.is("COMPLETED");
}

#[tokio::test]
async fn an_intent_s_agent_must_be_the_caller() {
    let carol = "https://carol.pod/profile/card#me";
    let agent =
        Served::with(|builder| builder.authenticator(StaticToken::new(carol, "carol"))).await;
    let as_carol = || pinned(&intent(Action::List, NOTES).with_agent(iri(carol).unwrap()));
    agent.anonymous().with_token("carol").send(as_carol()).await.is("COMPLETED");
    agent.alice().send(as_carol()).await.has_code("denied").says("acts as");
    agent.anonymous().send(as_carol()).await.has_code("denied");
}

#[tokio::test]
async fn a_binding_can_ask_about_further_targets() {
    let agent = Served::under([
        Rule::callers(["alice"], ["list"]).within([POD]),
        Rule::callers(["alice"], ["read"]).within([NOTES]),
    ])
    .await;
    agent.alice().send(request(Action::List, POD)).await.is("COMPLETED");
    let scope = agent.notes.calls()[0].scope.clone();
    let allows = |action, target| scope.allows(&action, iri(target).unwrap().as_ref());
    assert!(allows(Action::Read, NOTE));
    assert!(!allows(Action::Read, "https://alice.pod/secret"));
    assert!(!allows(Action::Delete, NOTE) && !allows(Action::Query, NOTE));
}
