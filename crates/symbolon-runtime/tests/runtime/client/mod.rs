//! The client, against an agent that is scripted.

mod card;
mod downgrade;
mod foreign;
mod memory;
mod mock;
mod replies;
mod retries;
mod wire;
mod words;

use std::error::Error;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use http::{HeaderMap, HeaderName, Method};
use serde_json::{Value, json};
use symbolon_protocol::{Action, Limits, Syntax};
use symbolon_runtime::client::{Ask, BearerToken, Binding, Client, Credentials, StepKind};
use symbolon_runtime::outbound::Origins;
use symbolon_runtime::wire::{EXT, ErrorCode, PROTOCOL_HASH, WORDS, http_refusal};
use url::Url;

use self::mock::{Agent, protocol, task, was_read};

const READ: &str = "read https://alice.example/notes.ttl";
const DELETE: &str = "delete https://alice.example/notes.ttl";

async fn reader() -> Agent {
    Agent::with(&[(&protocol(Action::Read), false)]).await
}

#[tokio::test]
async fn a_hash_on_the_card_needs_no_handshake_over_either_binding() {
    for (binding, target) in [(Binding::JsonRpc, "POST /"), (Binding::Rest, "POST /message:send")] {
        let agent = reader().await;
        let steps = Arc::new(Mutex::new(Vec::new()));
        let seen = steps.clone();
        let client = agent.will([was_read()]).client().binding(binding);
        let client = client.on_step(move |step| seen.lock().unwrap().push(step.kind));
        let answer = client.connect().await.unwrap().ask(Ask::words(READ)).await.unwrap();

        assert_eq!(answer.values()[0].as_str(), "urn:result");
        assert_eq!(agent.kinds(), ["intent"]);
        let heard = agent.script().heard.remove(0);
        assert_eq!(heard.target, target);
        assert_eq!(heard.headers["a2a-extensions"], EXT);
        let hash = &heard.params["message"]["parts"][0]["metadata"][PROTOCOL_HASH];
        assert_eq!(*hash, json!(protocol(Action::Read).hash()));
        assert_eq!(heard.params["message"]["metadata"][WORDS], json!({"text": READ}));
        // This agent tells of no route and no receipt, so none is shown.
        use StepKind::{Card, Gate, Intent, Pin, ReplyGate, Sent};
        assert_eq!(*steps.lock().unwrap(), [Card, Pin, Intent, Gate, Sent, ReplyGate]);
    }
}

#[tokio::test]
async fn what_the_clients_own_checks_refuse_is_never_sent() {
    let agent = Agent::with(&[(&protocol(Action::Grant), true)]).await;
    let no_mode = "share https://alice.example/notes.ttl with https://bob.example/me";
    for (ask, code, cause) in [
        (Ask::words(format!("do not {READ}")), ErrorCode::Unresolved, "not"),
        (Ask::words(READ), ErrorCode::UnknownProtocol, "no protocol for read"),
        (Ask::words(no_mode), ErrorCode::Denied, "no mode is named"),
        (Ask::rdf("<urn:a> <urn:b> 1 .", Syntax::Turtle), ErrorCode::NotConforming, ""),
        (Ask::words("x".repeat(20_000)), ErrorCode::Limit, "request text"),
        (Ask::words(READ).dry_run(true), ErrorCode::Denied, "no dry runs"),
    ] {
        let error = agent.ask(ask).await.unwrap_err();
        assert!(error.code() == code && error.to_string().contains(cause), "{error:?}");
    }
    assert!(agent.kinds().is_empty());
}

#[tokio::test]
async fn a_refusal_before_any_task_keeps_its_code() {
    let agent = Agent::with(&[(&protocol(Action::Delete), true)]).await;
    for binding in [Binding::JsonRpc, Binding::Rest] {
        agent.will([http_refusal(
            http::StatusCode::SERVICE_UNAVAILABLE,
            ErrorCode::Limit,
            "Busy.",
        )]);
        let client = agent.client().binding(binding).connect().await.unwrap();
        let error = client.ask(Ask::words(DELETE)).await.unwrap_err();
        assert_eq!(
            (error.code(), &*error.to_string()),
            (ErrorCode::Limit, "the agent answered 400 Bad Request: Busy.")
        );
    }
}

#[tokio::test]
async fn a_bare_http_status_says_whether_a_change_may_have_run() {
    let agent = Agent::with(&[(&protocol(Action::Delete), true)]).await;
    for (status, code) in [
        (401, ErrorCode::Denied),
        (429, ErrorCode::Limit),
        (404, ErrorCode::UpstreamFailed),
        (307, ErrorCode::UpstreamFailed),
        (504, ErrorCode::OutcomeUnknown),
    ] {
        let error = agent.will([status.into()]).ask(Ask::words(DELETE)).await.unwrap_err();
        assert!(
            error.code() == code && error.to_string().contains(&status.to_string()),
            "{error:?}"
        );
    }
}

