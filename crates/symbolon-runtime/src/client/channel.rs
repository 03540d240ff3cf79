//! A2A's operations, through the SDK's client.

use std::time::Duration;

use a2a::{
    A2AError, AgentCard, AgentInterface, CancelTaskRequest, GetTaskRequest, Message,
    SendMessageConfiguration, SendMessageRequest, SendMessageResponse, StreamResponse, Task,
    TaskState, error_code,
};
use a2a_client::jsonrpc::JsonRpcTransport;
use a2a_client::rest::RestTransport;
use a2a_client::{BoxStream, ServiceParams, Transport};
use futures::StreamExt;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::ClientError;
use super::address::Address;
use super::relay::{Relay, Upstream};
use crate::outbound::{Outbound, shown};
use crate::wire::{EXT, ErrorCode};

/// How often a task is read when an agent answers before it has finished.
const POLL_INTERVAL: Duration = Duration::from_millis(250);
const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

pub(super) type Events = BoxStream<'static, Result<StreamResponse, A2AError>>;

/// How A2A's operations are put into HTTP.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// JSON-RPC 2.0.
    JsonRpc,
    /// HTTP+JSON.
    Rest,
}

impl Binding {
    fn of(interface: &AgentInterface) -> Option<Self> {
        let is_version_1 = interface.protocol_version.split('.').next() == Some("1");
        match interface.protocol_binding.to_ascii_uppercase().as_str() {
            a2a::TRANSPORT_PROTOCOL_JSONRPC if is_version_1 => Some(Self::JsonRpc),
            a2a::TRANSPORT_PROTOCOL_HTTP_JSON if is_version_1 => Some(Self::Rest),
            _ => None,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::JsonRpc => "JSON-RPC",
            Self::Rest => "REST",
        }
    }
}

/// One of the interfaces on a card.
pub(super) struct Endpoint {
    pub(super) url: Url,
    binding: Binding,
    tenant: Option<String>,
}

impl Endpoint {
    /// The first interface that we speak, on the agent's own origin if there is one.
    pub(super) fn choose(
        card: &AgentCard,
        address: &Address,
        wanted: Option<Binding>,
        has_credentials: bool,
    ) -> Result<Self, ClientError> {
        let usable = card.supported_interfaces.iter().filter_map(|interface| {
            let binding =
                Binding::of(interface).filter(|&own| wanted.is_none_or(|it| it == own))?;
            let url = address.resolve(&interface.url).ok()?;
            Some(Self { url, binding, tenant: interface.tenant.clone() })
        });
        let chosen =
            usable.min_by_key(|endpoint| !address.owns(&endpoint.url)).ok_or_else(|| {
                let wanted = wanted.map_or("JSON-RPC or REST", Binding::name);
                ClientError::upstream(format!(
                    "the agent's card has no A2A 1.0 interface for {wanted}"
                ))
            })?;
        if has_credentials && !address.owns(&chosen.url) {
            let (own, other) = (address.card().origin().ascii_serialization(), shown(&chosen.url));
            let rule =
                format!("the card sends requests to {other}, but credentials go only to {own}");
            return Err(ClientError::new(ErrorCode::Denied, rule));
        }
        Ok(chosen)
    }
}

pub(super) struct Channel {
    transport: Box<dyn Transport>,
    params: ServiceParams,
    endpoint: Endpoint,
    timeout: Duration,
    _relay: Relay,
}

/// Why an operation has no result.
pub(super) enum Fault {
    /// The cause is known, and with it whether the agent took the request.
    Known(ClientError),
    /// The agent may have taken it.
    Lost(String),
}

impl Channel {
    pub(super) async fn open(
        endpoint: Endpoint,
        upstream: Upstream,
        outbound: &Outbound,
        uses_extension: bool,
    ) -> Result<Self, ClientError> {
        let failure = |cause: String| ClientError::upstream(format!("cannot start A2A: {cause}"));
        let relay = Relay::start(upstream).await.map_err(|error| failure(error.to_string()))?;
        let (pool, url) = (outbound.loopback_pool().map_err(failure)?, relay.url.clone());
        let transport: Box<dyn Transport> = match endpoint.binding {
            Binding::JsonRpc => Box::new(JsonRpcTransport::new(pool, url)),
            Binding::Rest => Box::new(RestTransport::new(pool, url)),
        };
        let extension = uses_extension.then_some((a2a::SVC_PARAM_EXTENSIONS, EXT));
        let headers = [(a2a::SVC_PARAM_VERSION, a2a::VERSION)].into_iter().chain(extension);
        let params = headers.map(|(name, value)| (name.into(), vec![value.into()])).collect();
        Ok(Self { transport, params, endpoint, timeout: outbound.timeout(), _relay: relay })
    }

