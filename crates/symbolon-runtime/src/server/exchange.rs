//! One message's life in the ledger: claimed once, run or answered again, and recorded.

use std::sync::Arc;
use std::time::{Duration, Instant};

use a2a::{A2AError, SendMessageRequest, SendMessageResponse, Task, TaskState};
use a2a_server::ServiceParams;
use futures::stream::{self, StreamExt};
use tokio::sync::oneshot;

use super::Core;
use super::admission::Visit;
use super::answer::{self, Found, Stored, Work, ledger_error};
use super::content::content_digest;
use super::live::{Events, Publisher};
use super::tasks::find;
use crate::ledger::{Claim, Claimed, new_task_id};
use crate::path::{Access, Caller, Refusal, Trace};
use crate::receipt::Draft;
use crate::wire::ErrorCode;

const RETRY_POLL: Duration = Duration::from_millis(100);

/// How the caller wants its answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    Blocking,
    Immediate,
    Streaming,
}

/// The first thing that the caller is told, and what follows it.
pub(super) struct Opened {
    pub first: SendMessageResponse,
    pub events: Events,
}

impl From<SendMessageResponse> for Opened {
    fn from(first: SendMessageResponse) -> Self {
        Self { first, events: stream::empty().boxed() }
    }
}

pub(super) struct Exchange {
    pub core: Arc<Core>,
    pub caller: Caller,
    pub manner: Manner,
    pub task: Task,
    pub work: Work,
    pub trace: Trace,
    pub started: Instant,
    /// Whether the message continues a paused task.
    pub continues: bool,
    /// The receipt that stands if a change was sent and its result is never recorded.
    pub stand_in: Option<String>,
    pub publisher: Option<Publisher>,
    /// Holds the request's place among the concurrent ones, even if its caller has gone.
    pub visit: Option<Arc<Visit>>,
    opener: Option<oneshot::Sender<Result<Opened, A2AError>>>,
}

/// What the ledger makes of a message id.
enum Turn {
    First(Claim),
    Again(Box<Opened>),
    Refused(Refusal),
}

impl Exchange {
    /// Runs the message in a task of its own, which goes on if this future is dropped.
    pub async fn start(
        core: &Arc<Core>,
        visit: Arc<Visit>,
        params: &ServiceParams,
        request: SendMessageRequest,
        manner: Manner,
    ) -> Result<Opened, A2AError> {
        let caller = visit.identity.caller.clone();
        let mut draft = Draft::new(&core.iri);
        draft.message_id(&request.message.message_id).policy(core.path.policy.digest());
        if let Some(name) = caller.name() {
            draft.caller(name);
        }
        let context = request.message.context_id.clone().unwrap_or_else(a2a::new_context_id);
        let (opener, opened) = oneshot::channel();
        let exchange = Self {
            core: core.clone(),
            caller,
            manner,
            task: answer::new_task(new_task_id(), context, draft.id()),
            work: Work::Read,
            trace: Trace::new(draft),
            started: Instant::now(),
            continues: false,
            stand_in: None,
            publisher: None,
            visit: Some(visit),
            opener: Some(opener),
        };
        let params = if core.executor.is_some() { params.clone() } else { ServiceParams::new() };
        core.calls.spawn(Box::pin(exchange.run(request, params)));
        opened.await.map_err(|_| A2AError::internal("the call ended without an answer"))?
    }

    async fn run(mut self, request: SendMessageRequest, params: ServiceParams) {
        match self.take_turn(&request).await {
            Ok(Turn::First(claim)) => self.run_first(claim, request, params).await,
            Ok(Turn::Again(opened)) => {
                self.core.metrics.replays.inc();
                self.open(Ok(*opened));
            }
            Ok(Turn::Refused(refusal)) => {
                let ending = self.refused(refusal);
                self.conclude(None, ending).await;
            }
            Err(error) => self.open(Err(error)),
        }
    }

