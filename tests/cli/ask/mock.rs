//! A server in the test's own process, which records what is posted to it.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::middleware::{self, Next};
use bytes::Bytes;
use http::Response;
use serde_json::Value;
use symbolon_agent::Transport;
use symbolon_runtime::outbound::Outbound;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub struct Mock {
    /// Its address, with no slash at the end.
    pub url: String,
    heard: Arc<Mutex<Vec<Value>>>,
    _runtime: Runtime,
}

impl Mock {
    /// Serves the routes that `router` makes for the server's own URL.
    pub fn start(router: impl FnOnce(&str) -> Router) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let heard = Arc::<Mutex<Vec<Value>>>::default();
        let log = heard.clone();
        let record = middleware::from_fn(move |request: Request, next: Next| {
            let log = log.clone();
            async move {
                let (head, body) = request.into_parts();
                let body = to_bytes(body, usize::MAX).await.unwrap();
                log.lock().unwrap().push(serde_json::from_slice(&body).unwrap_or_default());
                next.run(Request::from_parts(head, Body::from(body))).await
            }
        });
        runtime.spawn(axum::serve(listener, router(&url).layer(record)).into_future());
        Self { url, heard, _runtime: runtime }
    }

    /// How many requests it has had.
    pub fn requests(&self) -> usize {
        self.heard.lock().unwrap().len()
    }

    /// The JSON bodies among them.
    pub fn posts(&self) -> Vec<Value> {
        self.heard.lock().unwrap().iter().filter(|body| !body.is_null()).cloned().collect()
    }
}

/// Gets a URL with these headers.
pub fn fetch(url: &str, headers: &[(&str, &str)]) -> Response<Bytes> {
    let request = http::Request::get(url);
    let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(Outbound::new().send(request.body(Bytes::new()).unwrap())).unwrap()
}
