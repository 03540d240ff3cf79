//! An agent's answer to one message, whether it came as a task or as a bare message.

use a2a::{Artifact, Message, SendMessageResponse, TaskState, TaskStatus};
use serde_json::json;
use symbolon_agent::{Attachment, Effect};
use symbolon_protocol::Offer;
use symbolon_rdf::Limits;
use symbolon_rdf::text::printable_line;

use super::ClientError;
use super::channel::Incoming;
use symbolon_wire::{self as wire, ErrorCode, Reply, Status};

pub(super) struct Received {
    pub(super) task_id: Option<String>,
    pub(super) context_id: Option<String>,
    pub(super) state: TaskState,
    pub(super) status: Status,
    pub(super) artifacts: Vec<Artifact>,
    /// What followed the answer, and is named by a part of an artifact.
    pub(super) file: Option<Attachment>,
    pub(super) receipt: Option<String>,
    /// Whether the agent said that it activated the extension.
    pub(super) is_activated: bool,
}

impl Received {
    pub(super) fn read(
        Incoming { value: response, is_activated, file }: Incoming<SendMessageResponse>,
        limits: &Limits,
    ) -> Self {
        match response {
            SendMessageResponse::Task(task) => {
                let TaskStatus { state, message, .. } = task.status;
                let mut status =
                    message.as_ref().map(|it| read_status(it, limits)).unwrap_or_default();
                status.error =
                    status.error.or_else(|| ErrorCode::in_error_data(&json!(task.metadata)));
                let mut artifacts = task.artifacts.unwrap_or_default();
                // The extension lets a reply travel in the status message too.
                let is_reply =
                    |it: &Artifact| matches!(Reply::read_if_any(it, limits), Ok(Some(_)));
                if artifacts.is_empty() && state == TaskState::Completed {
                    artifacts.extend(message.map(as_artifact).filter(is_reply));
                }
                let (task_id, context_id) = (Some(task.id), Some(task.context_id));
                let receipt = wire::receipt(&task.metadata);
                Self { task_id, context_id, state, status, artifacts, file, receipt, is_activated }
            }
            SendMessageResponse::Message(message) => {
                let status = read_status(&message, limits);
                // A bare message has no state, but one that demands a pin is no answer.
                let demands_pin = status.offer.as_ref().is_some_and(Offer::is_required);
                let code = status.error.or(demands_pin.then_some(ErrorCode::UpgradeRequired));
                Self {
                    receipt: wire::receipt(&message.metadata),
                    task_id: None,
                    context_id: message.context_id.clone(),
                    state: code.map_or(TaskState::Completed, ErrorCode::task_state),
                    status,
                    artifacts: vec![as_artifact(message)],
                    file,
                    is_activated,
                }
            }
        }
    }

    /// Whether the request waits for a person's approval.
    pub(super) fn is_waiting(&self) -> bool {
        self.state == TaskState::AuthRequired && self.status.approval.is_some()
    }

    /// Why a task that did not complete gave no answer. An agent that names no code gets the
    /// nearest; `if_unknown` is for one that stopped midway.
    pub(super) fn into_error(self, if_unknown: ErrorCode) -> ClientError {
        let (code, what) = match self.state {
            TaskState::InputRequired => (ErrorCode::Unresolved, "needs more input"),
            TaskState::AuthRequired if self.is_waiting() => {
                (ErrorCode::ApprovalRequired, "waits for approval")
            }
            TaskState::AuthRequired => (ErrorCode::Denied, "wants credentials"),
            TaskState::Rejected => (ErrorCode::Denied, "refused"),
            TaskState::Canceled if self.status.effect == Some(Effect::NotRun) => {
                (ErrorCode::Denied, "cancelled the task")
            }
            TaskState::Canceled => (if_unknown, "cancelled the task"),
            _ => (if_unknown, "failed"),
        };
        let Status { text, error, effect, results, service_status, details, approval, .. } =
            self.status;
        let of_state = if code == if_unknown { Effect::Unknown } else { Effect::NotRun };
        let effect = effect.or(error.map(ErrorCode::implied_effect)).unwrap_or(of_state);
        // On lines of its own, the agent's text could pass for ours.
        let text = printable_line(&text);
        let colon = if text.is_empty() { "" } else { ": " };
        ClientError::new(error.unwrap_or(code), format!("the agent {what}{colon}{text}"))
            .with_effect(effect)
            .with_results(results)
            .with_service(service_status, details)
            .with_approval(approval)
            .with_receipt(self.receipt)
    }
}

fn as_artifact(Message { message_id, parts, metadata, extensions, .. }: Message) -> Artifact {
    Artifact { artifact_id: message_id, name: None, description: None, parts, metadata, extensions }
}

/// A status that cannot be read carries no handshake, so it can never lead to words.
fn read_status(message: &Message, limits: &Limits) -> Status {
    Status::read(message, limits)
        .unwrap_or_else(|error| Status::refusal(ErrorCode::UpstreamFailed, error.to_string()))
}
