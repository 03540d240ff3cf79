//! What a request may become, what is quoted of it, and each caller's share.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::time::Duration;

use serde_json::{Value, json};
use symbolon_agent::{Call, CallError};
use symbolon_protocol::json::JsonProtocol;
use symbolon_protocol::{Action, iri};
use symbolon_rdf::Digest;
use symbolon_runtime::engine::{Capability, Rule};
use symbolon_runtime::wire::{ErrorCode, KIND, RESULTS};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

use super::limits::{connect, limited, until_closed};
use super::support::*;

fn zeros(count: usize) -> Value {
    vec![0; count].into()
}

fn with(mut value: Value, key: &str, member: Value) -> Value {
    value[key] = member;
    value
}

async fn post_text(agent: &Served, path: &str, body: &str) -> String {
    let head = "host: a\r\nconnection: close\r\ncontent-type: application/json";
    let length = body.len();
    let request =
        format!("POST {path} HTTP/1.1\r\n{head}\r\ncontent-length: {length}\r\n\r\n{body}");
    until_closed(connect(agent, &request).await).await
}

/// An agent whose one skill takes an `n`, and nothing else.
async fn counter() -> Served {
    let name = |part| iri(&format!("urn:example:count:{part}")).unwrap();
    let schema = json!({ "properties": { "n": {} }, "additionalProperties": false });
    let protocol = JsonProtocol::new(name("protocol"), name("Action"), schema).skill("count");
    let count = async |json: Value, _: Call| Ok::<_, CallError>(json["n"].as_array().map(Vec::len));
    let capability = Capability::json(protocol.build().unwrap(), count).read_only();
    Served::new(|builder, _| builder.capability(capability).policy([Rule::public(["count"])])).await
}

fn counting(arguments: Value) -> Value {
    message(json!([{ "data": arguments, "metadata": { "skill": "count" } }]))
}

#[tokio::test]
async fn too_many_values_are_refused_in_any_member_and_at_every_door() {
    let agent = limited(|capacity| capacity.rdf.json_values = 1000).await;
    let many = json!({ "many": zeros(10_001) });
    let messages = [
        with(words_message("list"), "metadata", many.clone()),
        with(words_message("list"), "unknown", many.clone()),
        message(json!([{ "text": "list", "metadata": many }])),
        message(json!([{ "data": zeros(600) }, { "data": zeros(600) }])),
        message(vec![json!({ "text": "" }); 10_001].into()),
    ];
    let mut bodies = vec![
        ("mcp", rpc("tools/call", json!({ "name": "list", "arguments": many }))),
        ("mcp", rpc("ping", json!({ "_meta": many }))),
    ];
    for message in messages {
        let params = json!({ "message": message });
        bodies.push(("", rpc("SendMessage", params.clone())));
        bodies.push(("", rpc("message/send", params.clone())));
        bodies.push(("message:send", params));
    }
    for (path, body) in bodies {
        let refused = agent.anonymous().without_version().post(path, &body).await;
        assert!(refused.status() == 413 && refused.body().contains("values in"), "{refused:?}");
    }
    assert!(agent.outcomes().await.is_empty());
}

