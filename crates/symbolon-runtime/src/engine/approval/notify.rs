//! Telling the caller, and the webhook, that a request waits.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use chrono::SecondsFormat;
use http::header::CONTENT_TYPE;
use serde_json::json;
use symbolon_agent::Transport;
use url::Url;

use super::held::Record;
use super::{ApprovalStep, HOST_USER};
use crate::engine::{Caller, Engine, Refusal};
use crate::ledger::NewApproval;
use crate::wire::{ErrorCode, Waiting};

const ATTEMPTS: u32 = 3;
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(5);
const BACKOFF: Duration = Duration::from_secs(1);

/// Where to tell of each new request.
#[derive(Clone)]
pub(crate) struct Webhook {
    pub url: Url,
    pub transport: Arc<dyn Transport>,
}

impl ApprovalStep {
    /// The console's page, or else the agent's, which says what to run. An agent with no port has
    /// neither.
    fn link(&self, id: &str) -> Option<String> {
        let has_port = !self.agent_url.domain().is_some_and(|name| name.ends_with(".invalid"));
        let mut url = self.console().or(has_port.then_some(&self.agent_url))?.clone();
        url.path_segments_mut().ok()?.pop_if_empty().extend(["approvals", id]);
        Some(url.into())
    }

    /// What an approver does about a request.
    fn instruction(&self, id: &str) -> String {
        let command =
            format!("`symbolon approvals show DIR {id}`, where DIR is the agent's folder");
        match self.link(id) {
            Some(link) if self.console().is_some() => format!("opens {link}"),
            Some(link) => format!("runs {command} ({link})"),
            None => format!("runs {command}"),
        }
    }
}

impl Engine {
    /// The answer that a request has while it waits.
    pub(super) fn waiting(&self, caller: &Caller, new: &NewApproval, record: &Record) -> Refusal {
        let expires = new.expires.to_rfc3339_opts(SecondsFormat::Secs, true);
        let is_other = |name: &&String| Some(name.as_str()) != caller.name();
        let others = record.approvers.iter().filter(|it| record.caller_may_decide || is_other(it));
        let how = match others.map(String::as_str).collect::<Vec<_>>()[..] {
            [] => "Its only approver is its own caller, who may not decide".to_owned(),
            [HOST_USER] => "Only the user of an MCP host that can ask them may decide".to_owned(),
            _ => format!("An approver {}", self.approvals.instruction(&new.id)),
        };
        let collect = match caller.name() {
            Some(_) => format!("send it again under the message id {}", record.message_id),
            None => format!("get the task {}", record.task),
        };
        let sentence = format!(
            "Nothing has been done yet: `{}` waits for a person's approval, until {expires}. \
             {how}. For the outcome, {collect}.",
            record.skill
        );
        let mut refusal = Refusal::new(ErrorCode::ApprovalRequired, sentence);
        let mut waiting = Waiting::new(&new.id, expires);
        waiting.message_id = caller.name().map(|_| record.message_id.clone());
        waiting.url = self.approvals.link(&new.id);
        refusal.status.approval = Some(waiting);
        refusal
    }

    /// The event names no caller, skill or argument, since it often ends up in a chat.
    pub(super) fn notify(&self, new: &NewApproval) {
        let Some(webhook) = self.approvals.webhook.clone() else { return };
        let instruction = self.approvals.instruction(&new.id);
        let event = json!({
            "type": "approval.requested",
            "agent": self.iri,
            "id": new.id,
            "url": self.approvals.link(&new.id),
            "expiresAt": new.expires,
            "text": format!("A request waits for approval. An approver {instruction}."),
        });
        self.calls.spawn(webhook.deliver(new.id.clone(), event.to_string().into()));
    }
}

impl Webhook {
    async fn deliver(self, approval: String, event: Bytes) {
        for attempt in 1..=ATTEMPTS {
            match self.post(event.clone()).await {
                Ok(()) => return,
                Err(cause) if attempt == ATTEMPTS => {
                    tracing::warn!(approval, cause, "the webhook was not told of a request");
                }
                Err(_) => tokio::time::sleep(BACKOFF * attempt).await,
            }
        }
    }

    /// A webhook's URL is often its secret, so no cause quotes it.
    async fn post(&self, event: Bytes) -> Result<(), String> {
        let request = http::Request::post(self.url.as_str());
        let request = request.header(CONTENT_TYPE, "application/json").body(event);
        let request = request.map_err(|error| error.to_string())?;
        match tokio::time::timeout(ATTEMPT_TIMEOUT, self.transport.send(request)).await {
            Ok(Ok(response)) if response.status().is_success() => Ok(()),
            Ok(Ok(response)) => Err(format!("it answered {}", response.status())),
            _ => Err("it did not answer".to_owned()),
        }
    }
}
