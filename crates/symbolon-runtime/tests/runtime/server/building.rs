//! The builder, as a program that embeds an agent uses it.

use serde_json::json;
use symbolon_agent::Reply;
use symbolon_protocol::{Action, Limits, Mode, PinnedProtocol, Syntax};
use symbolon_rdf::oxrdf::{Literal, NamedNode};
use symbolon_runtime::client::{Ask, Client};
use symbolon_runtime::path::{Capability, Rule};
use symbolon_runtime::server::{Agent, AgentBuilder};
use tokio::net::TcpListener;

use super::support::*;

const ORDER: &str = r#"@prefix : <https://shop.example/terms#> .
    [] a :Order ; :line [ :item "tea" ; :quantity 2 ] ."#;

fn order_protocol() -> PinnedProtocol {
    let turtle = include_bytes!("../../../examples/order.ttl");
    PinnedProtocol::load(turtle, Syntax::Turtle, &Limits::peer()).unwrap()
}

fn take_orders() -> Capability {
    let items = NamedNode::new("https://shop.example/terms#items").unwrap();
    let reply = Reply::new("Ordered.").with_property(items, Literal::from(2));
    Capability::function(order_protocol(), move |_| std::future::ready(Ok(reply.clone())))
}

async fn failure(build: impl FnOnce(AgentBuilder) -> AgentBuilder) -> String {
    let builder = Agent::builder("Notes", "https://notes.example".parse().unwrap());
    let builder = builder.capability(Notes::new().capability(protocol(Action::Grant)));
    build(builder).build().await.err().unwrap().to_string()
}

#[tokio::test]
async fn a_build_names_what_is_missing_ambiguous_or_unknown() {
    let second = Notes::new().capability(protocol(Action::Grant));
    let grant = || Rule::public(["grant"]);
    for (said, expected) in [
        (failure(|builder| builder).await, "no policy"),
        (failure(|builder| builder.policy([])).await, "no state directory"),
        (failure(|builder| builder.policy([]).capability(second)).await, "two capabilities"),
        (failure(|builder| builder.policy([]).require_pin("red")).await, "`red`"),
        (failure(|builder| builder.policy([grant(), Rule::public(["gran"])])).await, "rule 2"),
        (failure(|builder| builder.policy([Rule::callers([""; 0], ["grant"])])).await, "`callers`"),
        (failure(|builder| builder.policy([grant().within(["notes/"])])).await, "not an http"),
        (
            failure(|builder| builder.policy([grant().within(["https://a.pod/#b"])])).await,
            "fragment",
        ),
        (
            failure(|builder| builder.policy([grant().grant_modes([Mode::Control])])).await,
            "grant_control",
        ),
    ] {
        assert!(said.contains(expected), "no {expected:?} in {said:?}");
    }
}

#[tokio::test]
async fn the_router_can_be_nested_in_another_and_take_an_order() {
    let (listener, state) =
        (TcpListener::bind("127.0.0.1:0").await.unwrap(), tempfile::tempdir().unwrap());
    let url = format!("http://{}/shop", listener.local_addr().unwrap()).parse().unwrap();
    let builder =
        Agent::builder("Shop", url).capability(take_orders()).state_directory(state.path());
    let agent = builder.policy([Rule::public(["order"])]).build().await.unwrap();
    let router = axum::Router::new().nest("/shop/", agent.router());
    tokio::spawn(axum::serve(listener, router).into_future());

    let client = Client::builder(agent.url().clone()).connect().await.unwrap();
    let answer = client.ask(Ask::rdf(ORDER, Syntax::Turtle)).await.unwrap();
    assert_eq!(answer.summary(), Some("Ordered."));

    // With no authenticator, a credential is for the surrounding server.
    let peer = Peer::anonymous(agent.url()).with_token("for the gateway");
    let order = |turtle: &str| rdf_part(turtle, &order_protocol());
    peer.send(message(json!([order(&ORDER.replace('2', "200"))]))).await.has_code("not-conforming");
    peer.send(message(json!([order(ORDER), { "raw": "AA==" }]))).await.says("no attachment");
    agent.shutdown().await;
    assert_eq!(peer.get("ready").await.status(), 503);
    assert_eq!(peer.get("tasks").await.status(), 503);
}
