//! Credentials.

use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use symbolon_protocol::Action;
use symbolon_runtime::path::{Caller, Rule};
use symbolon_runtime::server::{AuthError, Authenticator, Credentials, ExposeSecret, Tokens};

use super::support::*;

const DAY: Duration = Duration::from_hours(24);

async fn status_of(peer: Peer) -> u16 {
    peer.post("", &rpc("ListTasks", json!({}))).await.status().as_u16()
}

#[tokio::test]
async fn a_wrong_credential_is_never_taken_for_none() {
    let agent = Served::start().await;
    for header in ["Bearer guess-1234", "Basic guess-1234", "guess-1234", "Bearer "] {
        let peer = agent.anonymous().with_header("authorization", header);
        let message = request(Action::List, NOTE);
        let response = peer.post("message:send", &json!({ "message": message })).await;
        assert_eq!(response.status(), 401, "{header}");
        assert_eq!(response.headers()["www-authenticate"], "Bearer");
        assert!(response.body().contains("denied") && !response.body().contains("guess"));
    }
    assert_eq!(status_of(agent.alice().with_token("bob")).await, 401);
    assert_eq!(
        status_of(agent.anonymous().with_header("authorization", "bearer alice")).await,
        200
    );
    assert!(agent.outcomes().await.is_empty());
}

#[tokio::test]
async fn with_nothing_public_a_stranger_gets_only_the_card() {
    let agent = Served::under([Rule::callers(["alice"], ["read"])]).await;
    assert_eq!(status_of(agent.anonymous()).await, 401);
    let card = json_of(&agent.anonymous().get(".well-known/agent-card.json").await);
    assert_eq!(card["securitySchemes"]["bearer"]["httpAuthSecurityScheme"]["scheme"], "Bearer");
    assert!(card["securityRequirements"].to_string().contains("bearer"));
}

#[tokio::test]
async fn tokens_work_from_when_they_are_issued_until_they_expire_or_are_revoked() {
    let directory = tempfile::tempdir().unwrap();
    let tokens = Tokens::in_directory(directory.path());
    let agent = Served::with(|builder| builder.authenticator(tokens.clone())).await;
    let issue = |lifetime| tokens.issue("alice", lifetime).unwrap().expose_secret().to_owned();
    let holder = |token: &str| agent.anonymous().with_token(token);

    let (first, second) = (issue(DAY), issue(DAY * 2));
    let task = holder(&first).send(request(Action::Read, NOTE)).await;
    assert_eq!(holder(&second).task(task.id()).await, task);
    assert_eq!(tokens.revoke(&tokens.list().unwrap()[0].id).unwrap().len(), 1);
    assert_eq!((status_of(holder(&first)).await, status_of(holder(&second)).await), (401, 200));

    let brief = issue(Duration::from_secs(1));
    tokio::time::sleep(Duration::from_millis(1100)).await;
    assert!(holder(&brief).get("tasks").await.body().contains("expired"));

    for file in std::fs::read_dir(directory.path()).unwrap() {
        let path = file.unwrap().path();
        assert!(!format!("{path:?}{}", std::fs::read_to_string(&path).unwrap()).contains(&second));
    }
}

#[tokio::test]
async fn revoking_a_token_ends_its_subscriptions() {
    let directory = tempfile::tempdir().unwrap();
    let tokens = Tokens::in_directory(directory.path());
    let agent = Served::with(|builder| builder.authenticator(tokens.clone())).await;
    for is_quiet in [false, true] {
        let token = tokens.issue("alice", DAY).unwrap();
        let alice = agent.anonymous().with_token(token.expose_secret());
        let subscribe = json!({ "message": request(Action::Subscribe, NOTE) });
        let mut events = alice.stream("SendStreamingMessage", subscribe).await;
        events.task().await.is("WORKING");
        tokens.revoke("alice").unwrap();
        if !is_quiet {
            agent.notes.events.send(Ok(symbolon_agent::Reply::new("Changed."))).unwrap();
        }
        events.end().await.has_code("denied");
        assert_eq!(agent.notes.events.receiver_count(), 0);
    }
    assert_eq!(agent.outcomes().await, ["denied", "denied"]);
}

