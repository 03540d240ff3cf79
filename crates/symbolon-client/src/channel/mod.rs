//! A2A's operations, over JSON-RPC or REST.

mod endpoint;
mod fault;
mod http;
mod names;

use std::time::Duration;

use ::http::Method;
use a2a::{
    CancelTaskRequest, GetTaskRequest, JsonRpcError, Message, SendMessageConfiguration,
    SendMessageRequest, SendMessageResponse, StreamResponse, Task, TaskState, methods,
};
use futures::stream::{BoxStream, StreamExt};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use symbolon_agent::Attachment;
use symbolon_wire::{protojson, v0_3};

pub use self::endpoint::Binding;
pub(super) use self::endpoint::Endpoint;
pub(super) use self::fault::Fault;
use self::http::Outgoing;
pub(super) use self::http::{Http, Incoming};
use crate::timer;

/// How often a task is read when an agent answers before it has finished.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub(super) type Events = BoxStream<'static, Result<StreamResponse, Fault>>;

/// One interface of one agent.
pub(super) struct Channel {
    endpoint: Endpoint,
    http: Http,
}

/// An operation, as each binding names it.
struct Operation<Params> {
    rpc_method: &'static str,
    rest: (Method, String, Option<&'static str>),
    params: Params,
    file: Option<Attachment>,
}

impl Channel {
    pub(super) fn new(endpoint: Endpoint, http: Http) -> Self {
        Self { endpoint, http }
    }

    /// The binding, as a step names it.
    pub(super) fn name(&self) -> &'static str {
        if self.endpoint.is_v0_3 { "0.3 JSON-RPC" } else { self.endpoint.binding.name() }
    }

    /// Sends a message, and waits until its task has ended or paused.
    pub(super) async fn send(
        &self,
        message: Message,
        file: Option<Attachment>,
    ) -> Result<Incoming<SendMessageResponse>, Fault> {
        let operation = self.sending(methods::SEND_MESSAGE, "message:send", message, file);
        self.with_timeout(async {
            let Incoming { value, is_activated, file } = self.call(operation).await?;
            let mut response = protojson::response(value)?;
            while let SendMessageResponse::Task(task) = &mut response
                && matches!(task.status.state, TaskState::Submitted | TaskState::Working)
            {
                timer::sleep(POLL_INTERVAL).await;
                // Once a task has started, no refusal means that it did not run.
                let lost = |fault| Fault::Lost(format!("cannot follow the task: {fault}"));
                *task = self.task(&task.id).await.map_err(lost)?;
            }
            Ok(Incoming { value: response, is_activated, file })
        })
        .await
    }

    /// Sends a message whose task may go on for ever. Only the wait for its first event is timed.
    pub(super) async fn stream(
        &self,
        message: Message,
        file: Option<Attachment>,
    ) -> Result<Incoming<(StreamResponse, Events)>, Fault> {
        let operation =
            self.sending(methods::SEND_STREAMING_MESSAGE, "message:stream", message, file);
        self.with_timeout(async {
            let Incoming { value: events, is_activated, file } =
                self.http.events(self.outgoing(operation)).await?;
            let is_v0_3 = self.endpoint.is_v0_3;
            let mut events =
                events.map(move |json| Ok(protojson::event(result_of(json?, is_v0_3)?)?)).boxed();
            let empty = || Fault::Lost("the agent's stream was empty".into());
            Ok(Incoming {
                value: (events.next().await.ok_or_else(empty)??, events),
                is_activated,
                file,
            })
        })
        .await
    }

    pub(super) async fn cancel(&self, id: &str) -> Result<Task, Fault> {
        let tenant = self.endpoint.tenant.clone();
        let operation = Operation {
            rpc_method: methods::CANCEL_TASK,
            rest: (Method::POST, format!("tasks/{}:cancel", segment(id)), None),
            params: CancelTaskRequest { id: id.to_owned(), metadata: None, tenant },
            file: None,
        };
        self.with_timeout(self.call_for_task(operation)).await
    }

    /// The task as it is now.
    pub(super) async fn get(&self, id: &str) -> Result<Task, Fault> {
        self.with_timeout(self.task(id)).await
    }

