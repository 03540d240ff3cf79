//! What a request must pass before A2A sees it: a credential, a rate, a size, a free place.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Json;
use axum::body::{BodyDataStream, Bytes};
use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use http::header::{CONTENT_TYPE, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::auth::{AuthError, Authenticators, Identity};
use super::body::{Bodies, LargePart, discard};
use super::{Capacity, Core};
use crate::path::Caller;
use crate::wire::{self, EXT, ErrorCode};

const EXTENSIONS: HeaderName = HeaderName::from_static("a2a-extensions");
/// How many requests pass between sweeps of the callers whose rate has fully recovered.
const SWEEP_EVERY: usize = 4096;

tokio::task_local! {
    /// The SDK hands a handler only the headers, in which a caller could claim anything.
    static VISIT: Arc<Visit>;
}

/// A request that has been let in. It holds its place for as long as anything holds it.
pub(super) struct Visit {
    pub identity: Identity,
    pub large_part: LargePart,
    _place: OwnedSemaphorePermit,
    _memory: OwnedSemaphorePermit,
}

impl Visit {
    pub fn current() -> Option<Arc<Self>> {
        VISIT.try_with(Arc::clone).ok()
    }
}

pub(super) struct Admission {
    authenticators: Authenticators,
    rates: DefaultKeyedRateLimiter<Sender>,
    requests: AtomicUsize,
    places: Arc<Semaphore>,
    bodies: Bodies,
}

/// Whose rate a request counts against.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Sender {
    Caller(Caller),
    Address(Option<IpAddr>),
}

/// A refusal that comes before any task, and leaves no receipt.
pub(super) struct Rejection {
    status: StatusCode,
    code: ErrorCode,
    sentence: String,
}

impl Rejection {
    pub fn limit(status: StatusCode, sentence: impl Into<String>) -> Self {
        Self { status, code: ErrorCode::Limit, sentence: sentence.into() }
    }

    pub fn malformed(status: StatusCode, sentence: impl Into<String>) -> Self {
        Self { status, code: ErrorCode::NotConforming, sentence: sentence.into() }
    }

    fn unauthorized(reason: &str) -> Self {
        let sentence = format!("Not authenticated: {reason}.");
        Self { status: StatusCode::UNAUTHORIZED, code: ErrorCode::Denied, sentence }
    }
}

impl From<AuthError> for Rejection {
    fn from(error: AuthError) -> Self {
        match error {
            AuthError::Invalid(reason) => Self::unauthorized(&reason),
            AuthError::Unavailable(reason) => {
                tracing::error!(?reason, "a credential could not be checked");
                Self {
                    status: StatusCode::SERVICE_UNAVAILABLE,
                    code: ErrorCode::UpstreamFailed,
                    sentence: "The credential could not be checked. Try again.".into(),
                }
            }
        }
    }
}

pub(super) async fn admit(State(core): State<Arc<Core>>, request: Request, next: Next) -> Response {
    let activates_extension = names_extension(request.headers());
    let (head, body) = request.into_parts();
    let mut chunks = body.into_data_stream();
    let (visit, body) = match core.let_in(&head, &mut chunks).await {
        Ok(admitted) => admitted,
        Err(rejection) => {
            discard(chunks);
            return core.turn_away(rejection);
        }
    };
    let request = Request::from_parts(head, body.into());
    let mut response = VISIT.scope(Arc::new(visit), next.run(request)).await;
    if activates_extension {
        response.headers_mut().insert(EXTENSIONS, HeaderValue::from_static(EXT));
    }
    response
}

impl Admission {
    pub fn new(authenticators: Authenticators, capacity: &Capacity) -> Self {
        Self {
            authenticators,
            rates: RateLimiter::keyed(Quota::per_second(capacity.requests_per_second)),
            requests: AtomicUsize::new(0),
            places: Arc::new(Semaphore::new(capacity.concurrent_requests.get() as usize)),
            bodies: Bodies::new(capacity),
        }
    }
}

