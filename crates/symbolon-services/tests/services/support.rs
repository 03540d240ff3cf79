//! A model of a library's services, and a way to call them.

use std::path::PathBuf;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use serde_json::Value;
use symbolon_agent::Model;
use symbolon_rdf::{Limits, Reader, Syntax};
use symbolon_services::{Host, Services, StartError};
use tempfile::TempDir;
use tower::ServiceExt;

pub const PREFIXES: &str = "
PREFIX : <https://library.example/ns#>
PREFIX eska: <https://w3id.org/eska#>
PREFIX owl: <http://www.w3.org/2002/07/owl#>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX sh: <http://www.w3.org/ns/shacl#>
";

pub const MODEL: &str = include_str!("library.ttl");

pub fn iri(local: &str) -> String {
    format!("https://library.example/ns#{local}")
}

pub fn model(turtle: &str) -> Model {
    let turtle = format!("{PREFIXES}{turtle}");
    Model::new(Reader::data(&Limits::local()).graph(turtle.as_bytes(), Syntax::Turtle).unwrap())
}

pub struct Files(TempDir);

impl Files {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn raw(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Turtle or SPARQL, with the usual prefixes.
    pub fn prefixed(&self, name: &str, content: &str) -> PathBuf {
        self.raw(name, format!("{PREFIXES}{content}"))
    }
}

/// Starts the library's services with the files that `configure` gives.
pub fn start(
    configure: impl for<'a> FnOnce(Host<'a>, &Files) -> Host<'a>,
) -> Result<Services, StartError> {
    configure(Host::new(&model(MODEL)), &Files::new()).start()
}

#[track_caller]
pub fn assert_fails(started: Result<Services, StartError>, cause: &str) -> StartError {
    let error = started.err().expect("it started");
    assert!(error.to_string().contains(cause), "{error}");
    error
}

pub async fn call(
    services: &Services,
    method: &str,
    path: &str,
    body: impl ToString,
) -> (u16, Value) {
    let request = Request::builder().method(method).uri(path).body(Body::from(body.to_string()));
    let response = services.router().oneshot(request.unwrap()).await.unwrap();
    assert_eq!(response.headers()["content-type"], "application/json");
    let status = response.status().as_u16();
    let body = to_bytes(response.into_body(), usize::MAX).await.unwrap();
    (status, serde_json::from_slice(&body).unwrap())
}
