//! Why an operation has no result, and whether the agent may have taken it.

use a2a::{JsonRpcError, TypedDetail, error_code};
use http::StatusCode;
use serde::Deserialize;
use serde_json::Value;
use symbolon_agent::{Effect, TransportError};
use symbolon_rdf::text::printable_line;
use symbolon_wire::ErrorCode;

use crate::ClientError;

/// How much of an error page is quoted.
const QUOTED_CHARS: usize = 300;

/// Why an operation has no result.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    /// The cause is known, and with it whether the agent took the request.
    #[error("{0}")]
    Known(ClientError),
    /// The agent may have taken it.
    #[error("{0}")]
    Lost(String),
}

impl Fault {
    pub(super) fn new(code: ErrorCode, cause: String) -> Self {
        match code {
            ErrorCode::OutcomeUnknown => Self::Lost(cause),
            code => Self::Known(ClientError::new(code, cause)),
        }
    }

    /// What an error status means, from the agent or from a proxy in front of it.
    pub(super) fn of_status(status: StatusCode, body: &str) -> Self {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        let named = ["/error/details", "/error/data"]
            .iter()
            .find_map(|it| ErrorCode::in_error_data(json.pointer(it)?));
        let code = named.unwrap_or(match status.as_u16() {
            401 | 403 => ErrorCode::Denied,
            413 | 429 => ErrorCode::Limit,
            400..500 | 301 | 307 | 308 => ErrorCode::UpstreamFailed,
            _ => ErrorCode::OutcomeUnknown,
        });
        let said = match json.pointer("/error/message").and_then(Value::as_str) {
            Some(message) => message.to_owned(),
            None => body.trim().chars().take(QUOTED_CHARS).collect(),
        };
        let colon = if said.is_empty() { "" } else { ": " };
        let cause = format!("the agent answered {status}{colon}{}", printable_line(&said));
        match named {
            // An agent that fails cannot tell whether this is the retry of a change that has run.
            Some(code @ ErrorCode::UpstreamFailed) => {
                Self::Known(ClientError::new(code, cause).with_effect(Effect::Unknown))
            }
            _ => Self::new(code, cause),
        }
    }
}

fn details(json: Option<&Value>) -> Vec<TypedDetail> {
    let each = json.and_then(Value::as_array).into_iter().flatten();
    each.filter_map(|detail| TypedDetail::deserialize(detail).ok()).collect()
}

impl From<JsonRpcError> for Fault {
    fn from(JsonRpcError { code, message, data }: JsonRpcError) -> Self {
        let named = data.as_ref().and_then(ErrorCode::in_error_data);
        let error = a2a::a2a_error_from_details(code, message, details(data.as_ref()));
        // JSON-RPC's and A2A's own errors say that the request was not taken, but for these two.
        let is_refusal = (-32700..=-32001).contains(&error.code)
            && !matches!(
                error.code,
                error_code::INTERNAL_ERROR | error_code::INVALID_AGENT_RESPONSE
            );
        match named {
            Some(code) => Self::new(code, error.message),
            None if is_refusal => {
                Self::Known(ClientError::upstream(format!("the agent refused: {error}")))
            }
            None => Self::Lost(format!("the agent gave no usable answer: {error}")),
        }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Lost(format!("the agent gave no usable answer: {error}"))
    }
}

impl From<TransportError> for Fault {
    fn from(error: TransportError) -> Self {
        match error {
            TransportError::TooLarge(cause) => {
                let error =
                    ClientError::new(ErrorCode::Limit, format!("{cause}; the action may have run"));
                Self::Known(error.with_effect(Effect::Unknown))
            }
            _ if error.may_have_run() => Self::Lost(error.to_string()),
            _ => Self::Known(ClientError::upstream(error)),
        }
    }
}

/// For an operation that changes nothing.
impl From<Fault> for ClientError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Known(error) => error,
            Fault::Lost(cause) => Self::upstream(cause).with_effect(Effect::Unknown),
        }
    }
}
