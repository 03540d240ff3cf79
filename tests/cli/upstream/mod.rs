//! MCP servers as a source, and `symbolon sync`.

mod calls;
mod http;
mod import;
mod mock;
mod process;
mod published;
mod sync;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, Server};

/// A read-only tool that takes any arguments.
fn read(name: &str) -> Value {
    let mut tool = change(name);
    tool["annotations"] = json!({"readOnlyHint": true});
    tool
}

fn change(name: &str) -> Value {
    json!({"name": name, "description": "A tool.", "inputSchema": {"type": "object"}})
}

/// A read-only tool that takes only these arguments.
fn taking(name: &str, properties: Value, required: &[&str]) -> Value {
    let mut tool = read(name);
    tool["inputSchema"] = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    });
    tool
}

/// The folder `agent`, and the mock's files in `server`.
struct Gateway {
    sandbox: Sandbox,
}

impl Gateway {
    fn empty(tools: &[Value]) -> Self {
        let gateway = Self { sandbox: Sandbox::new() };
        gateway.offer(tools);
        gateway
    }

    fn new(tools: &[Value]) -> Self {
        let gateway = Self::empty(tools);
        gateway.sandbox.run(&["init", "agent", "--mcp-command", &mock::command("server")]).exits(0);
        gateway
    }

    fn offer(&self, tools: &[Value]) {
        self.sandbox.write("server/tools.json", json!(tools).to_string());
    }

    fn configure(&self, more: &str) {
        let config = self.sandbox.read("agent/agent.toml");
        self.sandbox.write("agent/agent.toml", format!("{config}\n{more}\n"));
    }

    fn allow_anyone(&self, tools: &[&str]) {
        self.configure(&format!("[[allow]]\npublic = true\ncapabilities = {tools:?}"));
    }

    fn serve(&self) -> Server {
        self.sandbox.start(&["serve", "agent", "--listen", "127.0.0.1:0"])
    }

    fn ask(&self, skill: &str, arguments: impl ToString) -> Run {
        self.ask_with(&["--local", "agent"], skill, arguments)
    }

    fn ask_at(&self, server: &Server, skill: &str, arguments: impl ToString) -> Run {
        self.ask_with(&["--agent", &server.url], skill, arguments)
    }

    fn ask_with(&self, flags: &[&str], skill: &str, arguments: impl ToString) -> Run {
        let args = [&["ask", "--skill", skill, "--json", "-", "--format", "json"], flags].concat();
        self.sandbox.run_with_stdin(&args, arguments.to_string())
    }

    /// The lines of one of the mock's files: `calls`, `starts` or `ends`.
    fn noted(&self, file: &str) -> Vec<String> {
        let text = std::fs::read_to_string(self.sandbox.path("server").join(file));
        text.unwrap_or_default().lines().map(str::to_owned).collect()
    }
}
