//! An agent that takes orders with nested lines, and a client that places two.

use symbolon_agent::{Call, CallError, Reply};
use symbolon_protocol::{Limits, PinnedProtocol, Syntax};
use symbolon_rdf::oxrdf::{Literal, NamedNodeRef};
use symbolon_runtime::client::{Ask, BearerToken, Client};
use symbolon_runtime::path::{Capability, Rule};
use symbolon_runtime::server::{Agent, StaticToken};
use tokio::net::TcpListener;

const QUANTITY: NamedNodeRef = NamedNodeRef::new_unchecked("https://shop.example/terms#quantity");
const ITEMS: NamedNodeRef = NamedNodeRef::new_unchecked("https://shop.example/terms#items");

/// Runs only for an order that the shapes admit and policy allows, and once for each message id.
async fn take_order(call: Call) -> Result<Reply, CallError> {
    let graph = call.request.graph();
    let quantities = graph.id(QUANTITY).into_iter().flat_map(|id| graph.with_predicate(id));
    let items: i64 = quantities.flat_map(|line| graph.text(line.object).parse::<i64>()).sum();
    Ok(Reply::new(format!("Ordered {items} items.")).with_property(ITEMS, Literal::from(items)))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let protocol =
        PinnedProtocol::load(include_bytes!("order.ttl"), Syntax::Turtle, &Limits::peer())?;
    let (listener, state) = (TcpListener::bind("127.0.0.1:0").await?, tempfile::tempdir()?);
    let agent = Agent::builder("Shop", format!("http://{}", listener.local_addr()?).parse()?)
        .capability(Capability::function(protocol, take_order))
        .authenticator(StaticToken::new("alice", "alice's secret"))
        .policy([Rule::callers(["alice"], ["order"])])
        .state_directory(state.path())
        .build()
        .await?;
    tokio::spawn(axum::serve(listener, agent.router()).into_future());

    let alice = BearerToken::new("alice's secret");
    let client = Client::builder(agent.url().clone()).credentials(alice).connect().await?;
    for teas in [2, 200] {
        let order = format!(
            r#"@prefix : <https://shop.example/terms#> .
            [] a :Order ; :line [ :item "tea" ; :quantity {teas} ], [ :item "cake" ; :quantity 1 ] ."#
        );
        match client.ask(Ask::rdf(order, Syntax::Turtle)).await {
            Ok(answer) => println!("{}", answer.summary().unwrap_or_default()),
            Err(error) => println!("{}: {error}", error.code()),
        }
    }
    agent.shutdown().await;
    Ok(())
}
