//! The record: a call is written down before its caller hears of it.

use symbolon_agent::Effect;

use super::run::{Run, Stop};
use super::{EngineError, Outcome, Refusal, State, excerpt, stored};
use crate::ledger::{Claim, Entry, LedgerError, OnRetry};
use crate::receipt::{self, Draft};
use crate::wire::{ErrorCode, Status};

/// How a call ended.
pub(super) struct Ending {
    pub outcome: Outcome,
    /// Whether the outcome's content may be stored.
    pub is_storable: bool,
    /// Whether the caller can come back for it by its task's id.
    pub has_task: bool,
}

impl Ending {
    pub fn new(outcome: Outcome) -> Self {
        Self { outcome, is_storable: true, has_task: true }
    }

    /// Any replies so far are a subscription's events, which may not be storable.
    fn refused(outcome: Outcome, refusal: Refusal) -> Self {
        Self { is_storable: false, ..Self::new(refusal.applied_to(outcome)) }
    }

    fn for_receipt(&self) -> receipt::Outcome {
        let error = |code: ErrorCode, message: &str| receipt::Outcome::Error {
            code: code.to_string(),
            message: message.to_owned(),
        };
        match (self.outcome.status(), self.outcome.state) {
            (Some(Status { error: Some(code), text, .. }), _) => error(*code, text),
            (_, State::Completed) => receipt::Outcome::Completed,
            (_, State::Canceled) => receipt::Outcome::Canceled,
            (_, state) if state.is_paused() => receipt::Outcome::InputRequired,
            _ => error(
                ErrorCode::UpstreamFailed,
                "The wrapped executor failed or rejected the task.",
            ),
        }
    }
}

impl Run {
    /// Writes the receipt and the outcome, and only then gives the outcome.
    pub(super) async fn record(mut self, claim: Option<Claim>, ending: Result<Ending, Stop>) {
        let mut ending = match ending {
            Ok(ending) => ending,
            Err(Stop::Ended(ending)) => *ending,
            Err(Stop::Refused(refusal)) => self.refused(refusal),
            Err(Stop::Task(error)) => return self.record_error(error).await,
            Err(Stop::Unavailable(error)) => return self.respond(Err(error)),
            Err(Stop::Replay(first)) => {
                self.engine.metrics.replays.inc();
                return self.respond(Ok(*first));
            }
        };
        self.trace.draft.task(&self.outcome.task).lineage(&self.trace.lineage);
        if let Err(refusal) = self.write(claim, &ending).await {
            let effect = match ending.outcome.status().and_then(|status| status.effect) {
                None if !ending.outcome.replies.is_empty() => Effect::Ran,
                effect => effect.unwrap_or(Effect::Unknown),
            };
            ending = self.unrecorded(refusal.with_effect(effect));
        } else {
            self.approval_recorded();
        }
        self.count(&ending.outcome);
        if let Some(publisher) = self.publisher.take() {
            publisher.replace(ending.outcome.clone()).await;
        }
        // The caller may send its next request at once, and should find this one's permits free.
        (self.request_permit, self.stream_permit) = (None, None);
        self.respond(Ok(ending.outcome.into()));
    }

    pub(super) fn end(&self, state: State, status: Option<Status>) -> Ending {
        Ending::new(self.current().with_state(state, status))
    }

    pub(super) fn canceled(&mut self) -> Ending {
        let sentence = "The task was cancelled.";
        self.trace.lineage.fail_with("canceled", sentence, Effect::Unknown);
        self.end(State::Canceled, Some(Status::new(sentence)))
    }

    fn refused(&mut self, mut refusal: Refusal) -> Ending {
        if refusal.is_transient {
            self.on_retry = if refusal.is_unsent { OnRetry::RunAgain } else { OnRetry::Forget };
            if self.is_resumed {
                refusal.state = State::InputRequired;
            }
        }
        refusal.status.response = self.accepted.take().or(refusal.status.response.take());
        refusal.note_in(&mut self.trace.lineage);
        let is_stranger = self.caller.name().is_none() || refusal.code == ErrorCode::Denied;
        if is_stranger && refusal.effect == Effect::NotRun {
            self.trace.draft.withhold_request_over(excerpt::REQUEST_BYTES);
        }
        // A denial gives nothing away, so a retry may have it as it is.
        self.trace.access.take_if(|_| refusal.code == ErrorCode::Denied);
        Ending::refused(self.current(), refusal)
    }

    /// Records what stands if this process dies before the call is recorded.
    pub(super) async fn write_stand_in(
        &mut self,
        claim: &mut Claim,
        stands: Refusal,
    ) -> Result<(), Refusal> {
        let stands = stands.with_effect(Effect::Unknown);
        let mut lineage = self.trace.lineage.clone();
        stands.note_in(&mut lineage);
        let mut draft = self.trace.draft.fork();
        draft.task(&self.outcome.task).lineage(&lineage);
        let receipt = Some(draft.id().to_owned());
        let outcome = Outcome { receipt: receipt.clone(), ..self.outcome.clone() };
        claim.mark_sent(self.entry(&draft, &Ending::refused(outcome, stands))?).await?;
        self.stand_in = receipt;
        Ok(())
    }

