//! Why a request went no further.

use std::fmt::Display;

use a2a::TaskState;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};
use symbolon_agent::{CallError, CallErrorKind, Effect};
use symbolon_protocol::words::{Cause, Reason};
use symbolon_protocol::{GateError, Offer};

use crate::ledger::LedgerError;
use crate::wire::{ErrorCode, Status, WireError};

/// A request that was not carried out, or whose result cannot be given.
#[derive(Debug, Clone)]
pub(crate) struct Refusal {
    pub code: ErrorCode,
    pub state: TaskState,
    pub effect: Effect,
    /// Whether it says nothing of the message, which may then be sent again under its id.
    pub is_passing: bool,
    pub status: Box<Status>,
}

impl Refusal {
    pub fn new(code: ErrorCode, sentence: impl Into<String>) -> Self {
        let status = Box::new(Status::refusal(code, sentence));
        let is_passing = code == ErrorCode::Limit;
        Self { code, state: code.task_state(), effect: Effect::NotRun, is_passing, status }
    }

    /// Words with no single reading. `names` are of what the agent can do.
    pub fn of_words(reason: &Reason, names: &str) -> Self {
        if reason.is_limit() {
            return Self::new(ErrorCode::Limit, reason.to_string());
        }
        if reason.cause() == Cause::Incomplete {
            let mut refusal = Self::new(ErrorCode::Unresolved, reason.to_string());
            refusal.pause();
            return refusal;
        }
        let is_passing = reason.cause() == Cause::TranslatorFailed;
        let reason = reason.to_string();
        let reason = reason.trim_end_matches('.');
        let sentence = format!("Not understood: {reason}. This agent can: {names}.");
        Self { is_passing, ..Self::new(ErrorCode::Unresolved, sentence) }
    }

    /// A call that cannot be recorded.
    pub fn unrecorded(cause: impl Display) -> Self {
        tracing::error!(%cause, "a call could not be recorded");
        let sentence =
            format!("Nothing was changed, because {cause}. Try again with the same message id.");
        Self { is_passing: true, ..Self::new(ErrorCode::UpstreamFailed, sentence) }
    }

    /// A failed call. A change that ran says so, since its caller must not take it for a no.
    pub fn of_call(error: &CallError, changes: bool) -> Self {
        let code = ErrorCode::deserialize(StrDeserializer::<Error>::new(error.code(!changes)));
        let sentence = match error.effect() {
            Effect::Ran => format!("The action ran, but: {error}"),
            Effect::Unknown if changes => format!("The action may have run: {error}"),
            _ => error.to_string(),
        };
        let mut refusal = Self::new(code.unwrap_or(ErrorCode::UpstreamFailed), sentence);
        refusal.effect = error.effect();
        if error.kind() == CallErrorKind::Incomplete && error.effect() == Effect::NotRun {
            refusal.pause();
        }
        refusal
    }

    /// The agent keeps nothing of a paused request, so the missing piece alone would not do.
    fn pause(&mut self) {
        self.state = TaskState::InputRequired;
        let lack = self.status.text.trim_end().trim_end_matches('.');
        self.status.text = format!("{lack}. Send the whole request again with what it lacks.");
    }

    pub fn offering(mut self, offer: Option<&Offer>) -> Self {
        self.status.offer = offer.cloned();
        self
    }
}

impl From<GateError> for Refusal {
    fn from(error: GateError) -> Self {
        let code = if error.is_limit() { ErrorCode::Limit } else { ErrorCode::NotConforming };
        let mut refusal = Self::new(code, error.to_string());
        let results = error.report().map(|report| serde_json::to_value(report.results()));
        refusal.status.results = results.and_then(Result::ok);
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
