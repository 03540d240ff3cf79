//! Rules with conditions and approvers, in process.

mod conditions;
mod decisions;
mod privacy;

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::json;
use symbolon_agent::{Binding, Call, CallError, CallErrorKind, Provenance, Replies, Reply, Traits};
use symbolon_protocol::json::JsonProtocol;
use symbolon_protocol::{Action, Intent, PinnedProtocol, iri};
use symbolon_runtime::engine::{Approval, Caller, Capability, Outcome, Rule};
use symbolon_runtime::ledger::{Ledger, Location};
use symbolon_runtime::receipt::Details;
use symbolon_runtime::server::{Agent, AgentBuilder};
use symbolon_runtime::wire::{Body, JsonPart, RdfPart, Request};
use tempfile::TempDir;

const NOTES: &str = "https://pod.example/notes/";
const NOTE: &str = "https://pod.example/notes/a.txt";
const MISSING: &str = "https://pod.example/notes/missing.txt";

/// A shop's refunds and one private note, behind agents that share a ledger.
struct Office {
    state: TempDir,
    store: Arc<Store>,
}

#[derive(Default)]
struct Store {
    text: Mutex<String>,
    /// Each call that was no dry run.
    calls: Mutex<Vec<String>>,
}

#[async_trait]
impl Binding for Store {
    fn check(&self, _: &Call) -> Result<(), CallError> {
        Ok(())
    }

    async fn call(&self, call: &Call) -> Result<Replies, CallError> {
        let (intent, mut text) = (call.request.intent().unwrap(), self.text.lock().unwrap());
        if intent.target().unwrap() == MISSING {
            return Err(CallError::new(CallErrorKind::Rejected, "there is no such note"));
        }
        let version = format!("length {}", text.len());
        let new = call.attachment.as_ref().map(|it| String::from_utf8_lossy(it.bytes()));
        if call.dry_run {
            let reply = Reply::new(format!("It has {} bytes.", text.len())).with_version(version);
            return Ok(reply.with_text_change(&*text, new.unwrap_or_default()).into());
        }
        if call.expected_version.as_ref().is_some_and(|expected| *expected != version) {
            return Err(CallError::new(CallErrorKind::Conflict, "the note has changed"));
        }
        self.calls.lock().unwrap().push(intent.action().to_string());
        if let Some(new) = new {
            *text = new.into_owned();
            return Ok(Reply::new("Updated.").into());
        }
        let may = |action| call.scope.allows(&action, iri(NOTE).unwrap().as_ref());
        let seen = if may(intent.action().clone()) { text.as_str() } else { "" };
        Ok(Reply::new(format!("{seen}; may read: {}", may(Action::Read))).private().into())
    }

    fn provenance(&self) -> Arc<Provenance> {
        Arc::default()
    }

    fn traits(&self) -> Traits {
        Traits::default().private_reads()
    }
}

impl Office {
    fn new() -> Self {
        let store = Store { text: Mutex::new("eggs".into()), ..Store::default() };
        Self { state: tempfile::tempdir().unwrap(), store: Arc::new(store) }
    }

    fn builder(&self, rules: impl IntoIterator<Item = Rule>) -> AgentBuilder {
        let mut builder = Agent::builder("Office", "https://office.example/".parse().unwrap());
        for protocol in [refunds(), logins()] {
            let store = self.store.clone();
            builder = builder.capability(Capability::function(protocol, move |call: Call| {
                store.calls.lock().unwrap().push(call.request.json().unwrap().to_owned());
                std::future::ready(Ok(Reply::new("Done.")))
            }));
        }
        for action in [Action::Read, Action::List, Action::Update, Action::Grant] {
            let protocol = PinnedProtocol::for_action(action).unwrap();
            builder = builder.capability(Capability::new(protocol, self.store.clone()));
        }
        builder.policy(rules).state_directory(self.state.path())
    }

    async fn agent(&self, rules: impl IntoIterator<Item = Rule>) -> Agent {
        self.builder(rules).build().await.unwrap()
    }

    fn calls(&self) -> Vec<String> {
        self.store.calls.lock().unwrap().clone()
    }

    async fn ledger(&self) -> Ledger {
        Ledger::open(&Location::Folder(self.state.path().into())).await.unwrap()
    }

    async fn receipt(&self, outcome: &Outcome) -> Details {
        let receipt = self.ledger().await.receipt(outcome.receipt.as_deref().unwrap()).await;
        receipt.unwrap().unwrap().details().unwrap()
    }
}

fn json_protocol(skill: &str, schema: serde_json::Value) -> PinnedProtocol {
    let [id, action] = ["protocol", "action"].map(|it| iri(&format!("urn:{it}:{skill}")).unwrap());
    JsonProtocol::new(id, action, schema).skill(skill).build().unwrap()
}

fn refunds() -> PinnedProtocol {
    let properties =
        json!({"amount": {"type": "number"}, "note": {"type": "string", "default": "none"}});
    json_protocol("refund", json!({"properties": properties, "additionalProperties": false}))
}

fn logins() -> PinnedProtocol {
    json_protocol("login", json!({"properties": {"pin": {"format": "password"}}}))
}

fn refund(amount: impl std::fmt::Display) -> JsonPart {
    JsonPart::new(format!(r#"{{"amount":{amount}}}"#)).under(*refunds().hash())
}

fn pinned(intent: Intent) -> Request {
    let protocol = PinnedProtocol::for_action(intent.action().clone()).unwrap();
    Body::Rdf(RdfPart::turtle(intent.to_turtle(), *protocol.hash())).into()
}

fn intent(action: Action, target: &str) -> Intent {
    Intent::new(iri("urn:example:1").unwrap(), action).with_target(iri(target).unwrap())
}

fn bot() -> Caller {
    Caller::named("bot")
}

fn alice() -> Caller {
    Caller::named("alice")
}

fn freely(skills: &[&str]) -> Rule {
    Rule::callers(["bot"], skills.iter().copied())
}

fn with_approval(skills: &[&str]) -> Rule {
    freely(skills).approvers(["alice", "bot"])
}

fn sentence(outcome: &Outcome) -> &str {
    &outcome.status().unwrap().text
}

/// Sends a request that must wait, and gives it as an approver sees it.
async fn waiting(agent: &Agent, id: &str, request: impl Into<Request>) -> Approval {
    let outcome = agent.call(bot(), id, request).await.unwrap();
    let waiting = outcome.approval().unwrap_or_else(|| panic!("{outcome:?}"));
    agent.approvals().get(&waiting.id).await.unwrap()
}

async fn approve(agent: &Agent, shown: &Approval) -> Approval {
    agent.approvals().approve(&alice(), &shown.id, &shown.digest).await.unwrap()
}
