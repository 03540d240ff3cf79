//! The MCP door, spoken to as a host would, in front of an agent made of functions.

use std::sync::{Arc, Mutex};

use futures::stream::{self, StreamExt};
use serde_json::{Value, json};
use symbolon_agent::{Attachment, Call, CallError, Replies, Reply};
use symbolon_protocol::{Action, PinnedProtocol, ProtocolBuilder, iri};
use symbolon_rdf::oxrdf::Literal;
use symbolon_runtime::client::{BearerToken, Client};
use symbolon_runtime::mcp::Tools;
use symbolon_runtime::path::{Capability, Rule};
use symbolon_runtime::server::{Agent, StaticToken};
use tempfile::TempDir;
use tokio::io::{self, AsyncBufReadExt, AsyncWriteExt, BufStream, DuplexStream};
use tokio::net::TcpListener;

const NOTE: &str = "https://alice.pod/note.ttl";
const PICTURE: &[u8] = b"\x89PNG";

type Calls = Arc<Mutex<Vec<Call>>>;

struct Host {
    stream: BufStream<DuplexStream>,
    calls: Calls,
    _state: TempDir,
}

async fn answer(calls: Calls, call: Call) -> Result<Replies, CallError> {
    calls.lock().unwrap().push(call.clone());
    let intent = call.request.intent().unwrap();
    let reply = Reply::new("Done.");
    Ok(match (intent.action(), intent.target().unwrap() == NOTE) {
        (Action::Read, true) => {
            reply.with_attachment(Attachment::new("crème", "text/plain")).into()
        }
        (Action::Read, false) => {
            let (bytes, media_type): (&[u8], _) = match intent.target().unwrap().as_str() {
                "https://alice.pod/utf16" => (b"\xFF\xFEh\0i\0", "text/plain"),
                "https://alice.pod/zeros" => (b"\0\0\0", "application/octet-stream"),
                _ => (PICTURE, "image/png"),
            };
            reply.with_attachment(Attachment::new(bytes, media_type)).into()
        }
        (Action::Subscribe, changes) => {
            let events = stream::iter(changes.then(|| Ok(Reply::new("It changed."))));
            Replies::Stream(events.chain(stream::pending()).boxed())
        }
        _ => reply.with_property(iri("urn:test:size").unwrap(), Literal::from(7)).into(),
    })
}

impl Host {
    /// The caller may do all but update and delete. Reading has two versions.
    async fn start() -> Self {
        let (calls, state) = (Calls::default(), tempfile::tempdir().unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let mut agent = Agent::builder("Notes", url)
            .authenticator(StaticToken::new("alice", "token"))
            .policy([Rule::callers(["alice"], ["read", "create", "append", "grant", "subscribe"])])
            .state_directory(state.path());
        for name in ["read", "create", "update", "append", "delete", "grant", "subscribe"] {
            let (protocol, calls) =
                (PinnedProtocol::for_action(name.parse().unwrap()), calls.clone());
            let function = move |call| answer(calls.clone(), call);
            let capability = Capability::function_with_attachment(protocol.unwrap(), function);
            agent = agent.capability(if name == "read" {
                capability.also(old_read())
            } else {
                capability
            });
        }
        let agent = agent.build().await.unwrap();
        let client = Client::builder(agent.url().clone()).credentials(BearerToken::new("token"));
        tokio::spawn(async move { agent.serve(listener, std::future::pending()).await });

        let (ours, theirs) = io::duplex(1 << 16);
        let (input, output) = io::split(theirs);
        tokio::spawn(Tools::new(client.connect().await.unwrap()).unwrap().serve(input, output));
        let mut host = Self { stream: BufStream::new(ours), calls, _state: state };
        let hello = json!({
            "protocolVersion": "2025-06-18", "capabilities": {},
            "clientInfo": {"name": "test", "version": "1"},
        });
        assert_eq!(
            host.request("initialize", hello).await["result"]["serverInfo"]["title"],
            "Notes"
        );
        host.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).await;
        host
    }

    async fn write(&mut self, message: Value) {
        self.stream.write_all(format!("{message}\n").as_bytes()).await.unwrap();
        self.stream.flush().await.unwrap();
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        let id = fastrand::u32(..);
        self.write(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})).await;
        let mut line = String::new();
        self.stream.read_line(&mut line).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    async fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": name, "arguments": arguments})).await["result"]
            .take()
    }

    async fn success(&mut self, name: &str, arguments: Value) -> Value {
        let result = self.call(name, arguments).await;
        assert_eq!(result["isError"], false, "{result}");
        result
    }

    fn last_attachment(&self) -> (Vec<u8>, String) {
        let attachment = self.calls.lock().unwrap().pop().unwrap().attachment.unwrap();
        (attachment.bytes().to_vec(), attachment.media_type().to_owned())
    }
}

fn old_read() -> PinnedProtocol {
    ProtocolBuilder::for_actions(iri("urn:test:old").unwrap(), [Action::Read]).build().unwrap()
}

#[tokio::test]
async fn each_protocol_is_a_tool_with_its_schema_hints_and_pin() {
    let listing = Host::start().await.request("tools/list", json!({})).await;
    let tools = listing["result"]["tools"].as_array().unwrap();
    let tool = |name: &str| tools.iter().find(|tool| tool["name"] == name).expect(name);
    assert_eq!(tools.len(), 8);
    for (name, read_only, destructive, arguments) in [
        ("read", true, false, "parameters target"),
        ("append", false, false, "content contentEncoding dryRun mediaType parameters target"),
        ("delete", false, true, "dryRun parameters target"),
        ("grant", false, true, "dryRun modes parameters recipient target"),
        ("subscribe", true, false, "parameters target waitSeconds"),
    ] {
        let hints = json!({"readOnlyHint": read_only, "destructiveHint": destructive});
        assert_eq!(tool(name)["annotations"], hints, "{name}");
        let properties = tool(name)["inputSchema"]["properties"].as_object().unwrap();
        let mut names: Vec<_> = properties.keys().filter(|key| *key != "action").cloned().collect();
        names.sort();
        assert_eq!(names.join(" "), arguments);
    }
    let old = *old_read().hash();
    assert_eq!(tool(&format!("read_{:.12}", old.to_hex()))["_meta"]["protocolHash"], json!(old));
}

