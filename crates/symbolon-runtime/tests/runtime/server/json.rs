//! Plain JSON under a pin, over A2A and through the client.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use symbolon_agent::{Call, CallError, CallErrorKind, Effect};
use symbolon_protocol::json::JsonProtocol;
use symbolon_protocol::{Limits, PinnedProtocol, iri};
use symbolon_runtime::client::{Ask, BearerToken, Client};
use symbolon_runtime::engine::{Capability, Rule};
use symbolon_runtime::server::AgentBuilder;
use symbolon_runtime::wire::{ErrorCode, PROTOCOL_HASH};

use super::support::*;

/// A protocol whose requests may hold an `n` that its replies may not.
fn numbers(skill: &str) -> PinnedProtocol {
    let name = |part| iri(&format!("urn:example:{skill}:{part}")).unwrap();
    let request =
        json!({ "type": "object", "required": ["n"], "properties": { "n": { "minimum": 0 } } });
    let response = json!({ "properties": { "n": { "type": "number" } } });
    JsonProtocol::new(name("protocol"), name("Action"), request)
        .response_schema(response)
        .skill(skill)
        .build()
        .unwrap()
}

#[derive(Deserialize, Serialize)]
struct Echo {
    n: Box<RawValue>,
    key: Option<String>,
}

async fn echo(Echo { n, .. }: Echo, call: Call) -> Result<Echo, CallError> {
    if n.get() == "404" {
        let refusal = CallError::new(CallErrorKind::Rejected, "No such thing.");
        return Err(refusal.with_status(404).with_details(json!({ "id": 404 })));
    }
    Ok(Echo { n, key: call.idempotency_key })
}

async fn start(adjust: fn(AgentBuilder) -> AgentBuilder) -> Served {
    Served::new(|builder, _| {
        let builder = builder.capability(Capability::json(numbers("getEcho"), echo).read_only());
        let builder = builder.capability(Capability::json(numbers("setEcho"), echo));
        adjust(builder.policy([
            Rule::callers(["alice", "bob"], ["getEcho", "setEcho"]),
            Rule::public(["getEcho"]),
        ]))
    })
    .await
}

async fn client(agent: &Served, skill: &str) -> Client {
    let builder = Client::builder(agent.url.clone()).credentials(BearerToken::new("alice"));
    builder.only_skill(skill).connect().await.unwrap()
}

fn data(value: Value, metadata: Value) -> Value {
    message(json!([{ "data": value, "metadata": metadata }]))
}

#[tokio::test]
async fn a_data_part_is_gated_and_answered_with_one() {
    let agent = start(|builder| builder).await;
    let read = agent
        .alice()
        .send(data(json!({ "n": 2.0, "@id": 1 }), json!({ "skill": "getEcho" })))
        .await;
    let parts = read.is("COMPLETED").0["artifacts"][0]["parts"].as_array().unwrap();
    assert_eq!((parts.len(), parts[0]["data"]["n"].as_f64()), (1, Some(2.0)));
    assert_eq!(agent.alice().task(read.id()).await, read);

    let pin = json!({ PROTOCOL_HASH: numbers("setEcho").hash() });
    agent.alice().send(data(json!({ "n": 1 }), pin.clone())).await.is("COMPLETED");
    let refused = agent.alice().send(data(json!({ "n": -1 }), pin.clone())).await;
    refused.is("REJECTED").has_code("not-conforming").says("/n must be at least 0");
    agent.alice().send(data(json!({ "n": 1.0e17 }), pin)).await.is("REJECTED").says("rounded");

    let unpinned = agent.alice().send(data(json!({ "n": 1 }), json!({ "skill": "setEcho" }))).await;
    unpinned.has_code("upgrade-required");
    agent
        .alice()
        .send(data(json!({ "n": 1 }), json!({})))
        .await
        .has_code("unknown-protocol")
        .says("getEcho");
}

