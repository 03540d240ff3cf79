//! Why an agent said no.

use std::fmt;

use a2a::TaskState;
use a2a::errordetails::{ERROR_INFO_TYPE, TypedDetail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use symbolon_agent::{CallError, CallErrorKind, Effect};

use super::EXT;

/// The cause of a refusal, as it travels under [`ERROR`](super::ERROR).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The words have no single reading.
    Unresolved,
    /// The agent has no such protocol, or serves no such action.
    UnknownProtocol,
    /// A Protocol Document does not have the hash that was named.
    PinMismatch,
    /// The gate did not admit the message.
    NotConforming,
    /// The action is carried out only under a pinned protocol, never from words.
    UpgradeRequired,
    /// Policy does not allow it.
    Denied,
    /// A size, rate or work limit was reached.
    Limit,
    /// The request contradicts an earlier one, or the state of its target.
    Conflict,
    /// The service behind the agent failed, or broke its contract.
    UpstreamFailed,
    /// The action may have run.
    OutcomeUnknown,
}

impl ErrorCode {
    /// The code as it is written.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unresolved => "unresolved",
            Self::UnknownProtocol => "unknown-protocol",
            Self::PinMismatch => "pin-mismatch",
            Self::NotConforming => "not-conforming",
            Self::UpgradeRequired => "upgrade-required",
            Self::Denied => "denied",
            Self::Limit => "limit",
            Self::Conflict => "conflict",
            Self::UpstreamFailed => "upstream-failed",
            Self::OutcomeUnknown => "outcome-unknown",
        }
    }

    /// The code of a failed call. Only a change has an outcome to be unsure of.
    pub fn of_call(error: &CallError, changes: bool) -> Self {
        use CallErrorKind as Kind;
        match error.kind() {
            _ if changes && error.effect() == Effect::Unknown => Self::OutcomeUnknown,
            Kind::Incomplete | Kind::Unsupported | Kind::Rejected => Self::NotConforming,
            Kind::Denied => Self::Denied,
            // A caller may repeat what a limit refused, which is wrong for a change that ran.
            Kind::Limit if !changes || error.effect() == Effect::NotRun => Self::Limit,
            Kind::Conflict => Self::Conflict,
            _ => Self::UpstreamFailed,
        }
    }

    /// Whether the code means "could not tell" rather than "no".
    pub fn is_undecided(self) -> bool {
        matches!(self, Self::Limit | Self::UpstreamFailed | Self::OutcomeUnknown)
    }

    /// The state of a task that ends with this code.
    pub fn task_state(self) -> TaskState {
        match self {
            Self::UpgradeRequired => TaskState::InputRequired,
            Self::UpstreamFailed | Self::OutcomeUnknown => TaskState::Failed,
            _ => TaskState::Rejected,
        }
    }

    /// The code among the details of an error that [`http_refusal`] wrote.
    pub fn in_details(details: &[TypedDetail]) -> Option<Self> {
        let is_ours = |detail: &&TypedDetail| {
            detail.type_url == ERROR_INFO_TYPE
                && detail.value.get("domain").is_some_and(|domain| domain == EXT)
        };
        Self::deserialize(details.iter().find(is_ours)?.value.get("reason")?).ok()
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// The JSON body of a refusal that comes before any task, such as a 401 or a 429.
///
/// It reads both as a JSON-RPC error and as an HTTP+JSON one, since the binding is not yet known.
pub fn http_refusal(status: http::StatusCode, code: ErrorCode, sentence: &str) -> Value {
    let details = [TypedDetail::error_info(code.as_str(), EXT, None)];
    json!({
        "jsonrpc": "2.0",
        "id": null,
        "error": {
            "code": status.as_u16(),
            "message": sentence,
            "data": details,
            "details": details,
        },
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_call_has_the_code_that_its_lineage_records() {
        use CallErrorKind::*;
        for kind in
            [Incomplete, Unsupported, Denied, Limit, Conflict, Rejected, Continuity, Upstream]
        {
            for effect in [Effect::NotRun, Effect::Ran, Effect::Unknown] {
                let error = CallError::new(kind, "it failed").with_effect(effect);
                for changes in [false, true] {
                    assert_eq!(ErrorCode::of_call(&error, changes).as_str(), error.code(!changes));
                }
            }
        }
    }
}
