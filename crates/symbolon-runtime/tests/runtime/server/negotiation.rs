//! Words, pins and versions.

use serde_json::json;
use symbolon_protocol::{Action, Limits, PinnedProtocol, ProtocolBuilder, Syntax, iri};
use symbolon_runtime::path::Rule;
use symbolon_runtime::wire::{DRY_RUN, EXT, RESULTS};

use super::support::*;

fn response(accept: bool, action: Action) -> serde_json::Value {
    let hash = *protocol(action).hash();
    json!({ "data": { "kind": "upgrade-response", "protocolHash": hash, "accept": accept } })
}

fn delete_protocol(version: &str) -> PinnedProtocol {
    let builder = ProtocolBuilder::for_actions(iri("urn:test:delete").unwrap(), [Action::Delete]);
    builder.version(version).build().unwrap()
}

#[tokio::test]
async fn the_card_pins_each_protocol_and_serves_it_in_both_syntaxes() {
    let agent = Served::start().await;
    let card = json_of(&agent.anonymous().get(".well-known/agent-card.json").await);
    let extension = &card["capabilities"]["extensions"][0];
    assert_eq!((&extension["uri"], &extension["required"]), (&json!(EXT), &json!(false)));
    let listed = extension["params"]["protocolDocuments"].as_array().unwrap();
    assert_eq!(listed.len(), ALL.len());
    for (index, entry) in listed.iter().enumerate() {
        let action: Action = ALL[index].parse().unwrap();
        assert_eq!(entry["required"], !action.only_reads(), "{action}");
        assert_eq!(card["x-solid"]["protocolSources"][index], entry["source"]);
        let skill = &card["skills"][index];
        assert!(skill["examples"][0].is_string(), "{skill}");
        assert_eq!(skill["securityRequirements"].is_null(), action == Action::List);

        let path = entry["source"].as_str().unwrap().strip_prefix(agent.url.as_str()).unwrap();
        let pin = entry["hash"].as_str().unwrap().parse().unwrap();
        for (accept, syntax) in [
            ("*/*", Syntax::Turtle),
            ("text/turtle;q=0.5, application/ld+json", Syntax::JsonLd),
            ("text/turtle, application/ld+json;q=0.9", Syntax::Turtle),
        ] {
            let document = agent.anonymous().with_header("accept", accept).get(path).await;
            let served = document.headers()["content-type"].to_str().unwrap();
            assert_eq!(Syntax::from_media_type(served), Some(syntax));
            PinnedProtocol::verify(document.body().as_bytes(), syntax, &pin, &Limits::peer())
                .unwrap();
        }
    }
    assert_eq!(agent.anonymous().get("protocols/sha256:00").await.status(), 404);
}

#[tokio::test]
async fn the_extension_is_echoed_only_when_it_is_named() {
    let agent = Served::start().await;
    let call = rpc("ListTasks", json!({}));
    let both = format!("urn:test:other, {EXT}");
    let named = agent.alice().with_header("a2a-extensions", &both).post("", &call).await;
    assert_eq!(named.headers()["a2a-extensions"], EXT);
    let other = agent.alice().with_header("a2a-extensions", "urn:test:other").post("", &call).await;
    assert!(!other.headers().contains_key("a2a-extensions"));
}

#[tokio::test]
async fn words_for_a_read_are_carried_out_and_answered_with_an_offer() {
    let agent = Served::start().await;
    let task = agent.alice().say(&format!("read {NOTE}")).await;
    assert!(task.is("COMPLETED").envelope().contains(NOTE));
    let offer = task.handshake("upgrade-offer");
    assert_eq!(offer["protocolHash"], json!(protocol(Action::Read).hash()));
    assert_eq!(offer["required"], false);

    let task = agent.alice().send(request(Action::Read, NOTE)).await;
    assert!(task.is("COMPLETED").handshake("upgrade-offer").is_null());
}

#[tokio::test]
async fn words_for_a_change_pause_until_the_intent_comes_back_as_rdf() {
    let agent = Served::start().await;
    let alice = agent.alice();
    let paused = alice.say(&format!("delete {NOTE}")).await;
    paused.is("INPUT_REQUIRED").has_code("upgrade-required").says(NOTE);
    assert_eq!(paused.handshake("upgrade-offer")["required"], true);

    // Neither saying it again nor accepting the offer carries anything out.
    let again = continuing(&paused, words_message(&format!("delete {NOTE}")));
    alice.send(again).await.is("INPUT_REQUIRED");
    let accept = message(json!([response(true, Action::Delete)]));
    alice.send(continuing(&paused, accept)).await.is("INPUT_REQUIRED");
    assert_eq!(agent.runs(), 0);

    let rdf = continuing(&paused, message(json!([paused.understood()])));
    let done = alice.send(rdf.clone()).await;
    assert_eq!(done.is("COMPLETED").id(), paused.id());
    assert_eq!(alice.task(paused.id()).await, done);
    assert_eq!(alice.send(rdf).await, done);

    let late = continuing(&paused, message(json!([paused.understood()])));
    assert_eq!(alice.rpc("SendMessage", json!({ "message": late })).await["error"]["code"], -32004);
    assert_eq!(agent.runs(), 1);
}

