//! Waiting while a person decides on a request.

use std::time::Duration;

use a2a::{SendMessageResponse, TaskState};
use symbolon_wire::ErrorCode;

use super::channel::{Fault, Incoming};
use super::received::Received;
use super::{Client, ClientError, StepKind, timer};

const POLL: Duration = Duration::from_millis(500);
/// The request outlasts a restart of its agent, so the wait does too, for about a minute.
const MOST_FAILED_POLLS: u32 = 120;

impl Client {
    /// Follows the task until it has been decided, and its call has ended.
    pub(super) async fn await_decision(
        &self,
        waiting: Received,
        code_if_lost: ErrorCode,
    ) -> Result<Received, ClientError> {
        let (Some(id), Some(approval)) = (&waiting.task_id, &waiting.status.approval) else {
            return Ok(waiting);
        };
        self.steps.report(StepKind::Approval, &waiting.status.text);
        let mut failures = 0;
        loop {
            timer::sleep(POLL).await;
            let task = match self.channel.get(id).await {
                Ok(task) => task,
                Err(fault) if failures == MOST_FAILED_POLLS => {
                    let fault = Fault::Lost(format!("cannot follow the task: {fault}"));
                    let message_id = approval.message_id.as_deref().unwrap_or_default();
                    return Err(self.lost(fault, code_if_lost, message_id));
                }
                Err(_) => {
                    failures += 1;
                    continue;
                }
            };
            failures = 0;
            let value = SendMessageResponse::Task(task);
            let incoming = Incoming { value, is_activated: waiting.is_activated, file: None };
            let now = Received::read(incoming, &self.limits);
            if !now.is_waiting() && !matches!(now.state, TaskState::Submitted | TaskState::Working)
            {
                return Ok(now);
            }
        }
    }

    /// Pauses before a subscription that waits is asked for again.
    pub(super) async fn await_next_attempt(&self, waiting: &ClientError, is_first: bool) {
        if is_first {
            self.steps.report(StepKind::Approval, waiting);
        }
        timer::sleep(POLL).await;
    }
}
