//! Guesses, suggestions and names, for an agent that is sent words and for its client.

use serde_json::{Value, json};
use symbolon_protocol::words::{Names, Slot};
use symbolon_protocol::{Action, Mode};
use symbolon_runtime::client::{Ask, BearerToken, Client, Remedy};
use symbolon_runtime::path::Rule;
use symbolon_runtime::server::StaticToken;

use super::support::*;

const ROOT: &str = "https://alice.pod/";
const BOB: &str = "https://bob.pod/profile/card#me";
const CAROL: &str = "https://id.example/carol";
const DIARY: &str = "https://alice.pod/private/diary";
const PLAN: &str = "https://alice.pod/notes/plan.txt";

/// Alice may do everything in the pod, Bob may read its notes, and Dan and the public may list
/// other places.
async fn named() -> Served {
    let given = [
        ("Bob", BOB),
        ("Carol", CAROL),
        ("diary", "/private/diary"),
        ("team plan", "/notes/plan.txt"),
        ("ledger", "https://bank.example/alice.csv"),
    ];
    let root = Names::new().with_root(ROOT).unwrap();
    let names = given.iter().fold(root, |names, (name, iri)| names.with_name(name, iri).unwrap());
    let rules = [
        Rule::callers(["alice"], ALL).within([ROOT]).grant_modes([Mode::Read]),
        Rule::callers(["bob"], ["read"]).within(["https://alice.pod/notes/"]),
        Rule::callers(["dan"], ["list"]).within(["https://dan.pod/"]),
        Rule::public(["list"]).within(["https://open.pod/"]),
    ];
    Served::new(|builder, notes| {
        let builder = keeping(builder, notes).authenticator(StaticToken::new("dan", "dan"));
        builder.policy(rules).names(names)
    })
    .await
}

async fn client(agent: &Served, caller: &str) -> Client {
    let builder = Client::builder(agent.url.clone()).credentials(BearerToken::new(caller));
    builder.connect().await.unwrap()
}

fn targets(agent: &Served) -> Vec<String> {
    let calls = agent.notes.calls();
    let intents = calls.iter().map(|call| call.request.intent().unwrap());
    intents.map(|intent| intent.target().unwrap().as_str().to_owned()).collect()
}

#[tokio::test]
async fn a_likely_change_is_refused_with_its_exact_wording_and_no_intent_to_send_back() {
    let agent = Served::start().await;
    let task = agent.alice().say(&format!("Remove the song at {NOTE}")).await;
    task.is("REJECTED").has_code("unresolved").says("“the song” was set aside");
    task.says(&format!("Suggestion: delete {NOTE}"));
    assert!(!task.0.to_string().contains("DeleteAction"), "{task:?}");

    let task = agent.alice().say(&format!("delete {NOTE} if it is empty")).await;
    task.is("REJECTED").says("condition").says(&format!("Suggestion: delete {NOTE}"));
    assert_eq!(agent.runs(), 0);
}

#[tokio::test]
async fn a_likely_read_is_answered_with_how_it_was_read() {
    let agent = Served::start().await;
    let words = format!("read my boarding pass from {NOTE}");
    let reading = format!("The words were read as: read {NOTE} (");
    let task = agent.alice().say(&words).await;
    task.is("COMPLETED").says(&reading).says("boarding pass");
    assert!(task.0["artifacts"].to_string().contains(&reading), "{task:?}");
    agent.anonymous().say(&words).await.has_code("denied").says(&reading);

    let exact = agent.alice().say(&format!("read {NOTE}")).await;
    assert!(!exact.is("COMPLETED").0.to_string().contains("read as"));
}

#[tokio::test]
async fn each_caller_learns_only_the_names_that_it_can_use() {
    let agent = named().await;
    let listing = async |peer: Peer| -> Value { json_of(&peer.get("names").await) };
    let all = json!({"Bob": BOB, "Carol": CAROL, "diary": DIARY, "team plan": PLAN});
    assert_eq!(listing(agent.alice()).await, json!({"root": ROOT, "names": all}));
    assert_eq!(listing(agent.bob()).await, json!({"root": ROOT, "names": {"team plan": PLAN}}));
    for outsider in [agent.anonymous().with_token("dan"), agent.anonymous()] {
        assert_eq!(listing(outsider).await, json!({"root": null, "names": {}}));
    }
    assert_eq!(agent.anonymous().with_token("guess").get("names").await.status(), 401);
    let card = agent.anonymous().get(".well-known/agent-card.json").await;
    assert!(!card.body().contains("alice.pod") && !card.body().contains("Carol"));
}

#[tokio::test]
async fn the_agent_reads_words_with_the_callers_own_names() {
    let agent = named().await;
    agent.bob().say("read the team plan").await.is("COMPLETED").says(PLAN);
    agent.alice().say("read diary").await.is("COMPLETED");
    let hidden = agent.bob().say("read diary").await;
    assert!(!hidden.has_code("unresolved").0.to_string().contains("private"), "{hidden:?}");
    assert_eq!(targets(&agent), [PLAN, DIARY]);

    let grant = agent.alice().say("let Bob read /notes/a.ttl").await;
    let understood = grant.has_code("upgrade-required").says(BOB).says(NOTE).understood();
    assert!(understood.to_string().contains(BOB));
    let unknown = agent.alice().say("let Eve read /notes/a.ttl").await;
    unknown.is("REJECTED").says("the known ones are Bob, Carol, diary, team plan");
}

#[tokio::test]
async fn a_clients_dry_run_leaves_the_message_id_to_the_confirmed_change() {
    let agent = Served::start().await;
    let client = client(&agent, "alice").await;
    let ask = Ask::words(format!("Remove the song at {NOTE}")).message_id("once");
    let prepared = client.prepare(ask).await.unwrap();
    assert_eq!(prepared.reading().unwrap().guesses()[0].words(), "the song");
    assert!(
        client.dry_run(&prepared).await.unwrap().summary().unwrap().contains("nothing was run")
    );

    let error = client.send(prepared.clone()).await.unwrap_err();
    assert_eq!(error.remedy(), Some(Remedy::Confirm));
    assert_eq!(error.suggestion(), Some(&*format!("delete {NOTE}")));
    assert_eq!(agent.runs(), 0);
    for _ in 0..2 {
        client.send(prepared.clone().confirm()).await.unwrap();
    }
    assert_eq!(agent.runs(), 1);
}

#[tokio::test]
async fn a_client_completes_a_request_with_the_agents_names() {
    let agent = named().await;
    let client = client(&agent, "alice").await;
    let ask = Ask::words("let Eve read /notes/a.ttl");
    let error = client.prepare(ask.clone()).await.unwrap_err();
    let missing = error.missing().unwrap().clone();
    assert!(error.is_unknown_name() && missing.slot() == Slot::Recipient, "{error:?}");

    // The words still name someone else, so the person sees the reading first.
    let prepared = client.prepare(ask.complete(missing, "bob")).await.unwrap();
    assert!(prepared.needs_confirmation());
    let answer = client.send(prepared.confirm()).await.unwrap();
    let calls = agent.notes.calls();
    let intent = calls[0].request.intent().unwrap();
    assert_eq!((intent.action(), intent.recipient().unwrap().as_str()), (&Action::Grant, BOB));
    let receipt = agent.alice().get(&format!("receipts/{}", answer.receipt().unwrap())).await;
    for recorded in [BOB, NOTE, "let Eve read"] {
        assert!(receipt.body().contains(recorded), "{recorded}: {receipt:?}");
    }
}