#[tokio::test]
async fn a_read_returns_its_content_under_the_tools_own_pin() {
    let mut host = Host::start().await;
    let old = *old_read().hash();
    let text = host.success(&format!("read_{:.12}", old.to_hex()), json!({"target": NOTE})).await;
    assert_eq!(text["content"][0]["text"], "crème");
    assert_eq!(text["structuredContent"]["content"], "crème");
    assert_eq!(text["structuredContent"]["protocolHash"], json!(old));
    assert!(text["structuredContent"]["receipt"].is_string());

    let picture = host.success("read", json!({"target": "https://alice.pod/cat"})).await;
    let image = json!({"type": "image", "data": "iVBORw==", "mimeType": "image/png"});
    assert_eq!(picture["content"][0], image);
    let wide = host.success("read", json!({"target": "https://alice.pod/utf16"})).await;
    assert_eq!(wide["content"][0]["text"], "hi");
    let zeros = host.success("read", json!({"target": "https://alice.pod/zeros"})).await;
    assert_eq!(zeros["content"][0]["resource"]["blob"], "AAAA");
}

#[tokio::test]
async fn content_travels_as_the_attachment_and_each_call_runs() {
    let mut host = Host::start().await;
    for _ in 0..2 {
        let added = host
            .success("append", json!({"target": "https://alice.pod/log", "content": "x"}))
            .await;
        assert!(added["structuredContent"]["reply"].as_str().unwrap().contains("urn:test:size"));
        assert_eq!(host.last_attachment(), (b"x".to_vec(), "text/plain".to_owned()));
    }
    host.success("create", json!({"target": NOTE, "content": ""})).await;
    assert_eq!(host.last_attachment(), (Vec::new(), "text/turtle".to_owned()));
    let binary = json!({
        "target": NOTE, "content": "iVBORw==", "contentEncoding": "base64", "mediaType": "image/png",
    });
    host.success("create", binary).await;
    assert_eq!(host.last_attachment(), (PICTURE.to_vec(), "image/png".to_owned()));
}

#[tokio::test]
async fn content_with_no_type_takes_that_of_its_name_or_its_encoding() {
    let mut host = Host::start().await;
    for (name, encoding, media_type) in [
        ("a.json", None, "application/json"),
        ("a.CSV", None, "text/csv"),
        ("a.png", Some("base64"), "image/png"),
        ("a", None, "text/plain"),
        ("a", Some("base64"), "application/octet-stream"),
    ] {
        let target = format!("https://alice.pod/{name}");
        let arguments = json!({"target": target, "content": "1234", "contentEncoding": encoding});
        host.success("create", arguments).await;
        assert_eq!(host.last_attachment().1, media_type);
    }
}

#[tokio::test]
async fn what_is_refused_or_only_tried_does_not_run() {
    let mut host = Host::start().await;
    let bob = "https://bob.pod/me";
    for (name, arguments, complaint) in [
        ("read", json!({}), "target"),
        ("read", json!({"target": "../secret"}), "/target"),
        ("read", json!({"target": NOTE, "content": "x"}), "content"),
        ("read", json!({"target": NOTE, "action": "delete"}), "/action"),
        ("grant", json!({"target": NOTE, "recipient": bob}), "mode"),
        ("grant", json!({"target": NOTE, "recipient": bob, "modes": ["All"]}), "Control"),
        ("create", json!({"target": NOTE, "dryRun": "true"}), "/dryRun must be of type boolean"),
        ("delete", json!({"target": NOTE, "dry_run": true}), "also takes: dryRun"),
        ("create", json!({"target": NOTE, "mediaType": "text/plain"}), "/content is missing"),
        ("update", json!({"target": "https://alice.pod/x", "content": "x"}), "/mediaType"),
        ("create", json!({"target": NOTE, "content": "!", "contentEncoding": "base64"}), "base64"),
        ("subscribe", json!({"target": NOTE, "waitSeconds": -1}), "/waitSeconds"),
        ("delete", json!({"target": NOTE}), "denied: "),
    ] {
        let result = host.call(name, arguments).await;
        assert_eq!(result["isError"], true, "{result}");
        assert!(result["content"][0]["text"].as_str().unwrap().contains(complaint), "{result}");
    }
    host.success("create", json!({"target": NOTE, "content": "", "dryRun": true})).await;
    assert!(host.calls.lock().unwrap().is_empty());

    let unknown = host.request("tools/call", json!({"name": "zap"})).await;
    assert_eq!(unknown["error"]["code"], -32602);
}

#[tokio::test]
async fn a_subscription_ends_with_its_first_event_or_with_the_wait() {
    let mut host = Host::start().await;
    let event = host.success("subscribe", json!({"target": NOTE})).await;
    assert_eq!(event["structuredContent"]["summary"], "It changed.");
    let quiet = json!({"target": "https://alice.pod/still", "waitSeconds": 1});
    let silence = host.success("subscribe", quiet).await;
    assert_eq!(silence["structuredContent"]["summary"], "No change came within 1s.");
}
