//! Answers as A2A tasks, and the form in which the ledger keeps them.

use a2a::{A2AError, Artifact, SendMessageResponse, Task, TaskState, TaskStatus};
use chrono::{SubsecRound, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::ledger::{LedgerError, OnRetry, StoredTask, TaskHead};
use crate::path::{Access, Refusal};
use crate::receipt::Outcome;
use crate::wire::{ErrorCode, RECEIPT, Status};

/// The version of [`Stored`].
const FORMAT: u32 = 1;

/// How a call ended.
pub(super) struct Ending {
    pub answer: SendMessageResponse,
    pub outcome: Outcome,
    pub refusal: Option<ErrorCode>,
    pub on_retry: OnRetry,
    /// Whether the answer's artifacts may be stored.
    pub storable: bool,
}

impl Ending {
    pub fn new(answer: SendMessageResponse, outcome: Outcome) -> Self {
        Self { answer, outcome, refusal: None, on_retry: OnRetry::Replay, storable: true }
    }
}

/// What kind of work a task is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Work {
    Read,
    /// It cannot be cancelled once it is at work.
    Change,
    /// It has no end to wait for.
    Subscription,
    /// The wrapped executor's.
    PassedOn,
}

/// An answer in the ledger.
#[derive(Serialize, Deserialize)]
pub(super) struct Stored {
    format: u32,
    pub answer: SendMessageResponse,
    pub access: Option<Access>,
    pub work: Work,
}

impl Stored {
    pub fn write(answer: &SendMessageResponse, access: Option<&Access>, work: Work) -> String {
        #[derive(Serialize)]
        struct Borrowed<'a> {
            format: u32,
            answer: &'a SendMessageResponse,
            access: Option<&'a Access>,
            work: Work,
        }
        // Every map in it has strings for keys, so this cannot fail.
        serde_json::to_string(&Borrowed { format: FORMAT, answer, access, work })
            .unwrap_or_default()
    }

    pub fn read(text: &str) -> Result<Self, A2AError> {
        let stored =
            serde_json::from_str(text).ok().filter(|stored: &Self| stored.format == FORMAT);
        stored.ok_or_else(|| A2AError::internal("the ledger holds an answer in an unknown format"))
    }
}

/// A task as the ledger last saw it.
pub(super) struct Found {
    pub task: Task,
    pub access: Option<Access>,
    pub work: Work,
}

impl TryFrom<StoredTask> for Found {
    type Error = A2AError;

    fn try_from(row: StoredTask) -> Result<Self, A2AError> {
        let Stored { answer, access, work, .. } = Stored::read(&row.body)?;
        let SendMessageResponse::Task(mut task) = answer else {
            return Err(A2AError::task_not_found(&row.head.id));
        };
        if row.interrupted {
            let sentence = "The agent stopped before it could answer. Nothing was changed.";
            set_refusal(&mut task, Refusal::new(ErrorCode::UpstreamFailed, sentence));
            task.status.timestamp = Some(row.updated);
            task.metadata = None;
        }
        Ok(Self { task, access, work })
    }
}

/// A task that is at work, and that will leave the receipt with this id.
pub(super) fn new_task(id: String, context_id: String, receipt: &str) -> Task {
    let status = status(TaskState::Working);
    let mut task = Task { id, context_id, status, artifacts: None, history: None, metadata: None };
    set_receipt(&mut task, receipt);
    task
}

pub(super) fn status(state: TaskState) -> TaskStatus {
    TaskStatus { state, message: None, timestamp: Some(Utc::now().trunc_subsecs(3)) }
}

pub(super) fn set_receipt(task: &mut Task, receipt: &str) {
    task.metadata.get_or_insert_default().insert(RECEIPT.to_owned(), receipt.into());
}

pub(super) fn set_status(task: &mut Task, state: TaskState, said: Status) {
    let message = Some(said.into_message(&task.id, &task.context_id));
    task.status = TaskStatus { message, ..status(state) };
}

pub(super) fn set_refusal(task: &mut Task, refusal: Refusal) {
    set_status(task, refusal.state, *refusal.status);
}

/// The task without what must not be stored. Its sentence goes too, since it may quote that.
pub(super) fn without_content(task: &Task) -> Task {
    let mut bare = Task {
        id: task.id.clone(),
        context_id: task.context_id.clone(),
        status: task.status.clone(),
        artifacts: None,
        history: None,
        metadata: task.metadata.clone(),
    };
    if task.status.state == TaskState::Completed {
        let said = Status::new("It was carried out. Its result was sent, and is not kept.");
        bare.status.message = Some(said.into_message(&task.id, &task.context_id));
    }
    bare
}

pub(super) fn artifacts(task: &Task) -> impl Iterator<Item = &Artifact> {
    task.artifacts.iter().flatten()
}

pub(super) fn head(task: &Task) -> TaskHead {
    let state = state_name(&task.status.state);
    TaskHead { id: task.id.clone(), context: task.context_id.clone(), state }
}

pub(super) fn state_name(state: &TaskState) -> String {
    json!(state).as_str().unwrap_or_default().to_owned()
}

pub(super) fn is_paused(task: &Task) -> bool {
    matches!(task.status.state, TaskState::InputRequired | TaskState::AuthRequired)
}

pub(super) fn is_at_work(task: &Task) -> bool {
    !task.status.state.is_terminal() && !is_paused(task)
}

/// The cause is for the operator: it may name files and hosts.
pub(super) fn ledger_error(error: LedgerError) -> A2AError {
    if matches!(error, LedgerError::PageToken) {
        return A2AError::invalid_params(error.to_string());
    }
    tracing::error!(%error, "a task could not be reached");
    A2AError::internal("the agent's ledger is unavailable")
}
