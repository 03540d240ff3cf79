//! A2A's operations, as the SDK's JSON-RPC and REST routers call them.

use std::future::ready;
use std::sync::Arc;

use a2a::{
    A2AError, AgentCard, CancelTaskRequest, DeleteTaskPushNotificationConfigRequest,
    GetExtendedAgentCardRequest, GetTaskPushNotificationConfigRequest, GetTaskRequest,
    ListTaskPushNotificationConfigsRequest, ListTaskPushNotificationConfigsResponse,
    ListTasksRequest, ListTasksResponse, SendMessageRequest, SendMessageResponse, StreamResponse,
    SubscribeToTaskRequest, Task, TaskPushNotificationConfig, TaskState,
};
use a2a_server::pagination::{MAX_PAGE_SIZE, resolve_page_size};
use a2a_server::{RequestHandler, ServiceParams};
use async_trait::async_trait;
use futures::stream::{self, BoxStream, StreamExt};

use super::Settings;
use super::executor::{self, Execution, is_for_executor};
use super::task::{self, View};
use crate::doors::http::admission::RequestContext;
use crate::doors::http::auth::Identity;
use crate::engine::{Engine, Job, Outcome, Response, ResponseMode, Stored, Submission};
use crate::ledger::TaskQuery;
use crate::wire::{Dialect, EXT, ErrorCode, ReplyForm, Request, WireError, content_digest};

type Stream = BoxStream<'static, Result<StreamResponse, A2AError>>;

pub(super) struct Handler {
    pub engine: Arc<Engine>,
    pub settings: Settings,
}

impl Handler {
    /// Who asks, and how they are shown a task.
    fn begin(
        &self,
        params: &ServiceParams,
        history_length: Option<i32>,
    ) -> Result<(Arc<RequestContext>, View), A2AError> {
        let context = RequestContext::current()
            .ok_or_else(|| A2AError::internal("the request was not admitted"))?;
        if self.settings.requires_extension && !context.activates_extension {
            let code = ErrorCode::UpgradeRequired;
            self.engine.metrics.refused(code);
            return Err(
                A2AError::extension_support_required(EXT).with_details(vec![code.to_detail()])
            );
        }
        let history_length = history_length.map(usize::try_from).transpose();
        let history_length = history_length
            .map_err(|_| A2AError::invalid_params("historyLength cannot be negative"))?;
        let user_agents = params.get("user-agent").into_iter().flatten();
        let dialect = user_agents
            .map(|name| Dialect::of_user_agent(name))
            .fold(self.settings.dialect, Dialect::or);
        Ok((context, View { dialect, history_length }))
    }

