//! The crates' errors as the package's exceptions.

use std::fmt::Display;

use pyo3::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};
use symbolon::internal::Failure;
use symbolon_protocol::GateError;
use symbolon_runtime::client::{ClientError, Remedy};
use symbolon_runtime::folder::FolderError;
use symbolon_runtime::wire::ran;

pub type Result<T> = std::result::Result<T, Error>;

/// The fields of an exception. `symbolon._errors` picks its class by `code`.
pub struct Error(Value);

impl Error {
    /// The caller's input or settings cannot be used.
    pub fn input(cause: impl Display) -> Self {
        Self(json!({ "code": "input", "message": cause.to_string() }))
    }

    /// A limit or a failure left the question open.
    pub fn undecided(cause: impl Display) -> Self {
        Self(json!({ "code": "undecided", "message": cause.to_string() }))
    }

    /// Work ended midway, at a point that nobody knows.
    pub fn crash() -> Self {
        let message = "Symbolon failed unexpectedly, so an action may have run";
        Self(json!({ "code": "outcome-unknown", "message": message, "ran": "unknown" }))
    }
}

pub fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::undecided)
}

impl From<Error> for PyErr {
    fn from(Error(fields): Error) -> Self {
        Python::attach(|py| {
            let errors = py.import("symbolon._errors");
            let made = errors.and_then(|it| it.call_method1("from_json", (fields.to_string(),)));
            made.map_or_else(|error| error, Self::from_value)
        })
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let kind = if failure.is_undecided() { Self::undecided } else { Self::input };
        kind(failure.message())
    }
}

impl From<FolderError> for Error {
    fn from(error: FolderError) -> Self {
        Failure::from(error).into()
    }
}

impl From<GateError> for Error {
    fn from(error: GateError) -> Self {
        if error.is_unreadable() { Self::input(error) } else { ClientError::from(error).into() }
    }
}

impl From<ClientError> for Error {
    fn from(error: ClientError) -> Self {
        let message = format!("{error}{}", error.remedy().map_or("", advice));
        if error.is_input() {
            return Self::input(message);
        }
        Self(json!({
            "code": error.code(),
            "message": message,
            "ran": ran(error.effect()),
            "receipt": error.receipt(),
            "message_id": error.message_id(),
            "results": error.results(),
            "status": error.status(),
            "details": error.details(),
            "suggestion": error.suggestion(),
            "approval": error.approval(),
        }))
    }
}

fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::AllowOrigin => "\nif you trust that origin, add it to allow_origins",
        Remedy::Confirm => "\nif the reading is right, pass confirm=True",
        Remedy::Forget => "\nif its operator meant that, pass forget=True once",
        _ => "",
    }
}