#[tokio::test]
async fn a_message_id_belongs_to_one_skill_and_gives_one_key() {
    let agent = start(|builder| builder).await;
    let first = data(json!({ "n": 1 }), json!({ "skill": "getEcho" }));
    let key =
        |task: Task| task.0["artifacts"][0]["parts"][0]["data"]["key"].as_str().unwrap().to_owned();
    let of_alice = key(agent.alice().send(first.clone()).await);
    assert_ne!(of_alice, key(agent.bob().send(first.clone()).await));
    let mut other = first.clone();
    other["parts"][0]["data"]["n"] = 2.into();
    let anyone = agent.anonymous();
    assert_ne!(key(anyone.send(first.clone()).await), key(anyone.send(other).await));
    let mut other = first;
    other["parts"][0]["metadata"]["skill"] = "setEcho".into();
    agent.alice().send(other).await.has_code("conflict");
}

#[tokio::test]
async fn the_client_fetches_one_protocol_and_keeps_every_digit() {
    let agent = start(|builder| builder).await;
    let client = client(&agent, "setEcho").await;
    assert_eq!((client.skills().len(), client.protocols()), (2, &[numbers("setEcho")][..]));
    let digits = "12345678901234567890123.50";
    let answer =
        client.ask(Ask::json(format!(r#"{{"n":{digits}}}"#)).skill("setEcho")).await.unwrap();
    assert_eq!(answer.deserialize::<Echo>().unwrap().n.get(), digits);

    let refusal = client.ask(Ask::json(r#"{"n":404}"#).skill("setEcho")).await.unwrap_err();
    assert_eq!((refusal.code(), refusal.status()), (ErrorCode::NotConforming, Some(404)));
    assert_eq!(refusal.details(), Some(&json!({ "id": 404 })));
    let typo = client.ask(Ask::json("{}").skill("setecho")).await.unwrap_err();
    assert!(typo.to_string().contains("it has: setEcho, getEcho"), "{typo}");
}

#[tokio::test]
async fn a_reply_that_breaks_its_schema_is_withheld_unless_it_only_warns() {
    let ask = || Ask::json(r#"{"n":"secret"}"#).skill("setEcho");
    let agent = start(|builder| builder).await;
    let withheld = client(&agent, "setEcho").await.ask(ask()).await.unwrap_err();
    let text = withheld.to_string();
    assert_eq!(withheld.effect(), Effect::Ran);
    assert!(text.contains("/n must be of type number") && text.contains("[replies]"), "{text}");
    assert!(!text.contains("secret"), "{text}");

    let agent = start(|builder| builder.warn_on_reply("setEcho")).await;
    let client = client(&agent, "setEcho").await;
    assert_eq!(client.protocols()[0].response_schema(&Limits::peer()), Ok(None));
    let answer = client.ask(ask()).await.unwrap();
    assert!(
        answer.json().unwrap().contains("secret") && answer.warnings()[0].contains("/n must be")
    );
}

#[tokio::test]
async fn a_protocol_is_served_as_json_schema_too() {
    let agent = start(|builder| builder).await;
    let peer = agent.anonymous().with_header("accept", "application/schema+json");
    let schema = json_of(&peer.get(&format!("protocols/{}", numbers("getEcho").hash())).await);
    assert_eq!(schema["required"], json!(["n"]));
    assert_eq!(schema["$defs"]["urn:symbolon:response"]["properties"]["n"]["type"], "number");
}

#[tokio::test]
async fn a_receipt_names_the_skill_and_keeps_no_password() {
    let schema = json!({ "properties": { "password": { "format": "password", "minLength": 8 } } });
    let login =
        JsonProtocol::new(iri("urn:example:p").unwrap(), iri("urn:example:Login").unwrap(), schema);
    let login = login.skill("logIn").build().unwrap();
    let agent = Served::new(|builder, _| {
        let capability = Capability::json(login.clone(), async |_: Value, _| Ok(true)).read_only();
        builder.capability(capability).policy([Rule::callers(["alice"], ["logIn"])])
    })
    .await;
    for metadata in [json!({ "skill": "logIn" }), json!({ PROTOCOL_HASH: login.hash() })] {
        for (password, state) in [("hunter2", "REJECTED"), ("hunter2hunter2", "COMPLETED")] {
            let task =
                agent.alice().send(data(json!({ "password": password }), metadata.clone())).await;
            let receipt =
                agent.alice().get(&format!("receipts/{}", task.is(state).receipt())).await;
            assert!(!receipt.body().contains("hunter2"), "{receipt:?}");
            assert!(!task.0.to_string().contains("hunter2"), "{}", task.0);
            assert_eq!(json_of(&receipt)["action"], "logIn", "{receipt:?}");
        }
    }
}
