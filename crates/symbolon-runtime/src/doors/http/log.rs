//! The receipts that a caller may read, and the log's checkpoints and proofs.

use std::fmt::Display;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use http::StatusCode;
use http::header::CACHE_CONTROL;
use serde::Deserialize;
use symbolon_rdf::Digest;

use super::Server;
use super::admission::RequestContext;
use super::documents::unavailable;
use crate::ledger::LedgerError;
use crate::receipt::Receipt;

const NO_RECEIPT: &str = "You have no receipt with that id.\n";

/// What anyone may read. It holds hashes and a count, and nothing of any one receipt.
pub(crate) fn public(server: Arc<Server>) -> Router {
    Router::new()
        .route("/log/checkpoint", get(checkpoint))
        .route("/log/consistency/{old}/{size}", get(consistency))
        .with_state(server)
}

/// What depends on who asks.
pub(crate) fn private(server: Arc<Server>) -> Router {
    Router::new()
        .route("/receipts/{id}", get(receipt))
        .route("/receipts/{id}/proof", get(inclusion))
        .with_state(server)
}

async fn checkpoint(State(server): State<Arc<Server>>) -> Response {
    server.engine.ledger.checkpoint(&server.engine.key).await.map_or_else(unavailable, text)
}

async fn consistency(
    State(server): State<Arc<Server>>,
    Path((old, size)): Path<(u64, u64)>,
) -> Response {
    let proof = server.engine.ledger.prove_consistency(old, size).await;
    respond(proof, text, "The log has not had those sizes, in that order.\n")
}

async fn receipt(State(server): State<Arc<Server>>, Path(id): Path<String>) -> Response {
    let json = |receipt| ([(CACHE_CONTROL, "no-store")], Json(receipt)).into_response();
    respond(own_receipt(&server, &id).await, json, NO_RECEIPT)
}

#[derive(Deserialize)]
struct Held {
    /// Only whoever has a receipt knows its id and its hash, so they stand for one that has expired.
    hash: Option<Digest>,
}

async fn inclusion(
    State(server): State<Arc<Server>>,
    Path(id): Path<String>,
    Query(Held { hash }): Query<Held>,
) -> Response {
    let prove = async {
        let hash = match hash {
            None => own_receipt(&server, &id).await?.map(|receipt| *receipt.hash()),
            held => held,
        };
        let Some(hash) = hash else { return Ok(None) };
        server.engine.ledger.prove_inclusion(&id, &hash, &server.engine.key).await
    };
    respond(prove.await, text, NO_RECEIPT)
}

/// Another caller's receipt looks like none at all. Anonymous callers cannot be told apart, so
/// theirs are for the operator alone.
async fn own_receipt(server: &Server, id: &str) -> Result<Option<Receipt>, LedgerError> {
    let context = RequestContext::current();
    let caller = context.as_ref().and_then(|context| context.identity.caller.name());
    if caller.is_none() {
        return Ok(None);
    }
    Ok(server.engine.ledger.receipt(id).await?.filter(|receipt| receipt.caller() == caller))
}

fn respond<T>(
    found: Result<Option<T>, LedgerError>,
    show: impl FnOnce(T) -> Response,
    absent: &'static str,
) -> Response {
    match found {
        Ok(Some(found)) => show(found),
        Ok(None) => (StatusCode::NOT_FOUND, absent).into_response(),
        Err(error) => unavailable(error),
    }
}

/// A cached checkpoint would look like a log that has shrunk.
fn text(document: impl Display) -> Response {
    ([(CACHE_CONTROL, "no-store")], document.to_string()).into_response()
}
