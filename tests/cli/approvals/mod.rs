//! Requests that wait for a person, through each door and the `approvals` command.

mod command;
mod doors;
mod replicas;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use http::StatusCode;
use serde_json::{Value, json};

use crate::invoke::mock::Mock;
use crate::support::{Run, Sandbox, Server};

const RULES: &str = r#"
[[allow]]
callers = ["bot", "local"]
capabilities = ["refund"]
when = "small.json"

[[allow]]
callers = ["bot", "local"]
capabilities = ["refund"]
approvers = ["local"]
"#;

/// An imported API whose refunds above 100 need approval, in the folder `a`.
struct Shop {
    sandbox: Sandbox,
    /// The amount of each refund that has reached the service.
    refunds: Arc<Mutex<Vec<u64>>>,
    /// While it is set, the service does not answer.
    is_stalled: Arc<AtomicBool>,
    _service: Mock,
}

impl Shop {
    fn new() -> Self {
        let (refunds, is_stalled) =
            (Arc::new(Mutex::new(Vec::new())), Arc::<AtomicBool>::default());
        let (seen, stalled) = (refunds.clone(), is_stalled.clone());
        let service = Mock::start(move |_, body| {
            let refund: Value = serde_json::from_slice(body).unwrap();
            seen.lock().unwrap().push(refund["amount"].as_u64().unwrap());
            until(|| !stalled.load(Ordering::Relaxed));
            StatusCode::NO_CONTENT
        });
        let schema = json!({"type": "object", "properties": {"amount": {"type": "integer"}}});
        let operation = json!({
            "operationId": "refund",
            "requestBody": {"required": true, "content": {"application/json": {"schema": schema}}},
            "responses": {"204": {"description": "Done"}},
        });
        let info = json!({"title": "Shop", "version": "1"});
        let api =
            json!({"openapi": "3.1.0", "info": info, "paths": {"/refunds": {"post": operation}}});
        let sandbox = Sandbox::new();
        sandbox.write("api.json", api.to_string());
        sandbox.run(&["init", "a", "--openapi", "api.json", "--base-url", &service.url]).exits(0);
        let small = json!({"properties": {"amount": {"maximum": 100}}, "required": ["amount"]});
        sandbox
            .write("a/small.json", format!("\u{feff}{}", json!({"properties": {"body": small}})));
        let shop = Self { sandbox, refunds, is_stalled, _service: service };
        shop.configure(RULES);
        let token = shop.sandbox.run(&["token", "new", "a", "bot"]).exits(0).stdout;
        shop.sandbox.write("token", token);
        shop
    }

    fn configure(&self, more: &str) {
        self.sandbox.write("a/agent.toml", self.sandbox.read("a/agent.toml") + more);
    }

    fn serve(&self) -> Server {
        self.sandbox.start(&["serve", "a", "--listen", "127.0.0.1:0"])
    }

    fn refunds(&self) -> Vec<u64> {
        self.refunds.lock().unwrap().clone()
    }

    /// Asks as `bot`, with the amount as the message id. With no server, the folder is started.
    fn ask(&self, server: Option<&Server>, amount: u64) -> Run {
        let place = server.map_or(["--local", "a"], |server| ["--agent", &server.url]);
        let id = amount.to_string();
        self.ask_with(
            amount,
            &[&place[..], &["--token-file", "token", "--message-id", &id]].concat(),
        )
    }

    fn ask_with(&self, amount: u64, flags: &[&str]) -> Run {
        let ask = ["ask", "--skill", "refund", "--json", "-", "--format", "json"];
        self.sandbox.run_with_stdin(&[&ask, flags].concat(), arguments(amount).to_string())
    }

    /// The id of the approval that a refund waits for.
    fn waiting(&self, server: Option<&Server>, amount: u64) -> String {
        let answer = self.ask(server, amount).exits(3).json();
        assert_eq!(answer["error"]["code"], "approval-required", "{answer}");
        answer["error"]["approval"].as_str().unwrap().to_owned()
    }

    fn approvals(&self, command: &str, rest: &[&str]) -> Run {
        self.sandbox.run(&[&["approvals", command, "a"], rest].concat())
    }

    fn list(&self, flags: &[&str]) -> Vec<Value> {
        let listed = self.approvals("list", &[flags, &["--format", "json"]].concat()).exits(0);
        serde_json::from_value(listed.json()).unwrap()
    }

    fn receipt(&self, id: &Value) -> Value {
        let show = ["receipts", "show", "a", id.as_str().unwrap(), "--format", "json"];
        self.sandbox.run(&show).exits(0).json()
    }
}

fn arguments(amount: u64) -> Value {
    json!({"body": {"amount": amount}})
}

fn until(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came to hold");
        std::thread::sleep(Duration::from_millis(10));
    }
}
