//! What has become of a message.

use std::sync::Arc;

use chrono::{DateTime, SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::ledger::TaskHead;
use crate::wire::{ErrorCode, Reply, Status, Waiting};

/// What has become of a message: its replies, or why there are none.
///
/// A retry under the same message id gets an equal outcome. Its serde form is for storage.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The id by which the work is found again, watched or cancelled.
    pub task: String,
    /// The id of the conversation that it is part of.
    pub context: String,
    /// How far the work has come.
    pub state: State,
    /// When it came to that state.
    pub updated: DateTime<Utc>,
    /// The id of its receipt, unless none could be kept.
    pub receipt: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) status: Option<Identified<Status>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) replies: Vec<Arc<Identified<Reply>>>,
    /// What a [`Delegate`](super::Delegate) has said, in a form that only its door reads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) delegated: Vec<Value>,
}

/// How far the work on a message has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum State {
    /// It has been taken, and has not started.
    Submitted,
    /// It is under way.
    Working,
    /// It is paused until the caller sends more.
    InputRequired,
    /// It is paused until someone authorizes it.
    AuthRequired,
    /// It was carried out.
    Completed,
    /// Its caller cancelled it.
    Canceled,
    /// It was refused.
    Rejected,
    /// It failed, or its outcome is unknown.
    Failed,
}

/// A value with the id that it keeps through retries and restarts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Identified<T> {
    pub id: String,
    pub value: T,
}

impl<T> Identified<T> {
    pub fn new(value: T) -> Self {
        Self { id: uuid::Uuid::now_v7().to_string(), value }
    }
}

impl Outcome {
    /// Work that is under way.
    pub(crate) fn working(task: String, context: String, receipt: Option<String>) -> Self {
        let (status, replies, delegated) = Default::default();
        let (state, updated) = (State::Working, now());
        Self { task, context, state, updated, receipt, status, replies, delegated }
    }

    /// The replies, each of which has passed the reply gate. A subscription keeps only its latest.
    pub fn replies(&self) -> impl Iterator<Item = &Reply> {
        self.replies.iter().map(|reply| &reply.value)
    }

    /// What the agent says beside any reply: a refusal, an offer, or its answer to one.
    pub fn status(&self) -> Option<&Status> {
        self.status.as_ref().map(|status| &status.value)
    }

    /// Why the request was refused, or how it failed.
    pub fn error(&self) -> Option<ErrorCode> {
        self.status()?.error
    }

    /// The approval that the request waits for.
    pub fn approval(&self) -> Option<&Waiting> {
        self.status()?.approval.as_ref()
    }

    /// The same outcome, without the replies that an earlier view of it had.
    pub(crate) fn since(&self, earlier: &Self) -> Self {
        let mut later = self.clone();
        later.replies.retain(|reply| earlier.replies.iter().all(|seen| seen.id != reply.id));
        later
    }

    pub(super) fn with_state(self, state: State, status: Option<Status>) -> Self {
        Self { state, status: status.map(Identified::new), updated: now(), ..self }
    }

    /// The outcome without what must not be stored. Its sentence goes too, since it may quote that.
    pub(super) fn without_content(&self) -> Self {
        let mut bare = Self { replies: Vec::new(), delegated: Vec::new(), ..self.clone() };
        if self.state == State::Completed {
            let sentence = "It was carried out. Its result was sent, and is not kept.";
            bare.status = Some(Identified::new(Status::new(sentence)));
        }
        bare
    }

    pub(super) fn head(&self) -> TaskHead {
        let state = self.state.in_ledger().to_owned();
        TaskHead { id: self.task.clone(), context: self.context.clone(), state }
    }
}

impl State {
    /// Whether the work goes on with no more from the caller.
    pub fn is_active(self) -> bool {
        matches!(self, Self::Submitted | Self::Working)
    }

    /// Whether the work waits for another message.
    pub fn is_paused(self) -> bool {
        matches!(self, Self::InputRequired | Self::AuthRequired)
    }

    /// Whether nothing more will happen.
    pub fn is_final(self) -> bool {
        !self.is_active() && !self.is_paused()
    }

    /// The name by which the ledger finds tasks. It is part of the stored format.
    pub(crate) fn in_ledger(self) -> &'static str {
        match self {
            Self::Submitted => "TASK_STATE_SUBMITTED",
            Self::Working => "TASK_STATE_WORKING",
            Self::InputRequired => "TASK_STATE_INPUT_REQUIRED",
            Self::AuthRequired => "TASK_STATE_AUTH_REQUIRED",
            Self::Completed => "TASK_STATE_COMPLETED",
            Self::Canceled => "TASK_STATE_CANCELED",
            Self::Rejected => "TASK_STATE_REJECTED",
            Self::Failed => "TASK_STATE_FAILED",
        }
    }
}

fn now() -> DateTime<Utc> {
    Utc::now().trunc_subsecs(3)
}
