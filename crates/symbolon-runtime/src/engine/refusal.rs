//! Why a request went no further.

use std::fmt::Display;

use symbolon_agent::{CallError, CallErrorKind, Effect, Lineage};
use symbolon_protocol::words::{Cause, Reason};
use symbolon_protocol::{GateError, Offer};

use super::{Outcome, State, excerpt};
use crate::ledger::LedgerError;
use crate::wire::{ErrorCode, Status, WireError};

/// A request that was not carried out, or whose result cannot be given.
#[derive(Debug, Clone)]
pub struct Refusal {
    pub(crate) code: ErrorCode,
    pub(crate) state: State,
    pub(crate) effect: Effect,
    /// Whether it says nothing of the message, which may then be sent again under its id.
    pub(crate) is_transient: bool,
    /// Whether the request passed every check, and then never reached its service.
    pub(crate) is_unsent: bool,
    pub(crate) status: Box<Status>,
}

impl Refusal {
    pub(crate) fn new(code: ErrorCode, sentence: impl Into<String>) -> Self {
        let status = Box::new(Status::refusal(code, excerpt::sentence(sentence.into())));
        let is_transient = code == ErrorCode::Limit;
        let (state, effect) = match code {
            ErrorCode::UpgradeRequired => (State::InputRequired, Effect::NotRun),
            ErrorCode::ApprovalRequired => (State::AuthRequired, Effect::NotRun),
            ErrorCode::UpstreamFailed => (State::Failed, Effect::NotRun),
            ErrorCode::OutcomeUnknown => (State::Failed, Effect::Unknown),
            _ => (State::Rejected, Effect::NotRun),
        };
        Self { code, state, effect, is_transient, is_unsent: false, status }
    }

    pub(crate) fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// The outcome once this has ended it.
    pub(crate) fn applied_to(mut self, outcome: Outcome) -> Outcome {
        self.status.effect = Some(self.effect);
        outcome.with_state(self.state, Some(*self.status))
    }

    pub(crate) fn note_in(&self, lineage: &mut Lineage) {
        lineage.fail_with(self.code.as_str(), &self.status.text, self.effect);
    }

    /// Words with no single reading. `names` are of what the agent can do.
    pub(crate) fn of_words(reason: &Reason, names: &str) -> Self {
        if reason.is_limit() {
            return Self::new(ErrorCode::Limit, reason.to_string());
        }
        if reason.cause() == Cause::Incomplete {
            let mut refusal = Self::new(ErrorCode::Unresolved, reason.to_string());
            refusal.pause();
            return refusal;
        }
        let is_transient = reason.cause() == Cause::TranslatorFailed;
        let reason = reason.to_string();
        let reason = reason.trim_end_matches('.');
        let sentence = format!("Not understood: {reason}. This agent can: {names}.");
        Self { is_transient, ..Self::new(ErrorCode::Unresolved, sentence) }
    }

    /// A call that cannot be recorded. It may be the retry of a change that has run.
    pub(crate) fn unrecorded(cause: impl Display) -> Self {
        tracing::error!(%cause, "a call could not be recorded");
        let sentence = format!(
            "This attempt has no result, because {cause}. That says nothing of any earlier attempt. \
             Try again with the same message id."
        );
        Self { is_transient: true, ..Self::new(ErrorCode::UpstreamFailed, sentence) }
    }

    /// A failed call. A change that ran says so, since its caller must not take it for a no.
    pub(crate) fn of_call(error: &CallError, changes: bool) -> Self {
        let sentence = match error.effect() {
            Effect::Ran => format!("The action ran, but: {error}"),
            Effect::Unknown if changes => format!("The action may have run: {error}"),
            _ => error.to_string(),
        };
        let mut refusal =
            Self::new(ErrorCode::of_call(error, changes), sentence).with_effect(error.effect());
        refusal.status.service_status = error.status();
        refusal.status.details = error.details().cloned();
        if error.kind() == CallErrorKind::Incomplete && error.effect() == Effect::NotRun {
            refusal.pause();
        }
        refusal
    }

    /// The agent keeps nothing of a paused request, so the missing piece alone would not do.
    fn pause(&mut self) {
        self.state = State::InputRequired;
        let lack = self.status.text.trim_end().trim_end_matches('.');
        self.status.text = format!("{lack}. Send the whole request again with what it lacks.");
    }

    pub(crate) fn attach_report(&mut self, error: &GateError) {
        (self.status.results, self.status.report) = excerpt::findings(error);
    }

    pub(crate) fn offering(mut self, offer: Option<&Offer>) -> Self {
        self.status.offer = offer.cloned();
        self
    }
}

impl From<GateError> for Refusal {
    fn from(error: GateError) -> Self {
        let code = if error.is_limit() { ErrorCode::Limit } else { ErrorCode::NotConforming };
        let mut refusal = Self::new(code, error.to_string());
        refusal.attach_report(&error);
        if error.is_incomplete() {
            refusal.pause();
        }
        refusal
    }
}

impl From<WireError> for Refusal {
    fn from(error: WireError) -> Self {
        Self::new(error.code(), error.to_string())
    }
}

impl From<LedgerError> for Refusal {
    fn from(error: LedgerError) -> Self {
        Self::unrecorded(error)
    }
}
