//! The log as a caller, an auditor and another implementation see it.

use std::process::Command;
use std::sync::{Arc, Mutex};

use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use sqlx::{Connection, Executor, SqliteConnection};

use super::kitchen::Kitchen;
use crate::ask::mock::{Mock, fetch};
use crate::support::{Run, Sandbox, Server};

const CARD: &str = "/.well-known/agent-card.json";

fn served() -> (Sandbox, Server) {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "agent"]).exits(0);
    let server = sandbox.start(super::kitchen::SERVE);
    (sandbox, server)
}

fn ask(sandbox: &Sandbox, url: &str, flags: &[&str]) -> Run {
    sandbox.run(&[&["ask", "classify pizza:Margherita", "--agent", url], flags].concat())
}

/// Runs SQL behind the agent's back.
fn tamper(sandbox: &Sandbox, sql: &'static str) {
    let url = format!("sqlite:{}", sandbox.path("agent/.state/ledger.sqlite").display());
    let run = async { SqliteConnection::connect(&url).await?.execute(sql).await };
    tokio::runtime::Runtime::new().unwrap().block_on(run).unwrap();
}

fn count(sandbox: &Sandbox) -> usize {
    let list = sandbox.run(&["receipts", "list", "agent", "--format", "json"]).exits(0);
    list.json().as_array().unwrap().len()
}

#[test]
fn ask_notices_a_log_that_was_cut_rewritten_or_replaced() {
    let (sandbox, server) = served();
    let refused = |cause: &str| {
        let before = count(&sandbox);
        ask(&sandbox, &server.url, &[]).exits(1).on_stderr(cause).on_stderr("add --forget");
        assert_eq!(count(&sandbox), before);
    };
    ask(&sandbox, &server.url, &[]).exits(0);
    ask(&sandbox, &server.url, &[]).exits(0);
    tamper(
        &sandbox,
        "DELETE FROM receipts WHERE id = (SELECT receipt FROM leaves WHERE seq = 1);
         DELETE FROM leaves WHERE seq = 1",
    );
    refused("has shrunk to a size of 1");
    for _ in 0..2 {
        ask(&Sandbox::new(), &server.url, &[]).exits(0);
        refused("has been rewritten");
    }
    ask(&sandbox, &server.url, &["--forget"]).exits(0);
    ask(&sandbox, &server.url, &[]).exits(0);
    tamper(&sandbox, "UPDATE log SET origin = 'another'");
    refused("has been started afresh");
}

#[test]
fn ask_follows_a_log_across_a_new_key_and_notices_when_it_is_hidden() {
    let (sandbox, first) = served();
    let card_of = |server: &Server| -> Value {
        serde_json::from_slice(fetch(&format!("{}{CARD}", server.url), &[]).body()).unwrap()
    };
    // The caller knows the agent by this address, whichever server is behind it.
    let card = Arc::new(Mutex::new(card_of(&first)));
    let shown = card.clone();
    let show = move || std::future::ready(Json(shown.lock().unwrap().clone()));
    let address = Mock::start(|_| Router::new().route(CARD, get(show)));
    let ask = |server: &Server| ask(&sandbox, &address.url, &["--allow-origin", &server.url]);
    assert!(!ask(&first).exits(0).stderr.contains("checkpoint"));

    sandbox.run(&["key", "new", "agent"]).exits(0);
    let second = sandbox.start(super::kitchen::SERVE);
    *card.lock().unwrap() = card_of(&second);
    assert!(!ask(&second).exits(0).stderr.contains("checkpoint"));

    tamper(&sandbox, "DROP TABLE log");
    ask(&second).exits(3).on_stderr("cannot check the agent's log");
    let as_json = ["--allow-origin", &second.url, "--format", "json"];
    assert_eq!(self::ask(&sandbox, &address.url, &as_json).json()["error"]["ran"], "unknown");
    card.lock().unwrap()["capabilities"]["extensions"][0]["params"]["log"] = false.into();
    ask(&second).exits(1).on_stderr("is gone from its card");
    assert_eq!(count(&sandbox), 2);
}

