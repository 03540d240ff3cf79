//! What a door hands to the engine, and what is kept of it while it runs.

use std::sync::Arc;
use std::time::Instant;

use futures::stream::{self, StreamExt};
use symbolon_rdf::Digest;
use tokio::sync::oneshot;

use super::approval::{Held, Stage};
use super::error::LONGEST_ID;
use super::live::Publisher;
use super::record::Ending;
use super::{
    Account, Caller, Delegate, Engine, EngineError, Kind, Outcome, Refusal, Share, Stored, Trace,
    Updates,
};
use crate::ledger::{Claim, OnRetry, new_task_id};
use crate::receipt::Draft;
use crate::wire::Request;

/// A caller's message, as a door hands it over.
pub(crate) struct Submission {
    pub caller: Caller,
    pub message_id: String,
    /// Tells a retry from other content under the same id.
    pub digest: Digest,
    /// The paused task that it continues.
    pub task: Option<String>,
    pub context: Option<String>,
    pub read: Read,
    pub mode: ResponseMode,
    /// Counts the request among the concurrent ones until it ends, even if its caller has gone.
    pub permit: Option<Arc<dyn Send + Sync>>,
    /// Whether the caller's credential has since been withdrawn.
    pub is_withdrawn: Box<dyn Fn() -> bool + Send + Sync>,
    /// Whether a model wrote it, under the name of the person at this machine.
    pub is_from_model: bool,
}

/// Reads the message, given its task and what that task was while it was paused. It is called only
/// for a message that runs, and a message that cannot be read still leaves a receipt.
pub(crate) type Read =
    Box<dyn FnOnce(&Outcome, Option<Stored>) -> Result<Job, Refusal> + Send + Sync>;

/// What a message turns out to be.
pub(crate) enum Job {
    /// A request for one of the agent's capabilities.
    Request(Box<Request>),
    /// Work that the door has someone else do.
    Delegated(Box<dyn Delegate>),
}

/// When the caller wants its first response.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ResponseMode {
    /// Once the work has ended or paused.
    Blocking,
    /// As soon as there is a task to come back for.
    Immediate,
    /// The same, followed by every update.
    Streaming,
}

/// The first thing that the caller is told, and what follows it.
pub(crate) struct Response {
    pub outcome: Outcome,
    pub updates: Updates,
}

impl From<Outcome> for Response {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, updates: stream::empty().boxed() }
    }
}

/// The part of a [`Submission`] that the first two steps use up.
pub(super) struct Message {
    pub id: String,
    pub digest: Digest,
    pub task: Option<String>,
    pub context: Option<String>,
    pub read: Read,
}

/// Why the later steps do not run.
pub(super) enum Stop {
    /// The message has been sent before, and this is its first response.
    Replay(Box<Response>),
    /// The work ended with nothing left for them to do.
    Ended(Box<Ending>),
    Refused(Refusal),
    /// The message cannot continue the task that it names.
    Task(EngineError),
    /// What the ledger holds of the message cannot be had.
    Unavailable(EngineError),
}

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<Ending> for Stop {
    fn from(ending: Ending) -> Self {
        Self::Ended(Box::new(ending))
    }
}

/// One message on its way through the steps.
pub(super) struct Run {
    pub engine: Arc<Engine>,
    pub caller: Caller,
    pub mode: ResponseMode,
    pub started: Instant,
    pub trace: Trace,
    /// The task, until there is a publisher to hold it.
    pub outcome: Outcome,
    pub publisher: Option<Publisher>,
    pub kind: Kind,
    pub on_retry: OnRetry,
    /// Whether the message continues a paused task.
    pub is_resumed: bool,
    /// The agent's yes to an offer that came with the request.
    pub accepted: Option<symbolon_protocol::Response>,
    /// The receipt that stands if a change was sent and its result is never recorded.
    pub stand_in: Option<String>,
    pub request_permit: Option<Arc<dyn Send + Sync>>,
    pub stream_permit: Option<Share>,
    pub is_withdrawn: Box<dyn Fn() -> bool + Send + Sync>,
    pub is_from_model: bool,
    pub approval: Option<Box<Stage>>,
    responder: Option<oneshot::Sender<Result<Response, EngineError>>>,
}

impl Engine {
    /// Runs the message in a task of its own, which goes on if this future is dropped.
    pub(crate) async fn submit(
        self: &Arc<Self>,
        submission: Submission,
    ) -> Result<Response, EngineError> {
        self.start(submission, None).await
    }

    /// With a claim on a decided approval, the run ends that request, and reads no message.
    pub(super) async fn start(
        self: &Arc<Self>,
        submission: Submission,
        claimed: Option<(Claim, Box<Held>)>,
    ) -> Result<Response, EngineError> {
        let Submission { caller, message_id: id, digest, task, context, read, .. } = submission;
        let ids = [Some(&id), task.as_ref(), context.as_ref()];
        if ids.into_iter().flatten().any(|id| !(1..=LONGEST_ID).contains(&id.len())) {
            return Err(EngineError::InvalidId);
        }
        let mut draft = Draft::new(&self.iri);
        draft.message_id(&id).policy(self.policy.digest());
        if let Some(name) = caller.name() {
            draft.caller(name);
        }
        let in_context = context.clone().unwrap_or_else(|| uuid::Uuid::now_v7().to_string());
        let account = Account::current().unwrap_or_else(|| self.resources.memory.account(&caller));
        let (responder, response) = oneshot::channel();
        let mut run = Run {
            engine: self.clone(),
            caller,
            mode: submission.mode,
            started: Instant::now(),
            outcome: Outcome::working(new_task_id(), in_context, Some(draft.id().to_owned())),
            trace: Trace::new(draft, id.clone()),
            publisher: None,
            kind: Kind::Read,
            on_retry: OnRetry::Replay,
            is_resumed: false,
            accepted: None,
            stand_in: None,
            request_permit: submission.permit,
            stream_permit: None,
            is_withdrawn: submission.is_withdrawn,
            is_from_model: submission.is_from_model,
            approval: None,
            responder: Some(responder),
        };
        let claim = claimed.map(|(claim, held)| {
            run.take_over(*held);
            claim
        });
        let message = Message { id, digest, task, context, read };
        self.calls.spawn(account.scope(Box::pin(run.execute(message, claim))));
        response.await.map_err(|_| EngineError::Aborted)?
    }
}

impl Run {
    /// Gives the caller its first response, unless it has had one.
    pub fn respond(&mut self, response: Result<Response, EngineError>) {
        if let Some(responder) = self.responder.take() {
            // A caller who has gone can ask again, with the same message id.
            let _ = responder.send(response);
        }
    }

    /// Responds with the live task, without waiting for its end.
    pub fn respond_early(&mut self) {
        let Some(Publisher { live, .. }) = &self.publisher else { return };
        let is_streaming = self.mode == ResponseMode::Streaming;
        let response = if is_streaming { live.watch() } else { live.snapshot().into() };
        self.respond(Ok(response));
    }

    /// The task as it is now.
    pub fn current(&self) -> Outcome {
        let live = self.publisher.as_ref().map(|publisher| publisher.live.snapshot());
        live.unwrap_or_else(|| self.outcome.clone())
    }

    /// Completes when the task's owner cancels it, here or on another replica.
    pub async fn cancelled(&self) {
        let Some(publisher) = &self.publisher else { return std::future::pending().await };
        let elsewhere = self.engine.ledger.cancel_requested(&self.outcome.task);
        publisher.live.cancel.run_until_cancelled(elsewhere).await;
    }
}
