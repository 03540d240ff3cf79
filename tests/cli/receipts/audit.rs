//! An auditor's work: listing, showing, exporting and verifying.

use chrono::{Days, Utc};
use serde_json::Value;

use crate::support::{Run, Sandbox};

const CLASSIFY: &str = "classify pizza:AmericanHot";
const AMERICAN_HOT: &str = "http://www.co-ode.org/ontologies/pizza/pizza.owl#AmericanHot";
const PUBLIC_KEYS: &str = "agent/.state/signing-key.pub.pem";

fn agent() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "agent"]).exits(0);
    sandbox
}

fn ask(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(&[&["ask", "--local", "agent", "--format", "json"], args].concat())
}

fn listed(sandbox: &Sandbox, filter: &[&str]) -> Vec<Value> {
    let list = sandbox.run(&[&["receipts", "list", "agent", "--format", "json"], filter].concat());
    list.exits(0).json().as_array().unwrap().iter().map(|receipt| receipt["id"].clone()).collect()
}

#[test]
fn a_list_says_who_did_what_and_when() {
    let sandbox = agent();
    assert!(listed(&sandbox, &[]).is_empty());
    let before = Utc::now();
    let hot = ask(&sandbox, &[CLASSIFY]).exits(0).json()["receipt"].clone();
    let between = Utc::now().to_rfc3339();
    ask(&sandbox, &["classify pizza:NoSuchPizza"]);
    let after = Utc::now();

    let all = listed(&sandbox, &[]);
    assert_eq!((all.len(), &all[0]), (2, &hot));
    let [first_month, last_month] = [before, after].map(|time| time.format("%Y-%m").to_string());
    let [yesterday, today] =
        [before - Days::new(1), after].map(|time| time.format("%F").to_string());
    for (filter, expected) in [
        (&["--caller", "local"][..], &all[..]),
        (&["--caller", "' OR 1=1 --"], &[]),
        (&["--target", AMERICAN_HOT], &all[..1]),
        (&["--action", "urn:symbolon:example:pizzeria:ClassifyAction"], &all),
        (&["--action", "read"], &[]),
        (&["--action", "revoke"], &[]),
        (&["--since", &first_month, "--until", &last_month], &all),
        (&["--since", "1d", "--until", &today], &all),
        (&["--until", &yesterday], &[]),
        (&["--since", &between], &all[1..]),
        (&["--since", "2001-01-01 09:30", "--until", &between], &all[..1]),
    ] {
        assert_eq!(listed(&sandbox, filter), expected, "{filter:?}");
    }
    sandbox.run(&["receipts", "list", "agent"]).exits(0).on_stdout(AMERICAN_HOT).on_stdout("local");
}

#[test]
fn wrong_usage_is_named() {
    let sandbox = agent();
    for time in ["March", "01-03-27", "01/03/2027", "2027-13", "2027-02-30"] {
        sandbox
            .run(&["receipts", "list", "agent", "--since", time])
            .exits(2)
            .on_stderr("expected a month");
    }
    sandbox
        .run(&["receipts", "list", "agent", "--since", "2027-03", "--until", "2027-01"])
        .exits(2);
    sandbox
        .run(&["receipts", "show", "agent", "nothing"])
        .exits(1)
        .on_stderr("has no receipt nothing");
    sandbox.run(&["receipts", "verify", "nothing"]).exits(2).on_stderr("cannot read nothing");
    sandbox
        .run(&["receipts", "verify", "-", "--key", "agent/agent.toml"])
        .exits(2)
        .on_stderr("Ed25519");
    sandbox.run(&["receipts", "list", "elsewhere"]).exits(2).on_stderr("agent.toml");
    sandbox.run(&["key", "new", "elsewhere"]).exits(2).on_stderr("agent.toml");
    assert!(!sandbox.path("elsewhere").exists());
}

