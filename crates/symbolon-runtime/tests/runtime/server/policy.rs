//! What rules allow, and where.

use symbolon_protocol::{Action, Intent, Mode, iri};
use symbolon_runtime::path::Rule;
use symbolon_runtime::server::{Agent, AgentBuilder, StaticToken};
use symbolon_solid::PodAction;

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

/// An agent that also has a pod's further actions.
async fn with_pod_actions(rules: impl IntoIterator<Item = Rule>) -> Served {
    Served::new(|builder, notes| {
        let further = PodAction::ALL.iter().map(|it| notes.capability(it.protocol().unwrap()));
        further.fold(keeping(builder, notes), AgentBuilder::capability).policy(rules)
    })
    .await
}

fn further(action: PodAction, intent: &Intent) -> serde_json::Value {
    message(serde_json::json!([rdf_part(&intent.to_turtle(), &action.protocol().unwrap())]))
}

#[tokio::test]
async fn one_rule_must_cover_both_ends_of_a_copy_or_a_move() {
    let (inbox, people) = ("https://alice.pod/inbox/", "https://alice.pod/notes/people/");
    let transfers = ["copy", "move", "rename"];
    let agent = with_pod_actions([
        Rule::callers(["alice"], transfers).within([NOTES, inbox]),
        Rule::callers(["alice"], transfers).within(["https://alice.pod/old/"]),
        Rule::callers(["alice"], ["read", "list"]).within([NOTES]),
        Rule::callers([format!("{people}carol#me")], ["list"]),
    ])
    .await;
    for action in [PodAction::COPY, PodAction::MOVE, PodAction::RENAME] {
        let transfer = |from: &str, to: &str| {
            further(action, &intent(action.action(), from).with_parameter("destination", to))
        };
        for (from, to, said) in [
            (NOTE, "https://alice.pod/old/a", "covers both"),
            (NOTE, "https://alice.pod/notes/../secret", "destination cannot be used"),
            (NOTE, "https://alice.pod/notes/b.acl", "destination cannot be used"),
            ("https://alice.pod/secret", NOTES, "outside"),
            ("https://alice.pod/inbox/unread", NOTES, "does not hold Read"),
            (NOTE, "https://alice.pod/notes/people/carol", "WebID document"),
            ("https://alice.pod/notes/x/carol", people, "WebID document"),
            ("https://alice.pod/notes/x/", people, "WebID document"),
            (people, inbox, "WebID document"),
        ] {
            agent.alice().send(transfer(from, to)).await.has_code("denied").says(said);
        }
        agent.alice().send(transfer(NOTE, inbox)).await.is("COMPLETED");
    }
    assert_eq!(agent.runs(), 3);
}

#[tokio::test]
async fn sharing_with_everyone_is_held_to_the_rules_of_a_grant() {
    let (share, unshare) = (PodAction::SHARE_PUBLIC, PodAction::UNSHARE_PUBLIC);
    let rule = Rule::callers(["alice"], [share.name, unshare.name]).within([POD]);
    let builder = Agent::builder("Notes", "http://127.0.0.1/".parse().unwrap());
    let capabilities = [share, unshare].map(|it| Notes::new().capability(it.protocol().unwrap()));
    let state = tempfile::tempdir().unwrap();
    let builder = capabilities.into_iter().fold(builder, AgentBuilder::capability);
    let refusal = builder.state_directory(state.path()).policy([rule.clone()]).build().await.err();
    let refusal = refusal.unwrap().to_string();
    assert!(refusal.contains("grant_public = true"), "{refusal}");

    let agent = with_pod_actions([
        rule.grant_public().grant_modes([Mode::Read]),
        Rule::callers(["alice"], ["read"]).within([NOTES]),
    ])
    .await;
    let on = |action: PodAction, target| intent(action.action(), target);
    for (action, intent, said) in [
        (share, on(share, "https://alice.pod/secret"), "does not hold Read"),
        (share, on(share, NOTE).with_modes([Mode::Append]), "no rule lets it grant Append"),
        (unshare, on(unshare, "https://alice.pod/profile/"), "WebID document"),
    ] {
        agent.alice().send(further(action, &intent)).await.has_code("denied").says(said);
    }
    agent.alice().send(further(share, &on(share, NOTE))).await.is("COMPLETED");
    assert_eq!(agent.runs(), 1);
}
