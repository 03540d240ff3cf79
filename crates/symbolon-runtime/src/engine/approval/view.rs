//! A request that waits for approval, as an approver sees it.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use symbolon_rdf::Digest;

use super::ApprovalState;
use crate::engine::{Caller, EngineError};
use crate::ledger::LedgerError;

/// A request that waits, or once waited, for a person's decision.
///
/// Its texts come from a caller or a service, and are not escaped.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Approval {
    /// A UUID. Ids sort by the time of the request.
    pub id: String,
    /// Whether it has been decided, and how.
    pub state: ApprovalState,
    /// Who asks, unless they are anonymous.
    pub caller: Option<String>,
    /// The id under which the caller collects the outcome.
    pub message_id: String,
    /// The capability, by the name that rules use.
    pub skill: String,
    /// What the request is aimed at.
    pub target: Option<String>,
    /// Who asks for what, in one sentence. Long arguments are cut.
    pub sentence: String,
    /// Those whom its rules name, one of whom must approve.
    pub approvers: Vec<String>,
    /// When it was asked.
    pub requested_at: DateTime<Utc>,
    /// When it expires, unless it has been carried out.
    pub expires_at: DateTime<Utc>,
    /// Who approved or denied it.
    pub decided_by: Option<String>,
    /// When it was approved, denied or cancelled.
    pub decided_at: Option<DateTime<Utc>>,
    /// The approver's reason for a denial.
    pub reason: Option<String>,
    /// Whether it runs only when its caller comes for the result, which may not be stored.
    pub runs_on_collection: bool,
    /// The receipt of its end, once it has ended.
    pub receipt: Option<String>,
    /// That receipt's outcome, such as `completed` or `conflict`.
    pub outcome: Option<String>,
    /// Covers all that the approver is shown. [`approve`](super::Approvals::approve) takes it.
    pub digest: Digest,
    /// The whole request and its dry run. A list leaves it out, and it is erased at the end.
    #[serde(flatten)]
    pub review: Option<Review>,
    /// The environment variables from which the agent that took it had its services' credentials.
    #[serde(skip)]
    pub variables: Vec<String>,
    /// Whether the caller's name also stands for a person who did not write the request.
    #[serde(skip)]
    pub(super) caller_may_decide: bool,
}

/// All that an approver needs in order to decide.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Review {
    /// The pin of the protocol that admitted the request.
    pub protocol_hash: Digest,
    /// The hash of the request's JSON, or of its graph.
    pub request_hash: Digest,
    /// The request as JSON text. Values that its schema marks as secret are masked.
    pub json: Option<String>,
    /// The request as Turtle, under a hand-written protocol.
    pub turtle: Option<String>,
    /// What came beside the request.
    pub attachment: Option<Excerpt>,
    /// What the binding said that it would do.
    pub dry_run: DryRun,
}

/// Content, as far as it can be shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Excerpt {
    /// Its media type.
    pub media_type: String,
    /// Its size in bytes.
    pub size: usize,
    /// The digest of all its bytes.
    pub digest: Digest,
    /// Its text, unless it is binary or may hold a secret.
    pub text: Option<String>,
    /// Whether `text` is only its start.
    pub is_cut: bool,
}

/// The result of trying a request without carrying it out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DryRun {
    /// What would happen, in a sentence.
    pub summary: String,
    /// What the approver should know.
    pub warnings: Vec<String>,
    /// More of what would happen, such as the request to a service.
    pub details: Option<Excerpt>,
    /// The version of the target. The call changes nothing if the target has another by then.
    pub version: Option<String>,
    /// What would become of a text.
    pub text_change: Option<TextChange>,
}

/// A text as it is and as the request would leave it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TextChange {
    /// The text now.
    pub before: String,
    /// The text after the call.
    pub after: String,
}

/// Why an approval cannot be had or decided.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ApprovalError {
    /// No request has this id.
    #[error("there is no request for approval with the id {0:.64}")]
    NotFound(String),
    /// No rule names this caller as an approver of the request.
    #[error("{0} is not an approver of this request")]
    NotApprover(String),
    /// The approver is the one who asked.
    #[error("{0} made this request, and nobody decides on their own")]
    OwnRequest(String),
    /// It no longer waits.
    #[error("the request no longer waits: it is {0}")]
    Decided(ApprovalState),
    /// The digest is not that of what the approver is shown for this id.
    #[error("the digest is not that of this request, so something else was shown")]
    OtherDigest,
    /// A reason is stored and sent to the caller, so it is bounded.
    #[error("a reason has at most {0} bytes")]
    LongReason(usize),
    /// The ledger failed, or holds what this version cannot read.
    #[error(transparent)]
    Unavailable(#[from] EngineError),
}

impl From<LedgerError> for ApprovalError {
    fn from(error: LedgerError) -> Self {
        Self::Unavailable(error.into())
    }
}

impl Approval {
    /// Whether the request's rules name this caller as an approver.
    pub fn is_for(&self, approver: &Caller) -> bool {
        let name = approver.name().filter(|name| *name != super::HOST_USER);
        name.is_some_and(|name| self.approvers.iter().any(|other| other == name))
    }

    /// Succeeds if this caller could approve or deny it now, and otherwise says why not.
    pub fn may_decide(&self, approver: &Caller) -> Result<(), ApprovalError> {
        if !self.is_for(approver) {
            return Err(ApprovalError::NotApprover(approver.to_string()));
        }
        if approver.name() == self.caller.as_deref() && !self.caller_may_decide {
            return Err(ApprovalError::OwnRequest(approver.to_string()));
        }
        match self.state {
            ApprovalState::Waiting => Ok(()),
            state => Err(ApprovalError::Decided(state)),
        }
    }

    /// Whether the user of its caller's MCP host may decide.
    pub(crate) fn is_for_host_user(&self) -> bool {
        self.approvers.iter().any(|name| name == super::HOST_USER)
    }
}
