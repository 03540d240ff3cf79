//! The A2A door, which shows outcomes as tasks.

pub(crate) mod card;
mod executor;
mod handler;
mod task;
pub(crate) mod version_1;

use std::sync::Arc;

use a2a_server::AgentExecutor;
use axum::Router;

use crate::engine::Engine;

/// A2A's operations over JSON-RPC and REST. Each request must have been admitted.
pub(crate) fn router(engine: Arc<Engine>, executor: Option<Arc<dyn AgentExecutor>>) -> Router {
    let handler = Arc::new(handler::Handler { engine, executor });
    a2a_server::jsonrpc::jsonrpc_router(handler.clone())
        .merge(a2a_server::rest::rest_router(handler))
}
