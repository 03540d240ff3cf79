//! What a pod's tools have beyond others, in front of one document that counts its versions.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::{Value, json};
use symbolon_agent::{
    Attachment, Binding, Call, CallError, CallErrorKind, Provenance, Replies, Reply, Traits,
};
use symbolon_protocol::words::Names;
use symbolon_protocol::{Action, Mode, PinnedProtocol};
use symbolon_runtime::path::{Capability, Rule};
use symbolon_runtime::server::StaticToken;
use symbolon_solid::PodAction;

use super::{DOORS, Door, Host, Served};

const ROOT: &str = "https://alice.pod/";
const NOTES: &str = "https://alice.pod/notes/";
const NOTE: &str = "https://alice.pod/notes/a.txt";
const BOB: &str = "https://bob.pod/profile/card#me";

#[derive(Default)]
struct Document {
    version: Mutex<u32>,
    calls: Mutex<Vec<Call>>,
}

#[async_trait]
impl Binding for Document {
    fn check(&self, _: &Call) -> Result<(), CallError> {
        Ok(())
    }

    fn provenance(&self) -> Arc<Provenance> {
        Arc::default()
    }

    async fn call(&self, call: &Call) -> Result<Replies, CallError> {
        self.calls.lock().unwrap().push(call.clone());
        let (intent, mut version) = (call.request.intent().unwrap(), self.version.lock().unwrap());
        if call.expected_version.as_ref().is_some_and(|it| *it != version.to_string()) {
            return Err(CallError::new(CallErrorKind::Conflict, "it has changed"));
        }
        let mut reply = Reply::new("Done.");
        if *intent.action() == Action::Read {
            let is_long = intent.target().unwrap().as_str().ends_with("long.txt");
            let text = "line\n".repeat(if is_long { 97_000 } else { 1 });
            reply = reply.with_attachment(Attachment::new(text, "text/plain"));
        } else if !call.dry_run {
            *version += 1;
        }
        reply.version = Some(version.to_string());
        Ok(reply.into())
    }

    fn traits(&self) -> Traits {
        Traits::default().confined().private_reads().versioned()
    }
}

impl Document {
    fn edit(&self) {
        *self.version.lock().unwrap() += 1;
    }

    fn last(&self) -> Call {
        self.calls.lock().unwrap().pop().unwrap()
    }
}

/// Alice may do everything in the notes. Carol and anyone may read and update one of them.
async fn start() -> (Served, Arc<Document>) {
    let document = Arc::new(Document::default());
    let built_in = ["read", "list", "update", "append", "delete", "grant"];
    let further = [PodAction::MOVE, PodAction::RENAME];
    let protocols = built_in.iter().map(|it| PinnedProtocol::for_action(it.parse().unwrap()));
    let protocols = protocols.chain(further.iter().map(PodAction::protocol));
    let all = built_in.into_iter().chain(further.map(|it| it.name));
    let rules = [
        Rule::callers(["alice"], all).within([NOTES]).grant_modes([Mode::Read]),
        Rule::callers(["carol"], ["read"]).within(["https://alice.pod/diary/"]),
        Rule::public(["read", "update"]).within([NOTE]),
    ];
    let names = [("Bob", BOB), ("to do", "/notes/a.txt"), ("diary", "/diary/")].iter();
    let root = Names::new().with_root(ROOT).unwrap();
    let names = names.fold(root, |all, (name, iri)| all.with_name(name, iri).unwrap());
    let served = Served::new(|builder| {
        let builder = builder.authenticator(StaticToken::new("carol", "carol"));
        protocols.fold(builder.policy(rules).names(names), |builder, protocol| {
            builder.capability(Capability::new(protocol.unwrap(), document.clone()))
        })
    });
    (served.await, document)
}

async fn instructions(host: &mut Host) -> String {
    let hello = json!({"protocolVersion": "2025-06-18"});
    host.request("initialize", hello).await["result"]["instructions"].as_str().unwrap().to_owned()
}

async fn update(host: &mut Host, mut arguments: Value) -> Value {
    arguments["content"] = "new".into();
    arguments.as_object_mut().unwrap().entry("target").or_insert(NOTE.into());
    host.call("update", arguments).await["structuredContent"].take()
}

