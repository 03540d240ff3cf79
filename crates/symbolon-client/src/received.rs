//! An agent's answer to one message, whether it came as a task or as a bare message.

use a2a::{Artifact, Message, SendMessageResponse, TaskState, TaskStatus};
use symbolon_protocol::Offer;
use symbolon_rdf::Limits;
use symbolon_rdf::text::printable_line;

use super::ClientError;
use symbolon_wire::{self as wire, ErrorCode, Status};

pub(super) struct Received {
    pub(super) task_id: Option<String>,
    pub(super) context_id: Option<String>,
    pub(super) state: TaskState,
    pub(super) status: Status,
    pub(super) artifacts: Vec<Artifact>,
    pub(super) receipt: Option<String>,
}

impl Received {
    pub(super) fn read(response: SendMessageResponse, limits: &Limits) -> Self {
        match response {
            SendMessageResponse::Task(task) => {
                let TaskStatus { state, message, .. } = task.status;
                let status = message.map(|message| read_status(&message, limits));
                Self {
                    receipt: wire::receipt(&task.metadata),
                    task_id: Some(task.id),
                    context_id: Some(task.context_id),
                    state,
                    status: status.unwrap_or_default(),
                    artifacts: task.artifacts.unwrap_or_default(),
                }
            }
            SendMessageResponse::Message(message) => {
                let status = read_status(&message, limits);
                let Message { message_id, context_id, parts, metadata, extensions, .. } = message;
                let receipt = wire::receipt(&metadata);
                // A bare message has no state, but one that demands a pin is no answer.
                let demands_pin = status.offer.as_ref().is_some_and(Offer::is_required);
                let code = status.error.or(demands_pin.then_some(ErrorCode::UpgradeRequired));
                let (artifact_id, name, description) = (message_id, None, None);
                Self {
                    receipt,
                    task_id: None,
                    context_id,
                    state: code.map_or(TaskState::Completed, ErrorCode::task_state),
                    status,
                    artifacts: vec![Artifact {
                        artifact_id,
                        name,
                        description,
                        parts,
                        metadata,
                        extensions,
                    }],
                }
            }
        }
    }

    /// Why a task that did not complete gave no answer. An agent that names no code gets the
    /// nearest; `if_unknown` is for one that stopped midway.
    pub(super) fn into_error(self, if_unknown: ErrorCode) -> ClientError {
        let (code, what) = match self.state {
            TaskState::InputRequired => (ErrorCode::Unresolved, "needs more input"),
            TaskState::AuthRequired => (ErrorCode::Denied, "wants credentials"),
            TaskState::Rejected => (ErrorCode::Denied, "refused"),
            TaskState::Canceled => (if_unknown, "cancelled the task"),
            _ => (if_unknown, "failed"),
        };
        let Status { text, error, results, .. } = self.status;
        // On lines of its own, the agent's text could pass for ours.
        let text = printable_line(&text);
        let colon = if text.is_empty() { "" } else { ": " };
        ClientError::new(error.unwrap_or(code), format!("the agent {what}{colon}{text}"))
            .with_results(results)
            .with_receipt(self.receipt)
    }
}

/// A status that cannot be read carries no handshake, so it can never lead to words.
fn read_status(message: &Message, limits: &Limits) -> Status {
    Status::read(message, limits)
        .unwrap_or_else(|error| Status::refusal(ErrorCode::UpstreamFailed, error.to_string()))
}
