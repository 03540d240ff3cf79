//! What a receipt says.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ed25519_dalek::{Signature, VerifyingKey};
use symbolon_agent::{Lineage, Reply};
use symbolon_rdf::vocab::prov;
use symbolon_rdf::{Digest, Limits, Reader, Syntax};
use symbolon_runtime::receipt::{Draft, Envelope, Outcome};

use crate::ledger::support::KEY;

const HOSTILE: &str = "\"] --> x[\"<script>`a`</script>\nclick n1 \u{1b}[2J\0 %%{init}%% \\ '''\r";

#[test]
fn every_fact_is_read_back_from_the_signed_graph() {
    let [protocol, policy, sent, returned] = ["a", "b", "c", "d"].map(Digest::of_bytes);
    let request =
        Envelope::new(HOSTILE, Syntax::Turtle).gated(&protocol, true).gated(&policy, false);
    let reply = Envelope::new([0xFF, 0xFE, 0], Syntax::JsonLd);
    let mut lineage = Lineage::start();
    lineage.succeed(&Reply::new("Done."));
    let mut draft = Draft::new("urn:example:agent");
    draft
        .caller("mallory")
        .caller("alice")
        .message_id("m")
        .task("t")
        .words(HOSTILE, Some("a model"));
    draft.action("read").target("https://pod.example/a").capability("urn:example:read").dry_run();
    draft.protocol(&protocol).policy(&policy).request_attachment(&sent).reply_attachment(&returned);
    draft.request(request.clone()).reply(reply.clone()).lineage(&lineage);
    let outcome = Outcome::Error { code: "denied".into(), message: "No.".into() };
    let receipt = draft.sign(outcome, &KEY).unwrap();

    let details = receipt.details().unwrap();
    assert_eq!((&details.request, &details.reply), (&Some(request), &Some(reply)));
    assert_eq!(&details.summary, receipt.summary());
    let found = serde_json::to_value(&details).unwrap();
    let expected = serde_json::json!({
        "id": draft.id(), "caller": "alice", "messageId": "m", "task": "t", "words": HOSTILE,
        "translatedBy": "a model", "action": "read", "target": "https://pod.example/a",
        "capability": "urn:example:read", "dryRun": true, "protocolHash": protocol,
        "policyHash": policy, "requestAttachment": sent, "replyAttachment": returned,
        "outcome": "denied", "error": "No.", "agent": "urn:example:agent",
        "execution": lineage.execution().as_str(), "keyId": KEY.public().id(),
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&found[name], value, "{name}");
    }

    let limits = Limits::local();
    let graph = Reader::data(&limits).graph(receipt.turtle().as_bytes(), Syntax::Turtle).unwrap();
    assert_eq!(graph.objects_of(&lineage.execution(), prov::GENERATED).count(), 1);
    let hash = Digest::of_graph(&graph, &limits).unwrap().to_string();
    let signature = BASE64_URL_SAFE_NO_PAD.decode(receipt.signature()).unwrap();
    let key = VerifyingKey::from_bytes(KEY.public().as_bytes()).unwrap();
    key.verify_strict(hash.as_bytes(), &Signature::from_slice(&signature).unwrap()).unwrap();
}

#[test]
fn what_is_withheld_or_too_large_leaves_only_its_digest() {
    let huge = "é".repeat(1 << 20);
    let mut draft = Draft::new("urn:example:agent");
    draft.words(&huge, None).request(Envelope::new(huge.as_str(), Syntax::Turtle));
    draft.reply(Envelope::new("a private listing", Syntax::Turtle).withheld());
    let receipt = draft.sign(Outcome::Completed, &KEY).unwrap();

    assert!(receipt.turtle().len() < 8192 && !receipt.turtle().contains("private"));
    assert_eq!(receipt.turtle().matches(&Digest::of_bytes(&huge).to_string()).count(), 2);
    assert!(receipt.turtle().contains(&Digest::of_bytes("a private listing").to_string()));
}

#[test]
fn a_peers_text_stays_inside_its_label() {
    let diagram = |text: &str| {
        let mut draft = Draft::new("urn:example:agent");
        draft.caller(text).words(text, Some(text)).action(text).target(text);
        let outcome = Outcome::Error { code: "denied".into(), message: text.into() };
        draft.sign(outcome, &KEY).unwrap().to_mermaid().unwrap()
    };
    let syntax = |diagram: String| diagram.split('"').step_by(2).collect::<String>();
    assert_eq!(syntax(diagram(HOSTILE)), syntax(diagram("plain")));

    let labels: String = diagram(HOSTILE).split('"').skip(1).step_by(2).collect();
    assert!(labels.contains("#60;script#62;"));
    assert!(diagram("1. https://www.example.org").contains("#49;. https#58;//www#46;example.org"));
    assert!(!labels.replace("<br>", "").contains(['<', '`', '%', '\n', '\u{1b}']), "{labels}");
}

#[test]
fn a_dry_run_does_not_read_as_completed() {
    let receipt = Draft::new("urn:example:agent").dry_run().sign(Outcome::Completed, &KEY).unwrap();
    assert_eq!(receipt.summary().outcome, "dry-run");
    assert_eq!(&receipt.details().unwrap().summary, receipt.summary());
}
