//! Calls that enter the engine of this process.

mod approval;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use symbolon_agent::Effect;
use symbolon_protocol::PinnedProtocol;
use symbolon_protocol::words::Names;
use tokio_util::sync::CancellationToken;

use super::refusal::Refusal;
use super::result::Answered;
use super::tool::ToolCall;
use crate::doors::http::admission::RequestContext;
use crate::doors::in_process::submission;
use crate::engine::{Caller, Engine, Outcome, Response, ResponseMode, State, Update};
use crate::wire::{Coverage, ErrorCode, JsonPart, Request};

pub(super) struct Local {
    engine: Arc<Engine>,
    caller: Caller,
    /// The HTTP request that the caller was admitted with.
    context: Option<Arc<RequestContext>>,
    timeout: Option<Duration>,
}

/// Cancels a subscription however its call ends, even by being dropped.
struct Subscription {
    engine: Arc<Engine>,
    caller: Caller,
    task: String,
}

impl Local {
    pub fn in_process(engine: Arc<Engine>, caller: Caller, timeout: Duration) -> Self {
        Self { engine, caller, context: None, timeout: Some(timeout) }
    }

    pub fn admitted(engine: Arc<Engine>, context: Arc<RequestContext>) -> Self {
        let caller = context.identity.caller.clone();
        Self { engine, caller, context: Some(context), timeout: None }
    }

    pub fn is_anonymous(&self) -> bool {
        self.caller.name().is_none()
    }

    /// The caller, unless it is one of the many who come over HTTP with no credential.
    pub fn sole_caller(&self) -> Option<Caller> {
        (self.context.is_none() || !self.is_anonymous()).then(|| self.caller.clone())
    }

    pub fn names(&self) -> Names {
        self.engine.names_for(&self.caller)
    }

    pub fn coverage(&self) -> Vec<Coverage> {
        self.engine.coverage(&self.caller)
    }

    pub fn may_use(&self, protocol: &PinnedProtocol) -> bool {
        self.engine.permits(&self.caller, protocol)
    }

    pub async fn call(
        &self,
        call: ToolCall,
        cancel: &CancellationToken,
    ) -> Result<Answered, Refusal> {
        let ToolCall {
            protocol,
            json,
            attachment,
            is_dry_run,
            retry_key,
            expected_version,
            wait,
            ..
        } = call;
        let mut request = Request::from(JsonPart::new(json).under(*protocol.hash()));
        (request.attachment, request.dry_run) = (attachment, is_dry_run);
        request.expected_version = expected_version;
        let id = retry_key.unwrap_or_else(|| uuid::Uuid::now_v7().to_string());
        let mode = if wait.is_some() { ResponseMode::Streaming } else { ResponseMode::Blocking };
        let response = self.submit(&id, request, mode).await?;
        // A subscription that waits for approval has no events yet, and must not be cancelled.
        let outcome = match wait.filter(|_| response.outcome.approval().is_none()) {
            None => response.outcome,
            Some(wait) => match self.first_event(response, wait, cancel).await {
                Some(outcome) => outcome,
                None => return Ok(Answered::silence(wait)),
            },
        };
        self.answered(outcome, &protocol, is_dry_run)
    }

    async fn submit(
        &self,
        id: &str,
        request: Request,
        mode: ResponseMode,
    ) -> Result<Response, Refusal> {
        let mut submission = submission(&self.engine, self.caller.clone(), id, request, mode);
        submission.is_from_model = self.context.is_none();
        if let Some(context) = &self.context {
            let identity = context.identity.clone();
            submission.permit = Some(context.clone());
            submission.is_withdrawn = Box::new(move || identity.is_withdrawn());
        }
        let submitted = self.engine.submit(submission);
        let Some(timeout) = self.timeout else { return Ok(submitted.await?) };
        let response = tokio::time::timeout(timeout, submitted).await.map_err(|_| {
            let timeout = humantime::format_duration(timeout);
            let cause = format!(
                "No answer came in {timeout}, and the call goes on. For its result, call again \
                 with the retry key {id}."
            );
            Refusal::new(ErrorCode::OutcomeUnknown, cause)
        })?;
        Ok(response?)
    }

    /// A tool answers once, so a subscription lasts until its first event, or its refusal.
    async fn first_event(
        &self,
        Response { mut outcome, mut updates }: Response,
        wait: Duration,
        cancel: &CancellationToken,
    ) -> Option<Outcome> {
        let (engine, caller) = (self.engine.clone(), self.caller.clone());
        let _subscription = Subscription { engine, caller, task: outcome.task.clone() };
        let first = async {
            while outcome.state.is_active() && outcome.replies.is_empty() {
                if let Update::Changed(changed) = updates.next().await? {
                    outcome = Arc::unwrap_or_clone(changed);
                }
            }
            Some(outcome)
        };
        cancel.run_until_cancelled(tokio::time::timeout(wait, first)).await?.ok()?
    }

    fn answered(
        &self,
        outcome: Outcome,
        protocol: &PinnedProtocol,
        is_dry_run: bool,
    ) -> Result<Answered, Refusal> {
        let receipt = outcome.receipt.clone();
        let Some(reply) = outcome.replies().next() else {
            if outcome.state != State::Completed {
                return Err(outcome.into());
            }
            let summary = outcome.status().map(|status| status.text.clone());
            return Ok(Answered { summary, receipt, is_dry_run, ..Answered::default() });
        };
        // An outcome holds a reply as text. Only a hand-written protocol has data in that.
        let admitted = (!is_dry_run && !protocol.is_from_json_schema()).then(|| {
            let (envelope, limits) = (&reply.envelope, &self.engine.capacity.rdf);
            protocol.admit_reply(envelope.text.as_bytes(), envelope.syntax, limits)
        });
        let admitted = admitted.transpose().map_err(|error| {
            let cause = format!("The action ran, but its reply cannot be read: {error}");
            Refusal::new(ErrorCode::UpstreamFailed, cause).with_effect(Effect::Ran)
        })?;
        Ok(Answered {
            summary: reply.summary.clone(),
            warnings: reply.warnings.clone(),
            verdict: reply.verdict,
            version: reply.version.clone(),
            reply: admitted,
            attachment: reply.attachment.clone(),
            receipt,
            is_dry_run,
        })
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let (engine, caller) = (self.engine.clone(), self.caller.clone());
        let task = std::mem::take(&mut self.task);
        // It fails only for a task that has already ended.
        let cancel = async move { drop(engine.cancel(&caller, &task).await) };
        self.engine.calls.spawn_on(cancel, &runtime);
    }
}
