//! What the extension's text asks of an agent, and the forms of release 0.1 beside it.

use serde_json::{Value, json};
use symbolon_agent::Reply;
use symbolon_protocol::{Action, Digest, Handshake, Limits, Offer, Syntax};
use symbolon_rdf::Reader;
use symbolon_rdf::vocab::sh;
use symbolon_runtime::outbound::{Origins, Outbound};
use symbolon_runtime::path::{Capability, Rule};
use symbolon_runtime::wire::{CODE, Dialect, ERROR, EXT, KIND, PROTOCOL_HASH, RAN};

use super::support::*;

fn offer() -> Value {
    let hash = *protocol(Action::Delete).hash();
    let data = json!({
        "kind": "upgrade-offer", "protocolHash": hash, "protocolSource": "https://a.invalid/p",
        "required": true,
    });
    json!({"data": data, "mediaType": "application/json", "metadata": {KIND: "upgrade-offer"}})
}

fn delete() -> Value {
    request(Action::Delete, NOTE)["parts"][0].clone()
}

fn metadata(task: &Task) -> &Value {
    &task.0["status"]["message"]["metadata"]
}

async fn remark(agent: &Served, task: &Task) -> Option<String> {
    let receipt = agent.ledger().await.receipt(task.receipt()).await.unwrap().unwrap();
    receipt.details().unwrap().remark
}

async fn declared(agent: &Served) -> Value {
    let card = json_of(&agent.anonymous().get(".well-known/agent-card.json").await);
    card["capabilities"]["extensions"][0].clone()
}

#[tokio::test]
async fn an_offer_with_prose_is_accepted_and_its_intent_answered_under_the_text_s_labels() {
    let agent = Served::start().await;
    let alice = agent.alice().with_header("a2a-extensions", EXT);
    let prose = format!("read {NOTE}");
    let params = json!({"message": message(json!([{"text": prose}, offer()]))});
    let response = alice.post("", &rpc("SendMessage", params)).await;
    assert_eq!(response.headers()["a2a-extensions"], EXT);
    let task = Task(json_of(&response)["result"]["task"].clone());
    let answer = task.is("COMPLETED").status_parts().last().unwrap();
    assert_eq!(answer["metadata"][KIND], "upgrade-response");
    assert_eq!(answer["data"]["protocolHash"], offer()["data"]["protocolHash"]);
    assert_eq!(task.0["status"]["message"]["extensions"], json!([EXT]));
    assert_eq!((agent.runs(), remark(&agent, &task).await), (0, Some(prose)));

    let task = alice.send(message(json!([delete()]))).await;
    let artifact = &task.is("COMPLETED").0["artifacts"][0];
    let labels = json!({KIND: "intent-response", PROTOCOL_HASH: protocol(Action::Delete).hash()});
    assert_eq!(
        (&artifact["parts"][0]["metadata"], &artifact["extensions"]),
        (&labels, &json!([EXT]))
    );
}

#[tokio::test]
async fn prose_beside_an_intent_is_a_remark_unless_the_action_takes_it_as_content() {
    let agent = Served::new(|builder, notes| {
        let takes_nothing =
            Capability::function(protocol(Action::Delete), async |_| Ok(Reply::new("")));
        let builder = builder
            .capability(takes_nothing)
            .capability(notes.capability(protocol(Action::Create)));
        builder.policy([Rule::public(["delete", "create"])])
    })
    .await;
    let create = request(Action::Create, NOTE)["parts"][0].clone();
    let (said, typed) =
        (json!({"text": "Thanks."}), json!({"text": "Thanks.", "mediaType": "text/plain"}));
    for (parts, is_remark) in [
        (json!([said, delete()]), true),
        (json!([delete(), said]), true),
        (json!([delete(), typed]), true),
        (json!([typed, create]), true),
        (json!([create, said]), true),
        (json!([create, typed]), false),
    ] {
        let task = agent.alice().send(message(parts.clone())).await;
        assert_eq!(remark(&agent, task.is("COMPLETED")).await.is_some(), is_remark, "{parts}");
    }
    let attached: Vec<_> =
        agent.notes.calls().iter().map(|call| call.attachment.is_some()).collect();
    assert_eq!(attached, [false, false, true]);

    let file = json!({"text": "Thanks.", "mediaType": "text/plain", "filename": "a.txt"});
    agent.alice().send(message(json!([delete(), file]))).await.says("takes no attachment");
}

