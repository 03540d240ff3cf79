//! PostgreSQL behind a pooler, and PostgreSQL that stops answering.

use tokio::net::{TcpListener, TcpStream};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::*;
use crate::receipts::kitchen::STALLED;

/// A kitchen whose database is reached at another port.
async fn through(port: u16) -> (Kitchen, Url) {
    let kitchen = Kitchen::new().await;
    let direct: Url = kitchen.use_postgres().await.parse().unwrap();
    let mut indirect = direct.clone();
    indirect.set_port(Some(port)).unwrap();
    kitchen.sandbox.edit("agent/agent.toml", direct.as_str(), indirect.as_str());
    kitchen.sandbox.run(&["key", "new", "agent"]).exits(0);
    (kitchen, direct)
}

#[tokio::test]
#[ignore = "needs PgBouncer: .ci/peers/postgres_pooler.sh"]
async fn behind_pgbouncer_a_change_runs_once_and_a_killed_replica_is_noticed() {
    let port =
        std::env::var("SYMBOLON_TEST_PGBOUNCER").expect("SYMBOLON_TEST_PGBOUNCER is not set");
    let (kitchen, _) = through(port.parse().unwrap()).await;
    let (first, second) = (kitchen.serve(), kitchen.serve());
    let answer = kitchen.order(&first.url, "a").await.unwrap();
    assert_eq!(kitchen.order(&second.url, "a").await.unwrap(), answer);
    assert_eq!((answer.outcome.as_str(), kitchen.runs("a")), ("completed", 1));

    let url = first.url.clone();
    let crash = async {
        until(|| kitchen.runs(STALLED) == 1).await;
        drop(first);
    };
    tokio::join!(kitchen.order(&url, STALLED), crash);
    let retry = kitchen.order(&second.url, STALLED).await.unwrap();
    assert!(retry.sentence.contains("never recorded") && kitchen.runs(STALLED) == 1, "{retry:?}");
    // These sessions take over the server's connections that the killed replica had.
    kitchen.sandbox.run(&["ledger", "compact", "agent"]).exits(0);
    kitchen.sandbox.run(&["ledger", "check", "agent"]).exits(0).on_stdout("2 receipts");
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
async fn a_paused_database_makes_the_agent_unready_and_does_not_hold_up_its_stop() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (kitchen, database) = through(listener.local_addr().unwrap().port()).await;
    let (paused, address) = (CancellationToken::new(), database.socket_addrs(|| None).unwrap()[0]);
    let pause = paused.clone();
    tokio::spawn(async move {
        while let Ok((mut agent, _)) = listener.accept().await {
            let paused = paused.clone();
            tokio::spawn(async move {
                let mut database = TcpStream::connect(address).await.unwrap();
                let relay = tokio::io::copy_bidirectional(&mut agent, &mut database);
                if paused.run_until_cancelled(relay).await.is_none() {
                    std::future::pending::<()>().await;
                }
            });
        }
    });
    let server = serve_with_log(&kitchen.sandbox);
    assert_eq!(kitchen.order(&server.url, "a").await.unwrap().outcome, "completed");
    pause.cancel();
    assert_eq!([status(&server, "/ready", None), status(&server, "/metrics", None)], [503, 200]);
    stop(server);
    assert!(kitchen.sandbox.read("log").contains("did not answer while the ledger was closed"));
}

#[tokio::test]
async fn an_unknown_parameter_is_named_and_its_value_is_not() {
    let kitchen = Kitchen::new().await;
    let url = "[ledger]\nurl = \"postgres://me@127.0.0.1:1/db?sslpassword=hunter2\"";
    kitchen.sandbox.edit("agent/agent.toml", "[ledger]", url);
    let run = crate::support::Run::of(kitchen.sandbox.command(SERVE).env("SYMBOLON_LOG", "trace"));
    assert!(!run.exits(3).on_stderr("sslpassword").stderr.contains("hunter2"));
}
