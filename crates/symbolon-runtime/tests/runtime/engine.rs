//! The engine, entered in process.

use std::sync::Arc;

use async_trait::async_trait;
use futures::StreamExt;
use symbolon_agent::{Binding, Call, CallError, Effect, Provenance, Replies, Reply, Traits};
use symbolon_protocol::Action;
use symbolon_runtime::client::{Ask, BearerToken};
use symbolon_runtime::engine::{Caller, Capability, EngineError, Outcome, Rule, State};
use symbolon_runtime::ledger::{Ledger, Location};
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::receipt::Details;
use symbolon_runtime::server::{Agent, AgentBuilder, StaticToken};
use symbolon_runtime::wire::{Body, ErrorCode, RdfPart};
use symbolon_solid::PodBinding;
use tempfile::TempDir;

use crate::server::support::*;

fn builder(state: &TempDir) -> AgentBuilder {
    Agent::builder("Notes", "http://notes.invalid/agent/".parse().unwrap())
        .state_directory(state.path())
}

async fn notes_agent(rules: impl IntoIterator<Item = Rule>) -> (Agent, Arc<Notes>, TempDir) {
    let (notes, state) = (Notes::new(), tempfile::tempdir().unwrap());
    let builder =
        keeping(builder(&state), &notes).authenticator(StaticToken::new("alice", "alice"));
    (builder.policy(rules).build().await.unwrap(), notes, state)
}

fn alice() -> Caller {
    Caller::named("alice")
}

fn rdf(action: Action, target: &str) -> Body {
    let hash = *protocol(action.clone()).hash();
    Body::Rdf(RdfPart::turtle(intent(action, target).to_turtle(), hash))
}

async fn details(state: &TempDir, outcome: &Outcome) -> Details {
    let ledger = Ledger::open(&Location::Folder(state.path().into())).await.unwrap();
    let receipt = ledger.receipt(outcome.receipt.as_deref().unwrap()).await.unwrap();
    receipt.unwrap().details().unwrap()
}

#[tokio::test]
async fn a_call_meets_gate_policy_and_ledger() {
    let (agent, notes, _state) = notes_agent(generous()).await;
    let first = agent.call(alice(), "m", rdf(Action::Delete, NOTE)).await.unwrap();
    assert_eq!(first.state, State::Completed);
    assert!(first.replies().next().unwrap().envelope.text.contains(NOTE));
    assert_eq!(agent.call(alice(), "m", rdf(Action::Delete, NOTE)).await.unwrap(), first);

    let empty = Body::Rdf(RdfPart::turtle(String::new(), *protocol(Action::Delete).hash()));
    for (caller, id, body, code) in [
        (alice(), "m", rdf(Action::Delete, SLOW), ErrorCode::Conflict),
        (alice(), "empty", empty, ErrorCode::NotConforming),
        (alice(), "words", Body::Words(format!("delete {NOTE}")), ErrorCode::UpgradeRequired),
        (alice(), "long", Body::Words("read ".repeat(1 << 20)), ErrorCode::Limit),
        (Caller::ANONYMOUS, "m", rdf(Action::Delete, NOTE), ErrorCode::Denied),
    ] {
        let refused = agent.call(caller, id, body).await.unwrap();
        assert_eq!(refused.error(), Some(code));
        assert_eq!(refused.status().unwrap().effect, Some(Effect::NotRun));
    }
    assert_eq!(agent.call(alice(), "", rdf(Action::List, NOTE)).await, Err(EngineError::InvalidId));
    assert_eq!(notes.calls().len(), 1);
}

#[tokio::test]
async fn a_message_id_runs_once_whichever_door_it_comes_by() {
    let (agent, notes, _state) = notes_agent(generous()).await;
    let first = agent.call(alice(), "m", rdf(Action::Delete, NOTE)).await.unwrap();
    let client = agent.client().credentials(BearerToken::new("alice")).connect().await.unwrap();
    let turtle = intent(Action::Delete, NOTE).to_turtle();
    let retry =
        client.ask(Ask::rdf(turtle, symbolon_rdf::Syntax::Turtle).message_id("m")).await.unwrap();
    assert_eq!((retry.receipt(), notes.calls().len()), (first.receipt.as_deref(), 1));
}