    async fn send(
        &self,
        params: &ServiceParams,
        mut request: SendMessageRequest,
        mode: ResponseMode,
    ) -> Result<(Identity, View, Response), A2AError> {
        let asked = request.configuration.as_ref();
        let (context, mut view) =
            self.begin(params, asked.and_then(|asked| asked.history_length))?;
        if asked.is_some_and(|asked| asked.task_push_notification_config.is_some()) {
            return Err(A2AError::push_notification_not_supported());
        }
        let accepted = asked.and_then(|asked| asked.accepted_output_modes.clone());
        let message = &mut request.message;
        context.large_part.put_back(message);
        message.task_id.take_if(|id| id.is_empty());
        message.context_id.take_if(|id| id.is_empty());
        if message.message_id.is_empty() || message.parts.is_empty() {
            return Err(A2AError::invalid_params("a message needs a messageId and a part"));
        }
        view.dialect = view.dialect.or(Dialect::of_parts(&message.parts));
        let (engine, identity) = (self.engine.clone(), context.identity.clone());
        let file = context.files.take_received();
        // An executor would be given the part that stands for a file, and not the file.
        let executor = self.settings.executor.clone().filter(|_| file.is_none());
        let executor = executor.map(|it| (it, identity.caller.clone(), params.clone()));
        let mut own = Request::read_with_file(view.dialect, message, file, &engine.capacity.rdf);
        if let Ok(own) = &mut own {
            own.accepts_file = context.files.is_accepted && mode == ResponseMode::Blocking;
            own.reply_form = ReplyForm::for_caller(message, &accepted.unwrap_or_default());
        }
        if let Err(error @ WireError::MediaType(_)) = &own
            && executor.is_none()
            && view.dialect == Dialect::Standard
        {
            return Err(A2AError {
                message: error.to_string(),
                ..A2AError::content_type_not_supported()
            });
        }
        let credential = identity.clone();
        let submission = Submission {
            caller: identity.caller.clone(),
            message_id: message.message_id.clone(),
            digest: content_digest(message),
            task: message.task_id.clone(),
            context: message.context_id.clone(),
            read: Box::new(move |current: &Outcome, paused: Option<Stored>| {
                let executor = executor
                    .filter(|_| is_for_executor(&engine, &request.message, paused.as_ref()));
                let Some((executor, caller, params)) = executor else {
                    return Ok(Job::Request(Box::new(own?)));
                };
                let paused = paused.as_ref().map(|paused| &paused.outcome);
                let execution =
                    Execution::new(executor, caller, (request, params), current, paused);
                Ok(Job::Delegated(Box::new(execution)))
            }),
            mode,
            permit: Some(context),
            is_withdrawn: Box::new(move || credential.is_withdrawn()),
            is_from_model: false,
        };
        Ok((identity, view, self.engine.submit(submission).await.map_err(task::error)?))
    }
}

#[async_trait]
impl RequestHandler for Handler {
    async fn send_message(
        &self,
        params: &ServiceParams,
        request: SendMessageRequest,
    ) -> Result<SendMessageResponse, A2AError> {
        let mode = match request.configuration.as_ref().and_then(|asked| asked.return_immediately) {
            Some(true) => ResponseMode::Immediate,
            _ => ResponseMode::Blocking,
        };
        let (_, view, response) = self.send(params, request, mode).await?;
        let mut attachments = response.outcome.replies().filter_map(|it| it.attachment.as_ref());
        if let Some((file, context)) =
            attachments.find(|it| it.is_in_file()).zip(RequestContext::current())
        {
            context.files.send(file.clone());
        }
        Ok(view.response(&response.outcome))
    }

    async fn send_streaming_message(
        &self,
        params: &ServiceParams,
        request: SendMessageRequest,
    ) -> Result<Stream, A2AError> {
        let (identity, view, response) =
            self.send(params, request, ResponseMode::Streaming).await?;
        Ok(stream_while_valid(identity, view, response))
    }

    async fn get_task(
        &self,
        params: &ServiceParams,
        request: GetTaskRequest,
    ) -> Result<Task, A2AError> {
        let (context, view) = self.begin(params, request.history_length)?;
        let outcome = self.engine.task(&context.identity.caller, &request.id).await;
        Ok(view.task(&outcome.map_err(task::error)?))
    }

    async fn list_tasks(
        &self,
        params: &ServiceParams,
        request: ListTasksRequest,
    ) -> Result<ListTasksResponse, A2AError> {
        let (context, view) = self.begin(params, request.history_length)?;
        let size = resolve_page_size(request.page_size);
        if request.page_size.is_some_and(|asked| usize::try_from(asked) != Ok(size)) {
            return Err(A2AError::invalid_params(format!("pageSize is from 1 to {MAX_PAGE_SIZE}")));
        }
        let state = request.status.filter(|state| *state != TaskState::Unspecified);
        let query = TaskQuery {
            context: request.context_id.filter(|id| !id.is_empty()),
            state: state.map(|state| task::state_of(&state).in_ledger().to_owned()),
            updated_after: request.status_timestamp_after,
            page_size: size.try_into().ok(),
            page_token: request.page_token,
        };
        let page =
            self.engine.tasks(&context.identity.caller, &query).await.map_err(task::error)?;
        let tasks = page.outcomes.iter().map(|outcome| {
            let mut task = view.task(outcome);
            task.artifacts.take_if(|_| request.include_artifacts != Some(true));
            task
        });
        Ok(ListTasksResponse {
            tasks: tasks.collect(),
            next_page_token: page.next_page_token.unwrap_or_default(),
            page_size: size.try_into().unwrap_or(i32::MAX),
            total_size: page.total.try_into().unwrap_or(i32::MAX),
        })
    }

