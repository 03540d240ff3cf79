//! What the agent serves beside A2A's own operations.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use axum::extract::{Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use bytes::Bytes;
use http::header::{
    ACCEPT, CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH, LAST_MODIFIED, USER_AGENT, VARY,
};
use http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::media_type::essence;
use symbolon_rdf::{Digest, LimitExceeded, Limits, Prefixes, write};

use super::Server;
use super::admission::RequestContext;
use crate::doors::a2a::card::Published;
use crate::engine::Routes;
use crate::ledger::LedgerError;
use crate::wire::Dialect;
use crate::wire::description::ad;

const TURTLE: &str = "text/turtle";
const JSON_LD: &str = "application/ld+json";
const JSON_SCHEMA: &str = "application/schema+json";
const RESPONSE_SCHEMA: &str = "urn:symbolon:response";
const IMMUTABLE: &str = "public, max-age=31536000, immutable";

/// The documents that never change while the agent runs, written once.
pub(crate) struct Documents {
    card: Card,
    legacy_card: Card,
    description: RdfDocument,
    has_owner: bool,
    /// Each is written when it is first asked for, since an imported API has hundreds.
    protocols: HashMap<Digest, (PinnedProtocol, OnceLock<RdfDocument>, OnceLock<Bytes>)>,
}

struct Card {
    json: Bytes,
    tag: String,
    modified: String,
}

impl Card {
    fn new(card: &Value) -> Self {
        let json = Bytes::from(card.to_string());
        let tag = format!("\"{}\"", Digest::of_bytes(&json).to_hex());
        Self { json, tag, modified: httpdate::fmt_http_date(SystemTime::now()) }
    }
}

struct RdfDocument {
    turtle: Bytes,
    json_ld: Bytes,
}

impl RdfDocument {
    /// Answers in the syntax that the request prefers.
    fn respond(&self, headers: &HeaderMap, cache_control: &'static str) -> Response {
        let (media_type, body) = if quality(headers, JSON_LD) > quality(headers, TURTLE) {
            (JSON_LD, &self.json_ld)
        } else {
            ("text/turtle; charset=utf-8", &self.turtle)
        };
        let caching = [(CACHE_CONTROL, cache_control), (VARY, "accept")];
        (caching, [(CONTENT_TYPE, media_type)], body.clone()).into_response()
    }
}

impl Documents {
    pub fn new(published: &Published, routes: &Routes) -> Self {
        let (card, legacy_card) = (Card::new(&published.card), Card::new(&published.legacy_card));
        let prefixes = Prefixes::new().with("ad", ad::NAMESPACE);
        let description = RdfDocument {
            turtle: write::turtle(&published.description, &prefixes).into(),
            json_ld: write::json_ld(&published.description, &prefixes).into(),
        };
        let protocols = routes.protocols().iter().map(|served| {
            (*served.protocol.hash(), (served.protocol.clone(), OnceLock::new(), OnceLock::new()))
        });
        let has_owner = published.has_owner;
        Self { card, legacy_card, description, has_owner, protocols: protocols.collect() }
    }
}

/// What anyone may read.
pub(crate) fn public(server: Arc<Server>) -> Router {
    let mut router = Router::new();
    if server.documents.has_owner {
        router = router.route("/", get(description));
    }
    router
        .route(a2a_server::WELL_KNOWN_AGENT_CARD_PATH, get(card))
        .route("/.well-known/agent-descriptions", get(description))
        .route("/.well-known/jwks.json", get(keys))
        .route("/protocols/{hash}", get(protocol))
        .route("/approvals/{id}", get(super::approval_page::show))
        .route("/health", get(async || Json(json!({ "status": "ok" }))))
        .route("/ready", get(ready))
        .route("/metrics", get(metrics))
        .with_state(server)
}

/// What depends on who asks.
pub(crate) fn private(server: Arc<Server>) -> Router {
    Router::new()
        .route("/names", get(names))
        .route("/permissions", get(permissions))
        .with_state(server)
}

async fn card(State(server): State<Arc<Server>>, headers: HeaderMap) -> Response {
    let user_agent = headers.get(USER_AGENT).and_then(|value| value.to_str().ok());
    let Card { json, tag, modified } = match user_agent.map(Dialect::of_user_agent) {
        Some(Dialect::Legacy) => &server.documents.legacy_card,
        _ => &server.documents.card,
    };
    let caching = [(CACHE_CONTROL, "max-age=60"), (ETAG, tag.as_str()), (VARY, "user-agent")];
    if is_held(&headers, tag) {
        return (StatusCode::NOT_MODIFIED, caching).into_response();
    }
    let about = [(CONTENT_TYPE, "application/json"), (LAST_MODIFIED, modified.as_str())];
    (caching, about, json.clone()).into_response()
}

/// Whether `If-None-Match` names the tag, by the weak comparison of RFC 9110.
fn is_held(headers: &HeaderMap, tag: &str) -> bool {
    let values = headers.get_all(IF_NONE_MATCH).iter().filter_map(|value| value.to_str().ok());
    let mut held = values.flat_map(|value| value.split(',')).map(str::trim);
    held.any(|held| held == "*" || held.strip_prefix("W/").unwrap_or(held) == tag)
}

