//! The released files, put back where the release had them.

use std::fs;
use std::path::{Path, PathBuf};

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use serde_json::{Deserializer, Value};

use super::comparison::Comparison;
use crate::ask::mock::Mock;
use crate::support::{Run, Sandbox, Server, repository};

/// The addresses in the recordings. Tests put their own servers' in place of them.
pub const RECORDED_AGENT: &str = "http://127.0.0.1:27101";
const RECORDED_SERVICE: &str = "http://127.0.0.1:27102";

pub fn data(name: &str) -> PathBuf {
    repository("tests/cli/released/data").join(name)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).filter(|all| !all.is_empty()).expect("a list is empty")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The released agent folders with their tokens and key but no ledger, and the kitchen's service.
pub struct Fixture {
    pub sandbox: Sandbox,
    /// It classifies, and serves the protocol that the caller offers.
    pub service: Mock,
}

impl Fixture {
    pub fn new() -> Self {
        let file = |name| fs::read(data("inputs").join(name)).unwrap();
        let answer = ([(CONTENT_TYPE, "application/json")], file("classification.json"));
        let routes =
            Router::new().route("/classify", post(answer)).route("/own.ttl", get(file("own.ttl")));
        let fixture = Self { sandbox: Sandbox::new(), service: Mock::start(|_| routes) };
        fixture.restore("inputs", "");
        fixture.restore("pizzeria", "pizzeria");
        fixture.restore("kitchen", "kitchen");
        fixture.restore("state", "kitchen/.state");
        for file in ["kitchen/agent.toml", "kitchen/deployments.ttl"] {
            fixture.sandbox.edit(file, RECORDED_SERVICE, &fixture.service.url);
        }
        fixture
    }

    pub fn restore(&self, folder: &str, to: &str) {
        copy(&data(folder), &self.sandbox.path(to));
    }

    pub fn serve(&self) -> Server {
        self.sandbox.start(&["serve", "kitchen", "--listen", "127.0.0.1:0"])
    }

    /// How often the service has classified.
    pub fn runs(&self) -> usize {
        self.service.posts().len()
    }

    /// A recording, as if it had been made with this service and this agent.
    pub fn recording(&self, name: &str, agent: &str) -> Value {
        let text = fs::read_to_string(data(name)).unwrap();
        let text = text.replace(RECORDED_SERVICE, &self.service.url).replace(RECORDED_AGENT, agent);
        serde_json::from_str(&text).unwrap()
    }

    /// Runs a recorded command, which must end as it did and print all that it did.
    pub fn rerun(&self, case: &Value, comparison: &mut Comparison) {
        let args: Vec<_> = list(&case["args"]).iter().map(text).collect();
        let variables = case["env"].as_object().into_iter().flatten();
        let mut command = self.sandbox.command(&args);
        let run = Run::of(command.envs(variables.map(|(name, value)| (name, text(value)))));
        let what = args.join(" ");
        assert_eq!(case["exit"], run.code, "{what}: {run:?}");
        assert!(run.stderr.contains(case["stderr"].as_str().unwrap_or("")), "{what}: {run:?}");
        if let Some(released) = case.get("json") {
            let today = Deserializer::from_str(&run.stdout).into_iter::<Value>();
            comparison.assert(&what, released, &today.map(Result::unwrap).collect());
        }
    }
}

/// Copies a folder. Git keeps no modes, so each file is made as private as the key and ledger were.
fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let to = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &to);
        } else {
            fs::copy(entry.path(), &to).unwrap();
            #[cfg(unix)]
            fs::set_permissions(to, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
        }
    }
}
