//! An account of the path, one step at a time.

use std::fmt::{self, Display};
use std::sync::Arc;

use symbolon_rdf::text::printable_line;

/// Something that has happened on the way to an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// What happened.
    pub kind: StepKind,
    /// The particulars: one line, safe to print.
    pub detail: String,
}

/// The kinds of [`Step`]. `Routed`, `Continuity` and `Receipt` are the agent's own account.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// The agent's card was read.
    Card,
    /// The protocol that the request goes under has its hash.
    Pin,
    /// The request has one reading.
    Intent,
    /// The request passed the gate.
    Gate,
    /// An offer was accepted, by either side.
    Offer,
    /// The request goes in words, with no pin. A caller should always show this.
    Downgrade,
    /// The agent took the request.
    Sent,
    /// The agent routed the request and called its service.
    Routed,
    /// The agent found that the service's answer keeps its contract.
    Continuity,
    /// The reply passed the gate.
    ReplyGate,
    /// The agent kept a receipt.
    Receipt,
    /// Something went wrong that does not stop the request. A caller should always show this.
    Warning,
    /// The request waits for a person's approval. A caller should always show this.
    Approval,
}

impl Display for StepKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Card => "card",
            Self::Pin => "pin",
            Self::Intent => "intent",
            Self::Gate => "gate",
            Self::Offer => "offer",
            Self::Downgrade => "downgrade",
            Self::Sent => "sent",
            Self::Routed => "routed",
            Self::Continuity => "continuity",
            Self::ReplyGate => "reply gate",
            Self::Receipt => "receipt",
            Self::Warning => "warning",
            Self::Approval => "approval",
        })
    }
}

/// Whoever wants to hear of the steps.
#[derive(Clone, Default)]
pub(super) struct Steps(Option<Arc<dyn Fn(Step) + Send + Sync>>);

impl Steps {
    pub(super) fn to(listener: impl Fn(Step) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(super) fn report(&self, kind: StepKind, detail: impl Display) {
        let detail = || printable_line(&detail.to_string()).into_owned();
        match &self.0 {
            Some(listener) => listener(Step { kind, detail: detail() }),
            None if matches!(
                kind,
                StepKind::Downgrade | StepKind::Warning | StepKind::Approval
            ) =>
            {
                tracing::warn!("{kind}: {}", detail());
            }
            None => {}
        }
    }
}
