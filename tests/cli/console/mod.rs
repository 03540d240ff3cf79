//! `symbolon serve --console`.

mod approvals;
mod browser;
mod client;
#[cfg(target_os = "linux")]
mod cost;
mod guards;
mod pages;
mod visibility;

use std::fs::File;
use std::time::{Duration, Instant};

use axum::Json;
use axum::response::IntoResponse;
use http::{Method, StatusCode};
use serde_json::{Value, json};

use self::client::Visitor;
use crate::invoke::mock::Mock;
use crate::support::{Run, Sandbox, Server, repository};

const RULES: &str = r#"
[[allow]]
callers = ["local"]
capabilities = ["cancelOrder", "createOrder"]

[[allow]]
callers = ["assistant", "alice"]
capabilities = ["listOrders"]

[[allow]]
callers = ["assistant", "alice"]
capabilities = ["createOrder"]
approvers = ["alice", "bob"]
"#;
const CONFIG: &str = "shop/agent.toml";
/// Text that would run, or would read backwards, if it were not kept as text.
const MARKUP: &str = "</q><img src=x onerror=alert(1)><script>alert(2)</script>\u{202E}fdp.exe";

/// The example shop as an agent, and its service.
struct Shop {
    sandbox: Sandbox,
    service: Mock,
}

/// An agent that is served with a console.
struct Served {
    agent: Server,
    /// The console's address, with no slash at the end.
    url: String,
    /// The operator's link.
    link: String,
    log: String,
}

impl Shop {
    fn new() -> Self {
        let service = Mock::start(|head, _| match head.method {
            Method::POST => {
                (StatusCode::CREATED, Json(json!({ "id": 7, "status": "open", "items": [] })))
                    .into_response()
            }
            // Nobody can tell from this whether the order was cancelled.
            Method::DELETE => StatusCode::GATEWAY_TIMEOUT.into_response(),
            _ => Json(json!([])).into_response(),
        });
        let (sandbox, api) = (Sandbox::new(), repository("examples/shop/openapi.yaml"));
        let init = ["init", "shop", "--openapi", api.to_str().unwrap(), "--base-url", &service.url];
        sandbox.run(&init).exits(0);
        let shop = Self { sandbox, service };
        shop.configure(RULES);
        shop
    }

    fn configure(&self, more: &str) {
        self.sandbox.write(CONFIG, self.sandbox.read(CONFIG) + more);
    }

    fn serve(&self) -> Served {
        Served::start(&self.sandbox, "shop")
    }

    fn token(&self, caller: &str) -> String {
        self.sandbox.run(&["token", "new", "shop", caller]).exits(0).stdout.trim().to_owned()
    }

    fn signed_in(&self, served: &Served, caller: &str) -> Visitor {
        let mut visitor = Visitor::of(&served.url);
        visitor.post("/sign-in", &[("token", &self.token(caller))]).has_status(303);
        visitor
    }

    fn ask(&self, served: &Served, caller: &str, skill: &str, arguments: Value) -> Run {
        self.sandbox.write("token", self.token(caller));
        let agent = ["ask", "--agent", &served.agent.url, "--token-file", "token"];
        let request = ["--skill", skill, "--json", "-", "--format", "json"];
        self.sandbox.run_with_stdin(&[&agent[..], &request].concat(), arguments.to_string())
    }

    /// Has a caller ask for an order, and gives the path of the request that then waits.
    fn hold(&self, served: &Served, caller: &str, note: &str) -> String {
        self.ask(served, caller, "createOrder", order(note)).exits(3);
        let waiting = self.sandbox.run(&["approvals", "list", "shop", "--format", "json"]).json();
        let ids = waiting.as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
        format!("/approvals/{}", ids.max().unwrap())
    }

    fn orders_placed(&self) -> usize {
        self.service.requests().iter().filter(|head| head.method == Method::POST).count()
    }
}

impl Served {
    fn start(sandbox: &Sandbox, folder: &str) -> Self {
        let log =
            (0..).map(|it| format!("log-{it}")).find(|it| !sandbox.path(it).exists()).unwrap();
        let serve = ["serve", folder, "--listen", "127.0.0.1:0", "--console", "127.0.0.1:0"];
        let stderr = File::create(sandbox.path(&log)).unwrap();
        let agent = Server::of(sandbox.command(&serve).stderr(stderr));
        let link = eventually(|| links(&sandbox.read(&log)).pop());
        let url = link.split_once("/sign-in").unwrap().0.to_owned();
        Self { agent, url, link, log }
    }

    fn operator(&self) -> Visitor {
        let mut visitor = Visitor::of(&self.url);
        visitor.get(self.link.strip_prefix(&self.url).unwrap()).has_status(303);
        visitor
    }
}

/// The operator's links in a log.
fn links(log: &str) -> Vec<String> {
    let whole_lines = &log[..log.rfind('\n').unwrap_or(0)];
    whole_lines.split_whitespace().filter(|it| it.contains("?code=")).map(str::to_owned).collect()
}

fn order(note: &str) -> Value {
    json!({ "body": { "items": [{ "tea": "Sencha", "grams": 100 }], "note": note } })
}

#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
