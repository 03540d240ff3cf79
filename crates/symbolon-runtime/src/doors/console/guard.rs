//! What every request and response passes: the checks on host and origin, and the headers that
//! keep a browser from running or framing anything.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::header::{self, HeaderName};
use http::uri::Authority;
use http::{HeaderMap, HeaderValue, StatusCode};
use url::Host;

use super::Site;
use super::view::{Page, layout};

pub(super) const SEC_FETCH_SITE: &str = "sec-fetch-site";

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    // Under `no-referrer`, a browser would post our own forms with the origin `null`.
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

pub(super) async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let host = text(request.headers(), header::HOST).unwrap_or_default();
    let mut response = if !is_own_host(&site, host) {
        // The page that sent this can read the answer, so it tells nothing of the agent.
        let advice = "The console is not served under this host name. Start it with the URL at \
            which you open it.\n";
        (StatusCode::MISDIRECTED_REQUEST, advice).into_response()
    } else if !request.method().is_safe() && !is_own_origin(&site, host, request.headers()) {
        Page::forged().into_response()
    } else {
        next.run(request).await
    };
    layout::apply(&mut response, &site.agent(), None);
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// Only a name can be rebound, so any address will do. So will any port, as a tunnel changes it.
fn is_own_host(site: &Site, host: &str) -> bool {
    let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
    match authority.and_then(|authority| Host::parse(authority.host()).ok()) {
        Some(Host::Domain(name)) => name == "localhost" || site.url.domain() == Some(&name),
        address => address.is_some(),
    }
}

/// Another port of this host is the same site, so a same-site cookie does not keep its pages out.
fn is_own_origin(site: &Site, host: &str, headers: &HeaderMap) -> bool {
    let is_own = |origin: &HeaderValue| {
        *origin == site.url.origin().ascii_serialization() || *origin == format!("http://{host}")
    };
    headers.get_all(header::ORIGIN).iter().all(is_own)
        && headers.get_all(SEC_FETCH_SITE).iter().all(|from| from == "same-origin")
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}
