//! `approvals` and `ask`.

use std::process::{Command, Stdio};

use super::*;

#[test]
fn a_decision_leads_to_the_call_whether_or_not_a_server_runs() {
    let shop = Shop::new();
    shop.ask(None, 100).exits(0);
    let id = shop.waiting(None, 500);
    assert_eq!((shop.waiting(None, 500), &shop.list(&[])[0]["id"]), (id.clone(), &json!(id)));
    let shown = shop.approvals("show", &[&id]).exits(0);
    shown.on_stdout("bot asks to use refund with amount 500.").on_stdout("/refunds");
    shop.approvals("approve", &[&id]).exits(0).on_stdout("Outcome: completed");
    assert_eq!(shop.refunds(), [100, 500]);
    shop.approvals("approve", &[&id]).exits(1).on_stderr("it is approved");

    let server = shop.serve();
    let collected = shop.ask(Some(&server), 500).exits(0).json();
    assert_eq!(shop.receipt(&collected["receipt"])["approvedBy"], "local");
    shop.approvals("approve", &[&shop.waiting(Some(&server), 600)]).exits(0);
    let denied = shop.waiting(Some(&server), 700);
    shop.approvals("deny", &[&denied, "--reason", "no receipt"]).exits(0);
    shop.ask(Some(&server), 700).exits(1).on_stdout("no receipt");
    shop.approvals("approve", &[&denied]).exits(1);
    shop.approvals("show", &["nothing"]).exits(1);
    assert_eq!(shop.refunds(), [100, 500, 600]);
    assert_eq!((shop.list(&[]).len(), shop.list(&["--decided"]).len()), (0, 3));

    let export = shop.sandbox.run(&["receipts", "export", "a"]).exits(0).stdout;
    shop.sandbox.run_with_stdin(&["receipts", "verify", "-"], export).exits(0);
}

#[test]
fn an_approval_is_not_spent_where_the_services_credential_is_missing() {
    let shop = Shop::new();
    let credential =
        "[ symbolon:kind 'bearer' ; symbolon:variable 'SHOP_KEY' ; symbolon:scheme 's' ]";
    let deployments = shop.sandbox.read("a/deployments.ttl");
    let listed = format!(
        "PREFIX symbolon: <urn:symbolon:vocab:>\n{deployments}\n:LiveBinding symbolon:credentials ( {credential} ) ."
    );
    shop.sandbox.write("a/deployments.ttl", listed);
    let mut serve = shop.sandbox.command(&["serve", "a", "--listen", "127.0.0.1:0"]);
    let id = shop.waiting(Some(&Server::of(serve.env("SHOP_KEY", "key"))), 500);

    shop.approvals("approve", &[&id]).exits(0).on_stderr("SHOP_KEY is not set");
    assert_eq!(shop.refunds().len(), 0);
    shop.ask(Some(&Server::of(&mut serve)), 500).exits(0);
    assert_eq!(shop.refunds(), [500]);
}

#[test]
fn local_cannot_approve_what_local_asked() {
    let shop = Shop::new();
    let asked = shop.ask_with(500, &["--local", "a"]).exits(3).on_stdout("its own caller").json();
    let id = asked["error"]["approval"].as_str().unwrap();
    shop.approvals("approve", &[id]).exits(1).on_stderr("nobody decides on their own");
    assert_eq!(shop.refunds().len(), 0);
}

#[test]
fn a_condition_that_is_missing_or_misses_the_request_stops_the_start() {
    let shop = Shop::new();
    shop.sandbox.write("a/small.json", r#"{"properties": {"amount": {"maximum": 100}}}"#);
    shop.ask(None, 1).exits(2).on_stderr("no request has /amount; there can be: /body");
    std::fs::remove_file(shop.sandbox.path("a/small.json")).unwrap();
    shop.ask(None, 1).exits(2).on_stderr("small.json");
}

#[test]
fn a_webhook_hears_of_each_request_once_and_nothing_of_its_content() {
    let (shop, events) = (Shop::new(), Arc::new(Mutex::new(Vec::<Value>::new())));
    let heard = events.clone();
    let hook = Mock::start(move |_, body| {
        let mut heard = heard.lock().unwrap();
        heard.push(serde_json::from_slice(body).unwrap());
        if heard.len() == 1 { StatusCode::BAD_GATEWAY } else { StatusCode::OK }
    });
    let console = "https://console.example/shop";
    shop.configure(&format!("[approvals]\nwebhook = {:?}\nconsole_url = {console:?}\n", hook.url));
    let id = shop.waiting(None, 987_654_321);
    let link = format!("{console}/approvals/{id}");
    assert_eq!(shop.ask(None, 987_654_321).exits(3).json()["error"]["approvalUrl"], link);
    let [refused, taken] = events.lock().unwrap().clone().try_into().unwrap();
    assert_eq!((&refused, &taken["id"], &taken["url"]), (&taken, &json!(id), &json!(link)));
    assert!(["987654321", "refund", "bot"].iter().all(|it| !taken.to_string().contains(it)));
}

#[test]
#[ignore = "needs util-linux's `script`, for a terminal"]
fn ask_waits_on_a_terminal() {
    let shop = Shop::new();
    shop.sandbox.write("arguments.json", arguments(500).to_string());
    let ask =
        r#""$SYMBOLON" ask --local a --token-file token --skill refund --json arguments.json"#;
    let mut script = Command::new("script");
    script.args(["-qec", ask, "/dev/null"]).current_dir(shop.sandbox.path(""));
    script.env("SYMBOLON", env!("CARGO_BIN_EXE_symbolon")).env("SHELL", "/bin/sh");
    let mut asking = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _keyboard = asking.stdin.take();
    until(|| !shop.list(&[]).is_empty());
    shop.approvals("approve", &[shop.list(&[])[0]["id"].as_str().unwrap()]).exits(0);
    let output = asking.wait_with_output().unwrap();
    let shown = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success() && shown.contains("waits for a person's approval"), "{shown}");
    assert_eq!(shop.refunds(), [500]);
}
