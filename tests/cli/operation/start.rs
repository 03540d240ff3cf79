//! A ledger or a key that is lost stops the start.

use std::fs;

use super::*;

const ASK: &[&str] = &["ask", "--local", "agent", "classify urn:example:order:a"];

#[tokio::test]
async fn a_lost_ledger_stops_every_start_until_it_is_restored() {
    let kitchen = Kitchen::new().await;
    let sandbox = &kitchen.sandbox;
    run_orders(&kitchen, &["a"]).await;
    sandbox.run(&["ledger", "backup", "agent", "backup"]).exits(0);
    for harm in ["deleted", "emptied", "overwritten", "corrupted", "unversioned", "cleared"] {
        match harm {
            "deleted" => fs::remove_file(sandbox.path(LEDGER)).unwrap(),
            "emptied" => drop(sandbox.write(LEDGER, "")),
            "overwritten" => drop(sandbox.write(LEDGER, "not a database, ".repeat(99))),
            "corrupted" => corrupt_a_page(sandbox).await,
            "unversioned" => execute(&sqlite_url(sandbox), "DELETE FROM symbolon_migrations").await,
            _ => {
                execute(&sqlite_url(sandbox), "DELETE FROM messages; DELETE FROM public_keys").await
            }
        }
        for start in [SERVE, ASK, SERVE] {
            sandbox.run(start).exits(2).on_stderr("ledger restore").on_stderr("ledger reset");
        }
        let found = sandbox.run(&["ledger", "check", "agent", "--format", "json"]).exits(1).json();
        assert_eq!(found["intact"], false, "{harm}");
        sandbox.run(&["ledger", "restore", "agent", "backup"]).exits(0);
    }

    let server = serve_with_log(sandbox);
    assert_eq!(kitchen.order(&server.url, "a").await.unwrap().outcome, "completed");
    assert_eq!(kitchen.runs("a"), 1);
    sandbox.run(&["ledger", "restore", "agent", "backup"]).exits(2).on_stderr("stop it first");
    stop(server);
    assert!(sandbox.read("log").contains("the ledger is a backup of"));
    sandbox.run(&["ledger", "restore", "agent", "agent/agent.toml"]).exits(2);
    sandbox.run(&["ledger", "check", "agent"]).exits(0).on_stdout("1 receipts");
}

#[tokio::test]
async fn a_reset_starts_afresh_and_keeps_the_old_ledger() {
    let kitchen = Kitchen::new().await;
    run_orders(&kitchen, &["a"]).await;
    let old = fs::read(kitchen.sandbox.path(LEDGER)).unwrap();
    let reset = kitchen.sandbox.run(&["ledger", "reset", "agent", "--format", "json"]).exits(0);
    let moved_to = kitchen.sandbox.path(reset.json()["movedTo"].as_str().unwrap());
    assert!(fs::read(moved_to.join("ledger.sqlite")).unwrap() == old);
    assert_eq!(run_orders(&kitchen, &["a"]).await, ["completed"]);
    assert_eq!(kitchen.runs("a"), 2);
}

#[tokio::test]
async fn a_lost_key_stops_the_start_until_a_new_one_is_asked_for() {
    let kitchen = Kitchen::new().await;
    let sandbox = &kitchen.sandbox;
    run_orders(&kitchen, &["a"]).await;
    // Release 0.1.0 left no mark of its starts.
    fs::remove_dir_all(sandbox.path("agent/.state/started")).unwrap();
    sandbox.write(KEY, "").run(SERVE).exits(2).on_stderr("remove the file");
    fs::remove_file(sandbox.path(KEY)).unwrap();
    sandbox.run(SERVE).exits(2).on_stderr("Restore the key").on_stderr("key new");
    assert!(!sandbox.path(KEY).exists());

    sandbox.run(&["key", "new", "agent"]).exits(0);
    assert_eq!(run_orders(&kitchen, &["a"]).await, ["completed"]);
    assert_eq!(kitchen.runs("a"), 1);
}

#[tokio::test]
async fn what_comes_before_a_first_start_is_no_damage() {
    let kitchen = Kitchen::new().await;
    for command in [["key", "new"], ["token", "list"], ["receipts", "list"], ["ledger", "check"]] {
        kitchen.sandbox.run(&[command[0], command[1], "agent"]).exits(0);
    }
    assert_eq!(run_orders(&kitchen, &["a"]).await, ["completed"]);
}

#[tokio::test]
async fn with_must_exist_even_a_deleted_state_folder_stops_the_start() {
    let kitchen = Kitchen::new().await;
    run_orders(&kitchen, &[]).await;
    kitchen.sandbox.edit("agent/agent.toml", "[ledger]", "[ledger]\nmust_exist = true");
    run_orders(&kitchen, &[]).await;
    fs::remove_dir_all(kitchen.sandbox.path("agent/.state")).unwrap();
    kitchen.sandbox.run(SERVE).exits(2).on_stderr("must_exist");
}

#[tokio::test]
async fn a_ledger_that_is_harmed_under_a_running_agent_makes_it_unready() {
    for is_deleted in [true, false] {
        let kitchen = Kitchen::new().await;
        let server = kitchen.serve();
        assert_eq!(status(&server, "/ready", None), 200);
        if is_deleted {
            fs::remove_file(kitchen.sandbox.path(LEDGER)).unwrap();
        } else {
            // This empties the write-ahead log, and makes the agent read its pages again.
            kitchen.sandbox.run(&["ledger", "compact", "agent"]).exits(0);
            corrupt_a_page(&kitchen.sandbox).await;
        }
        let refused = kitchen.order(&server.url, "a").await.unwrap();
        assert!(refused.sentence.contains("damaged"), "{refused:?}");
        assert_eq!((status(&server, "/ready", None), kitchen.runs("a")), (503, 0));
        assert_eq!(status(&server, "/health", None), 200);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
async fn an_emptied_database_stops_a_replica() {
    let kitchen = Kitchen::new().await;
    let database = kitchen.use_postgres().await;
    kitchen.sandbox.run(&["key", "new", "agent"]).exits(0);
    run_orders(&kitchen, &["a"]).await;
    kitchen.sandbox.run(&["ledger", "backup", "agent", "dump"]).exits(0);
    let empty = "DROP SCHEMA public CASCADE; CREATE SCHEMA public";
    execute(&database, empty).await;
    kitchen.sandbox.run(SERVE).exits(2).on_stderr("pg_restore").on_stderr("ledger reset");

    let mut restore = Command::new("pg_restore");
    restore
        .args(["--clean", "--if-exists", "--dbname", &database])
        .arg(kitchen.sandbox.path("dump"));
    assert!(restore.status().unwrap().success());
    assert_eq!(run_orders(&kitchen, &["a"]).await, ["completed"]);
    assert_eq!(kitchen.runs("a"), 1);

    execute(&database, empty).await;
    kitchen.sandbox.run(&["ledger", "reset", "agent"]).exits(0);
    assert_eq!(run_orders(&kitchen, &["b"]).await, ["completed"]);
}
