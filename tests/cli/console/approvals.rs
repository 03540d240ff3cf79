//! Deciding in Chromium, which `.ci/peers/browser.sh` installs.

use std::process::Command;

use serde_json::{Value, json};

use super::browser::Browser;
use super::{MARKUP, Served, Shop, order};
use crate::support::Run;

const APPROVE: &str = "button:text-is('Approve')";

/// Has the official MCP client order tea under a retry key, and gives the tool's result.
fn order_over_mcp(shop: &Shop, served: &Served, key: &str) -> Value {
    let mut arguments = order(key);
    arguments["retryKey"] = key.into();
    let mut client = Command::new("node");
    client.arg(std::env::var("MCP_JS_CLIENT").expect("source .ci/peers/mcp.sh"));
    client.args(["auto", &json!([["createOrder", arguments]]).to_string()]);
    client.arg(format!("{}/mcp", served.agent.url)).env("MCP_TOKEN", shop.token("assistant"));
    Run::of(&mut client).exits(0).json()["calls"][0].take()
}

#[track_caller]
fn assert_refused(result: &Value, cause: &str) {
    assert!(
        result["isError"] == true && result["text"].as_str().unwrap().contains(cause),
        "{result}"
    );
}

#[test]
#[ignore = "needs .ci/peers/browser.sh and .ci/peers/mcp.sh"]
fn an_mcp_call_waits_and_reaches_the_service_once_if_approved_and_never_if_denied() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut browser = Browser::start();
    browser.sign_in("alice", &shop.token("alice"), &served.url).sees("h2", "Nothing is waiting");
    browser.step(&["evaluate", "window.isSamePage = true"]);

    assert_refused(&order_over_mcp(&shop, &served, "first"), &format!("{}/approvals/", served.url));
    browser.sees("#waiting", "assistant asks").sees("#announcer", "1 request waiting").audit();
    assert_eq!(browser.run(&["evaluate", "window.isSamePage"]), true);
    browser.click("#waiting a").sees(".card", "Would send POST").audit();
    assert_eq!(shop.orders_placed(), 0);
    browser.click(APPROVE).sees("#decision", "Completed").audit();
    assert_eq!(order_over_mcp(&shop, &served, "first")["structured"]["id"], 7);
    assert_eq!(shop.orders_placed(), 1);
    browser.click("text=See the receipt").sees(".steps", "Approved by alice").audit();

    assert_refused(&order_over_mcp(&shop, &served, "second"), "approval");
    browser.click("nav >> text=Approvals").click("#waiting a");
    browser.step(&["fill", "[name=reason]", "We have enough tea"]).step(&["press", "Enter"]);
    browser
        .sees("#decision", "Denied")
        .audit()
        .click("nav >> text=Approvals")
        .sees("#ended", "Denied")
        .audit();
    assert_refused(&order_over_mcp(&shop, &served, "second"), "We have enough tea");
    assert_eq!(shop.orders_placed(), 1);
}

#[test]
#[ignore = "needs .ci/peers/browser.sh and .ci/peers/mcp.sh"]
fn an_expired_call_cannot_be_approved() {
    let shop = Shop::new();
    shop.configure("[approvals]\nexpiry = \"1s\"\n");
    let served = shop.serve();
    let mut browser = Browser::start();
    browser.sign_in("alice", &shop.token("alice"), &served.url);
    order_over_mcp(&shop, &served, "late");
    browser.click("#ended a").sees("#decision", "Expired").audit();
    assert_eq!(browser.run(&["count", APPROVE]), 0);
    assert_refused(&order_over_mcp(&shop, &served, "late"), "expired");
    assert_eq!(shop.orders_placed(), 0);
}

#[test]
#[ignore = "needs .ci/peers/browser.sh and .ci/peers/postgres.sh"]
fn two_approvers_who_race_on_two_replicas_run_it_once() {
    let shop = Shop::new();
    shop.configure(&crate::postgres::ledger_section());
    shop.sandbox.run(&["key", "new", "shop"]).exits(0);
    let replicas = [shop.serve(), shop.serve()];
    let request = shop.hold(&replicas[0], "assistant", "");
    let mut browser = Browser::start();
    for (name, replica) in ["alice", "bob"].into_iter().zip(&replicas) {
        browser.sign_in(name, &shop.token(name), &format!("{}{request}", replica.url));
        // A page that learned of the other's decision first would have no button left.
        browser.step(&["block", "**/decision"]);
    }
    browser.step(&["race", "alice", APPROVE]);
    let refusals = ["alice", "bob"].map(|name| {
        browser.switch_to(name).sees("#decision", "Approved").audit();
        browser.run(&["count", "text=Your decision was not recorded"]).as_u64().unwrap()
    });
    assert_eq!((refusals.iter().sum::<u64>(), shop.orders_placed()), (1, 1));
}

#[test]
#[ignore = "needs .ci/peers/browser.sh"]
fn markup_shows_as_text_and_an_open_request_shows_anothers_decision() {
    let shop = Shop::new();
    let served = shop.serve();
    let request = shop.hold(&served, "assistant", MARKUP);
    let mut browser = Browser::start();
    browser
        .sign_in("alice", &shop.token("alice"), &served.url)
        .sees("#waiting", "<img src=x")
        .audit();
    browser.click("#waiting a").sees(".notice", "change the direction of text").audit();
    let shown = browser.run(&["text", ".json q:has-text('img')"]);
    assert_eq!(shown, MARKUP.replace('\u{202E}', "U+202E"));
    assert_eq!(browser.run(&["count", "main img, main script"]), 0);

    let deny = [("decision", "deny"), ("reason", MARKUP)];
    shop.signed_in(&served, "bob").submit(&request, &deny).leads_to(&request);
    browser.sees("#decision", "<script>alert(2)</script>").audit();
}
