//! The ledgers and the export that the release wrote open whole.

use std::fs;

use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use super::comparison::Comparison;
use super::fixture::{Fixture, data, list, text};
use super::replay::resend;

/// A recording with its addresses unchanged, since signatures and messages' digests cover them.
fn stored(name: &str) -> Value {
    serde_json::from_slice(&fs::read(data(name)).unwrap()).unwrap()
}

/// Every receipt lists, shows and verifies, with the content that the release gave it.
fn assert_receipts(fixture: &Fixture, stored: &Value) {
    let receipts = |args: &[&str]| fixture.sandbox.run(&[&["receipts"], args].concat()).exits(0);
    let listed = receipts(&["list", "kitchen", "--format", "json"]).json();
    Comparison::exact().assert("the list", &stored["list"], &listed);
    for (released, hash) in list(&stored["show"]).iter().zip(list(&stored["hashes"])) {
        let id = text(&released["id"]);
        let show = |format| receipts(&["show", "kitchen", id, "--format", format]);
        Comparison::exact().assert(id, released, &show("json").json());
        let expect = ["hash", "-", "--expect", text(hash)];
        fixture.sandbox.run_with_stdin(&expect, show("turtle").stdout).exits(0);
    }
    fixture.sandbox.write("export.json", receipts(&["export", "kitchen"]).stdout);
    fixture.rerun(&stored["verify"], &mut Comparison::exact());
}

fn assert_opens_whole(fixture: &Fixture, recording: &str) {
    let stored = stored(recording);
    assert_receipts(fixture, &stored);

    let server = fixture.serve();
    let stored_answer = |exchange: &Value| resend(&server.url, exchange, &mut Comparison::exact());
    stored_answer(&stored["tasks"]);
    for task in list(&stored["tasks"]["response"]["json"]["tasks"]) {
        let mut get = stored["tasks"].clone();
        get["request"]["path"] = format!("/tasks/{}", text(&task["id"])).into();
        get["response"]["json"] = task.clone();
        stored_answer(&get);
    }
    list(&stored["calls"]).iter().for_each(stored_answer);

    // Today's client, too, must write the message that the released client wrote.
    let as_alice = ["ask", "--agent", &server.url, "--token-file", "alice.token"];
    let ask =
        |args: &[&str]| fixture.sandbox.run(&[&as_alice, args, &["--format", "json"]].concat());
    let receipt = |message_id: &str| {
        &list(&stored["show"]).iter().find(|it| it["messageId"] == message_id).unwrap()["id"]
    };
    for (words, id, code) in
        [("classify pizza:Hot", "completed", 0), ("classify pizza:Stalled", "killed", 3)]
    {
        assert_eq!(ask(&[words, "--message-id", id]).exits(code).json()["receipt"], *receipt(id));
    }
    assert_eq!(fixture.service.requests(), 0, "a retry ran again");
    let listed = fixture.sandbox.run(&["receipts", "list", "kitchen", "--format", "json"]).json();
    Comparison::exact().assert("the list after retries", &stored["list"], &listed);

    // The offer's source is not fetched again, and no handshake comes before this message.
    let mut calls = list(&stored["calls"]).iter();
    let mut offered = calls
        .find(|it| it["request"]["json"]["message"]["messageId"] == "offered")
        .unwrap()
        .clone();
    offered["request"]["json"]["message"]["messageId"] = "another".into();
    resend(&server.url, &offered, &mut Comparison::fresh());
    resend(&server.url, &stored["resume"], &mut Comparison::fresh());
    assert_eq!((fixture.runs(), fixture.service.requests()), (2, 2));

    // Old and new receipts verify in one export.
    let export = fixture.sandbox.run(&["receipts", "export", "kitchen"]).exits(0).stdout;
    let verify = ["receipts", "verify", "-", "--format", "json"];
    let verified = fixture.sandbox.run_with_stdin(&verify, export).exits(0).json();
    assert_eq!(verified["receipts"], list(&stored["list"]).len() + 2);
    // Each was entered in the log once, however often the ledger was opened.
    assert_eq!(
        (&verified["log"]["size"], &verified["complete"]),
        (&verified["receipts"], &true.into())
    );
}

#[test]
fn the_sqlite_ledger_opens_whole() {
    let fixture = Fixture::new();
    fixture.restore("sqlite", "kitchen/.state");
    assert_opens_whole(&fixture, "sqlite.json");
}

#[test]
#[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
fn the_postgres_dump_opens_whole() {
    let url = tokio::runtime::Runtime::new().unwrap().block_on(restore_dump());
    let fixture = Fixture::new();
    fixture.sandbox.edit("kitchen/agent.toml", "[ledger]", &format!("[ledger]\nurl = \"{url}\""));
    assert_opens_whole(&fixture, "postgres.json");
}

/// Loads the dump into a new database, and gives the URL of that.
async fn restore_dump() -> url::Url {
    let url = crate::postgres::new_database().await;
    // Backslash commands are for psql, and the session's settings differ between versions.
    let dump = fs::read_to_string(data("postgres.sql")).unwrap();
    let lines = dump.split_inclusive('\n');
    let sql: String = lines.filter(|it| !it.starts_with('\\') && !it.starts_with("SET ")).collect();
    let mut database = PgConnection::connect(url.as_str()).await.unwrap();
    database.execute(AssertSqlSafe(sql)).await.unwrap();
    url
}

#[test]
fn the_export_verifies_unless_it_is_altered() {
    let fixture = Fixture::new();
    let verify = &stored("sqlite.json")["verify"];
    fixture.sandbox.write("export.json", fs::read(data("export.json")).unwrap());
    fixture.rerun(verify, &mut Comparison::exact());
    fixture.sandbox.edit("export.json", "Stalled", "Started");
    fixture.sandbox.run(&["receipts", "verify", "export.json"]).exits(1);
}
