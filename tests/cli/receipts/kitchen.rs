//! The example agent, edited so that classifying is a change, with a service that counts its runs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::extract::State;
use axum::{Json, Router};
use chrono::DateTime;
use serde_json::{Value, json};
use symbolon_agent::Transport;
use symbolon_protocol::{Intent, Limits, PinnedProtocol, Syntax, iri};
use symbolon_runtime::log::{Checkpoint, Inclusion, Leaf};
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::wire;
use tokio::net::TcpListener;

use crate::support::{Sandbox, Server};

pub const SERVE: &[&str] = &["serve", "agent", "--listen", "127.0.0.1:0"];

/// The service takes an order whose name starts so, and never answers.
pub const STALLED: &str = "stalled";

const ORDER: &str = "urn:example:order:";

type Runs = Arc<Mutex<HashMap<String, usize>>>;

pub struct Kitchen {
    pub sandbox: Sandbox,
    runs: Runs,
    token: String,
    protocol: PinnedProtocol,
    http: Outbound,
}

/// A task that the agent answered with.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    pub task: String,
    pub receipt: Option<String>,
    /// `completed`, or the error code.
    pub outcome: String,
    pub sentence: String,
}

impl Kitchen {
    pub async fn new() -> Self {
        let runs = Runs::default();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(listener, Router::new().fallback(cook).with_state(runs.clone()))
                .into_future(),
        );

        let sandbox = Sandbox::new();
        sandbox.run(&["init", "agent"]).exits(0);
        sandbox.edit("agent/architecture.ttl", "symbolon:readOnly true", "symbolon:readOnly false");
        sandbox.edit("agent/deployments.ttl", "services/classification/", &address);
        sandbox.edit("agent/deployments.ttl", "services/validation/", &address);
        sandbox.write("agent/agent.toml", include_str!("kitchen.toml"));
        let token =
            sandbox.run(&["token", "new", "agent", "alice"]).exits(0).stdout.trim().to_owned();
        let protocol = sandbox.read("agent/protocols/classify.ttl");
        let protocol =
            PinnedProtocol::load(protocol.as_bytes(), Syntax::Turtle, &Limits::peer()).unwrap();
        Self { sandbox, runs, token, protocol, http: Outbound::new() }
    }

    /// Moves the ledger to a new database, and gives the URL of that.
    pub async fn use_postgres(&self) -> String {
        let url = crate::postgres::new_database().await;
        self.sandbox.edit("agent/agent.toml", "[ledger]", &format!("[ledger]\nurl = \"{url}\""));
        url.into()
    }

    pub fn serve(&self) -> Server {
        self.sandbox.start(SERVE)
    }

    /// How often the service has run an order.
    pub fn runs(&self, order: &str) -> usize {
        self.runs.lock().unwrap().get(&format!("{ORDER}{order}")).copied().unwrap_or(0)
    }

    /// Each receipt's id, with its order and its outcome.
    pub fn receipts(&self) -> HashMap<String, (String, String)> {
        let list =
            self.sandbox.run(&["receipts", "list", "agent", "--format", "json"]).exits(0).json();
        let facts = |receipt: &Value| {
            let order = text(&receipt["target"]).replace(ORDER, "");
            (text(&receipt["id"]), (order, text(&receipt["outcome"])))
        };
        list.as_array().unwrap().iter().map(facts).collect()
    }

    /// Gets a route as the caller. There is no answer if the agent dies.
    pub async fn get(&self, url: &str, path: &str) -> Option<String> {
        let request = http::Request::get(format!("{url}/{path}"))
            .header("authorization", format!("Bearer {}", self.token));
        let response = self.http.send(request.body(Default::default()).unwrap()).await.ok()?;
        let body = String::from_utf8_lossy(response.body()).into_owned();
        assert_eq!(response.status(), 200, "{path}: {body}");
        Some(body)
    }

    /// The checkpoint under which the agent proves the answer's receipt, unless it dies first.
    pub async fn prove(&self, url: &str, answer: &Answer) -> Option<Checkpoint> {
        let path = format!("receipts/{}", answer.receipt.as_ref().unwrap());
        let receipt: Value = serde_json::from_str(&self.get(url, &path).await?).unwrap();
        let started = DateTime::parse_from_rfc3339(&text(&receipt["started"])).unwrap();
        let leaf = Leaf::new(started.timestamp_millis(), text(&receipt["hash"]).parse().unwrap());
        let proof: Inclusion = self.get(url, &format!("{path}/proof")).await?.parse().unwrap();
        assert!(proof.proves(&leaf), "{proof}");
        Some(proof.checkpoint().clone())
    }

    /// Sends an order, with its name as the message id. There is no answer if the agent dies.
    pub async fn order(&self, url: &str, order: &str) -> Option<Answer> {
        self.send(url, order, order).await
    }

    pub async fn send(&self, url: &str, message_id: &str, order: &str) -> Option<Answer> {
        let intent =
            Intent::new(iri("urn:example:intent").unwrap(), self.protocol.actions()[0].clone())
                .with_target(iri(&format!("{ORDER}{order}")).unwrap());
        let part = json!({
            "text": intent.to_turtle(),
            "mediaType": "text/turtle",
            "metadata": { wire::KIND: "intent", wire::PROTOCOL_HASH: self.protocol.hash() },
        });
        let body =
            json!({ "message": { "messageId": message_id, "role": "ROLE_USER", "parts": [part] } });
        let request = http::Request::post(format!("{url}/message:send"))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json")
            .header("a2a-version", "1.0")
            .header("a2a-extensions", wire::EXT)
            .body(body.to_string().into());
        let response = self.http.send(request.unwrap()).await.ok()?;

        let reply: Value = serde_json::from_slice(response.body()).unwrap();
        let (task, status) = (&reply["task"], &reply["task"]["status"]);
        let outcome = match status["message"]["metadata"][wire::CODE].as_str() {
            Some(code) => code,
            None if status["state"] == "TASK_STATE_COMPLETED" => "completed",
            None => panic!("{}: {reply}", response.status()),
        };
        Some(Answer {
            task: text(&task["id"]),
            receipt: task["metadata"][wire::RECEIPT].as_str().map(Into::into),
            outcome: outcome.to_owned(),
            sentence: text(&status["message"]["parts"][0]["text"]),
        })
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

async fn cook(State(runs): State<Runs>, Json(request): Json<Value>) -> Json<Value> {
    let order = text(&request["class"]);
    *runs.lock().unwrap().entry(order.clone()).or_default() += 1;
    if order.starts_with(&format!("{ORDER}{STALLED}")) {
        std::future::pending::<()>().await;
    }
    Json(json!({
        "capability": "urn:symbolon:example:pizzeria:Classification",
        "relation": "http://www.w3.org/2000/01/rdf-schema#subClassOf",
        "classifications": ["urn:example:Cooked"],
    }))
}
