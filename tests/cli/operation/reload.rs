//! SIGHUP.

use super::*;
use crate::receipts::kitchen::STALLED;

const CONFIG: &str = "agent/agent.toml";

/// Sends the signal, and waits for one more line with these words in the log.
async fn reload(sandbox: &Sandbox, server: &Server, words: &str) {
    let count = || sandbox.read("log").matches(words).count();
    let before = count();
    signal(server, "HUP");
    until(|| count() > before).await;
}

#[tokio::test]
async fn a_reload_takes_the_whole_folder_or_none_of_it() {
    let kitchen = Kitchen::new().await;
    let (sandbox, server) = (&kitchen.sandbox, serve_with_log(&kitchen.sandbox));
    let outcome = async |order| kitchen.order(&server.url, order).await.unwrap().outcome;
    let card = || get(&server, "/.well-known/agent-card.json", None);
    assert_eq!(outcome("a").await, "completed");

    sandbox.edit(CONFIG, r#"["alice"]"#, r#"["bob"]"#);
    let protocol = sandbox.read("agent/protocols/validate.ttl");
    sandbox.write("agent/protocols/validate.ttl", "not Turtle");
    reload(sandbox, &server, "did not reload").await;
    assert!(sandbox.read("log").contains("validate.ttl"));
    assert_eq!(outcome("b").await, "completed");

    let pin = |file| sandbox.run(&["hash", file]).exits(0).stdout.trim().to_owned();
    let title = protocol.split_once("dcterms:title \"").unwrap().0.len() + "dcterms:title \"".len();
    let (head, tail) = protocol.split_at(title);
    sandbox.write("agent/protocols/validate.ttl", format!("{head}Second {tail}"));
    let new_pin = pin("agent/protocols/validate.ttl");
    assert!(!card().contains(&new_pin));
    sandbox.edit(CONFIG, "100000", "5");
    reload(sandbox, &server, "reloaded the folder").await;
    assert!(card().contains(&new_pin));
    assert_eq!([outcome("c").await, outcome("a").await], ["denied", "denied"]);
    assert!(sandbox.read("log").contains("[limits] has changed"));
    assert!(get(&server, "/metrics", None).contains(r#"outcome="completed"} 2"#));
    stop(server);
}

#[tokio::test]
async fn a_call_under_way_outlasts_a_reload_and_is_awaited_by_a_stop() {
    let kitchen = Kitchen::new().await;
    kitchen.sandbox.edit(CONFIG, "60s", "2s");
    let server = serve_with_log(&kitchen.sandbox);
    let operator = async {
        until(|| kitchen.runs(STALLED) == 1).await;
        reload(&kitchen.sandbox, &server, "reloaded the folder").await;
        signal(&server, "TERM");
    };
    let (answer, ()) = tokio::join!(kitchen.order(&server.url, STALLED), operator);
    let answer = answer.unwrap();
    assert!(answer.sentence.contains("did not answer within 2s"), "{answer:?}");
    assert!(!answer.sentence.contains("127.0.0.1"), "{answer:?}");
    assert!(kitchen.receipts().contains_key(&answer.receipt.unwrap()));
}
