//! An agent that acts for Alice, on a container of its own.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::people::Person;
use super::servers::PodServer;
use crate::mcp::Host;
use crate::support::{Run, Sandbox, Server};

const EVERYTHING: &str = r#"
    capabilities = ["read", "list", "query", "subscribe", "create", "update", "append", "delete", "grant", "revoke"]
    grant_modes = ["Read", "Write", "Append"]"#;

/// The folder `a` in a sandbox. The caller `local` may do everything in the container.
pub struct PodAgent {
    pub sandbox: Sandbox,
    pub container: String,
    pub alice: &'static Person,
}

impl PodAgent {
    pub fn new(name: &str) -> Self {
        Self::on(PodServer::Wac, name)
    }

    pub fn on(server: PodServer, name: &str) -> Self {
        let [alice, ..] = server.people();
        let agent = Self { sandbox: Sandbox::new(), container: alice.new_container(name), alice };
        agent.sandbox.run(&["init", "a", "--pod", &alice.pod]).exits(0);
        agent.save_credentials(alice, "a/credentials.json");
        agent.configure("[pod]\ncredentials_file = 'credentials.json'");
        agent.allow("local", EVERYTHING);
        agent
    }

    /// Adds to `agent.toml`.
    pub fn configure(&self, toml: &str) {
        self.sandbox
            .write("a/agent.toml", format!("{}\n{toml}\n", self.sandbox.read("a/agent.toml")));
    }

    /// Adds a rule for the container.
    pub fn allow(&self, caller: &str, what: &str) {
        let container = &self.container;
        self.configure(&format!(
            "[[allow]]\ncallers = ['{caller}']\nwithin = ['{container}']\n{what}"
        ));
    }

    pub fn save_credentials(&self, person: &Person, file: &str) {
        self.sandbox.write(file, person.credentials.to_string());
        fs::set_permissions(self.sandbox.path(file), Permissions::from_mode(0o600)).unwrap();
    }

    pub fn url(&self, name: &str) -> String {
        format!("{}{name}", self.container)
    }

    /// Stores a text document directly.
    pub fn note(&self, name: &str) -> String {
        let url = self.url(name);
        self.alice.put(&url, "text/plain", "private");
        url
    }

    pub fn ask(&self, words: &str) -> Run {
        self.ask_with(words, &[])
    }

    pub fn ask_with(&self, words: &str, flags: &[&str]) -> Run {
        self.sandbox.run(&[&["ask", "--local", "a", words], flags].concat())
    }

    #[track_caller]
    pub fn result(&self, words: &str, flags: &[&str]) -> Value {
        self.ask_with(words, &[flags, &["--format", "json"]].concat()).exits(0).json()["result"]
            .take()
    }

    /// Starts `symbolon mcp` on it, as the caller `local`.
    pub fn host(&self) -> Host {
        Host::start(&self.sandbox, &["mcp", "--local", "a"])
    }

    /// Serves it, with a token in the file `token` for a caller who may do as much as `local`.
    pub fn serve(&self) -> Server {
        self.allow("remote", EVERYTHING);
        self.sandbox
            .write("token", self.sandbox.run(&["token", "new", "a", "remote"]).exits(0).stdout);
        self.sandbox.start(&["serve", "a", "--listen", "127.0.0.1:0"])
    }
}
