//! Whoever signs in with a token sees only what is theirs.

use serde_json::json;

use super::Shop;

#[test]
fn receipts_are_their_callers_and_the_export_is_the_operators() {
    let shop = Shop::new();
    let served = shop.serve();
    for caller in ["assistant", "alice"] {
        shop.ask(&served, caller, "listOrders", json!({})).exits(0);
    }
    let [own, other] = served.operator().get("/activity").receipts().try_into().unwrap();
    let mut alice = shop.signed_in(&served, "alice");
    assert_eq!(alice.get("/activity").hides("assistant").receipts(), [own.as_str()]);
    alice.get(&own).has_status(200);
    alice.get(&other).has_status(404);
    assert!(alice.get("/activity?caller=assistant").has_status(400).receipts().is_empty());
    alice.get("/activity/export").has_status(404);
}

#[test]
fn skills_are_those_that_one_may_call_or_approve() {
    let shop = Shop::new();
    let served = shop.serve();
    let [mut alice, mut bob, mut carol] =
        ["alice", "bob", "carol"].map(|it| shop.signed_in(&served, it));
    alice.get("/skills/listOrders").shows("Dry run").hides("assistant");
    alice.submit("/skills/cancelOrder", &[("arguments/id", "1"), ("mode", "run")]).has_status(404);
    carol.get("/skills").shows("No skill for you");

    // To approve a skill's calls is not to be allowed to make them.
    bob.get("/skills").shows("createOrder").hides("listOrders");
    let order = super::order("").to_string();
    bob.submit("/skills/createOrder", &[("arguments", &order), ("mode", "run")]).shows("Denied");
    assert!(shop.service.requests().is_empty());
}

#[test]
fn only_an_approver_who_did_not_ask_can_decide() {
    let shop = Shop::new();
    let served = shop.serve();
    let request = shop.hold(&served, "alice", "for Alice");
    let [mut alice, mut bob, mut carol] =
        ["alice", "bob", "carol"].map(|it| shop.signed_in(&served, it));
    let digest = bob.get(&request).field("digest");
    let approve = [("decision", "approve"), ("digest", &digest)];

    carol.get("/approvals").hides("for Alice");
    for path in [&request, &format!("{request}/decision")] {
        carol.get(path).has_status(404);
    }
    carol.submit(&request, &approve).has_status(404);
    alice.submit(&request, &approve).has_status(409).shows("nobody decides on their own");
    served.operator().submit(&request, &approve).has_status(409).shows("not an approver");
    bob.submit(&request, &[approve[0], ("digest", &format!("sha256:{:064}", 0))]).has_status(409);
    assert_eq!(shop.orders_placed(), 0);

    bob.submit(&request, &approve).leads_to(&request);
    assert_eq!(shop.orders_placed(), 1);
    let [receipt] = bob.get(&request).receipts().try_into().unwrap();
    bob.get(&receipt).shows("It is for the caller").hides("CompletedActionStatus");
    alice.get(&receipt).shows("CompletedActionStatus");
}

#[test]
fn one_who_asks_can_follow_the_request_but_is_not_shown_its_dry_run() {
    let shop = Shop::new();
    let served = shop.serve();
    let request = shop.hold(&served, "assistant", "");
    shop.signed_in(&served, "alice").get(&request).shows("Would send POST");
    shop.signed_in(&served, "assistant").get(&request).shows("Waiting").hides("Would send");
}

#[cfg(unix)]
#[test]
fn sessions_and_links_outlast_a_reload_and_meet_its_policy() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut carol = shop.signed_in(&served, "carol");
    carol.get("/skills/getOrder").has_status(404);
    shop.configure("[[allow]]\ncallers = [\"carol\"]\ncapabilities = [\"getOrder\"]\n");
    let kill = format!("kill -HUP {}", served.agent.process.id());
    assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    super::eventually(|| (carol.get("/skills/getOrder").status() == 200).then_some(()));
    let link = format!("{}/approvals/", served.url);
    shop.ask(&served, "assistant", "createOrder", super::order("")).exits(3).on_stdout(&link);
}
