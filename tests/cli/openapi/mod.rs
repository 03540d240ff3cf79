//! `symbolon init --openapi`, and the agents that it writes.

mod bodies;
mod fastapi;
mod import;
mod parameters;
mod replies;
mod secrets;

use std::sync::{Arc, Mutex};

use axum::response::IntoResponse;
use http::request::Parts;
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};

use crate::invoke::mock::Mock;
use crate::support::{Run, Sandbox};

/// A request as the service got it.
#[derive(Debug)]
struct Received {
    /// Its method, path and query.
    line: String,
    headers: HeaderMap,
    body: Vec<u8>,
}

/// A service on loopback, and the agent that was imported for it, with every change allowed.
struct Api {
    sandbox: Sandbox,
    service: Mock,
    received: Arc<Mutex<Vec<Received>>>,
    env: Vec<(&'static str, &'static str)>,
}

impl Api {
    /// A service with these paths that answers 204 to everything.
    fn new(paths: Value) -> Self {
        Self::answering(document(paths), |_, _| StatusCode::NO_CONTENT)
    }

    fn answering<R: IntoResponse>(
        document: Value,
        answer: impl Fn(&Parts, &[u8]) -> R + Send + Sync + 'static,
    ) -> Self {
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let service = Mock::start(move |head, body| {
            let line = format!("{} {}", head.method, head.uri);
            log.lock().unwrap().push(Received {
                line,
                headers: head.headers.clone(),
                body: body.into(),
            });
            answer(head, body)
        });
        let (sandbox, base) = (Sandbox::new(), format!("{}/v1", service.url));
        sandbox.write("api.json", document.to_string());
        sandbox.run(&["init", "a", "--openapi", "api.json", "--base-url", &base]).exits(0);
        allow_changes(&sandbox);
        Self { sandbox, service, received, env: Vec::new() }
    }

    fn ask(&self, skill: &str, arguments: impl ToString) -> Run {
        self.ask_with(skill, arguments, &[])
    }

    fn ask_with(&self, skill: &str, arguments: impl ToString, flags: &[&str]) -> Run {
        self.sandbox.write("arguments.json", arguments.to_string());
        let ask = [
            "ask",
            "--local",
            "a",
            "--format",
            "json",
            "--json",
            "arguments.json",
            "--skill",
            skill,
        ];
        Run::of(self.sandbox.command(&ask).args(flags).envs(self.env.clone()))
    }

    /// What the service has got since it was last asked.
    fn take(&self) -> Vec<Received> {
        std::mem::take(&mut self.received.lock().unwrap())
    }

    /// The one request that a successful call makes.
    #[track_caller]
    fn sends(&self, skill: &str, arguments: impl ToString, flags: &[&str]) -> Received {
        self.ask_with(skill, arguments, flags).exits(0);
        let [only] = self.take().try_into().unwrap();
        only
    }

    #[track_caller]
    fn refuses(&self, skill: &str, arguments: impl ToString, cause: &str) {
        self.ask(skill, arguments).exits(1).on_stdout(cause);
        assert_eq!(self.take().len(), 0);
    }
}

fn document(paths: Value) -> Value {
    json!({ "openapi": "3.1.0", "info": { "title": "Test", "version": "1" }, "paths": paths })
}

/// Uncomments each rule, as an operator would.
fn allow_changes(sandbox: &Sandbox) {
    let mut config = sandbox.read("a/agent.toml");
    for start in ["[[allow]]", "callers =", "capabilities ="] {
        config = config.replace(&format!("# {start}"), start);
    }
    sandbox.write("a/agent.toml", config);
}
