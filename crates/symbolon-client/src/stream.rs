//! A request that is answered again and again.

use std::collections::VecDeque;

use a2a::{Artifact, Message, SendMessageResponse, StreamResponse, Task, TaskState};
use futures::StreamExt;
use symbolon_agent::Effect;

use super::ask::Extras;
use super::channel::{Events, Fault, Incoming};
use super::chunks::Chunks;
use super::exchange::message;
use super::prepare::Form;
use super::received::Received;
use super::retry::code_if_lost;
use super::{Answer, Client, ClientError, Prepared};
use symbolon_wire as wire;

/// The answers of a running task, each gated as it arrives.
///
/// Dropping it closes the connection; only [`Self::cancel`] tells the agent to stop.
pub struct Answers<'a> {
    client: &'a Client,
    form: Form,
    message_id: String,
    is_dry_run: bool,
    is_activated: bool,
    events: Events,
    chunks: Chunks,
    waiting: VecDeque<Artifact>,
    task_id: Option<String>,
    receipt: Option<String>,
    /// Set once the task has ended or paused, to the error that is still to be given.
    end: Option<Option<ClientError>>,
}

impl Client {
    /// Sends a request whose task answers until it is cancelled, as a subscription does.
    pub async fn stream(&self, prepared: Prepared) -> Result<Answers<'_>, ClientError> {
        let Prepared { form, extras, .. } = self.agree(prepared).await?;
        let message = message(&form, &extras, None, self.dialect());
        // Only a caller whose message ids are remembered can ask again.
        let waits = extras.waits_for_approval && self.has_credentials;
        let mut is_first = true;
        loop {
            let answers = self.open(form.clone(), &extras, message.clone(), is_first).await?;
            let error = answers.end.iter().flatten().find(|it| waits && it.approval().is_some());
            let Some(waiting) = error.cloned() else { return Ok(answers) };
            drop(answers);
            self.await_next_attempt(&waiting, std::mem::take(&mut is_first)).await;
        }
    }

    async fn open(
        &self,
        form: Form,
        extras: &Extras,
        message: Message,
        is_first: bool,
    ) -> Result<Answers<'_>, ClientError> {
        let (message_id, is_dry_run) = (message.message_id.clone(), extras.dry_run);
        let lost = |fault| self.lost(fault, code_if_lost(&form, is_dry_run), &message_id);
        let Incoming { value: (first, events), is_activated, .. } =
            self.channel.stream(message, extras.file.clone()).await.map_err(lost)?;
        if is_first {
            self.report_sent(&form, &message_id);
        }
        self.check_activation(&form, extras, is_activated)?;
        let (chunks, waiting, task_id, receipt, end) = Default::default();
        let mut answers = Answers {
            client: self,
            form,
            message_id,
            is_dry_run,
            is_activated,
            events,
            chunks,
            waiting,
            task_id,
            receipt,
            end,
        };
        answers.take(first);
        Ok(answers)
    }
}

impl Answers<'_> {
    /// The next answer, or `None` once the task has completed. It is safe to cancel.
    pub async fn next(&mut self) -> Result<Option<Answer>, ClientError> {
        loop {
            if let Some(artifact) = self.waiting.pop_front() {
                let answer = if self.is_dry_run {
                    self.client.preview(&self.form, &[artifact])
                } else {
                    self.client.answer(&self.form, vec![artifact], None, "", self.is_activated)
                }?;
                return Ok(Some(answer.with_receipt(self.receipt.clone())));
            }
            if let Some(end) = &mut self.end {
                let error = end.take();
                return self.finish(error);
            }
            match self.events.next().await {
                Some(Ok(event)) => self.take(event),
                Some(Err(error)) => self.interrupt(format!("the stream broke: {error}")),
                None => self.interrupt("the agent closed the stream before its task ended".into()),
            }
        }
    }

    /// Has the agent end the task, unless it has ended.
    pub async fn cancel(&mut self) -> Result<(), ClientError> {
        let Some(id) = self.task_id.take() else { return Ok(()) };
        self.end.get_or_insert(None);
        let task = self.client.channel.cancel(&id).await.map_err(|fault| {
            ClientError::from(fault).context(format_args!("cannot cancel the task {id}"))
        })?;
        self.client
            .report_receipt(wire::receipt(&task.metadata).or(self.receipt.take()).as_deref());
        Ok(())
    }

    /// Once a task has started, no error means that it did not run.
    fn interrupt(&mut self, cause: String) {
        let code = code_if_lost(&self.form, self.is_dry_run);
        self.end = Some(Some(self.client.lost(Fault::Lost(cause), code, &self.message_id)));
    }

    fn take(&mut self, event: StreamResponse) {
        let response = match event {
            StreamResponse::ArtifactUpdate(update) => {
                return match self.chunks.add(update, &self.client.limits) {
                    Ok(whole) => self.waiting.extend(whole),
                    Err(limit) => {
                        self.end = Some(Some(ClientError::from(limit).with_effect(Effect::Unknown)))
                    }
                };
            }
            StreamResponse::Message(message) => SendMessageResponse::Message(message),
            StreamResponse::Task(task) => SendMessageResponse::Task(task),
            StreamResponse::StatusUpdate(update) => SendMessageResponse::Task(Task {
                id: update.task_id,
                context_id: update.context_id,
                status: update.status,
                artifacts: None,
                history: None,
                metadata: update.metadata,
            }),
        };
        let response = Incoming { value: response, is_activated: self.is_activated, file: None };
        let mut received = Received::read(response, &self.client.limits);
        if received.state == TaskState::Completed {
            self.waiting.extend(self.chunks.finish());
        }
        self.client.note_requirement(&self.form, &received.status);
        self.receipt = received.receipt.take().or(self.receipt.take());
        // A request that waits for approval is left to wait, for its caller to come back to.
        let is_over = received.state.is_terminal() || received.is_waiting();
        self.task_id = received.task_id.take().filter(|_| !is_over);
        if matches!(
            received.state,
            TaskState::Submitted | TaskState::Working | TaskState::Completed
        ) {
            self.end = (received.state == TaskState::Completed).then_some(None);
            self.waiting.extend(received.artifacts);
        } else {
            let error = received.into_error(code_if_lost(&self.form, self.is_dry_run));
            self.end = Some(Some(error.with_receipt(self.receipt.clone())));
        }
    }

    /// The agent names the receipt at the start, but keeps it only at the end.
    fn finish(&mut self, error: Option<ClientError>) -> Result<Option<Answer>, ClientError> {
        if self.task_id.is_none() {
            self.client.report_receipt(self.receipt.take().as_deref());
        }
        error.map_or(Ok(None), Err)
    }
}
