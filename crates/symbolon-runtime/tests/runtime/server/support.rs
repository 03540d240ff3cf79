//! A caller that writes its own JSON, and an agent that keeps notes.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures::stream::{self, StreamExt};
use http::{Request, Response};
use serde_json::{Value, json};
use symbolon_agent::{
    Attachment, ByteStream, Call, CallError, CallErrorKind, Replies, Reply, Transport,
};
use symbolon_protocol::{Action, Intent, PinnedProtocol, iri};
use symbolon_runtime::ledger::{Ledger, Location, ReceiptFilter};
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::path::{Capability, Rule};
use symbolon_runtime::server::{Agent, AgentBuilder, StaticToken};
use symbolon_runtime::wire::{CODE, KIND, PROTOCOL_HASH, RECEIPT};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, broadcast};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use url::Url;

pub const NOTE: &str = "https://alice.pod/notes/a.ttl";
/// A call on this target waits until the test [releases](Notes::release) it.
pub const SLOW: &str = "https://alice.pod/notes/slow";
pub const CONTENT: &str = "a private thought";
pub const ALL: [&str; 8] =
    ["read", "list", "create", "update", "append", "delete", "grant", "subscribe"];

/// Calls an agent as one caller.
#[derive(Clone)]
pub struct Peer {
    url: Url,
    headers: Vec<(&'static str, String)>,
    http: Outbound,
}

impl Peer {
    pub fn anonymous(url: &Url) -> Self {
        Self {
            url: url.clone(),
            headers: vec![("a2a-version", "1.0".into())],
            http: Outbound::new(),
        }
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn without_version(mut self) -> Self {
        self.headers.retain(|(name, _)| *name != "a2a-version");
        self
    }

    pub fn with_token(self, token: &str) -> Self {
        self.with_header("authorization", &format!("Bearer {token}"))
    }

    fn request(&self, path: &str, body: Option<&Value>) -> Request<Bytes> {
        let url = format!("{}{path}", self.url);
        let mut request = match body {
            Some(_) => Request::post(url).header("content-type", "application/json"),
            None => Request::get(url),
        };
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        request.body(body.map(Value::to_string).unwrap_or_default().into()).unwrap()
    }

    pub async fn get(&self, path: &str) -> Response<String> {
        text(self.http.send(self.request(path, None)).await.unwrap())
    }

    pub async fn post(&self, path: &str, body: &Value) -> Response<String> {
        text(self.http.send(self.request(path, Some(body))).await.unwrap())
    }

    pub async fn rpc(&self, method: &str, params: Value) -> Value {
        json_of(&self.post("", &rpc(method, params)).await)
    }

    pub async fn send(&self, message: Value) -> Task {
        self.send_with(json!({ "message": message })).await
    }

    pub async fn send_with(&self, params: Value) -> Task {
        let answer = self.rpc("SendMessage", params).await;
        assert!(answer["result"]["task"].is_object(), "{answer}");
        Task(answer["result"]["task"].clone())
    }

    pub async fn send_without_waiting(&self, message: Value) -> Task {
        self.send_with(
            json!({ "message": message, "configuration": { "returnImmediately": true } }),
        )
        .await
    }

    pub async fn say(&self, words: &str) -> Task {
        self.send(words_message(words)).await
    }

    pub async fn task(&self, id: &str) -> Task {
        Task(self.rpc("GetTask", json!({ "id": id })).await["result"].clone())
    }

    pub async fn stream(&self, method: &str, params: Value) -> Events {
        self.stream_at("", &rpc(method, params)).await
    }

    pub async fn stream_at(&self, path: &str, body: &Value) -> Events {
        let response = self.http.open(self.request(path, Some(body))).await.unwrap();
        Events { body: response.into_body(), unread: String::new() }
    }
}

pub struct Events {
    body: ByteStream,
    unread: String,
}

impl Events {
    /// The next event, out of its JSON-RPC envelope if it has one.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            while let Some((line, rest)) = self.unread.split_once('\n') {
                let event = line
                    .strip_prefix("data: ")
                    .map(|data| serde_json::from_str::<Value>(data).unwrap());
                self.unread = rest.to_owned();
                if let Some(event) = event {
                    return Some(event.get("result").unwrap_or(&event).clone());
                }
            }
            self.unread += str::from_utf8(&self.body.next().await?.ok()?).unwrap();
        }
    }

    pub async fn task(&mut self) -> Task {
        let event = self.next().await.unwrap();
        assert!(event["task"].is_object(), "{event}");
        Task(event["task"].clone())
    }

    /// The state that the next event, which must be the last, puts the task in.
    pub async fn end(mut self) -> Task {
        let event = self.next().await.unwrap();
        assert_eq!(self.next().await, None);
        Task(event["statusUpdate"].clone())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Task(pub Value);

impl Task {
    pub fn id(&self) -> &str {
        self.0["id"].as_str().unwrap()
    }

    pub fn receipt(&self) -> &str {
        self.0["metadata"][RECEIPT].as_str().unwrap()
    }

    #[track_caller]
    pub fn is(&self, state: &str) -> &Self {
        assert_eq!(self.0["status"]["state"], format!("TASK_STATE_{state}"), "{:#}", self.0);
        self
    }

    #[track_caller]
    pub fn has_code(&self, code: &str) -> &Self {
        assert_eq!(self.0["status"]["message"]["metadata"][CODE], code, "{:#}", self.0);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        let said = self.0["status"]["message"]["parts"][0]["text"].as_str().unwrap();
        assert!(said.contains(text), "no {text:?} in {said:?}");
        self
    }

    pub fn status_parts(&self) -> impl Iterator<Item = &Value> {
        self.0["status"]["message"]["parts"].as_array().into_iter().flatten()
    }

    /// The `upgrade-offer` or `upgrade-response` in the status, or null.
    pub fn handshake(&self, kind: &str) -> Value {
        let part = self.status_parts().find(|part| part["data"]["kind"] == kind);
        part.map_or(Value::Null, |part| part["data"].clone())
    }

    pub fn understood(&self) -> Value {
        self.status_parts().find(|part| part["metadata"][KIND] == "intent").unwrap().clone()
    }

    pub fn envelope(&self) -> &str {
        self.0["artifacts"][0]["parts"][0]["text"].as_str().unwrap()
    }
}

fn text(response: Response<Bytes>) -> Response<String> {
    response.map(|body| String::from_utf8(body.into()).unwrap())
}

pub fn json_of(response: &Response<String>) -> Value {
    serde_json::from_str(response.body()).unwrap_or_else(|_| panic!("{response:?}"))
}

pub fn rpc(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

pub fn message(parts: Value) -> Value {
    json!({ "messageId": a2a::new_message_id(), "role": "ROLE_USER", "parts": parts })
}

pub fn words_message(words: &str) -> Value {
    message(json!([{ "text": words }]))
}

pub fn continuing(task: &Task, mut message: Value) -> Value {
    message["taskId"] = task.id().into();
    message
}

pub fn rdf_part(turtle: &str, protocol: &PinnedProtocol) -> Value {
    let metadata = json!({ KIND: "intent", PROTOCOL_HASH: protocol.hash() });
    json!({ "text": turtle, "mediaType": "text/turtle", "metadata": metadata })
}

pub fn protocol(action: Action) -> PinnedProtocol {
    PinnedProtocol::for_action(action).unwrap()
}

pub fn intent(action: Action, target: &str) -> Intent {
    Intent::new(iri("urn:test:intent").unwrap(), action).with_target(iri(target).unwrap())
}

/// The intent as RDF under its built-in protocol.
pub fn pinned(intent: &Intent) -> Value {
    message(json!([rdf_part(&intent.to_turtle(), &protocol(intent.action().clone()))]))
}

pub fn request(action: Action, target: &str) -> Value {
    pinned(&intent(action, target))
}

/// What the agent's functions did, and what they wait for.
pub struct Notes {
    calls: Mutex<Vec<Call>>,
    arrived: Semaphore,
    released: Semaphore,
    pub events: broadcast::Sender<Result<Reply, CallError>>,
}

impl Notes {
    pub fn new() -> Arc<Self> {
        let (arrived, released) = (Semaphore::new(0), Semaphore::new(0));
        Arc::new(Self {
            calls: Mutex::default(),
            arrived,
            released,
            events: broadcast::channel(64).0,
        })
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// Waits until a call on [`SLOW`] is under way.
    pub async fn arrival(&self) {
        self.arrived.acquire().await.unwrap().forget();
    }

    pub fn release(&self) {
        self.released.add_permits(1);
    }

    pub fn capability(self: &Arc<Self>, protocol: PinnedProtocol) -> Capability {
        let notes = self.clone();
        Capability::function_with_attachment(protocol, move |call| notes.clone().answer(call))
    }

    async fn answer(self: Arc<Self>, call: Call) -> Result<Replies, CallError> {
        self.calls.lock().unwrap().push(call.clone());
        let intent = call.request.intent().unwrap();
        let target = intent.target().unwrap().into_owned();
        if target == SLOW {
            self.arrived.add_permits(1);
            self.released.acquire().await.unwrap().forget();
        }
        let reply = Reply::new("Done.").with_values([target.clone()]);
        match (intent.action(), target.as_str().rsplit('/').next().unwrap()) {
            (_, "crash") => panic!("the function crashed, as the test asked"),
            (_, "busy") if self.calls().len() == 1 => {
                Err(CallError::new(CallErrorKind::Limit, "Busy."))
            }
            (Action::Read, "private") => {
                Ok(reply.with_attachment(Attachment::new(CONTENT, "text/plain")).private().into())
            }
            (Action::Subscribe, _) => {
                let next = async |mut events: broadcast::Receiver<_>| {
                    Some((events.recv().await.ok()?, events))
                };
                Ok(Replies::Stream(stream::unfold(self.events.subscribe(), next).boxed()))
            }
            _ => Ok(reply.into()),
        }
    }
}

/// An agent on a free port. Each of its callers has its own name as its token.
pub struct Served {
    pub url: Url,
    pub notes: Arc<Notes>,
    pub state: Arc<TempDir>,
    stop: CancellationToken,
    server: JoinHandle<()>,
}

impl Served {
    /// Alice and Bob may do everything, and anyone may list.
    pub async fn start() -> Self {
        Self::with(|builder| builder).await
    }

    pub async fn with(adjust: impl FnOnce(AgentBuilder) -> AgentBuilder) -> Self {
        Self::new(|builder, notes| adjust(keeping(builder, notes).policy(generous()))).await
    }

    pub async fn under(rules: impl IntoIterator<Item = Rule>) -> Self {
        Self::new(|builder, notes| keeping(builder, notes).policy(rules)).await
    }

    pub async fn new(build: impl FnOnce(AgentBuilder, &Arc<Notes>) -> AgentBuilder) -> Self {
        Self::on(Arc::new(tempfile::tempdir().unwrap()), Notes::new(), build).await
    }

    /// A second agent on the same ledger and the same notes.
    pub async fn replica(&self, rules: impl IntoIterator<Item = Rule>) -> Self {
        let (state, notes) = (self.state.clone(), self.notes.clone());
        Self::on(state, notes, |builder, notes| keeping(builder, notes).policy(rules)).await
    }

    pub async fn on(
        state: Arc<TempDir>,
        notes: Arc<Notes>,
        build: impl FnOnce(AgentBuilder, &Arc<Notes>) -> AgentBuilder,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url: Url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
        let builder = Agent::builder("Notes", url.clone())
            .authenticator(StaticToken::new("alice", "alice"))
            .authenticator(StaticToken::new("bob", "bob"))
            .state_directory(state.path());
        let agent = build(builder, &notes).build().await.unwrap();
        let stop = CancellationToken::new();
        let stopped = stop.clone().cancelled_owned();
        let server = tokio::spawn(async move { agent.serve(listener, stopped).await });
        Self { url, notes, state, stop, server }
    }

    pub fn anonymous(&self) -> Peer {
        Peer::anonymous(&self.url)
    }

    pub fn alice(&self) -> Peer {
        self.anonymous().with_token("alice")
    }

    pub fn bob(&self) -> Peer {
        self.anonymous().with_token("bob")
    }

    pub fn runs(&self) -> usize {
        self.notes.calls().len()
    }

    pub async fn ledger(&self) -> Ledger {
        Ledger::open(&Location::Folder(self.state.path().into())).await.unwrap()
    }

    /// The outcome of every receipt, in alphabetical order.
    pub async fn outcomes(&self) -> Vec<String> {
        let (ledger, all) = (self.ledger().await, ReceiptFilter::default());
        let outcomes = ledger.summaries(&all).map(|summary| summary.unwrap().outcome);
        let mut outcomes: Vec<_> = outcomes.collect().await;
        outcomes.sort();
        outcomes
    }

    pub fn begin_stop(&self) {
        self.stop.cancel();
    }

    pub async fn stop(&mut self) {
        self.begin_stop();
        (&mut self.server).await.unwrap();
    }
}

pub fn generous() -> [Rule; 2] {
    let modes = [symbolon_protocol::Mode::Read];
    [Rule::callers(["alice", "bob"], ALL).grant_modes(modes), Rule::public(["list"])]
}

pub fn keeping(builder: AgentBuilder, notes: &Arc<Notes>) -> AgentBuilder {
    let capabilities = ALL.map(|name| notes.capability(protocol(name.parse().unwrap())));
    capabilities.into_iter().fold(builder, AgentBuilder::capability)
}
