//! Routing requests to operations, the health check and the capability descriptions.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use futures::TryStreamExt;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use symbolon_agent::Operation;
use symbolon_rdf::{Graph, Limit, LimitExceeded, Limits};
use tokio::sync::Semaphore;

use crate::StartError;
use crate::endpoint::Endpoint;
use crate::refusal::Refusal;

/// How long a caller has to send a request's body.
const BODY_TIME: Duration = Duration::from_secs(30);

/// Knowledge Services that are ready to answer. Cheap to clone.
#[derive(Clone)]
pub struct Services(Arc<Routes>);

struct Routes {
    endpoints: Vec<Arc<Endpoint>>,
    body_bytes: usize,
    /// One permit for each core, so that a burst of large graphs cannot use up the memory.
    workers: Arc<Semaphore>,
}

impl Services {
    pub(crate) fn new(endpoints: Vec<Endpoint>, limits: &Limits) -> Result<Self, StartError> {
        let mut taken = std::collections::HashMap::new();
        for endpoint in &endpoints {
            let Endpoint { method, path, operation, .. } = endpoint;
            if let Some(other) = taken.insert((method, decoded(path)), operation) {
                return Err(StartError::Contract(format!(
                    "both {} of {} and {} of {} are at {method} {path}: serve one service at a time",
                    other.iri, other.service, operation.iri, operation.service
                )));
            }
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self(Arc::new(Routes {
            endpoints: endpoints.into_iter().map(Arc::new).collect(),
            body_bytes: limits.data_bytes,
            workers: Arc::new(Semaphore::new(cores)),
        })))
    }

    /// The operations that are served.
    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.0.endpoints.iter().map(|endpoint| &endpoint.operation)
    }

    /// Serves each operation at its binding's path, with `/health` and `/capabilities/NAME`.
    pub fn router(&self) -> Router {
        // A contract's path is data, and axum would read `{` or `*` in a route as a pattern.
        Router::new().fallback(handle).with_state(Arc::clone(&self.0))
    }
}

async fn handle(State(routes): State<Arc<Routes>>, request: Request) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let path = decoded(head.uri.path());
    let is_asked =
        |found: &&Arc<Endpoint>| found.method == head.method && decoded(&found.path) == path;
    if let Some(endpoint) = routes.endpoints.iter().find(is_asked) {
        let content = if head.method == Method::GET {
            Bytes::copy_from_slice(head.uri.query().unwrap_or_default().as_bytes())
        } else {
            routes.read_body(body).await?
        };
        // Only a caller in this process can set an extension.
        let graph = head.extensions.get::<Arc<Graph>>().cloned();
        return routes.call(Arc::clone(endpoint), content, graph).await;
    }
    let not_found =
        || Refusal::new(StatusCode::NOT_FOUND, "not-found").with("path", head.uri.path());
    match head.method {
        Method::GET | Method::HEAD => {
            Ok(Json(routes.page(&path).ok_or_else(not_found)?).into_response())
        }
        Method::POST => Err(not_found()),
        _ => {
            let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "method-not-allowed");
            Ok(([("allow", "GET, HEAD, POST")], refusal).into_response())
        }
    }
}

impl Routes {
    /// Reads a body to its end even past the limit, since a caller who is still sending would
    /// see a broken connection in place of the refusal.
    async fn read_body(&self, body: Body) -> Result<Bytes, Refusal> {
        let (mut content, mut length) = (Vec::new(), 0_usize);
        let reading = body.into_data_stream().try_for_each(|chunk| {
            length = length.saturating_add(chunk.len());
            if length <= self.body_bytes {
                content.extend_from_slice(&chunk);
            }
            std::future::ready(Ok(()))
        });
        match tokio::time::timeout(BODY_TIME, reading).await {
            _ if length > self.body_bytes => {
                let overrun = LimitExceeded::new(Limit::DataBytes, self.body_bytes as u64);
                Err(Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, "limit").because(overrun))
            }
            Ok(Ok(())) => Ok(content.into()),
            Ok(Err(error)) => Err(Refusal::bad_request("unreadable-body").because(error)),
            Err(_) => Err(Refusal::new(StatusCode::REQUEST_TIMEOUT, "request-timeout")),
        }
    }

    async fn call(
        &self,
        endpoint: Arc<Endpoint>,
        content: Bytes,
        graph: Option<Arc<Graph>>,
    ) -> Result<Response, Refusal> {
        if endpoint.engine.is_look_up() {
            return Ok(endpoint.respond(&content, graph.as_deref()));
        }
        let permit = Arc::clone(&self.workers).acquire_owned().await;
        let work = tokio::task::spawn_blocking(move || {
            let _held = permit;
            endpoint.respond(&content, graph.as_deref())
        });
        work.await.map_err(|error| {
            Refusal::new(StatusCode::SERVICE_UNAVAILABLE, "interrupted").because(error)
        })
    }

    fn page(&self, path: &str) -> Option<Value> {
        let mut endpoints = self.endpoints.iter();
        match path {
            "/health" => Some(self.health()),
            "/capabilities" => Some(endpoints.map(|endpoint| endpoint.describe()).collect()),
            _ => {
                let name = path.strip_prefix("/capabilities/")?;
                let found = endpoints
                    .find(|found| page_name(found.operation.capability.iri.as_str()) == name);
                found.map(|endpoint| endpoint.describe())
            }
        }
    }

    fn health(&self) -> Value {
        let mut services: Vec<_> =
            self.endpoints.iter().map(|e| e.operation.service.as_str()).collect();
        services.dedup();
        match services.as_slice() {
            [service] => json!({"status": "ok", "service": service}),
            _ => json!({"status": "ok", "service": services.first(), "services": services}),
        }
    }
}

fn decoded(path: &str) -> std::borrow::Cow<'_, str> {
    percent_decode_str(path).decode_utf8_lossy()
}

/// A capability's local name as a path segment: `…:WineRatingCapability` is `wine-rating`.
/// The `heck` crate also splits acronyms and replaces punctuation, which would move routes.
fn page_name(iri: &str) -> String {
    let local = iri.rsplit(['#', '/', ':']).find(|part| !part.is_empty()).unwrap_or(iri);
    let local = local.strip_suffix("Capability").filter(|rest| !rest.is_empty()).unwrap_or(local);
    let mut name = String::new();
    let mut after_lower_case = false;
    for letter in local.chars() {
        if letter.is_uppercase() && after_lower_case {
            name.push('-');
        }
        after_lower_case = letter.is_lowercase() || letter.is_numeric();
        name.extend(letter.to_lowercase());
    }
    name
}
