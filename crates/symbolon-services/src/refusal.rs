//! The answer to a request that a service cannot carry out.

use std::fmt::Display;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value};

/// A JSON error whose `error` member is a stable code.
#[derive(Debug)]
pub(crate) struct Refusal {
    status: StatusCode,
    members: Map<String, Value>,
}

impl Refusal {
    pub fn new(status: StatusCode, code: &str) -> Self {
        Self { status, members: Map::new() }.with("error", code)
    }

    pub fn bad_request(code: &str) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code)
    }

    pub fn unprocessable(code: &str, message: impl Display) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, code).because(message)
    }

    pub fn limit(overrun: impl Display) -> Self {
        Self::unprocessable("limit", overrun)
    }

    pub fn because(self, message: impl Display) -> Self {
        self.with("message", message.to_string())
    }

    pub fn with(mut self, member: &str, value: impl Into<Value>) -> Self {
        self.members.insert(member.to_owned(), value.into());
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(self.members)).into_response()
    }
}
