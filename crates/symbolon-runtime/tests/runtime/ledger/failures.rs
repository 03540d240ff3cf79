//! A ledger that cannot be opened or written.

use futures::future::join_all;
use symbolon_runtime::ledger::{Claimed, Ledger, LedgerError, Location};

use super::support::*;

on_both_databases!(
    a_claim_that_was_taken_over_cannot_send,
    a_failed_write_leaves_nothing_and_fails_no_other,
    a_newer_schema_is_left_alone,
    a_ledger_that_only_reads_is_not_ready,
);

async fn a_claim_that_was_taken_over_cannot_send(place: Place) {
    let (first, second) = (place.open().await, place.open().await);
    let mut presumed_dead = fresh(&first, "m").await;
    place.execute("UPDATE messages SET runner = 1").await;
    let mut heir = fresh(&second, "m").await;

    let error = presumed_dead.mark_sent(unknown()).await.unwrap_err().to_string();
    assert_eq!(error, "the ledger cannot be written: another process has taken this message over");
    heir.mark_sent(unknown()).await.unwrap();
    heir.finish(done("the heir's")).await.unwrap();
    presumed_dead.finish(done("too late")).await.unwrap();
    assert!(
        matches!(retry(&first, "m").await, Claimed::Answered(answer) if answer == "the heir's")
    );
}

async fn a_failed_write_leaves_nothing_and_fails_no_other(place: Place) {
    let ledger = place.open().await;
    let recorded = done("recorded");
    ledger.record(recorded.clone()).await.unwrap();

    // The second of these repeats a receipt's id, which fails after its message is updated.
    let claims = join_all(["a", "b", "c"].map(|id| fresh(&ledger, id))).await;
    let entries = [done("a"), recorded.task(head("t", "done")), done("c")];
    let written =
        join_all(claims.into_iter().zip(entries).map(|(claim, entry)| claim.finish(entry))).await;
    assert!(matches!(written[..], [Ok(()), Err(LedgerError::Write(_)), Ok(())]), "{written:?}");

    assert_eq!(outcomes(&ledger).await.len(), 3);
    assert!(matches!(retry(&ledger, "b").await, Claimed::Fresh(_)));
    assert!(ledger.task(ALICE, "t").await.unwrap().is_none());
}

async fn a_ledger_that_only_reads_is_not_ready(place: Place) {
    let ledger = place.open().await;
    place.execute("ALTER TABLE proofs RENAME TO away").await;
    ledger.first_use("proof", chrono::Utc::now()).await.unwrap_err();
    ledger.ping().await.unwrap_err();
    place.execute("ALTER TABLE away RENAME TO proofs").await;
    ledger.ping().await.unwrap();
}

async fn a_newer_schema_is_left_alone(place: Place) {
    place.open().await.close().await;
    place.execute("UPDATE symbolon_migrations SET version = 99 WHERE version = 2").await;
    let error = Ledger::open(&place.location).await.unwrap_err().to_string();
    assert!(error.contains("a newer Symbolon has migrated it to version 99"), "{error}");
}

#[tokio::test]
async fn an_error_names_the_cause_and_no_password() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ledger.sqlite"), "not a database, ".repeat(99)).unwrap();
    for (location, cause) in [
        (Location::Folder(folder.path().into()), "file is not a database"),
        (Location::Postgres("mysql://me:hunter2@localhost/db".into()), "is not like postgres://"),
        (
            Location::Postgres("postgres://me:hunter2@localhost:port/db".into()),
            "is not like postgres://",
        ),
        (
            Location::Postgres("postgres://me@localhost:1/db?sslpassword=hunter2".into()),
            "does not know the parameter \"sslpassword\"",
        ),
    ] {
        let error = Ledger::open(&location).await.unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert!(!format!("{error} {error:?} {location:?}").contains("hunter2"));
    }
}

#[tokio::test]
async fn a_folder_may_have_any_name() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("100% café?mode=memory#1");
    Ledger::open(&Location::Folder(folder.clone())).await.unwrap().record(done("")).await.unwrap();
    assert!(folder.join("ledger.sqlite").metadata().unwrap().len() > 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
async fn a_replica_outlives_the_loss_of_its_connections() {
    let place = Place::postgres().await;
    let (first, neighbour) = (place.open().await, place.open().await);
    let mut claim = fresh(&first, "m").await;
    claim.mark_sent(unknown()).await.unwrap();
    place
        .execute(
            "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity
             WHERE datname = current_database() AND pid <> pg_backend_pid()",
        )
        .await;

    // One that lost its own lock too does not take the other for dead.
    assert!(matches!(neighbour.claim(ALICE, "m", &content()).await, Ok(Claimed::Running(_))));
    assert!(outcomes(&neighbour).await.is_empty());

    // To a newcomer it is dead until it has its lock again, but at no time does the change run twice.
    let second = place.open().await;
    let alive_again = async {
        loop {
            match second.claim(ALICE, "m", &content()).await.unwrap() {
                Claimed::OutcomeUnknown(_) => tokio::time::sleep(PATIENCE / 1000).await,
                other => return other,
            }
        }
    };
    assert!(matches!(tokio::time::timeout(PATIENCE, alive_again).await, Ok(Claimed::Running(_))));
    claim.finish(done("changed")).await.unwrap();
    assert!(matches!(retry(&second, "m").await, Claimed::Answered(answer) if answer == "changed"));
}