#[tokio::test]
async fn a_stream_gives_each_reply_once_until_it_is_cancelled() {
    let (agent, notes, _state) = notes_agent(generous()).await;
    let mut outcomes = agent.stream(alice(), "m", rdf(Action::Subscribe, NOTE)).await.unwrap();
    let task = outcomes.next().await.unwrap().task;
    for summary in ["One.", "Two."] {
        notes.events.send(Ok(Reply::new(summary))).unwrap();
        let outcome = outcomes.next().await.unwrap();
        let summaries: Vec<_> = outcome.replies().map(|reply| reply.summary.as_deref()).collect();
        assert_eq!(summaries, [Some(summary)]);
    }
    let stranger = agent.cancel(&Caller::named("bob"), &task).await;
    assert_eq!(stranger, Err(EngineError::TaskNotFound(task.clone())));
    assert_eq!(agent.cancel(&alice(), &task).await.unwrap().state, State::Canceled);
    let rest: Vec<_> = outcomes.map(|it| (it.state, it.replies().count())).collect().await;
    assert_eq!(rest, [(State::Canceled, 0)]);
}

#[tokio::test]
async fn a_receipt_names_the_rule_that_decided() {
    let rules = [Rule::public(["list"]), Rule::callers(["alice"], ["read"]).within([NOTE])];
    let (agent, _, state) = notes_agent(rules).await;
    for (action, target, expected) in [
        (Action::List, NOTE, (Some(1), None)),
        (Action::Read, NOTE, (Some(2), None)),
        (Action::Read, SLOW, (None, Some(2))),
        (Action::Delete, NOTE, (None, None)),
    ] {
        let outcome =
            agent.call(alice(), &a2a::new_message_id(), rdf(action, target)).await.unwrap();
        let details = details(&state, &outcome).await;
        assert_eq!((details.rule, details.nearest_rule), expected);
    }
}

#[tokio::test]
async fn a_pod_needs_confining_however_its_agent_is_built() {
    let state = tempfile::tempdir().unwrap();
    let pod = PodBinding::new(&"http://127.0.0.1/".parse().unwrap(), Arc::new(Outbound::new()));
    let capability = Capability::new(protocol(Action::Delete), Arc::new(pod.unwrap()));
    let build = |rule| builder(&state).capability(capability.clone()).policy([rule]).build();
    let unconfined = build(Rule::public(["delete"])).await.err().unwrap();
    assert!(unconfined.to_string().contains("needs `within`"), "{unconfined}");
    assert!(build(Rule::public(["delete"]).within(["http://127.0.0.1/notes/"])).await.is_ok());
}

/// A binding that declares its reads private, and forgets to say so on its replies.
struct Diary;

#[async_trait]
impl Binding for Diary {
    fn check(&self, _: &Call) -> Result<(), CallError> {
        Ok(())
    }

    async fn call(&self, _: &Call) -> Result<Replies, CallError> {
        Ok(Reply::new(CONTENT).into())
    }

    fn provenance(&self) -> Arc<Provenance> {
        Arc::default()
    }

    fn traits(&self) -> Traits {
        Traits::default().read_only().private_reads()
    }
}

#[tokio::test]
async fn a_binding_s_traits_hold_for_each_of_its_calls() {
    let state = tempfile::tempdir().unwrap();
    let capability = Capability::new(protocol(Action::Read), Arc::new(Diary));
    let agent = builder(&state).capability(capability).policy([Rule::public(["read"])]);
    let agent = agent.build().await.unwrap();
    let first = agent.call(alice(), "m", rdf(Action::Read, NOTE)).await.unwrap();
    assert_eq!(first.replies().next().unwrap().summary.as_deref(), Some(CONTENT));
    assert_eq!(details(&state, &first).await.reply.unwrap().bytes(), None);
    let retry = agent.call(alice(), "m", rdf(Action::Read, NOTE)).await.unwrap();
    assert_ne!(retry.receipt, first.receipt);
}
