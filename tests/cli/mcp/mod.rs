//! `symbolon mcp`.

mod imported;
pub mod official;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{Sandbox, repository};

/// Speaks to the command over its stdin and stdout.
pub struct Host {
    process: Child,
    output: BufReader<ChildStdout>,
    requests: u32,
}

impl Host {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let mut command = sandbox.command(args);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let mut host = Self { process, output, requests: 0 };
        let client = json!({"name": "test", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        host.request("initialize", hello);
        host.write(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        host
    }

    fn write(&mut self, message: &Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        self.write(
            &json!({"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}),
        );
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        let mut result = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        result["structuredContent"].take()
    }

    /// Closing stdin is how a host ends a server.
    pub fn close(mut self) {
        drop(self.process.stdin.take());
        assert!(self.process.wait().unwrap().success());
    }
}

#[test]
fn the_example_agent_classifies_and_validates() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "agent"]).exits(0);
    let mut host = Host::start(&sandbox, &["mcp", "--local", "agent"]);
    let tools = host.request("tools/list", json!({}))["tools"].take();
    assert_eq!(tools[0]["annotations"], json!({"readOnlyHint": true, "destructiveHint": false}));
    let classes = host.call("classify", json!({"target": "pizza:AmericanHot"}));
    assert!(classes["values"].to_string().contains("#SpicyPizza"), "{classes}");
    for (sample, conforms) in [("margherita", true), ("no-base", false)] {
        let content = sandbox.read(&format!("agent/samples/{sample}.ttl"));
        let report = host.call("validate", json!({"content": content}));
        assert_eq!(report["conforms"], conforms, "{report}");
        assert!(report["content"].as_str().unwrap().contains("ValidationReport"));
    }
    host.close();
    let receipts = sandbox.run(&["receipts", "list", "agent", "--format", "json"]).exits(0).json();
    let callers: Vec<_> = receipts.as_array().unwrap().iter().map(|it| &it["caller"]).collect();
    assert_eq!(callers, ["local"; 3]);
}

#[test]
fn an_order_with_nested_lines_goes_from_lint_to_a_call() {
    let sandbox = Sandbox::new();
    for file in ["agent.toml", "model.ttl", "order.ttl", "charge.rq"] {
        let content = std::fs::read(repository("tests/cli/mcp/shop").join(file)).unwrap();
        sandbox.write(&format!("shop/{file}"), content);
    }
    let protocol = |command| sandbox.run(&["protocol", command, "shop/order.ttl"]).exits(0);
    protocol("lint");
    sandbox.write("example.ttl", protocol("example").stdout);
    sandbox.write("token", sandbox.run(&["token", "new", "shop", "alice"]).exits(0).stdout);
    let server = sandbox.start(&["serve", "shop", "--listen", "127.0.0.1:0"]);
    let as_alice = ["--agent", &server.url, "--token-file", "token"];
    sandbox.run(&[&["ask", "--message", "example.ttl"], &as_alice[..]].concat()).exits(0);

    let mut host = Host::start(&sandbox, &[&["mcp"], &as_alice[..]].concat());
    let tool = host.request("tools/list", json!({}))["tools"][0].take();
    let schema = protocol("schema").json();
    assert_eq!(tool["inputSchema"]["properties"]["line"], schema["properties"]["line"]);
    let order = |teas| json!({"line": [{"item": "tea", "quantity": teas}, {"item": "cake", "quantity": 1}]});
    let bill = host.call("order", order(2));
    assert!(bill["content"].as_str().is_some_and(|bill| bill.contains("899")), "{bill}");
    let refusal = host.call("order", order(200))["error"].take();
    assert_eq!(refusal["code"], "not-conforming");
    let message = refusal["message"].as_str().unwrap();
    assert!(message.contains("/line/0/quantity must be at most 20"), "{message}");
    host.close();

    let mut stranger = Host::start(&sandbox, &["mcp", "--agent", &server.url]);
    assert_eq!(stranger.request("tools/list", json!({}))["tools"], json!([]));
    assert_eq!(stranger.call("order", order(2))["error"]["code"], "denied");
    stranger.close();
}

#[test]
fn a_local_agent_takes_a_caller_of_the_hosts_own_and_a_cap() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "a"]).exits(0);
    let rule = "callers = ['model']\ncapabilities = ['classify']";
    sandbox.edit(
        "a/agent.toml",
        "public = true\ncapabilities = [\"classify\", \"validate\"]",
        rule,
    );
    sandbox.write("token", sandbox.run(&["token", "new", "a", "model"]).exits(0).stdout);
    let args = ["mcp", "--local", "a", "--token-file", "token", "--max-result-bytes", "100"];
    let mut host = Host::start(&sandbox, &args);
    let tools = host.request("tools/list", json!({}))["tools"].take();
    assert_eq!(tools.as_array().unwrap().len(), 1);
    assert_eq!(tools[0]["annotations"]["readOnlyHint"], true);
    let classes = host.call("classify", json!({"target": "pizza:AmericanHot"}));
    assert_eq!(
        (classes["values"].as_array().unwrap().len(), &classes["truncated"]),
        (1, &json!(true))
    );
    host.close();
}

#[test]
fn a_failure_to_start_leaves_stdout_to_the_host() {
    let sandbox = Sandbox::new();
    sandbox.run(&["mcp"]).exits(2);
    assert_eq!(sandbox.run(&["mcp", "--local", "absent"]).exits(2).on_stderr("absent").stdout, "");
}

#[cfg(target_os = "linux")]
#[test]
fn a_local_agent_opens_no_port() {
    use std::fs;

    let sandbox = Sandbox::new();
    sandbox.run(&["init", "a"]).exits(0);
    let mut host = Host::start(&sandbox, &["mcp", "--local", "a"]);
    let target = "http://www.co-ode.org/ontologies/pizza/pizza.owl#AmericanHot";
    assert!(host.call("classify", json!({"target": target}))["receipt"].is_string());

    let tcp_sockets = |process: u32| {
        let tables = ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/net/{table}")));
        let tables: String = tables.into_iter().flatten().collect();
        let inodes = tables.lines().filter_map(|line| line.split_whitespace().nth(9));
        let sockets: Vec<_> = inodes.map(|inode| format!("socket:[{inode}]")).collect();
        let files = fs::read_dir(format!("/proc/{process}/fd")).unwrap().flatten();
        let links = files.filter_map(|file| fs::read_link(file.path()).ok());
        links.filter(|link| sockets.iter().any(|socket| link.as_os_str() == &**socket)).count()
    };
    let _listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    assert!(tcp_sockets(std::process::id()) > 0);
    assert_eq!(tcp_sockets(host.process.id()), 0);
    host.close();
}
