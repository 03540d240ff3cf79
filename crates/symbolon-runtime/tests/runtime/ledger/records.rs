//! Receipts, retention, offers, keys and proofs.

use chrono::{TimeDelta, Utc};
use futures::TryStreamExt;
use futures::future::join_all;
use symbolon_protocol::Action;
use symbolon_runtime::ledger::{Claimed, Entry, ReceiptFilter};
use symbolon_runtime::receipt::{Draft, Outcome, Receipt, SigningKey};

use super::support::*;

on_both_databases!(
    filters_say_who_read_what_and_when,
    message_ids_outlive_retention,
    replicas_share_offers_keys_and_proofs,
);

async fn filters_say_who_read_what_and_when(place: Place) {
    let ledger = place.open().await;
    let long_target =
        format!("https://pod.example/{}", (0..2000).map(|n| n.to_string()).collect::<String>());
    let spellings = ["https://pod.example/café", "HTTPS://Pod.Example:443/%63af%c3%a9"];
    let receipts: Vec<Receipt> = (0..300)
        .map(|n| {
            let mut draft = Draft::new("urn:example:agent");
            draft.caller(["alice", "bob"][n % 2]).action(["read", "delete", "list"][n % 3]);
            draft.target(if n % 50 == 0 { &long_target } else { spellings[n % 2] });
            draft.sign(Outcome::Completed, &KEY).unwrap()
        })
        .collect();
    let writes = receipts.iter().map(|receipt| ledger.record(Entry::new(receipt.clone(), "")));
    join_all(writes).await.into_iter().for_each(Result::unwrap);

    let check = async |filter: &ReceiptFilter, wanted: &dyn Fn(usize) -> bool| {
        let found: Vec<Receipt> = ledger.receipts(filter).try_collect().await.unwrap();
        let wanted = receipts.iter().enumerate().filter(|(n, _)| wanted(*n));
        assert!(found.iter().eq(wanted.map(|(_, receipt)| receipt)), "{filter:?}");
    };
    let mut filter = ReceiptFilter::default();
    check(&filter, &|_| true).await;
    filter.target = Some("https://pod.example/caf%C3%A9".into());
    check(&filter, &|n| n % 50 != 0).await;
    filter.target = None;
    (filter.caller, filter.action) = (Some("alice".into()), Some("read".into()));
    check(&filter, &|n| n % 6 == 0).await;
    filter.target = Some(long_target.clone());
    check(&filter, &|n| n % 150 == 0).await;

    let started = |n: usize| receipts[n].summary().started;
    let mut filter = ReceiptFilter::default();
    (filter.since, filter.until) = (Some(started(100)), Some(started(200)));
    check(&filter, &|n| (started(100)..started(200)).contains(&started(n))).await;

    let iri = format!("urn:uuid:{}", receipts[7].id().to_uppercase());
    assert_eq!(ledger.receipt(&iri).await.unwrap().as_ref(), Some(&receipts[7]));
    assert_eq!(ledger.receipt("\0").await.unwrap(), None);
}

async fn message_ids_outlive_retention(place: Place) {
    let ledger = place.open().await;
    fresh(&ledger, "old").await.finish(done("old").task(head("t", "done"))).await.unwrap();
    let mut in_flight = fresh(&ledger, "in flight").await;
    in_flight.mark_sent(unknown()).await.unwrap();
    let horizon = Utc::now();
    fresh(&ledger, "new").await.finish(done("new")).await.unwrap();

    assert_eq!(ledger.prune(horizon).await.unwrap(), 1);
    assert!(matches!(retry(&ledger, "old").await, Claimed::Expired));
    assert!(matches!(retry(&ledger, "new").await, Claimed::Answered(_)));
    assert!(ledger.task(ALICE, "t").await.unwrap().is_none());
    drop(in_flight);
    assert!(matches!(retry(&ledger, "in flight").await, Claimed::OutcomeUnknown(_)));
}

async fn replicas_share_offers_keys_and_proofs(place: Place) {
    let (first, second) = (place.open().await, place.open().await);
    let offered = protocol(Action::Read);
    first.accept_offer(ALICE, &offered, "https://peer.example/read").await.unwrap();
    let offer = second.accepted_offer(ALICE, offered.hash()).await.unwrap().unwrap();
    assert_eq!(
        (offer.source.as_str(), offer.turtle),
        ("https://peer.example/read", offered.to_turtle())
    );
    assert!(second.accepted_offer(BOB, offered.hash()).await.unwrap().is_none());

    let newer = SigningKey::generate().unwrap();
    for key in [&*KEY, &newer, &newer] {
        first.publish_key(key.public()).await.unwrap();
    }
    let published = [KEY.public().clone(), newer.public().clone()].into_iter().collect();
    assert_eq!(second.public_keys().await.unwrap(), published);

    let expires = Utc::now() + TimeDelta::minutes(1);
    let uses =
        join_all([&first, &second, &first].map(|ledger| ledger.first_use("proof", expires))).await;
    assert_eq!(uses.into_iter().filter(|first| *first.as_ref().unwrap()).count(), 1);
    assert!(second.first_use("another proof", expires).await.unwrap());

    // Only a sweep makes room for a proof again, and only for one that has expired.
    assert!(first.first_use("stale", expires - TimeDelta::hours(1)).await.unwrap());
    first.retain(None);
    let swept = async { while !second.first_use("stale", expires).await.unwrap() {} };
    tokio::time::timeout(PATIENCE, swept).await.unwrap();
    assert!(!second.first_use("proof", expires).await.unwrap());
}
