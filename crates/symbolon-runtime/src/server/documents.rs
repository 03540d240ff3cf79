//! What the agent serves beside A2A's own operations.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use bytes::Bytes;
use http::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH, VARY};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use symbolon_rdf::Digest;

use super::Core;
use super::admission::Visit;
use crate::ledger::LedgerError;
use crate::path::Routes;

const TURTLE: &str = "text/turtle";
const JSON_LD: &str = "application/ld+json";

/// The documents that never change while the agent runs, written once.
pub(super) struct Documents {
    card: Bytes,
    card_tag: String,
    protocols: HashMap<Digest, Protocol>,
}

struct Protocol {
    turtle: Bytes,
    json_ld: Bytes,
}

impl Documents {
    pub fn new(card: &Value, routes: &Routes) -> Self {
        let card = Bytes::from(card.to_string());
        let protocols = routes.protocols().iter().map(|served| {
            let protocol = &served.protocol;
            let (turtle, json_ld) = (protocol.to_turtle().into(), protocol.to_json_ld().into());
            (*protocol.hash(), Protocol { turtle, json_ld })
        });
        let card_tag = format!("\"{}\"", Digest::of_bytes(&card).to_hex());
        Self { card, card_tag, protocols: protocols.collect() }
    }
}

/// What anyone may read.
pub(super) fn public(core: Arc<Core>) -> Router {
    Router::new()
        .route(a2a_server::WELL_KNOWN_AGENT_CARD_PATH, get(card))
        .route("/.well-known/jwks.json", get(keys))
        .route("/protocols/{hash}", get(protocol))
        .route("/health", get(async || Json(json!({ "status": "ok" }))))
        .route("/ready", get(ready))
        .route("/metrics", get(metrics))
        .with_state(core)
}

/// What depends on who asks.
pub(super) fn private(core: Arc<Core>) -> Router {
    Router::new().route("/receipts/{id}", get(receipt)).with_state(core)
}

async fn card(State(core): State<Arc<Core>>, headers: HeaderMap) -> Response {
    let Documents { card, card_tag, .. } = &core.documents;
    let caching = [(CACHE_CONTROL, "max-age=60"), (ETAG, card_tag.as_str())];
    if headers.get(IF_NONE_MATCH).is_some_and(|tag| tag == card_tag) {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    (caching, [(CONTENT_TYPE, "application/json")], card.clone()).into_response()
}

async fn protocol(
    State(core): State<Arc<Core>>,
    Path(hash): Path<String>,
    headers: HeaderMap,
) -> Response {
    let Some(protocol) = hash.parse().ok().and_then(|hash| core.documents.protocols.get(&hash))
    else {
        return (StatusCode::NOT_FOUND, "This agent has no protocol with that hash.\n")
            .into_response();
    };
    let (media_type, body) = if quality(&headers, JSON_LD) > quality(&headers, TURTLE) {
        (JSON_LD, &protocol.json_ld)
    } else {
        ("text/turtle; charset=utf-8", &protocol.turtle)
    };
    let caching = [(CACHE_CONTROL, "public, max-age=31536000, immutable"), (VARY, "accept")];
    (caching, [(CONTENT_TYPE, media_type)], body.clone()).into_response()
}

/// How much the `Accept` header wants a type that it names outright.
fn quality(headers: &HeaderMap, media_type: &str) -> f32 {
    let values = headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok());
    let qualities = values.flat_map(|value| value.split(',')).filter_map(|range| {
        let mut fields = range.split(';').map(str::trim);
        fields.next().filter(|name| name.eq_ignore_ascii_case(media_type))?;
        Some(fields.find_map(|field| field.strip_prefix("q=")?.parse().ok()).unwrap_or(1.0))
    });
    qualities.fold(0.0, f32::max)
}

async fn keys(State(core): State<Arc<Core>>) -> Result<Response, Response> {
    Ok(Json(core.ledger.public_keys().await.map_err(unavailable)?).into_response())
}

/// Another caller's receipt looks like none at all. Anonymous callers cannot be told apart, so
/// theirs are for the operator alone.
async fn receipt(State(core): State<Arc<Core>>, Path(id): Path<String>) -> Response {
    let visit = Visit::current();
    let caller = visit.as_ref().and_then(|visit| visit.identity.caller.name());
    let may_exist = caller.is_some() && !id.contains(char::is_control);
    match if may_exist { core.ledger.receipt(&id).await } else { Ok(None) } {
        Ok(Some(receipt)) if receipt.caller() == caller => {
            ([(CACHE_CONTROL, "no-store")], Json(receipt)).into_response()
        }
        Ok(_) => (StatusCode::NOT_FOUND, "You have no receipt with that id.\n").into_response(),
        Err(error) => unavailable(error),
    }
}

async fn ready(State(core): State<Arc<Core>>) -> Response {
    if core.stopping.is_cancelled() {
        let status = Json(json!({ "status": "stopping" }));
        return (StatusCode::SERVICE_UNAVAILABLE, status).into_response();
    }
    match core.ledger.ping().await {
        Ok(()) => Json(json!({ "status": "ready" })).into_response(),
        Err(error) => unavailable(error),
    }
}

async fn metrics(State(core): State<Arc<Core>>) -> impl IntoResponse {
    let streams = core.capacity.streams.get() as usize - core.streams.available_permits();
    let media_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(CONTENT_TYPE, media_type)], core.metrics.encode(core.calls.len(), streams))
}

fn unavailable(error: LedgerError) -> Response {
    tracing::error!(%error, "the ledger is unavailable");
    let status = Json(json!({ "status": "the ledger is unavailable" }));
    (StatusCode::SERVICE_UNAVAILABLE, status).into_response()
}