#[tokio::test]
async fn a_refusal_has_the_text_s_code_our_own_and_whether_it_ran() {
    let agent = Served::start().await;
    let mut unknown = delete();
    unknown["metadata"][PROTOCOL_HASH] = json!(Digest::of_bytes("unknown"));
    let empty = rdf_part("", &protocol(Action::Delete));
    let crash = request(Action::Delete, "https://alice.pod/crash");
    for (peer, message, expected) in [
        (
            agent.alice(),
            message(json!([empty])),
            json!(["validation-failed", "not-conforming", "no"]),
        ),
        (
            agent.alice(),
            message(json!([unknown])),
            json!(["unknown-protocol", "unknown-protocol", "no"]),
        ),
        (
            agent.alice(),
            words_message(&format!("delete {NOTE}")),
            json!(["protocol-required", "upgrade-required", "no"]),
        ),
        (
            agent.anonymous(),
            message(json!([delete()])),
            json!(["authorization-failed", "denied", "no"]),
        ),
        (agent.alice(), crash, json!([null, "outcome-unknown", "unknown"])),
    ] {
        let task = peer.send(message).await;
        assert_eq!(json!([ERROR, CODE, RAN].map(|key| &metadata(&task)[key])), expected);
    }
    let refused = agent.anonymous().with_token("wrong").rpc("GetTask", json!({"id": "t"})).await;
    assert_eq!(
        refused["error"]["data"][0]["metadata"],
        json!({ERROR: "authorization-failed", CODE: "denied", RAN: "no"})
    );
}

#[tokio::test]
async fn a_failed_validation_attaches_its_report() {
    let agent = Served::start().await;
    let turtle = "<urn:i> a <https://w3id.org/jeswr/a2a#Intent> .";
    let task =
        agent.alice().send(message(json!([rdf_part(turtle, &protocol(Action::Delete))]))).await;
    let report = task.status_parts().find(|part| part["mediaType"] == "text/turtle").unwrap();
    let report = report["text"].as_str().unwrap().as_bytes();
    let report = Reader::data(&Limits::peer()).graph(report, Syntax::Turtle).unwrap();
    assert!(report.id(sh::MIN_COUNT_CONSTRAINT_COMPONENT).is_some());
    assert_eq!(agent.runs(), 0);
}

#[tokio::test]
async fn a_handshake_without_exactly_one_reading_is_refused() {
    let agent = Served::start().await;
    let changed = |change: &dyn Fn(&mut Value)| {
        let mut part = offer();
        change(&mut part);
        part
    };
    let in_rdf = Handshake::from(
        Offer::new(*protocol(Action::Delete).hash(), "https://a.invalid/p").unwrap(),
    );
    let as_text = |text: String| json!({"text": text, "mediaType": "text/turtle", "metadata": {KIND: "upgrade-offer"}});
    agent.alice().send(message(json!([as_text(in_rdf.to_turtle())]))).await.is("COMPLETED");
    let answer =
        json!({"kind": "upgrade-response", "protocolHash": offer()["data"]["protocolHash"]});
    for part in [
        changed(&|part| drop(part["data"].as_object_mut().unwrap().remove("required"))),
        changed(&|part| part["data"]["required"] = "false".into()),
        changed(&|part| part["data"]["protocolHash"] = "sha512:00".into()),
        changed(&|part| part["metadata"][KIND] = "upgrade-response".into()),
        json!({"data": answer, "metadata": {KIND: "upgrade-response"}}),
        as_text(String::new()),
        as_text(
            in_rdf.to_turtle() + "<urn:other> a <https://w3id.org/jeswr/a2a#UpgradeResponse> .",
        ),
    ] {
        agent.alice().send(message(json!([part]))).await.is("REJECTED").has_code("not-conforming");
    }
}