impl Core {
    async fn let_in(
        &self,
        head: &Parts,
        body: &mut BodyDataStream,
    ) -> Result<(Visit, Bytes), Rejection> {
        let busy = |sentence| Rejection::limit(StatusCode::SERVICE_UNAVAILABLE, sentence);
        refuse_forms(head)?;
        let identity = self.identify(head).await?;
        // A place is taken only once the body is here, so slow senders cannot hold them all.
        let (body, large_part, memory) = self.admission.bodies.read(body).await?;
        if self.stopping.is_cancelled() {
            return Err(busy("The agent is shutting down. Try again.".to_owned()));
        }
        let place = self.admission.places.clone().try_acquire_owned().map_err(|_| {
            let most = self.capacity.concurrent_requests;
            busy(format!("The limit of {most} concurrent requests has been hit. Try again."))
        })?;
        let visit = Visit { identity, large_part, _place: place, _memory: memory };
        Ok((visit, body))
    }

    async fn identify(&self, head: &Parts) -> Result<Identity, Rejection> {
        let identity = self.admission.authenticators.identify(head, &self.url).await;
        let sender = match &identity {
            Ok(Identity { caller, .. }) if caller.name().is_some() => {
                Sender::Caller(caller.clone())
            }
            _ => Sender::Address(network(head)),
        };
        self.count(&sender)?;
        let identity = identity?;
        let is_open = || self.executor.is_some() || self.path.policy.knows(&Caller::ANONYMOUS);
        if identity.caller.name().is_none() && !is_open() {
            return Err(Rejection::unauthorized(
                "nothing here is public, so a credential is needed",
            ));
        }
        Ok(identity)
    }

    fn count(&self, sender: &Sender) -> Result<(), Rejection> {
        let Admission { rates, requests, .. } = &self.admission;
        if requests.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            rates.retain_recent();
        }
        rates.check_key(sender).map_err(|_| {
            let rate = self.capacity.requests_per_second;
            let sentence =
                format!("The limit of {rate} requests a second has been hit. Slow down.");
            Rejection::limit(StatusCode::TOO_MANY_REQUESTS, sentence)
        })
    }

    fn turn_away(&self, Rejection { status, code, sentence }: Rejection) -> Response {
        self.metrics.refused(code);
        tracing::debug!(status = status.as_u16(), ?sentence, "a request was turned away");
        let mut response =
            (status, Json(wire::http_refusal(status, code, &sentence))).into_response();
        let headers = response.headers_mut();
        if status == StatusCode::UNAUTHORIZED {
            let schemes = self.admission.authenticators.schemes().into_iter();
            headers.extend(schemes.filter_map(|name| Some((WWW_AUTHENTICATE, name.parse().ok()?))));
        } else if matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE)
        {
            headers.insert(RETRY_AFTER, HeaderValue::from_static("1"));
        }
        response
    }
}

/// Any web page can make its reader's browser post a form to loopback, but not JSON.
fn refuse_forms(head: &Parts) -> Result<(), Rejection> {
    let media_type = head.headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let is_json = media_type
        .and_then(|value| value.split(';').next())
        .is_some_and(|essence| essence.trim().to_ascii_lowercase().ends_with("json"));
    if head.method == Method::POST && head.headers.contains_key(ORIGIN) && !is_json {
        let sentence = "A request from a browser must have a JSON content type.";
        return Err(Rejection::malformed(StatusCode::UNSUPPORTED_MEDIA_TYPE, sentence));
    }
    Ok(())
}

/// One IPv6 host has a whole /64 to choose addresses from.
fn network(head: &Parts) -> Option<IpAddr> {
    let ConnectInfo(peer) = head.extensions.get::<ConnectInfo<SocketAddr>>()?;
    Some(match peer.ip().to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    })
}

fn names_extension(headers: &HeaderMap) -> bool {
    let values = headers.get_all(EXTENSIONS).iter().filter_map(|value| value.to_str().ok());
    values.flat_map(|value| value.split(',')).any(|uri| uri.trim() == EXT)
}