#[tokio::test]
async fn no_spelling_hides_values_from_the_count() {
    let agent = Served::start().await;
    let many = zeros(10_001);
    for start in [r#"{"a":1e999,"#, r#"{"a":"\ud800","#, r#"{"a":"\\","b":"\"","#, "\u{feff}{"] {
        let answer = post_text(&agent, "/mcp", &format!(r#"{start}"params":{many}}}"#)).await;
        assert!(answer.starts_with("HTTP/1.1 413"), "{answer}");
    }
    let in_string = format!(r#"{{"data":{{"\u0024serde_json::private::RawValue":"{many}"}}}}"#);
    assert!(post_text(&agent, "/", &in_string).await.contains("No key may be"));
    for broken in ["\"", "\"\\", "]}", ",:", "{\"a\":"] {
        assert!(post_text(&agent, "/mcp", broken).await.starts_with("HTTP/1.1 400"), "{broken}");
    }
}

#[tokio::test]
async fn json_at_its_limit_passes_the_count() {
    let agent = counter().await;
    let most = symbolon_rdf::Limits::peer().json_values;
    let caller = agent.anonymous();
    caller.send(counting(json!({ "n": zeros(most - 2) }))).await.is("COMPLETED");
    caller.send(counting(json!({ "n": zeros(most - 1) }))).await.has_code("limit");
}

#[tokio::test]
async fn json_of_any_number_of_values_can_be_attached_as_text() {
    let agent = Served::start().await;
    let attached = json!({ "text": zeros(200_000).to_string(), "mediaType": "application/json" });
    let parts = json!([request(Action::Create, NOTE)["parts"][0], attached]);
    agent.alice().send(message(parts)).await.is("COMPLETED");
}

#[tokio::test]
async fn a_long_field_is_refused_and_not_quoted() {
    let agent = Served::start().await;
    let long = json!("x".repeat(5000));
    let part = |key, value| message(json!([with(json!({ "text": "list" }), key, value)]));
    let messages = [
        part("mediaType", long.clone()),
        part("filename", long.clone()),
        part("metadata", json!({ KIND: long })),
        part("metadata", json!({ "note": "x".repeat(2 << 20) })),
        message(json!([{ "file": { "bytes": "", "mimeType": long } }])),
        with(words_message("list"), "messageId", long.clone()),
    ];
    let others = [
        with(rpc("GetTask", json!({})), "id", long.clone()),
        rpc("GetTask", json!({ "id": long })),
    ];
    let sends = messages.map(|message| rpc("SendMessage", json!({ "message": message })));
    for body in sends.iter().chain(&others) {
        let refused = agent.alice().post("", body).await;
        assert!(refused.status() == 413 && refused.body().len() < 1000, "{refused:?}");
    }
    assert!(agent.outcomes().await.is_empty());
    let noted = with(request(Action::List, NOTE), "metadata", json!({ "note": long }));
    agent.alice().send(noted).await.is("COMPLETED");
}

#[tokio::test]
async fn a_refusal_cuts_the_pointer_that_it_quotes() {
    let agent = counter().await;
    let task = agent.alice().send(counting(json!({ "é".repeat(100_000): 1 }))).await;
    task.has_code("not-conforming");
    let pointer = &task.0["status"]["message"]["metadata"][RESULTS][0]["pointer"];
    assert!(pointer.as_str().unwrap().starts_with("/éé") && task.0.to_string().len() < 20_000);
    assert_eq!(agent.alice().task(task.id()).await, task);
}

#[tokio::test]
async fn a_refusal_cuts_the_triples_that_it_quotes() {
    let agent = Served::start().await;
    let (valid, long) = (intent(Action::Read, NOTE).to_turtle(), "x".repeat(200_000));
    let literals = (0..2000).map(|n| format!("\"{n}\"")).collect::<Vec<_>>().join(",");
    let faults = [
        format!("{valid} <urn:{long}> <urn:p> <urn:o> ."),
        valid.replace(&format!("<{NOTE}>"), &format!("\"{long}\"")),
        valid.replace(&format!("<{NOTE}>"), &literals),
    ];
    for turtle in faults {
        let parts = json!([rdf_part(&turtle, &protocol(Action::Read))]);
        let task = agent.alice().send(message(parts)).await;
        assert!(task.has_code("not-conforming").0.to_string().len() < 100_000);
    }
}

#[tokio::test]
async fn one_caller_s_streams_leave_room_for_another() {
    let agent = limited(|capacity| capacity.streams = NonZeroU32::new(4).unwrap()).await;
    let subscribe = async |peer: Peer| peer.send(request(Action::Subscribe, NOTE)).await;
    let first = subscribe(agent.alice()).await;
    subscribe(agent.alice()).await.is("WORKING");
    subscribe(agent.alice()).await.has_code("limit").says("share");
    subscribe(agent.bob()).await.is("WORKING");
    agent.alice().rpc("CancelTask", json!({ "id": first.id() })).await;
    subscribe(agent.alice()).await.is("WORKING");
}

/// Sends the head of an anonymous request, and returns once the agent waits for its body.
pub async fn silent_upload(agent: &Served, bytes: usize) -> TcpStream {
    let head = "POST / HTTP/1.1\r\nhost: a\r\nexpect: 100-continue";
    let mut upload = connect(agent, &format!("{head}\r\ncontent-length: {bytes}\r\n\r\n")).await;
    let mut answer = [0; 25];
    upload.read_exact(&mut answer).await.unwrap();
    assert!(answer.starts_with(b"HTTP/1.1 100"));
    upload
}

fn attaching(target: &str, bytes: usize) -> Value {
    let attached = json!({ "text": "x".repeat(bytes), "mediaType": "text/turtle" });
    message(json!([request(Action::Create, target)["parts"][0], attached]))
}

#[tokio::test]
async fn silent_anonymous_uploads_leave_memory_for_a_caller() {
    let agent = limited(|capacity| capacity.read_timeout = Duration::from_secs(600)).await;
    let mut uploads = vec![silent_upload(&agent, 18_000_000).await];
    // Smaller and smaller ones fill whatever room is left, and the rest wait.
    for size in [[18_000_000; 8], [1_000_000; 8], [100_000; 8]].concat() {
        let head = format!("POST / HTTP/1.1\r\nhost: a\r\ncontent-length: {size}\r\n\r\n");
        uploads.push(connect(&agent, &head).await);
    }
    agent.alice().send(attaching(NOTE, 1_000_000)).await.is("COMPLETED");
    agent.anonymous().send(request(Action::List, NOTE)).await.is("COMPLETED");
}

#[tokio::test]
async fn values_in_memory_come_out_of_their_caller_s_share() {
    let agent = limited(|capacity| capacity.memory_bytes = NonZeroUsize::new(24_000_000)).await;
    let full =
        |target| with(request(Action::Read, target), "metadata", json!({ "a": zeros(9000) }));
    for _ in 0..2 {
        agent.alice().send_without_waiting(full(SLOW)).await;
        agent.notes.arrival().await;
    }
    let third = agent.alice().post("message:send", &json!({ "message": full(NOTE) })).await;
    assert!(third.status() == 503 && third.body().contains("share"), "{third:?}");
    agent.bob().send(full(NOTE)).await.is("COMPLETED");
}

#[tokio::test]
async fn a_caller_s_large_attachments_take_turns_and_another_s_does_not_wait() {
    let agent = Served::start().await;
    let alice = agent.alice();
    alice.send_without_waiting(attaching(SLOW, 1_000_000)).await;
    agent.notes.arrival().await;
    let others = async {
        agent.bob().send(attaching(NOTE, 1_000_000)).await.is("COMPLETED");
        assert_eq!(agent.runs(), 2);
        agent.notes.release();
    };
    tokio::join!(alice.send(attaching(NOTE, 1_000_000)), others).0.is("COMPLETED");
}

#[tokio::test]
async fn what_the_budget_can_never_hold_is_refused_by_name() {
    let agent = limited(|capacity| capacity.memory_bytes = NonZeroUsize::new(24_000_000)).await;
    agent.alice().send(attaching(NOTE, 100_000)).await.has_code("limit").says("memory_bytes");
    let body = json!({ "message": attaching(NOTE, 2_000_000) });
    let refused = agent.alice().post("message:send", &body).await;
    assert!(refused.status() == 413 && refused.body().contains("memory_bytes"), "{refused:?}");
    assert_eq!(agent.runs(), 0);
}

#[tokio::test]
async fn one_caller_s_requests_leave_room_for_another() {
    let four = NonZeroU32::new(4).unwrap();
    let agent = limited(|capacity| capacity.concurrent_requests = four).await;
    for _ in 0..3 {
        agent.alice().send_without_waiting(request(Action::Read, SLOW)).await;
        agent.notes.arrival().await;
    }
    let refused = agent.alice().get("tasks").await;
    assert!(refused.status() == 503 && refused.body().contains("concurrent"), "{refused:?}");
    assert_eq!(agent.bob().get("tasks").await.status(), 200);
}

#[tokio::test]
async fn busy_and_silent_connections_leave_room_for_a_caller() {
    let agent = limited(|capacity| {
        capacity.connections = NonZeroU32::new(8).unwrap();
        capacity.read_timeout = Duration::from_secs(600);
    })
    .await;
    let mut flood = Vec::new();
    for _ in 0..6 {
        flood.push(silent_upload(&agent, 9).await);
    }
    let refused = agent.anonymous().get("tasks").await;
    assert!(refused.status() == 503 && refused.body().contains("connections"), "{refused:?}");
    for _ in 0..40 {
        flood.push(connect(&agent, "").await);
    }
    agent.alice().send(request(Action::Read, NOTE)).await.is("COMPLETED");
}

#[tokio::test]
async fn a_large_request_that_is_denied_is_kept_as_its_digest() {
    let agent = Served::start().await;
    let turtle = format!("{} #{}", intent(Action::Read, NOTE).to_turtle(), "x".repeat(300_000));
    let large = || message(json!([rdf_part(&turtle, &protocol(Action::Read))]));
    let (denied, allowed) =
        (agent.anonymous().send(large()).await, agent.bob().send(large()).await);
    let ledger = agent.ledger().await;
    let stored = async |task: &Task| ledger.receipt(task.receipt()).await.unwrap().unwrap();
    let receipt = stored(denied.has_code("denied")).await;
    assert!(receipt.turtle().len() < 10_000);
    assert!(receipt.turtle().contains(&Digest::of_bytes(&turtle).to_string()));
    assert!(stored(allowed.is("COMPLETED")).await.turtle().len() > 300_000);
}

#[tokio::test]
async fn a_caller_past_its_stored_bytes_is_refused_but_for_its_retries() {
    let agent = limited(|capacity| capacity.stored_bytes_per_day = NonZeroU64::new(100)).await;
    let sent = request(Action::Delete, NOTE);
    let first = agent.alice().send(sent.clone()).await;
    let second = json!({ "message": request(Action::Delete, NOTE) });
    let refused = agent.alice().rpc("SendMessage", second).await;
    assert_eq!(ErrorCode::in_error_data(&refused["error"]["data"]), Some(ErrorCode::Limit));
    assert_eq!(agent.alice().send(sent).await, first);
    agent.bob().send(request(Action::Delete, NOTE)).await.is("COMPLETED");
    assert_eq!((agent.runs(), agent.outcomes().await.len()), (2, 2));
}
