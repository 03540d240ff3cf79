//! Notifications, relayed as a streaming task.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use http::{Request, Response};
use serde_json::{Value, json};
use symbolon_agent::{Binding, ByteStream, Call, Replies, Transport, TransportError};
use symbolon_protocol::{Action, Intent, Limits, PinnedProtocol, iri};
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_runtime::outbound::Outbound;
use symbolon_solid::PodBinding;
use symbolon_solid::oidc::{ClientCredentials, Login, SignedIn};
use tokio::time::timeout;

use super::agent::PodAgent;
use super::people::{ALICE, BOB};
use super::servers::{PodServer, on_every_server};
use crate::support::Server;

const NO_CHANNEL: &str = "offers no WebSocketChannel2023";

/// A running `ask`, and the lines that it prints.
struct Watcher {
    command: Server,
    lines: Receiver<Value>,
}

impl Watcher {
    /// Calls `change` until an event shows that the subscription is open.
    fn start(agent: &PodAgent, place: &[&str], topic: &str, mut change: impl FnMut()) -> Self {
        let words = format!("notify me of changes to {topic}");
        let mut command =
            agent.sandbox.command(&[&["ask", &words, "--format", "json"], place].concat());
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (process.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let mut lines = BufReader::new(stdout).lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let watcher = Self { command: Server { url: String::new(), process }, lines };
        let first = (0..240).find_map(|_| {
            change();
            watcher.lines.recv_timeout(Duration::from_millis(500)).ok()
        });
        assert!(first.as_ref().is_some_and(|line: &Value| line["result"].is_object()), "{first:?}");
        watcher
    }

    /// The lines up to the first that holds the text.
    #[track_caller]
    fn until(&self, text: &str) -> String {
        let mut seen = String::new();
        while !seen.contains(text) {
            let line = self.lines.recv_timeout(Duration::from_secs(120));
            seen += &line.unwrap_or_else(|_| panic!("no {text:?} in {seen}")).to_string();
        }
        seen
    }
}

on_every_server!(a_containers_changes_arrive_over_a2a_without_its_acls, a_tool_waits_for_a_change);

fn a_containers_changes_arrive_over_a2a_without_its_acls(server: PodServer) {
    let (agent, [alice, bob, _]) = (PodAgent::on(server, "watch"), server.people());
    let (served, mut names) = (agent.serve(), 0..);
    let place = ["--agent", &served.url, "--token-file", "token"];
    if server == PodServer::Node {
        agent.ask(&format!("watch {}", agent.container)).exits(1).on_stderr(NO_CHANNEL);
        return;
    }
    let mut watcher = Watcher::start(&agent, &place, &agent.container, || {
        agent.note(&format!("early-{}.txt", names.next().unwrap()));
    });
    let note = agent.note("late.txt");
    watcher.until(&format!("Added {note}"));
    if server == PodServer::Wac {
        agent.ask(&format!("share read access to {note} with {}", bob.webid)).exits(0);
    }
    alice.send(Request::delete(&note), "");
    let seen = watcher.until(&format!("Removed {note}\""));
    assert!(!seen.contains(".acl"), "{seen}");
    assert!(watcher.command.process.try_wait().unwrap().is_none());
}

fn a_tool_waits_for_a_change(server: PodServer) {
    let agent = PodAgent::on(server, "waiting");
    let (note, mut host) = (agent.note("a.txt"), agent.host());
    let arguments = json!({"target": note.strip_prefix(&agent.alice.pod), "waitSeconds": 120});
    let result = thread::scope(|scope| {
        let call = scope.spawn(|| host.call("subscribe", arguments));
        while !call.is_finished() {
            agent.note("a.txt");
            thread::sleep(Duration::from_millis(300));
        }
        call.join().unwrap()
    });
    match server {
        PodServer::Node => assert!(result["error"].to_string().contains(NO_CHANNEL), "{result}"),
        _ => assert_eq!(result["summary"], format!("Updated {note}")),
    }
    host.close();
}

/// The server's own link to a stream would hide a fault in discovery, so this does not follow it.
#[test]
#[ignore = "needs a pod"]
fn the_storage_description_alone_leads_to_a_websocket() {
    struct NoLink(SignedIn);
    #[async_trait::async_trait]
    impl Transport for NoLink {
        async fn send(&self, request: Request<Bytes>) -> Result<Response<Bytes>, TransportError> {
            self.0.send(request).await
        }

        async fn open(&self, _: Request<Bytes>) -> Result<Response<ByteStream>, TransportError> {
            Err(TransportError::NotSent("the link was followed".into()))
        }

        async fn open_websocket(
            &self,
            request: Request<Bytes>,
        ) -> Result<Response<ByteStream>, TransportError> {
            self.0.open_websocket(request).await
        }
    }
    let (container, root) = (ALICE.new_container("socket"), ALICE.pod.parse().unwrap());
    let credentials = ClientCredentials::from_json(ALICE.credentials.to_string().as_bytes(), None);
    let login = Login::new(Arc::new(Outbound::new()), credentials.unwrap()).unwrap();
    let binding = PodBinding::new(&root, Arc::new(NoLink(login.transport_to(&root)))).unwrap();
    let intent = Intent::new(iri("urn:example:1").unwrap(), Action::Subscribe);
    let intent = intent.with_target(iri(&container).unwrap());
    let protocol = PinnedProtocol::for_action(Action::Subscribe).unwrap();
    let mut call = Call::new(protocol.admit_intent(&intent, &Limits::peer()).unwrap());
    call.scope = Arc::new(|_: &Action, _: NamedNodeRef<'_>| true);

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let Replies::Stream(mut events) = runtime.block_on(binding.call(&call)).unwrap() else {
        panic!("no stream");
    };
    ALICE.put(&format!("{container}a.txt"), "text/plain", "new");
    let event = runtime.block_on(async { timeout(Duration::from_secs(120), events.next()).await });
    assert_eq!(event.unwrap().unwrap().unwrap().summary, format!("Added {container}a.txt"));
}

#[test]
#[ignore = "needs a pod"]
fn events_end_when_the_agent_loses_its_access() {
    let (owner, reader) = (PodAgent::new("watched"), PodAgent::new("watcher"));
    let (note, bob) = (owner.note("a.txt"), &BOB.webid);
    owner.ask(&format!("share read access to {note} with {bob}")).exits(0);
    reader.save_credentials(&BOB, "a/credentials.json");
    let change = || ALICE.put(&note, "text/plain", "changed");
    let mut watcher = Watcher::start(&reader, &["--local", "a"], &note, change);

    owner.ask(&format!("stop sharing {note} with {bob}")).exits(0);
    change();
    watcher.until("403 Forbidden");
    assert_eq!(watcher.command.process.wait().unwrap().code(), Some(1));
}

#[test]
#[ignore = "needs a pod"]
fn the_ledger_does_not_name_the_members_that_changed() {
    let (agent, mut names) = (PodAgent::new("unnamed"), 0..);
    let mut members = Vec::new();
    let mut watcher = Watcher::start(&agent, &["--local", "a"], &agent.container, || {
        members.push(agent.note(&format!("diagnosis-{}.txt", names.next().unwrap())));
    });
    for url in members.iter().chain([&agent.container]) {
        ALICE.send(Request::delete(url), "");
    }
    watcher.until(&format!("Deleted {}\"", agent.container));
    assert!(watcher.command.process.wait().unwrap().success());

    let files = fs::read_dir(agent.sandbox.path("a/.state")).unwrap().map(|it| it.unwrap().path());
    let stored = files.filter(|path| path.is_file()).flat_map(|path| fs::read(path).unwrap());
    let stored = String::from_utf8_lossy(&Vec::from_iter(stored)).into_owned();
    assert!(stored.contains(&agent.container), "the request is kept");
    assert!(!stored.contains("diagnosis"));
}
