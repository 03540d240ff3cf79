//! Exporting receipts, and checking them offline.

use symbolon_protocol::{Action, Intent, PinnedProtocol};
use symbolon_rdf::Syntax;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_runtime::ledger::{Entry, ReceiptFilter};
use symbolon_runtime::receipt::{
    Draft, Envelope, KeySet, Outcome, Receipt, SigningKey, Verification, export, verify,
};

use crate::ledger::support::{ALICE, KEY, Place, protocol, receipt};

/// A receipt which says that the read protocol gave this verdict on a request for `action`.
fn gated(action: Action, admitted: bool) -> Receipt {
    let iri = |iri| NamedNode::new(iri).unwrap();
    let intent =
        Intent::new(iri("urn:example:intent"), action).with_target(iri("https://pod.example/é"));
    let request = Envelope::new(intent.to_turtle(), Syntax::Turtle)
        .gated(protocol(Action::Read).hash(), admitted);
    Draft::new("urn:example:agent")
        .caller("alice")
        .request(request)
        .sign(Outcome::Completed, &KEY)
        .unwrap()
}

async fn exported(
    receipts: Vec<Receipt>,
    protocols: &[PinnedProtocol],
    sealer: &SigningKey,
) -> String {
    let place = Place::folder();
    let ledger = place.open().await;
    ledger.publish_key(KEY.public()).await.unwrap();
    for protocol in protocols {
        ledger.keep_protocol(protocol).await.unwrap();
    }
    for receipt in receipts {
        ledger.record(Entry::new(receipt, "")).await.unwrap();
    }
    let mut file = Vec::new();
    export(&ledger, &ReceiptFilter::default(), sealer, &mut file).await.unwrap();
    String::from_utf8(file).unwrap()
}

fn check(file: impl AsRef<[u8]>) -> Verification {
    verify(file.as_ref(), None).unwrap()
}

#[track_caller]
fn assert_problem(found: &Verification, text: &str) {
    let named = found.problems.iter().any(|problem| problem.message.contains(text));
    assert!(named && !found.verified, "no {text:?} in {found:?}");
}

#[tokio::test]
async fn an_export_verifies_however_it_was_saved() {
    let receipts = vec![gated(Action::Read, true), gated(Action::Delete, false)];
    let unused = protocol(Action::List);
    let file = exported(receipts, &[protocol(Action::Read), unused.clone()], &KEY).await;
    serde_json::from_str::<serde_json::Value>(&file).unwrap();
    assert!(!file.contains(&unused.hash().to_string()));

    let from_windows = format!("\u{FEFF}{file}\n").replace('\n', "\r\n");
    let utf16: Vec<u8> = from_windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [file.as_bytes(), (file.clone() + "\n").as_bytes(), from_windows.as_bytes(), &utf16]
    {
        let found = check(saved);
        assert_eq!((found.verified, found.receipts, found.verdicts), (true, 2, 2), "{found:?}");
    }
}

#[tokio::test]
async fn one_altered_character_fails_wherever_it_is() {
    let file = exported(vec![gated(Action::Read, true)], &[protocol(Action::Read)], &KEY).await;
    assert!(check(&file).verified);
    let mut random = fastrand::Rng::with_seed(7);
    for position in 0..file.len() {
        let mut altered = file.clone().into_bytes();
        altered[position] ^= 1 << random.u8(..7);
        assert!(!check(altered).verified, "byte {position} was altered unnoticed");
    }
}

#[tokio::test]
async fn white_space_is_sealed_too() {
    let file = exported(Vec::new(), &[], &KEY).await.into_bytes();
    assert!(check(&file).verified);
    for position in 0..file.len() {
        let (before, after) = file.split_at(position);
        assert!(!check(before).verified, "the file was cut at {position} unnoticed");
        for (insert, skip) in [("", 1), (" ", 0), ("\r", 0), ("\n", 0)] {
            let altered = [before, insert.as_bytes(), &after[skip..]].concat();
            assert!(!check(altered).verified, "{insert:?} at {position} went unnoticed");
        }
    }
    assert!(!check([&file[..], b" "].concat()).verified);
    assert_problem(&check([&file[..], b"\n", &file].concat()), "follows the seal");
}

#[tokio::test]
async fn a_receipt_cannot_be_removed_or_rewritten() {
    let file = exported(vec![receipt(ALICE, Outcome::Completed)], &[], &KEY).await;
    let kept: Vec<_> = file.lines().filter(|line| !line.starts_with(r#"{"receipt""#)).collect();
    assert_problem(&check(kept.join("\n")), "altered after it was sealed");
    assert_problem(&check(file.replace("alice", "carol")), "altered after it was signed");
}

#[tokio::test]
async fn a_signature_does_not_excuse_a_wrong_verdict() {
    let receipts = || vec![gated(Action::Delete, true), gated(Action::Read, false)];
    let found = check(exported(receipts(), &[protocol(Action::Read)], &KEY).await);
    assert_problem(&found, "was admitted, but the gate refuses it");
    assert_problem(&found, "was refused, but the gate admits it");
    assert_problem(&check(exported(receipts(), &[], &KEY).await), "which the export lacks");
}

#[tokio::test]
async fn a_verdict_that_may_rest_on_the_released_reading_of_json_ld_is_named_as_such() {
    let read = protocol(Action::Read);
    let scoped = r#"{"@context": {"T": {"@id": "urn:T", "@context": {}}}, "@type": "T"}"#;
    let request = Envelope::new(scoped, Syntax::JsonLd).gated(read.hash(), true);
    let receipt = Draft::new("urn:example:agent").request(request).sign(Outcome::Completed, &KEY);
    let found = check(exported(vec![receipt.unwrap()], &[read], &KEY).await);
    assert_problem(&found, "it has a scoped context, which Symbolon 0.1.0 could misread");
}

#[tokio::test]
async fn every_signer_must_be_trusted() {
    let newer = SigningKey::generate().unwrap();
    let file = exported(vec![receipt(ALICE, Outcome::Completed)], &[], &newer).await;
    let trusting = |keys: &[&SigningKey]| {
        let keys: KeySet = keys.iter().map(|key| key.public().clone()).collect();
        verify(file.as_bytes(), Some(&keys)).unwrap()
    };
    assert!(trusting(&[&KEY, &newer]).verified);
    assert_problem(
        &trusting(&[&KEY]),
        &format!("the seal is signed by the key {}", newer.public().id()),
    );
    assert_problem(
        &trusting(&[&newer]),
        &format!("{}, which is not among the trusted", KEY.public().id()),
    );
}
