//! A message id runs once.

use futures::future::join_all;
use symbolon_rdf::Digest;
use symbolon_runtime::ledger::{Claimed, OnRetry};

use super::support::*;

on_both_databases!(
    a_retry_gets_the_first_answer_after_a_restart,
    an_id_belongs_to_its_caller_and_its_content,
    of_concurrent_duplicates_one_runs,
    a_dead_owners_read_runs_again,
    a_dead_owners_change_never_runs_again,
    a_finished_change_leaves_one_receipt,
    a_dropped_claim_is_settled_as_a_dead_one,
    a_limit_is_forgotten_and_a_pod_read_runs_again,
);

async fn a_retry_gets_the_first_answer_after_a_restart(place: Place) {
    let ledger = place.open().await;
    fresh(&ledger, "m").await.finish(done("first \0 answer")).await.unwrap();
    ledger.close().await;

    let again = retry(&place.open().await, "m").await;
    assert!(matches!(again, Claimed::Answered(answer) if answer == "first \0 answer"));
}

async fn an_id_belongs_to_its_caller_and_its_content(place: Place) {
    let ledger = place.open().await;
    let (same, other) = (content(), Digest::of_bytes("other"));
    let claim = fresh(&ledger, "m").await;
    assert!(matches!(ledger.claim(ALICE, "m", &same).await, Ok(Claimed::Running(None))));
    assert!(matches!(ledger.claim(ALICE, "m", &other).await, Ok(Claimed::Conflict)));
    claim.finish(done("first")).await.unwrap();

    assert!(matches!(ledger.claim(ALICE, "m", &other).await, Ok(Claimed::Conflict)));
    for (caller, id) in [(BOB, "m"), (Some("alic"), "em"), (None, "m"), (None, "m")] {
        let Ok(Claimed::Fresh(claim)) = ledger.claim(caller, id, &same).await else {
            panic!("{caller:?} met another's message");
        };
        claim.finish(done("other")).await.unwrap();
    }
}

async fn of_concurrent_duplicates_one_runs(place: Place) {
    let replicas = join_all((0..3).map(|_| place.open())).await;
    let attempts = (0..120).map(async |attempt| {
        let id = format!("m{}", attempt / 6);
        match retry(&replicas[attempt % 3], &id).await {
            Claimed::Fresh(mut claim) => {
                claim.mark_sent(unknown()).await.unwrap();
                claim.finish(done(&id)).await.unwrap();
                1
            }
            Claimed::Answered(answer) if answer == id => 0,
            other => panic!("{id}: {other:?}"),
        }
    });
    let runs = join_all(attempts).await;
    assert!(runs.chunks(6).all(|runs| runs.iter().sum::<i32>() == 1), "{runs:?}");
    assert_eq!(outcomes(&replicas[0]).await, ["completed"; 20]);
}

async fn a_dead_owners_read_runs_again(place: Place) {
    let (first, second) = (place.open().await, place.open().await);
    let _unfinished = fresh(&first, "m").await;
    assert!(matches!(second.claim(ALICE, "m", &content()).await, Ok(Claimed::Running(None))));

    first.close().await;
    assert!(matches!(second.claim(ALICE, "m", &content()).await, Ok(Claimed::Fresh(_))));
}

async fn a_dead_owners_change_never_runs_again(place: Place) {
    let (first, second) = (place.open().await, place.open().await);
    let mut claims = [fresh(&first, "retried").await, fresh(&first, "never retried").await];
    for claim in &mut claims {
        claim.mark_sent(unknown()).await.unwrap();
    }
    assert!(matches!(second.claim(ALICE, "retried", &content()).await, Ok(Claimed::Running(_))));
    assert!(outcomes(&second).await.is_empty());

    first.close().await;
    assert_eq!(outcomes(&second).await, ["outcome-unknown"; 2]);
    for _ in 0..2 {
        let again = retry(&second, "retried").await;
        assert!(matches!(again, Claimed::OutcomeUnknown(answer) if answer == "unknown"));
    }
}

async fn a_finished_change_leaves_one_receipt(place: Place) {
    let ledger = place.open().await;
    let mut claim = fresh(&ledger, "m").await;
    claim.mark_sent(unknown()).await.unwrap();
    claim.finish(done("changed")).await.unwrap();
    ledger.close().await;
    assert_eq!(outcomes(&place.open().await).await, ["completed"]);
}

async fn a_dropped_claim_is_settled_as_a_dead_one(place: Place) {
    let (first, second) = (place.open().await, place.open().await);
    drop(fresh(&first, "read").await);
    fresh(&first, "change").await.mark_sent(unknown()).await.unwrap();

    assert!(matches!(retry(&second, "read").await, Claimed::Fresh(_)));
    assert!(matches!(retry(&second, "change").await, Claimed::OutcomeUnknown(_)));
    assert_eq!(outcomes(&second).await, ["outcome-unknown"]);
}

async fn a_limit_is_forgotten_and_a_pod_read_runs_again(place: Place) {
    let ledger = place.open().await;
    let other = Digest::of_bytes("other");
    fresh(&ledger, "limit").await.finish(done("").on_retry(OnRetry::Forget)).await.unwrap();
    fresh(&ledger, "read").await.finish(done("").on_retry(OnRetry::RunAgain)).await.unwrap();

    assert!(matches!(ledger.claim(ALICE, "limit", &other).await, Ok(Claimed::Fresh(_))));
    assert!(matches!(ledger.claim(ALICE, "read", &other).await, Ok(Claimed::Conflict)));
    assert!(matches!(retry(&ledger, "read").await, Claimed::Fresh(_)));
    assert_eq!(outcomes(&ledger).await.len(), 2);
}