    async fn take_turn(&mut self, request: &SendMessageRequest) -> Result<Turn, A2AError> {
        let core = self.core.clone();
        let (id, content) = (&request.message.message_id, content_digest(&request.message));
        let refused = |code, sentence| Ok(Turn::Refused(Refusal::new(code, sentence)));
        loop {
            let patience = core.capacity.call_timeout.saturating_sub(self.started.elapsed());
            match core.ledger.claim_or_wait(self.caller.name(), id, &content, patience).await {
                Ok(Claimed::Fresh(claim)) => return Ok(Turn::First(claim)),
                Ok(Claimed::Answered(stored) | Claimed::OutcomeUnknown(stored)) => {
                    let Stored { answer, access, .. } = Stored::read(&stored)?;
                    return Ok(self.again(access, answer.into()));
                }
                Ok(Claimed::Running(Some(task))) if !patience.is_zero() => {
                    let Found { access, work, .. } =
                        find(&core.ledger, &self.caller, &task).await?;
                    if self.manner != Manner::Blocking || work == Work::Subscription {
                        let (task, events) = core.watch(&self.caller, &task).await?;
                        let first = SendMessageResponse::Task(task);
                        return Ok(self.again(access, Opened { first, events }));
                    }
                    tokio::time::sleep(RETRY_POLL).await;
                }
                Ok(Claimed::Running(_)) => {
                    let sentence = "This message is still being carried out. \
                        Send it again later, with the same id, for its answer.";
                    return refused(ErrorCode::OutcomeUnknown, sentence);
                }
                Ok(Claimed::Conflict) => {
                    let sentence = "This message id has been used for other content.";
                    return refused(ErrorCode::Conflict, sentence);
                }
                Ok(Claimed::Expired) => {
                    let sentence = "This message has had its answer, which is no longer kept. \
                        It was not run again.";
                    return refused(ErrorCode::Conflict, sentence);
                }
                Err(error) => return Ok(Turn::Refused(error.into())),
            }
        }
    }

    /// A retry gets the first answer only if policy still allows what was asked.
    fn again(&mut self, access: Option<Access>, first: Opened) -> Turn {
        let path = &self.core.path;
        match access.map(|access| path.permit_again(&self.caller, access, &mut self.trace)) {
            Some(Err(refusal)) => Turn::Refused(refusal),
            _ => Turn::Again(Box::new(first)),
        }
    }

    async fn run_first(
        mut self,
        mut claim: Claim,
        request: SendMessageRequest,
        params: ServiceParams,
    ) {
        let paused = match self.resume(&mut claim, &request).await {
            Ok(paused) => paused,
            Err(error) => return self.reject(error).await,
        };
        let core = self.core.clone();
        let ending = match core.executor_for(&request.message, paused.as_ref()) {
            Some(executor) => {
                let context = self.executor_context(request, params, paused);
                self.pass_on(&mut claim, executor, context).await
            }
            None => self.carry_out(&mut claim, request.message).await,
        };
        let ending = ending.unwrap_or_else(|refusal| self.refused(refusal));
        self.conclude(Some(claim), ending).await;
    }

    /// Takes over the paused task that the message names, and gives it as it was.
    async fn resume(
        &mut self,
        claim: &mut Claim,
        request: &SendMessageRequest,
    ) -> Result<Option<Found>, A2AError> {
        let Some(id) = &request.message.task_id else { return Ok(None) };
        let mut found = find(&self.core.ledger, &self.caller, id).await?;
        let before = found.task.clone();
        if request.message.context_id.as_ref().is_some_and(|context| *context != before.context_id)
        {
            return Err(A2AError::invalid_params("the task is in another context"));
        }
        if !answer::is_paused(&before)
            || !self.core.leave_pause(&self.caller, &mut found, TaskState::Working).await?
        {
            let sentence = "the task is not waiting for input; send a message with no taskId";
            return Err(A2AError::unsupported_operation(sentence));
        }
        self.task = answer::new_task(id.clone(), before.context_id.clone(), self.trace.draft.id());
        self.continues = true;
        self.save(claim, self.task.clone()).await.map_err(ledger_error)?;
        Ok(Some(Found { task: before, ..found }))
    }

    /// Gives the caller its first answer, unless it has had one.
    pub fn open(&mut self, opened: Result<Opened, A2AError>) {
        if let Some(opener) = self.opener.take() {
            // A caller who has gone can ask again, with the same message id.
            let _ = opener.send(opened);
        }
    }
}