    async fn cancel_task(
        &self,
        params: &ServiceParams,
        request: CancelTaskRequest,
    ) -> Result<Task, A2AError> {
        let (context, view) = self.begin(params, None)?;
        let caller = &context.identity.caller;
        let before = self.engine.task(caller, &request.id).await.map_err(task::error)?;
        let task = view.task(&self.engine.cancel(caller, &request.id).await.map_err(task::error)?);
        // Nobody was working on a paused task, but its executor may have something to let go of.
        if let Some(executor) = &self.settings.executor
            && before.state.is_paused()
            && !before.delegated.is_empty()
        {
            self.engine.calls.spawn(executor.cancel(executor::context(caller, &task)).count());
        }
        Ok(task)
    }

    async fn subscribe_to_task(
        &self,
        params: &ServiceParams,
        request: SubscribeToTaskRequest,
    ) -> Result<Stream, A2AError> {
        let (context, view) = self.begin(params, None)?;
        let identity = context.identity.clone();
        let response =
            self.engine.watch_to_end(&identity.caller, &request.id).await.map_err(task::error)?;
        if response.outcome.state.is_final() {
            return Err(A2AError::unsupported_operation("the task has ended, so it has no events"));
        }
        let permit = self.engine.stream_permit(&identity.caller).map_err(|refusal| {
            self.engine.metrics.refused(refusal.code);
            A2AError::unsupported_operation(refusal.status.text)
        })?;
        Ok(stream_while_valid(identity, view, response).inspect(move |_| _ = &permit).boxed())
    }

    async fn create_push_config(
        &self,
        _: &ServiceParams,
        _: TaskPushNotificationConfig,
    ) -> Result<TaskPushNotificationConfig, A2AError> {
        Err(A2AError::push_notification_not_supported())
    }

    async fn get_push_config(
        &self,
        _: &ServiceParams,
        _: GetTaskPushNotificationConfigRequest,
    ) -> Result<TaskPushNotificationConfig, A2AError> {
        Err(A2AError::push_notification_not_supported())
    }

    async fn list_push_configs(
        &self,
        _: &ServiceParams,
        _: ListTaskPushNotificationConfigsRequest,
    ) -> Result<ListTaskPushNotificationConfigsResponse, A2AError> {
        Err(A2AError::push_notification_not_supported())
    }

    async fn delete_push_config(
        &self,
        _: &ServiceParams,
        _: DeleteTaskPushNotificationConfigRequest,
    ) -> Result<(), A2AError> {
        Err(A2AError::push_notification_not_supported())
    }

    async fn get_extended_agent_card(
        &self,
        _: &ServiceParams,
        _: GetExtendedAgentCardRequest,
    ) -> Result<AgentCard, A2AError> {
        Err(A2AError::unsupported_operation("this agent has no extended card"))
    }
}

/// A stream outlasts its request, so it stops when the credential that opened it is withdrawn.
/// A refusal still passes, since it says why.
fn stream_while_valid(
    identity: Identity,
    view: View,
    Response { outcome, updates }: Response,
) -> Stream {
    let first = match view.response(&outcome) {
        SendMessageResponse::Task(task) => StreamResponse::Task(task),
        SendMessageResponse::Message(message) => StreamResponse::Message(message),
    };
    let events = task::events(outcome, updates).take_while(move |event| {
        let is_refusal = matches!(event, StreamResponse::StatusUpdate(update)
            if update.status.state == TaskState::Rejected);
        ready(is_refusal || !identity.is_withdrawn())
    });
    let events = events.map(move |mut event| {
        view.dialect.rewrite_event(&mut event);
        event
    });
    stream::once(ready(first)).chain(events).map(Ok).boxed()
}
