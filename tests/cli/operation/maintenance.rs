//! Checking, pruning and compacting, and what a crash leaves.

use super::*;
use crate::receipts::kitchen::STALLED;

const PRUNE_ALL: &[&str] = &["ledger", "prune", "agent", "--older-than", "0s", "--format", "json"];

/// Whether any of the ledger's files holds these bytes.
fn holds(sandbox: &Sandbox, text: &[u8]) -> bool {
    let files = std::fs::read_dir(sandbox.path("agent/.state")).unwrap();
    files
        .filter_map(|file| std::fs::read(file.unwrap().path()).ok())
        .any(|bytes| bytes.windows(text.len()).any(|window| window == text))
}

#[tokio::test]
async fn pruned_text_is_gone_and_the_file_shrinks_while_the_agent_runs() {
    let kitchen = Kitchen::new().await;
    let (sandbox, server) = (&kitchen.sandbox, kitchen.serve());
    sandbox.run(&["ledger", "prune", "agent"]).exits(2).on_stderr("--older-than");
    for number in 0..20 {
        let order = format!("secret-{number}-{}", "x".repeat(1000));
        kitchen.send(&server.url, &number.to_string(), &order).await.unwrap();
    }
    let full = sandbox.run(&["ledger", "compact", "agent", "--format", "json"]).exits(0).json();
    // A target is stored as text, and a receipt as a frame that starts with Zstandard's number.
    let traces: [&[u8]; 2] = [b"order:secret", b"\x28\xB5\x2F\xFD"];
    assert_eq!(traces.map(|trace| holds(sandbox, trace)), [true; 2]);
    assert!(full["rewritten"] == true && full["removed"] == 0);
    sandbox.run(&["ledger", "prune", "agent", "--before", "2999-01"]).exits(2).on_stderr("future");

    let pruned = sandbox.run(PRUNE_ALL).exits(0).json();
    assert_eq!(pruned["removed"], 20);
    assert!(pruned["bytes"].as_u64() < full["bytes"].as_u64(), "{pruned} {full}");
    assert_eq!(traces.map(|trace| holds(sandbox, trace)), [false; 2]);
    let found = sandbox.run(&["ledger", "check", "agent", "--format", "json"]).exits(0).json();
    assert_eq!([&found["receipts"], &found["expired"]], [0, 20]);
    assert_eq!(kitchen.order(&server.url, "later").await.unwrap().outcome, "completed");
}

#[tokio::test]
async fn a_check_finds_a_receipt_that_was_removed_and_a_backup_overwrites_nothing() {
    let kitchen = Kitchen::new().await;
    let sandbox = &kitchen.sandbox;
    run_orders(&kitchen, &["a", "b"]).await;
    let backup = sandbox.run(&["ledger", "backup", "agent", "--format", "json"]).exits(0).json();
    let file = backup["file"].as_str().unwrap();
    sandbox.run(&["ledger", "backup", "agent", file]).exits(2).on_stderr("exists already");

    execute(&sqlite_url(sandbox), "DELETE FROM receipts WHERE target LIKE '%:a'").await;
    sandbox.run(&["ledger", "check", "agent"]).exits(1).on_stdout("was removed");
    sandbox.run(&["ledger", "restore", "agent", file]).exits(0);
    sandbox.run(&["ledger", "check", "agent"]).exits(0).on_stdout("2 receipts");
}

#[tokio::test]
async fn a_backup_that_is_damaged_or_another_agents_is_restored_only_by_force() {
    let (kitchen, other) = (Kitchen::new().await, Kitchen::new().await);
    let sandbox = &kitchen.sandbox;
    run_orders(&kitchen, &["a", "b"]).await;
    run_orders(&other, &["c"]).await;
    let foreign = sandbox.path("foreign.sqlite");
    other.sandbox.run(&["ledger", "backup", "agent", foreign.to_str().unwrap()]).exits(0);
    let restore = |file| sandbox.run(&["ledger", "restore", "agent", file]);
    restore("foreign.sqlite").exits(2).on_stderr("another agent's");

    let cut = "UPDATE receipts SET turtle = substr(turtle, 1, 99) WHERE target LIKE '%:a'";
    execute(&sqlite_url(sandbox), cut).await;
    sandbox.run(&["ledger", "backup", "agent", "bad.sqlite"]).exits(1).on_stdout("not intact");
    restore("bad.sqlite").exits(2).on_stderr("is not as it was signed");
    sandbox.run(&["ledger", "restore", "agent", "bad.sqlite", "--force"]).exits(0);

    // The receipt beside the damaged one can still be had.
    let export = sandbox.run(&["receipts", "export", "agent"]).exits(0).stdout;
    sandbox.run_with_stdin(&["receipts", "list", "-"], export).exits(1).on_stdout("order:b");
}

#[tokio::test]
async fn a_leaf_that_is_removed_makes_the_agent_unready_and_stops_its_next_start() {
    let kitchen = Kitchen::new().await;
    run_orders(&kitchen, &["a", "b", "c"]).await;
    let server = kitchen.serve();
    execute(&sqlite_url(&kitchen.sandbox), "DELETE FROM leaves WHERE seq = 1").await;
    assert_eq!(["/log/checkpoint", "/ready"].map(|path| status(&server, path, None)), [503; 2]);
    stop(server);
    kitchen.sandbox.run(SERVE).exits(2).on_stderr("a leaf was removed");
}