#[tokio::test]
async fn an_answer_or_an_event_that_never_ends_is_cut_off() {
    let (agent, mut limits) = (reader().await, Limits::peer());
    (limits.message_bytes, limits.data_bytes) = (10_000, 0);
    let client = agent.will([Value::Null, Value::Null]).client().limits(limits);
    let client = client.connect().await.unwrap();
    let prepared = client.prepare(Ask::words(READ)).await.unwrap();
    assert_eq!(client.send(prepared.clone()).await.unwrap_err().code(), ErrorCode::Limit);
    let cut = client.stream(prepared).await.err().unwrap();
    assert!(cut.to_string().contains("no usable answer"), "{cut}");
}

/// Names the request that it is made for, as a DPoP proof does.
struct Proof;

#[async_trait]
impl Credentials for Proof {
    async fn headers(
        &self,
        method: &Method,
        url: &Url,
    ) -> Result<HeaderMap, Box<dyn Error + Send + Sync>> {
        let proof = format!("{method} {}", url.path()).try_into()?;
        Ok(HeaderMap::from_iter([(HeaderName::from_static("dpop"), proof)]))
    }
}

#[tokio::test]
async fn a_working_task_is_followed_with_a_proof_for_each_request() {
    for (binding, last) in [(Binding::JsonRpc, "POST /"), (Binding::Rest, "GET /tasks/t%2F1")] {
        let agent = reader().await;
        agent.will([task("WORKING", json!([{"text": "Wait."}])), was_read()["task"].clone()]);
        let client = agent.client().binding(binding).credentials(Proof).connect().await.unwrap();
        assert_eq!(client.ask(Ask::words(READ)).await.unwrap().values().len(), 1);
        let heard = &agent.script().heard;
        assert_eq!(heard[1].target, last);
        assert!(heard.iter().all(|request| request.headers["dpop"] == request.target));
    }
}

#[tokio::test]
async fn credentials_stay_on_the_agents_own_origin_whatever_its_card_says() {
    let (agent, other) = (reader().await, reader().await);
    let elsewhere = other.script().card["supportedInterfaces"].clone();
    agent.script().card["supportedInterfaces"] = elsewhere;
    let allowing = agent.client().origins(Origins::none().allow(&other.url));

    for builder in [agent.client(), allowing.clone().credentials(BearerToken::new("secret"))] {
        assert_eq!(builder.connect().await.unwrap_err().code(), ErrorCode::Denied);
    }
    assert!(other.kinds().is_empty());

    other.will([was_read()]);
    allowing.connect().await.unwrap().ask(Ask::words(READ)).await.unwrap();
}

#[tokio::test]
async fn localhost_and_its_address_are_one_agent() {
    let agent = reader().await;
    let mut by_name = agent.will([was_read()]).url.clone();
    by_name.set_host(Some("localhost")).unwrap();
    let client = Client::builder(by_name).credentials(BearerToken::new("secret"));
    client.connect().await.unwrap().ask(Ask::words(READ)).await.unwrap();
    assert_eq!(agent.script().heard[0].headers["authorization"], "Bearer secret");
}

#[tokio::test]
async fn a_source_on_another_origin_is_fetched_only_if_allowed() {
    let (agent, other) = (reader().await, reader().await);
    let listing = other.script().card["capabilities"].clone();
    agent.script().card["capabilities"] = listing;
    assert_eq!(agent.ask(Ask::words(READ)).await.unwrap_err().code(), ErrorCode::Denied);
    assert!(other.script().fetched.is_empty() && agent.kinds().is_empty());

    let client = agent.client().origins(Origins::none().allow(&other.url)).connect().await.unwrap();
    assert_eq!(client.protocols().len(), 1);
}

#[tokio::test]
async fn a_hash_with_no_source_is_found_among_the_cards_sources() {
    let agent = reader().await;
    let sources = [Action::Delete, Action::Read].map(|action| agent.host(&protocol(action)));
    let hash = *protocol(Action::Read).hash();
    agent.script().card["capabilities"]["extensions"][0]["params"] =
        json!({"protocolDocuments": [{"hash": hash}]});
    agent.script().card["x-solid"] = json!({"protocolSources": sources});
    let client = agent.client().connect().await.unwrap();
    assert_eq!(client.protocols().iter().map(|it| *it.hash()).collect::<Vec<_>>(), [hash]);
}
