//! Why there is no outcome.

use super::memory::Shortage;
use crate::ledger::LedgerError;

/// Ids are stored and logged, so they are bounded. This is room for any UUID or URN.
pub(super) const LONGEST_ID: usize = 512;

/// Why a message or a task has no [`Outcome`](super::Outcome). A refused request does have one.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EngineError {
    /// An id is empty or too long.
    #[error("an id is at least 1 and at most {LONGEST_ID} bytes")]
    InvalidId,
    /// The caller has no task with this id. Another caller's looks like none at all.
    #[error("task not found: {0}")]
    TaskNotFound(String),
    /// The message names a task of another context than its own.
    #[error("the task is in another context")]
    OtherContext,
    /// The message names a task that is working or has ended.
    #[error("the task is not waiting for input; send a message with no taskId")]
    NotPaused,
    /// The task with this id has ended, or is a change that has been sent.
    #[error("task cannot be canceled: {0}")]
    NotCancelable(String),
    /// A page token that no listing gave.
    #[error("the page token is not one that this agent gave")]
    PageToken,
    /// The ledger failed. The cause is logged, since it may name files and hosts.
    #[error("the agent's ledger is unavailable")]
    LedgerUnavailable,
    /// The caller has used up its share of the ledger. The message was not run, and has no receipt.
    #[error("the limit on this caller's share of stored bytes has been hit; try again later")]
    StorageShare,
    /// There is no memory for a stored answer, for this reason.
    #[error("the stored answer cannot be shown. {0}")]
    NoMemory(String),
    /// The ledger holds an answer that this version cannot read.
    #[error("the ledger holds an answer in an unknown format")]
    UnknownFormat,
    /// The call panicked, or the runtime stopped under it.
    #[error("the call ended without an answer")]
    Aborted,
}

impl From<Shortage> for EngineError {
    fn from(shortage: Shortage) -> Self {
        Self::NoMemory(shortage.to_string())
    }
}

impl From<LedgerError> for EngineError {
    fn from(error: LedgerError) -> Self {
        if matches!(error, LedgerError::PageToken) {
            return Self::PageToken;
        }
        tracing::error!(%error, "a task could not be reached");
        Self::LedgerUnavailable
    }
}
