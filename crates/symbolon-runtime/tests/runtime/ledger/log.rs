//! The log of receipts, and what an export of it proves.

use chrono::Utc;
use futures::{StreamExt, stream};
use symbolon_runtime::ledger::{Entry, Ledger, Location, ReceiptFilter};
use symbolon_runtime::log::Checkpoint;
use symbolon_runtime::receipt::{
    Draft, Outcome, Receipt, SigningKey, Verification, export, verify, verify_since,
};

use super::support::*;

on_both_databases!(
    replicas_make_one_log_with_no_gap_and_no_fork,
    a_stand_in_is_a_leaf_only_once_it_stands,
    a_removed_receipt_fails_every_export_of_its_range,
    an_expired_receipt_leaves_its_leaf,
    a_filtered_export_says_so,
    a_receipt_cannot_be_hidden_from_a_filter_by_editing_its_row,
    a_log_that_was_cut_fails_against_a_kept_checkpoint,
    a_ledger_that_cannot_be_written_is_exported_whole,
);

async fn opened(place: &Place) -> Ledger {
    let ledger = place.open().await;
    ledger.publish_key(KEY.public()).await.unwrap();
    ledger
}

/// Records a call by each caller, each in a later millisecond.
async fn record(ledger: &Ledger, callers: &[&str]) -> Vec<Receipt> {
    let mut receipts = Vec::new();
    for caller in callers {
        receipts.push(receipt(Some(caller), Outcome::Completed));
        ledger.record(Entry::new(receipts.last().unwrap().clone(), "")).await.unwrap();
        tokio::time::sleep(std::time::Duration::from_millis(2)).await;
    }
    receipts
}

async fn exported(ledger: &Ledger, filter: impl FnOnce(&mut ReceiptFilter)) -> String {
    let (mut chosen, mut file) = (ReceiptFilter::default(), Vec::new());
    filter(&mut chosen);
    export(ledger, &chosen, &KEY, &mut file).await.unwrap();
    String::from_utf8(file).unwrap()
}

async fn audit(ledger: &Ledger, filter: impl FnOnce(&mut ReceiptFilter)) -> Verification {
    verify(exported(ledger, filter).await.as_bytes(), None).unwrap()
}

#[track_caller]
fn assert_fails(found: &Verification, cause: &str) {
    let is_named = found.problems.iter().any(|problem| problem.message.contains(cause));
    assert!(is_named && !found.verified && !found.complete, "no {cause:?} in {found:?}");
}

async fn replicas_make_one_log_with_no_gap_and_no_fork(place: Place) {
    // It is enough for stored subtrees of two levels.
    const CALLS: usize = 530;
    let replicas = [opened(&place).await, place.open().await];
    let keys = [KEY.clone(), SigningKey::generate().unwrap()];
    let call = async |number: usize| {
        let (receipt, other) = (receipt(ALICE, Outcome::Completed), 1 - number % 2);
        replicas[number % 2].record(Entry::new(receipt.clone(), "")).await.unwrap();
        if !number.is_multiple_of(23) {
            return None;
        }
        let proof = replicas[other].prove_inclusion(receipt.id(), receipt.hash(), &keys[other]);
        let proof = proof.await.unwrap().unwrap();
        assert!(proof.proves(&receipt.leaf()));
        assert!(proof.checkpoint().is_signed_by(keys[other].public().as_bytes()));
        Some(proof.checkpoint().clone())
    };
    let seen: Vec<_> = stream::iter(0..CALLS).map(call).buffer_unordered(16).collect().await;

    let last = replicas[0].checkpoint(&KEY).await.unwrap();
    assert_eq!(last.size(), CALLS as u64);
    for earlier in seen.iter().flatten() {
        let proof = replicas[1].prove_consistency(earlier.size(), last.size()).await.unwrap();
        assert!(last.extends(earlier, &proof.unwrap()), "{earlier}");
    }
    assert_eq!(replicas[0].prove_consistency(1, last.size() + 1).await.unwrap(), None);
    let check = replicas[0].check_log().await.unwrap();
    assert_eq!((check.leaves, check.problems), (last.size(), vec![]));

    let rewrite =
        "UPDATE leaves SET expired = 1, digest = (SELECT digest FROM leaves WHERE seq = 0)
        WHERE seq = 300";
    place.execute(rewrite).await;
    let problems = replicas[0].check_log().await.unwrap().problems;
    assert_eq!(problems[0], "leaves 256 to 511 have been rewritten");
}

