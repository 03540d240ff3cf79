//! What Activity and Skills say.

use serde_json::json;
use sqlx::Connection;

use super::client::Answer;
use super::{MARKUP, Served, Shop, order};
use crate::support::Sandbox;

/// Runs SQL on the shop's ledger, behind the agent's back.
pub fn execute(shop: &Shop, sql: &'static str) {
    let options = sqlx::sqlite::SqliteConnectOptions::new()
        .filename(shop.sandbox.path("shop/.state/ledger.sqlite"));
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let mut connection = sqlx::SqliteConnection::connect_with(&options).await.unwrap();
        sqlx::raw_sql(sql).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
    });
}

/// The name of the step at which a receipt's page says that its call stopped.
fn stop(page: &Answer) -> Option<&str> {
    page.body.split_once(r#"<li class="stopped"#)?.1.split_once("<b>")?.1.split('<').next()
}

#[test]
fn a_receipt_shows_where_its_call_stopped() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut operator = served.operator();
    let mut try_out = |skill: &str, arguments: &str| {
        let answer = operator
            .submit(&format!("/skills/{skill}"), &[("arguments", arguments), ("mode", "run")]);
        stop(&operator.get(&answer.receipts()[0])).map(str::to_owned)
    };
    assert_eq!(try_out("listOrders", "{}"), None);
    assert_eq!(try_out("listOrders", r#"{"status": "lost"}"#).unwrap(), "Gate");
    assert_eq!(try_out("cancelOrder", r#"{"id": 1}"#).unwrap(), "Call");
    // The service answers with a list, where an order is promised.
    assert_eq!(try_out("getOrder", r#"{"id": 1}"#).unwrap(), "Reply gate");

    let mut latest = || {
        let receipt = operator.get("/activity").receipts().remove(0);
        stop(&operator.get(&receipt)).unwrap().to_owned()
    };
    shop.ask(&served, "alice", "getOrder", json!({ "id": 1 })).exits(1);
    assert_eq!(latest(), "Policy");
    shop.hold(&served, "assistant", "");
    assert_eq!(latest(), "Approval");
}

#[test]
fn activity_is_paged_and_filtered_and_an_old_unknown_outcome_still_stands_out() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut operator = served.operator();
    let cancel = [("arguments/id", "1"), ("mode", "run"), ("message-id", "m 1")];
    let unknown =
        operator.submit("/skills/cancelOrder", &cancel).shows("Outcome unknown").receipts();
    // A form that is sent again does not run again.
    assert_eq!(operator.submit("/skills/cancelOrder", &cancel).receipts(), unknown);
    assert_eq!(shop.service.requests().len(), 1);
    let dry_run = |_| operator.submit("/skills/listOrders", &[]).receipts().remove(0);
    let mut dry_runs: Vec<_> = (0..50).map(dry_run).collect();
    dry_runs.reverse();

    let first =
        operator.get("/activity").shows("1 change may or may not have run").shows("51 calls");
    assert_eq!(first.receipts(), dry_runs);
    let before = first.quoted("/activity?before=").next().unwrap();
    assert_eq!(
        operator.get(&format!("/activity?before={before}")).hides(">Older<").receipts(),
        unknown
    );
    for query in [
        "outcome=outcome-unknown",
        "skill=cancelOrder&since=1h",
        "action=cancelOrder",
        "message-id=m+1",
    ] {
        assert_eq!(operator.get(&format!("/activity?{query}")).receipts(), unknown, "{query}");
    }
    for query in
        ["until=2020-01", "caller=alice", "target=https://a.invalid/b", "within=https://a.invalid/"]
    {
        operator.get(&format!("/activity?{query}")).shows("No receipt matches");
    }
    for query in
        ["since=soon", "since=1h&until=2h", "outcome=lost", "within=b", "before=1", "calller=bob"]
    {
        operator.get(&format!("/activity?{query}")).has_status(400).shows(r#"role="alert""#);
    }

    let export = operator.get("/activity/export?skill=cancelOrder").has_status(200);
    let verify =
        shop.sandbox.run_with_stdin(&["receipts", "verify", "-", "--format", "json"], export.body);
    assert_eq!(verify.exits(0).json()["receipts"], 1);
}

#[test]
fn a_receipt_that_was_tampered_with_does_not_verify() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut operator = served.operator();
    let receipt = operator.submit("/skills/listOrders", &[]).receipts().remove(0);
    let failures = |page: Answer| page.body.matches("Does not hold").count();
    assert_eq!(failures(operator.get(&receipt).hides("does not verify")), 0);
    execute(&shop, "UPDATE leaves SET digest = zeroblob(32)");
    assert_eq!(failures(operator.get(&receipt).shows("does not verify")), 1);
    execute(&shop, "UPDATE receipts SET signature = lower(signature)");
    assert_eq!(failures(operator.get(&receipt)), 2);
}

#[test]
fn markup_stays_text_wherever_it_is_shown() {
    let shop = Shop::new();
    let served = shop.serve();
    let mut operator = served.operator();
    let request = shop.hold(&served, "assistant", MARKUP);
    let arguments = order(MARKUP).to_string();
    let tried = operator.submit(
        "/skills/createOrder",
        &[("arguments", &arguments), ("message-id", MARKUP), ("mode", "run")],
    );
    let query = url::form_urlencoded::byte_serialize(MARKUP.as_bytes()).collect::<String>();
    let paths = [
        request,
        "/approvals".into(),
        tried.receipts().remove(0),
        format!("/activity?caller={query}"),
    ];
    for page in paths.map(|path| operator.get(&path)) {
        page.shows("&lt;img src=x").shows("U+202E").hides("<img src=x");
    }
    tried.shows("&lt;img src=x").hides("<img src=x");
}

#[test]
fn a_hand_written_protocol_has_a_table_a_form_and_a_lineage() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "a"]).exits(0);
    let served = Served::start(&sandbox, "a");
    let mut operator = served.operator();
    let pin = sandbox.run(&["hash", "a/protocols/classify.ttl"]).exits(0).stdout;
    operator.get("/skills/classify").shows(pin.split_whitespace().next().unwrap()).shows("Anyone");
    operator.get(&format!("/skills/classify?pin=sha256:{:064}", 0)).has_status(404);

    let classify = [("arguments/target", "pizza:AmericanHot"), ("mode", "run")];
    let receipt =
        operator.submit("/skills/classify", &classify).shows("SpicyPizza").receipts().remove(0);
    operator.get(&receipt).shows(">architecture.ttl</text>").shows(">SpicyPizza</text>");
    assert_eq!(operator.get("/activity?skill=classify").receipts(), [receipt]);

    let pizza = sandbox.read("a/samples/no-base.ttl");
    let validate = [("content", pizza.as_str()), ("media-type", "text/turtle"), ("mode", "run")];
    operator.submit("/skills/validate", &validate).shows("A pizza needs one base");
    operator.submit("/skills/validate", &validate[..1]).shows("needs a media type");
}