    pub(super) fn binding(&self) -> Binding {
        self.endpoint.binding
    }

    /// Sends a message, and waits until its task has ended or paused.
    pub(super) async fn send(&self, message: Message) -> Result<SendMessageResponse, Fault> {
        let request = self.request(message);
        self.in_time(async {
            let mut response = self.transport.send_message(&self.params, &request).await?;
            while let SendMessageResponse::Task(task) = &mut response
                && matches!(task.status.state, TaskState::Submitted | TaskState::Working)
            {
                tokio::time::sleep(POLL_INTERVAL).await;
                // Once a task has started, no refusal means that it did not run.
                let lost = |error| Fault::Lost(format!("cannot follow the task: {error}"));
                *task = self.task(&task.id).await.map_err(lost)?;
            }
            Ok(response)
        })
        .await
    }

    /// Sends a message whose task may go on for ever. Only the wait for its first event is timed.
    pub(super) async fn stream(&self, message: Message) -> Result<(StreamResponse, Events), Fault> {
        let request = self.request(message);
        self.in_time(async {
            let mut events = self.transport.send_streaming_message(&self.params, &request).await?;
            let empty = || Fault::Lost("the agent's stream was empty".into());
            Ok((events.next().await.ok_or_else(empty)??, events))
        })
        .await
    }

    pub(super) async fn cancel(&self, task_id: &str) -> Result<Task, Fault> {
        let (id, tenant) = (self.task_id(task_id), self.endpoint.tenant.clone());
        let request = CancelTaskRequest { id, metadata: None, tenant };
        self.in_time(async { Ok(self.transport.cancel_task(&self.params, &request).await?) }).await
    }

    async fn task(&self, task_id: &str) -> Result<Task, A2AError> {
        let (id, tenant) = (self.task_id(task_id), self.endpoint.tenant.clone());
        let request = GetTaskRequest { id, history_length: Some(0), tenant };
        self.transport.get_task(&self.params, &request).await
    }

    /// The SDK puts the id into a REST path as it is.
    fn task_id(&self, id: &str) -> String {
        match self.endpoint.binding {
            Binding::JsonRpc => id.to_owned(),
            Binding::Rest => utf8_percent_encode(id, PATH_SEGMENT).to_string(),
        }
    }

    fn request(&self, message: Message) -> SendMessageRequest {
        let configuration = Some(SendMessageConfiguration {
            // A history would send our own attachment back.
            history_length: Some(0),
            accepted_output_modes: None,
            task_push_notification_config: None,
            return_immediately: None,
        });
        let tenant = self.endpoint.tenant.clone();
        SendMessageRequest { message, configuration, metadata: None, tenant }
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        tokio::time::timeout(self.timeout, work).await.unwrap_or_else(|_| {
            let limit = humantime::format_duration(self.timeout);
            Err(Fault::Lost(format!("the agent did not answer within {limit}")))
        })
    }
}

impl From<A2AError> for Fault {
    fn from(error: A2AError) -> Self {
        let named = ErrorCode::in_details(error.details.as_deref().unwrap_or_default());
        // JSON-RPC's and A2A's own errors say that the request was not taken, but for these two.
        let is_refusal = (-32700..=-32001).contains(&error.code)
            && !matches!(
                error.code,
                error_code::INTERNAL_ERROR | error_code::INVALID_AGENT_RESPONSE
            );
        match named {
            Some(ErrorCode::OutcomeUnknown) => Self::Lost(error.message),
            Some(code) => Self::Known(ClientError::new(code, error)),
            None if is_refusal => {
                Self::Known(ClientError::upstream(format!("the agent refused: {error}")))
            }
            None => Self::Lost(format!("the agent gave no usable answer: {error}")),
        }
    }
}

/// For an operation that changes nothing.
impl From<Fault> for ClientError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Known(error) => error,
            Fault::Lost(cause) => Self::upstream(cause),
        }
    }
}
