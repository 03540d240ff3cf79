//! Tools of hand-written protocols.

use std::sync::{Arc, Mutex};

use futures::stream::{self, StreamExt};
use serde_json::json;
use symbolon_agent::{Attachment, Call, CallError, Replies, Reply};
use symbolon_protocol::{Action, Limits, PinnedProtocol, ProtocolBuilder, Syntax, iri};
use symbolon_rdf::oxrdf::Literal;
use symbolon_runtime::path::{Capability, Rule};

use super::json::assert_fits;
use super::{DOORS, Served, names};

pub const NOTE: &str = "https://alice.pod/note.ttl";
const PICTURE: &[u8] = b"\x89PNG";
static LONG: [u8; 100_001] = [b'x'; 100_001];

type Calls = Arc<Mutex<Vec<Call>>>;

pub struct Notes {
    pub(super) served: Served,
    pub calls: Calls,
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
                "https://alice.pod/scan" => (PICTURE, "image/tiff"),
                "https://alice.pod/long" => (LONG.as_slice(), "text/plain"),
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

impl Notes {
    /// Alice may do all but delete, and anyone may create. Reading has two versions.
    pub async fn start() -> Self {
        let calls = Calls::default();
        let all = ["read", "create", "update", "append", "grant", "subscribe", "delete"];
        let capability = |name: &str| {
            let (protocol, calls) =
                (PinnedProtocol::for_action(name.parse().unwrap()), calls.clone());
            let function = move |call| answer(calls.clone(), call);
            let capability = Capability::function_with_attachment(protocol.unwrap(), function);
            if name == "read" { capability.also(old_read()) } else { capability }
        };
        let rules = [Rule::callers(["alice"], all[..6].to_vec()), Rule::public(["create"])];
        let served = Served::new(|builder| {
            all.iter().fold(builder.policy(rules), |it, name| it.capability(capability(name)))
        });
        Self { served: served.await, calls }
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
    let notes = Notes::start().await;
    for door in DOORS {
        let mut host = notes.served.host(door).await;
        let tools = host.tools().await;
        let tool = |name: &str| tools.iter().find(|tool| tool["name"] == name).expect(name);
        assert_eq!(tools.len(), 7);
        for (name, read_only, destructive, arguments) in [
            ("read", true, false, "parameters target"),
            (
                "append",
                false,
                false,
                "content contentEncoding dryRun mediaType parameters retryKey target",
            ),
            ("grant", false, true, "dryRun modes parameters recipient retryKey target"),
            ("subscribe", true, false, "parameters target waitSeconds"),
        ] {
            let hints = json!({"readOnlyHint": read_only, "destructiveHint": destructive});
            assert_eq!(tool(name)["annotations"], hints, "{name}");
            let properties = tool(name)["inputSchema"]["properties"].as_object().unwrap();
            let mut names: Vec<_> =
                properties.keys().filter(|key| *key != "action").cloned().collect();
            names.sort();
            assert_eq!(names.join(" "), arguments);
        }
        let old = *old_read().hash();
        assert_eq!(
            tool(&format!("read_{:.12}", old.to_hex()))["_meta"]["protocolHash"],
            json!(old)
        );
    }
}

#[tokio::test]
async fn a_read_returns_its_content_under_the_tools_own_pin() {
    let notes = Notes::start().await;
    for door in DOORS {
        let mut host = notes.served.host(door).await;
        let old = *old_read().hash();
        let text =
            host.success(&format!("read_{:.12}", old.to_hex()), json!({"target": NOTE})).await;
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
        let scan = host.success("read", json!({"target": "https://alice.pod/scan"})).await;
        assert_eq!(scan["content"][0]["resource"]["mimeType"], "image/tiff");

        let long = host.success("read", json!({"target": "https://alice.pod/long"})).await;
        assert_eq!(long["structuredContent"]["content"].as_str().unwrap().len(), 100_000);
        assert_eq!(long["structuredContent"]["truncated"], true);
        let said = long["content"][1]["text"].as_str().unwrap();
        assert!(said.contains("first 100000 of 100001 bytes") && said.contains("Ask for less"));
    }
}

#[tokio::test]
async fn content_travels_as_the_attachment_and_each_call_runs() {
    let notes = Notes::start().await;
    for door in DOORS {
        let mut host = notes.served.host(door).await;
        for _ in 0..2 {
            let added = host
                .success("append", json!({"target": "https://alice.pod/log", "content": "x"}))
                .await;
            assert!(
                added["structuredContent"]["reply"].as_str().unwrap().contains("urn:test:size")
            );
            assert_eq!(notes.last_attachment(), (b"x".to_vec(), "text/plain".to_owned()));
        }
        host.success("create", json!({"target": NOTE, "content": ""})).await;
        assert_eq!(notes.last_attachment(), (Vec::new(), "text/turtle".to_owned()));
        let binary = json!({
            "target": NOTE, "content": "iVBORw==", "contentEncoding": "base64", "mediaType": "image/png",
        });
        host.success("create", binary).await;
        assert_eq!(notes.last_attachment(), (PICTURE.to_vec(), "image/png".to_owned()));
    }
}

#[tokio::test]
async fn content_with_no_type_takes_that_of_its_name_or_its_encoding() {
    let notes = Notes::start().await;
    for door in DOORS {
        let mut host = notes.served.host(door).await;
        for (name, encoding, media_type) in [
            ("a.json", None, "application/json"),
            ("a.CSV", None, "text/csv"),
            ("a.png", Some("base64"), "image/png"),
            ("a", None, "text/plain"),
            ("a", Some("base64"), "application/octet-stream"),
        ] {
            let target = format!("https://alice.pod/{name}");
            let arguments =
                json!({"target": target, "content": "1234", "contentEncoding": encoding});
            host.success("create", arguments).await;
            assert_eq!(notes.last_attachment().1, media_type);
        }
    }
}

#[tokio::test]
async fn what_is_refused_or_only_tried_does_not_run() {
    let notes = Notes::start().await;
    for door in DOORS {
        let mut host = notes.served.host(door).await;
        let bob = "https://bob.pod/me";
        for (name, arguments, complaint) in [
            ("read", json!({}), "target"),
            ("read", json!({"target": "../secret"}), "/target"),
            ("read", json!({"target": NOTE, "content": "x"}), "content"),
            ("read", json!({"target": NOTE, "action": "delete"}), "/action"),
            ("grant", json!({"target": NOTE, "recipient": bob}), "mode"),
            ("grant", json!({"target": NOTE, "recipient": bob, "modes": ["All"]}), "Control"),
            (
                "create",
                json!({"target": NOTE, "dryRun": "true"}),
                "/dryRun must be of type boolean",
            ),
            ("delete", json!({"target": NOTE, "dry_run": true}), "also takes: dryRun"),
            ("create", json!({"target": NOTE, "mediaType": "text/plain"}), "/content is missing"),
            ("update", json!({"target": "https://alice.pod/x", "content": "x"}), "/mediaType"),
            (
                "create",
                json!({"target": NOTE, "content": "!", "contentEncoding": "base64"}),
                "base64",
            ),
            ("subscribe", json!({"target": NOTE, "waitSeconds": -1}), "/waitSeconds"),
            ("delete", json!({"target": NOTE}), "denied: "),
        ] {
            let result = host.call(name, arguments).await;
            assert_eq!(result["isError"], true, "{result}");
            assert!(result["content"][0]["text"].as_str().unwrap().contains(complaint), "{result}");
        }
        host.success("create", json!({"target": NOTE, "content": "", "dryRun": true})).await;
        assert!(notes.calls.lock().unwrap().is_empty());

        let unknown = host.request("tools/call", json!({"name": "zap"})).await;
        assert_eq!(unknown["error"]["code"], -32602);
    }
}

#[tokio::test]
async fn a_subscription_ends_with_its_first_event_or_with_the_wait() {
    let notes = Notes::start().await;
    for door in DOORS {
        let mut host = notes.served.host(door).await;
        let event = host.success("subscribe", json!({"target": NOTE})).await;
        assert_eq!(event["structuredContent"]["summary"], "It changed.");
        let quiet = json!({"target": "https://alice.pod/still", "waitSeconds": 1});
        let silence = host.success("subscribe", quiet).await;
        assert_eq!(silence["structuredContent"]["summary"], "No change came within 1s.");
    }
}

#[tokio::test]
async fn a_caller_sees_only_what_it_may_use() {
    let notes = Notes::start().await;
    for door in DOORS {
        let mut stranger = notes.served.host_as(door, None).await;
        assert_eq!(names(&stranger.tools().await), ["create"], "{door:?}");
        let refused = stranger.call("read", json!({"target": NOTE})).await;
        assert_eq!(refused["structuredContent"]["error"]["code"], "denied");
        let unknown = stranger.request("tools/call", json!({"name": "zap"})).await;
        assert!(unknown["error"]["message"].as_str().unwrap().ends_with("use create"));
        assert!(!names(&notes.served.host(door).await.tools().await).contains(&"delete"));
    }
}

#[tokio::test]
async fn a_change_with_a_retry_key_runs_once_at_each_door() {
    let change = |content| json!({"target": NOTE, "content": content, "retryKey": "one"});
    for door in DOORS {
        let (notes, mut receipts) = (Notes::start().await, Vec::new());
        let mut host = notes.served.host(door).await;
        let mut trial = change("x");
        trial["dryRun"] = true.into();
        host.success("append", trial).await;
        receipts.push(host.success("append", change("x")).await["_meta"]["receipt"].take());
        let arguments = json!({"content": "x", "target": NOTE});
        let mut params =
            json!({"name": "append", "arguments": arguments, "_meta": {"retryKey": "one"}});
        let mut again = host.request("tools/call", params.clone()).await;
        receipts.push(again["result"]["_meta"]["receipt"].take());

        params["arguments"]["retryKey"] = "two".into();
        assert_eq!(host.request("tools/call", params).await["result"]["isError"], true);
        let other = host.call("append", change("y")).await;
        assert_eq!(other["structuredContent"]["error"]["code"], "conflict");
        let mut stranger = notes.served.host_as(door, None).await;
        let refused = stranger.call("create", change("x")).await;
        assert!(refused["content"][0]["text"].as_str().unwrap().contains("needs a credential"));
        assert!(receipts[0].is_string() && receipts[0] == receipts[1], "{receipts:?}");
        assert_eq!(notes.calls.lock().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn a_reply_with_response_shapes_also_comes_as_json() {
    const DOCUMENT: &str = r#"
        @prefix a2a: <https://w3id.org/jeswr/a2a#> .
        @prefix sh: <http://www.w3.org/ns/shacl#> .
        @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
        <urn:test:weigh> a a2a:ProtocolDocument ;
            a2a:requestShape <urn:test:Request> ; a2a:responseShape <urn:test:Reply> .
        <urn:test:Request> a sh:NodeShape ; sh:targetClass <urn:test:Weigh> ;
            sh:property [ sh:path <urn:test:grams> ; sh:datatype xsd:integer ; sh:maxCount 1 ] .
        <urn:test:Reply> a sh:NodeShape ; sh:targetClass <urn:test:Weight> ;
            sh:property [ sh:path <urn:test:size> ; sh:datatype xsd:integer ; sh:minCount 1 ; sh:maxCount 1 ] .
    "#;
    let protocol = PinnedProtocol::load(DOCUMENT.as_bytes(), Syntax::Turtle, &Limits::peer());
    let weigh = Capability::function(protocol.unwrap(), async |_| {
        Ok(Reply::new("Weighed.").with_property(iri("urn:test:size").unwrap(), Literal::from(7)))
    });
    let served = Served::new(|it| it.capability(weigh).policy([Rule::public(["weigh"])])).await;
    for door in DOORS {
        let mut host = served.host(door).await;
        let (tool, result) =
            (host.tool("weigh").await, host.success("weigh", json!({"grams": 1})).await);
        assert_eq!(result["structuredContent"]["json"]["size"], 7, "{result}");
        assert!(tool["outputSchema"]["properties"]["json"]["properties"]["size"].is_object());
        assert_fits(&tool, &result);
        assert_fits(&tool, &host.call("weigh", json!({"grams": "heavy"})).await);
    }
}