#[tokio::test]
async fn an_export_claims_no_time_that_has_yet_to_come() {
    let kitchen = Kitchen::new().await;
    run_orders(&kitchen, &["a"]).await;
    let export = kitchen.sandbox.run(&["receipts", "export", "agent", "--until", "2999-01"]);
    let verify = ["receipts", "verify", "-", "--format", "json"];
    let found = kitchen.sandbox.run_with_stdin(&verify, export.exits(0).stdout).exits(0).json();
    let until: chrono::DateTime<chrono::Utc> =
        found["filter"]["until"].as_str().unwrap().parse().unwrap();
    assert!(until <= chrono::Utc::now() && found["receipts"] == 1, "{found}");
}

#[tokio::test]
async fn a_full_disk_is_not_ready_and_can_be_exported_and_pruned() {
    let kitchen = Kitchen::new().await;
    // With the signal ignored, a write past the file size limit fails as one on a full disk does.
    let limited = |args: &[&str]| {
        let mut command = Command::new("sh");
        let script = r#"trap '' XFSZ; ulimit -f 2000; exec "$@""#;
        command.args(["-c", script, "sh", env!("CARGO_BIN_EXE_symbolon")]).args(args);
        command.current_dir(kitchen.sandbox.path(""));
        command
    };
    let server = Server::of(&mut limited(SERVE));
    let mut done = 0;
    while kitchen.order(&server.url, &done.to_string()).await.unwrap().outcome == "completed" {
        done += 1;
    }
    assert_eq!(status(&server, "/ready", None), 503);

    let run = |args| crate::support::Run::of(&mut limited(args)).exits(0);
    let export = run(&["receipts", "export", "agent"]).stdout;
    let verify = ["receipts", "verify", "-", "--format", "json"];
    let verified = kitchen.sandbox.run_with_stdin(&verify, export).exits(0).json();
    assert!(verified["receipts"].as_u64().unwrap() >= done && done > 0);

    assert!(run(PRUNE_ALL).json()["removed"].as_u64().unwrap() >= done);
    assert_eq!(kitchen.order(&server.url, "later").await.unwrap().outcome, "completed");
}

#[tokio::test]
async fn a_change_that_a_crash_cut_off_is_logged_and_counted_once() {
    let kitchen = Kitchen::new().await;
    let server = kitchen.serve();
    let url = server.url.clone();
    let crash = async {
        until(|| kitchen.runs(STALLED) == 1).await;
        drop(server);
    };
    tokio::join!(kitchen.order(&url, STALLED), crash);
    // A command settles the change first, and must leave the report to the agent.
    let receipt = kitchen.receipts().into_keys().next().unwrap();

    let server = serve_with_log(&kitchen.sandbox);
    until(|| kitchen.sandbox.read("log").contains(&receipt)).await;
    let metrics = get(&server, "/metrics", None);
    for line in [
        "symbolon_recovered_changes_total 1",
        r#"symbolon_calls_total{capability="classify",outcome="outcome-unknown"} 1"#,
    ] {
        assert!(metrics.contains(line), "{metrics}");
    }
    stop(server);
    assert!(get(&kitchen.serve(), "/metrics", None).contains("recovered_changes_total 0"));
}

#[tokio::test]
async fn a_change_whose_connection_was_refused_runs_when_it_is_retried() {
    let kitchen = Kitchen::new().await;
    let deployments = kitchen.sandbox.read("agent/deployments.ttl");
    // A socket that is bound and does not listen refuses, and no other test can take its port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let closed = socket.local_addr().unwrap().to_string();
    let (_, service) = deployments.split_once("http://127.0.0.1:").unwrap();
    let service = format!("127.0.0.1:{}", service.split_once('/').unwrap().0);
    kitchen.sandbox.edit("agent/deployments.ttl", &service, &closed);

    let server = serve_with_log(&kitchen.sandbox);
    let refused = kitchen.order(&server.url, "a").await.unwrap();
    assert_eq!(refused.outcome, "upstream-failed");
    assert!(refused.sentence.contains("same message id"), "{refused:?}");
    assert!(!refused.sentence.contains("127.0.0.1"), "{refused:?}");
    assert_eq!(kitchen.send(&server.url, "a", "other").await.unwrap().outcome, "conflict");
    stop(server);
    assert!(kitchen.sandbox.read("log").contains(&closed));

    kitchen.sandbox.write("agent/deployments.ttl", deployments);
    assert_eq!(run_orders(&kitchen, &["a", "a"]).await, ["completed", "completed"]);
    assert_eq!(kitchen.runs("a"), 1);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_stderr_fails_no_call_and_no_stop() {
    let kitchen = Kitchen::new().await;
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let server =
        Server::of(kitchen.sandbox.command(SERVE).env("SYMBOLON_LOG", "debug").stderr(full));
    assert_eq!(kitchen.order(&server.url, "a").await.unwrap().outcome, "completed");
    stop(server);
}
