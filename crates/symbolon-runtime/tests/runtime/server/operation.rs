//! Metrics, the translator and shutting down.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use serde_json::json;
use symbolon_protocol::Action;
use symbolon_protocol::translate::{Draft, Prompt, Translator, TranslatorError};

use super::support::*;

/// Takes all words for one action on [`NOTE`].
struct Always(&'static str);

#[async_trait]
impl Translator for Always {
    async fn translate(&self, _: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
        Ok(Some(serde_json::from_value(json!({ "action": self.0, "target": NOTE }))?))
    }

    fn name(&self) -> &str {
        "always-model"
    }
}

#[tokio::test]
async fn the_translator_is_asked_only_for_unknown_words_and_metrics_count_it() {
    let agent = Served::with(|builder| builder.translator(Arc::new(Always("read")))).await;
    let alice = agent.alice();
    let read = words_message(&format!("read {NOTE}"));
    alice.send(read.clone()).await.is("COMPLETED");
    alice.send(read).await;
    alice.say(&format!("do not read {NOTE}")).await.has_code("unresolved");
    let translated = alice.say(&format!("lies mir {NOTE} vor")).await;
    let receipt = alice.get(&format!("receipts/{}", translated.is("COMPLETED").receipt())).await;
    assert!(receipt.body().contains("always-model"));
    agent.anonymous().with_token("wrong").get("tasks").await;

    let metrics = agent.anonymous().get("metrics").await.into_body();
    for line in [
        "symbolon_translator_calls_total 1",
        "symbolon_replays_total 1",
        r#"symbolon_calls_total{capability="read",outcome="completed"} 2"#,
        r#"symbolon_refusals_total{code="unresolved"} 1"#,
        r#"symbolon_refusals_total{code="denied"} 1"#,
        "symbolon_call_duration_seconds_count 3",
    ] {
        assert!(metrics.lines().any(|found| found == line), "no {line} in\n{metrics}");
    }
}

/// Fails once, and then finds no request.
struct Flaky(AtomicBool);

#[async_trait]
impl Translator for Flaky {
    async fn translate(&self, _: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
        if self.0.swap(true, Ordering::Relaxed) { Ok(None) } else { Err("it answered 429".into()) }
    }
}

#[tokio::test]
async fn a_translators_failure_is_not_remembered_and_its_silence_hides_no_lack() {
    let agent = Served::with(|builder| builder.translator(Arc::new(Flaky(false.into())))).await;
    let words = words_message(&format!("share {NOTE}"));
    agent.alice().send(words.clone()).await.has_code("unresolved").says("429");
    agent.alice().send(words).await.is("INPUT_REQUIRED").says("names no recipient");
}

#[tokio::test]
async fn a_translated_change_is_shown_and_not_carried_out() {
    let agent = Served::with(|builder| builder.translator(Arc::new(Always("delete")))).await;
    let task = agent.alice().say(&format!("weg mit {NOTE}")).await;
    assert!(task.has_code("upgrade-required").understood().to_string().contains("DeleteAction"));
    assert_eq!(agent.runs(), 0);
}

#[tokio::test]
async fn a_shutdown_ends_subscriptions_and_waits_for_changes() {
    let mut agent = Served::start().await;
    let alice = agent.alice();
    assert_eq!(alice.get("ready").await.status(), 200);
    let params = json!({ "message": request(Action::Subscribe, NOTE) });
    let mut events = alice.stream("SendStreamingMessage", params).await;
    events.task().await;
    let (task, ()) = tokio::join!(alice.send(request(Action::Delete, SLOW)), async {
        agent.notes.arrival().await;
        agent.begin_stop();
        events.end().await.is("FAILED").says("stopped");
        agent.notes.release();
    });
    task.is("COMPLETED");
    agent.stop().await;
    assert_eq!(agent.outcomes().await, ["completed", "upstream-failed"]);
}