#[tokio::test]
async fn an_intent_is_one_graph_that_needs_no_fetching_or_repair() {
    let agent = Served::start().await;
    let turtle = intent(Action::Delete, NOTE).to_turtle();
    let as_data = |data: Value| json!({"data": data, "mediaType": "application/ld+json", "metadata": delete()["metadata"]});
    let graph = intent(Action::Delete, NOTE).to_graph();
    let json_ld = symbolon_rdf::write::json_ld_value(&graph, &Default::default());
    agent.alice().send(message(json!([as_data(json_ld)]))).await.is("COMPLETED");
    for part in [
        as_data(json!({"@context": format!("{}context", agent.url), "@id": "urn:i"})),
        rdf_part(
            &format!("{turtle}{}", turtle.replace("urn:test:intent", "urn:other")),
            &protocol(Action::Delete),
        ),
        rdf_part(turtle.trim_end().trim_end_matches('.'), &protocol(Action::Delete)),
    ] {
        agent.alice().send(message(json!([part]))).await.has_code("not-conforming");
    }
    assert_eq!(agent.runs(), 1);
}

#[tokio::test]
async fn a_claim_of_a_mandate_is_never_ignored() {
    let agent = Served::start().await;
    let chain = json!({"data": {"type": "VerifiablePresentation"}, "mediaType": "application/vp", "metadata": {KIND: "authorization"}});
    let turtle = intent(Action::Delete, NOTE).to_turtle()
        + "<urn:test:intent> <http://www.w3.org/ns/odrl/2/hasPolicy> <urn:policy> .";
    for parts in [json!([delete(), chain]), json!([rdf_part(&turtle, &protocol(Action::Delete))])] {
        let task = agent.alice().send(message(parts)).await;
        assert_eq!(
            metadata(task.is("REJECTED").says("credential chains"))[ERROR],
            "authorization-failed"
        );
    }
    assert_eq!(agent.runs(), 0);
}

#[tokio::test]
async fn the_card_says_what_the_agent_takes_and_requires() {
    let plain = declared(&Served::start().await).await;
    assert_eq!([&plain["required"], &plain["params"]["nlNegotiation"]], [false, false]);

    let sources =
        Outbound::new().guarded(Origins::none().allow(&"http://127.0.0.1".parse().unwrap()));
    let agent = Served::with(|builder| builder.require_extension().offer_sources(sources)).await;
    let strict = declared(&agent).await;
    assert_eq!([&strict["required"], &strict["params"]["nlNegotiation"]], [true, true]);
    let refused =
        agent.alice().rpc("SendMessage", json!({"message": message(json!([delete()]))})).await;
    assert_eq!(refused["error"]["code"], -32008);
    assert_eq!(refused["error"]["data"][0]["metadata"][ERROR], "protocol-required");
    agent
        .alice()
        .with_header("a2a-extensions", EXT)
        .send(message(json!([delete()])))
        .await
        .is("COMPLETED");
    assert_eq!(agent.runs(), 1);
}

#[tokio::test]
async fn the_released_client_is_not_told_that_words_go_unread() {
    let released = Served::start().await;
    let peer = released.anonymous().with_header("user-agent", "symbolon/0.1.0");
    let card = json_of(&peer.get(".well-known/agent-card.json").await);
    assert_eq!(card["capabilities"]["extensions"][0]["params"]["nlNegotiation"], true);
}

#[tokio::test]
async fn whoever_needs_the_released_forms_gets_them_for_stored_answers_too() {
    let agent = Served::start().await;
    let legacy = Served::with(|builder| builder.dialect(Dialect::Legacy)).await;
    let (done, refused) = (message(json!([delete()])), words_message(&format!("delete {NOTE}")));
    for (peer, label, handshake, code) in [
        (agent.alice(), "intent-response", "upgrade-offer", "protocol-required"),
        (
            agent.alice().with_header("user-agent", "symbolon/0.1.0"),
            "response",
            "handshake",
            "upgrade-required",
        ),
        (legacy.alice(), "response", "handshake", "upgrade-required"),
    ] {
        let task = peer.send(done.clone()).await;
        assert_eq!(task.0["artifacts"][0]["parts"][0]["metadata"][KIND], label);
        assert_eq!(peer.task(task.id()).await, task);
        let task = peer.send(refused.clone()).await;
        assert_eq!(metadata(&task)[ERROR], code);
        assert!(task.status_parts().any(|part| part["metadata"][KIND] == handshake));
    }
    assert_eq!(agent.runs(), 1);

    let mut offer = offer();
    offer["metadata"][KIND] = "handshake".into();
    let task = agent.alice().send(message(json!([offer]))).await;
    assert_eq!(task.status_parts().last().unwrap()["metadata"][KIND], "handshake");
}
