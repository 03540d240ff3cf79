//! Why an agent said no.

use std::fmt;

use a2a::TaskState;
use a2a::errordetails::{ERROR_INFO_TYPE, TypedDetail};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use symbolon_agent::{CallError, CallErrorKind, Effect};

use super::{CODE, ERROR, EXT, RAN};

/// The cause of a refusal, as it travels under [`CODE`](super::CODE).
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
    /// The request waits for a person's approval, and has not run yet.
    ApprovalRequired,
}

/// The extension's five codes, and ours for each.
const IN_EXTENSION: [(ErrorCode, &str); 5] = [
    (ErrorCode::NotConforming, "validation-failed"),
    (ErrorCode::UpgradeRequired, "protocol-required"),
    (ErrorCode::PinMismatch, "hash-mismatch"),
    (ErrorCode::Denied, "authorization-failed"),
    (ErrorCode::UnknownProtocol, "unknown-protocol"),
];

/// Whether an action ran, as every failure says it: `no`, `yes` or `unknown`.
pub fn ran(effect: Effect) -> &'static str {
    match effect {
        Effect::NotRun => "no",
        Effect::Ran => "yes",
        Effect::Unknown => "unknown",
    }
}

pub(super) fn effect_named(name: &str) -> Option<Effect> {
    [Effect::NotRun, Effect::Ran, Effect::Unknown].into_iter().find(|effect| ran(*effect) == name)
}

impl ErrorCode {
    /// The extension's code for the same cause, if it has one.
    pub fn in_extension(self) -> Option<&'static str> {
        IN_EXTENSION.iter().find(|(code, _)| *code == self).map(|(_, name)| *name)
    }

    /// Reads one of the extension's codes, or one of ours.
    pub(super) fn read(json: &Value) -> Option<Self> {
        let theirs = IN_EXTENSION.iter().find(|(_, name)| json == name);
        theirs.map(|(code, _)| *code).or_else(|| Self::deserialize(json).ok())
    }

    /// Whether the action ran, where a failure gives this code and says no more.
    pub fn implied_effect(self) -> Effect {
        match self {
            Self::UpstreamFailed | Self::OutcomeUnknown => Effect::Unknown,
            _ => Effect::NotRun,
        }
    }

    /// The detail that gives this code in an A2A error, which comes before this attempt has run.
    /// When the agent itself fails, it cannot tell whether an earlier attempt did.
    pub fn to_detail(self) -> TypedDetail {
        let entries = [
            self.in_extension().map(|name| (ERROR, name)),
            // The SDK's server keeps only a detail's metadata.
            Some((CODE, self.as_str())),
            Some((RAN, ran(self.implied_effect()))),
        ];
        let metadata = entries.into_iter().flatten().map(|(key, value)| (key.into(), value.into()));
        TypedDetail::error_info(self.as_str(), EXT, Some(metadata.collect()))
    }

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
            Self::ApprovalRequired => "approval-required",
        }
    }

    /// The code of a failed call. Only a change has an outcome to be unsure of.
    pub fn of_call(error: &CallError, changes: bool) -> Self {
        use CallErrorKind as Kind;
        match error.kind() {
            // The service has answered, even if it does not say how far it got.
            Kind::Rejected if error.details().is_some() => Self::NotConforming,
            _ if changes && error.effect() == Effect::Unknown => Self::OutcomeUnknown,
            Kind::Incomplete | Kind::Unsupported | Kind::Rejected => Self::NotConforming,
            Kind::Denied => Self::Denied,
            // A caller may repeat what a limit refused, which is wrong for a change that ran.
            Kind::Limit if !changes || error.effect() == Effect::NotRun => Self::Limit,
            Kind::Conflict => Self::Conflict,
            _ => Self::UpstreamFailed,
        }
    }

    /// Whether the code means "could not tell", or "not yet", rather than "no".
    pub fn is_undecided(self) -> bool {
        matches!(
            self,
            Self::Limit | Self::UpstreamFailed | Self::OutcomeUnknown | Self::ApprovalRequired
        )
    }

    /// The code in the `data` of a JSON-RPC error: among its details, or under the extension's key.
    pub fn in_error_data(data: &Value) -> Option<Self> {
        let details = data.as_array().into_iter().flatten();
        let details: Vec<_> = details.filter_map(|it| TypedDetail::deserialize(it).ok()).collect();
        let bare = data.get(ERROR).or_else(|| data.get("metadata")?.get(ERROR));
        Self::in_details(&details).or_else(|| Self::read(bare?))
    }

    /// The state of a task that ends with this code.
    pub fn task_state(self) -> TaskState {
        match self {
            Self::UpgradeRequired => TaskState::InputRequired,
            Self::ApprovalRequired => TaskState::AuthRequired,
            Self::UpstreamFailed | Self::OutcomeUnknown => TaskState::Failed,
            _ => TaskState::Rejected,
        }
    }

    /// The code among the details of an A2A error: our own, or else the extension's.
    pub fn in_details(details: &[TypedDetail]) -> Option<Self> {
        let is_ours = |detail: &&TypedDetail| {
            detail.type_url == ERROR_INFO_TYPE
                && detail.value.get("domain").is_some_and(|domain| domain == EXT)
        };
        let ours = details.iter().filter(is_ours).filter_map(|detail| detail.value.get("reason"));
        let theirs = details.iter().filter_map(|TypedDetail { value, .. }| {
            value.get(ERROR).or_else(|| value.get("metadata")?.get(ERROR))
        });
        let kept = details.iter().filter_map(|detail| detail.value.get("metadata")?.get(CODE));
        ours.chain(kept).chain(theirs).find_map(Self::read)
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
    let details = [code.to_detail()];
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
