//! MCP's streamable HTTP transport. Nothing is kept of a session, so any replica can take any POST.
//! The answer is JSON, unless the call has a question for the host's user: then it is a stream.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response as HttpResponse};
use axum::routing::post;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use futures::channel::mpsc;
use futures::stream::{self, StreamExt};
use http::header::{CACHE_CONTROL, CONTENT_TYPE, ORIGIN};
use http::{HeaderMap, StatusCode};
use rmcp::ErrorData;
use rmcp::model::{ErrorCode, ProtocolVersion};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::elicitation::Host;
use super::local::Local;
use super::rpc::{self, Incoming, Message, Response};
use super::server::{Backend, ToolServer};
use crate::client::outbound::is_loopback;
use crate::doors::http::Server;
use crate::doors::http::admission::RequestContext;
use crate::engine::HOST_USER;

/// The endpoint, below the agent's public URL.
pub(crate) const PATH: &str = "/mcp";

const VERSION: &str = "MCP-Protocol-Version";
const SESSION: &str = "mcp-session-id";
/// A host says only in `initialize` that it can ask its user. Its session id then starts so.
const CAN_ASK: &str = "elicitation-";

struct Door {
    server: Arc<Server>,
    tools: ToolServer,
}

/// Each request must have been admitted, which also bounds its body. Any method but POST gets 405.
pub(crate) fn router(server: Arc<Server>) -> Router {
    let tools = ToolServer::of_engine(&server.engine, &server.name);
    let endpoint = post(receive).layer(DefaultBodyLimit::disable());
    Router::new().route(PATH, endpoint).with_state(Arc::new(Door { server, tools }))
}

async fn receive(State(door): State<Arc<Door>>, headers: HeaderMap, body: Bytes) -> HttpResponse {
    let Some(context) = RequestContext::current() else {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    };
    if !has_own_origin(&headers, &door.server.url) {
        let error = ErrorData::invalid_request("pages of another origin may not call this", None);
        return respond(StatusCode::FORBIDDEN, &Response::new(None, Err(error)));
    }
    let backend = Backend::Local(Local::admitted(door.server.engine.clone(), context));
    let request = match Incoming::parse(&body) {
        Ok(Incoming::Message(request)) if request.id.is_some() => request,
        Ok(Incoming::Response { id, result }) => {
            door.tools.take_answer(&backend, &id, &result).await;
            return StatusCode::ACCEPTED.into_response();
        }
        Ok(_) => return StatusCode::ACCEPTED.into_response(),
        Err(response) => return respond(StatusCode::BAD_REQUEST, &response),
    };
    let (id, stands_alone) = (request.id.clone(), request.stands_alone());
    if let Err(error) = request.check_meta().and_then(|()| check_headers(&headers, &request)) {
        return respond(StatusCode::BAD_REQUEST, &Response::new(id, Err(error)));
    }
    if !stands_alone && header(&headers, SESSION).is_some_and(|id| id.starts_with(CAN_ASK)) {
        return Box::pin(answer_or_ask(door, backend, request)).await;
    }
    let opens_session = !stands_alone
        && request.offers_forms()
        && door.server.engine.policy.names_approver(HOST_USER);
    // A host cancels by closing its connection, which drops this future.
    let cancel = CancellationToken::new();
    let answer = door.tools.answer(&backend, request, Host::CannotAsk, &cancel).await;
    // To a host of an earlier version, 404 means that its session has ended.
    let is_absent = answer.as_ref().is_err_and(|error| error.code == ErrorCode::METHOD_NOT_FOUND);
    let status = if is_absent && stands_alone { StatusCode::NOT_FOUND } else { StatusCode::OK };
    let session = opens_session.then(|| [(SESSION, format!("{CAN_ASK}{}", uuid::Uuid::now_v7()))]);
    (session, respond(status, &Response::new(id, answer))).into_response()
}

/// Answers a host that can be asked. A question goes ahead of the answer, in one stream of events.
async fn answer_or_ask(door: Arc<Door>, backend: Backend, request: Message) -> HttpResponse {
    let (to_host, mut questions) = mpsc::unbounded();
    let stopping = door.server.engine.stopping.child_token();
    let mut answer = Box::pin(async move {
        let (id, host) = (request.id.clone(), Host::Listens(to_host));
        Response::new(id, door.tools.answer(&backend, request, host, &stopping).await)
    });
    let question = tokio::select! {
        response = &mut answer => return respond(StatusCode::OK, &response),
        Some(question) = questions.next() => question,
    };
    let answer = stream::once(answer).map(|response| response.to_json());
    let lines = stream::iter([question]).chain(stream::select(questions, answer));
    let events = lines.map(|line| Ok::<_, Infallible>(Event::default().data(line)));
    Sse::new(events).keep_alive(KeepAlive::default()).into_response()
}

fn respond(status: StatusCode, response: &Response) -> HttpResponse {
    let headers = [(CONTENT_TYPE, "application/json"), (CACHE_CONTROL, "no-store")];
    (status, headers, response.to_json()).into_response()
}

/// A page whose name has been rebound to this address still sends its own name as `Origin`.
fn has_own_origin(headers: &HeaderMap, own: &Url) -> bool {
    headers.get_all(ORIGIN).iter().all(|origin| {
        let origin = origin.to_str().ok().and_then(|origin| Url::parse(origin).ok());
        origin.is_some_and(|it| it.origin() == own.origin() || is_loopback(&it) && is_loopback(own))
    })
}

/// A proxy may act on the headers, so they must say what the body says.
fn check_headers(headers: &HeaderMap, request: &Message) -> Result<(), ErrorData> {
    let mismatch = |name: &str| {
        let cause = format!("the {name} header is missing, or does not match the body");
        ErrorData::new(ErrorCode::HEADER_MISMATCH, cause, None)
    };
    let declared = header(headers, VERSION).map(serde_json::Value::String);
    let declared: Option<ProtocolVersion> = declared.and_then(|it| serde_json::from_value(it).ok());
    // `initialize` agrees on a version in its body.
    if let Some(declared) = declared.as_ref().filter(|_| request.method != "initialize") {
        if request.version().is_some_and(|own| own != *declared) {
            return Err(mismatch(VERSION));
        }
        rpc::check_version(declared)?;
        if !declared.has_initialize() && request.version().is_none() {
            return Err(rpc::incomplete_meta());
        }
    }
    if declared.is_none() && request.stands_alone() {
        return Err(mismatch(VERSION));
    }
    let tool = request.params.get("name").filter(|_| request.method == "tools/call");
    for (name, in_body) in [("Mcp-Method", Some(request.method.clone())), ("Mcp-Name", tool)] {
        let applies = in_body.is_some() && (request.stands_alone() || headers.contains_key(name));
        if applies && header(headers, name) != in_body {
            return Err(mismatch(name));
        }
    }
    Ok(())
}

/// A header that came once, decoded if it is in MCP's base64 form.
fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    let mut values = headers.get_all(name).iter();
    let value = values.next().filter(|_| values.next().is_none())?.to_str().ok()?;
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}
