//! The stylesheet, the script and the icon, which are part of the binary.

use std::sync::LazyLock;

use axum::Router;
use axum::routing::get;
use http::header::{CACHE_CONTROL, CONTENT_TYPE};
use symbolon_rdf::Digest;

const ASSETS: [(&str, &str, &str); 3] = [
    ("console.css", "text/css; charset=utf-8", include_str!("assets/console.css")),
    ("console.js", "text/javascript; charset=utf-8", include_str!("assets/console.js")),
    ("icon.svg", "image/svg+xml", include_str!("assets/icon.svg")),
];

/// It changes with any of them, so a browser may keep what it has loaded.
static VERSION: LazyLock<String> =
    LazyLock::new(|| Digest::of_bytes(ASSETS.map(|(_, _, text)| text).concat()).to_hex());

pub(super) fn path(name: &str) -> String {
    format!("/assets/{name}?v={:.12}", *VERSION)
}

pub(super) fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    ASSETS.into_iter().fold(Router::new(), |router, (name, media_type, text)| {
        let headers = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "max-age=31536000, immutable")];
        router.route(
            &format!("/assets/{name}"),
            get(move || std::future::ready((headers.clone(), text))),
        )
    })
}
