//! What is settled of a request's spelling before the SDK reads it: its version of A2A, its content
//! type, and `0.0` for `0`.

use a2a::{A2AError, JsonRpcId, JsonRpcResponse};
use axum::Json;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use futures::TryStreamExt;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderName, HeaderValue};
use serde::de::IgnoredAny;
use serde_json::Value;
use symbolon_rdf::media_type::is_json;

use crate::doors::http::admission::activation;
use crate::wire::{protojson, v0_3};

const VERSION: HeaderName = HeaderName::from_static("a2a-version");
/// Where a request has integers, below its `params` if it has those.
const INTEGERS: [&str; 6] = [
    "/historyLength",
    "/history_length",
    "/pageSize",
    "/page_size",
    "/configuration/historyLength",
    "/configuration/history_length",
];

/// Admission has read the body within its limits, so this copies nothing and cannot fail.
async fn whole(body: Body) -> Bytes {
    to_bytes(body, usize::MAX).await.unwrap_or_default()
}

/// ProtoJSON lets an integer be written as a whole double, and relays do that.
pub(super) async fn whole_numbers(request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let mut body = whole(body).await;
    if may_have_double(&body)
        && let Ok(mut json) = serde_json::from_slice::<Value>(&body)
    {
        let within = if json.get("params").is_some() { "/params" } else { "" };
        for place in INTEGERS {
            json.pointer_mut(&[within, place].concat())
                .into_iter()
                .for_each(protojson::restore_integers);
        }
        body = json.to_string().into();
    }
    next.run(Request::from_parts(head, body.into())).await
}

/// Spares the usual request from being parsed twice.
fn may_have_double(body: &[u8]) -> bool {
    let text = str::from_utf8(body).unwrap_or_default();
    let mut values =
        ["ength\"", "ize\""].into_iter().flat_map(|key_end| text.split(key_end).skip(1));
    values.any(|rest| {
        let is_before_fraction =
            |c: char| c.is_ascii_digit() || c.is_whitespace() || c == ':' || c == '-';
        rest.trim_start_matches(is_before_fraction).starts_with(['.', 'e', 'E'])
    })
}

/// JSON under any content type is served, as `curl -d` sends it. Anything else is refused for its
/// type, and not as a syntax error.
pub(super) async fn refuse_other_content(request: Request, next: Next) -> Response {
    let media_type = request.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    if media_type.is_none_or(is_json) {
        return next.run(request).await;
    }
    let (head, body) = request.into_parts();
    let body = whole(body).await;
    if serde_json::from_slice::<IgnoredAny>(&body).is_ok() {
        return next.run(Request::from_parts(head, body.into())).await;
    }
    let error = A2AError::content_type_not_supported().to_jsonrpc_error();
    Json(JsonRpcResponse::error(JsonRpcId::Null, error)).into_response()
}

/// Serves a JSON-RPC request of 0.3, which is one that names that version or none.
pub(super) async fn translate_version(request: Request, next: Next) -> Response {
    let named = request.headers().get(VERSION).map(HeaderValue::as_bytes);
    let in_query = request
        .uri()
        .query()
        .is_some_and(|query| query.to_ascii_lowercase().contains("a2a-version=1"));
    if in_query || named.is_some_and(|version| !version.is_empty() && !version.starts_with(b"0.3"))
    {
        return next.run(request).await;
    }
    let is_unnamed = named.is_none();
    let (mut head, body) = request.into_parts();
    let mut body = whole(body).await;
    let mut call = serde_json::from_slice(&body).unwrap_or_default();
    let is_old = v0_3::upgrade_request(&mut call);
    if is_old {
        body = call.to_string().into();
    }
    // The extension's own example names no version, and its methods are those of 1.0.
    if is_old || is_unnamed && activation(&head.headers).is_some() {
        head.headers.insert(VERSION, HeaderValue::from_static(a2a::VERSION));
    }
    let response = next.run(Request::from_parts(head, body.into())).await;
    if is_old { downgrade(response).await } else { response }
}

async fn downgrade(response: Response) -> Response {
    let (mut head, body) = response.into_parts();
    head.headers.remove(CONTENT_LENGTH);
    let body = match head.headers.get(CONTENT_TYPE) {
        // The SDK writes each event as one chunk, with its JSON on one line.
        Some(media_type) if media_type == "text/event-stream" => {
            Body::from_stream(body.into_data_stream().map_ok(|event| {
                let event = String::from_utf8_lossy(&event);
                let lines =
                    event.split_inclusive('\n').map(|line| match line.strip_prefix("data: ") {
                        Some(json) => format!("data: {}\n", downgraded(json)),
                        None => line.to_owned(),
                    });
                lines.collect::<String>()
            }))
        }
        _ => downgraded(&String::from_utf8_lossy(&whole(body).await)).into(),
    };
    Response::from_parts(head, body)
}

fn downgraded(text: &str) -> String {
    let Ok(mut response) = serde_json::from_str::<Value>(text) else { return text.to_owned() };
    if let Some(result) = response.get_mut("result") {
        *result = v0_3::downgrade_result(result.take());
    }
    response.to_string()
}