async fn a_stand_in_is_a_leaf_only_once_it_stands(place: Place) {
    let (ledger, dying) = (opened(&place).await, place.open().await);
    let (mut finished, mut cut_off) = (fresh(&ledger, "a").await, fresh(&dying, "b").await);
    finished.mark_sent(unknown()).await.unwrap();
    cut_off.mark_sent(unknown()).await.unwrap();
    assert_eq!(ledger.checkpoint(&KEY).await.unwrap().size(), 0);

    finished.finish(done("changed")).await.unwrap();
    dying.close().await;
    let found = audit(&ledger, |_| ()).await;
    assert_eq!((found.complete, found.receipts, found.log.unwrap().size), (true, 2, 2));

    let mut filter = ReceiptFilter::default();
    filter.outcome = Some("outcome-unknown".into());
    assert_eq!(ledger.receipt_page(&filter, None, 10).await.unwrap().summaries.len(), 1);
}

async fn a_removed_receipt_fails_every_export_of_its_range(place: Place) {
    let ledger = opened(&place).await;
    let receipts = record(&ledger, &["alice", "bob", "alice"]).await;
    place.execute("DELETE FROM receipts WHERE caller = 'bob'").await;

    let removed = format!("receipt {} is in the log, but was removed", receipts[1].id());
    assert_fails(&audit(&ledger, |_| ()).await, &removed);
    assert_fails(&audit(&ledger, |it| it.caller = Some("alice".into())).await, &removed);
    let started = |number: usize| Some(receipts[number].summary().started);
    assert_fails(&audit(&ledger, |it| it.since = started(1)).await, &removed);
    assert!(audit(&ledger, |it| it.since = started(2)).await.complete);
    assert!(audit(&ledger, |it| it.until = started(1)).await.complete);
    let problems = ledger.check_log().await.unwrap().problems;
    assert_eq!(problems, [format!("receipt {} was removed or replaced", receipts[1].id())]);

    place.execute("DELETE FROM leaves WHERE seq = 1").await;
    let error = export(&ledger, &ReceiptFilter::default(), &KEY, Vec::new()).await.unwrap_err();
    assert!(error.to_string().contains("leaf 1 was removed from its log"), "{error}");
}

async fn an_expired_receipt_leaves_its_leaf(place: Place) {
    let ledger = opened(&place).await;
    let old = record(&ledger, &["alice", "bob"]).await;
    let horizon = Utc::now();
    record(&ledger, &["carol"]).await;
    let before = ledger.checkpoint(&KEY).await.unwrap();
    assert_eq!(ledger.prune(horizon).await.unwrap(), 2);

    assert_eq!(ledger.checkpoint(&KEY).await.unwrap(), before);
    let found = audit(&ledger, |_| ()).await;
    let log = found.log.unwrap();
    assert_eq!((found.complete, found.receipts, log.expired), (true, 1, 2));
    assert_eq!(log.latest_expired, Some(old[1].summary().started));
    let check = ledger.check_log().await.unwrap();
    assert_eq!((check.leaves, check.expired, check.problems), (3, 2, vec![]));

    let prove = async |hash| ledger.prove_inclusion(old[0].id(), hash, &KEY).await.unwrap();
    assert!(prove(old[0].hash()).await.unwrap().proves(&old[0].leaf()));
    assert_eq!(prove(old[1].hash()).await, None);
}