    async fn task(&self, id: &str) -> Result<Task, Fault> {
        let tenant = self.endpoint.tenant.clone();
        let operation = Operation {
            rpc_method: methods::GET_TASK,
            rest: (Method::GET, format!("tasks/{}", segment(id)), Some("historyLength=0")),
            params: GetTaskRequest { id: id.to_owned(), history_length: Some(0), tenant },
            file: None,
        };
        self.call_for_task(operation).await
    }

    fn sending(
        &self,
        rpc_method: &'static str,
        path: &str,
        message: Message,
        file: Option<Attachment>,
    ) -> Operation<SendMessageRequest> {
        let configuration = Some(SendMessageConfiguration {
            // A history would send our own attachment back.
            history_length: Some(0),
            accepted_output_modes: None,
            task_push_notification_config: None,
            return_immediately: None,
        });
        let tenant = self.endpoint.tenant.clone();
        let params = SendMessageRequest { message, configuration, metadata: None, tenant };
        Operation { rpc_method, rest: (Method::POST, path.to_owned(), None), params, file }
    }

    async fn call(&self, operation: Operation<impl Serialize>) -> Result<Incoming<Value>, Fault> {
        let Incoming { value, is_activated, file } =
            self.http.json(self.outgoing(operation)).await?;
        Ok(Incoming { value: result_of(value, self.endpoint.is_v0_3)?, is_activated, file })
    }

    async fn call_for_task(&self, operation: Operation<impl Serialize>) -> Result<Task, Fault> {
        let mut result = self.call(operation).await?.value;
        Ok(protojson::task(result.get_mut("task").map(Value::take).unwrap_or(result))?)
    }

    fn outgoing(
        &self,
        Operation { rpc_method, rest, params, file }: Operation<impl Serialize>,
    ) -> Outgoing {
        let (mut url, is_v0_3) = (self.endpoint.url.clone(), self.endpoint.is_v0_3);
        if self.endpoint.binding == Binding::JsonRpc {
            let id = a2a::new_message_id();
            let mut call =
                json!({"jsonrpc": "2.0", "id": id, "method": rpc_method, "params": params});
            if is_v0_3 {
                v0_3::downgrade_request(&mut call);
            }
            return Outgoing { method: Method::POST, url, body: Some(call), file, is_v0_3 };
        }
        let (method, path, query) = rest;
        let tenant = self.endpoint.tenant.as_deref().filter(|tenant| !tenant.is_empty());
        let tenant = tenant.map(|tenant| format!("{}/", segment(tenant))).unwrap_or_default();
        url.set_path(&format!("{}/{tenant}{path}", url.path().trim_end_matches('/')));
        url.set_query(query);
        Outgoing {
            body: (method == Method::POST).then(|| json!(params)),
            method,
            url,
            file,
            is_v0_3,
        }
    }

    async fn with_timeout<T>(
        &self,
        work: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let timeout = self.http.guarded.timeout();
        timer::timeout(timeout, work).await.unwrap_or_else(|| {
            let limit = humantime::format_duration(timeout);
            Err(Fault::Lost(format!("the agent did not answer within {limit}")))
        })
    }
}

/// The URL of one of the agent's own routes, which lie under its interface.
pub(super) fn beside(interface: &url::Url, route: &str) -> url::Url {
    let mut url = interface.clone();
    url.set_path(&format!("{}/{route}", url.path().trim_end_matches('/')));
    url
}

/// What an answer or an event holds. REST sends it bare, and JSON-RPC as a `result`.
fn result_of(mut json: Value, is_v0_3: bool) -> Result<Value, Fault> {
    if let Some(error) = json.get("error").filter(|error| !error.is_null()) {
        return Err(JsonRpcError::deserialize(error)?.into());
    }
    let result = json.get_mut("result").map(Value::take).unwrap_or(json);
    Ok(if is_v0_3 { v0_3::upgrade_result(result) } else { result })
}

fn segment(text: &str) -> impl std::fmt::Display {
    utf8_percent_encode(text, PATH_SEGMENT)
}