    /// Records that something is about to be changed. Nothing is, unless this succeeds.
    pub(super) async fn mark_change(&mut self, claim: &mut Claim) -> Result<(), Refusal> {
        let sentence = "The action was sent, but its result was never recorded, so it may have \
            run. It will not be run again under this message id.";
        self.write_stand_in(claim, Refusal::new(ErrorCode::OutcomeUnknown, sentence)).await
    }

    /// Stores the task as it is while the work goes on, for other replicas to show.
    pub(super) async fn save(
        &self,
        claim: &mut Claim,
        outcome: &Outcome,
    ) -> Result<(), LedgerError> {
        claim.save_task(&outcome.head(), &self.stored(outcome)).await
    }

    /// Lets the task be seen, watched and cancelled while the work goes on.
    pub(super) async fn publish(&mut self, claim: &mut Claim) -> Result<(), Refusal> {
        self.save(claim, &self.outcome).await?;
        if self.publisher.is_none() {
            let (caller, timeout) = (self.caller.clone(), self.engine.capacity.read_timeout);
            self.publisher = Some(self.engine.live.start(caller, self.outcome.clone(), timeout));
        }
        Ok(())
    }

    /// Ends a message that cannot continue the task that it names. It has no task of its own, so
    /// a receipt is all that it leaves.
    async fn record_error(mut self, error: EngineError) {
        let code = match error {
            EngineError::LedgerUnavailable | EngineError::UnknownFormat => {
                ErrorCode::UpstreamFailed
            }
            _ => ErrorCode::Conflict,
        };
        self.engine.metrics.refused(code);
        let refusal = Refusal::new(code, error.to_string());
        refusal.note_in(&mut self.trace.lineage);
        self.trace.draft.lineage(&self.trace.lineage);
        let ending = Ending { has_task: false, ..Ending::refused(self.current(), refusal) };
        // A failure has been logged, and the caller's answer is an error either way.
        let _ = self.write(None, &ending).await;
        self.request_permit = None;
        self.respond(Err(error));
    }

    async fn write(&self, claim: Option<Claim>, ending: &Ending) -> Result<(), Refusal> {
        let entry = self.entry(&self.trace.draft, ending)?.on_retry(self.on_retry);
        let entry = self.with_approval(entry);
        match claim {
            Some(claim) => Ok(claim.finish(entry).await?),
            None => Ok(self.engine.ledger.record(entry).await?),
        }
    }

    /// A result that is not recorded is not given.
    fn unrecorded(&self, mut refusal: Refusal) -> Ending {
        if self.stand_in.is_some() {
            let sentence = "The action was sent and may have run, but the agent's ledger cannot \
                be written, so its result is lost.";
            refusal = Refusal::new(ErrorCode::OutcomeUnknown, sentence);
        }
        let outcome = Outcome { receipt: self.stand_in.clone(), ..self.outcome.without_content() };
        Ending::refused(outcome, refusal)
    }

    fn entry(&self, draft: &Draft, ending: &Ending) -> Result<Entry, Refusal> {
        let receipt =
            draft.sign(ending.for_receipt(), &self.engine.key).map_err(Refusal::unrecorded)?;
        let answer = match ending.is_storable {
            true => self.stored(&ending.outcome),
            false => self.stored(&ending.outcome.without_content()),
        };
        let bytes = receipt.turtle().len() + answer.len();
        self.engine.resources.storage.add(&self.caller, bytes, self.started);
        let entry = Entry::new(receipt, answer).drafted_as(draft);
        Ok(if ending.has_task { entry.task(ending.outcome.head()) } else { entry })
    }

    pub(super) fn stored(&self, outcome: &Outcome) -> String {
        stored::write(outcome, self.trace.access.as_ref(), self.kind)
    }

    /// A caller's own words are left to the receipt, which has a retention and an owner.
    fn count(&self, ended: &Outcome) {
        let capability = self.trace.route.as_ref().map_or("none", |route| &route.name);
        let outcome = match (ended.error(), ended.state) {
            (Some(code), _) => code.as_str(),
            (None, State::Canceled) => "canceled",
            (None, state) if state.is_paused() => "input-required",
            (None, _) => "completed",
        };
        let (caller, receipt) = (self.caller.name(), self.trace.draft.id());
        let took = self.started.elapsed();
        self.engine.metrics.called(capability, outcome, took);
        ended.error().inspect(|code| self.engine.metrics.refused(*code));
        if matches!(ended.error(), Some(ErrorCode::UpstreamFailed | ErrorCode::OutcomeUnknown)) {
            tracing::warn!(caller, capability, outcome, receipt, ?took, "a call failed");
        } else {
            tracing::debug!(caller, capability, outcome, receipt, ?took, "a call ended");
        }
    }
}
