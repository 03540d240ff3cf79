//! The guard for URLs that a peer supplied. Its address rules are tested with no socket.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::response::Redirect;
use axum::routing::get;
use symbolon_agent::{Transport, TransportError};
use symbolon_runtime::outbound::{FetchError, Forbidden, Origins, Outbound, is_public};
use url::Url;

use super::{endless, request, serve};

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

#[test]
fn only_global_unicast_addresses_are_public() {
    let special = "0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 169.254.0.1 \
        172.16.0.1 172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.19.0.1 203.0.113.1 224.0.0.1 \
        255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2001::1 \
        2001:db8::1 2002:7f00:1:: 3fff::1 fc00::1 fd00::1 fe80::1 fec0::1 ff02::1";
    for address in special.split_whitespace() {
        assert!(!is_public(address.parse().unwrap()), "{address}");
    }
    let public = "1.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 198.20.0.0 \
        223.255.255.255 ::ffff:1.0.0.0 64:ff9b::1.0.0.0 2001:200:: 2a00::";
    for address in public.split_whitespace() {
        assert!(is_public(address.parse().unwrap()), "{address}");
    }
}

#[test]
fn an_origin_is_its_scheme_host_and_port() {
    let origins = Origins::none().allow(&url("https://a.example/some/path"));
    assert_eq!(origins.check(&url("https://A.example:443/other")), Ok(()));
    for other in ["http://a.example", "https://a.example:444", "https://a.example.b.example"] {
        assert!(matches!(origins.check(&url(other)), Err(Forbidden::Origin(_))), "{other}");
    }
    assert_eq!(origins.check(&url("https://me:pw@a.example")), Err(Forbidden::Credentials));
    assert_eq!(origins.check(&url("file:///a")), Err(Forbidden::Scheme("file".into())));
}

#[test]
fn any_public_origin_means_https_and_no_private_address_however_spelled() {
    let origins = Origins::none().allow_any_public();
    assert_eq!(origins.check(&url("https://a.example")), Ok(()));
    assert!(matches!(origins.check(&url("http://a.example")), Err(Forbidden::Origin(_))));
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:7f00:1]", "10.1"] {
        let verdict = origins.check(&url(&format!("https://{host}/")));
        assert!(matches!(verdict, Err(Forbidden::Address(_))), "{host}");
    }
}

/// A server with a document, and the count of requests for it.
async fn counted() -> (Url, Arc<AtomicUsize>) {
    let hits = Arc::new(AtomicUsize::new(0));
    let counter = hits.clone();
    let document = move || {
        counter.fetch_add(1, Ordering::SeqCst);
        async { "document" }
    };
    (serve(|_| Router::new().route("/", get(document))).await, hits)
}

#[tokio::test]
async fn a_name_that_resolves_to_a_private_address_is_refused() {
    let (server, _) = counted().await;
    let by_name = url(&format!("https://localhost:{}/", server.port().unwrap()));
    let guarded = Outbound::new().guarded(Origins::none().allow_any_public());
    let error = guarded.send(request(&by_name)).await.unwrap_err();
    assert!(!error.may_have_run());
    assert!(error.to_string().ends_with("localhost is not at a public address"), "{error}");
}

#[tokio::test]
async fn each_redirect_is_checked_again() {
    let (target, hits) = counted().await;
    let start = serve(|_| Router::new().route("/", get(Redirect::to(target.as_str())))).await;
    let fetch = async |origins| Outbound::new().guarded(origins).fetch(&start, "*/*", 100).await;

    let error = fetch(Origins::none().allow(&start)).await.unwrap_err();
    assert!(matches!(&error, FetchError::Forbidden { url, .. } if url == target.as_str()));
    assert_eq!(hits.load(Ordering::SeqCst), 0);

    let fetched = fetch(Origins::none().allow(&start).allow(&target)).await.unwrap();
    assert_eq!((&fetched.url, &fetched.body[..]), (&target, &b"document"[..]));
}

#[tokio::test]
async fn a_guarded_transport_sends_nothing_to_another_origin() {
    let (server, hits) = counted().await;
    let guarded = Outbound::new().guarded(Origins::none());
    assert!(matches!(guarded.send(request(&server)).await, Err(TransportError::NotSent(_))));
    assert!(matches!(guarded.open(request(&server)).await, Err(TransportError::NotSent(_))));
    assert_eq!(hits.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn a_fetch_ends_on_a_loop_an_endless_body_or_an_error_status() {
    let routes = Router::new()
        .route("/loop", get(Redirect::to("/loop")))
        .route("/endless", get(async || endless()));
    let server = serve(|_| routes).await;
    let guarded = Outbound::new().guarded(Origins::none().allow(&server));
    let fail =
        async |path| guarded.fetch(&server.join(path).unwrap(), "*/*", 5000).await.unwrap_err();
    assert!(matches!(fail("loop").await, FetchError::Redirects(_)));
    assert!(matches!(fail("endless").await, FetchError::Transport(TransportError::TooLarge(_))));
    assert!(fail("absent").await.to_string().ends_with("/absent answered 404 Not Found"));
}
