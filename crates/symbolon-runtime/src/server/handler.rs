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
use a2a_server::{RequestHandler, ServiceParams};
use async_trait::async_trait;
use futures::stream::{self, BoxStream, StreamExt};

use super::Core;
use super::admission::Visit;
use super::auth::Identity;
use super::exchange::{Exchange, Manner, Opened};
use super::live::Events;
use super::tasks::with_history;

/// Ids are stored and logged, so they are bounded. This is room for any UUID or URN.
const LONGEST_ID: usize = 512;

type Stream = BoxStream<'static, Result<StreamResponse, A2AError>>;

pub(super) struct Handler(pub Arc<Core>);

impl Handler {
    async fn send(
        &self,
        params: &ServiceParams,
        mut request: SendMessageRequest,
        manner: Manner,
    ) -> Result<Opened, A2AError> {
        let visit = visit()?;
        let message = &mut request.message;
        visit.large_part.put_back(message);
        message.task_id.take_if(|id| id.is_empty());
        message.context_id.take_if(|id| id.is_empty());
        if message.message_id.is_empty() || message.parts.is_empty() {
            return Err(A2AError::invalid_params("a message needs a messageId and a part"));
        }
        let ids =
            [Some(&message.message_id), message.task_id.as_ref(), message.context_id.as_ref()];
        if ids.into_iter().flatten().any(|id| id.len() > LONGEST_ID) {
            return Err(A2AError::invalid_params(format!("an id is at most {LONGEST_ID} bytes")));
        }
        if request.configuration.iter().any(|asked| asked.task_push_notification_config.is_some()) {
            return Err(A2AError::push_notification_not_supported());
        }
        Exchange::start(&self.0, visit, params, request, manner).await
    }
}

#[async_trait]
impl RequestHandler for Handler {
    async fn send_message(
        &self,
        params: &ServiceParams,
        request: SendMessageRequest,
    ) -> Result<SendMessageResponse, A2AError> {
        let asked = request.configuration.as_ref();
        let history_length = asked.and_then(|asked| asked.history_length);
        let manner = match asked.and_then(|asked| asked.return_immediately) {
            Some(true) => Manner::Immediate,
            _ => Manner::Blocking,
        };
        Ok(match self.send(params, request, manner).await?.first {
            SendMessageResponse::Task(task) => {
                SendMessageResponse::Task(with_history(task, history_length))
            }
            message => message,
        })
    }

    async fn send_streaming_message(
        &self,
        params: &ServiceParams,
        request: SendMessageRequest,
    ) -> Result<Stream, A2AError> {
        let Opened { first, events } = self.send(params, request, Manner::Streaming).await?;
        let first = match first {
            SendMessageResponse::Task(task) => StreamResponse::Task(task),
            SendMessageResponse::Message(message) => StreamResponse::Message(message),
        };
        Ok(while_valid(visit()?.identity.clone(), first, events))
    }

    async fn get_task(&self, _: &ServiceParams, request: GetTaskRequest) -> Result<Task, A2AError> {
        let task = self.0.task(&visit()?.identity.caller, &request.id).await?;
        Ok(with_history(task, request.history_length))
    }

    async fn list_tasks(
        &self,
        _: &ServiceParams,
        request: ListTasksRequest,
    ) -> Result<ListTasksResponse, A2AError> {
        self.0.list(&visit()?.identity.caller, request).await
    }

    async fn cancel_task(
        &self,
        _: &ServiceParams,
        request: CancelTaskRequest,
    ) -> Result<Task, A2AError> {
        self.0.cancel(&visit()?.identity.caller, &request.id).await
    }

    async fn subscribe_to_task(
        &self,
        _: &ServiceParams,
        request: SubscribeToTaskRequest,
    ) -> Result<Stream, A2AError> {
        let identity = visit()?.identity.clone();
        let (task, events) = self.0.watch(&identity.caller, &request.id).await?;
        if task.status.state.is_terminal() {
            return Err(A2AError::unsupported_operation("the task has ended, so it has no events"));
        }
        let place = self.0.stream_place().map_err(|refusal| {
            self.0.metrics.refused(refusal.code);
            A2AError::unsupported_operation(refusal.status.text)
        })?;
        let events = events.inspect(move |_| _ = &place).boxed();
        Ok(while_valid(identity, StreamResponse::Task(task), events))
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

fn visit() -> Result<Arc<Visit>, A2AError> {
    Visit::current().ok_or_else(|| A2AError::internal("the request was not admitted"))
}

/// A stream outlasts its request, so it stops when the credential that opened it is withdrawn.
/// A refusal still passes, since it says why.
fn while_valid(identity: Identity, first: StreamResponse, events: Events) -> Stream {
    let events = events.take_while(move |event| {
        let is_refusal = matches!(event, StreamResponse::StatusUpdate(update)
            if update.status.state == TaskState::Rejected);
        ready(is_refusal || !identity.is_withdrawn())
    });
    stream::once(ready(first)).chain(events).map(Ok).boxed()
}
