//! The rules of the stdio transport.

use std::time::Duration;

use serde_json::{Value, json};
use symbolon_runtime::engine::Caller;
use symbolon_runtime::mcp::Tools;
use tokio::io::{self, AsyncReadExt};

use super::notes::{NOTE, Notes};

/// The answers to all of an input that then ends.
async fn answers(lines: &[String]) -> Vec<Value> {
    let notes = Notes::start().await;
    let tools = Tools::local(&notes.served.agent, Caller::named("alice"), Duration::from_secs(60));
    let (mut ours, theirs) = io::duplex(1 << 16);
    tools.unwrap().serve(std::io::Cursor::new(lines.join("\r\n")), theirs).await.unwrap();
    let mut output = String::new();
    ours.read_to_string(&mut output).await.unwrap();
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn call(id: u32, name: &str, arguments: Value) -> String {
    let params = json!({"name": name, "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string()
}

#[tokio::test]
async fn a_bad_line_is_answered_and_the_session_goes_on() {
    let read = call(1, "read", json!({"target": NOTE}));
    let answers = answers(&["{".into(), String::new(), "x".repeat(19 << 20), read]).await;
    let codes: Vec<_> = answers.iter().map(|answer| answer["error"]["code"].as_i64()).collect();
    assert_eq!(codes, [Some(-32700), Some(-32600), None]);
    assert_eq!(answers[2]["result"]["content"][0]["text"], "crème");
}

#[tokio::test]
async fn a_cancelled_call_gets_no_answer_and_a_closed_input_ends_a_wait() {
    let quiet = json!({"target": "https://alice.pod/still", "waitSeconds": 600});
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    let lines =
        [call(1, "subscribe", quiet.clone()), cancel.to_string(), call(2, "subscribe", quiet)];
    let ids: Vec<_> = answers(&lines).await.iter().map(|answer| answer["id"].as_u64()).collect();
    assert_eq!(ids, [Some(2)]);
}

#[tokio::test]
async fn values_are_counted_before_a_message_is_built() {
    let many = call(7, "read", json!({"target": NOTE, "many": vec![0; 200_000]}));
    let answers = answers(&[many, call(8, "read", json!({"target": NOTE}))]).await;
    assert_eq!((&answers[0]["id"], &answers[1]["id"]), (&json!(7), &json!(8)));
    assert!(answers[0]["error"]["message"].as_str().unwrap().contains("values in JSON"));
}
