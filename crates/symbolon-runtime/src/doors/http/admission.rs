//! What a request must pass before a door sees it: a credential, a rate, a size, a free permit.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Json;
use axum::body::Bytes;
use axum::extract::{ConnectInfo, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use http::header::{CONTENT_TYPE, ORIGIN, RETRY_AFTER, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use symbolon_rdf::media_type::is_json;

use super::auth::{AuthError, Identity};
use super::body::{LargePart, Unread};
use super::connections::{Connection, InUse};
use super::files::{self, Files};
use super::{Server, response};
use crate::doors::mcp;
use crate::engine::{Account, Caller, Capacity, Share, Shares, Shortage};
use crate::wire::{self, EXT, ErrorCode, v0_3};

const EXTENSIONS: HeaderName = HeaderName::from_static("a2a-extensions");
/// How many requests pass between sweeps of the callers whose rate has fully recovered.
const SWEEP_EVERY: usize = 4096;

tokio::task_local! {
    /// The SDK hands a handler only the headers, in which a caller could claim anything.
    static CONTEXT: Arc<RequestContext>;
}

/// A request that has been let in. It holds its permit for as long as anything holds it.
pub(crate) struct RequestContext {
    pub identity: Identity,
    pub large_part: LargePart,
    pub activates_extension: bool,
    pub files: Files,
    _permit: Share,
}

/// What a request holds until its response has been sent.
struct Held {
    account: Arc<Account>,
    /// `None` if the listener is not ours.
    _connection: Option<(InUse, Share)>,
}

impl RequestContext {
    pub fn current() -> Option<Arc<Self>> {
        CONTEXT.try_with(Arc::clone).ok()
    }
}

pub(crate) struct Admission {
    rates: DefaultKeyedRateLimiter<Sender>,
    requests: AtomicUsize,
    permits: Shares,
    connections: Shares,
}

/// Whose rate a request counts against.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Sender {
    Caller(Caller),
    Address(Option<IpAddr>),
}

/// A refusal that comes before any task, and leaves no receipt.
pub(crate) struct Rejection {
    pub status: StatusCode,
    code: ErrorCode,
    pub sentence: String,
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

impl From<Shortage> for Rejection {
    fn from(shortage: Shortage) -> Self {
        let status = match shortage {
            Shortage::Share => StatusCode::SERVICE_UNAVAILABLE,
            Shortage::Budget(_) => StatusCode::PAYLOAD_TOO_LARGE,
        };
        Self::limit(status, shortage.to_string())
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

pub(crate) async fn admit(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Response {
    let activation = activation(request.headers());
    let (mut head, body) = request.into_parts();
    let body = Unread::new(body, server.engine.capacity.read_timeout);
    let (context, held, body) = match server.admit_request(&mut head, body).await {
        Ok(admitted) => admitted,
        Err(rejection) => return server.reject(rejection),
    };
    let (context, request) = (Arc::new(context), Request::from_parts(head, body.into()));
    let response =
        held.account.clone().scope(CONTEXT.scope(context.clone(), next.run(request))).await;
    let mut response = response::holding(context.files.append_to(response), held);
    if let Some(header) = activation {
        response.headers_mut().insert(header, HeaderValue::from_static(EXT));
    }
    response
}

impl Admission {
    pub fn new(capacity: &Capacity) -> Self {
        Self {
            rates: RateLimiter::keyed(Quota::per_second(capacity.requests_per_second)),
            requests: AtomicUsize::new(0),
            permits: Shares::three_quarters(capacity.concurrent_requests.get() as usize),
            connections: Shares::three_quarters(capacity.connections.get() as usize),
        }
    }
}

impl Server {
    async fn admit_request(
        &self,
        head: &mut Parts,
        body: Unread,
    ) -> Result<(RequestContext, Held, Bytes), Rejection> {
        let (engine, admission) = (&self.engine, &self.admission);
        let busy = |sentence| Rejection::limit(StatusCode::SERVICE_UNAVAILABLE, sentence);
        let no_share = |most, what| {
            busy(format!(
                "The limit on this caller's share of {most} {what} has been hit. Try again."
            ))
        };
        refuse_forms(head)?;
        let identity = self.identify(head).await?;
        let caller = &identity.caller;
        let connection = head.extensions.get::<Connection>().map(|connection| {
            let share = admission.connections.one_for(caller);
            let held = share.and_then(|share| Some((connection.use_for(caller)?, share)));
            held.ok_or_else(|| no_share(engine.capacity.connections, "connections"))
        });
        let account = engine.resources.memory.account(caller);
        let held = Held { account, _connection: connection.transpose()? };
        // A permit is taken only once the body is here, so slow senders cannot hold them all.
        let (body, file) =
            body.read(engine, (caller, &held.account), files::json_length(head)?).await?;
        let (body, large_part) = match head.uri.path() {
            mcp::http::PATH if file.is_some() => {
                return Err(Rejection::malformed(StatusCode::BAD_REQUEST, "MCP takes no file."));
            }
            mcp::http::PATH => (body, LargePart::default()),
            _ => LargePart::split(body)?,
        };
        if engine.stopping.is_cancelled() {
            return Err(busy("The agent is shutting down. Try again.".to_owned()));
        }
        let permit = admission.permits.one_for(caller);
        let permit = permit
            .ok_or_else(|| no_share(engine.capacity.concurrent_requests, "concurrent requests"))?;
        let context = RequestContext {
            identity,
            large_part,
            activates_extension: activation(&head.headers).is_some(),
            files: Files::new(head, file),
            _permit: permit,
        };
        Ok((context, held, body))
    }

    pub async fn identify(&self, head: &Parts) -> Result<Identity, Rejection> {
        let identity = self.authenticators.identify(head, &self.url).await;
        let sender = match &identity {
            Ok(Identity { caller, .. }) if caller.name().is_some() => {
                Sender::Caller(caller.clone())
            }
            _ => Sender::Address(network(head)),
        };
        self.count(&sender)?;
        let identity = identity?;
        if identity.caller.name().is_none() && !self.is_public {
            return Err(Rejection::unauthorized(
                "nothing here is public, so a credential is needed",
            ));
        }
        Ok(identity)
    }

    fn count(&self, sender: &Sender) -> Result<(), Rejection> {
        let Admission { rates, requests, .. } = &*self.admission;
        if requests.fetch_add(1, Ordering::Relaxed).is_multiple_of(SWEEP_EVERY) {
            rates.retain_recent();
        }
        rates.check_key(sender).map_err(|_| {
            let rate = self.engine.capacity.requests_per_second;
            let sentence =
                format!("The limit of {rate} requests a second has been hit. Slow down.");
            Rejection::limit(StatusCode::TOO_MANY_REQUESTS, sentence)
        })
    }

    fn reject(&self, Rejection { status, code, sentence }: Rejection) -> Response {
        self.engine.metrics.refused(code);
        tracing::debug!(status = status.as_u16(), ?sentence, "a request was rejected");
        let mut response =
            (status, Json(wire::http_refusal(status, code, &sentence))).into_response();
        let headers = response.headers_mut();
        if status == StatusCode::UNAUTHORIZED {
            let schemes = self.authenticators.schemes().into_iter();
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
    let is_json = media_type.is_some_and(is_json);
    if head.method == Method::POST && head.headers.contains_key(ORIGIN) && !is_json {
        let sentence = "A request from a browser must have a JSON content type.";
        return Err(Rejection::malformed(StatusCode::UNSUPPORTED_MEDIA_TYPE, sentence));
    }
    Ok(())
}

/// One IPv6 host has a whole /64 to choose addresses from.
pub(crate) fn network(head: &Parts) -> Option<IpAddr> {
    let ConnectInfo(peer) = head.extensions.get::<ConnectInfo<SocketAddr>>()?;
    Some(match peer.ip().to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    })
}

/// The header, of A2A 1.0 or 0.3, in which the request activates the extension.
pub(crate) fn activation(headers: &HeaderMap) -> Option<HeaderName> {
    [EXTENSIONS, HeaderName::from_static(v0_3::EXTENSIONS_HEADER)].into_iter().find(|name| {
        let values = headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
        values.flat_map(|value| value.split(',')).any(|uri| uri.trim() == EXT)
    })
}
