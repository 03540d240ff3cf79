//! Content that follows its message as a file, and comes back as one.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use bytes::Bytes;
use serde_json::{Value, json};
use symbolon_agent::{
    Attachment, Binding, Call, CallError, Provenance, Replies, Reply, Traits, Transport,
};
use symbolon_protocol::Action;
use symbolon_runtime::client::{self, Ask, BearerToken, Client};
use symbolon_runtime::engine::{Capability, Rule};
use symbolon_runtime::outbound::Outbound;
use symbolon_runtime::server::Capacity;
use symbolon_runtime::wire::{ErrorCode, file};

use super::support::*;

const MIB: usize = 1 << 20;

/// Keeps the last attachment that it was given, and reads it back.
#[derive(Default)]
struct Shelf(Mutex<Option<Attachment>>);

#[async_trait]
impl Binding for Shelf {
    fn check(&self, _: &Call) -> Result<(), CallError> {
        Ok(())
    }

    async fn call(&self, call: &Call) -> Result<Replies, CallError> {
        let (mut kept, mut reply) = (self.0.lock().unwrap(), Reply::new("Done."));
        match &call.attachment {
            Some(attachment) => *kept = Some(attachment.clone()),
            None => reply.attachment = kept.clone(),
        }
        Ok(reply.into())
    }

    fn provenance(&self) -> Arc<Provenance> {
        Arc::default()
    }

    fn traits(&self) -> Traits {
        Traits::default().streaming_files()
    }
}

/// `create` and `read` stream files, and `update` does not.
async fn shelf(set: impl FnOnce(&mut Capacity)) -> (Served, Arc<Shelf>) {
    let (mut capacity, shelf) = (Capacity::default(), Arc::new(Shelf::default()));
    set(&mut capacity);
    let agent = Served::new(|builder, notes| {
        builder
            .capability(Capability::new(protocol(Action::Create), shelf.clone()))
            .capability(Capability::new(protocol(Action::Read), shelf.clone()))
            .capability(notes.capability(protocol(Action::Update)))
            .policy([Rule::callers(["alice", "bob"], ["create", "read", "update"])])
            .capacity(capacity)
    });
    (agent.await, shelf)
}

fn photo(bytes: usize) -> Attachment {
    Attachment::new(b"\xff\xd8pixel".repeat(bytes / 7 + 1)[..bytes].to_vec(), "image/jpeg")
}

async fn connect(agent: &Served, caller: &str, binding: client::Binding) -> Client {
    let builder = Client::builder(agent.url.clone()).binding(binding);
    builder.credentials(BearerToken::new(caller)).connect().await.unwrap()
}

fn ask(action: Action) -> Ask {
    Ask::intent(intent(action, NOTE))
}

/// Sends a message that names one file, with another after it.
async fn post(agent: &Served, action: Action, named: &Attachment, sent: &Attachment) -> Value {
    let parts = json!([request(action, NOTE)["parts"][0], file::part(named)]);
    let json = json!({ "message": message(parts) }).to_string();
    let request = http::Request::post(format!("{}message:send", agent.url))
        .header("authorization", "Bearer alice")
        .header("a2a-version", "1.0")
        .header(file::JSON_LENGTH, json.len())
        .body(Bytes::from([json.as_bytes(), sent.bytes()].concat()));
    serde_json::from_slice(Outbound::new().send(request.unwrap()).await.unwrap().body()).unwrap()
}

#[tokio::test]
async fn a_file_goes_up_and_down_under_its_digest_and_is_never_stored() {
    let (agent, shelf) = shelf(|_| {}).await;
    for (binding, size) in [(client::Binding::JsonRpc, 9 * MIB), (client::Binding::Rest, 10 * MIB)]
    {
        let (client, photo) = (connect(&agent, "alice", binding).await, photo(size));
        let created = client.ask(ask(Action::Create).attach(photo.clone())).await.unwrap();
        assert!(shelf.0.lock().unwrap().as_ref().is_some_and(|it| it.is_in_file() && *it == photo));
        let read = client.ask(ask(Action::Read)).await.unwrap();
        let back = read.attachment().unwrap();
        assert!(back.is_in_file() && *back == photo && back.bytes() == photo.bytes());
        for answer in [&created, &read] {
            let receipt = agent.ledger().await.receipt(answer.receipt().unwrap()).await;
            assert!(receipt.unwrap().unwrap().turtle().contains(&photo.digest().to_hex()));
        }
    }
    assert!(agent.alice().get("tasks?includeArtifacts=true").await.body().len() < 20_000);
}

#[tokio::test]
async fn a_retry_with_another_file_is_a_conflict() {
    let (agent, _) = shelf(|_| {}).await;
    let client = connect(&agent, "alice", client::Binding::JsonRpc).await;
    let send = |size| client.ask(ask(Action::Create).attach(photo(size)).message_id("once"));
    let first = send(9 * MIB).await.unwrap();
    assert_eq!(send(9 * MIB).await.unwrap().receipt(), first.receipt());
    assert_eq!(send(9 * MIB + 1).await.unwrap_err().code(), ErrorCode::Conflict);
}

#[tokio::test]
async fn a_file_that_its_message_does_not_name_is_refused() {
    let (agent, shelf) = shelf(|_| {}).await;
    let answer = post(&agent, Action::Create, &photo(MIB), &photo(MIB - 1)).await;
    Task(answer["task"].clone()).has_code("not-conforming").says("no part names the file");
    assert!(shelf.0.lock().unwrap().is_none());
}

#[tokio::test]
async fn whoever_knows_no_files_gets_bytes_up_to_their_limit() {
    let (agent, _) = shelf(|capacity| capacity.rdf.data_bytes = MIB).await;
    let (fits, over) = (photo(MIB), photo(MIB + 1));
    Task(post(&agent, Action::Update, &fits, &fits).await["task"].take()).is("COMPLETED");
    assert!(!agent.notes.calls()[0].attachment.as_ref().unwrap().is_in_file());
    Task(post(&agent, Action::Update, &over, &over).await["task"].take()).has_code("limit");

    post(&agent, Action::Create, &fits, &fits).await;
    let read = agent.alice().send(request(Action::Read, NOTE)).await;
    assert!(read.0["artifacts"][0]["parts"][1]["raw"].as_str().unwrap().len() > MIB);
    post(&agent, Action::Create, &over, &over).await;
    agent.alice().send(request(Action::Read, NOTE)).await.has_code("limit");
}

#[tokio::test]
async fn files_are_held_to_their_size_and_to_a_share_of_space() {
    let (agent, shelf) = shelf(|capacity| {
        (capacity.rdf.data_bytes, capacity.file_bytes) = (1000, MIB);
        capacity.spool_bytes = NonZeroUsize::new(3 * MIB);
    })
    .await;
    let create = async |photo: Attachment| post(&agent, Action::Create, &photo, &photo).await;
    let refusal = |answer: Value| answer["error"]["message"].as_str().unwrap().to_owned();
    assert!(refusal(create(photo(MIB + 1)).await).contains("1048576 bytes in a file"));
    Task(create(photo(MIB)).await["task"].take()).is("COMPLETED");
    assert!(refusal(create(photo(MIB)).await).contains("share of space"));
    // The space comes back with the file's last holder.
    shelf.0.lock().unwrap().take();
    Task(create(photo(MIB)).await["task"].take()).is("COMPLETED");

    let client = connect(&agent, "bob", client::Binding::Rest).await;
    let refused = client.ask(ask(Action::Create).attach(photo(9 * MIB))).await.unwrap_err();
    assert!(refused.code() == ErrorCode::Limit && refused.to_string().contains("file_bytes"));
}
