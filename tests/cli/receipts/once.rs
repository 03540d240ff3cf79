//! Nothing runs twice and nothing goes unrecorded, counted at the service.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};
use symbolon_runtime::log::Checkpoint;

use super::kitchen::{Answer, Kitchen, STALLED};
use crate::support::Server;

async fn until(condition: impl Fn() -> bool) {
    let wait = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.unwrap();
}

/// Starts two agents at once, and sends each order to both, and to one of them twice.
async fn duplicate(kitchen: &Kitchen, orders: usize) {
    let replicas = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| kitchen.serve())).map(|start| start.join().unwrap())
    });
    let duplicates = async |number: usize| {
        let order = number.to_string();
        let sends = [0, 1, number % 2].map(|replica| kitchen.order(&replicas[replica].url, &order));
        let answers: Vec<Answer> = join_all(sends).await.into_iter().map(Option::unwrap).collect();
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:?}");
        assert_eq!((answers[0].outcome.as_str(), kitchen.runs(&order)), ("completed", 1));
        kitchen.prove(&replicas[number % 2].url, &answers[0]).await.unwrap()
    };
    let seen: Vec<_> = stream::iter(0..orders).map(duplicates).buffer_unordered(8).collect().await;
    assert_eq!(kitchen.receipts().len(), orders);

    let reused = kitchen.send(&replicas[1].url, "0", "another").await.unwrap();
    assert_eq!((reused.outcome.as_str(), kitchen.runs("another")), ("conflict", 0));
    assert_verifies(kitchen, orders + 1);
    assert_no_fork(kitchen, &replicas[0], &seen).await;
}

/// Today's log starts with each log that any process has signed.
async fn assert_no_fork(kitchen: &Kitchen, server: &Server, seen: &[Checkpoint]) {
    let get = async |path: &str| kitchen.get(&server.url, path).await.unwrap();
    let last: Checkpoint = get("log/checkpoint").await.parse().unwrap();
    assert!(!seen.is_empty());
    for earlier in seen {
        let proof = get(&format!("log/consistency/{}/{}", earlier.size(), last.size())).await;
        assert!(last.extends(earlier, &proof.parse().unwrap()), "{earlier}");
    }
}

fn assert_verifies(kitchen: &Kitchen, receipts: usize) {
    let export = kitchen.sandbox.run(&["receipts", "export", "agent"]).exits(0).stdout;
    let found =
        kitchen.sandbox.run_with_stdin(&["receipts", "verify", "-", "--format", "json"], export);
    let found = found.exits(0).json();
    // With as many leaves as receipts, the log has no gap and nothing twice.
    assert_eq!(
        [&found["receipts"], &found["log"]["size"]],
        [receipts; 2].map(Value::from).each_ref()
    );
    assert_eq!(found["complete"], true);
}

/// Kills the agent again and again, each time with orders in flight, and then retries every order.
async fn kill_under_load(kitchen: &Kitchen, kills: usize) {
    let first_answers = RefCell::new(BTreeMap::new());
    let seen = RefCell::new(Vec::new());
    for round in 0..kills {
        let server = kitchen.serve();
        let url = server.url.clone();
        let order = async |order: String| {
            let answer = kitchen.order(&url, &order).await;
            if let Some(answer) = &answer {
                let checkpoint = kitchen.prove(&url, answer).await;
                seen.borrow_mut().extend(checkpoint);
            }
            first_answers.borrow_mut().insert(order, answer.clone());
            answer.is_some()
        };
        let load = (0..8).map(async |worker| {
            let mut number = 0;
            while order(format!("{round}-{worker}-{number}")).await {
                number += 1;
            }
        });
        let stalled = format!("{STALLED}-{round}");
        let enough = first_answers.borrow().len() + 10 + round;
        let kill = async {
            until(|| kitchen.runs(&stalled) == 1 && first_answers.borrow().len() >= enough).await;
            // Dropping a server sends SIGKILL.
            drop(server);
        };
        tokio::join!(join_all(load), order(stalled.clone()), kill);
    }

    let server = kitchen.serve();
    let first_answers = first_answers.into_inner();
    let before_retries = kitchen.receipts();
    for (order, first) in &first_answers {
        let recorded = before_retries.values().any(|(recorded, _)| recorded == order);
        assert!(recorded || kitchen.runs(order) == 0, "{order} ran and has no receipt");

        let retry = kitchen.order(&server.url, order).await.unwrap();
        if let Some(first) = first {
            assert_eq!((first, first.outcome.as_str()), (&retry, "completed"), "{order}");
            assert_eq!(
                before_retries[first.receipt.as_ref().unwrap()],
                (order.clone(), "completed".into())
            );
        }
        match (retry.outcome.as_str(), kitchen.runs(order)) {
            ("completed", 1) => assert!(!order.starts_with(STALLED)),
            ("outcome-unknown", 0 | 1) => {}
            other => panic!("{order}: {other:?}"),
        }
    }
    assert_verifies(kitchen, first_answers.len());
    assert_no_fork(kitchen, &server, &seen.into_inner()).await;
}

