//! Errors, in the form in which they reach JavaScript.

use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use symbolon_client::ClientError;
use symbolon_protocol::{InvalidIri, ProtocolError};
use symbolon_rdf::{LimitExceeded, ReadError};
use symbolon_shacl::{ShapesFaults, ValidationError};
use wasm_bindgen::JsValue;

pub type Outcome<T = String> = Result<T, Failure>;

/// A `code`, a `message` and, from the client, what is known of the call.
pub struct Failure(Value);

impl Failure {
    fn new(code: &str, cause: impl Display) -> Self {
        Self(json!({ "code": code, "message": cause.to_string() }))
    }

    /// An argument of the wrong form, which becomes a `TypeError`.
    pub fn argument(cause: impl Display) -> Self {
        Self::new("argument", cause)
    }

    pub fn unreadable(cause: impl Display) -> Self {
        Self::new("unreadable", cause)
    }

    pub fn limit(cause: impl Display) -> Self {
        Self::new("limit", cause)
    }

    pub fn pin_mismatch(cause: impl Display) -> Self {
        Self::new("pin-mismatch", cause)
    }

    /// Says which argument it is about.
    pub fn context(mut self, what: &str) -> Self {
        let cause = self.0["message"].as_str().unwrap_or_default();
        self.0["message"] = format!("{what}: {cause}").into();
        self
    }
}

/// Reads an argument that came as JSON. `what` names it in an error.
pub fn argument<T: DeserializeOwned>(what: &str, json: &str) -> Outcome<T> {
    // By way of a value, the error has no position in a text that the caller never saw.
    let read = serde_json::from_str(json).and_then(serde_json::from_value);
    read.map_err(|error| Failure::argument(format_args!("{what}: {error}")))
}

impl From<Failure> for JsValue {
    fn from(failure: Failure) -> Self {
        failure.0.to_string().into()
    }
}

impl From<InvalidIri> for Failure {
    fn from(error: InvalidIri) -> Self {
        Self::argument(error)
    }
}

impl From<LimitExceeded> for Failure {
    fn from(error: LimitExceeded) -> Self {
        Self::limit(error)
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        if error.limit().is_some() { Self::limit(error) } else { Self::unreadable(error) }
    }
}

impl From<ShapesFaults> for Failure {
    fn from(faults: ShapesFaults) -> Self {
        if faults.is_limit() { Self::limit(faults) } else { Self::new("ill-formed", faults) }
    }
}

impl From<ValidationError> for Failure {
    fn from(error: ValidationError) -> Self {
        match error {
            ValidationError::Limit(_) => Self::limit(error),
            _ => Self::new("ill-formed", error),
        }
    }
}

impl From<ProtocolError> for Failure {
    fn from(error: ProtocolError) -> Self {
        match error {
            ProtocolError::Limit(_) => Self::limit(error),
            ProtocolError::Unreadable(_) => Self::unreadable(error),
            ProtocolError::PinMismatch { .. } => Self::pin_mismatch(error),
            _ => Self::new("ill-formed", error),
        }
    }
}

impl From<ClientError> for Failure {
    fn from(error: ClientError) -> Self {
        Self(without_nulls(json!({
            "code": error.code(),
            "message": error.to_string(),
            "ran": symbolon_wire::ran(error.effect()),
            "messageId": error.message_id(),
            "receipt": error.receipt(),
            "results": error.results(),
            "status": error.status(),
            "details": error.details(),
            "approval": error.approval(),
            "suggestion": error.suggestion(),
        })))
    }
}

/// Leaves out the members of an object that are null, since JavaScript says `undefined` for those.
pub fn without_nulls(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| !value.is_null());
    }
    object
}