#[test]
fn an_auditor_works_from_the_export_alone() {
    let (sandbox, server) = served();
    let asked = ask(&sandbox, &server.url, &["--message-id", "m", "--format", "json"]).exits(0);
    let id = asked.json()["receipt"].as_str().unwrap().to_owned();
    sandbox.write("kept", fetch(&format!("{}/log/checkpoint", server.url), &[]).body());
    sandbox.run(&["ask", "--local", "agent", "classify pizza:Hot", "--dry-run"]).exits(0);
    let receipts = |args: &[&str]| sandbox.run(&[&["receipts"], args].concat());
    sandbox.write("all.json", receipts(&["export", "agent"]).exits(0).stdout);
    sandbox.write("none.json", receipts(&["export", "agent", "--caller", "nobody"]).stdout);

    for (args, lines) in [
        (&["list"][..], 2),
        (&["list", "--message-id", "m"], 1),
        (&["list", "--outcome", "dry-run"], 1),
        (&["list", "--outcome", "denied"], 0),
        (&["list", "--within", "https://pod.example/"], 0),
    ] {
        let from = |source| receipts(&[args, &[source]].concat()).exits(0).stdout;
        assert_eq!((from("all.json"), from("agent").lines().count()), (from("agent"), lines));
    }
    receipts(&["list", "all.json", "--outcome", "deny"]).exits(2).on_stderr("such as denied");
    receipts(&["list", "kept"]).exits(2).on_stderr("is not an agent's folder");
    let show = |source, format| receipts(&["show", source, &id, "--format", format]).exits(0);
    assert_eq!(show("all.json", "json").json(), show("agent", "json").json());
    assert_eq!(show("all.json", "json").json()["policy"][0]["public"], true);
    show("all.json", "text").on_stdout("Allowed by rule 1 {");

    receipts(&["verify", "all.json", "--checkpoint", "kept"])
        .exits(0)
        .on_stdout("Complete: it accounts for the log's 2 receipts.");
    receipts(&["verify", "none.json"]).exits(0).on_stdout(r#"Filtered (caller "nobody"): 2 of"#);
    receipts(&["show", "none.json", &id]).exits(1).on_stderr("The export was filtered");

    tamper(&sandbox, "DELETE FROM receipts WHERE outcome = 'dry-run'");
    sandbox.write("cut.json", receipts(&["export", "agent"]).exits(0).stdout);
    receipts(&["verify", "cut.json"]).exits(1).on_stdout("was removed from the ledger");
    receipts(&["list", "cut.json"]).exits(1).on_stdout(&id).on_stderr("does not verify");
}

#[tokio::test]
#[ignore = "needs Go's sumdb: .ci/peers/tlog.sh"]
async fn go_accepts_our_checkpoints_and_proofs_and_no_altered_one() {
    let kitchen = Kitchen::new().await;
    let server = kitchen.serve();
    let get = async |path: &str| kitchen.get(&server.url, path).await.unwrap();
    let (mut checkpoints, mut ids) = (vec![get("log/checkpoint").await], Vec::new());
    // The log passes the size from which its subtrees are stored.
    for order in 0..270 {
        let answer = kitchen.order(&server.url, &order.to_string()).await.unwrap();
        if order < 9 || order % 17 == 0 {
            checkpoints.push(get("log/checkpoint").await);
            ids.push(answer.receipt.unwrap());
        }
    }
    let last = get("log/checkpoint").await;
    let (mut consistency, mut inclusion) = (Vec::new(), Vec::new());
    for old in &checkpoints {
        let proof = get(&format!("log/consistency/{}/270", old.lines().nth(1).unwrap())).await;
        consistency.push(json!({ "old": old, "new": last, "proof": proof }));
    }
    for id in ids {
        let receipt: Value = serde_json::from_str(&get(&format!("receipts/{id}")).await).unwrap();
        let proof = get(&format!("receipts/{id}/proof")).await;
        inclusion.push(json!({ "receipt": receipt, "proof": proof }));
    }
    let keys: Value = serde_json::from_str(&get(".well-known/jwks.json").await).unwrap();
    let input =
        json!({ "key": keys["keys"][0]["x"], "consistency": consistency, "inclusion": inclusion });

    let check = |input: &Value| {
        kitchen.sandbox.write("proofs.json", input.to_string());
        let checker = std::env::var("SYMBOLON_TLOG").expect("SYMBOLON_TLOG is not set");
        Run::of(Command::new(checker).arg(kitchen.sandbox.path("proofs.json")))
    };
    check(&input).exits(0).on_stdout("25 consistency proofs and 24 inclusion proofs hold");
    for (list, field) in [("consistency", "old"), ("inclusion", "receipt")] {
        let mut altered = input.clone();
        altered[list][5][field] = input[list][6][field].clone();
        check(&altered).exits(1).on_stderr("invalid transparency proof");
    }
    let mut unsigned = input.clone();
    unsigned["consistency"][5]["new"] = last.replace("\n270\n", "\n271\n").into();
    check(&unsigned).exits(1).on_stderr("invalid signature");
}