async fn a_filtered_export_says_so(place: Place) {
    let ledger = opened(&place).await;
    let receipts = record(&ledger, &["alice", "bob"]).await;
    let file = exported(&ledger, |it| it.caller = Some("nobody".into())).await;
    assert!(!file.contains("alice") && !file.contains(receipts[0].id()));

    let found = verify(file.as_bytes(), None).unwrap();
    assert_eq!((found.verified, found.complete, found.receipts), (true, false, 0));
    assert_eq!(found.filter.unwrap().to_string(), r#"caller "nobody""#);
    let unsaid: Vec<_> = file.lines().filter(|line| !line.contains("nobody")).collect();
    assert_fails(&verify(unsaid.join("\n").as_bytes(), None).unwrap(), "was left out");
}

async fn a_receipt_cannot_be_hidden_from_a_filter_by_editing_its_row(place: Place) {
    let ledger = opened(&place).await;
    let receipts = record(&ledger, &["alice", "bob"]).await;
    let check = async || {
        let stored = ledger.receipt(receipts[1].id()).await.unwrap().unwrap();
        let check = ledger.check_receipt(&stored).await.unwrap();
        (check.is_signed, check.leaf)
    };
    let of_bob = async || audit(&ledger, |it| it.caller = Some("bob".into())).await;
    assert_eq!(check().await, (true, Some(1)));

    place.execute("UPDATE receipts SET caller = 'carol' WHERE caller = 'bob'").await;
    assert_eq!((of_bob().await.receipts, check().await), (1, (false, Some(1))));
    place
        .execute(
            "UPDATE receipts SET turtle = (SELECT turtle FROM receipts WHERE caller = 'alice')",
        )
        .await;
    assert_fails(&of_bob().await, "was altered after it was signed");
    place
        .execute("UPDATE receipts SET hash = (SELECT hash FROM receipts WHERE caller = 'alice')")
        .await;
    assert_fails(&of_bob().await, "was removed");
    assert_eq!(check().await, (false, None));
}

async fn a_log_that_was_cut_fails_against_a_kept_checkpoint(place: Place) {
    let ledger = opened(&place).await;
    record(&ledger, &["alice", "bob"]).await;
    let kept = ledger.checkpoint(&KEY).await.unwrap();
    let since = async |kept: &Checkpoint| {
        verify_since(exported(&ledger, |_| ()).await.as_bytes(), None, Some(kept)).unwrap()
    };
    record(&ledger, &["carol"]).await;
    assert!(since(&kept).await.verified);

    place.execute("DELETE FROM leaves WHERE seq > 0").await;
    assert!(ledger.check_log().await.unwrap().problems[0].contains("has no leaf"));
    place.execute("DELETE FROM receipts WHERE caller <> 'alice'").await;
    assert_fails(&since(&kept).await, "is shorter than");
    record(&ledger, &["carol", "dave"]).await;
    assert_fails(&since(&kept).await, "has been rewritten since");
    let another = Place::folder();
    assert_fails(
        &since(&another.open().await.checkpoint(&KEY).await.unwrap()).await,
        "another log",
    );
}

async fn a_ledger_that_cannot_be_written_is_exported_whole(place: Place) {
    let (ledger, dying) = (opened(&place).await, place.open().await);
    let (forbid, unlogged) = match place.location {
        Location::Folder(_) => (
            "CREATE TRIGGER full1 BEFORE UPDATE ON receipts BEGIN SELECT RAISE(ABORT, 'full'); END;
             CREATE TRIGGER full2 BEFORE DELETE ON unindexed BEGIN SELECT RAISE(ABORT, 'full'); END",
            1,
        ),
        _ => (
            "ALTER TABLE leaves ADD CHECK (seq IS NULL);
             CREATE FUNCTION is_full() RETURNS TRIGGER LANGUAGE plpgsql AS 'BEGIN RAISE ''full''; END';
             CREATE TRIGGER full1 BEFORE UPDATE ON receipts EXECUTE FUNCTION is_full();
             CREATE TRIGGER full2 BEFORE DELETE ON unindexed EXECUTE FUNCTION is_full()",
            2,
        ),
    };
    place.execute(forbid).await;
    let mut claim = fresh(&dying, "m").await;
    claim.mark_sent(unknown()).await.unwrap();
    dying.close().await;
    record(&ledger, &["bob"]).await;
    place
        .execute("DELETE FROM receipt_keys; INSERT INTO unindexed SELECT receipt FROM leaves")
        .await;

    let found = audit(&ledger, |_| ()).await;
    assert_eq!((found.verified, found.receipts, found.log.unwrap().unlogged), (true, 2, unlogged));
    let mut filter = ReceiptFilter::default();
    filter.caller = Some("bob".into());
    assert_eq!(ledger.receipt_page(&filter, None, 10).await.unwrap().summaries.len(), 1);
}

#[tokio::test]
async fn every_policy_that_a_receipt_names_is_exported() {
    let place = Place::folder();
    let ledger = opened(&place).await;
    for (policy, is_kept) in [("[1]", true), ("[2]", true), ("[3]", false)] {
        if is_kept {
            ledger.keep_policy(policy).await.unwrap();
        }
        let mut draft = Draft::new("urn:example:agent");
        let receipt = draft.policy(&symbolon_rdf::Digest::of_bytes(policy));
        ledger
            .record(Entry::new(receipt.sign(Outcome::Completed, &KEY).unwrap(), ""))
            .await
            .unwrap();
    }
    let file = exported(&ledger, |_| ()).await;
    let mut policies = Vec::new();
    let found = symbolon_runtime::receipt::read_export(file.as_bytes(), |_, _, policy| {
        policies.push(policy.unwrap_or("none").to_owned());
    });
    assert_eq!((policies.join(" ").as_str(), found.unwrap().without_policy), ("[1] [2] none", 1));
    assert_fails(&verify(file.replace("[2]", "[4]").as_bytes(), None).unwrap(), "policy sha256:");
}
