//! Why a call has no reply, and whether it did anything.

use std::fmt::Display;

use serde_json::Value;

use crate::TransportError;

/// Whose fault a failed call is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CallErrorKind {
    /// The request lacks something that the caller can still supply.
    Incomplete,
    /// The request holds something that cannot be honoured.
    Unsupported,
    /// The caller, or the agent, may not do this.
    Denied,
    /// A limit was reached.
    Limit,
    /// The request clashes with the state of its target.
    Conflict,
    /// The service understood the request and declined it.
    Rejected,
    /// The reply answers another question than the one asked.
    Continuity,
    /// The service could not be reached, failed, or gave a malformed reply.
    Upstream,
}

/// What a failed call did to the world.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The action did not run.
    NotRun,
    /// The action ran; its reply is what failed.
    Ran,
    /// The action may have run.
    Unknown,
}

/// A failed call.
///
/// ```
/// use symbolon_agent::{CallError, CallErrorKind, Effect};
///
/// let error = CallError::new(CallErrorKind::Upstream, "no answer").with_effect(Effect::Unknown);
/// assert_eq!(error.code(true), "upstream-failed");
/// assert_eq!(error.code(false), "outcome-unknown");
/// ```
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CallError {
    kind: CallErrorKind,
    effect: Effect,
    message: String,
    status: Option<u16>,
    details: Option<Box<Value>>,
}

impl CallError {
    /// A failure in which the action did not run.
    pub fn new(kind: CallErrorKind, message: impl Display) -> Self {
        Self {
            kind,
            effect: Effect::NotRun,
            message: message.to_string(),
            status: None,
            details: None,
        }
    }

    /// A refusal of something in the request that cannot be honoured.
    pub fn unsupported(message: impl Display) -> Self {
        Self::new(CallErrorKind::Unsupported, message)
    }

    /// A reply that cannot be used, from an action that ran.
    pub fn bad_reply(message: impl Display) -> Self {
        Self::new(CallErrorKind::Upstream, message).with_effect(Effect::Ran)
    }

    /// Says that the action ran, or may have.
    #[must_use]
    pub fn with_effect(mut self, effect: Effect) -> Self {
        self.effect = effect;
        self
    }

    /// Sets the HTTP status with which the service answered.
    #[must_use]
    pub fn with_status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Sets what the service said of the failure. The caller is shown it.
    #[must_use]
    pub fn with_details(self, details: Value) -> Self {
        Self { details: Some(Box::new(details)), ..self }
    }

    /// The HTTP status with which the service answered.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// What the service said of the failure.
    pub fn details(&self) -> Option<&Value> {
        self.details.as_deref()
    }

    /// Whose fault it is.
    pub fn kind(&self) -> CallErrorKind {
        self.kind
    }

    /// Whether the action ran.
    pub fn effect(&self) -> Effect {
        self.effect
    }

    /// The error code on the wire. Only a change has an outcome to be unsure of.
    pub fn code(&self, read_only: bool) -> &'static str {
        use CallErrorKind as Kind;
        match self.kind {
            Kind::Rejected if self.details.is_some() => "not-conforming",
            _ if self.effect == Effect::Unknown && !read_only => "outcome-unknown",
            Kind::Incomplete | Kind::Unsupported | Kind::Rejected => "not-conforming",
            Kind::Denied => "denied",
            // A caller may repeat what a limit refused, which is wrong for a change that ran.
            Kind::Limit if read_only || self.effect == Effect::NotRun => "limit",
            Kind::Conflict => "conflict",
            Kind::Limit | Kind::Continuity | Kind::Upstream => "upstream-failed",
        }
    }
}

impl From<TransportError> for CallError {
    fn from(error: TransportError) -> Self {
        let kind = match error {
            TransportError::TooLarge(_) => CallErrorKind::Limit,
            _ => CallErrorKind::Upstream,
        };
        let effect = if error.may_have_run() { Effect::Unknown } else { Effect::NotRun };
        Self::new(kind, error).with_effect(effect)
    }
}
