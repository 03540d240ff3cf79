//! The A2A SDK's client, on our connections and with the caller's credentials.

use std::sync::Arc;
use std::time::Duration;

use a2a::{
    A2AError, AgentCard, AgentInterface, CancelTaskRequest, GetTaskRequest, Message,
    SendMessageRequest, SendMessageResponse, StreamResponse, Task, TaskState, error_code,
};
use a2a_client::jsonrpc::JsonRpcTransport;
use a2a_client::rest::RestTransport;
use a2a_client::{BoxStream, ServiceParams, Transport};
use futures::StreamExt;
use http::Method;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::address::Address;
use super::{ClientError, Credentials};
use crate::outbound::{Guarded, shown};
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
    endpoint: Endpoint,
    credentials: Option<Arc<dyn Credentials>>,
    timeout: Duration,
    uses_extension: bool,
}

/// Why an operation has no result.
pub(super) enum Fault {
    /// The agent did not take the request.
    Refused(ClientError),
    /// The agent may have taken it.
    Lost(String),
}

impl Channel {
    pub(super) fn open(
        endpoint: Endpoint,
        guarded: &Guarded,
        credentials: Option<Arc<dyn Credentials>>,
        timeout: Duration,
        uses_extension: bool,
    ) -> Result<Self, ClientError> {
        let pool = guarded.pool(&endpoint.url).map_err(|error| {
            ClientError::from(error).context("the card's interface cannot be used")
        })?;
        let url = endpoint.url.to_string();
        let transport: Box<dyn Transport> = match endpoint.binding {
            Binding::JsonRpc => Box::new(JsonRpcTransport::new(pool, url)),
            Binding::Rest => Box::new(RestTransport::new(pool, url)),
        };
        Ok(Self { transport, endpoint, credentials, timeout, uses_extension })
    }

    pub(super) fn binding(&self) -> Binding {
        self.endpoint.binding
    }

    /// Sends a message, and waits until its task has ended or paused.
    pub(super) async fn send(&self, message: Message) -> Result<SendMessageResponse, Fault> {
        let params = self.params(Method::POST, "message:send").await?;
        self.in_time(async {
            let mut response = self.transport.send_message(&params, &self.request(message)).await?;
            while let SendMessageResponse::Task(task) = &mut response
                && matches!(task.status.state, TaskState::Submitted | TaskState::Working)
            {
                tokio::time::sleep(POLL_INTERVAL).await;
                *task = self.task(&task.id).await.map_err(Fault::after_start)?;
            }
            Ok(response)
        })
        .await
    }

    /// Sends a message whose task may go on for ever. Only the wait for its first event is timed.
    pub(super) async fn stream(&self, message: Message) -> Result<(StreamResponse, Events), Fault> {
        let params = self.params(Method::POST, "message:stream").await?;
        let request = self.request(message);
        self.in_time(async {
            let mut events = self.transport.send_streaming_message(&params, &request).await?;
            let empty = || Fault::Lost("the agent's stream was empty".into());
            Ok((events.next().await.ok_or_else(empty)??, events))
        })
        .await
    }

    pub(super) async fn cancel(&self, task_id: &str) -> Result<Task, Fault> {
        let (id, tenant) = (self.task_id(task_id), self.endpoint.tenant.clone());
        let params = self.params(Method::POST, &format!("tasks/{id}:cancel")).await?;
        let request = CancelTaskRequest { id, metadata: None, tenant };
        self.in_time(async { Ok(self.transport.cancel_task(&params, &request).await?) }).await
    }

    async fn task(&self, task_id: &str) -> Result<Task, Fault> {
        let (id, tenant) = (self.task_id(task_id), self.endpoint.tenant.clone());
        let params = self.params(Method::GET, &format!("tasks/{id}")).await?;
        let request = GetTaskRequest { id, history_length: Some(0), tenant };
        Ok(self.transport.get_task(&params, &request).await?)
    }

    /// The SDK puts the id into a REST path as it is.
    fn task_id(&self, id: &str) -> String {
        match self.endpoint.binding {
            Binding::JsonRpc => id.to_owned(),
            Binding::Rest => utf8_percent_encode(id, PATH_SEGMENT).to_string(),
        }
    }

    fn request(&self, message: Message) -> SendMessageRequest {
        let tenant = self.endpoint.tenant.clone();
        SendMessageRequest { message, configuration: None, metadata: None, tenant }
    }

    /// The headers of an operation that REST has at this method and path.
    async fn params(&self, method: Method, path: &str) -> Result<ServiceParams, Fault> {
        let mut params = ServiceParams::new();
        let mut add = |name: &str, value: &str| {
            params.entry(name.to_owned()).or_default().push(value.to_owned());
        };
        add(a2a::SVC_PARAM_VERSION, a2a::VERSION);
        if self.uses_extension {
            add(a2a::SVC_PARAM_EXTENSIONS, EXT);
        }
        let Some(credentials) = &self.credentials else { return Ok(params) };
        let mut url = self.endpoint.url.clone();
        let method = match self.endpoint.binding {
            Binding::JsonRpc => Method::POST,
            Binding::Rest => {
                url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
                method
            }
        };
        let cannot = |error: &dyn std::fmt::Display| {
            Fault::Refused(ClientError::new(ErrorCode::Denied, format!("cannot log in: {error}")))
        };
        let headers = credentials.headers(&method, &url).await.map_err(|error| cannot(&error))?;
        for (name, value) in &headers {
            add(name.as_str(), value.to_str().map_err(|error| cannot(&error))?);
        }
        Ok(params)
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        tokio::time::timeout(self.timeout, work).await.unwrap_or_else(|_| {
            let limit = humantime::format_duration(self.timeout);
            Err(Fault::Lost(format!("the agent did not answer within {limit}")))
        })
    }
}

impl Fault {
    /// Once a task has started, no refusal says that it did not run.
    fn after_start(self) -> Self {
        match self {
            Self::Refused(error) => Self::Lost(format!("cannot follow the task: {error}")),
            lost => lost,
        }
    }
}

impl From<A2AError> for Fault {
    fn from(error: A2AError) -> Self {
        // The SDK keeps an HTTP status only in a REST error's text, or as a JSON-RPC error's code.
        let in_text = error.message.strip_prefix("HTTP ").and_then(|rest| rest.get(..3));
        let status = in_text.and_then(|digits| digits.parse().ok()).unwrap_or(error.code);
        let code = ErrorCode::of(&error).or(match status {
            401 | 403 => Some(ErrorCode::Denied),
            413 | 429 => Some(ErrorCode::Limit),
            error_code::INTERNAL_ERROR | error_code::INVALID_AGENT_RESPONSE => None,
            400..500 | -32700..=-32001 => Some(ErrorCode::UpstreamFailed),
            _ => None,
        });
        match code {
            Some(code) => {
                Self::Refused(ClientError::new(code, format!("the agent refused: {error}")))
            }
            None => Self::Lost(format!("the agent gave no usable answer: {error}")),
        }
    }
}

/// For an operation that changes nothing.
impl From<Fault> for ClientError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Refused(error) => error,
            Fault::Lost(cause) => Self::upstream(cause),
        }
    }
}
