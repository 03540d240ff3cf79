//! Getting, listing, watching and cancelling tasks. A caller reaches only its own.

use std::time::Duration;

use a2a::{A2AError, ListTasksRequest, ListTasksResponse, SendMessageResponse, Task, TaskState};
use a2a_server::pagination::resolve_page_size;
use futures::stream::{self, StreamExt};

use super::Core;
use super::answer::{self, Found, Stored, Work, is_at_work, is_paused, ledger_error};
use super::live::{Events, changes};
use crate::ledger::{Ledger, TaskQuery};
use crate::path::Caller;

/// How often the ledger is asked about a task that another replica is at work on.
const POLL: Duration = Duration::from_millis(250);
const CANCEL_PATIENCE: Duration = Duration::from_secs(15);

impl Core {
    pub(super) async fn task(&self, caller: &Caller, id: &str) -> Result<Task, A2AError> {
        match self.live.get(caller, id) {
            Some(live) => Ok(live.snapshot()),
            None => Ok(find(&self.ledger, caller, id).await?.task),
        }
    }

    pub(super) async fn list(
        &self,
        caller: &Caller,
        request: ListTasksRequest,
    ) -> Result<ListTasksResponse, A2AError> {
        let size = resolve_page_size(request.page_size);
        let mut response = ListTasksResponse {
            tasks: Vec::new(),
            next_page_token: String::new(),
            page_size: size.try_into().unwrap_or(i32::MAX),
            total_size: 0,
        };
        // Anonymous callers cannot be told apart, so a list would show each the tasks of all.
        let Some(caller) = caller.name() else { return Ok(response) };
        let state = request.status.filter(|state| *state != TaskState::Unspecified);
        let query = TaskQuery {
            context: request.context_id.filter(|id| !id.is_empty()),
            state: state.as_ref().map(answer::state_name),
            updated_after: request.status_timestamp_after,
            page_size: size.try_into().ok(),
            page_token: request.page_token,
        };
        let page = self.ledger.tasks(caller, &query).await.map_err(ledger_error)?;
        for row in page.tasks {
            let mut task = Found::try_from(row)?.task;
            task.artifacts.take_if(|_| request.include_artifacts != Some(true));
            response.tasks.push(with_history(task, request.history_length));
        }
        response.next_page_token = page.next_page_token.unwrap_or_default();
        response.total_size = page.total.try_into().unwrap_or(i32::MAX);
        Ok(response)
    }

    /// The task as it is, and its events until it ends or pauses, whichever replica has it.
    pub(super) async fn watch(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<(Task, Events), A2AError> {
        if let Some(live) = self.live.get(caller, id) {
            return Ok(live.watch());
        }
        let task = find(&self.ledger, caller, id).await?.task;
        let start = (self.ledger.clone(), caller.clone(), task.clone());
        let polls = stream::unfold(start, async |(ledger, caller, old)| {
            if !is_at_work(&old) {
                return None;
            }
            tokio::time::sleep(POLL).await;
            let new = find(&ledger, &caller, &old.id).await.ok()?.task;
            Some((stream::iter(changes(&old, &new)), (ledger, caller, new)))
        });
        Ok((task, polls.flatten().take_until(self.stopping.clone().cancelled_owned()).boxed()))
    }

    pub(super) async fn cancel(&self, caller: &Caller, id: &str) -> Result<Task, A2AError> {
        let mut found = find(&self.ledger, caller, id).await?;
        if is_paused(&found.task)
            && self.leave_pause(caller, &mut found, TaskState::Canceled).await?
        {
            if found.work == Work::PassedOn {
                self.tell_executor_of_cancel(caller, &found.task);
            }
            return Ok(found.task);
        }
        if !is_at_work(&found.task) || found.work == Work::Change {
            return Err(A2AError::task_not_cancelable(id));
        }
        let (_, events) = self.watch(caller, id).await?;
        match self.live.get(caller, id) {
            Some(live) => live.cancel.cancel(),
            None => {
                self.ledger.request_cancel(caller.name(), id).await.map_err(ledger_error)?;
            }
        }
        // If the work is slow to stop, the caller is shown the task as it still is.
        let _ = tokio::time::timeout(CANCEL_PATIENCE, events.count()).await;
        let task = self.task(caller, id).await?;
        if task.status.state == TaskState::Canceled || is_at_work(&task) {
            Ok(task)
        } else {
            Err(A2AError::task_not_cancelable(id))
        }
    }

    /// Moves a paused task on. Of two that try at once, on any replicas, one succeeds.
    pub(super) async fn leave_pause(
        &self,
        caller: &Caller,
        found: &mut Found,
        state: TaskState,
    ) -> Result<bool, A2AError> {
        let from = answer::state_name(&found.task.status.state);
        let task = Task { status: answer::status(state), ..found.task.clone() };
        let body = Stored::write(&SendMessageResponse::Task(task.clone()), None, found.work);
        let head = answer::head(&task);
        let update = self.ledger.update_task(caller.name(), &from, &head, &body);
        let moved = update.await.map_err(ledger_error)?;
        if moved {
            found.task = task;
        }
        Ok(moved)
    }
}

/// Another caller's task looks like none at all.
pub(super) async fn find(ledger: &Ledger, caller: &Caller, id: &str) -> Result<Found, A2AError> {
    let row = ledger.task(caller.name(), id).await.map_err(ledger_error)?;
    row.ok_or_else(|| A2AError::task_not_found(id))?.try_into()
}

pub(super) fn with_history(mut task: Task, length: Option<i32>) -> Task {
    if let (Some(history), Some(Ok(length))) = (&mut task.history, length.map(usize::try_from)) {
        history.drain(..history.len().saturating_sub(length));
    }
    task
}
