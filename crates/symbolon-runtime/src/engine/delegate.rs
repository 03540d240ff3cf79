//! Work that a door has someone else do, under the engine's claim, time limit and receipt.

use async_trait::async_trait;
use serde_json::Value;
use symbolon_agent::{Effect, Reply};
use tokio::time::{Instant, sleep_until, timeout};

use super::record::Ending;
use super::run::Run;
use super::{Kind, Outcome, Refusal, ResponseMode, State};
use crate::ledger::Claim;
use crate::wire::ErrorCode;

/// Someone who works outside gate and policy, such as the executor that an agent wraps. The engine
/// stores and relays what it says, and only its door reads that.
#[async_trait]
pub(crate) trait Delegate: Send {
    /// Starts the work, and says what the task holds so far.
    fn start(&mut self) -> Value;

    /// What it says next, or why it failed. It is safe to cancel.
    async fn next(&mut self) -> Option<Result<Progress, String>>;

    /// Asks it to stop. What it says from then on is about that.
    fn cancel(&mut self);
}

/// What a [`Delegate`] says.
pub(crate) enum Progress {
    /// Something more, which leaves the state as it is.
    Addition(Value),
    /// A state, and all that it has said so far.
    State(State, Value),
    /// A whole answer that needs no task.
    Answer(Value),
}

impl Run {
    /// Nothing says what a delegate does, so it is treated as a change.
    pub(super) async fn delegate(
        &mut self,
        claim: &mut Claim,
        mut delegate: Box<dyn Delegate>,
    ) -> Result<Ending, Refusal> {
        self.kind = Kind::Delegated;
        self.mark_change(claim).await?;
        self.outcome.delegated = vec![delegate.start()];
        let limit = self.engine.capacity.call_timeout;
        let (mut deadline, mut is_cancelling) = (Instant::now() + limit, false);
        loop {
            let progress = tokio::select! {
                progress = delegate.next() => progress,
                () = self.cancelled(), if !is_cancelling => {
                    is_cancelling = true;
                    delegate.cancel();
                    continue;
                }
                () = sleep_until(deadline) => {
                    delegate.cancel();
                    let wind_up = async move { while delegate.next().await.is_some() {} };
                    tokio::spawn(timeout(limit, wind_up));
                    let limit = humantime::format_duration(limit);
                    let sentence = format!("The action may have run: no answer came in {limit}");
                    return Err(Refusal::new(ErrorCode::OutcomeUnknown, sentence));
                }
            };
            let progress = match progress {
                Some(Ok(progress)) => progress,
                Some(Err(cause)) => return Err(failed(&cause)),
                None if is_cancelling => return Ok(self.canceled()),
                None => return Err(failed("it ended without finishing its task")),
            };
            if let Some(ending) = self.follow(claim, progress).await {
                self.trace.lineage.succeed(&Reply::new(""));
                return Ok(ending);
            }
            // A caller who waits is owed the end in time. Any other is only owed signs of life.
            if self.mode != ResponseMode::Blocking {
                deadline = Instant::now() + limit;
            }
        }
    }

    /// Shows the progress, unless it ends the work. The end is shown once it is recorded.
    async fn follow(&mut self, claim: &mut Claim, progress: Progress) -> Option<Ending> {
        if !matches!(progress, Progress::Answer(_)) {
            self.detach(claim).await;
        }
        let said = |state, whole| Outcome {
            delegated: vec![whole],
            ..self.current().with_state(state, None)
        };
        match progress {
            Progress::Answer(answer) => {
                return Some(Ending {
                    has_task: false,
                    ..Ending::new(said(State::Completed, answer))
                });
            }
            Progress::State(state, whole) if !state.is_active() => {
                return Some(Ending::new(said(state, whole)));
            }
            Progress::State(state, whole) => {
                let outcome = said(state, whole);
                // The end is recorded in any case; this only lets other replicas show progress.
                let _ = self.save(claim, &outcome).await;
                match &self.publisher {
                    Some(publisher) => publisher.replace(outcome).await,
                    None => self.outcome = outcome,
                }
            }
            Progress::Addition(more) => match &self.publisher {
                Some(publisher) => publisher.add(more).await,
                None => self.outcome.delegated.push(more),
            },
        }
        None
    }

    /// Work that outlasts its request counts as a stream, and gives its request's permit back.
    async fn detach(&mut self, claim: &mut Claim) {
        if self.publisher.is_none()
            && self.publish(claim).await.is_ok()
            && self.mode != ResponseMode::Blocking
        {
            if let Ok(permit) = self.engine.stream_permit(&self.caller) {
                (self.stream_permit, self.request_permit) = (Some(permit), None);
            }
            self.respond_early();
        }
    }
}

fn failed(cause: &str) -> Refusal {
    Refusal::new(ErrorCode::UpstreamFailed, format!("The agent's executor failed: {cause}"))
        .with_effect(Effect::Unknown)
}