#[tokio::test]
async fn declining_a_required_protocol_never_lets_words_through() {
    let agent = Served::start().await;
    let words = format!("delete {NOTE}");
    let with_words = message(json!([response(false, Action::Delete), { "text": words }]));
    let paused = agent.alice().send(with_words).await;
    paused.is("INPUT_REQUIRED").has_code("upgrade-required");
    let decline = continuing(&paused, message(json!([response(false, Action::Delete)])));
    agent.alice().send(decline).await.is("REJECTED").has_code("upgrade-required");
    assert_eq!(agent.runs(), 0);
}

#[tokio::test]
async fn rdf_that_names_no_protocol_is_treated_as_words_are() {
    let agent = Served::start().await;
    let unpinned = |action| {
        message(json!([{ "text": intent(action, NOTE).to_turtle(), "mediaType": "text/turtle" }]))
    };
    agent.alice().send(unpinned(Action::Delete)).await.has_code("upgrade-required");
    assert_eq!(agent.runs(), 0);
    let read = agent.alice().send(unpinned(Action::Read)).await;
    assert!(read.is("COMPLETED").handshake("upgrade-offer").is_object());
}

#[tokio::test]
async fn the_operator_can_require_a_pin_for_a_read() {
    let agent = Served::with(|builder| builder.require_pin("read")).await;
    agent.alice().say(&format!("read {NOTE}")).await.has_code("upgrade-required");
    agent.alice().send(request(Action::Read, NOTE)).await.is("COMPLETED");
}

#[tokio::test]
async fn a_grant_with_no_mode_is_asked_for_one() {
    let agent = Served::start().await;
    let task = agent.alice().say(&format!("share {NOTE} with https://bob.pod/me")).await;
    assert!(task.is("INPUT_REQUIRED").says("mode").handshake("upgrade-offer").is_object());

    let grant = intent(Action::Grant, NOTE).with_recipient(iri("https://bob.pod/me").unwrap());
    let task = agent.alice().send(pinned(&grant)).await;
    task.is("INPUT_REQUIRED").has_code("not-conforming").says("mode");
    assert!(task.0["status"]["message"]["metadata"][RESULTS][0].is_object());

    let whole = pinned(&grant.with_modes([symbolon_protocol::Mode::Read]));
    agent.alice().send(continuing(&task, whole)).await.is("COMPLETED");
    assert_eq!(agent.runs(), 1);
}

#[tokio::test]
async fn a_grant_with_no_recipient_is_asked_for_one() {
    let agent = Served::start().await;
    let task = agent.alice().say(&format!("share read access to {NOTE}")).await;
    task.is("INPUT_REQUIRED").has_code("unresolved").says("names no recipient");
    agent.alice().say("hello").await.is("REJECTED");
}

#[tokio::test]
async fn what_is_not_understood_or_not_admitted_is_rejected_with_a_receipt() {
    let agent = Served::start().await;
    let alice = agent.alice();
    alice.say(&format!("do not read {NOTE}")).await.is("REJECTED").has_code("unresolved");
    alice.say(&"read ".repeat(5000)).await.has_code("limit");
    alice.say(&format!("query {NOTE}")).await.has_code("unknown-protocol");
    let under_read = |turtle: &str| message(json!([rdf_part(turtle, &protocol(Action::Read))]));
    for turtle in [&intent(Action::Delete, NOTE).to_turtle(), "", "<not turtle"] {
        alice.send(under_read(turtle)).await.is("REJECTED").has_code("not-conforming");
    }
    assert_eq!((agent.runs(), agent.outcomes().await.len()), (0, 6));
}

#[tokio::test]
async fn two_versions_are_served_and_an_unknown_one_is_offered_the_current() {
    let agent = Served::new(|builder, notes| {
        let capability = notes.capability(delete_protocol("3")).also(delete_protocol("2"));
        builder.capability(capability).policy([Rule::callers(["alice"], ["delete"])])
    })
    .await;
    let turtle = intent(Action::Delete, NOTE).to_turtle();
    let under = |version| message(json!([rdf_part(&turtle, &delete_protocol(version))]));
    for version in ["3", "2"] {
        let task = agent.alice().send(under(version)).await;
        let hash = delete_protocol(version).hash().to_string();
        assert!(task.is("COMPLETED").0["artifacts"].to_string().contains(&hash));
    }
    let task = agent.alice().send(under("1")).await;
    let offer = task.is("REJECTED").has_code("unknown-protocol").handshake("upgrade-offer");
    assert_eq!(offer["protocolHash"], json!(delete_protocol("3").hash()));
    assert_eq!(agent.runs(), 2);
}

#[tokio::test]
async fn a_dry_run_is_checked_but_never_reaches_the_function() {
    let agent = Served::start().await;
    let mut dry = request(Action::Delete, NOTE);
    dry["metadata"] = json!({ DRY_RUN: true });
    assert!(agent.alice().send(dry.clone()).await.is("COMPLETED").envelope().contains("Potential"));
    agent.anonymous().send(dry).await.has_code("denied");
    assert_eq!(agent.runs(), 0);
}