async fn on_postgres() -> (Kitchen, String) {
    let kitchen = Kitchen::new().await;
    let database = kitchen.use_postgres().await;
    kitchen
        .sandbox
        .run(super::kitchen::SERVE)
        .exits(2)
        .on_stderr("every replica must be given a copy");
    kitchen.sandbox.run(&["key", "new", "agent"]).exits(0);
    (kitchen, database)
}

#[tokio::test]
async fn two_agents_in_one_folder_run_each_change_once() {
    duplicate(&Kitchen::new().await, 20).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
async fn two_replicas_run_200_duplicated_changes_once_each() {
    duplicate(&on_postgres().await.0, 200).await;
}

#[tokio::test]
async fn a_kill_loses_no_receipt_and_repeats_no_change() {
    kill_under_load(&Kitchen::new().await, 1).await;
}

#[tokio::test]
#[ignore = "slow"]
async fn twenty_kills_on_sqlite() {
    kill_under_load(&Kitchen::new().await, 20).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
async fn twenty_kills_on_postgres() {
    kill_under_load(&on_postgres().await.0, 20).await;
}

#[tokio::test]
async fn a_change_that_times_out_is_never_sent_again() {
    let kitchen = Kitchen::new().await;
    kitchen.sandbox.edit("agent/agent.toml", "60s", "2s");
    let server = kitchen.serve();
    let first = kitchen.order(&server.url, STALLED).await.unwrap();
    assert_eq!(first.outcome, "outcome-unknown");
    assert_eq!(kitchen.order(&server.url, STALLED).await.unwrap(), first);
    assert_eq!((kitchen.runs(STALLED), kitchen.receipts().len()), (1, 1));
}

#[tokio::test]
async fn a_change_past_retention_is_still_not_run_again() {
    let kitchen = Kitchen::new().await;
    kitchen.sandbox.edit("agent/agent.toml", "[ledger]", "[ledger]\nretention = \"1s\"");
    let server = kitchen.serve();
    assert_eq!(kitchen.order(&server.url, "a").await.unwrap().outcome, "completed");
    until(|| kitchen.receipts().is_empty()).await;
    let retry = kitchen.order(&server.url, "a").await.unwrap();
    assert_eq!((retry.outcome.as_str(), kitchen.runs("a")), ("conflict", 1));
}

#[cfg(unix)]
#[tokio::test]
async fn with_the_disk_full_nothing_runs_unrecorded() {
    let kitchen = Kitchen::new().await;
    // With the signal ignored, a write past the file size limit fails as one on a full disk does.
    let mut limited = std::process::Command::new("sh");
    limited.args([
        "-c",
        r#"trap '' XFSZ; ulimit -f 1500; exec "$@""#,
        "sh",
        env!("CARGO_BIN_EXE_symbolon"),
    ]);
    let server =
        Server::of(limited.args(super::kitchen::SERVE).current_dir(kitchen.sandbox.path("")));

    let mut answers = Vec::new();
    for order in (0..40).map(|number| number.to_string()) {
        answers.push((kitchen.order(&server.url, &order).await.unwrap(), order));
    }
    let (last, order) = answers.last().unwrap();
    assert!(last.sentence.contains("ledger"), "{last:?}");
    assert_eq!((answers[0].0.outcome.as_str(), kitchen.runs(order)), ("completed", 0));
    drop(server);

    let receipts = kitchen.receipts();
    for (answer, order) in &answers {
        let recorded = receipts.values().any(|(recorded, _)| recorded == order);
        assert!(recorded || kitchen.runs(order) == 0, "{order} ran and has no receipt");
        assert!(answer.receipt.as_ref().is_none_or(|id| receipts.contains_key(id)), "{answer:?}");
    }
    assert_eq!(kitchen.order(&kitchen.serve().url, order).await.unwrap().outcome, "completed");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
async fn with_the_database_down_nothing_runs() {
    let (kitchen, database) = on_postgres().await;
    let server = kitchen.serve();
    let (_, name) = database.rsplit_once('/').unwrap();
    let mut admin =
        PgConnection::connect(&std::env::var("SYMBOLON_TEST_POSTGRES").unwrap()).await.unwrap();
    let allow =
        |allowed| AssertSqlSafe(format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {allowed}"));
    admin.execute(allow(false)).await.unwrap();
    let disconnect =
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = $1";
    admin.execute(sqlx::query(disconnect).bind(name)).await.unwrap();

    let refused = kitchen.order(&server.url, "a").await.unwrap();
    assert!(refused.sentence.contains("ledger"), "{refused:?}");
    assert_eq!((refused.receipt, kitchen.runs("a")), (None, 0));

    admin.execute(allow(true)).await.unwrap();
    assert_eq!(kitchen.order(&server.url, "a").await.unwrap().outcome, "completed");
}
