//! The A2A door, which shows outcomes as tasks.

pub(crate) mod card;
mod card_0_3;
mod description;
mod executor;
mod handler;
mod spelling;
mod task;
pub(crate) mod version_1;

use std::sync::Arc;

use a2a_server::AgentExecutor;
use axum::{Router, middleware};

use crate::engine::Engine;
use crate::wire::Dialect;

/// What the operator has chosen for this door.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// Gets the messages that are not for the agent's own capabilities.
    pub executor: Option<Arc<dyn AgentExecutor>>,
    /// The dialect of a caller who shows none of its own.
    pub dialect: Dialect,
    pub requires_extension: bool,
}

/// A2A's operations over JSON-RPC and REST. Each request must have been admitted.
pub(crate) fn router(engine: Arc<Engine>, settings: Settings) -> Router {
    let handler = Arc::new(handler::Handler { engine, settings });
    a2a_server::jsonrpc::jsonrpc_router(handler.clone())
        .route_layer(middleware::from_fn(spelling::translate_version))
        .route_layer(middleware::from_fn(spelling::refuse_other_content))
        .merge(a2a_server::rest::rest_router(handler))
        .route_layer(middleware::from_fn(spelling::whole_numbers))
}