async fn description(State(server): State<Arc<Server>>, headers: HeaderMap) -> Response {
    server.documents.description.respond(&headers, "max-age=60")
}

async fn protocol(
    State(server): State<Arc<Server>>,
    Path(hash): Path<String>,
    headers: HeaderMap,
) -> Response {
    let Some((protocol, rdf, schemas)) =
        hash.parse().ok().and_then(|hash| server.documents.protocols.get(&hash))
    else {
        return (StatusCode::NOT_FOUND, "This agent has no protocol with that hash.\n")
            .into_response();
    };
    let as_rdf = quality(&headers, TURTLE).max(quality(&headers, JSON_LD));
    if quality(&headers, JSON_SCHEMA) > as_rdf {
        let limits = &server.engine.capacity.rdf;
        let body =
            schemas.get_or_init(|| json_schemas(protocol, limits).unwrap_or_default().into());
        let about = [(CACHE_CONTROL, IMMUTABLE), (VARY, "accept"), (CONTENT_TYPE, JSON_SCHEMA)];
        return match body.is_empty() {
            true => {
                (StatusCode::NOT_ACCEPTABLE, "It is too intricate for a schema.\n").into_response()
            }
            false => (about, body.clone()).into_response(),
        };
    }
    let write = || RdfDocument {
        turtle: protocol.to_turtle().into(),
        json_ld: protocol.to_json_ld().into(),
    };
    rdf.get_or_init(write).respond(&headers, IMMUTABLE)
}

/// The schema of a protocol's requests, with that of its replies as `$defs/urn:symbolon:response`.
fn json_schemas(protocol: &PinnedProtocol, limits: &Limits) -> Result<String, LimitExceeded> {
    let mut schema = protocol.request_schema(limits)?;
    if let (Some(Value::Object(mut response)), Value::Object(request)) =
        (protocol.response_schema(limits)?, &mut schema)
        && let Value::Object(definitions) = request.entry("$defs").or_insert_with(|| json!({}))
    {
        // An id of its own keeps its references from resolving in the request's schema.
        response.insert("$id".into(), RESPONSE_SCHEMA.into());
        definitions.insert(RESPONSE_SCHEMA.into(), response.into());
    }
    Ok(schema.to_string())
}

/// How much the `Accept` header wants a type that it names outright.
fn quality(headers: &HeaderMap, media_type: &str) -> f32 {
    let values = headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok());
    let ranges = values.flat_map(|value| value.split(','));
    let qualities = ranges.filter(|range| essence(range) == media_type).map(|range| {
        range
            .split(';')
            .find_map(|field| field.trim().strip_prefix("q=")?.parse().ok())
            .unwrap_or(1.0)
    });
    qualities.fold(0.0, f32::max)
}

async fn keys(State(server): State<Arc<Server>>) -> Result<Response, Response> {
    Ok(Json(server.engine.ledger.public_keys().await.map_err(unavailable)?).into_response())
}

/// The root and the names that the caller may use in its words.
async fn names(State(server): State<Arc<Server>>) -> Response {
    let own = RequestContext::current().map(|it| server.engine.names_for(&it.identity.caller));
    let own = own.unwrap_or_default();
    let names: BTreeMap<_, _> = own.iter().map(|(name, iri)| (name, iri.as_str())).collect();
    let listing = json!({ "root": own.root().map(|root| root.as_str()), "names": names });
    ([(CACHE_CONTROL, "no-store")], Json(listing)).into_response()
}

/// The pins of the protocols that the caller may use on some target, and the places that its
/// rules cover.
async fn permissions(State(server): State<Arc<Server>>) -> Response {
    let context = RequestContext::current();
    let all = server.engine.routes.protocols().iter().map(|served| &served.protocol);
    let permitted = all.filter(|protocol| {
        context.as_ref().is_some_and(|it| server.engine.permits(&it.identity.caller, protocol))
    });
    let hashes: Vec<_> = permitted.map(|protocol| protocol.hash()).collect();
    let rules = context.map(|it| server.engine.coverage(&it.identity.caller)).unwrap_or_default();
    let listing = json!({ "protocols": hashes, "rules": rules });
    ([(CACHE_CONTROL, "no-store")], Json(listing)).into_response()
}

async fn ready(State(server): State<Arc<Server>>) -> Response {
    if server.engine.stopping.is_cancelled() {
        let status = Json(json!({ "status": "stopping" }));
        return (StatusCode::SERVICE_UNAVAILABLE, status).into_response();
    }
    match server.engine.ledger.ping().await {
        Ok(()) => Json(json!({ "status": "ready" })).into_response(),
        Err(error) => unavailable(error),
    }
}

async fn metrics(State(server): State<Arc<Server>>) -> impl IntoResponse {
    server.engine.report_recovered().await;
    let streams = server.engine.streams.held();
    let media_type = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(CONTENT_TYPE, media_type)], server.engine.metrics.encode(server.engine.calls.len(), streams))
}

pub(super) fn unavailable(error: LedgerError) -> Response {
    tracing::error!(%error, "the ledger is unavailable");
    let status = Json(json!({ "status": "the ledger is unavailable" }));
    (StatusCode::SERVICE_UNAVAILABLE, status).into_response()
}