#[test]
fn an_export_is_not_sealed_with_a_key_that_nobody_knows() {
    let sandbox = agent();
    ask(&sandbox, &["classify pizza:Pizza"]).exits(0);
    let key = sandbox.path("agent/.state/signing-key.pem");
    std::fs::remove_file(&key).unwrap();
    sandbox.run(&["receipts", "export", "agent"]).exits(2).on_stderr("no signing key");
    assert!(!key.exists());
}

#[test]
fn a_receipt_is_shown_in_four_forms() {
    let sandbox = agent();
    let answer =
        ask(&sandbox, &["validate", "--attach", "agent/samples/margherita.ttl"]).exits(0).json();
    let id = answer["receipt"].as_str().unwrap();
    let show =
        |format| sandbox.run(&["receipts", "show", "agent", id, "--format", format]).exits(0);

    let receipt = show("json").json();
    assert_eq!(
        (&receipt["caller"], &receipt["protocolHash"]),
        (&"local".into(), &answer["protocolHash"])
    );
    for digest in ["policyHash", "requestAttachment", "replyAttachment"] {
        assert!(
            receipt[digest].as_str().is_some_and(|hash| hash.starts_with("sha256:")),
            "{digest}"
        );
    }
    for envelope in ["request", "reply"] {
        assert_eq!(receipt[envelope]["verdicts"][0]["admitted"], true);
    }
    sandbox.write("receipt.ttl", show("turtle").on_stdout("prov:wasGeneratedBy").stdout);
    sandbox.run(&["hash", "receipt.ttl", "--expect", receipt["hash"].as_str().unwrap()]).exits(0);
    show("text").on_stdout("Caller          local").on_stdout("  admitted by sha256:");
    show("mermaid").on_stdout("flowchart TD").on_stdout("pizzeria:ValidationService");
}

#[test]
fn a_retry_after_a_restart_gets_the_first_answer() {
    let sandbox = agent();
    let first = ask(&sandbox, &[CLASSIFY, "--message-id", "m"]).exits(0).json();
    assert_eq!(ask(&sandbox, &[CLASSIFY, "--message-id", "m"]).exits(0).json(), first);
    assert_eq!(listed(&sandbox, &[]).len(), 1);

    let other = ask(&sandbox, &["classify pizza:Margherita", "--message-id", "m"]).exits(1).json();
    assert_eq!(other["error"]["code"], "conflict");
    sandbox.edit("agent/agent.toml", r#"["classify", "validate"]"#, r#"["validate"]"#);
    assert_eq!(
        ask(&sandbox, &[CLASSIFY, "--message-id", "m"]).exits(1).json()["error"]["code"],
        "denied"
    );
}

#[test]
fn an_export_verifies_across_a_rotation() {
    let sandbox = agent();
    ask(&sandbox, &[CLASSIFY]).exits(0);
    sandbox.write("first.pem", sandbox.read(PUBLIC_KEYS));
    let new_key = sandbox.run(&["key", "new", "agent"]).exits(0).stdout;
    ask(&sandbox, &[CLASSIFY]).exits(0);
    let export = sandbox.run(&["receipts", "export", "agent"]).exits(0).stdout;
    sandbox.write("export.json", &export).write("all.pem", sandbox.read(PUBLIC_KEYS));
    std::fs::remove_dir_all(sandbox.path("agent")).unwrap();

    let verify =
        |args: &[&str]| sandbox.run(&[&["receipts", "verify", "export.json"], args].concat());
    verify(&[])
        .exits(0)
        .on_stdout("Verified 2 receipts and 4 gate verdicts.")
        .on_stderr("give --key");
    verify(&["--key", "all.pem"]).exits(0).on_stdout(&format!("Signed by {new_key}"));
    verify(&["--key", "first.pem"])
        .exits(1)
        .on_stdout(&format!("{}, which is not among", new_key.trim()));

    sandbox.write("export.json", export.replacen("SpicyPizza", "SpicyPizzo", 1));
    verify(&[]).exits(1).on_stdout("was altered after it was signed");
}
