//! A real FastAPI service, imported from its own document and called by the official clients.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::{Value, json};

use super::allow_changes;
use crate::support::{Run, Sandbox, Server, repository};

const PROTOCOL_HASH: &str = "https://w3id.org/jeswr/a2a-rdf/v1/protocolHash";

struct Shop {
    service: Server,
    agent: Server,
    token: String,
    report: Value,
    _sandbox: Sandbox,
}

fn python(variable: &str, script: &str) -> Command {
    let mut command =
        Command::new(std::env::var(variable).expect("source the scripts in .ci/peers"));
    command.arg(repository(".ci/peers/fastapi").join(script));
    command
}

impl Shop {
    fn start() -> Self {
        let (sandbox, service) =
            (Sandbox::new(), Server::of(&mut python("FASTAPI_PYTHON", "service.py")));
        let document = format!("{}/openapi.json", service.url);
        let report =
            sandbox.run(&["init", "a", "--openapi", &document, "--format", "json"]).exits(0).json();
        allow_changes(&sandbox);
        sandbox.edit("a/agent.toml", r#"["local"]"#, r#"["alice"]"#);
        let token = sandbox.run(&["token", "new", "a", "alice"]).exits(0).stdout.trim().to_owned();
        let mut serve = sandbox.command(&["serve", "a", "--listen", "127.0.0.1:0"]);
        serve.env(report["variables"][0]["name"].as_str().unwrap(), "the-key-of-the-tea-shop");
        Self { service, agent: Server::of(&mut serve), token, report, _sandbox: sandbox }
    }

    /// Has a client make every call, and compares what the service got with what was sent.
    fn drive(&self, mut client: Command, address: impl Fn(&str) -> Value) -> Vec<Value> {
        let order = json!({
            "items": [{ "tea": "sencha", "grams": 50 }, { "tea": "sencha", "grams": 50 }],
            "note": null,
            "labels": [],
            "extra": { "@id": "x", "": [[1.5], {}] },
        });
        let query =
            json!({ "label": ["b&c", "é", "é"], "status": "open", "limit": 3, "x-trace": "t-1" });
        let sent = [
            ("list_orders", "GET /orders", query),
            ("create_order", "POST /orders", json!({ "body": order })),
            (
                "set_stock",
                "PUT /teas/earl grey+/stock",
                json!({ "name": "earl grey+", "grams": 7 }),
            ),
            ("cancel_order", "DELETE /orders/1", json!({ "order_id": 1 })),
            (
                "add_review",
                "POST /reviews",
                json!({ "body": { "text": "a+b = ☕", "stars": [5, 5] } }),
            ),
            (
                "upload_label",
                "POST /labels",
                json!({ "body": { "title": "T", "file": "a\r\n--b" } }),
            ),
            ("cancel_order", "DELETE /orders/2", json!({ "order_id": 2 })),
        ];
        let refused = [
            ("list_orders", json!({ "label": ["a"], "status": "lost" })),
            ("create_order", json!({ "body": { "items": order["items"], "status": "lost" } })),
            ("create_order", json!({ "body": {} })),
            ("create_order", json!({})),
        ];
        let calls =
            sent.iter().map(|(skill, _, arguments)| (*skill, arguments.clone())).chain(refused);
        let calls: Value =
            calls.map(|(skill, arguments)| json!([address(skill), arguments])).collect();
        client.args([&self.agent.url, &self.token, &calls.to_string()]);
        let outcomes = Run::of(&mut client).exits(0).json().as_array().unwrap().clone();

        assert_eq!(outcomes.len(), calls.as_array().unwrap().len());
        for (at, outcome) in outcomes.iter().enumerate() {
            assert_eq!(outcome["isError"], at >= 6, "{}: {outcome}", calls[at]);
        }
        assert!(outcomes[6].to_string().contains("no such order"), "{}", outcomes[6]);
        assert!(outcomes[7].to_string().contains("/status"), "{}", outcomes[7]);
        let expected = sent.map(|(_, route, arguments)| {
            json!({ "route": route, "hasIdempotencyKey": !route.starts_with("GET"), "arguments": arguments })
        });
        assert_eq!(by_value(self.received()), by_value(json!(expected)));
        assert_eq!(
            by_value(outcomes[1]["reply"]["extra"].clone()),
            by_value(order["extra"].clone())
        );
        outcomes.into_iter().map(|outcome| outcome["reply"].clone()).collect()
    }

    fn received(&self) -> Value {
        let mut stream =
            TcpStream::connect(self.service.url.trim_start_matches("http://")).unwrap();
        write!(stream, "GET /received HTTP/1.0\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer.split_once("\r\n\r\n").unwrap().1.parse().unwrap()
    }
}

/// A2A's client holds every number as a double, so `50` may come as `50.0`.
fn by_value(json: Value) -> Value {
    match json {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(by_value).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, it)| (key, by_value(it))).collect()
        }
        other => other,
    }
}

#[test]
#[ignore = "needs .ci/peers/fastapi.sh and .ci/peers/a2a.sh"]
fn the_a2a_client_drives_it() {
    let shop = Shop::start();
    let replies = shop.drive(python("A2A_PYTHON", "a2a_client.py"), |skill| {
        let mut operations = shop.report["operations"].as_array().unwrap().iter();
        match operations.find(|operation| operation["name"] == skill).unwrap() {
            read if read["readOnly"] == true => json!({ "skill": skill }),
            change => json!({ PROTOCOL_HASH: change["protocolHash"] }),
        }
    });
    assert_eq!(replies[0][0]["labels"], json!(["b&c", "é", "é"]));
    assert_eq!(replies[4], "a+b = ☕");
}

#[test]
#[ignore = "needs .ci/peers/fastapi.sh and .ci/peers/mcp.sh"]
fn the_mcp_client_drives_it() {
    let replies = Shop::start().drive(python("MCP_PYTHON", "mcp_client.py"), |skill| skill.into());
    assert_eq!(replies[0]["result"][0]["labels"], json!(["b&c", "é", "é"]));
    assert_eq!(replies[2]["result"], 7);
}
