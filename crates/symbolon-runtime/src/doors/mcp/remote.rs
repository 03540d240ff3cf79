//! Calls that go through a client, which gates them and their replies on its own side too.

use tokio_util::sync::CancellationToken;

use super::refusal::Refusal;
use super::result::Answered;
use super::tool::ToolCall;
use crate::client::{Answer, Ask, Client};

pub(super) async fn call(
    client: &Client,
    call: ToolCall,
    cancel: &CancellationToken,
) -> Result<Answered, Refusal> {
    let ToolCall {
        protocol, json, attachment, is_dry_run, retry_key, expected_version, wait, ..
    } = call;
    let ask = Ask::json(json).under(protocol).dry_run(is_dry_run);
    let ask = attachment.into_iter().fold(ask, Ask::attach);
    let ask = expected_version.into_iter().fold(ask, Ask::expected_version);
    let prepared = client.prepare(retry_key.into_iter().fold(ask, Ask::message_id)).await?;
    let Some(wait) = wait.filter(|_| prepared.streams()) else {
        return Ok(answered(&client.send(prepared).await?, is_dry_run));
    };
    // A tool answers once, so a subscription lasts until its first event.
    let mut answers = client.stream(prepared).await?;
    let event = cancel.run_until_cancelled(tokio::time::timeout(wait, answers.next())).await;
    if let Err(error) = answers.cancel().await {
        tracing::warn!(%error, "a subscription was left running");
    }
    let event = event.and_then(Result::ok).unwrap_or(Ok(None))?;
    Ok(event.map_or_else(|| Answered::silence(wait), |event| answered(&event, false)))
}

fn answered(answer: &Answer, is_dry_run: bool) -> Answered {
    Answered {
        summary: answer.summary().map(str::to_owned),
        warnings: answer.warnings().to_vec(),
        verdict: answer.verdict(),
        version: answer.version().map(str::to_owned),
        reply: answer.reply().cloned(),
        attachment: answer.attachment().cloned(),
        receipt: answer.receipt().map(str::to_owned),
        is_dry_run,
    }
}
