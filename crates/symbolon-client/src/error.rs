//! Why a request has no answer.

use std::fmt::Display;

use serde_json::Value;
use symbolon_agent::{Effect, TransportError};
use symbolon_protocol::words::{Cause, Missing, Reason};
use symbolon_protocol::{GateError, ProtocolError};
use symbolon_rdf::LimitExceeded;
use symbolon_rdf::text::printable;

use crate::outbound::{FetchError, Forbidden};
use symbolon_wire::{ErrorCode, Waiting, WireError};

/// A refusal, by the agent or by the client's own checks, or a failure on the way.
///
/// Its text is safe to print: control characters that a peer put in it are escaped.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct ClientError {
    code: ErrorCode,
    effect: Effect,
    message: String,
    results: Option<Box<Value>>,
    service: Option<Box<(Option<u16>, Option<Value>)>>,
    approval: Option<Box<Waiting>>,
    receipt: Option<Box<str>>,
    message_id: Option<Box<str>>,
    remedy: Option<Remedy>,
    is_input: bool,
    suggestion: Option<Box<str>>,
    reason: Option<Box<Reason>>,
}

/// A setting that would let a refused request through, if the caller trusts the agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// [`ClientBuilder::origins`](super::ClientBuilder::origins).
    AllowOrigin,
    /// [`Prepared::confirm`](super::Prepared::confirm).
    Confirm,
    /// [`Memory::forget`](super::Memory::forget).
    Forget,
    /// [`Ask::source`](super::Ask::source).
    GiveSource,
}

impl ClientError {
    pub(super) fn new(code: ErrorCode, message: impl Display) -> Self {
        let message = printable(&message.to_string()).into_owned();
        let effect =
            if code == ErrorCode::OutcomeUnknown { Effect::Unknown } else { Effect::NotRun };
        Self {
            code,
            effect,
            message,
            results: None,
            service: None,
            approval: None,
            receipt: None,
            message_id: None,
            remedy: None,
            is_input: false,
            suggestion: None,
            reason: None,
        }
    }

    /// Words with no single reading. `more` follows the reason.
    pub(super) fn unresolved(reason: &Reason, more: &str) -> Self {
        let error = Self::new(ErrorCode::Unresolved, format!("{reason}{more}"));
        Self { reason: Some(Box::new(reason.clone())), ..error }
            .with_suggestion(reason.suggestion().map(str::to_owned))
    }

    pub(super) fn upstream(message: impl Display) -> Self {
        Self::new(ErrorCode::UpstreamFailed, message)
    }

    pub(super) fn input(code: ErrorCode, message: impl Display) -> Self {
        Self { is_input: true, ..Self::new(code, message) }
    }

    pub(super) fn with_results(self, results: Option<Value>) -> Self {
        Self { results: results.map(Box::new), ..self }
    }

    pub(super) fn with_service(self, status: Option<u16>, details: Option<Value>) -> Self {
        Self { service: Some(Box::new((status, details))), ..self }
    }

    pub(super) fn with_approval(self, approval: Option<Waiting>) -> Self {
        Self { approval: approval.map(Box::new), ..self }
    }

    pub(super) fn with_receipt(self, receipt: Option<String>) -> Self {
        Self { receipt: receipt.map(Into::into), ..self }
    }

    pub(super) fn with_message_id(self, id: Option<String>) -> Self {
        Self { message_id: id.map(Into::into), ..self }
    }

    pub(super) fn with_remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    pub(super) fn with_suggestion(self, suggestion: Option<String>) -> Self {
        Self { suggestion: suggestion.map(Into::into), ..self }
    }

    pub(super) fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// Whether the action ran. Only after [`Effect::NotRun`] is a new message id safe, and then not
    /// while the request waits for [approval](Self::approval).
    pub fn effect(&self) -> Effect {
        self.effect
    }

    /// Says what was being done.
    pub(super) fn context(self, context: impl Display) -> Self {
        Self { message: format!("{}: {}", printable(&context.to_string()), self.message), ..self }
    }

    /// The cause, in the wire's terms, whichever side found it.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// Whether the caller's own input or settings could not be used, so that nothing was asked.
    pub fn is_input(&self) -> bool {
        self.is_input
    }

    /// The validation results behind a gate's refusal, as a JSON array.
    pub fn results(&self) -> Option<&Value> {
        self.results.as_deref()
    }

    /// The HTTP status with which the service behind the agent refused or failed.
    pub fn status(&self) -> Option<u16> {
        self.service.as_ref()?.0
    }

    /// What that service said. It is not escaped.
    pub fn details(&self) -> Option<&Value> {
        self.service.as_ref()?.1.as_ref()
    }

    /// The approval that the request waits for. Its texts are the agent's, and are not escaped.
    pub fn approval(&self) -> Option<&Waiting> {
        self.approval.as_deref()
    }

    /// The id under which asking again gives the outcome of a change whose answer was lost, or of
    /// a request that waits for approval. An anonymous caller has none.
    pub fn message_id(&self) -> Option<&str> {
        self.message_id.as_deref().or_else(|| self.approval()?.message_id.as_deref())
    }

    /// What the caller can do about it.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }

    /// The nearest sentence that is read exactly, for words that were declined or not confirmed.
    /// It is for a person to weigh, and holds their text as it was: escape it for a terminal.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }

    /// The one thing that the words lack. [`Ask::complete`](super::Ask::complete) gives it.
    pub fn missing(&self) -> Option<&Missing> {
        self.reason.as_ref()?.missing()
    }

    /// Whether the words use a name that the caller does not have. The text lists the known ones.
    pub fn is_unknown_name(&self) -> bool {
        self.reason.as_ref().is_some_and(|reason| reason.cause() == Cause::UnknownName)
    }

    /// The id of the receipt that the agent kept.
    pub fn receipt(&self) -> Option<&str> {
        self.receipt.as_deref()
    }
}

impl From<LimitExceeded> for ClientError {
    fn from(error: LimitExceeded) -> Self {
        Self::new(ErrorCode::Limit, error)
    }
}

impl From<WireError> for ClientError {
    fn from(error: WireError) -> Self {
        Self::new(error.code(), error)
    }
}

impl From<GateError> for ClientError {
    fn from(error: GateError) -> Self {
        let code = if error.is_limit() { ErrorCode::Limit } else { ErrorCode::NotConforming };
        let results = error.results();
        Self::new(code, error).with_results(results)
    }
}

impl From<ProtocolError> for ClientError {
    fn from(error: ProtocolError) -> Self {
        let code = match &error {
            _ if error.is_limit() => ErrorCode::Limit,
            // What does not parse is not the document that was pinned.
            ProtocolError::PinMismatch { .. } | ProtocolError::Unreadable(_) => {
                ErrorCode::PinMismatch
            }
            _ => ErrorCode::UnknownProtocol,
        };
        Self::new(code, error)
    }
}

impl From<FetchError> for ClientError {
    fn from(error: FetchError) -> Self {
        let code = match &error {
            FetchError::Forbidden { cause: Forbidden::Origin(_), .. } => {
                return Self::new(ErrorCode::Denied, error).with_remedy(Remedy::AllowOrigin);
            }
            FetchError::Forbidden { .. } => ErrorCode::Denied,
            FetchError::Transport(TransportError::TooLarge(_)) => ErrorCode::Limit,
            _ => ErrorCode::UpstreamFailed,
        };
        Self::new(code, error)
    }
}