#[test]
fn a_token_cannot_stand_for_a_webid_or_a_reserved_name() {
    let directory = tempfile::tempdir().unwrap();
    let tokens = Tokens::in_directory(directory.path());
    for name in ["", "local", "anonymous", "https://bob.pod/me", "a b", "../x", &"a".repeat(65)] {
        assert!(tokens.issue(name, DAY).is_err(), "{name}");
    }
    assert!(tokens.issue("alice", Duration::ZERO).is_err());
    assert!(tokens.issue("alice", Duration::MAX).is_err());
    assert!(tokens.list().unwrap().is_empty());
}

/// Believes a `proof` header that names the request's method and URL.
struct Proof;

#[async_trait]
impl Authenticator for Proof {
    fn scheme(&self) -> &str {
        "Proof"
    }

    async fn authenticate(&self, request: &Credentials<'_>) -> Result<Option<Caller>, AuthError> {
        let expected = format!("{} {}", request.method(), request.url());
        match request.headers().get("proof") {
            Some(proof) if *proof == expected => Ok(Some(Caller::named(request.token()))),
            Some(_) => Err(AuthError::Invalid("the proof is for another request".into())),
            None => Err(AuthError::Unavailable("an internal detail".into())),
        }
    }
}

#[tokio::test]
async fn an_authenticator_sees_the_method_the_public_url_and_the_headers() {
    let agent = Served::with(|builder| builder.authenticator(Proof)).await;
    let peer = agent.anonymous().with_header("authorization", "Proof alice");
    let proving =
        |proof: &str| peer.clone().with_header("proof", proof).with_header("host", "evil.example");
    let right = format!("GET {}tasks", agent.url);
    assert_eq!(proving(&right).get("tasks?pageSize=1").await.status(), 200);
    assert_eq!(proving("GET http://evil.example/tasks").get("tasks").await.status(), 401);
    let unchecked = peer.get("tasks").await;
    assert!(unchecked.status() == 503 && !unchecked.body().contains("internal detail"));
    // It may be the retry of a change that has run.
    let details = &json_of(&unchecked)["error"]["details"][0]["metadata"];
    assert_eq!(details[symbolon_runtime::wire::RAN], "unknown");
}

#[tokio::test]
async fn a_receipt_is_shown_only_to_its_caller_and_its_key_to_anyone() {
    let agent = Served::start().await;
    let task = agent.alice().say(&format!("read {NOTE}")).await;
    let path = format!("receipts/{}", task.receipt());
    let receipt = json_of(&agent.alice().get(&path).await);
    for fact in ["alice", &format!("read {NOTE}"), &protocol(Action::Read).hash().to_string()] {
        assert!(receipt["turtle"].as_str().unwrap().contains(fact), "{fact}");
    }
    assert_eq!(agent.bob().get(&path).await.status(), 404);
    assert_eq!(agent.anonymous().get(&path).await.status(), 404);
    let proof = format!("{path}/proof");
    let own = agent.alice().get(&proof).await.into_body();
    assert!(own.starts_with("c2sp.org/tlog-proof@v1\nindex 0\n"), "{own}");
    let guessed = format!("{proof}?hash={}", protocol(Action::Read).hash());
    for (peer, path) in
        [(agent.bob(), &proof), (agent.anonymous(), &proof), (agent.bob(), &guessed)]
    {
        assert_eq!(peer.get(path).await.status(), 404);
    }
    let held = format!("{proof}?hash={}", receipt["hash"].as_str().unwrap());
    assert_eq!(agent.bob().get(&held).await.into_body(), own);
    for sizes in ["0/2", "1/0", "1/18446744073709551615"] {
        assert_eq!(agent.anonymous().get(&format!("log/consistency/{sizes}")).await.status(), 404);
    }
    let keys = json_of(&agent.anonymous().get(".well-known/jwks.json").await);
    assert_eq!(keys["keys"][0]["kid"], receipt["keyId"]);

    let public = agent.anonymous().send(request(Action::List, NOTE)).await;
    assert_eq!(
        agent.anonymous().get(&format!("receipts/{}", public.receipt())).await.status(),
        404
    );
}
