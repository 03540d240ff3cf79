//! An HTTP server on loopback that answers as a test says.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::response::{IntoResponse, Response};
use http::request::Parts;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Parts>>>,
    /// Dropping it stops the server.
    _runtime: Runtime,
}

impl Mock {
    pub fn start<R: IntoResponse>(
        answer: impl Fn(&Parts, &[u8]) -> R + Send + Sync + 'static,
    ) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (requests, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let seen = requests.clone();
        let router = Router::new().fallback(move |head: Parts, body: Bytes| {
            let response: Response = answer(&head, &body).into_response();
            seen.lock().unwrap().push(head);
            std::future::ready(response)
        });
        runtime.spawn(async { axum::serve(listener, router).await });
        Self { url, requests, _runtime: runtime }
    }

    pub fn requests(&self) -> Vec<Parts> {
        self.requests.lock().unwrap().clone()
    }
}