#[tokio::test]
async fn a_caller_is_told_the_root_its_names_and_its_own_rules() {
    let (served, _) = start().await;
    for door in DOORS {
        let mut alice = served.host(door).await;
        let told = instructions(&mut alice).await;
        let rule = format!("within {NOTES} (a grant may give Read)");
        for text in [&format!("root is {ROOT}."), &format!("Bob: {BOB}"), &rule] {
            assert!(told.contains(text), "no {text:?} in {told}");
        }
        assert!(!told.contains("diary"), "{told}");
        let delete = alice.tool("delete").await;
        let places = format!("Paths start at {ROOT}. Allowed within: {NOTES}\nPinned protocol");
        assert!(delete["description"].as_str().unwrap().contains(&places), "{delete}");
        assert_eq!(delete["inputSchema"]["properties"]["target"].get("format"), None);

        let told = instructions(&mut served.host_as(door, Some("carol")).await).await;
        assert!(told.contains("read within https://alice.pod/diary/"), "{told}");
        assert!(!told.contains("Bob") && !told.contains("delete"), "{told}");
        assert!(!instructions(&mut served.host_as(door, None).await).await.contains(ROOT));
    }
}

#[tokio::test]
async fn paths_and_names_reach_the_binding_as_iris() {
    let (served, document) = start().await;
    let sent = || document.last().request.intent().unwrap().clone();
    for door in DOORS {
        let mut host = served.host(door).await;
        for target in ["/notes/a.txt", "notes/a.txt", "To Do", NOTE] {
            host.success("read", json!({"target": target})).await;
            assert_eq!(sent().target().unwrap(), NOTE);
        }
        let grant = json!({"target": "/notes/é #1.txt", "recipient": "bob", "modes": ["Read"]});
        host.success("grant", grant).await;
        let grant = sent();
        assert_eq!(grant.target().unwrap().as_str(), format!("{NOTES}%C3%A9%20%231.txt"));
        assert_eq!(grant.recipient().unwrap(), BOB);
        for (tool, given, meant) in [
            ("move", "/notes/old/", "https://alice.pod/notes/old/"),
            ("rename", "notes/b.txt", "https://alice.pod/notes/b.txt"),
            ("rename", "b.txt", "b.txt"),
        ] {
            let parameters = json!([{"key": "destination", "value": given}]);
            host.success(tool, json!({"target": "to do", "parameters": parameters})).await;
            assert_eq!(sent().parameters()[0].value, meant);
        }
        for target in ["/notes/../x.txt", "//other.pod/x", "diary", "other.pod/notes/", ""] {
            let refusal = host.call("delete", json!({"target": target})).await;
            let said = refusal["content"][0]["text"].as_str().unwrap();
            assert!(said.contains("the known names are “Bob” “to do”."), "{said}");
        }
        assert!(document.calls.lock().unwrap().is_empty());
    }
}

#[tokio::test]
async fn a_change_requires_the_version_that_its_own_caller_read() {
    for door in DOORS {
        let (served, document) = start().await;
        let (mut alice, mut carol) =
            (served.host(door).await, served.host_as(door, Some("carol")).await);
        let read = json!({"target": "/notes/a.txt"});
        assert_eq!(alice.success("read", read.clone()).await["structuredContent"]["version"], "0");
        assert_eq!(update(&mut carol, json!({})).await["version"], "1");
        assert_eq!(document.last().expected_version, None);

        for arguments in [json!({"dryRun": true}), json!({})] {
            let error = update(&mut alice, arguments).await["error"].take();
            assert_eq!(error["code"], "conflict");
            assert!(error["message"].as_str().unwrap().contains("Read the document again"));
        }
        assert_eq!(alice.call("delete", read.clone()).await["isError"], true);
        alice.success("read", read.clone()).await;
        let first = update(&mut alice, json!({"retryKey": "k"})).await;
        assert_eq!(first["version"], "2");
        assert_eq!(update(&mut alice, json!({"retryKey": "k"})).await, first);
        assert_eq!(update(&mut alice, json!({})).await["version"], "3");

        document.edit();
        alice.success("append", json!({"target": NOTE, "content": "more"})).await;
        assert_eq!(update(&mut alice, json!({})).await["error"]["code"], "conflict");
        assert_eq!(update(&mut alice, json!({"expectedVersion": "5"})).await["version"], "6");
    }
}

#[tokio::test]
async fn anonymous_callers_over_http_share_no_versions() {
    let (served, document) = start().await;
    let mut anyone = served.host_as(Door::Http, None).await;
    anyone.success("read", json!({"target": NOTE})).await;
    assert_eq!(update(&mut anyone, json!({})).await["version"], "1");
    assert_eq!(document.last().expected_version, None);
}

#[tokio::test]
async fn a_long_note_is_cut_and_is_not_then_replaced_by_its_start() {
    let (served, _) = start().await;
    for door in DOORS {
        let (mut host, long) = (served.host(door).await, json!({"target": "/notes/long.txt"}));
        let read = host.success("read", long.clone()).await;
        assert!(read.to_string().len() < 250_000, "{} bytes", read.to_string().len());
        let error = update(&mut host, long.clone()).await["error"].take();
        assert!(error["message"].as_str().unwrap().contains("only a part"), "{error}");
        host.success("delete", long).await;
    }
}
